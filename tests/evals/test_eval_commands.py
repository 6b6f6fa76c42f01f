import json
import shlex
import sys

import pytest
from support.docs import code_blocks, run_examples
from support.material import PROJECT
from support.model_server import ModelServer, calls, fails, one_round

from toolglass.cli import main

SHOP = ["examples/evals/shop.yaml", "--tools", "examples/evals/shop_before.py"]


@pytest.fixture
def toolglass(server, monkeypatch, capsys):
    monkeypatch.chdir(PROJECT)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    monkeypatch.setenv("TOOLGLASS_LANG", "en")
    server.otherwise = one_round("lookup", {"code": "A17"})

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["toolglass", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_failures_show_expected_beside_actual(toolglass):
    status, out, _ = toolglass("eval", *SHOP)
    assert status == 0 and out.endswith("1/8 passed (12.5%)\n")
    assert 'expected  query(code=5012)\n     actual    lookup(code="A17")' in out
    assert "通过 1/8" in toolglass("eval", *SHOP, "--lang", "zh")[1]


@pytest.mark.parametrize(("least", "expected"), [("0.125", 0), ("0.2", 1), ("nan", 1)])
def test_json_and_min_score(toolglass, tmp_path, least, expected):
    status, out, _ = toolglass("eval", *SHOP, "--json", "--min-score", least, "--html", tmp_path / "new" / "r.html")
    assert (status, json.loads(out)["total"], json.loads(out)["passed"]) == (expected, 8, 1)
    assert "商品 C33" in (tmp_path / "new" / "r.html").read_text(encoding="utf-8")


def test_an_unreachable_model_fails(toolglass, server):
    server.otherwise = fails(401)
    status, out, _ = toolglass("eval", "basic", "--tag", "no-tool", "--json")
    assert (status, json.loads(out)["passed"], json.loads(out)["errors"]) == (1, 0, 16)


def test_a_comparison_with_an_unreachable_model_fails(toolglass):
    with ModelServer() as other:
        other.otherwise = fails(401)
        assert toolglass("eval", *SHOP, "--against-model", "other", "--against-url", other.url)[0] == 1


def test_the_mean_of_one_case_has_no_interval(toolglass):
    lines = toolglass("eval", *SHOP, "--limit", "1")[1].splitlines()
    assert [line.split()[-2:] for line in lines if line.startswith("Input tokens")] == [["10", "–"]]


def test_two_tools_files(toolglass, server):
    server.otherwise = lambda body: calls(("lookup", {"code": "A17"})) if "in stock" in str(body["tools"]) else "Hm."
    both = json.loads(toolglass("eval", *SHOP, "--against-tools", "examples/evals/shop_after.py", "--json")[1])
    assert (both["labels"], both["passed"], both["second"]["passed"]) == (["shop_before.py", "shop_after.py"], 2, 1)


def test_a_key_stays_with_its_own_server(toolglass, server, monkeypatch):
    monkeypatch.delenv("TOOLGLASS_BASE_URL")
    monkeypatch.setenv("TOOLGLASS_API_KEY", "sk-only-for-the-first")
    words = ["eval", "basic", "--limit", 1, "--model", "a", "--base-url", server.url, "--against-model", "b"]
    toolglass(*words)
    assert [headers["Authorization"] for headers in server.headers] == ["Bearer sk-only-for-the-first"] * 2
    with ModelServer() as other:
        other.otherwise = "Hi"
        assert toolglass(*words, "--against-url", other.url)[0] == 0
        assert other.requests[0]["model"] == "b" and "only-for" not in str(other.headers)


def test_your_own_agent(toolglass, server, tmp_path):
    code = "from toolglass import Agent\nprint('noise')\ndef make(): return Agent('mine', system='Be kind.')\nx = 1"
    (path := tmp_path / "app.py").write_text(code)
    (suite := tmp_path / "s.yaml").write_text("- {question: Hi, calls: []}")
    assert json.loads(toolglass("eval", suite, "--agent", f"{path}:make", "--json")[1])["model"] == "mine"
    assert server.requests[0]["messages"][0]["content"] == "Be kind."
    assert "· other ·" in toolglass("eval", suite, "--agent", f"{path}:make", "--model", "other")[1]
    for wrong, cause in [(":x", "not an Agent"), (":gone", "gone"), ("", "module:name")]:
        status, _, err = toolglass("eval", suite, "--agent", f"{path}{wrong}")
        assert status == 2 and cause in err


@pytest.mark.parametrize(
    "words",
    [["--limit", "0"], ["--tag", "none"], ["--allow", "typo"], ["--against-plain", "--choice"], ["--html", "LICENSE"]],
)
def test_bad_usage_asks_no_model(toolglass, server, words):
    assert toolglass("eval", "basic", *words)[0] == 2 and not server.requests


def test_tools_check(toolglass, tmp_path):
    status, out, _ = toolglass("tools", "check", *SHOP[1:])
    assert status == 0 and "vague" in out and "Fix:" in out and "tokens" in out
    assert toolglass("tools", "check", *SHOP[1:], "--strict")[0] == 1
    assert toolglass("tools", "check", "--tools", "examples/evals/shop_after.py", "--strict")[0] == 0
    (path := tmp_path / "t.py").write_text("from toolglass import tool\n@tool\ndef f(): ...")
    status, out, _ = toolglass("tools", "check", "--tools", path, "--json")
    assert (status, json.loads(out)["findings"][0]["code"]) == (1, "missing-description")


def test_the_manual(toolglass, server, suite_of):
    names = run_examples("docs/evaluation.md")
    assert names["report"].total == 8 and names["both"].second.total == 8
    with pytest.raises(AssertionError, match="below 90"):
        names["test_the_model_picks_the_right_tool"]()
    for text in code_blocks("docs/evaluation.md", "yaml"):
        assert names["evaluate"](suite_of(text), server.model()).errors == 0
    commands = [line for block in code_blocks("docs/evaluation.md", "sh") for line in block.splitlines()]
    examples = [shlex.split(line, comments=True)[1:] for line in commands if "examples/" in line]
    assert len(examples) == 4 and all(toolglass(*words)[0] == 0 for words in examples)
