"""Where a place is, and how far from another, on the weather tool's geocoder."""

import asyncio
import re
import unicodedata
from math import atan2, cos, degrees, hypot, radians, sin

from toolglass.builtin import places
from toolglass.builtin.places import CREDIT, Place
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.steps import Link
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_EARTH_RADIUS_KM = 6371.0088
_KM_PER_MILE = 1.609344
_OTHERS_SHOWN = 4
_COORDINATES = re.compile(r"\(?([-+]?\d{1,3}(?:\.\d+)?) ?[, ] ?([-+]?\d{1,3}(?:\.\d+)?)\)?")
_COMPASS = [
    ("north", "北"),
    ("north-east", "东北"),
    ("east", "东"),
    ("south-east", "东南"),
    ("south", "南"),
    ("south-west", "西南"),
    ("west", "西"),
    ("north-west", "西北"),
]


def maps() -> Toolkit:
    """Find a town or city, and measure the straight line between two."""
    return Toolkit([find_place, measure_distance], name="maps")


def _located(place: Place) -> str:
    position = f"{place.latitude:.4f}, {place.longitude:.4f}"
    return say(f"{place.title} ({position})", f"{place.title}（{position}）") if place.name else position


@tool(
    read_only=True,
    label={"en": "Find a place", "zh": "查找地点"},
    reason={
        "en": "Many places share a name, so the position is looked up rather than recalled.",
        "zh": "同名的地点很多，位置要查询，不能凭记忆。",
    },
    examples=["拉萨的经纬度和海拔是多少？", "Where exactly is Paris, Texas?"],
)
async def find_place(name: str) -> Result:
    """Find a town or city (地点, 经纬度): coordinates, elevation, population, time zone. Not for streets or shops.

    Args:
        name: As the user wrote it; add ", region" to narrow it.
    """
    place, *others = await places.find_places(name)
    facts = [
        ("latitude", "纬度", f"{place.latitude:.4f}"),
        ("longitude", "经度", f"{place.longitude:.4f}"),
        ("elevation", "海拔", "" if place.elevation is None else f"{place.elevation:g} m"),
        ("population", "人口", place.population),
        ("time zone", "时区", place.timezone),
    ]
    known = say(", ", "，").join(f"{say(en, zh)} {value}" for en, zh, value in facts if value)
    lines = [f"{place.title}{say(': ', '：')}{known}"]
    if others:
        lines.append(say("Other matches: ", "其他匹配：") + "; ".join(map(_located, others[:_OTHERS_SHOWN])))
    pin = f"https://www.openstreetmap.org/?mlat={place.latitude}&mlon={place.longitude}&zoom=10"
    return Result("\n".join(lines), links=[Link(place.title, pin), CREDIT])


async def _point(text: str) -> Place:
    given = _COORDINATES.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not given:
        return await places.find_place(text)
    latitude, longitude = map(float, given.groups())
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ToolError(
            say(
                f"{text!r} is not on the globe. Give latitude (-90 to 90) first, then longitude (-180 to 180).",
                f"“{text}”不是有效坐标。请先写纬度（-90 至 90），再写经度（-180 至 180）。",
            )
        )
    return Place("", latitude, longitude)


def great_circle(start: Place, end: Place) -> tuple[float, float | None]:
    """Kilometres, and the bearing on setting out. The same point and its antipode have no bearing."""
    here, there, across = radians(start.latitude), radians(end.latitude), radians(end.longitude - start.longitude)
    east = cos(there) * sin(across)
    north = cos(here) * sin(there) - sin(here) * cos(there) * cos(across)
    up = sin(here) * sin(there) + cos(here) * cos(there) * cos(across)
    level = hypot(east, north)
    return _EARTH_RADIUS_KM * atan2(level, up), degrees(atan2(east, north)) % 360 if level > 1e-9 else None


@tool(
    read_only=True,
    label={"en": "Distance", "zh": "测量距离"},
    reason={
        "en": "A distance is worked out from both places' coordinates.",
        "zh": "距离要根据两地的坐标来计算。",
    },
    examples=["北京到上海的直线距离是多少？", "How far is York from Paris, and in which direction?"],
)
async def measure_distance(origin: str, destination: str) -> Result:
    """Get the straight-line distance (距离) and bearing between two places. Not a road route.

    Args:
        origin: A city, or "latitude, longitude".
        destination: A city, or "latitude, longitude".
    """
    start, end = await asyncio.gather(_point(origin), _point(destination))
    km, bearing = great_circle(start, end)
    digits = 0 if km >= 100 else 1 if km >= 1 else 3  # a sphere is within 0.6% of the Earth: more would be noise
    far, miles = f"{km:.{digits}f}", f"{km / _KM_PER_MILE:.{digits}f}"
    text = f"{_located(start)} → {_located(end)}" + say(
        f": {far} km ({miles} miles) in a straight line", f"：直线距离 {far} 公里"
    )
    if bearing is not None:
        angle, point = round(bearing) % 360, say(*_COMPASS[round(bearing / 45) % 8])
        text += say(f", initial bearing {angle}° ({point})", f"，起始方位角 {angle}°（{point}）")
    return Result(text, links=[CREDIT] if start.name or end.name else [])
