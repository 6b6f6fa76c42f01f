import pytest
from support.docs import run_examples
from support.model_server import calls, fails, one_round

from toolglass import PAUSE, Agent, ConfigError, tool
from toolglass.runs import areplay, export_json, import_json, replay
from toolglass.skills.activation import ACTIVATE


class Shop:
    def __init__(self, count=5, **options):
        self.made = []

        def stock(sku: str):
            """Count."""
            self.made.append(f"stock {sku}")
            return count

        def order(sku: str):
            """Order."""
            self.made.append(f"order {sku}")
            return "done"

        self.tools = [stock, tool(order, **options)]


def recorded(server, *replies, tools=None, **options):
    server.script(*replies or (calls(("stock", {"sku": "A"})), calls(("order", {"sku": "A"})), "Ordered."))
    run = Agent(server.model(), tools or Shop().tools, **options).run("Restock A")
    server.requests.clear()
    return import_json(export_json(run))


async def test_the_tools_run_and_the_model_is_not_asked(server):
    entry, shop = recorded(server), Shop()
    assert await areplay(entry, shop.tools) is None
    assert replay(entry, agent := Agent(server.model(), shop.tools)) is None
    assert shop.made == ["stock A", "order A"] * 2 and not server.requests and agent.review is None


def test_nothing_runs_after_the_first_difference(server):
    entry, shop = recorded(server), Shop(count=6)
    found = replay(entry, shop.tools)
    assert (found.round, found.tool, found.expected, found.actual) == (1, "stock", "5", "6")
    assert shop.made == ["stock A"]
    assert replay(entry, shop.tools, ignore=["stock"]) is None
    assert "Unknown tool" in replay(entry, shop.tools[1:], ignore=["stock"]).actual


def test_a_long_difference_is_shown_where_it_begins(server):
    entry = recorded(server, tools=Shop("x" * 5000 + "old").tools)
    shown = str(replay(entry, Shop("x" * 5000 + "new").tools))
    assert "xold" in shown and "xnew" in shown and len(shown) < 300


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(("decision", "made"), [(False, []), ("no", []), (PAUSE, []), ({"sku": "B"}, ["order B"])])
def test_a_persons_decisions_are_kept(server, decision, made, lang):
    entry = recorded(server, review=lambda call: decision if call.name == "order" else True, lang=lang)
    shop = Shop()
    assert replay(entry, shop.tools) is None
    assert shop.made == ["stock A", *made]


def test_an_old_approval_does_not_carry_over(server):
    entry = recorded(server, tools=Shop(needs_approval=True).tools, approve=lambda call: True)
    shop = Shop(needs_approval=True)
    assert "refused" in replay(entry, shop.tools).actual and shop.made == ["stock A"]
    assert replay(entry, shop.tools, approve=lambda call: True) is None


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_call_past_the_round_limit_is_not_run(server, lang):
    entry, shop = recorded(server, max_rounds=1, lang=lang), Shop()
    assert replay(entry, shop.tools) is None and shop.made == ["stock A"]


@pytest.mark.parametrize("lang", ["en", "zh"])
async def test_a_cancelled_call_is_not_run(server, lang):
    async def never(call):
        stream.cancel()
        await stream.aclose()

    server.script(calls(("order", {"sku": "A"})))
    async with Agent(server.model(), Shop().tools, review=never, lang=lang).stream("Order") as stream:
        run = [event async for event in stream][-1].run
    shop = Shop()
    assert await areplay(run, shop.tools) is None and not shop.made


def test_ending_early_is_a_difference(server):
    assert replay(recorded(server), Shop(return_direct=True).tools).actual == "ends in round 2"


def test_typed_answers_empty_replies_and_follow_ups(server):
    server.script("Hello.", calls(("stock", {"sku": "A"})), "", calls(("final_answer", {"answer": 5})))
    agent = Agent(server.model(), Shop().tools)
    run = agent.run("Count A", history=agent.run("Hi").messages, output=int)
    assert run.output == 5 and replay(run, Shop().tools) is None
    assert replay(run, Shop(6).tools).actual == "6"


def test_a_run_with_no_reply_cannot_pass(server):
    server.otherwise = fails(400)
    with pytest.raises(ConfigError, match="no reply"):
        replay(Agent(server.model()).compare("q"), [])


def test_the_manual(server, monkeypatch, tmp_path):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    monkeypatch.chdir(tmp_path)
    server.otherwise = one_round("calculate", {"expression": "12345*6789"})
    names = run_examples("docs/saved-runs.md")
    assert names["difference"] is None and len(names["entry"].runs) == 2


def test_an_agent_brings_its_skills(server, tmp_path):
    (folder := tmp_path / "letters").mkdir()
    (folder / "SKILL.md").write_text("---\nname: letters\ndescription: Write letters.\n---\nBe brief.\n")
    server.script(calls((ACTIVATE, {"name": "letters"})), "Ready.")
    agent = Agent(server.model(), skills=[folder])
    run = agent.run("Help with a letter")
    assert replay(run, agent) is None and "Unknown tool" in replay(run, []).actual
