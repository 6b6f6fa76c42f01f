"""Replacing one piece of a text file, and leaving every other byte as it was."""

import codecs
import io
import re
from pathlib import Path

from toolglass.builtin.files_kit.reading import require_plain
from toolglass.builtin.files_kit.writing import is_formula
from toolglass.builtin.tables import delimited
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.text import encoding_of

_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


def replaced(path: Path, old: str, new: str) -> tuple[bytes, int]:
    """The file's new bytes, and the line of the change."""
    require_plain(path)
    data = path.read_bytes()
    # These codecs keep a byte order mark as a character, so it is written back.
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2]) or encoding_of(data)
    text = data.decode(encoding)
    start, end = _only_place(text, old)
    line_end = re.search(_LINE_END, text[start:]) or re.search(_LINE_END, text)
    changed = text[:start] + re.sub(_LINE_END, line_end[0] if line_end else "\n", new) + text[end:]
    if path.suffix.lower() in delimited.SUFFIXES and (added := _formulas(changed) - _formulas(text)):
        cell = min(added)[:60]
        raise ToolError(
            say(
                f"A spreadsheet would run {cell!r} as a formula. Put ' before it.",
                f"电子表格会把 {cell!r} 当作公式执行。请在它前面加上 '。",
            )
        )
    try:
        return changed.encode(encoding), len(re.findall(_LINE_END, text[:start])) + 1
    except UnicodeEncodeError as error:
        odd = changed[error.start]
        raise ToolError(
            say(f"The file's encoding, {encoding}, cannot hold {odd!r}.", f"文件的编码 {encoding} 无法保存 {odd!r}。")
        ) from None


def _only_place(text: str, old: str) -> tuple[int, int]:
    pattern = re.compile(_LINE_END.join(map(re.escape, re.split(_LINE_END, old))))
    if not (found := pattern.search(text)):
        raise ToolError(
            say(
                "The old text is not in the file. Copy it exactly: search_files shows lines as they are stored.",
                "文件中没有 old 这段文字。请原样复制：search_files 会显示各行的原文。",
            )
        )
    if found.end() > found.start() and pattern.search(text, found.start() + 1):
        raise ToolError(
            say(
                "The old text occurs more than once. Include more of the lines around it.",
                "old 这段文字出现了不止一次。请多带上一些前后文。",
            )
        )
    if not old and text:
        raise ToolError(say("The old text is empty.", "old 不能为空。"))
    return found.span()


def _formulas(text: str) -> set[str]:
    rows = delimited.read_rows(io.StringIO(text.removeprefix("\ufeff"), newline=None))
    return {cell for row in rows for cell in row if is_formula(cell)}
