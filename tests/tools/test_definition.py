"""What can become a tool, and what is refused where it is written."""

import asyncio
import functools
import inspect
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from toolglass import Agent, ArgumentError, ToolDefinitionError, Toolkit, tool, tool_schema
from toolglass.testing import ScriptedModel
from toolglass.tools.names import wire_names


def scale(value: float, factor: float = 2) -> float:
    """Multiply a value.

    Args:
        value: What to multiply.
        factor: By how much.
    """
    return value * factor


def properties(source):
    return tool_schema(source)["function"]["parameters"]["properties"]


def test_a_tool_is_still_the_function():
    made = tool(scale)
    assert made(3, factor=4) == 12
    assert (made.__name__, made.__doc__, inspect.signature(made)) == ("scale", scale.__doc__, inspect.signature(scale))
    assert made.schema == {
        "type": "function",
        "function": {
            "name": "scale",
            "description": "Multiply a value.",
            "parameters": {
                "type": "object",
                "properties": {
                    "value": {"description": "What to multiply.", "type": "number"},
                    "factor": {"description": "By how much.", "type": "number", "default": 2},
                },
                "required": ["value"],
            },
        },
    }


def test_options_beat_the_function_and_a_copy_leaves_the_original():
    first = tool("times", description="Other words.", read_only=True)(scale)
    second = tool(first, timeout=5, label={"en": "Times", "zh": "乘"})

    assert (second.name, second.description, second.read_only, second.label) == ("times", "Other words.", True, "Times")
    assert (first.timeout, second.timeout) == (None, 5)
    assert properties(second)["value"]["description"] == "What to multiply."


def test_only_the_decorator_insists_on_a_description():
    def bare(x: int): ...

    with pytest.raises(ToolDefinitionError, match="bare needs a docstring"):
        tool(bare)
    assert Toolkit([bare])["bare"].description == tool_schema(bare)["function"]["description"] == ""


class Till:
    def __init__(self, amount):
        self.amount = amount

    @tool(needs_approval=True)
    def total(self, tax: float) -> float:
        """Add tax."""
        return self.amount + tax

    @classmethod
    @tool(needs_approval=True)
    def currency(cls, long: bool) -> str:
        """Name the currency."""
        return f"{cls.__name__} {long}"

    @staticmethod
    @tool
    def rounded(value: float) -> int:
        """Round."""
        return round(value)

    async def __call__(self, tax: float) -> float:
        """Add tax later."""
        await asyncio.sleep(0)
        return self.amount + tax

    shared = tool(scale)


def test_each_instance_has_its_own_method_tool():
    small, large = Till(1).total, Till(100).total
    assert list(properties(small)) == ["tax"]
    assert (small.invoke({"tax": 1}), large.invoke({"tax": 1}), large(2)) == (2, 101, 102)
    assert large.needs_approval


def test_class_and_static_methods_and_tools_kept_on_a_class():
    kit = Toolkit([Till.currency, Till(1).rounded, Till(1).shared])
    assert (kit["currency"].invoke({"long": True}), kit["currency"].needs_approval) == ("Till True", True)
    assert (kit["rounded"].invoke({"value": 1.2}), kit["scale"].invoke({"value": 2})) == (1, 4)


def test_a_method_without_its_instance_is_refused_before_any_request():
    with pytest.raises(ToolDefinitionError, match="from an instance"):
        Agent(ScriptedModel(), [Till.total])


def test_a_callable_object():
    made = tool(Till(5))
    assert (made.name, made.description, made.invoke({"tax": 1})) == ("Till", "Add tax later.", 6)


def test_what_a_partial_fixes_is_out_of_the_models_reach():
    def send(text: str, account: str = "", **more: str):
        """Send."""
        return account

    tripled, mine = tool(functools.partial(scale, factor=3)), tool(functools.partial(send, account="mine"))
    assert (tripled.name, list(properties(tripled)), tripled.invoke({"value": 2})) == ("scale", ["value"], 6)
    assert list(properties(functools.partial(scale, 3))) == ["factor"]
    with pytest.raises(ArgumentError, match="account: unknown"):
        mine.invoke({"text": "hi", "account": "yours"})


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@pytest.mark.parametrize("wrap", [logged, functools.partial, functools.cache, lambda f: logged(functools.partial(f))])
def test_wrapping_a_tool_keeps_its_need_for_approval(wrap):
    [wrapped] = Toolkit([wrap(tool(scale, name="times", needs_approval=True))])
    assert (wrapped.name, wrapped.needs_approval, wrapped.invoke({"value": 2})) == ("times", True, 4)


async def test_an_async_function_under_a_plain_decorator_is_awaited():
    @tool
    @logged
    async def later(x: int) -> int:
        """Wait."""
        return x + 1

    assert await later.ainvoke({"x": 1}) == later.invoke({"x": 1}) == 2


def test_positional_only_and_star_parameters():
    @tool
    def total(start: int = 0, /, step: int = 1, *numbers: int, unit: str = "") -> str:
        """Add up.

        Args:
            *numbers: What to add.
        """
        return f"{start + step * sum(numbers)}{unit}"

    assert properties(total)["numbers"]["items"] == {"type": "integer"}
    assert properties(total)["numbers"]["description"] == "What to add."
    assert (total.invoke({"numbers": [1, 2], "unit": "m"}), total.invoke({"start": 5})) == ("3m", "5")


def test_generators_are_run_to_their_end():
    def count(n: int):
        yield from range(n)

    async def acount(n: int):
        for number in range(n):
            yield number

    assert [made.invoke({"n": 3}) for made in Toolkit([count, acount])] == [[0, 1, 2], [0, 1, 2]]


def test_a_pydantic_model_or_a_dataclass_is_a_tool():
    class Person(BaseModel):
        """Note a person."""

        name: str = Field(alias="fullName", description="As written.")

    class Undescribed(BaseModel):
        name: str

    @dataclass
    class Place:
        """Note a place.

        Args:
            city: Which city.
        """

        city: str

    assert properties(Person) == {"fullName": {"description": "As written.", "type": "string"}}
    assert tool(Person).invoke({"fullName": "Li"}) == Person(fullName="Li")
    assert tool_schema(Undescribed)["function"]["description"] == ""
    assert tool(Place).invoke({"city": "Oslo"}) == Place("Oslo")


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (scale, {"timout": 1}, "timout"),
        (scale, {"timeout": 0}, "timeout"),
        (scale, {"timeout": "5"}, "timeout"),
        (scale, {"needs_approval": asyncio.sleep}, "approve="),
        (scale, {"examples": "What is 2 × 2?"}, "list"),
        (lambda: 1, {"description": "One."}, "no name"),
        (42, {}, "42"),
    ],
)
def test_a_faulty_definition_names_its_cause(source, options, cause):
    with pytest.raises(ToolDefinitionError, match=cause):
        tool(source, **options)


def test_toolkits_nest_register_and_look_up():
    made = tool(scale)
    kit = Toolkit([Toolkit([made]), [made]])

    @kit.register
    def halve(value: float) -> float:
        return value / 2

    assert (kit.names, len(kit), kit["halve"], kit.get("third")) == (["scale", "halve"], 2, halve, None)
    assert "scale" in kit and made in kit
    with pytest.raises(KeyError, match="scale, halve"):
        kit["third"]
    with pytest.raises(ToolDefinitionError, match="Duplicate tool name 'scale'"):
        Agent(ScriptedModel(), [kit, scale])


@given(st.lists(st.text("a_.查算 ", min_size=1, max_size=4) | st.text(min_size=1, max_size=80), unique=True))
def test_wire_names_are_legal_and_distinct(names):
    mapped = wire_names(names)
    assert len(set(mapped.values())) == len(names)
    for name, wire in mapped.items():
        assert re.fullmatch(r"[\w-]{1,64}", wire, re.ASCII)
        assert wire == name or not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII)


def test_wire_names_are_stable():
    assert wire_names(["查天气", "math.sqrt"]) == {"查天气": "tool_01930644", "math.sqrt": "math_sqrt"}


TYPED = """
from typing import assert_type
from toolglass.core.messages import ToolCall, ToolMessage
from toolglass.tools.decorator import tool

@tool
def stock(sku: str) -> int: ...

@tool(read_only=True)
async def price(sku: str) -> float: ...

class Till:
    @tool
    def total(self, tax: float) -> str: ...

async def use(call: ToolCall) -> None:
    assert_type(stock("A"), int)
    assert_type(await price(sku="A"), float)
    assert_type(Till().total(0.1), str)
    assert_type(stock.invoke({}), int)
    assert_type(price.invoke({}), float)
    assert_type(await price.ainvoke({}), float)
    assert_type(stock.invoke(call), ToolMessage)
    stock(1)  # type: ignore[arg-type]
    price()  # type: ignore[call-arg, unused-coroutine]
    Till().total("x")  # type: ignore[arg-type]
"""


def test_mypy_sees_the_signature(tmp_path, request):
    pytest.importorskip("mypy")
    (tmp_path / "typed.py").write_text(TYPED, encoding="utf-8")
    options = ["--strict", "--disable-error-code=empty-body", "--follow-imports=silent"]
    command = [sys.executable, "-m", "mypy", *options, f"--cache-dir={request.config.cache.mkdir('mypy')}", "typed.py"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
