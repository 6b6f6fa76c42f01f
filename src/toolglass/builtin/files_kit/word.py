"""Word documents, to and from Markdown."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolglass.builtin.tables.office import reading
from toolglass.core.errors import require_extra

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Moved-away text, and the second copy that Word keeps of every text box.
_UNSEEN = (
    f"{_W}moveFrom",
    f"{_W}del",
    f"{_W}pPr",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}


def read_word(path: Path) -> str:
    require_extra("files", "docx")
    from docx import Document
    from docx.oxml import parse_xml

    with reading(path, "Word"):
        document = Document(str(path))
        styles = {style.style_id: style.name or "" for style in document.styles}
        blocks = list(_blocks(document.element.body, styles))
        for part in document.part.package.iter_parts():
            extra = re.fullmatch(r"/word/(footnotes|endnotes|header|footer)\d*\.xml", part.partname)
            if extra and (text := " ".join(_blocks(parse_xml(part.blob), styles))):
                blocks.append(f"[{extra[1]}] {text}")
    return "\n\n".join(blocks)


# The XML is walked directly: python-docx's own text leaves out tracked insertions, form fields and text boxes.
def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            if text := _text(element).strip():
                yield _marker(element, styles) + text
        elif element.tag == f"{_W}tbl":
            rows = [list(_cells(row)) for row in element.iterfind(f"{_W}tr")]
            if rows:
                rows.insert(1, ["---"] * len(rows[0]))
                yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        else:
            yield from _blocks(element, styles)


def _text(element: Any) -> str:
    if element.tag in _UNSEEN:
        return ""
    if element.tag.endswith("}t"):
        return str(element.text or "")
    inner = _CHARACTERS.get(element.tag) or "".join(_text(child) for child in element.iterchildren("*"))
    return f"{inner}\n" if element.tag == f"{_W}p" else inner


def _setting(element: Any, path: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.get(f"{_W}val", ""))


def _marker(paragraph: Any, styles: dict[str, str]) -> str:
    style = styles.get(_setting(paragraph, f"{_W}pPr/{_W}pStyle"), "")
    if heading := re.fullmatch(r"Heading (\d)|Title", style):
        return "#" * int(heading[1] or 1) + " "
    numbered = _setting(paragraph, f"{_W}pPr/{_W}numPr/{_W}numId") not in ("", "0")
    return "- " if numbered or style.startswith(("List Bullet", "List Number")) else ""


def _cells(row: Any) -> Iterator[str]:
    for cell in row.iter(f"{_W}tc"):
        if next(cell.iterancestors(f"{_W}tr")) is row:
            yield " ".join(_text(cell).split()).replace("|", "\\|")
            yield from [""] * (min(int(_setting(cell, f"{_W}tcPr/{_W}gridSpan") or 1), 63) - 1)


def write_word(markdown: str) -> bytes:
    require_extra("files", "docx")
    from docx import Document
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    # Left unmarked, Chinese text is set in a Japanese font.
    for language in (*document.styles.element.iter(f"{_W}lang"), *document.settings.element.iter(f"{_W}themeFontLang")):
        language.set(f"{_W}eastAsia", "zh-CN")
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    writer = _Writer(document)
    for node in SyntaxTreeNode(parser.parse(markdown)).children:
        writer.block(node)
    document.save(data := io.BytesIO())
    return data.getvalue()


class _Writer:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._styles = {style.name: style.style_id for style in document.styles}
        # Inserting before a last paragraph takes constant time; python-docx's appending searches the whole body.
        self._end = document.add_paragraph()

    def _paragraph(self, style: str = "") -> Any:
        paragraph = self._end.insert_paragraph_before()
        if style:
            paragraph._p.style = self._styles[style]
        return paragraph

    def block(self, node: Any, style: str = "", depth: int = 0) -> None:
        if node.type in ("heading", "paragraph"):
            self._inline(self._paragraph(f"Heading {node.tag[1]}" if node.type == "heading" else style), node)
        elif node.type in ("fence", "code_block"):
            self._paragraph().add_run(node.content.rstrip("\n")).font.name = "Consolas"
        elif node.type in ("bullet_list", "ordered_list"):
            self._list(node, depth)
        elif node.type == "table":
            self._table([row for section in node.children for row in section.children])
        else:
            for child in node.children:
                self.block(child, "Quote", depth)

    def _list(self, node: Any, depth: int) -> None:
        level = ("", " 2", " 3")[min(depth, 2)]
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            # Word's own numbering would run on from one list into the next.
            ordered = node.type == "ordered_list"
            paragraph = self._paragraph(("List" if ordered else "List Bullet") + level)
            if ordered:
                paragraph.add_run(f"{number}. ")
            for place, child in enumerate(item.children):
                if place == 0 and child.type == "paragraph":
                    self._inline(paragraph, child)
                else:
                    self.block(child, f"List Continue{level}", depth + 1)

    def _table(self, rows: list[Any]) -> None:
        table = self._document.add_table(len(rows), len(rows[0].children), "Table Grid")
        self._end._p.addprevious(table._tbl)
        for source, row in zip(rows, table.rows, strict=True):
            for content, cell in zip(source.children, row.cells, strict=True):
                self._inline(cell.paragraphs[0], content, frozenset({"strong"} if content.type == "th" else ()))
        self._paragraph()  # Word joins tables that touch

    def _inline(self, paragraph: Any, node: Any, marks: frozenset[str] = frozenset()) -> None:
        for child in node.children:
            if child.children:
                self._inline(paragraph, child, marks | {child.type})
            else:
                run = paragraph.add_run("\n" if child.type.endswith("break") else _own_text(child))
                for mark, effect in (("strong", "bold"), ("em", "italic"), ("s", "strike")):
                    if mark in marks:
                        setattr(run.font, effect, True)
                if child.type == "code_inline":
                    run.font.name = "Consolas"
            if child.type in ("link", "image") and child.markup != "autolink":
                paragraph.add_run(f" ({child.attrs.get('href') or child.attrs.get('src', '')})")


def _own_text(node: Any) -> str:
    return str(node.token.content) if node.token else ""
