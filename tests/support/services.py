"""Stand-ins for Open-Meteo and Frankfurter, with the quirks that their documentation and source describe."""

import asyncio
from datetime import date, timedelta

from aiohttp import web

from support.loopback import Loopback


def _place(en, zh, latitude, longitude, code, population, admin1, country, country_code):
    return {"en": en, "zh": zh, "admin1": admin1, "country": country} | {
        "fixed": {
            "latitude": latitude,
            "longitude": longitude,
            "feature_code": code,
            "population": population,
            "country_code": country_code,
        }
    }


_CHINA, _USA = ("China", "中国"), ("United States", "美国")
# In the order in which the geocoder might rank them: villages before the capital, a small town before a large one.
PLACES = [
    _place("Beijing", "北京", 30.72608, 108.67483, "PPL", 0, ("Chongqing", "重庆市"), _CHINA, "CN"),
    _place("Beijing", "北京市", 39.9075, 116.39723, "PPLC", 18960744, ("Beijing", "北京"), _CHINA, "CN"),
    _place("Shenzhen", "深圳", 22.54554, 114.0683, "PPLA2", 17494398, ("Guangdong", "广东"), _CHINA, "CN"),
    _place("Shanghai", "上海", 31.22222, 121.45806, "PPLA", 24874500, ("Shanghai", "上海市"), _CHINA, "CN"),
    _place("Paris", "帕里斯", 33.66094, -95.55551, "PPLA2", 24782, ("Texas", "德克萨斯州"), _USA, "US"),
    _place("Paris", "巴黎", 48.85341, 2.3488, "PPLC", 2138551, ("Île-de-France", "法兰西岛"), ("France", "法国"), "FR"),
    _place("Yorkton", "约克顿", 51.21667, -102.46766, "PPL", 900000, ("Saskatchewan", ""), ("Canada", "加拿大"), "CA"),
    _place(
        "York", "约克", 53.95763, -1.08271, "PPLA2", 156135, ("England", "英格兰"), ("United Kingdom", "英国"), "GB"
    ),
    _place("Greenwich", "格林尼治", 51.47785, 0, "PPL", 30578, ("England", "英格兰"), ("United Kingdom", "英国"), "GB"),
]
PER_DOLLAR = {"USD": 1.0, "CNY": 6.7819, "EUR": 0.8612, "JPY": 151.37, "VND": 26315.0, "IRR": 4200000.0, "HKD": 7.8123}
RATE_DATE = "2026-06-08"


def _rounded(rate):
    steps = [(5000, 0), (80, 2), (20, 3), (1, 4), (0.0001, 5)]
    places = next((places for above, places in steps if rate > above), 6)
    return round(rate, places or None)


class Services(Loopback):
    def __init__(self):
        self.requests = []
        self.delay = 0.0
        self.failure = None
        """A status and a body with which to answer everything."""
        self.current = {"temperature_2m": 27.4, "relative_humidity_2m": 78, "wind_speed_10m": 11.2, "weather_code": 2}
        app = web.Application(middlewares=[self._note])
        app.router.add_get("/v1/search", self._search)
        app.router.add_get("/v1/forecast", self._forecast)
        app.router.add_get("/v2/rate/{base}/{quote}", self._rate)
        super().__init__(app)
        self.environment = {f"TOOLGLASS_{name}_URL": self.origin for name in ("GEOCODING", "FORECAST", "RATES")}

    @web.middleware
    async def _note(self, request, handler):
        self.requests.append(request.rel_url)
        await asyncio.sleep(self.delay)
        return web.Response(status=self.failure[0], text=self.failure[1]) if self.failure else await handler(request)

    async def _search(self, request):
        name, _, region = (part.strip().lower() for part in request.query["name"].partition(","))
        zh = request.query.get("language") == "zh"
        results = []
        for place in PLACES:
            shown = {
                "name": place["zh" if zh else "en"],
                "admin1": place["admin1"][zh],
                "country": place["country"][zh],
            }
            known = shown["name"].lower()
            matches = known.startswith(name) if len(name) > 2 else known == name
            if matches and region in ("", shown["admin1"].lower(), shown["country"].lower()):
                results.append({key: value for key, value in (shown | place["fixed"]).items() if value})
        return web.json_response({**({"results": results} if results else {}), "generationtime_ms": 0.5})

    async def _forecast(self, request):
        query = request.query
        if "latitude" not in query or "longitude" not in query or ("daily" in query and "timezone" not in query):
            return web.json_response({"error": True, "reason": "A parameter is missing"}, status=400)
        current = {name: self.current[name] for name in query["current"].split(",")}
        reply = {"current": {"time": "2026-06-09T14:30", "interval": 900, **current}}
        if "daily" in query:
            days = range(int(query.get("forecast_days", 7)))
            reply["daily"] = {
                "time": [str(date(2026, 6, 9) + timedelta(day)) for day in days],
                "weather_code": [61 for _ in days],
                "temperature_2m_min": [24.0 + day for day in days],
                "temperature_2m_max": [31.5 + day for day in days],
                "precipitation_probability_max": [None if day else 60 for day in days],
            }
        return web.json_response(reply)

    async def _rate(self, request):
        base, quote = (request.match_info[name].upper() for name in ("base", "quote"))
        if request.query:
            return web.json_response({"status": 422, "message": "unknown parameter"}, status=422)
        for code in (base, quote):
            if code not in PER_DOLLAR:
                return web.json_response({"status": 422, "message": f"invalid currency: {code}"}, status=422)
        rate = _rounded(PER_DOLLAR[quote] / PER_DOLLAR[base])
        return web.json_response({"date": RATE_DATE, "base": base, "quote": quote, "rate": rate})
