"""Annotations that name what does not exist yet, `type` statements and sentinels."""

from functools import partial, wraps
from typing import TYPE_CHECKING, Annotated, Literal

import pytest
from pydantic import BaseModel, Field
from typing_extensions import Sentinel

from toolglass import Agent, ArgumentError, Context, ToolDefinitionError, tool
from toolglass.testing import ScriptedModel

if TYPE_CHECKING:
    from fractions import Fraction
    from sqlite3 import Connection

type City = Annotated[str, "Where."]
type Unit = Literal["c", "f"]
type Days = Annotated[int, Field(gt=0, default=3)]
type Caller = Context[str]
type Holding[T] = Context[T]
type Tree = dict[str, int | Tree]
UNSET = Sentinel("UNSET")


def ship(parcels: list[Parcel], note: str = ""):
    """Ship parcels.

    Args:
        parcels: What to ship.
    """
    return parcels


@wraps(ship)
def logged(*args, **kwargs):
    return ship(*args, **kwargs)


class Depot:
    def __call__(self, parcels: list[Parcel]):
        """Ship parcels."""
        return parcels


MADE_EARLY = [tool(ship), tool(partial(ship, note="fragile")), tool(logged), tool(Depot())]


class Parcel(BaseModel):
    kilos: float


def properties(made):
    return made.schema["function"]["parameters"]["properties"]


@pytest.mark.parametrize("made", MADE_EARLY, ids=["function", "partial", "wrapped", "object"])
def test_a_model_defined_below_its_tool(made):
    assert made.invoke({"parcels": [{"kilos": 2}]}) == [Parcel(kilos=2)]


def test_a_local_class_defined_below_its_tool():
    @tool
    def pack(box: Box):
        """Pack."""
        return box

    class Box(BaseModel):
        size: int

    assert pack.invoke({"box": {"size": 1}}) == Box(size=1)


def test_types_that_the_model_never_sees_need_not_exist():
    @tool
    def half(whole: int, context: Context[Connection]) -> Fraction:
        """Halve."""
        return whole / 2, context.value

    assert list(properties(half)) == ["whole"]
    assert half.invoke({"whole": 3}, context="db") == (1.5, "db")


def test_an_unknown_name_is_reported_before_any_request():
    def share(parts: list[Fraction]): ...

    with pytest.raises(ToolDefinitionError, match=r"'parts'.*Fraction"):
        Agent(ScriptedModel(), [share])


def test_a_type_statement_keeps_its_description_limits_and_default():
    @tool
    def forecast(city: City, unit: Unit, days: Days):
        """Forecast."""
        return city, unit, days

    assert properties(forecast) == {
        "city": {"description": "Where.", "type": "string"},
        "unit": {"enum": ["c", "f"], "type": "string"},
        "days": {"default": 3, "exclusiveMinimum": 0, "type": "integer"},
    }
    assert forecast.invoke({"city": "Oslo", "unit": "c"}) == ("Oslo", "c", 3)


def test_a_context_behind_a_type_statement_stays_hidden():
    @tool
    def who(first: Caller, second: Holding[str] | None = None):
        """Tell who asks."""
        return first.value, second.value

    assert properties(who) == {}
    assert who.invoke({}, context="me") == ("me", "me")


def test_a_type_statement_that_recurs():
    @tool
    def keep(tree: Tree):
        """Keep."""
        return tree

    assert keep.invoke({"tree": {"a": {"b": {"c": 1}}}}) == {"a": {"b": {"c": 1}}}
    with pytest.raises(ArgumentError):
        keep.invoke({"tree": {"a": {"b": "many"}}})


def test_a_sentinel_tells_an_omitted_argument_from_null():
    @tool
    def rename(title: str | UNSET | None = UNSET):
        """Rename."""
        return title

    assert properties(rename) == {"title": {"anyOf": [{"type": "string"}, {"type": "null"}]}}
    assert [rename.invoke(given) for given in ({}, {"title": None}, {"title": "a"})] == [UNSET, None, "a"]
