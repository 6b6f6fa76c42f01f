"""Schemas from annotations, Pydantic models and JSON Schema dicts, beside LangChain's for the same functions."""

import enum
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest
import typing_extensions
from jsonschema import Draft202012Validator
from pydantic import BaseModel, ConfigDict, Field

from toolglass import ArgumentError, Context, ToolDefinitionError, tool, tool_schema


class Unit(enum.StrEnum):
    C = "c"
    F = "f"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Chapter(BaseModel):
    title: str
    pages: int = Field(1, ge=1, description="How long.")


@dataclass
class Span:
    start: date
    days: int = 1


class Address(typing_extensions.TypedDict):
    city: str
    floor: NotRequired[int]


class Node(BaseModel):
    name: str
    children: list[Node] = []


def find(q: str, limit: int = 5, lang: str | None = None):
    """Find things.

    Use this before answering.

    Args:
        q: The words.
        limit: How many.
        lang: Which language.
    """
    return q, limit, lang


def forecast(plain: Literal["c", "f"], unit: Unit, level: Level = Level.LOW):
    """Forecast."""
    return plain, unit, level


def book(day: date, guests: Sequence[str], extra: dict[str, Any], at: datetime | None = None):
    """Book a table."""
    return day, guests, extra


def add_book(title: str, chapters: list[Chapter]):
    """Add a book."""
    return title, chapters


def report(span: Span, to: Address):
    """Report."""
    return span, to


def bounded(count: Annotated[int, Field(ge=1, le=9, description="How many.")], name: Annotated[str, "Who."] = "x"):
    """Count."""
    return count


def mixed(value: int | str, flags: set[str], scores: dict[str, float], on: bool = False):
    """Mix."""


def now():
    """Tell the time."""


def parameters(source):
    return tool_schema(source)["function"]["parameters"]


def without_titles(schema):
    """LangChain leaves a generated title here and there. A property called `title` is a dict, and stays."""
    if isinstance(schema, list):
        return [without_titles(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {key: without_titles(item) for key, item in schema.items() if key != "title" or isinstance(item, dict)}


@pytest.mark.parametrize("function", [find, forecast, book, add_book, report, bounded, mixed, now])
def test_the_schema_is_langchains_without_titles(function):
    theirs = pytest.importorskip("langchain_core.tools").tool(function, parse_docstring=function is find)
    from langchain_core.utils.function_calling import convert_to_openai_tool

    expected, ours = without_titles(convert_to_openai_tool(theirs)), tool_schema(function)
    if function is find:  # LangChain joins paragraphs with a space
        ours["function"]["description"] = ours["function"]["description"].replace("\n\n", " ")
    assert ours == expected
    Draft202012Validator.check_schema(parameters(function))


def test_only_parameters_without_defaults_are_required():
    assert parameters(find)["required"] == ["q"]
    assert tool(find).invoke({"q": "a"}) == ("a", 5, None)


def test_a_field_as_the_default():
    def page(q: str = Field(description="Words."), size: int = Field(5, le=9), tag: str = Field(default_factory=str)):
        """Page."""
        return q, size, tag

    assert (parameters(page)["required"], parameters(page)["properties"]["size"]["default"]) == (["q"], 5)
    assert tool(page).invoke({"q": "a"}) == ("a", 5, "")


def test_title_stays_a_property_at_every_depth():
    outer = parameters(add_book)
    inner = outer["properties"]["chapters"]["items"]
    for schema in (outer, inner):
        assert schema["properties"]["title"] == {"type": "string"}
        assert "title" in schema["required"] and "title" not in schema


@pytest.mark.parametrize(
    "name",
    [
        "args",
        "kwargs",
        "config",
        "context",
        "self",
        "cls",
        "schema",
        "json",
        "model_config",
        "_private",
        "callbacks",
        "城市",
    ],
)
def test_no_parameter_name_is_reserved(name):
    scope = {}
    exec(f"def job({name}: list[str]): return {name}", scope)
    made = tool(scope["job"], description="Run.")
    assert list(parameters(made)["properties"]) == [name]
    assert made.invoke({name: ["a"]}) == ["a"]


def test_choices_have_their_json_type_and_arrive_as_members():
    fields = parameters(forecast)["properties"]
    assert [(field["type"], field["enum"]) for field in fields.values()] == [
        ("string", ["c", "f"]),
        ("string", ["c", "f"]),
        ("integer", [1, 2]),
    ]
    _, unit, level = tool(forecast).invoke({"plain": "c", "unit": "f", "level": 2})
    assert unit is Unit.F and level is Level.HIGH
    with pytest.raises(ArgumentError, match="'c' or 'f'"):
        tool(forecast).invoke({"plain": "k", "unit": "c"})


def test_common_types():
    fields = parameters(book)["properties"]
    assert fields["day"] == {"type": "string", "format": "date"}
    assert fields["guests"] == {"type": "array", "items": {"type": "string"}}
    given = {"day": "2030-01-31", "guests": ["Li"], "extra": {"any": [1]}}
    assert tool(book).invoke(given) == (date(2030, 1, 31), ["Li"], {"any": [1]})


def test_a_tuple_has_items_for_servers_that_insist():
    def locate(point: tuple[float, float], pair: tuple[str, int]):
        """Locate."""
        return point, pair

    assert [field["items"] for field in parameters(locate)["properties"].values()] == [{"type": "number"}, {}]
    assert tool(locate).invoke({"point": [1, 2], "pair": ["a", "1"]}) == ((1, 2), ("a", 1))


def test_the_standard_typed_dict_works_on_every_python():
    class Room(TypedDict):
        number: int
        note: NotRequired[str]

    def clean(rooms: list[Room] | None):
        """Clean."""
        return rooms

    assert tool(clean).invoke({"rooms": [{"number": "1"}]}) == [{"number": 1}]


def test_a_type_that_json_cannot_hold_is_an_error():
    def query(db: sqlite3.Connection): ...

    with pytest.raises(ToolDefinitionError, match=r"'db'.*Context"):
        tool_schema(query)


def test_references_are_inlined_unless_they_recur():
    def plant(tree: Node):
        """Plant."""
        return tree

    assert "$ref" not in json.dumps(parameters(report))
    assert parameters(plant)["properties"]["tree"]["type"] == "object"
    validator = Draft202012Validator(parameters(plant))
    assert not validator.is_valid({"tree": {"name": "a", "children": [{"name": "b", "children": [{}]}]}})
    assert tool(plant).invoke({"tree": {"name": "a", "children": [{"name": "b"}]}}).children[0].name == "b"


@pytest.mark.parametrize("hint", [Context, Context[int], Context[int] | None, Annotated[Context[int], "ours"]])
def test_a_context_is_found_by_type_and_cannot_be_forged(hint):
    def whoami(who: hint, **more: str):
        """Name the user."""
        return who.value

    assert parameters(whoami)["properties"] == {}
    assert tool(whoami).invoke({}, context=7) == 7
    with pytest.raises(ArgumentError, match="who: unknown"):
        tool(whoami).invoke({"who": "root"})


class Order(BaseModel):
    """Place an order."""

    model_config = ConfigDict(strict=True)
    sku: str = Field(alias="SKU", description="Product code.")
    day: date | None = None


def test_a_model_as_args_schema_fills_parameters_or_arrives_whole():
    def by_fields(sku, day):
        return sku, day

    def whole(order: Order):
        return order.sku, order.day

    for function in (by_fields, whole):
        made = tool(function, args_schema=Order)
        assert (made.description, parameters(made)["required"]) == ("Place an order.", ["SKU"])
        assert made.invoke({"SKU": "A", "day": "2030-01-31"}) == ("A", date(2030, 1, 31))
        with pytest.raises(ArgumentError, match="SKU: missing"):
            made.invoke({})


def from_dict(schema, function=lambda **given: given):
    return tool(function, name="run", description="Run.", args_schema=schema)


def test_a_dict_as_args_schema_is_enforced_and_left_unchanged():
    schema = {"properties": {"n": {"type": "integer", "minimum": 1, "title": "N"}}, "required": ["n"]}
    before, made = json.dumps(schema), from_dict(schema)

    assert [repr(made.invoke({"n": n})) for n in (2, "2", 2.0)] == ["{'n': 2}"] * 3
    for arguments in ({"n": 0}, {}, {"n": True}):
        with pytest.raises(ArgumentError, match="n"):
            made.invoke(arguments)
    assert json.dumps(schema) == before


def test_a_dicts_default_reaches_a_function_that_has_none():
    made = from_dict({"properties": {"a": {"default": 3}, "b": {}}}, lambda a, b: (a, b))
    assert made.invoke({"b": 1}) == (3, 1)
    with pytest.raises(ArgumentError, match="b: missing"):
        made.invoke({})


@pytest.mark.parametrize(
    "reference", ["#/$defs/box/properties/size", "#/definitions/a%20size", "#/$defs/either/anyOf/0", "#/properties/m"]
)
def test_no_reference_is_left_dangling(reference):
    size = {"type": "integer"}
    made = from_dict(
        {
            "properties": {"n": {"$ref": reference}, "m": size},
            "$defs": {"box": {"properties": {"size": size}}, "either": {"anyOf": [size]}},
            "definitions": {"a size": size},
        }
    )
    assert not Draft202012Validator(parameters(made)).is_valid({"n": "x"})
    assert made.invoke({"n": "1"}) == {"n": 1}


def test_references_that_multiply_do_not_explode():
    levels = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    made = from_dict({"properties": {"n": {"$ref": "#/$defs/d0"}}, "$defs": {**levels, "d40": {"type": "integer"}}})
    assert made.invoke({"n": "1"}) == {"n": 1}


def test_a_reference_to_another_document_is_never_read(tmp_path):
    (tmp_path / "number.json").write_text('{"type": "integer"}', encoding="utf-8")
    with pytest.raises(ArgumentError, match="Unresolvable"):
        from_dict({"properties": {"n": {"$ref": (tmp_path / "number.json").as_uri()}}}).invoke({"n": 1})


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"properties": {"a": {"type": "whole"}}}, "properties.a.type"),
        ({"type": "array"}, "object"),
        ({"properties": {"a": {}, "b": {}}}, "'b', which the function lacks"),
        ({"properties": {}}, "needs 'a'"),
        (int, "Pydantic model"),
    ],
)
def test_an_args_schema_that_cannot_work_is_refused(schema, cause):
    with pytest.raises(ToolDefinitionError, match=cause):
        tool_schema(from_dict(schema, lambda a: a))
