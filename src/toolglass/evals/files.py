"""A suite's file as text."""

from pathlib import Path

from toolglass.core.errors import ConfigError
from toolglass.core.language import say

_MAX_MEGABYTES = 20


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            data = file.read((_MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise ConfigError(say(f"cannot read it ({error.strerror}).", f"无法读取（{error.strerror}）。")) from None
    if len(data) > _MAX_MEGABYTES << 20:
        raise ConfigError(say(f"it is over {_MAX_MEGABYTES} MB.", f"超过了 {_MAX_MEGABYTES} MB。"))
    text = from_bytes(data, cp_isolation=["utf_8", "gb18030", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise ConfigError(say("it is not text. Save it as UTF-8.", "不是文本文件，请另存为 UTF-8。"))
    return str(text)
