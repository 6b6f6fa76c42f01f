"""A call's argument text: slips with one reading are mended, and nothing is guessed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import json_objects

from toolglass import ToolCall
from toolglass.models.arguments import read_call


def read(text):
    return read_call("c1", "note", text)


@pytest.mark.parametrize("text", ["", " ", "null", "{}", None])
def test_nothing_means_no_arguments(text):
    assert read(text) == ToolCall("c1", "note", {})


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        ('{"city": "苏\\n州"}}', "surplus"),
        ('{"city": "苏\\n州",}', "trailing comma"),
        ("{'city': '苏\\n州'}", "Python"),
        ('```json\n{"city": "苏\\n州"}\n```', "fence"),
        (json.dumps('{"city": "苏\\n州"}'), "twice"),
        ('{"city": "苏\n州"}', "control character"),
    ],
)
def test_a_slip_is_mended_and_the_original_kept(text, repair):
    call = read(text)
    assert (call.arguments, call.raw, call.problem) == ({"city": "苏\n州"}, text, None)
    assert repair in call.repairs[0]


@pytest.mark.parametrize(
    "text",
    [
        "city=Oslo",
        "[1]",
        '"Oslo"',
        '{"a": 1}{"a": 2}',
        '{"a": {"b": 1}}, "c": 2}',
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud83d"}',
        '{"a": ' + "[" * 200 + "]" * 200 + "}",
        '{"a": ' + "[" * 5000 + "]" * 5000 + "}",  # past Python's recursion limit, but not the decoder's
        '{"a": ' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"a": ' + "9" * 5000 + "}",
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_a_problem_that_a_history_can_hold(text):
    call = read(text)
    assert (call.arguments, call.raw) == ({}, text)
    assert "not a valid JSON object" in call.problem
    assert ToolCall.from_json(call.to_json()) == call


@given(json_objects, st.booleans())
def test_valid_json_is_never_touched(arguments, ascii):
    assert read(json.dumps(arguments, ensure_ascii=ascii)) == ToolCall("c1", "note", arguments)


@given(json_objects.filter(bool), st.sampled_from(["{}}}", "```json\n{}\n```", "python", "comma"]))
def test_mending_never_changes_a_value(arguments, slip):
    text = json.dumps(arguments)
    slipped = {"python": repr(arguments), "comma": text[:-1] + ",}"}.get(slip) or slip.format(text)
    assert read(slipped).arguments == arguments


@given(json_objects)
def test_no_beginning_of_a_call_is_ever_completed(arguments):
    text = json.dumps(arguments, ensure_ascii=False)
    assert all("cut off" in read(text[:end]).problem for end in range(1, len(text)))
