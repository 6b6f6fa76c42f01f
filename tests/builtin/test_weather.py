import asyncio

import pytest
from support.model_server import calls

from toolglass import Agent, ToolError
from toolglass.builtin import get_weather
from toolglass.core.language import speaking


async def test_the_report_names_its_place_and_source(services):
    result = await get_weather("Paris, France")

    assert result.text == (
        "Paris, Île-de-France, France at 2026-06-09 14:30: partly cloudy, temperature 27.4°C, humidity 78%, "
        "wind 11.2 km/h\nSource: Open-Meteo"
    )
    assert result.links[0].url == "https://open-meteo.com/"


async def test_in_chinese(services):
    with speaking("zh"):
        text = (await get_weather("深圳")).text
    assert text.startswith("深圳，广东，中国（2026-06-09 14:30）：多云，气温 27.4°C，湿度 78%，风速 11.2 km/h")


@pytest.mark.parametrize(
    ("city", "latitude"),
    [
        *[(city, "39.9075") for city in ("北京", "北京市", "Beijing", " beijing ", "中国北京", "北京市海淀区")],
        *[(city, "22.54554") for city in ("深圳市", "广东省深圳市", "深圳，广东", "深圳, 中国", "Shenzhen, China")],
        *[(city, "48.85341") for city in ("Paris", "巴黎", "Paris，France", "Paris, FR")],
        *[(city, "33.66094") for city in ("Paris, Texas", "Paris, USA", "Paris, Texas, USA")],
        ("York", "53.95763"),
        ("Greenwich", "51.47785"),
    ],
)
async def test_the_likeliest_place_is_chosen(services, city, latitude):
    await get_weather(city)
    assert services.requests[-1].query["latitude"] == latitude


@pytest.mark.parametrize(
    ("city", "why"),
    [("Atlantis", "No place named 'Atlantis'"), ("Paris, Peru", "Elsewhere there are: Paris, Texas"), (" ", "name")],
)
async def test_an_unknown_place_is_explained(services, city, why):
    with pytest.raises(ToolError, match=why):
        await get_weather(city)


async def test_the_coming_days(services):
    lines = (await get_weather("York", days=1)).text.splitlines()
    assert lines[1:3] == [
        "2026-06-09: light rain, low 24°C, high 31.5°C, chance of precipitation 60%",
        "2026-06-10: light rain, low 25°C, high 32.5°C",
    ]


async def test_missing_values_are_left_out_and_odd_codes_shown(services):
    services.current |= {"temperature_2m": None, "wind_speed_10m": 0, "weather_code": 42}
    assert ": weather code 42, humidity 78%, wind 0 km/h" in (await get_weather("York")).text


async def test_a_class_asking_at_once_makes_one_request_and_geocoding_is_kept(services):
    services.delay = 0.05
    await asyncio.gather(*(get_weather("York") for _ in range(60)))
    await get_weather("York")

    assert [url.path for url in services.requests] == ["/v1/search", "/v1/forecast", "/v1/forecast"]


@pytest.mark.parametrize(
    ("failure", "why"),
    [((429, '{"error": true, "reason": "Limit exceeded"}'), "429, Limit exceeded"), ((200, "<html>"), "unexpected")],
)
async def test_a_failing_service_is_never_taken_for_data(services, failure, why):
    services.failure = failure
    with pytest.raises(ToolError, match=why):
        await get_weather("York")
    services.failure = None
    assert "York" in (await get_weather("York")).text


def test_without_a_network_the_step_fails_and_the_model_is_told(server):
    server.script(calls(("get_weather", {"city": "York"})), "I cannot find out.")
    [observation] = [s for s in Agent(server.model(), [get_weather]).run("York?").steps if s.kind == "observation"]

    assert not observation.ok
    assert "Cannot reach" in server.requests[-1]["messages"][-1]["content"]
    assert "/v1/search?name=York" in observation.http[0].url
