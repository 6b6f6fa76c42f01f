"""The weather, from Open-Meteo."""

from itertools import zip_longest

import msgspec

from toolglass.builtin.places import CREDIT, ask_open_meteo, find_place
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.settings import setting
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool

_MAX_DAYS = 15
_CONDITIONS = {
    0: ("clear", "晴"),
    1: ("mostly clear", "大部晴朗"),
    2: ("partly cloudy", "多云"),
    3: ("overcast", "阴"),
    45: ("fog", "雾"),
    48: ("rime fog", "冻雾"),
    51: ("light drizzle", "小毛毛雨"),
    53: ("moderate drizzle", "毛毛雨"),
    55: ("dense drizzle", "浓毛毛雨"),
    56: ("light freezing drizzle", "小冻毛毛雨"),
    57: ("dense freezing drizzle", "浓冻毛毛雨"),
    61: ("light rain", "小雨"),
    63: ("moderate rain", "中雨"),
    65: ("heavy rain", "大雨"),
    66: ("light freezing rain", "小冻雨"),
    67: ("heavy freezing rain", "大冻雨"),
    71: ("light snow", "小雪"),
    73: ("moderate snow", "中雪"),
    75: ("heavy snow", "大雪"),
    77: ("snow grains", "米雪"),
    80: ("light showers", "小阵雨"),
    81: ("moderate showers", "阵雨"),
    82: ("violent showers", "强阵雨"),
    85: ("light snow showers", "小阵雪"),
    86: ("heavy snow showers", "强阵雪"),
    95: ("thunderstorm", "雷暴"),
    96: ("strong thunderstorm, hail possible", "强雷暴，可能有冰雹"),
    99: ("severe thunderstorm, hail possible", "特强雷暴，可能有冰雹"),
}


class _Current(msgspec.Struct):
    time: str = ""
    weather_code: float | None = None
    temperature_2m: float | None = None
    relative_humidity_2m: float | None = None
    wind_speed_10m: float | None = None


class _Daily(msgspec.Struct):
    time: list[str] = []
    weather_code: list[float | None] = []
    temperature_2m_min: list[float | None] = []
    temperature_2m_max: list[float | None] = []
    precipitation_probability_max: list[float | None] = []


class _Forecast(msgspec.Struct):
    current: _Current
    daily: _Daily = msgspec.field(default_factory=_Daily)


def _in_words(code: float | None, *measures: tuple[str, str, float | None, str]) -> str:
    """What is known. A missing value is left out, never shown as 0."""
    parts = [f"{say(en, zh)} {value:g}{unit}" for en, zh, value, unit in measures if value is not None]
    if code is not None:
        parts.insert(0, say(*_CONDITIONS.get(int(code), (f"weather code {code:g}", f"天气代码 {code:g}"))))
    return say(", ", "，").join(parts)


@tool(
    read_only=True,
    label={"en": "Weather", "zh": "查询天气"},
    reason={
        "en": "The weather changes by the hour, and no training data holds it.",
        "zh": "天气随时在变，训练数据里没有，只能实时查询。",
    },
)
async def get_weather(city: str, days: int = 0) -> Result:
    """Get the weather (天气) in a city.

    Args:
        city: As the user wrote it, such as 苏州 or Lima.
        days: Only for a forecast: 1 for tomorrow.
    """
    if not 0 <= days <= _MAX_DAYS:
        raise ToolError(say(f"days must be from 0 to {_MAX_DAYS}.", f"days 应在 0 至 {_MAX_DAYS} 之间。"))
    place = await find_place(city)
    params = {"latitude": place.latitude, "longitude": place.longitude, "timezone": "auto"}
    params["current"] = ",".join(_Current.__struct_fields__[1:])
    if days:
        params |= {"daily": ",".join(_Daily.__struct_fields__[1:]), "forecast_days": days + 1}
    url = setting("FORECAST_URL", "https://api.open-meteo.com").rstrip("/") + "/v1/forecast"
    forecast = await ask_open_meteo(url, params, _Forecast)
    now = forecast.current
    measured = _in_words(
        now.weather_code,
        ("temperature", "气温", now.temperature_2m, "°C"),
        ("humidity", "湿度", now.relative_humidity_2m, "%"),
        ("wind", "风速", now.wind_speed_10m, " km/h"),
    )
    if not measured:
        raise ToolError(say(f"Open-Meteo has no data for {place.title}.", f"Open-Meteo 没有{place.title}的数据。"))
    when = now.time.replace("T", " ")
    lines = [say(f"{place.title} at {when}: {measured}", f"{place.title}（{when}）：{measured}")]
    for day, code, low, high, rain in zip_longest(*msgspec.structs.astuple(forecast.daily)) if days else ():
        chance = ("chance of precipitation", "降水概率", rain, "%")
        expected = _in_words(code, ("low", "最低", low, "°C"), ("high", "最高", high, "°C"), chance)
        lines.append(f"{day}{say(': ', '：')}{expected or say('no data', '无数据')}")
    return Result("\n".join([*lines, say("Source: Open-Meteo", "来源：Open-Meteo")]), links=[CREDIT])
