"""What a call came to, as text for the model. A failure is a result like any other."""

import logging
import traceback
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from toolglass.core.errors import ToolError
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.secrets import clean_text, clean_value, redact
from toolglass.core.steps import Artifact, Link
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
    if hasattr(value, "to_csv"):  # a pandas table, whose str() leaves rows out
        return str(value.to_csv(lineterminator="\n"))
    try:
        text = to_json(value)
    except TypeError, ValueError, RecursionError:
        return str(value)
    return text[1:-1] if text.startswith('"') and "\\" not in text else text


def _kept_artifact(artifact: Artifact) -> Artifact:
    name, columns, rows = clean_value([artifact.name, artifact.columns, artifact.rows])
    data = artifact.data
    if artifact.media_type.startswith(("text/", "application/json")):
        data = redact(data.decode("latin-1")).encode("latin-1")  # every byte survives, whatever the encoding
    return replace(artifact, name=name, columns=columns, rows=rows, data=data)


def succeeded(value: Any) -> Outcome:
    result = Result(value.name, [value]) if isinstance(value, Artifact) else value
    if not isinstance(result, Result):
        return Outcome(Result(_kept(_as_text(value))), True, value)
    artifacts = [_kept_artifact(artifact) for artifact in result.artifacts]
    links = [Link(clean_text(link.title), clean_text(link.url)) for link in result.links]
    return Outcome(Result(_kept(_as_text(result.text)), artifacts, links, result.pinned), True, value)


def failed(why: str) -> Outcome:
    return Outcome(Result(_kept(say(f"Error: {why}", f"错误：{why}"))), False)


def raised(error: BaseException, tool: str) -> Outcome:
    cause = error
    while isinstance(cause, BaseExceptionGroup):  # a task group's own message says nothing
        cause = cause.exceptions[0]
    if isinstance(cause, ToolError):
        return failed(str(cause))
    why = f"{type(cause).__name__}: {cause}"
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
