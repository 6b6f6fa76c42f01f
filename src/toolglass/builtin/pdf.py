"""The text of a PDF. Only the pages asked for are loaded."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from toolglass.builtin.paging import PAGE_CHARACTERS
from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import say

# PDFium is not thread-safe, even across different documents.
_pdfium = threading.RLock()


@contextmanager
def _opened(source: Path | bytes) -> Iterator[Any]:
    require_extra("files", "pypdfium2")
    import pypdfium2  # type: ignore[import-untyped]

    with _pdfium:
        try:
            with closing(pypdfium2.PdfDocument(source)) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise ToolError(say("This PDF needs a password.", "此 PDF 需要密码。")) from None
            raise ToolError(say(f"This PDF is damaged: {error}", f"此 PDF 已损坏：{error}")) from None


def _text(document: Any, number: int) -> str:
    with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
        found: str = text.get_text_bounded()
    # PDFium marks a hyphen at the end of a line with a control character.
    return found.replace("\r\n", "\n").replace("\x02", "-").strip()


def page_count(source: Path | bytes) -> int:
    with _opened(source) as document:
        return len(document)


def page_texts(source: Path | bytes, first: int = 1, last: int | None = None) -> list[str]:
    """The bare text of each page from `first` to `last`, counted from 1."""
    with _opened(source) as document:
        return [_text(document, number) for number in _numbers(len(document), first, last)]


def pdf_text(source: Path | bytes, first: int = 1, last: int | None = None, *, parameter: str = "page") -> str:
    """Pages under their numbers. Without `last`: as many as fit one result, and how to read on through `parameter`."""
    parts: list[str] = []
    with _opened(source) as document:
        total, room = len(document), PAGE_CHARACTERS
        for number in _numbers(total, first, last):
            text = _text(document, number) or say(
                "(No text: this page is blank or a scanned picture.)", "（没有文字：此页为空白页或扫描图片。）"
            )
            part = say(f"[Page {number} of {total}]\n", f"[第 {number}/{total} 页]\n") + text
            room -= len(part) + 2
            if last is None and parts and room < 0:
                again = f"{parameter}={number}"
                parts.append(say(f"[To read on, call again with {again}.]", f"[要继续阅读，请以 {again} 再次调用。]"))
                break
            parts.append(part)
    return "\n\n".join(parts)


def _numbers(total: int, first: int, last: int | None) -> range:
    if not 1 <= first <= total:
        raise ToolError(say(f"This PDF has pages 1 to {total}.", f"此 PDF 的页码为 1 至 {total}。"))
    return range(first, (total if last is None else min(last, total)) + 1)
