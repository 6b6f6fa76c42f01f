"""HTML as Markdown: the article first, then the rest, where the price, the phone number and the menu are."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree, html  # type: ignore[import-untyped]

from toolglass.core.errors import ToolError
from toolglass.core.language import say

_MAX_ELEMENTS = 200_000
_UNSEEN = ("head", "script", "style", "template", "svg", "noscript", "iframe")
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|br|button|caption|center|d[dlt]|details|div|fig\w+|footer|form|h[1-6r]|header"
    r"|li|main|nav|[ou]l|option|p|pre|section|summary|table|tr"
)
_LINK_TARGET = re.compile(r"\]\((?:<([^<>\s]*)>|([^()\s]*))\)")
_REFRESH = re.compile(r"""url ?= ?['"]?([^'"]+)""", re.IGNORECASE)
_NOT_WORDS = re.compile(r"</?su[bp]>|[\W_]")
_TELLING_LENGTH = 10  # a shorter line may occur inside the article by chance
_NEARBY = 2000
_SEARCH_BUDGET = 500_000_000


class _Line(NamedTuple):
    text: str
    targets: list[str]


def as_markdown(source: str, url: str) -> tuple[str, str]:
    """The title and the text."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if source.count("<") - source.count("</") > _MAX_ELEMENTS:
        raise ToolError(
            say(f"{url} has more than {_MAX_ELEMENTS} elements.", f"{url} 包含的元素超过 {_MAX_ELEMENTS} 个。")
        )
    # Browsers read on past the closing tags; and the parser refuses a page with no element at all.
    source = re.sub(r"(?i)</(?:body|html)>", "", source) + "<p></p>"
    tree = html.document_fromstring(source.encode(errors="replace"), parser)
    if any("depth" in problem.message for problem in parser.error_log):
        raise ToolError(say(f"{url} is nested too deeply to read.", f"{url} 的嵌套层级过深，无法读取。"))
    title = " ".join(tree.findtext("head/title", "").split())[:200]
    for meta in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        if meta.get("http-equiv").lower() == "refresh" and (moved := _REFRESH.search(meta.get("content", ""))):
            etree.SubElement(tree, "a", href=moved[1]).text = say("This page forwards to", "此页面跳转到")
    _make_links_absolute(tree, url)
    article = _article(html.tostring(tree, encoding="unicode"))
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    rest = "\n".join(_missing_from(article, list(_lines(tree))))
    heading = say("\n\n[Elsewhere on the page]\n", "\n\n[页面其余内容]\n") if article and rest else ""
    return title, article + heading + rest


def _article(source: str) -> str:
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # its downloader is not used
    import trafilatura

    return (trafilatura.extract(source, output_format="markdown", include_links=True, fast=True) or "").strip()


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).replace(" ", "%20")
    except ValueError:
        return ""


def _make_links_absolute(tree: Any, url: str) -> None:
    """A link that leads to no other page becomes plain text."""
    base = _joined(url, tree.xpath("string(//base/@href)"))
    for anchor in list(tree.iter("a")):
        target = _joined(base, anchor.attrib.pop("href")) if "href" in anchor.attrib else ""
        if target.startswith(("http://", "https://")) and target.isprintable() and target.partition("#")[0] != url:
            anchor.set("href", target.replace("(", "%28").replace(")", "%29"))
        else:
            anchor.tag = "span"


def _lines(tree: Any) -> Iterator[_Line]:
    """All of a page's text, a line for each block or table row."""
    pieces: list[str] = []
    targets: list[str] = []
    links: list[str] = []  # those that are open here
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        opening, tag = event == "start", str(element.tag)
        if _BLOCKS.fullmatch(tag) or element is tree:
            if text := " ".join("".join(pieces).split()).strip("| "):
                yield _Line(text, targets)
            pieces, targets = [], []
        elif tag == "a":
            links = [*links, element.get("href")] if opening else links[:-1]
        elif tag in ("sup", "sub"):
            pieces.append(f"<{tag}>" if opening else f"</{tag}>")
        elif tag in ("del", "s"):
            pieces.append("~~")
        elif tag in ("td", "th") and not opening:
            pieces.append(" | ")
        text = (element.text if opening else element.tail) or ""
        if links and text.strip():
            targets.append(links[-1])
            text = f"[{text.strip()}]({links[-1]}) "
        pieces.append(text)


def _words(markdown: str) -> str:
    return _NOT_WORDS.sub("", _LINK_TARGET.sub("", markdown))


def _missing_from(article: str, lines: list[_Line]) -> Iterator[str]:
    """When in doubt, a line is repeated rather than lost."""
    linked = {bracketed or bare for bracketed, bare in _LINK_TARGET.findall(article)}
    its_lines = [_words(line) for line in article.splitlines()]
    known, flat, budget = {"", *its_lines}, "".join(its_lines), _SEARCH_BUDGET
    reached = 0
    for line in lines:
        words = _words(line.text)
        there = words in known
        if len(words) >= _TELLING_LENGTH:
            # Both are in the page's order, so a line is nearly always just ahead. Searching it all is rationed.
            at = flat.find(words, reached, reached + len(words) + _NEARBY)
            if at < 0 and not there and budget > 0:
                at, budget = flat.find(words), budget - len(flat)
            if at >= 0:
                there, reached = True, at + len(words)
        if not (there and linked.issuperset(line.targets)):
            yield line.text
