"""Calls and reasoning that arrive as text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import call_chunks, chunk, ending
from support.replies import Heard, assemble, made, written

OSLO = ("get_weather", {"city": "Oslo"})
JSON = '{"name": "get_weather", "arguments": {"city": "Oslo"}}'
XML = "<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>"
REACT = 'Action: get_weather\nAction Input: {"city": "Oslo"}'


def read(text, size=1, **options):
    heard = Heard()
    return assemble(written(text, size), heard=heard, **options), "".join(heard.texts)


@pytest.mark.parametrize("size", [1, 5, 1000])
@pytest.mark.parametrize(
    "markup",
    [
        f"<tool_call>\n{JSON}\n</tool_call>",
        f"<tool_call>[{JSON}]",
        f"<tool_call>{JSON}}}</tool_call>",
        f"<tool_call>```json\n{JSON}\n```</tool_call>",
        f"<tool_call>{JSON}</tool_call><tool_response>Sunny</tool_response><tool_call>{JSON}</tool_call>",
        f"<tool_call>\n{XML}\n</tool_call>",
        f"{XML}\n</tool_call>",
        f"{REACT}\nObservation: Sunny\nThought: I know.\nFinal Answer: Sunny.",
        REACT.replace(": ", "：", 2),
    ],
)
def test_a_call_is_recovered_and_its_markup_never_shown(markup, size):
    reply, shown = read(f"Let me look.\n{markup}", size)
    assert made(reply) == [OSLO]
    assert reply.content == shown.strip() == "Let me look."
    assert "recovered" in reply.tool_calls[0].repairs[0] and reply.raw.endswith(markup)


def test_bare_json_is_a_call_only_for_a_real_tool():
    assert (made(read(JSON)[0]), read(JSON)[1]) == ([OSLO], "")
    assert made(read(JSON, tools=["now"])[0]) == []


def test_under_the_text_protocol_a_written_call_is_no_repair():
    assert read(f"<tool_call>{JSON}</tool_call>", protocol="text")[0].tool_calls[0].repairs == []


def test_an_argument_may_hold_the_closing_tag():
    reply, _ = read(f"<tool_call>{JSON.replace('Oslo', '</tool_call>')}</tool_call>")
    assert made(reply) == [("get_weather", {"city": "</tool_call>"})]


@pytest.mark.parametrize("markup", [f"<tool_call>{JSON[:-4]}", XML[:-27], REACT[:-3]])
def test_a_written_call_that_is_cut_off_does_not_run(markup):
    [call] = assemble(written(markup, finish="length")).tool_calls
    assert (call.name, call.arguments) == ("get_weather", {})
    assert "cut off" in call.problem


@pytest.mark.parametrize(
    "text",
    [
        f"Models write:\n```\n<tool_call>{JSON}</tool_call>\n```\nThat is all.",
        f"Like `<tool_call>{JSON}</tool_call>`.",
        "The <tool_call> tag opens a call.",
        f"For example:\n```\nThought: hm\n{REACT}\n```",
        "Thought: the model reasons.\nAction: it calls a tool.\nObservation: it reads the result.",
        "Status: all servers are up.\nAction: None",
        "Owner: Li\nAction: now",
        '{"name": "Li", "age": 3}',
        "Close it with </think> as usual.",
        "a < b and <b>bold</b> <to",
    ],
)
def test_an_answer_that_only_looks_like_markup_is_left_whole(text):
    reply, shown = read(text)
    assert (reply.content, shown, reply.tool_calls) == (text, text, [])


def test_with_no_tools_on_offer_nothing_is_a_call():
    text = f"<tool_call>{JSON}</tool_call>"
    assert read(text, tools=())[0].content == text


def test_markup_beside_a_real_call_is_its_echo():
    reply = assemble([chunk(content=f"<tool_call>{JSON}</tool_call>"), *call_chunks(0, *OSLO), *ending()])
    assert (made(reply), reply.content) == ([OSLO], "")


def test_a_call_in_the_reasoning_counts_only_when_nothing_else_was_said():
    thinking = chunk(reasoning_content=f"I should look. <tool_call>{JSON}</tool_call>")
    assert made(assemble([thinking, *ending()])) == [OSLO]
    assert made(assemble([thinking, *written("No need.")])) == []


@pytest.mark.parametrize("opening", ["<think>", "\n<think>\n"])
def test_thinking_tags_become_reasoning(opening):
    reply, shown = read(f"{opening}Hm.</think>\n\nYes.")
    assert (reply.reasoning, reply.content, shown.strip()) == ("Hm.", "Yes.", "Yes.")


def test_thinking_whose_opening_tag_was_in_the_prompt():
    reply, _ = read("Hm.\n</think>\n\nYes.")
    assert (reply.reasoning, reply.content) == ("Hm.", "Yes.")


def test_a_final_answer_is_parted_from_its_thought():
    reply, shown = read("Thought: I know this.\nFinal Answer: Paris.")
    assert (reply.reasoning, reply.content, shown) == ("I know this.", "Paris.", "Paris.")


FRAGMENTS = [
    "<tool_call>",
    "</tool_call>",
    "<think>",
    "</think>",
    JSON,
    XML,
    REACT,
    "Thought: ",
    "```",
    "\n",
    "<t",
    "a",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join), st.integers(1, 9))
def test_neither_the_reading_nor_what_is_shown_depends_on_the_split(text, size):
    (first, first_shown), (second, second_shown) = read(text, size), read(text, 10_000)
    assert (first.content, made(first), first_shown) == (second.content, made(second), second_shown)


def test_a_flood_of_broken_calls_is_not_read_to_its_end():
    assert len(read("<tool_call>{" * 100_000, 100_000)[0].tool_calls) == 100
