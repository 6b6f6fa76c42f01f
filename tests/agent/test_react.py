"""The main job: a round with tools, the bare model beside it, and the round by hand."""

import threading

import pytest
from support.model_server import calls, chunk, ending, fails, one_round, raw, says

from toolglass import Agent, ConfigError, ModelError, Run, UserMessage, event_from_json, request_body, tool
from toolglass.builtin import calculate

PRODUCT = ("calculate", {"expression": "12345 * 6789"})


@tool
def stock(sku: str) -> int:
    """Count the units in stock.

    Args:
        sku: Product code.
    """
    return 7


def kinds(run):
    return [step.kind for step in run.steps]


def test_a_call_runs_and_its_result_goes_back_under_its_id(server):
    server.script(calls((*PRODUCT, "call_a")), "It is 83810205.")
    run = Agent(server.model(), [calculate]).run("12345 × 6789?")

    assert (run.answer, run.stop_reason, run.usage.total_tokens) == ("It is 83810205.", "answered", 30)
    assert kinds(run) == ["input", "thought", "action", "observation", "thought", "answer"]
    assert [step.round for step in run.steps] == [0, 1, 1, 1, 2, 2]
    assert [message.role for message in run.messages] == ["user", "assistant", "tool", "assistant"]
    first, second = server.requests
    assert first["tools"] == [calculate.schema]
    assert [message["role"] for message in first["messages"]] == ["system", "user"]
    assert second["messages"][-1] == {"role": "tool", "content": "12345 * 6789 = 83810205", "tool_call_id": "call_a"}
    assert [request_body(run, round) for round in run.rounds] == server.requests


def test_a_silent_model_gets_a_generated_thought_for_any_tool(server):
    server.script(calls(("stock", {"sku": "A1"})), "还有 7 件。")
    choosing, answering = (s for s in Agent(server.model(), [stock]).run("A1 还有多少？").steps if s.kind == "thought")

    assert choosing.source == answering.source == "generated"
    assert choosing.text == '模型选择「stock」，参数是 sku = "A1"。它的用途：Count the units in stock.'
    assert "足够" in answering.text


def test_the_models_own_words_are_its_thought(server):
    server.script(calls(PRODUCT, text="Let me work it out."), says("Done.", reasoning="That settles it."))
    run = Agent(server.model(), [calculate]).run("Product?")

    thoughts = [(step.source, step.text) for step in run.steps if step.kind == "thought"]
    assert thoughts == [("model", "Let me work it out."), ("model", "That settles it.")]


def test_the_bare_model_gets_the_question_and_nothing_else(server):
    server.otherwise = one_round(*PRODUCT, bare="About 83 million.")
    both = Agent(server.model(), [calculate]).compare("Product?")

    assert (both.plain.answer, kinds(both.plain)) == ("About 83 million.", ["input", "answer"])
    assert "83810205" in both.react.answer
    [bare] = [request for request in server.requests if "tools" not in request]
    assert bare["messages"] == [{"role": "user", "content": "Product?"}]


def test_the_two_sides_run_at_once(server):
    both_asked = threading.Event()

    def wait_for_the_other(_):
        if len(server.requests) == 2:
            both_asked.set()
        return raw(both_asked, chunk(content="Yes."), *ending())

    server.otherwise = wait_for_the_other
    both = Agent(server.model(), [calculate]).compare("Ready?", timeout=10)
    assert both.plain.answer == both.react.answer == "Yes."


@pytest.mark.parametrize(("failing", "standing"), [("plain", "react"), ("react", "plain")])
def test_one_sides_failure_leaves_the_other_standing(server, failing, standing):
    server.otherwise = lambda body: fails(400, "no") if ("tools" in body) == (failing == "react") else "Fine."
    both = Agent(server.model(), [calculate]).compare("Well?")

    assert getattr(both, failing).stop_reason == "error"
    assert "HTTP 400" in getattr(both, failing).error
    assert getattr(both, standing).answer == "Fine."


def test_a_model_error_carries_the_run_so_far(server):
    server.script(calls(PRODUCT), fails(401, "Incorrect API key"))
    with pytest.raises(ModelError) as caught:
        Agent(server.model(), [calculate]).run("Product?")

    assert caught.value.kind == "key"
    assert kinds(caught.value.run) == ["input", "thought", "action", "observation"]


async def test_events_are_numbered_end_with_the_run_and_survive_json(server):
    server.script(calls(PRODUCT), "It is 83810205, exactly.")
    events = [event async for event in Agent(server.model(), [calculate]).stream("Product?")]

    run = events[-1].run
    assert [(event.run_id, event.seq) for event in events] == [(run.id, seq) for seq in range(len(events))]
    assert [event.step for event in events if event.type == "step"] == run.steps
    assert "".join(event.text for event in events if event.type == "text") == run.answer
    assert [event_from_json(event.to_json()) for event in events] == events
    assert Run.from_json(run.to_json()) == run


def test_history_continues_a_conversation(server):
    server.script(calls(PRODUCT), "83810205", "Odd.")
    agent = Agent(server.model(), [calculate])
    first = agent.run("Product?")
    second = agent.run("Is it even?", history=first.messages)

    assert second.messages[:4] == first.messages
    assert len(first.messages) == 4
    assert len(server.requests[-1]["messages"]) == 6


def test_the_round_by_hand(server):
    server.script(calls(("stock", {"sku": "A1"}, "call_a")), "Seven.")
    bound, messages = server.model().bind_tools([stock]), [UserMessage("A1?")]
    reply = bound.invoke(messages)
    messages += [reply, *(stock.invoke(call) for call in reply.tool_calls)]

    assert (messages[-1].content, messages[-1].tool_call_id) == ("7", "call_a")
    assert bound.invoke(messages).content == "Seven."


@pytest.mark.parametrize("question", ["", " \n"])
def test_an_empty_question_is_refused_before_any_request(server, question):
    with pytest.raises(ConfigError, match="empty"):
        Agent(server.model()).run(question)
    assert server.requests == []
