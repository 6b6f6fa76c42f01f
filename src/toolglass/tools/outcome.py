"""What a call came to, as text for the model. A failure is a result like any other."""

import logging
import traceback
from dataclasses import dataclass
from typing import Any

from toolglass.core.errors import ToolError
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.secrets import clean_text
from toolglass.tools.context import Result

MAX_KEPT_CHARACTERS = 10_000_000
log = logging.getLogger("toolglass")
log.addHandler(logging.NullHandler())


@dataclass(slots=True)
class Outcome:
    result: Result
    ok: bool
    value: Any = None
    traceback: str | None = None
    uncertain: bool = False


def _kept(text: str) -> str:
    text = clean_text(text)
    if len(text) <= MAX_KEPT_CHARACTERS:
        return text
    lost = len(text) - MAX_KEPT_CHARACTERS
    return text[:MAX_KEPT_CHARACTERS] + say(f"\n[{lost} more characters dropped]", f"\n[其余 {lost} 个字符已丢弃]")


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return str(value)  # JSON would turn nan and inf into null
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    try:
        text = to_json(value)
    except (TypeError, ValueError, RecursionError):
        return str(value)
    return text[1:-1] if text.startswith('"') and "\\" not in text else text


def succeeded(value: Any) -> Outcome:
    if isinstance(value, Result):
        return Outcome(Result(_kept(value.text), value.artifacts, value.links, value.pinned), True, value)
    return Outcome(Result(_kept(_as_text(value))), True, value)


def failed(why: str) -> Outcome:
    return Outcome(Result(_kept(say(f"Error: {why}", f"错误：{why}"))), False)


def raised(error: BaseException, tool: str) -> Outcome:
    if isinstance(error, ToolError):
        return failed(str(error))
    why = f"{type(error).__name__}: {error}"
    if "same thread" in why:
        why += say(
            " (Define the tool with inline=True to run it on the calling thread.)",
            "（定义工具时加上 inline=True，即可在调用方线程中运行。）",
        )
    outcome = failed(why)
    # Formatted here rather than passed as exc_info, so that secrets are masked before any handler sees them.
    outcome.traceback = clean_text("".join(traceback.format_exception(error)))
    log.warning("Tool %s raised:\n%s", tool, outcome.traceback)
    return outcome
