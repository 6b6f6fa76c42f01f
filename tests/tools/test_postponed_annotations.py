"""Modules in which every annotation is a string."""

from __future__ import annotations

from typing import TYPE_CHECKING, NotRequired, Optional, TypedDict

import pytest
from pydantic import BaseModel

from toolglass import Agent, Context, ToolDefinitionError, tool
from toolglass.testing import ScriptedModel

if TYPE_CHECKING:
    from fractions import Fraction


@tool
def ship(parcel: Parcel, context: Context[str], note: Optional[str] = None):  # noqa: UP045
    """Ship a parcel."""
    return parcel, context.value, note


class Parcel(BaseModel):
    kilos: float


class Label(TypedDict):
    city: str
    floor: NotRequired[int]


def test_a_model_defined_below_its_tool():
    assert ship.invoke({"parcel": {"kilos": 2}}, context="me") == (Parcel(kilos=2), "me", None)


def test_a_typed_dict_keeps_its_optional_keys():
    def stick(label: Label):
        """Stick a label on."""
        return label

    assert tool(stick).invoke({"label": {"city": "Oslo"}}) == {"city": "Oslo"}


def test_a_class_local_to_a_function():
    class Box(BaseModel):
        size: int

    @tool
    def pack(boxes: list[Box]):
        """Pack."""
        return boxes

    assert pack.invoke({"boxes": [{"size": 1}]}) == [Box(size=1)]


def test_typed_dicts_local_to_a_function():
    class Floor(TypedDict):
        number: int

    class Place(TypedDict):
        floor: Floor
        within: NotRequired[Place]

    @tool
    def visit(place: Place):
        """Visit."""
        return place

    place = {"floor": {"number": 1}, "within": {"floor": {"number": 2}}}
    assert visit.invoke({"place": place}) == place


def test_what_a_context_holds_need_not_exist():
    @tool
    def who(context: Context[Fraction]):
        """Tell who asks."""
        return context.value

    assert who.invoke({}, context="me") == "me"


def test_an_unknown_name_is_reported_before_any_request():
    def share(part: Fraction): ...

    with pytest.raises(ToolDefinitionError, match=r"'part'.*Fraction"):
        Agent(ScriptedModel(), [share])
