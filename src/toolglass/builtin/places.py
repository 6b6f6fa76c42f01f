"""From a place's name to the place that a person most likely means, through Open-Meteo's geocoder."""

import asyncio
import re
import unicodedata
from typing import Any

import msgspec

from toolglass.core.errors import ToolError
from toolglass.core.fetch import fetch
from toolglass.core.language import has_chinese, say
from toolglass.core.settings import setting
from toolglass.core.steps import Link

CREDIT = Link("Open-Meteo.com (CC BY 4.0)", "https://open-meteo.com/")
_CACHE_SECONDS = 86_400
_MAX_NAME = 200
# For each kind of seat: how much it counts beyond its population, and the population to assume where none is given.
_SEATS = {"PPLC": (4.0, 500_000), "PPLA": (2.0, 100_000), "PPLA2": (1.5, 20_000)}
_CHINESE_ADDRESS = re.compile(r"(?:中国)?(?:(.{2,}?)(?:省|自治区))?(.{2,}?)(?:市(?:.+[区县])?|特别行政区)?")
_COUNTRY_NICKNAMES = {"usa": "us", "america": "us", "uk": "gb", "uae": "ae", "prc": "cn"}


class Place(msgspec.Struct, frozen=True):
    name: str
    latitude: float = 0.0  # the service leaves out a coordinate of exactly 0
    longitude: float = 0.0
    feature_code: str = ""
    population: int = 0
    admin1: str = ""
    admin2: str = ""
    country: str = ""
    country_code: str = ""
    elevation: float | None = None
    timezone: str = ""

    @property
    def title(self) -> str:
        parts = dict.fromkeys(filter(None, [self.name, self.admin1, self.country or self.country_code]))
        return ("，" if has_chinese(self.name) else ", ").join(parts)


class _Found(msgspec.Struct):
    results: list[Place] = []


async def ask_open_meteo[T](url: str, params: dict[str, Any], shape: type[T], cache_for: float = 0.0) -> T:
    response = await fetch(url, params, cache_for=cache_for)
    if response.status == 200:
        return response.json(shape)
    reason = re.search(rb'"reason"\s*:\s*"([^"]{0,300})', response.body)
    why = f"HTTP {response.status}" + (", " + reason[1].decode(errors="replace") if reason else "")
    raise ToolError(say(f"Open-Meteo refused the request ({why}).", f"Open-Meteo 拒绝了请求（{why}）。"))


async def _search(name: str) -> list[Place]:
    url = setting("GEOCODING_URL", "https://geocoding-api.open-meteo.com").rstrip("/") + "/v1/search"
    # The language decides which names are searched, so it follows the name and not the user.
    params = {"name": name, "count": 20, "language": "zh" if has_chinese(name) else "en"}
    return (await ask_open_meteo(url, params, _Found, _CACHE_SECONDS)).results


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"[^\w ]|[省市]$", "", letters.replace("-", " ")).strip()


def _lies_in(place: Place, region: str) -> bool:
    wanted = _COUNTRY_NICKNAMES.get(_plain(region), _plain(region))
    names = [_plain(name) for name in (place.country, place.country_code, place.admin1, place.admin2) if name]
    return wanted in names or (has_chinese(wanted) and any(name.startswith(wanted) for name in names))


def _likelihood(place: Place, asked: str) -> float:
    weight, assumed = _SEATS.get(place.feature_code, (1.0, 1))
    name, asked = _plain(place.name), _plain(asked)
    only_begins_so = name.startswith(asked) and name[len(asked) : len(asked) + 1].strip()  # Yorkton, for York
    return weight * (place.population or assumed) * (0.01 if only_begins_so else 1.0)


async def find_place(asked: str) -> Place:
    return (await find_places(asked))[0]


async def find_places(asked: str) -> list[Place]:
    """At least one place, the likeliest first."""
    name, *regions = [part.strip() for part in unicodedata.normalize("NFKC", asked).replace("、", ",").split(",")]
    if not name or len(asked) > _MAX_NAME:
        raise ToolError(say("Give the name of a city.", "请提供城市名称。"))
    spellings = [name]
    if has_chinese(name) and (address := _CHINESE_ADDRESS.fullmatch(name)):
        # Each city is indexed under one Chinese name, with 市 or without, and villages share the other.
        name, regions = address[2], [address[1], *regions]
        spellings = list(dict.fromkeys([name, f"{name}市"]))
    regions = [region for region in regions if region]
    narrowed = [f"{spelling}, {regions[0]}" for spelling in spellings] if regions else []
    answers = await asyncio.gather(*map(_search, [*spellings, *narrowed]))
    anywhere = [place for places in answers[: len(spellings)] for place in places]
    fitting = [place for places in answers[len(spellings) :] for place in places]
    fitting += [place for place in anywhere if not regions or _lies_in(place, regions[0])]
    if fitting:
        return sorted(dict.fromkeys(fitting), key=lambda place: -_likelihood(place, name))
    others = "; ".join(dict.fromkeys(place.title for place in anywhere[:5]))
    raise ToolError(
        say(f"No place named {asked!r} was found. ", f"没有找到名为“{asked}”的地点。")
        + (
            say(f"Elsewhere there are: {others}.", f"其他地区有：{others}。")
            if others
            else say("Check the spelling, or try the city's English name.", "请检查写法，或改用城市的英文名、拼音。")
        )
    )
