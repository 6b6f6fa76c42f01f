import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from toolglass import ToolError
from toolglass.builtin import get_current_datetime
from toolglass.core.language import speaking


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *[
            (name, "Asia/Shanghai, UTC+08:00")
            for name in (
                "Asia/Shanghai",
                "asia/shanghai",
                "Asia/Beijing",
                "北京时间",
                "北京市",
                "中国标准时间",
                "Beijing time",
            )
        ],
        ("China Standard Time", "Asia/Shanghai"),
        ("GMT Standard Time", "Europe/London"),
        ("Eastern Time", "Eastern"),
        ("new york", "America/New_York"),
        ("东京", "Asia/Tokyo, UTC+09:00"),
        ("GMT+8", "(UTC+08:00)"),
        ("UTC-03:30", "(UTC-03:30)"),
        ("utc", "UTC+00:00"),
        (None, "local time"),
        ("", "local time"),
    ],
)
def test_zones_by_their_everyday_names(name, shown):
    assert shown in get_current_datetime(name)


def test_the_date_weekday_and_time_are_true():
    before = datetime.now(UTC).replace(microsecond=0)
    day, time, weekday, *_ = get_current_datetime("Asia/Kolkata").split()
    told = datetime.fromisoformat(f"{day}T{time}+05:30")

    assert before <= told <= datetime.now(UTC)
    assert weekday == told.strftime("%A")
    with speaking("zh"):
        assert "星期" in get_current_datetime()


@pytest.mark.parametrize("name", ["Mars/Olympus", "CST", "../../etc/passwd", "UTC+99"])
def test_an_unknown_zone_is_explained(name):
    with pytest.raises(ToolError, match="Use an IANA name"):
        get_current_datetime(name)


def test_it_needs_no_system_zone_database():
    code = "from toolglass.builtin import get_current_datetime as now; print(now('Asia/Tokyo'))"
    told = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONTZPATH": ""})
    assert b"UTC+09:00" in told
