import asyncio
import sys
from collections import Counter
from html.parser import HTMLParser

import pytest
from support.ideal_model import ideal_model, table_model
from support.model_server import calls, fails

from toolglass import Agent, AssistantMessage, ConfigError, ModelError, tool
from toolglass.builtin import calculate
from toolglass.evals import Report, case_from_run, compare, evaluate, load_suite
from toolglass.skills.skill import Skill
from toolglass.testing import ScriptedModel, call

SUM = call("calculate", expression="2+3")
THREE = """
    - {id: a, question: a, calls: [{calculate: {expression: 2+3}}], answer: 5}
    - {id: b, question: b, calls: [{calculate: {expression: 2+3}}], answer: 5}
    - {id: c, question: c, calls: []}
"""


@pytest.fixture
def ran():
    return []


@pytest.fixture
def shop(ran):
    @tool(description="Count stock.", read_only=True)
    def stock(sku: str) -> int:
        ran.append("stock")
        return 42

    @tool(description="Place an order.")
    def order(sku: str) -> str:
        ran.append("order")
        return "ordered"

    @tool(description="Refund an order.", needs_approval=True)
    def refund(sku: str) -> str:
        ran.append("refund")
        return "refunded"

    return [stock, order, refund]


@pytest.mark.parametrize("mode", ["choice", "whole"])
def test_the_bundled_suite_can_be_passed_with_no_network(mode):
    suite = load_suite("basic")
    report = evaluate(suite, ideal_model(suite), mode=mode)
    assert [(result.id, result.why) for result in report.failures] == []
    assert (report.passed, report.tags["zh"].of, report.tags["en"].of) == (80, 40, 40)
    made = [made for result in report.results for made in result.calls]
    assert all(one.ok and one.fixture == (mode == "whole" and one.tool != "calculate") for one in made)
    assert Report.from_json(report.to_json()) == report


def test_every_bundled_fixture_says_that_it_is_one():
    suite = load_suite("basic")
    fixtures = [*suite.fixtures, *(fixture for case in suite.cases for fixture in case.fixtures)]
    assert all("fixture" in fixture.text or "固定数据" in fixture.text for fixture in fixtures)


def test_measures_and_confusion(suite_of):
    suite = suite_of(
        "".join(f"- {{question: {name}, calls: [{{calculate: {{expression: 2+3}}}}]}}\n" for name in "abcde")
        + "- {question: f, calls: []}\n- {question: g, calls: []}"
    )
    replies = [SUM, call("calculate", expression="9+9"), call("get_weather", city="x"), "5", [SUM, SUM], SUM, "Hi"]
    report = evaluate(suite, ScriptedModel(*replies), concurrency=1)
    assert {name: (m.count, m.of) for name, m in report.measures.items() if name != "seconds"} == {
        "passed": (2, 7),
        "right_tool": (2, 5),
        "right_arguments": (1, 2),
        "false_call": (3, 7),
    }
    assert {(cell.expected, cell.called): cell.count for cell in report.confusion} == {
        ("calculate", "calculate"): 3,
        ("calculate", "get_weather"): 1,
        ("calculate", ""): 1,
        ("", "calculate"): 2,
        ("", ""): 1,
    }
    with pytest.raises(AssertionError, match=r'2 of 7 passed.*\n2: b -> calculate: expression is "9\+9"'):
        report.require(0.5)
    report.require(2 / 7)


def weather(city, **more):
    return call("get_weather", city=city, **more)


@pytest.mark.parametrize(
    ("expects", "reply", "passed"),
    [
        ("calls: [get_weather, {get_weather: {city: Rome}}]", [weather("Rome"), weather("Oslo")], True),
        ("calls: [{get_weather: {days: 2}}]", weather("Rome", days="2"), True),
        ("calls: [get_weather]", weather("Rome", unit="c"), False),
        ("calls: [get_weather]", call("get_weather", '{"city": "Ro'), False),
        ("calls: [get_weather]", call("weather", city="Rome"), False),
        ("calls: [get_weather], may: [calculate]", [weather("Rome"), SUM], True),
        ("forbid: [calculate]", weather("Rome"), True),
        ("forbid: [calculate]", call("calculate", wrong=1), False),
        ("forbid: [{get_weather: {city: Rome}}]", weather("Oslo"), True),
        ("forbid: [{get_weather: {city: Rome}}]", weather("rome"), False),
        ("calls: []", "", False),
        ("calls: [get_weather], then: [calculate]", weather("Rome"), True),
        ("calls: [get_weather], then: [calculate]", [weather("Rome"), SUM], False),
    ],
)
def test_choices(suite_of, expects, reply, passed):
    assert evaluate(suite_of(f"- {{question: q, {expects}}}"), ScriptedModel(reply)).results[0].passed is passed


@pytest.mark.parametrize(
    ("replies", "passed"),
    [
        ([call("calculate", sum="2+3"), SUM, "5"], True),
        ([[call("calculate", expression="1/0"), SUM], "5"], False),
        ([SUM, SUM, "5"], False),
        ([SUM, "6"], False),
    ],
)
def test_only_a_slip_that_is_put_right_is_forgiven(suite_of, replies, passed):
    suite = suite_of(THREE).only(lambda case: case.id == "a")
    assert evaluate(suite, ScriptedModel(*replies), mode="whole").results[0].passed is passed


def test_a_second_step_made_before_the_first_has_a_result_fails(suite_of):
    suite = suite_of("- {question: q, calls: [{get_weather: {}, returns: warm}], then: [calculate]}")
    assert evaluate(suite, ScriptedModel(weather("Rome"), SUM, "5"), mode="whole").passed == 1
    assert evaluate(suite, ScriptedModel(SUM, weather("Rome"), "5"), mode="whole").passed == 0


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, []), ({"mode": "whole"}, ["stock"]), ({"mode": "whole", "allow": ["refund"]}, ["refund", "stock"])],
)
@pytest.mark.parametrize("in_skill", [False, True])
def test_what_may_run(suite_of, shop, ran, options, expected, in_skill):
    model = ScriptedModel([call(one, sku="A") for one in shop], "Done.")
    given = {"skills": [Skill("shop", "Shop.", tools=shop, pinned=True)]} if in_skill else {"tools": shop}
    agent = Agent(model, approve=lambda _: True, **given)
    assert evaluate(suite_of("- {question: q, calls: [stock, order, refund]}"), agent, **options).passed == 1
    assert sorted(ran) == expected
    assert agent.review is None and agent.model is model


def test_a_tool_with_a_fixture_never_runs_even_in_a_skill(suite_of, shop, ran):
    suite = suite_of("""
        run: whole
        allow: [order]
        cases:
          - question: q
            calls:
              - order: {sku: A}
                returns: number 77
            may: [order]
            answer: 77
    """)
    orders = [call("order", sku="A"), call("order", sku="B")]
    model = ScriptedModel(call("activate_skill", name="shop"), orders, "It is 77, or 31415.")
    report = evaluate(suite, Agent(model, skills=[Skill("shop", "Shop.", tools=shop)]))
    [result] = report.results
    assert (result.passed, ran, result.untraced) == (True, [], ["31415"])
    assert [(made.ok, made.fixture) for made in result.calls] == [(True, False), (True, True), (False, True)]
    assert report.measures["untraced_figures"].value == 0.5


@pytest.mark.parametrize(
    ("expects", "cause"),
    [
        ("calls: [calculator]", "no tool is named 'calculator'"),
        ("forbid: [calculator]", "no tool is named 'calculator'"),
        ("calls: [{get_weather: {city: Paris, France}}]", "no parameter 'France'"),
        ("calls: [{get_weather: {city: {contain: P}}}]", "is no rule"),
        ("calls: [{get_weather: {city: {matches: '('}}}]", "regular expression"),
        ("answer: 5", "Answers need whole runs"),
    ],
)
def test_a_faulty_suite_fails_before_the_model_is_asked(suite_of, expects, cause):
    with pytest.raises(ConfigError, match=cause):
        evaluate(suite_of(f"- {{question: q, {expects}}}"), ScriptedModel())


@pytest.mark.parametrize("mode", ["choice", "whole"])
def test_provider_errors_are_never_passes(suite_of, server, mode):
    server.script(fails(500), calls(finish="content_filter"), "Hello.")
    suite = suite_of("".join(f"- {{question: {name}, calls: []}}\n" for name in "abc"))
    report = evaluate(suite, server.model(max_retries=0), mode=mode, concurrency=1)
    assert (report.total, report.passed, report.failed, report.errors, report.score) == (3, 1, 0, 2, 1 / 3)
    assert report.measures["passed"].of == 1


def test_a_wrong_key_is_not_tried_eighty_times(server):
    server.otherwise = fails(401, "bad key")
    report = evaluate("basic", server.model())
    assert (report.errors, report.measures) == (80, {}) and len(server.requests) < 16
    assert "bad key" in report.to_html()


def test_repeats_show_flakiness(suite_of):
    report = evaluate(suite_of(THREE), ScriptedModel(SUM, "5", SUM, SUM, "Hi", "Hi"), repeat=2, concurrency=1)
    assert (report.total, report.passed, report.flaky) == (6, 5, ["a"])


def test_concurrency_is_reached_and_not_passed():
    class Gated(ScriptedModel):
        active = most = 0
        barrier = asyncio.Barrier(3)

        async def reply(self, request, listener):
            self.active += 1
            self.most = max(self.most, self.active)
            await asyncio.wait_for(self.barrier.wait(), 10)
            self.active -= 1
            return AssistantMessage("Hi")

    assert evaluate("basic", model := Gated(), limit=12, concurrency=3).errors == 0
    assert model.most == 3


class Stop(Exception):
    pass


def interrupt(suite, subject, **options):
    def stop(result):
        if result.id == "b":
            raise Stop

    with pytest.raises(Stop):
        evaluate(suite, subject, resume=True, concurrency=1, on_result=stop, **options)


def test_resuming_asks_only_what_is_left_and_only_once(suite_of):
    suite, model = suite_of(THREE), ScriptedModel(otherwise=SUM)
    interrupt(suite, model)
    report = evaluate(suite, model, resume=True)
    assert (report.resumed, report.passed, len(model.requests)) == (2, 2, 3)
    assert evaluate(suite, model, resume=True).resumed == 0


def test_after_an_outage_only_the_errors_are_retried(suite_of):
    model = ScriptedModel(SUM, ModelError("down", "network"), "Hi", SUM)
    assert evaluate(suite_of(THREE), model, resume=True, concurrency=1).errors == 1
    assert evaluate(suite_of(THREE), model, resume=True).passed == 3


def test_nothing_changed_is_reused(suite_of, server):
    server.otherwise = "Hi"
    suite, model = suite_of(THREE), server.model()
    interrupt(suite, Agent(model, [calculate]))
    for agent in [
        Agent(server.model("other"), [calculate]),
        Agent(server.model(temperature=0.5), [calculate]),
        Agent(model, [tool(calculate, description="Sums.")]),
        Agent(model, [calculate], system="Be brief."),
        Agent(model, [calculate], skills=[Skill("s", "A skill.")]),
    ]:
        assert evaluate(suite, agent, resume=True).resumed == 0
    assert evaluate(suite, Agent(model, [calculate]), resume=True, mode="whole").resumed == 0
    edited = suite_of(THREE.replace("question: a", "question: z"))
    assert evaluate(edited, Agent(model, [calculate]), resume=True).resumed == 1


@pytest.mark.parametrize(("edited", "resumed"), [("other.py", 2), ("mine.py", 0), ("eval_helper.py", 0)])
def test_an_edit_to_a_tools_code_is_a_change(suite_of, tmp_path, monkeypatch, edited, resumed):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "eval_helper.py").write_text("def one(): return 1\n")
    (tmp_path / "mine.py").write_text("from eval_helper import one\ndef f():\n  'Doc.'\n  return one()\n")
    suite, model = suite_of(f"    tools: mine.py\n    cases:{THREE}"), ScriptedModel(otherwise="Hi")
    try:
        interrupt(suite, model)
        with (tmp_path / edited).open("a") as file:
            file.write("LIMIT = 2\n")
        assert evaluate(suite, model, resume=True).resumed == resumed
    finally:
        sys.modules.pop("eval_helper", None)


def test_two_models_case_by_case(suite_of):
    weak = table_model({"a": ["5"], "b": [ModelError("down", "server")], "c": ["Hi"]}, "weak")
    both = compare(suite_of(THREE), weak, table_model({"a": [SUM], "b": [SUM], "c": ["Hi"]}, "strong"))
    assert [(case.first, case.second) for case in both.cases] == [(0, 1), (None, 1), (1, 1)]
    assert (both.labels, both.second_better, both.same, both.difference.value) == (("weak", "strong"), 1, 1, 0.5)


def test_plain_is_compared_by_answers_alone(suite_of):
    def reply(request):
        question = request.messages[0].content
        if not request.tools:
            return {"a": "6", "b": "5"}[question]
        return SUM if question == "a" and len(request.messages) == 1 else "5"

    both = compare(suite_of(THREE), ScriptedModel(otherwise=reply), "plain")
    assert [(case.id, case.first, case.second) for case in both.cases] == [("a", 1, 0), ("b", 1, 1)]
    assert both.first.skipped == ["c"]


def test_the_page_keeps_text_as_text_and_holds_no_key(suite_of, server):
    key, markup = "sk-0123456789abcdef", '"><script src=x></script>'
    server.otherwise = calls((markup, {markup: key}), text=markup + key)
    suite = suite_of(f"- {{id: '{markup}', question: '{markup} {key}', tags: ['{markup}', b], calls: []}}")
    model = server.model(markup, api_key=key)
    for result in (evaluate(suite, model), compare(suite, model, model, labels=(markup, "B"))):
        tags, parser = Counter(), HTMLParser()
        parser.handle_starttag = lambda name, attributes, tags=tags: tags.update([name, *dict(attributes)])
        parser.feed(page := result.to_html())
        assert tags["svg"] and not tags.keys() & {"script", "src", "href", "link"}
        assert key not in page + result.to_json() and "&lt;script" in page


@pytest.mark.parametrize("sku", ["no", "010", "1.10", "null", "a #1", "x: [y", "一\u2028二\x85三\n", "1,000"])
def test_a_run_becomes_a_case_that_the_same_behaviour_passes(suite_of, shop, ran, sku):
    def replies():
        return call("stock", item=sku), call("stock", sku=sku), call("calculate", expression="42*17"), "It is 714."

    earlier = Agent(ScriptedModel(call("stock", sku="Z"), "42"), shop).run("And Z?")
    run = Agent(ScriptedModel(*replies()), [*shop, calculate]).run(f"Price of {sku}?", history=earlier.messages)
    suite = suite_of(case_from_run(run))
    [case] = suite.cases
    assert (case.question, case.calls[0].arguments, case.answer) == (run.question, {"sku": sku}, [["714"]])
    assert [message.role for message in case.history] == ["user", "assistant", "tool", "assistant"]
    ran.clear()
    assert evaluate(suite, Agent(ScriptedModel(*replies()), [*shop, calculate])).passed == 1 and not ran
    assert evaluate(suite, Agent(ScriptedModel("It is 714."), [*shop, calculate])).passed == 0
