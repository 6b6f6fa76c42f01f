"""What every search service has in common: a list of hits, or a failure that says why."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from toolglass.core.errors import ToolError
from toolglass.core.fetch import Response
from toolglass.core.language import say
from toolglass.core.secrets import redact
from toolglass.core.steps import Link
from toolglass.tools.context import Result

_TITLE_LENGTH = 200
_SUMMARY_LENGTH = 1000


class Hit(NamedTuple):
    title: str | None
    url: str | None
    summary: str | None
    date: str | None = None


def _one_line(text: str | None, length: int) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= length else f"{line[:length]}…"


def listed(hits: Iterable[Hit], count: int, query: str, source: str) -> Result:
    """Number the hits. One that has no web address cannot be cited, and is left out."""
    citable: dict[str, Hit] = {}
    for hit in hits:
        if hit.url and re.fullmatch(r"https?://[^\r\n]+", hit.url):
            citable.setdefault(hit.url, hit)
    entries, links = [], []
    for number, (url, hit) in enumerate(list(citable.items())[:count], 1):
        title = _one_line(hit.title, _TITLE_LENGTH) or url
        dated = f" ({hit.date[:10]})" if hit.date else ""
        entries.append(f"{number}. {title}{dated}\n{url}\n{_one_line(hit.summary, _SUMMARY_LENGTH)}".rstrip())
        links.append(Link(title, url))
    if not entries:
        return Result(
            say(
                f"{source} found nothing for {query!r}. Try fewer or other words.",
                f"{source} 没有找到与“{query}”相关的内容。请减少或更换关键词。",
            )
        )
    return Result("\n\n".join([*entries, say(f"Source: {source}", f"来源：{source}")]), links=links)


def require_success(response: Response, advice: dict[int, str]) -> None:
    """Raise unless the status is 200, with what a status means at this service."""
    if response.status == 200:
        return
    advice = {429: say("Too many requests; wait a minute.", "请求过于频繁，请稍等一分钟。"), **advice}
    body = redact(response.body[:2000].decode(errors="replace"))
    said = "" if body.lstrip().startswith("<") else _one_line(body, _TITLE_LENGTH)
    raise ToolError(" ".join(filter(None, [f"HTTP {response.status}.", advice.get(response.status), said])))
