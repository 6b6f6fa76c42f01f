"""Any readable file, as text."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from toolglass.builtin.files_kit.word import read_word
from toolglass.builtin.paging import page_of
from toolglass.builtin.pdf import pdf_text
from toolglass.builtin.tables import delimited, workbook
from toolglass.builtin.tables.display import as_csv
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.text import NotTextError

DOCUMENTS = (".pdf", ".docx", *workbook.SUFFIXES)
OLD_OR_UNREAD = (".doc", ".wps", ".ppt", ".pptx", ".parquet")
_MAX_TEXT_MB = 50


def read_page(path: Path, page: int, encoding: str) -> str:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return pdf_text(path, page)
    if suffix in delimited.SUFFIXES:
        require_plain(path)
        with delimited.open_text(path, encoding) as file:
            text = _table(delimited.read_rows(file))
    else:
        text = whole_text(path, encoding)
    return page_of(text, page) or say(f"({path.name} is empty.)", f"（{path.name} 是空的。）")


def whole_text(path: Path, encoding: str = "") -> str:
    """Anything but a PDF, which has pages of its own."""
    suffix = path.suffix.lower()
    if suffix == ".docx":
        return read_word(path)
    if suffix in workbook.SUFFIXES:
        sheets = workbook.read_sheets(path)
        notes = dict.fromkeys(f"[{note}]\n" for sheet in sheets for note in sheet.notes)
        return "".join(notes) + "\n".join(map(_sheet, sheets))
    require_plain(path)
    with delimited.open_text(path, encoding) as file:
        return file.read()


def require_plain(path: Path) -> None:
    """Raise unless this is a text file that is small enough to hold in memory."""
    with path.open("rb") as file:
        start = file.read(4096)
    binary = start.count(0) > 8 and not start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if binary or path.suffix.lower() in (*DOCUMENTS, *OLD_OR_UNREAD):
        raise NotTextError(
            say(
                f"{path.name} is not a text file. PDF, .docx and Excel files can be read, but not edited.",
                f"{path.name} 不是文本文件。PDF、.docx 和 Excel 文件可以读取，但不能直接修改。",
            )
        )
    if path.stat().st_size > _MAX_TEXT_MB * 1_000_000:
        raise ToolError(
            say(
                f"{path.name} is over {_MAX_TEXT_MB} MB. The data kit queries tables of any size.",
                f"{path.name} 超过 {_MAX_TEXT_MB} MB。data 工具包可以查询任意大小的表格。",
            )
        )


def _sheet(sheet: workbook.Sheet) -> str:
    hidden = say(" (hidden)", "（隐藏）") if sheet.hidden else ""
    return say(f"[Sheet: {sheet.name}{hidden}]\n", f"[工作表：{sheet.name}{hidden}]\n") + _table(sheet.rows)


def _table(rows: Iterable[delimited.Row]) -> str:
    """Commas between cells, without the empty rows and the empty margins."""
    filled = [tuple(row) for row in rows if any(row)]  # unlike lists, these add nothing to the collector's pauses
    used = {place for row in filled for place, cell in enumerate(row) if cell}
    left, right = min(used, default=0), max(used, default=0) + 1
    return unicodedata.normalize("NFC", as_csv(row[left:right] for row in filled))
