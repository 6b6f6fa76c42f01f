"""The examples in the pages on tools, agents and models."""

import pytest
from support.docs import run_examples
from support.model_server import calls, one_round

PRODUCT = ("calculate", {"expression": "12345 * 6789"})


@pytest.fixture(autouse=True)
def scripted(server, monkeypatch):
    def reply(body):
        offered = [tool["function"]["name"] for tool in body.get("tools", ())]
        if "final_answer" in offered:
            return calls(("final_answer", {"value": 83810205, "even": False}))
        return one_round(*(("refund", {"order": "B7", "amount": 500}) if "refund" in offered else PRODUCT))(body)

    server.otherwise = reply
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)


def test_writing_tools():
    assert run_examples("docs/tools.md")["unlock"].invoke({"room": "101"}) == "101 is open"


def test_agents():
    names = run_examples("docs/agents.md")
    assert "Refunded 500" in names["done"].answer and "83810205" in names["both"].react.answer


def test_models():
    assert "83810205" in run_examples("docs/models.md")["answer"]
