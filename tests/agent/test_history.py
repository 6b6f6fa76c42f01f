"""Histories that are too long, incomplete or foreign, and results that are too long."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.invariants import check_whole, results
from support.model_server import broken_rule, fails

from toolglass import (
    Agent,
    AssistantMessage,
    ConfigError,
    ModelError,
    Result,
    SystemMessage,
    ToolCall,
    ToolMessage,
    UserMessage,
    messages_from_json,
    request_body,
)
from toolglass.agent.history import Window, mended
from toolglass.core.jsonio import to_json
from toolglass.models.wire import wire_messages
from toolglass.testing import ScriptedModel, call

texts = st.integers(0, 300).map("x".__mul__)
ids = st.sampled_from(["", "a", "b"])
any_message = st.one_of(
    st.builds(UserMessage, texts),
    st.builds(SystemMessage, texts),
    st.builds(AssistantMessage, texts, st.lists(st.builds(ToolCall, ids, st.just("look"), st.just({})), max_size=3)),
    st.builds(ToolMessage, texts, ids, pinned=st.booleans()),
)


def is_valid(messages):
    return broken_rule({"messages": wire_messages(ScriptedModel().setup("", []), messages)}) is None


@given(st.lists(any_message, max_size=12))
def test_any_history_is_mended_into_a_valid_one(history):
    before, whole = to_json(history), mended(history)
    assert is_valid(whole) and mended(whole) == whole and to_json(history) == before
    assert [m for m in whole if m.role == "user"] == [m for m in history if m.role == "user"]
    assert messages_from_json(to_json(whole)) == whole


@given(st.lists(any_message, max_size=16), st.lists(st.tuples(texts, st.booleans()), max_size=5), st.integers(0, 600))
def test_trimming_keeps_calls_with_results_and_never_drops_what_matters(history, rounds, budget):
    messages = mended([UserMessage("First."), *history, UserMessage("Question?")])
    question = messages[-1]
    window = Window(messages, len(messages) - 1)
    for number, (text, pinned) in enumerate([*rounds, ("", False)]):
        sent = [message for start, end in window.slices(budget) for message in messages[start:end]]
        needed = [question, messages[-1], *(m for m in messages if m.role == "system" or getattr(m, "pinned", False))]

        assert is_valid(sent) and {*map(id, needed)} <= {*map(id, sent)}
        assert next(message.role for message in sent if message.role != "system") == "user"
        assert window.tokens <= budget or not window.trim(budget)
        messages += [AssistantMessage("", [ToolCall(f"r{number}", "look", {})])]
        messages += [ToolMessage(text, f"r{number}", pinned=pinned)]


def chat(turns):
    return [message for n in range(turns) for message in (UserMessage(f"{n}? " * 50), AssistantMessage(f"{n}! " * 50))]


def test_the_oldest_turns_go_and_the_run_keeps_them_all(server):
    run = Agent(server.script("Fine.").model(context_window=2000)).run("And now?", history=chat(200))
    sent = server.requests[0]["messages"]

    assert len(run.messages) == 402 and 6 < len(sent) < 30
    assert [message["content"] for message in sent] == [
        message.content for message in run.messages[-len(sent) - 1 : -1]
    ]
    assert request_body(run, run.rounds[0]) == server.requests[0]


def test_a_window_smaller_than_we_were_told_is_found_by_trying(server):
    too_long = fails(400, "This model's maximum context length is 4096 tokens")
    server.otherwise = lambda body: too_long if len(body["messages"]) > 10 else "Fine."
    assert Agent(server.model()).run("And now?", history=chat(40)).answer == "Fine."
    server.otherwise = too_long
    with pytest.raises(ModelError, match="too long"):
        Agent(server.model()).run("And now?", history=chat(40))


def test_a_pinned_result_outlasts_trimming():
    def look(n: int):
        return Result(f"{n}" * 900, pinned=n == 1)

    model = ScriptedModel(*(call("look", n=n) for n in range(9)), "Done.", context_window=2000)
    Agent(model, [look]).run("Go.")
    kept = [message.content[0] for message in model.requests[-1].messages if message.role == "tool"]
    assert (kept[0], kept[-1]) == ("1", "8") and "2" not in kept


def test_the_apis_own_dictionaries_work_as_history(server):
    history = [
        {"role": "tool", "content": "orphan", "tool_call_id": "z"},
        {"role": "user", "content": "Half \ud83d"},
        {"role": "system", "content": "Be brief."},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{"}}],
        },
        {"role": "assistant", "content": ""},
    ]
    check_whole(Agent(server.script("Fine.").model()).run("And?", history=history))
    assert [m["role"] for m in server.requests[0]["messages"]] == ["system", "user", "assistant", "tool", "user"]


@pytest.mark.parametrize("history", ["text", [{"role": "narrator", "content": "x"}], [5], 5])
def test_anything_else_as_history_is_refused(history):
    with pytest.raises(ConfigError, match="list of messages"):
        Agent(ScriptedModel()).run("And?", history=history)


@pytest.mark.parametrize("window", [4000, 100_000])
def test_reading_on_gives_back_the_whole_result(window):
    whole = "".join(f"{n}苏😀 " for n in range(3000))

    def read_result():
        return whole

    def read_on(asked):
        more = re.search(r'call (\w+)\(call_id="(\w+)", offset=(\d+)\)', asked.messages[-1].content)
        return call(more[1], call_id=more[2], offset=more[3]) if more else "Done."

    model = ScriptedModel(call("read_result"), otherwise=read_on, context_window=window)
    pages = results(Agent(model, [read_result], max_rounds=30).run("Go."))
    assert "".join(page.partition("\n[Truncated")[0] for page in pages) == whole
    assert len(pages) > 1 and max(map(len, pages)) <= 16_000
