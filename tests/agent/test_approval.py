"""Allowing, editing, refusing and pausing calls."""

import asyncio
import subprocess
import sys
import threading

import pytest
from support.invariants import check_whole, observations, results

from toolglass import PAUSE, Agent, ConfigError, Run, tool
from toolglass.testing import ScriptedModel, call

SEND = call("send", to=["Li"])


@pytest.fixture
def sent():
    return []


@pytest.fixture
def send(sent):
    @tool(needs_approval=True)
    def send(to: list[str]):
        """Send the report."""
        sent.extend(to)
        return "sent"

    return send


def look():
    return "seen"


def through_json(run):
    return Run.from_json(check_whole(run).to_json())


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("decision", "verdict", "recipients", "told"),
    [
        (True, "allowed", ["Li"], "sent"),
        ({"to": ["Li"]}, "allowed", ["Li"], "sent"),
        ({"to": ["Wu"]}, "edited", ["Wu"], '[The user changed the arguments to {"to":["Wu"]}]\nsent'),
        ({"to": 5}, "edited", [], "The user edited this call. Invalid arguments"),
        (False, "refused", [], "refused and did not run"),
        (None, "refused", [], "refused and did not run"),
        ("Not on Fridays.", "refused", [], "Not on Fridays."),
    ],
)
async def test_decisions(send, sent, is_async, decision, verdict, recipients, told):
    async def later(_):
        return decision

    agent = Agent(
        ScriptedModel([SEND, call("look")], "Done."), [send, look], approve=later if is_async else lambda _: decision
    )
    events = [event async for event in agent.stream("Send it.")]

    [asked, decided] = [event for event in events if event.type in ("approval", "decision")]
    run = check_whole(events[-1].run)
    assert (asked.call.arguments, decided.decision, decided.action) == ({"to": ["Li"]}, verdict, run.actions[0])
    assert sent == recipients and told in results(run)[0] and results(run)[1] == "seen"


def test_an_edit_made_in_place_is_what_runs_and_what_is_shown(send, sent):
    def approve(asked):
        asked.arguments["to"].append("Wu")
        return asked.arguments

    run = Agent(ScriptedModel(SEND, "Done."), [send], approve=approve).run("Send it.")
    assert sent == run.actions[0].arguments["to"] == ["Li", "Wu"]
    assert run.messages[1].tool_calls[0].arguments == {"to": ["Li"]}


def test_without_an_approver_the_call_is_refused(send, sent):
    run = Agent(ScriptedModel(SEND, "Sorry."), [send]).run("Send it.")
    assert not sent and "needs approval" in results(run)[0]


def test_only_valid_calls_that_need_it_are_asked_about_on_the_callers_thread(send, sent):
    asked = []
    to_many = tool(send, needs_approval=lambda arguments: len(arguments["to"]) > 1)
    model = ScriptedModel([SEND, call("send", to=1), call("send", to='["A", "B"]')], "Done.")
    Agent(model, [to_many], approve=lambda c: asked.append((c.arguments, threading.current_thread()))).run("Send.")
    assert (asked, sent) == ([({"to": ["A", "B"]}, threading.current_thread())], ["Li"])


def test_waiting_for_approval_does_not_count_against_the_timeout():
    async def send(to: list[str]):
        return "sent"

    guarded = tool(send, description="Send.", needs_approval=True, timeout=0.05)
    agent = Agent(ScriptedModel(SEND, "Done."), [guarded], approve=lambda _: asyncio.sleep(0.1, True))
    assert results(agent.run("Send it.")) == ["sent"]


async def test_a_run_can_be_cancelled_while_it_waits_for_approval(send, sent):
    async def ponder(_):
        await asyncio.Event().wait()

    async with Agent(ScriptedModel(SEND), [send], approve=ponder).stream("Go.") as stream:
        async for event in stream:
            if event.type == "approval":
                break
    [step] = observations(check_whole(stream.run))
    assert (stream.run.stop_reason, step.uncertain, sent) == ("cancelled", False, [])


def test_each_pause_is_resumed_in_turn_and_the_paused_run_is_untouched(send, sent):
    model = ScriptedModel([SEND, call("send", to=["Wu"]), call("send", to=["Xu"])], "Done.")
    agent = Agent(model, [send], approve=lambda _: PAUSE)
    first = agent.run("Send it.")
    before = first.to_json()
    second = through_json(agent.resume(first, False))
    last = agent.resume(second, {second.pending[0].id: True, second.pending[1].id: {"to": ["Yu"]}})

    assert (len(first.pending), len(second.pending), first.to_json()) == (3, 2, before)
    assert (sorted(sent), check_whole(last).answer, last.id) == (["Wu", "Yu"], "Done.", first.id)
    with pytest.raises(ConfigError, match="Only a paused run"):
        agent.resume(last, True)
    with pytest.raises(ConfigError, match="'other'"):
        agent.resume(first, {"other": True})


def test_a_paused_run_can_be_dropped_and_its_history_continued(send, sent):
    agent = Agent(ScriptedModel(SEND, "Fine."), [send], approve=lambda _: PAUSE)
    run = check_whole(agent.run("Never mind.", history=agent.run("Send it.").messages))
    assert not sent and "Not run" in results(run)[0]


PROGRAM = """
import sys
from pathlib import Path
from toolglass import PAUSE, Agent, Run, tool
from toolglass.testing import ScriptedModel, call

def log(word: str):
    "Log a word."
    print(word)
    return word

tools, saved = [log, tool(log, name="send", needs_approval=True, sequential=True)], Path(sys.argv[1])
if saved.exists():
    model = ScriptedModel(lambda asked: "+".join(m.content for m in asked.messages if m.role == "tool"))
    print(Agent(model, tools).resume(Run.from_json(saved.read_bytes()), True).answer)
else:
    model = ScriptedModel([call("log", word="a"), call("send", word="b"), call("log", word="c")])
    saved.write_text(Agent(model, tools, approve=lambda _: PAUSE).run("Go.").to_json(), encoding="utf-8")
"""


def test_a_run_resumes_in_another_process_without_repeating_a_call(tmp_path):
    command = [sys.executable, "-c", PROGRAM, tmp_path / "run.json"]
    assert [subprocess.check_output(command, text=True).split() for _ in range(2)] == [["a"], ["b", "c", "a+b+c"]]


async def test_review_sees_every_call_and_is_no_approval(send, sent):
    agent = Agent(ScriptedModel([call("look"), SEND], "Done."), [send, look], review=lambda _: True)
    events = [event async for event in agent.stream("Go.")]
    asked = [(event.call.name, event.required) for event in events if event.type == "approval"]
    assert (asked, sent) == ([("look", False), ("send", False)], [])


def test_stepping_past_a_paused_review_is_no_approval_either(send, sent):
    agent = Agent(ScriptedModel(SEND, "Done."), [send], review=lambda _: PAUSE, approve=lambda _: PAUSE)
    reviewed = agent.resume(through_json(agent.run("Go.")), True)
    assert (reviewed.stop_reason, sent) == ("paused", [])
    assert (agent.resume(through_json(reviewed), True).answer, sent) == ("Done.", ["Li"])


def test_an_edit_survives_a_pause(send, sent):
    agent = Agent(ScriptedModel(SEND, "Done."), [send], review=lambda _: {"to": ["Wu"]}, approve=lambda _: PAUSE)
    paused = through_json(agent.run("Go."))
    run = agent.resume(paused, True)
    assert sent == paused.pending[0].arguments["to"] == run.actions[0].arguments["to"] == ["Wu"]
    assert "changed the arguments" in results(run)[0]


@pytest.mark.parametrize(("direct", "answer"), [(False, "Done."), (True, "seen\n\nsent")])
def test_a_pause_does_not_change_whether_results_are_the_answer(send, direct, answer):
    tools = [tool(send, return_direct=True), tool(look, description="Look.", return_direct=direct)]
    agent = Agent(ScriptedModel([call("look"), SEND], "Done."), tools, approve=lambda _: PAUSE)
    assert agent.resume(through_json(agent.run("Go.")), True).answer == answer


def test_a_result_cut_before_a_pause_can_be_read_on_after_it(send):
    def read_on(asked):
        assert "read_result" in asked.tools
        return call("read_result", call_id=asked.messages[2].tool_call_id, offset=2997)

    long = tool(lambda: "x" * 2997 + "end", name="long", description="Long.")
    model = ScriptedModel([call("long"), SEND], read_on, "Done.", context_window=4000)
    agent = Agent(model, [long, send], approve=lambda _: PAUSE)
    assert results(agent.resume(through_json(agent.run("Go.")), True))[-1] == "end"
