"""Past a threshold, a relevant few tools and a way to find more."""

import json
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support.material import PROJECT, data_folder

from toolglass import PAUSE, Agent, Run, Tool, tool
from toolglass.agent.search.index import ToolIndex
from toolglass.builtin import basic
from toolglass.skills import Skill
from toolglass.testing import ScriptedModel, call


def made(name, description, **options):
    return Tool(lambda: f"{name} ran", name=name, description=description, **options)


FILLER = [made(f"gauge_{number}", f"Read gauge {number} of plant{chr(97 + number % 26)}.") for number in range(1000)]
TOOLS = [
    *FILLER,
    *basic(),
    made("bookFlight", "Reserve a seat on a plane.", needs_approval=True),
    made("mail.send", "Send an email."),
    made("查库存", "查询仓库里某种商品的剩余数量。"),
    made("apply_leave", "提交员工的请假申请。"),
]
INDEX = ToolIndex(tuple(TOOLS))


def results(run):
    return [message.content for message in run.messages if message.role == "tool"]


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Booking two flights", "bookFlight"),
        ("仓库还剩多少商品？", "查库存"),
        ("我想请假三天", "apply_leave"),
        ("深圳明天会下雨吗", "get_weather"),
        ("100美元能换多少人民币", "get_exchange_rate"),
        ("给老王发一封邮件", "mail.send"),
        ("ＥＭＡＩＬ", "mail.send"),
        ("What is 12345 × 6789?", "calculate"),
        ("Use gauge_977.", "gauge_977"),
        ("Read gauge 512", "gauge_512"),
        ("lorem " * 100_000 + "what is the weather?", "get_weather"),
    ],
    ids=lambda value: value[:20],
)
def test_the_fitting_tool_comes_first(question, name):
    assert INDEX.search(question, 10)[0].name == name


@given(st.text())
def test_any_query_gives_at_most_the_limit_without_repeats(query):
    found = INDEX.search(query, 5)
    assert len(set(found)) == len(found) <= 5


def test_recall_and_savings_on_bfcl():
    benchmark = runpy.run_path(str(PROJECT / "benchmarks" / "tool_search.py"))
    functions, questions = benchmark["pooled"](data_folder("bfcl"))
    tools = benchmark["as_tools"](functions)
    index = ToolIndex(tuple(tools))
    hits = sum(needed <= {each.name for each in index.search(text, 10)} for _, text, needed in questions)
    assert hits / len(questions) >= 0.97
    sent = Agent(ScriptedModel("Done."), tools).run(questions[0][1]).setups[0].fields["tools"]
    assert len(json.dumps(sent)) < len(json.dumps(functions)) / 10


def test_the_threshold():
    def offered(tools, **options):
        return Agent(ScriptedModel("Hi."), tools, **options).run("Read a gauge").setups[0].names

    assert len(offered(FILLER[:50])) == 50 and len(offered(FILLER[:60], max_tools=None)) == 60
    assert len(offered(FILLER[:51])) == 11 and len(offered(FILLER[:51], max_tools=3)) == 4
    assert "schema" not in vars(FILLER[900])


def test_found_tools_become_callable_and_stay_through_history():
    model = ScriptedModel(call("find_tools", query="send email"), call("mail.send"), otherwise="Sent.")
    agent = Agent(model, TOOLS)
    run = agent.run("Weather in Oslo, to Ann")
    assert model.requests[0].tools == ["find_tools", "get_weather"]
    assert "mail.send" in model.requests[1].tools
    assert "- mail_send: Send an email." in results(run)[0] and results(run)[1] == "mail.send ran"
    agent.run("And Bob?", history=run.messages)
    assert {"mail.send", "get_weather"} <= set(model.requests[-1].tools)
    agent.run("Hello")
    assert model.requests[-1].tools == ["find_tools"]


def test_a_search_without_a_match_says_so():
    run = Agent(ScriptedModel(call("find_tools", query="zzz"), "None."), TOOLS).run("Hello")
    assert "No tool matches" in results(run)[0]


def test_a_tool_that_is_not_on_offer_still_needs_its_approval_and_resumes():
    paused = Agent(ScriptedModel(call("bookFlight")), TOOLS, approve=lambda _: PAUSE).run("Hello")
    resumed = Agent(ScriptedModel("Booked."), TOOLS).resume(Run.from_json(paused.to_json()), True)
    assert results(resumed) == ["bookFlight ran"]


def test_our_own_tools_and_a_forced_choice_outlast_any_number_of_searches():
    class Answer(BaseModel):
        text: str

    long = tool(lambda: "x" * 50_000, name="dump", description="Dump.")
    searches = [call("find_tools", query=f"plant{letter}") for letter in "abcdefghij"]
    model = ScriptedModel(call(long), searches, call("final_answer", text="ok"))
    Agent(model, [TOOLS, long], output=Answer).run("Hello", tool_choice="dump")

    assert (model.requests[0].tool_choice, model.requests[0].tools) == ("dump", ["find_tools", "dump", "final_answer"])
    assert {"find_tools", "final_answer", "read_result", "gauge_9"} <= set(model.requests[-1].tools)
    assert len(model.requests[-1].tools) == 54


def test_a_skill_with_many_tools_is_searched_too():
    model = ScriptedModel(call("activate_skill", name="all"), "Ready.")
    Agent(model, skills=Skill("all", "Everything.", tools=TOOLS)).run("Weather in Oslo")
    assert [request.tools for request in model.requests] == [
        ["activate_skill"],
        ["activate_skill", "find_tools", "get_weather"],
    ]
