"""A model's text as the bytes of a file."""

import io
import re
import unicodedata
from contextlib import suppress
from datetime import date

from toolglass.builtin.files_kit.reading import DOCUMENTS, OLD_OR_UNREAD
from toolglass.builtin.files_kit.word import write_word
from toolglass.builtin.tables import delimited
from toolglass.builtin.tables.delimited import Row
from toolglass.builtin.tables.display import as_csv
from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import say

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SIGNED_NUMBER = re.compile(r"[+-](?:[$¥€£]?[\d.,]+(?:[eE][+-]?\d+)?%?)?")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_MARKDOWN_RULE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*--)[-|: ]+$", re.MULTILINE)
_EXCEL_DIGITS = 15
_EXCEL_CELL = 32_767


def encode(suffix: str, content: str) -> bytes:
    content = content.encode(errors="replace").decode()
    if suffix == ".docx":
        return write_word(_NOT_IN_XML.sub("", content))
    if suffix == ".xlsx":
        return _excel(_rows(_NOT_IN_XML.sub("", content)))
    if suffix in delimited.SUFFIXES:
        rows = ([f"'{cell}" if is_formula(cell) else cell for cell in row] for row in _rows(content))
        # Without the byte order mark, Excel on Windows garbles Chinese.
        return as_csv(rows, "," if suffix == ".csv" else "\t", "\r\n").encode("utf-8-sig")
    if suffix in (*DOCUMENTS, *OLD_OR_UNREAD, ".png", ".jpg", ".jpeg", ".zip"):
        raise ToolError(
            say(
                f"Cannot write {suffix} files. Use .docx, .xlsx, .csv or a text format.",
                f"无法写入 {suffix} 文件。请使用 .docx、.xlsx、.csv 或文本格式。",
            )
        )
    return content.encode()


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet that opens a CSV file would run this cell."""
    return cell.startswith(tuple("=+-@＝＋－＠")) and not _SIGNED_NUMBER.fullmatch(cell)


def _rows(content: str) -> list[Row]:
    """CSV is asked for, but models often send a Markdown table."""
    file = io.StringIO(content.removeprefix("\ufeff"), newline=None)
    if not _MARKDOWN_RULE.search(file.getvalue()):
        return list(delimited.read_rows(file))
    lines = (line.strip() for line in file if not _MARKDOWN_RULE.match(line))
    cells = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
    return [[cell.strip().replace("\\|", "|") for cell in row] for row in cells]


def _typed(text: str) -> tuple[str | float | date, str]:
    """A cell's value and format. Codes and long ids stay text, since Excel would drop zeros and digits."""
    if (number := _NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= _EXCEL_DIGITS:
        return (float(text), "0." + "0" * len(number[1])) if number[1] else (int(text), "0")
    if re.fullmatch(r"(?:19|2\d)\d\d-\d\d-\d\d", text):
        with suppress(ValueError):
            return date.fromisoformat(text), "yyyy-mm-dd"
    if len(text) > _EXCEL_CELL:
        raise ToolError(
            say(f"An Excel cell holds at most {_EXCEL_CELL} characters.", f"Excel 单元格最多 {_EXCEL_CELL} 个字符。")
        )
    return text, "@"


def _excel(rows: list[Row]) -> bytes:
    require_extra("files", "openpyxl")
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    widths: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if not text:
                continue
            value, number_format = _typed(text)
            cell = sheet.cell(number, column, value)
            cell.number_format = number_format
            if isinstance(value, str):
                cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
            if number == 1:
                cell.font = Font(name="Calibri", size=11, bold=True)
            width = sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text[:50])
            widths[column] = max(widths.get(column, 8), width)
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = width + 2
    sheet.freeze_panes = "A2"
    book.save(data := io.BytesIO())
    return data.getvalue()
