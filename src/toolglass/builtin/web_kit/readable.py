"""A downloaded page or text file as text to read."""

import codecs
import re
from typing import Any
from urllib.parse import urljoin

from toolglass.builtin.web_kit.download import Download
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.text import decode

_MAX_ELEMENTS = 100_000
_MAX_LINKS = 300
_META_CHARSET = re.compile(rb"""<meta\b[^<>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_HTML_START = re.compile(r"\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
# What browsers take these labels to mean.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "big5": "cp950"}
_UNTYPED = ("", "application/octet-stream")


def _decoded(page: Download) -> str:
    meta = _META_CHARSET.search(page.body[:4096])
    label = page.charset or (meta[1].decode() if meta else "")
    try:
        codec = codecs.lookup(label).name
        return page.body.decode(_SUPERSETS.get(codec, codec), "replace").removeprefix("\ufeff")
    except (LookupError, ValueError):
        return decode(page.body)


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
    title, text = _from_html(text, page.url) if is_html and "<" in text else ("", text)
    if not text.strip():
        raise ToolError(
            say(
                f"{page.url} has no text to read. It may need JavaScript or a login.",
                f"{page.url} 没有可读的文字，可能需要 JavaScript 或登录。",
            )
        )
    return title, text


def _from_html(html: str, url: str) -> tuple[str, str]:
    import trafilatura
    from lxml.html import HTMLParser, document_fromstring  # type: ignore[import-untyped]

    if html.count("<") - html.count("</") > _MAX_ELEMENTS:
        raise ToolError(
            say(f"{url} has more than {_MAX_ELEMENTS} elements.", f"{url} 包含的元素超过 {_MAX_ELEMENTS} 个。")
        )
    # A parser of its own: the library's shared one is not safe across threads.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = document_fromstring(html.encode(errors="replace") + b"<p></p>", parser)
    title = " ".join(tree.findtext("head/title", "").split())[:200]
    links = _make_links_absolute(tree, url)
    text = trafilatura.extract(tree, output_format="markdown", include_links=True, favor_recall=True) or ""
    # Extraction keeps the article and drops menus, which are how one gets to a site's other pages.
    linked = set(re.findall(r"\]\(<?([^\s<>]+?)>?\)(?![^\s(]*\))", text))
    others = [f"- [{label}]({target})" for target, label in links.items() if target not in linked]
    if others and (text or len(others) > 1):
        text += say("\n\nOther links:\n", "\n\n其他链接：\n") + "\n".join(others[:_MAX_LINKS])
    return title, text.strip()


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).replace(" ", "%20")
    except ValueError:
        return ""


def _make_links_absolute(tree: Any, url: str) -> dict[str, str]:
    """Returns the label of each link to another page."""
    base = _joined(url, tree.xpath("string(//base/@href)"))
    links: dict[str, str] = {}
    for anchor in tree.iterfind(".//a[@href]"):
        target = _joined(base, anchor.attrib.pop("href"))
        if target.startswith(("http://", "https://")) and target.isprintable() and target.partition("#")[0] != url:
            anchor.set("href", target)
            if label := " ".join(anchor.text_content().split()):
                links.setdefault(target, label[:80])
        else:
            anchor.tag = "span"
    return links
