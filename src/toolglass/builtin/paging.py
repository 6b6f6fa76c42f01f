"""A long text, a page at a time."""

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.secrets import redact

PAGE_CHARACTERS = 12_000
"""With its note, a page stays under the size at which the agent cuts a result."""


def page_of(text: str, page: int = 1, *, parameter: str = "page", size: int = PAGE_CHARACTERS) -> str:
    """One page, counted from 1. If there are several, a note says how to ask for the next through `parameter`."""
    text = redact(text)  # a key that is split between two pages would no longer be recognised
    starts = _starts(text, size)
    total = len(starts)
    if not 1 <= page <= total:
        raise ToolError(say(f"{parameter} must be from 1 to {total}.", f"{parameter} 应在 1 至 {total} 之间。"))
    if total == 1:
        return text
    if page == total:
        return text[starts[-1] :] + say(f"\n[Part {page} of {total}: the end.]", f"\n[第 {page}/{total} 部分，完。]")
    return text[starts[page - 1] : starts[page]] + say(
        f"\n[Part {page} of {total}. To read on, call again with {parameter}={page + 1}.]",
        f"\n[第 {page}/{total} 部分。要继续阅读，请以 {parameter}={page + 1} 再次调用。]",
    )


def _starts(text: str, size: int) -> list[int]:
    """Pages end at a line break where there is one in their second half."""
    starts = [0]
    while (end := starts[-1] + size) < len(text):
        starts.append(text.rfind("\n", end - size // 2, end) + 1 or end)
    return starts
