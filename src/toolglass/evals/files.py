"""A suite's file as text."""

from pathlib import Path

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.text import NotTextError, decode

_MAX_MEGABYTES = 20


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read((_MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise ConfigError(say(f"cannot read it ({error.strerror}).", f"无法读取（{error.strerror}）。")) from None
    if len(data) > _MAX_MEGABYTES << 20:
        raise ConfigError(say(f"it is over {_MAX_MEGABYTES} MB.", f"超过了 {_MAX_MEGABYTES} MB。"))
    try:
        return decode(data)
    except NotTextError as error:
        raise ConfigError(str(error)) from None
