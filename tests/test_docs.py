"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from support.docs import code_blocks, run_examples
from support.material import PROJECT
from support.model_server import calls

PAGES = sorted(path.relative_to(PROJECT).as_posix() for path in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def first_tool_then_its_result(body):
    last = body["messages"][-1]
    if "tools" not in body or last["role"] == "tool":
        return last["content"]
    name = body["tools"][0]["function"]["name"]
    return calls((name, {"expression": "12345 * 6789"} if name == "calculate" else {"sku": "A1"}))


@pytest.fixture
def scripted(server, monkeypatch):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    server.otherwise = first_tool_then_its_result


def test_how_a_round_works(scripted):
    names = run_examples("docs/how-a-round-works.md")

    assert names["result"].content == names["both"].react.answer == "12345 * 6789 = 83810205"
    assert [message["role"] for message in names["second"]["messages"]] == ["system", "user", "assistant", "tool"]


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md"])
def test_the_readmes_example(scripted, page):
    assert run_examples(page)["run"].answer == "42"


def test_both_readmes_give_the_same_commands():
    for shell in ("sh", "powershell"):
        english, chinese = (code_blocks(page, shell)[0] for page in ("README.md", "README.zh-CN.md"))
        assert english == chinese


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", (PROJECT / page).read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = [target for target in re.findall(r"\]\(([^)#\s]+)", text) if "://" not in target]

    assert [target for target in targets if not ((PROJECT / page).parent / target).exists()] == []


def test_every_page_with_examples_has_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    assert [page for page in PAGES if code_blocks(page) and f'"{page}"' not in tests] == []
