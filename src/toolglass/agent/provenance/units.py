"""What a number measures. It keeps "3 days" from being traced to "3°C"."""

import re

# A name that begins with another is a special case of it: "money" fits "money usd", which "money eur" does not.
_UNITS = {
    "speed kmh": r"km/h|kph|kmh|kilomet(?:er|re)s? (?:per|an) hour|(?:公里|千米)[/每]小?时",
    "speed ms": r"m/s|米[/每]秒",
    "speed mph": r"mph|miles (?:per|an) hour",
    "degrees c": r"°\s?C|℃|摄氏度|degrees? (?:Celsius|C)",
    "degrees f": r"°\s?F|℉|华氏度|degrees? (?:Fahrenheit|F)",
    "degrees": r"°|度|degrees?",
    "money usd": r"USD|美元|美金|US dollars?",
    "money cny": r"CNY|RMB|元?人民币|(?:Chinese )?yuan",
    "money eur": r"EUR|euros?|欧元",
    "money gbp": r"GBP|英镑",
    "money jpy": r"JPY|(?:Japanese )?yen|日元",
    "money hkd": r"HKD|港币|港元",
    "money krw": r"KRW|韩元",
    "money": r"dollars?|元|块钱?",
    "length km": r"km|kilomet(?:er|re)s?|公里|千米",
    "length cm": r"cm|厘米",
    "length mm": r"mm|毫米",
    "length mi": r"miles?|英里",
    "length ft": r"feet|ft|英尺",
    "length si": r"m|met(?:er|re)s?|米",
    "mass kg": r"kg|kilograms?|公斤|千克",
    "mass t": r"tonnes?|tons?|吨",
    "years": r"years?|年|岁",
    "months": r"months?|个月",
    "weeks": r"weeks?|周|个?星期",
    "days": r"days?|天",
    "hours": r"hours?|hrs?|h|个?小时",
    "minutes": r"minutes?|mins?|分钟",
    "seconds": r"seconds?|secs?|秒",
    "points": r"个百分点|percentage points?",
    "count": r"[个条件次种项人名位家本张首台份篇只辆行笔层级杯]|people"
    r"|(?!(?:plus|minus|times|less|across|versus|this|equals|gives|makes|means|yields|leaves|comes|becomes)\b)[a-z]{3,20}s",
}
_NAMES = list(_UNITS)
_AFTER = re.compile(
    r"[*`多余]{0,2}[ \u00a0-]?(?:" + "|".join(f"({pattern})" for pattern in _UNITS.values()) + r")(?<![a-z](?=[a-z]))",
    re.IGNORECASE,
)
_BEFORE = {"$": "money", "¥": "money", "￥": "money", "€": "money eur", "£": "money gbp"}


def unit_around(text: str, start: int, end: int) -> str:
    """The unit of the digits at `text[start:end]`, or nothing."""
    after = _NAMES[found.lastindex - 1] if (found := _AFTER.match(text, end)) and found.lastindex else ""
    before = _BEFORE.get(text[start - 1 : start], "")
    return before if before and not after.startswith(before) else after


def units_fit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one) or {one, other} == {"points", "percent"}
