"""The classroom guide's examples, in both languages."""

import shlex

import pytest
from click.testing import CliRunner
from support.docs import code_blocks, run_examples

from toolglass.cli.root import root
from toolglass.web.examples import read_examples


@pytest.mark.parametrize("page", ["docs/classroom.md", "docs/classroom.zh-CN.md"])
def test_the_guide(page, server, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    monkeypatch.chdir(tmp_path)
    names, blocks = run_examples(page), code_blocks(page)
    promised = [line.rpartition("# ")[2] for block in blocks for line in block.splitlines() if line.startswith("print")]
    assert capsys.readouterr().out.splitlines() == promised
    assert names["count_letter"].schema["function"]["parameters"]["properties"]["letter"]["description"]

    (tmp_path / "my_tools.py").write_text(blocks[2], encoding="utf-8")
    called = CliRunner().invoke(root, shlex.split(code_blocks(page, "sh")[1].splitlines()[0])[1:])
    assert (called.exit_code, called.stdout.split()[-1]) == (0, "3")

    (questions := tmp_path / "questions.txt").write_text(code_blocks(page, "text")[0], encoding="utf-8")
    assert [example.needs_tool for example in read_examples(questions)] == [True] * 4 + [False]
