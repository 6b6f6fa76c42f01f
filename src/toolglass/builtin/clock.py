"""The date and time, anywhere."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.tools.decorator import tool

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LOCAL = ("", "local", "本地", "当地")
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")
_EVERYDAY_NAMES = {
    "Asia/Shanghai": "beijing|peking|china|shenzhen|guangzhou|chengdu|hangzhou|"
    "北京|中国|上海|深圳|广州|成都|杭州|重庆|东八区",
    "Asia/Hong_Kong": "香港",
    "Asia/Macau": "澳门",
    "Asia/Taipei": "台北",
    "Asia/Tokyo": "jst|东京|日本",
    "Asia/Seoul": "kst|首尔|韩国",
    "Asia/Singapore": "新加坡",
    "Asia/Bangkok": "曼谷|泰国",
    "Asia/Kolkata": "delhi|new delhi|mumbai|印度|新德里",
    "Asia/Dubai": "迪拜",
    "Europe/London": "uk|伦敦|英国",
    "Europe/Paris": "france|巴黎|法国",
    "Europe/Berlin": "germany|柏林|德国",
    "Europe/Rome": "罗马|意大利",
    "Europe/Moscow": "莫斯科",
    "America/New_York": "et|est|edt|washington|boston|纽约|华盛顿|美东|美国东部|东部",
    "America/Chicago": "芝加哥|美国中部",
    "America/Los_Angeles": "pt|pst|pdt|san francisco|seattle|洛杉矶|旧金山|西雅图|美西|美国西部|太平洋",
    "America/Toronto": "多伦多",
    "America/Vancouver": "温哥华",
    "Australia/Sydney": "悉尼",
    "UTC": "z|协调世界时|世界|格林尼治|格林威治",
}


def _key(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip().lower().replace("_", " ")
    return re.sub(r"(?: standard| daylight)? time$|市?(?:标准时间|夏令时|时间)$|市$", "", name)


@cache
def _zones() -> dict[str, str]:
    from tzlocal.windows_tz import win_tz

    official = sorted(available_timezones(), key=len, reverse=True)
    zones = {_key(name): zone for name, zone in win_tz.items()}
    # Etc/GMT+8 is eight hours west, so its last part must not stand for it.
    zones |= {_key(zone.rpartition("/")[2]): zone for zone in official if not zone.startswith("Etc/")}
    zones |= {_key(zone): zone for zone in official}
    zones |= {name: zone for zone, names in _EVERYDAY_NAMES.items() for name in names.split("|")}
    return zones | {_key(name) + " windows": zone for name, zone in win_tz.items()}


def find_zone(name: str) -> tzinfo | None:
    """None stands for local time."""
    key = _key(name)
    if key in _LOCAL:
        return None
    if offset := _OFFSET.fullmatch(key):
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    zones = _zones()
    # "GMT Standard Time" is London to Windows. Models often write Asia/Beijing, which does not exist.
    windows = zones.get(f"{key} windows") if "standard" in name.lower() else None
    if zone := windows or zones.get(key) or zones.get(key.rpartition("/")[2]):
        return ZoneInfo(zone)
    raise ToolError(
        say(
            f"Unknown time zone {name[:60]!r}. Use an IANA name such as Asia/Shanghai, or an offset such as UTC+8.",
            f"无法识别时区“{name[:60]}”。请使用 IANA 名称（如 Asia/Shanghai）或时差（如 UTC+8）。",
        )
    )


@tool(
    read_only=True,
    label={"en": "Clock", "zh": "获取时间"},
    reason={"en": "A model has no clock and cannot know what day it is.", "zh": "模型没有时钟，不知道现在是什么时候。"},
)
def get_current_datetime(timezone: str | None = None) -> str:
    """Get the current date, weekday and time (日期, 几点).

    Args:
        timezone: The place that the user names. If none, "local".
    """
    zone = find_zone(timezone or "")
    now = datetime.now(zone) if zone else datetime.now().astimezone()
    weekday = say(_WEEKDAYS[now.weekday()], "星期" + "一二三四五六日"[now.weekday()])
    name = zone.key if isinstance(zone, ZoneInfo) else "" if zone else say("local time", "本地时间")
    where = say(", ", "，").join(filter(None, [name, f"UTC{now.isoformat(timespec='seconds')[19:]}"]))
    return f"{now:%Y-%m-%d %H:%M:%S} {weekday}" + say(f" ({where})", f"（{where}）")
