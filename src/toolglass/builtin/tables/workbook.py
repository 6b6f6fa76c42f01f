"""The sheets of a workbook, as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any

from toolglass.builtin.tables.delimited import Row
from toolglass.builtin.tables.office import reading
from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import say

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_MAX_CELLS = 50_000_000
_EXACT_BELOW = 2**53
_LONG_NUMBER = re.compile(rb"<v>\d(?:\d{16,19}|\.\d+[eE]\+?1[6-9])</v>")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_TEXT_FORMULA = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<]*</f>')
_ZERO_PADDED = re.compile(rb'formatCode="00+"')


@dataclass(slots=True)
class Sheet:
    name: str
    rows: list[Row]
    hidden: bool
    notes: list[str]


def read_sheets(path: Path) -> list[Sheet]:
    require_extra("files", "python_calamine", "openpyxl")
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with reading(path, "Excel"), path.open("rb") as file:
        notes, padded = _survey(path) if zipfile.is_zipfile(path) else ([], False)
        merges = path.suffix.lower() != ".ods"  # calamine cannot tell them there
        # Opened by content, since exports often carry the wrong extension.
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                Sheet(
                    about.name,
                    _rows(book.get_sheet_by_name(about.name, load_merged_cells=merges), merges),
                    about.visible != SheetVisibleEnum.Visible,
                    notes,
                )
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet
            ]
        if padded:
            _restore_zeros(path, sheets)
    return sheets


def _rows(sheet: Any, merges: bool) -> list[Row]:
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # A label merged down several rows belongs to each. A merged number does not: it would be counted twice.
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        if top < len(rows) and left < len(rows[top]) and not re.fullmatch(r"-?[\d.]*", rows[top][left]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < _EXACT_BELOW:
            return str(int(cell))
        return f"{cell:.15g}"  # as Excel shows it; further digits would be invented
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))  # an error cell has a value such as #DIV/0!


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part of the archive in overlapping pieces, so that no cell is only ever seen cut in two."""
    with archive.open(name) as part:
        tail = b""
        while piece := part.read(1 << 22):
            yield tail + piece
            tail = piece[-256:]


def _survey(path: Path) -> tuple[list[str], bool]:
    """What calamine does not tell: notes on values that the file lacks, and whether it pads numbers with zeros."""
    uncalculated = rounded = padded = False
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith("/styles.xml"):
                padded = any(map(_ZERO_PADDED.search, _pieces(archive, name)))
            elif "worksheets/" in name and name.endswith(".xml"):
                height = width = 0
                for piece in _pieces(archive, name):
                    if b"</f>" in piece and _UNCALCULATED.search(_TEXT_FORMULA.sub(b"", piece)):
                        uncalculated = True
                    rounded = rounded or bool(_LONG_NUMBER.search(piece))
                    if cells := _FILLED_CELL.findall(piece):
                        height = max(height, *(int(row) for _, row in cells))
                        width = max(width, *map(_column_number, {column for column, _ in cells}))
                # Calamine allocates the whole rectangle, and one stray far cell would end the process.
                if height * width > _MAX_CELLS:
                    raise ToolError(
                        say(
                            f"A sheet spans {height} rows and {width} columns; the limit is {_MAX_CELLS:,} cells.",
                            f"有工作表跨 {height} 行、{width} 列，超过 {_MAX_CELLS:,} 个单元格的上限。",
                        )
                    )
    no_result = say(
        "Some formulas have no saved result and read as empty. Open and save the file in Excel to calculate them.",
        "部分公式没有保存计算结果，读取为空。请用 Excel 打开并保存一次。",
    )
    lost_digits = say(
        "Some long numbers are stored as numbers, of which Excel keeps 15 digits. Ids must be stored as text.",
        "部分长数字以数值形式保存，Excel 只保留 15 位。身份证号等编号必须存为文本。",
    )
    return [no_result] * uncalculated + [lost_digits] * rounded, padded


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _restore_zeros(path: Path, sheets: list[Sheet]) -> None:
    """A code such as 00123 may be stored as 123 with the format 00000."""
    from openpyxl import load_workbook

    with path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in sheets:
            for texts, cells in zip(sheet.rows, book[sheet.name].iter_rows(max_row=len(sheet.rows)), strict=False):
                for place, (text, cell) in enumerate(zip(texts, cells, strict=False)):
                    if text.isdigit() and cell.data_type == "n" and re.fullmatch("00+", cell.number_format or ""):
                        texts[place] = text.zfill(len(cell.number_format))
