"""Read a web page or PDF, from the public internet only unless the host allows more."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from toolglass.builtin.paging import page_of
from toolglass.builtin.pdf import pdf_text
from toolglass.builtin.web_kit.guard import Guard
from toolglass.core.errors import require_extra
from toolglass.core.settings import setting
from toolglass.core.steps import Link
from toolglass.core.threads import in_thread
from toolglass.tools.context import Context, Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

if TYPE_CHECKING:
    from toolglass.builtin.web_kit.download import Download

_DOCUMENTS_KEPT = 4


class _Document(NamedTuple):
    url: str
    title: str
    page: Callable[[int], str]


def _document(got: Download) -> _Document:
    from toolglass.builtin.web_kit.readable import readable

    if got.body[:1024].lstrip().startswith(b"%PDF-"):
        return _Document(got.url, "", partial(pdf_text, got.body))
    title, text = readable(got)
    return _Document(got.url, title, partial(page_of, text))


async def _open(url: str, guard: Guard) -> _Document:
    from toolglass.builtin.web_kit.download import download, web_address

    got = await download(web_address(url), guard)
    return await in_thread(lambda: _document(got))


def web(allow: str | Iterable[str] | None = None) -> Toolkit:
    """`allow` opens private addresses: hosts, `host:port` or networks. Default: `TOOLGLASS_WEB_ALLOW`."""
    require_extra("web", "trafilatura", "pypdfium2")
    guard = Guard(setting("WEB_ALLOW") if allow is None else allow)

    @tool(
        read_only=True,
        timeout=60,
        label={"en": "Read a web page", "zh": "读取网页"},
        reason={
            "en": "What a page says can only be known by reading it.",
            "zh": "网页上写了什么，只有打开读过才知道。",
        },
        examples=["读一下 https://peps.python.org/pep-0020/ 并用中文概括。", "What does https://example.com say?"],
    )
    async def fetch_page(url: str, context: Context, page: int = 1) -> Result:
        """Read a web page (网页) or online PDF as text, with its links.

        Args:
            url: An http or https address.
            page: Which part of a long text, or which page of a PDF.
        """
        # Later pages come from the same copy as the first, so they neither overlap nor cost another download.
        opened: dict[str, _Document] = context.state.setdefault(guard, {})
        document = opened[url] if page != 1 and url in opened else await _open(url, guard)
        opened[url] = document
        if len(opened) > _DOCUMENTS_KEPT:
            del opened[next(iter(opened))]
        text = await in_thread(lambda: document.page(page))
        heading = f"{document.title}\n{document.url}".strip()
        return Result(f"{heading}\n\n{text}", links=[Link(document.title or document.url, document.url)])

    return Toolkit([fetch_page], name="web")
