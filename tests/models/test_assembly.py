"""Streams as providers really number, label, repeat and break them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import chunk, ending, event
from support.replies import Heard, assemble, made, split
from support.strategies import awkward_text, json_objects

from toolglass import ModelError, Usage
from toolglass.models import chunks

OSLO, LIMA = '{"city": "Oslo"}', '{"city": "Lima"}'
BOTH = [("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "Lima"})]


def delta(arguments=None, name=None, **labels):
    return chunk(tool_calls=[{**labels, "function": {"name": name, "arguments": arguments}}])


def weather(arguments, **labels):
    return delta(arguments, "get_weather", **labels)


TWO_CALLS = {
    "same index": [weather(OSLO, index=0, id="a"), weather(LIMA, index=0, id="b")],
    "same index, no ids": [weather(OSLO, index=0), weather(LIMA, index=0)],
    "same index, name first": [weather("", index=0), delta(OSLO, index=0), weather("", index=0), delta(LIMA, index=0)],
    "no labels, name first": [weather(""), delta(OSLO), weather(""), delta(LIMA)],
    "same id": [weather(OSLO, index=0, id="a"), weather(LIMA, index=1, id="a")],
    "empty ids": [weather(OSLO, index=0, id=""), weather(LIMA, index=1, id="")],
    "no index": [weather(OSLO[:5], id="a"), delta(OSLO[5:]), weather(LIMA[:5], id="b"), delta(LIMA[5:])],
    "interleaved": [weather("{", index=1), weather("{", index=2), delta(OSLO[1:], index=1), delta(LIMA[1:], index=2)],
    "objects": [weather(json.loads(OSLO), index=0), weather(json.loads(LIMA), index=1)],
    "text between": [weather(OSLO, index=0), chunk(content=" and "), weather(LIMA, index=1), delta(index=1)],
    "name in pieces": [delta("", "get_", index=0), delta("", "weather", index=0), delta(OSLO), weather(LIMA, index=1)],
    "index as text": [weather(OSLO, index="0"), weather(LIMA, index="1")],
}


@pytest.mark.parametrize("shape", TWO_CALLS)
def test_two_calls_stay_two_with_distinct_ids(shape):
    reply = assemble([*TWO_CALLS[shape], *ending("stop")])
    assert made(reply) == BOTH
    assert len({call.id for call in reply.tool_calls} - {""}) == 2


@pytest.mark.parametrize("later", [{}, {"id": ""}, {"id": None}, {"id": "a", "name": ""}, {"name": "get_weather"}])
def test_later_deltas_never_start_or_overwrite_a_call(later):
    pieces = [weather("", index=0, id="a"), *(delta(part, index=0, **later) for part in [*split(OSLO, 3), ""])]
    [call] = assemble([*pieces, *ending()]).tool_calls
    assert (call.id, call.name, call.arguments) == ("a", *BOTH[0])


def test_a_long_call_is_told_from_the_next_at_the_same_index():
    long = json.dumps({"city": "}" * 5000})
    pieces = [weather("", index=0), *(delta(part, index=0) for part in split(long, 100)), weather(LIMA, index=0)]
    assert made(assemble([*pieces, *ending()])) == [("get_weather", json.loads(long)), BOTH[1]]


@given(
    st.lists(st.tuples(st.sampled_from(["get_weather", "now"]), json_objects), max_size=3),
    awkward_text,
    st.sampled_from(["counted", "zero", "absent"]),
    st.sampled_from(["first", "always", "never"]),
    st.integers(1, 12),
    st.integers(1, 200),
)
def test_any_stream_gives_back_what_was_put_in(wanted, text, indexes, ids, delta_size, byte_size):
    pieces = [chunk(content=part) for part in split(text, delta_size)]
    for number, (name, arguments) in enumerate(wanted):
        index = {"counted": number + 1, "zero": 0, "absent": None}[indexes]
        pieces.append(delta("", name, index=index, id="" if ids == "never" else f"c{number}"))
        for part in split(json.dumps(arguments, ensure_ascii=False), delta_size):
            pieces.append(delta(part, index=index, id=f"c{number}" if ids == "always" else ""))
    heard = Heard()
    reply = assemble(split(b"".join([*pieces, *ending()]), byte_size), heard=heard)

    assert made(reply) == wanted
    assert reply.content == "".join(heard.texts) == text
    assert [id(call) for call in heard.calls] == [id(call) for call in reply.tool_calls]


def test_a_stream_cut_anywhere_before_its_finish_is_no_answer():
    body = b"".join([chunk(content="苏州"), weather(OSLO, index=0), *ending()])
    finished = body.index(b'"stop"}]}') + len(b'"stop"}]}')
    for end in range(finished):
        with pytest.raises(ModelError) as caught:
            assemble([body[:end]])
        assert (caught.value.kind, caught.value.retryable) == ("broken_reply", True)
    assert all(made(assemble([body[:end]])) == BOTH[:1] for end in range(finished, len(body)))


def whole(**message):
    return {"choices": [{"message": message}]}


@pytest.mark.parametrize(
    "pieces",
    [
        [chunk(content="Half"), b"data: [DONE]\n\n"],
        [chunk("null", content="Half")],
        [event(whole(content="Half"))],
        [chunk(content="Half"), b"data: {broken\n\n", *ending()],
        [chunk(content="Half"), *ending("network_error")],
        [chunk(content="Half"), chunk("stop"), event({"error": {"message": "upstream died"}})],
    ],
)
def test_half_an_answer_is_an_error_worth_retrying(pieces):
    with pytest.raises(ModelError) as caught:
        assemble(pieces)
    assert caught.value.retryable


@pytest.mark.parametrize(
    "body",
    [
        json.dumps(whole(content="Hi"), indent=1).encode(),
        json.dumps({"choices": [{"delta": {}, "message": {"content": "Hi"}}]}).encode(),
        b": ping\n\nevent: message\nid: 1\n" + chunk("stop", content="Hi").replace(b"data: ", b"data:"),
        b'data: {"choices": [{"finish_reason": "stop",\ndata: "delta": {"content": "Hi"}}]}\n\n',
        chunk("stop", content=[{"type": "thinking", "thinking": None, "text": None}, {"type": "text", "text": "Hi"}]),
        chunk("stop", refusal="Hi"),
    ],
)
def test_other_framings(body):
    assert assemble(split(body, 3)).content == "Hi"


def test_a_closing_copy_of_the_message_repeats_nothing():
    again = whole(content="Hi", tool_calls=[{"id": "a", "function": {"name": "get_weather", "arguments": OSLO}}])
    reply = assemble([chunk(content="Hi"), weather(OSLO, index=0, id="a"), event(again), *ending()])
    assert (reply.content, made(reply)) == ("Hi", BOTH[:1])


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"<!doctype html><p>Welcome", "base URL"), (b'{"code": "InvalidApiKey", "message": "No."}', "API key")],
)
def test_a_failure_under_http_200_names_its_cause(body, cause):
    with pytest.raises(ModelError, match=cause) as caught:
        assemble([body])
    assert not caught.value.retryable


def test_the_last_usage_counts():
    usages = [{"prompt_tokens": 3, "completion_tokens": None}, {"prompt_tokens": 3, "completion_tokens": 4}]
    assert assemble([chunk("stop"), *(event({"usage": usage}) for usage in usages)]).usage == Usage(3, 4, 7)


def test_only_the_last_call_can_have_lost_its_arguments_to_the_token_limit():
    first, last = assemble([delta("", "now", index=0), delta("", "now", index=1), *ending("length")]).tool_calls
    assert first.problem is None and "cut off" in last.problem


def test_an_endless_reply_is_refused(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_REPLY_BYTES", 1000)
    with pytest.raises(ModelError, match="The reply is over"):
        assemble(iter(lambda: chunk(content="again"), None))
