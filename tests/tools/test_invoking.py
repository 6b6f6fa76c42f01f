"""Arguments mended or refused, and values and failures turned into results."""

import asyncio
import json
import logging
import sys
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, Required, TypedDict, Unpack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support.strategies import json_values

from toolglass import ArgumentError, Artifact, Context, Result, ToolCall, ToolError, ToolMessage, tool
from toolglass.core.language import speaking


class Count(BaseModel):
    value: int


class Word(BaseModel):
    value: str


class Cat(BaseModel):
    kind: Literal["cat", "kitten"]
    age: int


class Dog(BaseModel):
    kind: Literal["dog", "puppy"]
    age: str


def taking(hint):
    def take(x: hint):
        """Take."""
        return x

    return tool(take)


def giving(value):
    def give():
        """Give."""
        if isinstance(value, BaseException):
            raise value
        return value

    return tool(give)


def message_for(value):
    return giving(value).invoke(ToolCall("c1", "give", {}))


@pytest.mark.parametrize(
    ("hint", "written", "meant"),
    [
        (float, "100", 100.0),
        (int, " -7 ", -7),
        (int, "12345678901234567890123", 12345678901234567890123),
        (int | None, "3.0", 3),
        (bool, "False", False),
        (str, 100, "100"),
        (list[str], '["x","y"]', ["x", "y"]),
        (list[int], ["1", 2], [1, 2]),
        (dict[str, int], '{"a": "1"}', {"a": 1}),
        (Count, '{"value": 1}', Count(value=1)),
        (Cat | Dog, {"kind": "dog", "age": 3}, Dog(kind="dog", age="3")),
    ],
)
def test_what_has_one_reading_is_mended_and_noted(hint, written, meant):
    checked = taking(hint).check({"x": written})
    assert repr(checked.values["x"]) == repr(meant)
    assert checked.repairs[0].startswith("x")


@pytest.mark.parametrize(
    ("hint", "written", "meant"),
    [
        (str, '{"k": 1}', '{"k": 1}'),
        (str | None, '{"k": 1}', '{"k": 1}'),
        (str | None, "null", "null"),
        (str | list[str], '["x"]', '["x"]'),
        (int | str, "007", "007"),
        (Any, "100", "100"),
        (Decimal, "0.10", Decimal("0.10")),
        (Count | Word, {"value": "5"}, Word(value="5")),
        (Count | Word, {"value": "five"}, Word(value="five")),
        (Count | dict[str, str], {"value": "five"}, {"value": "five"}),
    ],
)
def test_what_fits_already_is_left_alone(hint, written, meant):
    checked = taking(hint).check({"x": written})
    assert (repr(checked.values["x"]), checked.repairs) == (repr(meant), [])


@pytest.mark.parametrize(
    ("hint", "written"),
    [
        (float, True),
        (int, False),
        (list[int], [True]),
        (Count, {"value": True}),
        (float, float("nan")),
        (float, "inf"),
        (float, "1e999"),
        (Any, {"deep": [float("inf")]}),
        (float, "1,000"),
        (int, 1.5),
        (int, "007"),
        (int, "9007199254740993.0"),
        (int, 1e23),
        (Literal[1, "a"], True),
        (bool, 1),
        (bool, "yes"),
        (str, 1.10),
        (str, None),
        (list[str], "x"),
        (Count, {"value": 1, "valeu": 2}),
        (date, 86400),
        (date, "86400"),
        (datetime, "20300131"),
        (datetime | None, "2030"),
    ],
)
def test_anything_else_is_refused(hint, written):
    with pytest.raises(ArgumentError, match=r"Invalid arguments for take\. x.*Valid parameters: x"):
        taking(hint).invoke({"x": written})


@tool
def convert(currency: Literal["USD", "CNY"], amount: float = 1):
    """Convert."""
    return amount


def test_every_problem_is_told_with_the_valid_parameters():
    with pytest.raises(ArgumentError) as caught:
        convert.invoke({"amout": 100})
    assert str(caught.value) == (
        "Invalid arguments for convert. amout: unknown parameter; currency: missing. "
        'Valid parameters: currency (required, "USD" | "CNY"), amount (number).'
    )
    with speaking("zh"), pytest.raises(ArgumentError, match="amout: 没有此参数"):
        convert.invoke({"amout": 100})


def test_null_for_an_optional_parameter_means_its_default():
    assert convert.invoke({"currency": "USD", "amount": None}) == 1


def test_kwargs_take_unknown_arguments_of_their_type():
    def tag(name: str, **scores: int):
        """Tag."""
        return scores

    assert tool(tag).invoke({"name": "a", "speed": "3"}) == {"speed": 3}
    with pytest.raises(ArgumentError, match="speed"):
        tool(tag).invoke({"name": "a", "speed": "high"})


def test_unpacked_kwargs_are_parameters():
    class Options(TypedDict, total=False):
        size: Required[int]
        colour: str

    def paint(**options: Unpack[Options]):
        """Paint."""
        return options

    assert tool(paint).invoke({"size": "3"}) == {"size": 3}
    with pytest.raises(ArgumentError, match="color: unknown parameter; size: missing"):
        tool(paint).invoke({"color": "red"})


def test_endless_nesting_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ArgumentError, match="nested too deeply"):
        taking(Any).invoke({"x": endless})


def test_a_tool_cannot_rewrite_the_record_of_its_call():
    checked = taking(Any).check({"x": {"items": [1]}})
    checked.values["x"]["items"].clear()
    assert checked.arguments == {"x": {"items": [1]}}


TYPED = [taking(hint) for hint in (int, float, bool, str, list[int], dict[str, float], Count | Word, int | None, Any)]


@given(st.sampled_from(TYPED), json_values | json_values.map(json.dumps))
def test_mending_refuses_or_settles_and_never_changes_anything_unnoted(made, value):
    try:
        checked = made.check({"x": value})
    except ArgumentError:
        return
    again = made.check(checked.arguments)
    assert (again.arguments, again.repairs) == (checked.arguments, [])
    assert checked.repairs or checked.arguments == {"x": value}


@dataclass
class Point:
    x: int


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"城市": "苏州"}, '{"城市":"苏州"}'),
        ("", ""),
        (None, "null"),
        (0.000037, "3.7e-05"),
        (float("nan"), "nan"),
        (2**70, str(2**70)),
        (date(2030, 1, 31), "2030-01-31"),
        ([Point(1), Count(value=2), Decimal("0.10")], '[{"x":1},{"value":2},0.10]'),
        ({(1, 2): 3}, "{(1, 2): 3}"),
        ("苏州".encode(), "苏州"),
        ("half \ud83d", "half ?"),
        (Result("short"), "short"),
        (Artifact("image", "sales.png", "image/png", b"\x89PNG"), "sales.png"),
        ({"a": 1}.keys(), '["a"]'),
        (map(str, [1]), '["1"]'),
        (Result({"rows": 3}), '{"rows":3}'),
    ],
)
def test_values_as_text(value, text):
    assert message_for(value) == ToolMessage(text, "c1")


def test_arrays_and_tables_are_not_abridged():
    numpy = pytest.importorskip("numpy")

    class Frame:
        def to_csv(self, lineterminator):
            return f"a{lineterminator}1"

    assert "1500" in message_for(numpy.arange(3000)).content
    assert message_for(Frame()).content == "a\n1"


def test_the_run_keeps_ten_million_characters():
    text = message_for("x" * 10_000_005).content
    assert text[9_999_999:] == "x\n[5 more characters dropped]"


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (ToolError("No such city."), "Error: No such city."),
        (KeyError("A1"), "Error: KeyError: 'A1'"),
        (SystemExit(2), "Error: SystemExit: 2"),
        (ExceptionGroup("in a task group", [OSError("disk full")]), "Error: OSError: disk full"),
    ],
)
async def test_a_failure_is_raised_for_arguments_and_returned_for_a_call(error, text):
    with pytest.raises(type(error)):
        giving(error).invoke({})
    expected = ToolMessage(text, "c1", ok=False)
    assert message_for(error) == await giving(error).ainvoke(ToolCall("c1", "give", {})) == expected


def test_bad_arguments_in_a_call_are_a_result():
    assert "currency: missing" in convert.invoke(ToolCall("c1", "convert", {})).content
    assert giving(1).invoke(ToolCall("c1", "give", {}, problem="Cut off.")).content == "Error: Cut off."
    with pytest.raises(ArgumentError, match="mapping"):
        convert.invoke("USD")


def test_the_traceback_goes_to_the_log_and_not_to_the_model(caplog):
    with caplog.at_level(logging.WARNING, "toolglass"):
        assert "Traceback" not in message_for(ValueError("odd")).content
    assert "Traceback" in caplog.text and "in give" in caplog.text


def test_an_async_tool_that_exits_leaves_later_calls_working():
    @tool
    async def leave(context: Context, really: bool):
        """Leave."""
        await asyncio.sleep(0)
        return sys.exit(3) if really else context.call_id

    with pytest.raises(SystemExit):
        leave.invoke({"really": True})
    assert leave.invoke(ToolCall("c1", "leave", {"really": False})).content == "c1"
