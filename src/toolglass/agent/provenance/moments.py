"""Dates and times of day, in the ways that Chinese and English write them."""

import re
from itertools import product

from toolglass.agent.provenance.mention import Key, Mention
from toolglass.agent.provenance.numerals import chinese_number

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)(?![a-z])"
)
_Y, _M, _D = r"[12]\d{3}", r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
_H, _SIXTY, _TH = r"(?:2[0-4]|[01]?\d)", r"[0-5]\d", r"(?:st|nd|rd|th)"
_HAN = "[一二两三四五六七八九十]{1,3}"
_END = r"(?!\d|[.,]\d|%)"
_PERIOD = r"(?:凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜里|今晚|明晚)"
_AM_PM = r"(?:[AaPp][Mm](?![A-Za-z])|[ap]\.m\.)"

# Each form, and the order of its parts.
_FORMS = {
    "ymd": rf"{_Y}(?:-{_M}-|/{_M}/|\.{_M}\.){_D}(?!\d)|(?:{_Y}|[〇零一二三四五六七八九]{{4}}) ?年 ?(?:{_M}|{_HAN}) ?月"
    rf"(?: ?(?:{_D}|{_HAN}) ?[日号])?|{_Y}[-/](?:1[0-2]|0[1-9])(?![\d-]|\.\d)",
    "either": rf"{_D}(?:/{_D}/|\.{_D}\.|-{_D}-){_Y}(?!\d)",
    "md": rf"(?:{_M}|{_HAN}) ?月(?: ?(?:{_D}|{_HAN}) ?[日号]| ?{_D}(?=[-–~至到]))|{_M} ?月|0[1-9][-/][0-3]\d{_END}",
    "named": rf"(?<![A-Za-z])(?:{_NAME}\.? {_D}{_TH}?(?:,? {_Y})?(?![\d:%°]|\.\d)|{_NAME},? {_Y}(?!\d))"
    rf"|{_D}{_TH}?(?: of |[ -]){_NAME}(?:,?[ -]{_Y}(?!\d))?",
    "day": rf"{_D} ?日(?![元币圆均内])",
    "zone": rf"(?:UTC|GMT) ?[+-]{_H}(?::?{_SIXTY})?(?!\d)|(?<=:\d\d:\d\d)[+-][01]\d:[034][05](?!:)",
    "clock": rf"(?:{_PERIOD} ?)?(?:{_H}:{_SIXTY}(?::{_SIXTY}(?:\.\d+)?)?(?!\d)(?: ?{_AM_PM})?"
    rf"|{_H} ?[点时](?!建议|原因|注意|要求|说明|理由|区)(?:半| ?[0-5]?\d ?分(?: ?[0-5]?\d ?秒)?|{_SIXTY}(?!\d))?)"
    rf"|{_PERIOD}{_HAN}点(?:半|零?{_HAN}分)?|{_M} ?{_AM_PM}",
}
MOMENT = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _FORMS.items())
FIRST_CHARACTERS = "JFMASONDUG凌清早上中下傍晚夜今明"
_PART = re.compile(r"\d+|[〇零一二两三四五六七八九十]+")


def _date(found: re.Match[str], *dates: tuple[int | None, int | None, int | None]) -> Mention:
    implied: list[Key] = []
    for year, month, day in dates:
        implied += [("date", *parts) for parts in product((year, None), (month, None), (day, None)) if any(parts)]
    readings = tuple(("date", *date) for date in dates)
    return Mention(*found.span(), "date", readings=readings, implies=tuple(dict.fromkeys(implied)))


def _hours(text: str, hour: int) -> list[int]:
    lower = text.lower()
    if "中午" in text:
        return [hour + 12 if hour < 3 else hour]
    if "p" in lower or any(word in text for word in ("下午", "晚", "夜")):
        small_hours = ("晚" in text or "夜" in text) and (hour == 12 or hour < 5)
        return [hour % 12 if small_hours else hour % 12 + 12]
    if "a" in lower or "凌晨" in text:
        return [hour % 12]
    # With nothing to say which, 3:30 may be in the afternoon. 03:30 is not.
    return [hour, hour + 12] if text[0] in "123456789" and hour < 12 else [hour % 24]


def _time(found: re.Match[str], parts: list[int]) -> Mention:
    rest = [30] if "半" in found[0] else parts[1:3] or [0]
    readings: tuple[Key, ...] = tuple(("time", hour, *rest) for hour in _hours(found[0], parts[0]))
    implied: list[Key] = [key for full in readings for key in (full[:3], (*full, 0)[:4], ("hour", full[1]))]
    return Mention(*found.span(), "time", readings=readings, implies=tuple(dict.fromkeys(implied)))


def read_moment(found: re.Match[str]) -> Mention:
    text, form = found[0], found.lastgroup
    parts = [int(part[:9] if part.isdigit() else chinese_number(part)) for part in _PART.findall(text)]
    if form == "clock":
        return _time(found, parts)
    if form == "zone":
        hours, minutes = divmod(parts[0], 100) if parts[0] > 24 else (*parts, 0)[:2]
        key = ("zone", "-" if "-" in text else "+", hours, minutes)
        return Mention(*found.span(), "code", readings=(key,), implies=(key,))
    if form == "either":
        first, second, year = parts
        return _date(found, (year, first, second), (year, second, first))
    if form == "named":
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in text.lower())
        day = parts[0] if parts[0] < 32 else None
        return _date(found, (parts[-1] if parts[-1] > 31 else None, month, day))
    padded = [*[None] * {"ymd": 0, "md": 1, "day": 2}[str(form)], *parts, None]
    return _date(found, (padded[0], padded[1], padded[2]))
