"""A downloaded page or text file as text to read."""

import codecs
import re

from toolglass.builtin.web_kit.download import Download
from toolglass.builtin.web_kit.markup import as_markdown
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.text import decode

_META_CHARSET = re.compile(rb"""<meta\b[^<>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_HTML_START = re.compile(r"\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
# What browsers take these labels to mean.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "big5": "cp950"}
_WEB_CODECS = ("utf-8", "gb", "big5", "cp", "iso", "euc", "shift_jis", "koi8", "tis")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UNTYPED = ("", "application/octet-stream")


def _decoded(page: Download) -> str:
    meta = _META_CHARSET.search(page.body[:4096])
    label = page.charset or (meta[1].decode() if meta else "")
    try:
        codec = codecs.lookup(label).name
    except LookupError, ValueError:
        codec = ""
    if page.body.startswith(_BYTE_ORDER_MARKS) or not codec.startswith(_WEB_CODECS):
        return decode(page.body)
    return page.body.decode(_SUPERSETS.get(codec, codec), "replace")


def readable(page: Download) -> tuple[str, str]:
    """The title, if there is one, and the text."""
    kind = page.media_type
    textual = kind.startswith("text/") or kind.endswith(("json", "xml", "javascript", "yaml"))
    if not textual and (kind not in _UNTYPED or b"\0" in page.body[:1024]):
        raise ToolError(
            say(
                f"{page.url} is {kind}. Only web pages, PDF and text can be read.",
                f"{page.url} 的类型是 {kind}。只能读取网页、PDF 和文本。",
            )
        )
    text = _decoded(page)
    is_html = kind in ("text/html", "application/xhtml+xml") or (kind in _UNTYPED and _HTML_START.match(text))
    title, text = as_markdown(text, page.url) if is_html else ("", text)
    if not text.strip():
        raise ToolError(
            say(
                f"{page.url} has no text to read. It may need JavaScript or a login.",
                f"{page.url} 没有可读的文字，可能需要 JavaScript 或登录。",
            )
        )
    return title, text
