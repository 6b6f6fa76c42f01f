import os
import sysconfig

import pytest
from support.docs import code_blocks, run_examples
from support.model_server import one_round


@pytest.fixture(autouse=True)
def in_a_folder(server, monkeypatch, tmp_path):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def test_the_mcp_page(server, tmp_path):
    (tmp_path / "mcp.json").write_text(code_blocks("docs/mcp.md", "json")[0])
    server.otherwise = one_round("local_calculate", {"expression": "12345 * 6789"})
    names = run_examples("docs/mcp.md")
    assert "83810205" in names["run"].answer and names["reply"].content[0].text.endswith("1024")


def test_the_langchain_page(server):
    server.otherwise = one_round("balance", {"account": "savings"})
    assert "Li has 120 yuan in savings" in run_examples("docs/langchain.md")["run"].answer
