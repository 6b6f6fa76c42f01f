"""The questions that the page offers."""

from pathlib import Path

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.language import Lang, say
from toolglass.core.text import decode

_MAX_FILE_BYTES = 1 << 20


class Example(msgspec.Struct, frozen=True):
    question: str
    needs_tool: bool | None = None
    lang: Lang | None = None
    """None shows it in both languages."""


BASIC_EXAMPLES = [
    Example("请计算 12345 × 6789 等于多少？", True, "zh"),
    Example("深圳现在的天气怎么样？", True, "zh"),
    Example("100 美元现在能换多少人民币？", True, "zh"),
    Example("现在北京时间是几点？星期几？", True, "zh"),
    Example("把 500 美元换成人民币，再平分给 7 个人，每人多少？", True, "zh"),
    Example("用一句话解释什么是 ReAct？", False, "zh"),
    Example("What is 12345 × 6789?", True, "en"),
    Example("What is the weather in Shenzhen now?", True, "en"),
    Example("How many Chinese yuan is 100 US dollars now?", True, "en"),
    Example("What time and weekday is it in Beijing now?", True, "en"),
    Example("Convert 500 US dollars to euros, then split that among 7 people.", True, "en"),
    Example("Explain ReAct in one sentence.", False, "en"),
]


def read_examples(path: Path) -> list[Example]:
    """One question a line. A leading `+ ` tags it as needing a tool, `- ` as needing none, and `#` skips it."""
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise ConfigError(say(f"{path} is larger than 1 MB.", f"{path} 超过 1 MB。"))
    tags = {"+ ": True, "- ": False}
    lines = [line.strip() for line in decode(path.read_bytes()).splitlines()]
    examples = [
        Example(line[2:].strip(), tags[line[:2]]) if line[:2] in tags else Example(line)
        for line in lines
        if line and not line.startswith("#")
    ]
    if not examples:
        raise ConfigError(say(f"{path} holds no questions. Write one a line.", f"{path} 中没有问题，请每行写一个。"))
    return examples
