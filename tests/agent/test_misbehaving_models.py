"""Whole runs over HTTP against models and servers that go wrong. The server refuses any invalid history."""

import itertools
import json
import re

import pytest
from support.invariants import check_whole, observations, results
from support.model_server import DROP, call_chunks, calls, chunk, fails, raw, says

from toolglass import Agent, ModelError, request_body, tool
from toolglass.models import transport

NOTE = ("note", {"text": "milk"})


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def notes():
    return []


@pytest.fixture
def agent(server, notes):
    def note(text: str = "blank", amount: float = 0):
        notes.append(text)
        return f"saved {amount}"

    def fail():
        raise OSError("disk full")

    return Agent(server.model(), [note, fail])


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (calls(("note", "{text: milk}")), "not a valid JSON object"),
        (calls(("note", '{"text": "mil'), finish="length"), "cut off"),
        (calls(("note", ""), finish="length"), "cut off"),
        (calls(("note", {"txet": "milk"})), "Valid parameters: text"),
        (calls(("notes", {"text": "milk"})), "Unknown tool 'notes'. Available tools: note, fail"),
        (calls(("记 note", {})), "Unknown tool"),
        (calls(("fail", {})), "OSError: disk full"),
    ],
)
def test_a_failed_call_is_told_and_the_model_tries_again(server, agent, notes, reply, told):
    server.script(reply, calls(NOTE), "Saved.")
    run = check_whole(agent.run("Note milk."))

    assert told in server.requests[1]["messages"][-1]["content"]
    assert (notes, run.answer, [step.ok for step in observations(run)]) == (["milk"], "Saved.", [False, True])


def test_unreadable_arguments_stay_in_the_trace_and_out_of_the_history(server, agent):
    server.script(calls(("note", '{"text": "mil'), ("note", "")), "Sorry.")
    run = agent.run("Note milk.")

    assert run.actions[0].raw == '{"text": "mil'
    assert [call["function"]["arguments"] for call in server.requests[1]["messages"][2]["tool_calls"]] == ["{}", "{}"]
    assert results(run)[1] == "saved 0"


def test_repairs_are_on_the_step(server, agent):
    server.script(calls(("note", '{"amount": "100"}}')), "Saved.")
    [action] = (run := agent.run("Note it.")).actions

    assert action.repairs == ["dropped a surplus closing bracket", 'amount: "100" read as 100']
    assert (action.arguments, results(run)) == ({"amount": 100}, ["saved 100.0"])


@pytest.mark.parametrize("id", ["", "note_0"])
def test_ids_become_unique_across_calls_rounds_and_runs(server, agent, id):
    server.script(calls((*NOTE, id), (*NOTE, id)), calls((*NOTE, id)), "Saved.", calls((*NOTE, id)), "Again.")
    run = check_whole(agent.run("Once more.", history=agent.run("Note it.").messages))
    assert len(results(run)) == 4


@pytest.mark.parametrize(
    "reply",
    [
        says("<function=note>\n<parameter=text>milk</parameter>\n<parameter=amount>2</parameter></function></tool_call>"),
        says("", reasoning='<tool_call>{"name": "note", "arguments": {"text": "milk", "amount": 2}}</tool_call>'),
        says('Action: note\nAction Input: {"text": "milk", "amount": 2}\nObservation: lost\nFinal Answer: lost'),
    ],
)  # fmt: skip
def test_a_call_written_as_text_really_runs(server, agent, notes, reply):
    server.script(reply, "Saved.")
    run = check_whole(agent.run("Note milk."))

    assert (notes, results(run), run.answer) == (["milk"], ["saved 2.0"], "Saved.")
    assert "recovered" in run.actions[0].repairs[0]
    assert "lost" not in json.dumps([server.requests[1], [step.text for step in run.steps]])


def test_action_none_leads_to_a_plain_answer(server):
    server.script("Thought: no tool is needed.\nAction: None", "Paris.")
    run = Agent(server.model(protocol="text"), [tool(lambda: 1, name="one", description="One.")]).run("Capital?")

    assert (run.answer, run.stop_reason, run.steps[1].text) == ("Paris.", "answered", "no tool is needed.")
    assert "<tools>" not in json.dumps(server.requests[1])


def test_an_empty_reply_is_asked_again_and_never_a_success(server, agent):
    server.script(says("", reasoning="Hm."), "Hello.")
    assert agent.run("Hi").answer == "Hello."
    server.otherwise = says(" ")
    with pytest.raises(ModelError) as caught:
        agent.run("Hi")
    assert (caught.value.kind, caught.value.run.stop_reason) == ("no_answer", "error")


@pytest.mark.parametrize(("finish", "stop"), [("length", "length"), ("content_filter", "filtered")])
def test_an_answer_that_was_stopped_says_so(server, agent, finish, stop):
    server.script(says("It is", finish=finish))
    run = agent.run("Hi")
    assert (run.answer, run.stop_reason) == ("It is", stop)


def test_the_calls_of_a_filtered_reply_do_not_run(server, agent, notes):
    server.script(calls(NOTE, finish="sensitive"))
    assert (check_whole(agent.run("Hi")).stop_reason, notes) == ("filtered", [])


def test_the_same_call_for_ever_gets_a_warning_and_then_a_best_answer(server, agent, notes):
    server.otherwise = lambda body: calls(NOTE) if "tools" in body else "My best."
    run = check_whole(agent.run("Note milk."))

    assert (run.stop_reason, run.answer, len(notes)) == ("repeating", "My best.", 4)
    assert ["repeated" in round.note for round in run.rounds] == [False, False, False, True, False]
    assert [request_body(run, round) for round in run.rounds] == server.requests


def test_two_calls_in_turn_are_repeating_too(server, agent):
    turns = itertools.cycle([NOTE, ("fail", {})])
    server.otherwise = lambda body: calls(next(turns)) if "tools" in body else "My best."
    assert agent.run("Go.").stop_reason == "repeating"


def test_a_server_that_refuses_repeats_still_gives_a_best_answer(server, agent):
    def reply(body):
        if sum("tool_calls" in message for message in body["messages"]) > 1:
            return fails(400, "Repetitive tool calls detected in the conversation history.")
        return calls(NOTE) if "tools" in body else "My best."

    server.otherwise = reply
    run = agent.run("Note milk.")
    assert (run.stop_reason, run.answer, len(results(run))) == ("repeating", "My best.", 2)


def test_the_same_call_with_new_results_runs_each_time_up_to_ten_rounds(server):
    levels = itertools.count()
    server.otherwise = lambda body: calls(("level", {})) if "tools" in body else "Rising."
    run = Agent(server.model(), [tool(lambda: next(levels), name="level", description="Read.")]).run("Level?")

    assert (run.stop_reason, run.answer, results(run)) == ("max_rounds", "Rising.", list("0123456789"))


def test_a_call_after_the_tools_are_withdrawn_does_not_run(server, agent, notes):
    server.otherwise = calls(NOTE)
    run = check_whole(Agent(server.model(), agent.tools, max_rounds=1).run("Go."))
    assert (run.stop_reason, notes) == ("max_rounds", ["milk"])


@pytest.mark.parametrize("choice", ["note", "required"])
def test_a_tool_choice_holds_for_the_first_round_only(server, agent, choice):
    server.script(calls(NOTE), "Saved.")
    agent.run("Go.", tool_choice=choice)
    forced = choice if choice == "required" else {"type": "function", "function": {"name": choice}}
    assert [request.get("tool_choice") for request in server.requests] == [forced, None]


@pytest.mark.parametrize("end", [[0.01, DROP], [], [b"data: [DONE]\n\n"]])
async def test_a_broken_reply_is_withdrawn_and_its_side_effect_happens_once(server, agent, notes, end):
    server.script(raw(chunk(content="Saving."), *call_chunks(0, *NOTE), *end), calls(NOTE, text="Saving."), "Saved.")
    shown = []
    async with agent.stream("Note milk.") as stream:
        async for event in stream:
            if event.type == "reset":
                shown.clear()
            elif event.type == "text":
                shown.append(event.text)

    assert ("".join(shown), notes) == ("Saving.Saved.", ["milk"])
    assert [len(round.retries) for round in check_whole(stream.run).rounds] == [1, 0]


def test_a_reply_that_always_breaks_is_an_error_and_the_run_can_be_continued(server, agent):
    server.script(calls(NOTE), *[raw(chunk(content="Half"))] * 4, "Saved.")
    with pytest.raises(ModelError, match="broke off") as caught:
        agent.run("Note milk.")

    run = check_whole(caught.value.run)
    assert (run.answer, run.stop_reason, run.error_kind) == ("", "error", "broken_reply")
    assert agent.run("And?", history=run.messages).answer == "Saved."


@pytest.mark.parametrize(("size", "window", "most"), [(5_000_000, None, 16_000), (300_000, 8000, 2700)])
def test_a_huge_result_is_cut_for_the_model_and_kept_in_the_run(server, size, window, most):
    server.script(calls(("dump", {})), "Long.")
    dump = tool(lambda: "苏" * size, name="dump", description="Dump.")
    run = Agent(server.model(context_window=window), [dump]).run("Go.")

    sent = server.requests[1]["messages"][-1]["content"]
    assert most * 0.9 < len(sent) <= most
    assert re.search(rf"of {size}\. To read on, call read_result", sent)
    assert len(observations(run)[0].text) == size
