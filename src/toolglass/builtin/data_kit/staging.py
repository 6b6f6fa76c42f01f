"""A tidy private copy of a table. The query engine is given these copies, and never the user's files."""

import csv
import io
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from toolglass.builtin.data_kit.columns import Column
from toolglass.builtin.data_kit.layout import HEAD_ROWS, Layout
from toolglass.builtin.tables import delimited, workbook
from toolglass.builtin.tables.delimited import Row
from toolglass.core.errors import ToolError
from toolglass.core.language import say

SUFFIXES = (*delimited.SUFFIXES, ".txt", *workbook.SUFFIXES, ".parquet")
_BLOCK = 1 << 18


def literal(text: object) -> str:
    """Text as an SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


class Staged:
    """The copy is deleted with this object."""

    def __init__(self, path: Path, sheet: str, encoding: str, header_row: int | None) -> None:
        folder = tempfile.mkdtemp(prefix="toolglass-table-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.copy = Path(folder).resolve() / "table"
        self.is_parquet = path.suffix.lower() == ".parquet"
        self.notes: list[str] = []
        self.columns: list[Column] = []
        """Set once the engine has looked at the values."""
        self.delimiter = ","
        self._header_row = header_row
        if self.is_parquet:
            shutil.copyfile(path, self.copy)
            return
        with self.copy.open("w", encoding="utf-8", newline="") as out:
            if path.suffix.lower() in workbook.SUFFIXES:
                self._copy_rows(self._choose_sheet(path, sheet), out)
            else:
                with delimited.open_text(path, encoding) as file:
                    self._copy_text(file, out)
        self.notes += self.layout.finish()

    @property
    def source(self) -> str:
        """SQL that reads the copy: a Parquet file as it is, anything else as text columns c0, c1 and so on."""
        if self.is_parquet:
            return f"read_parquet({literal(self.copy)}, hive_partitioning=false)"
        columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(self.layout.width))
        return (
            f"read_csv({literal(self.copy)}, columns={{{columns}}}, delim={literal(self.delimiter)}, header=false, "
            """auto_detect=false, quote='"', escape='"', new_line='\\n', hive_partitioning=false)"""
        )

    def _choose_sheet(self, path: Path, name: str) -> list[Row]:
        sheets = workbook.read_sheets(path)
        names = ", ".join(sheet.name for sheet in sheets)
        if name:
            fitting = [sheet for sheet in sheets if sheet.name.strip().lower() == name.strip().lower()]
        else:
            # A cover or a page of notes often comes before the first real table.
            fitting = sorted(sheets, key=lambda sheet: (sheet.hidden, -_substance(sheet.rows)))
        if not fitting:
            raise ToolError(say(f"No sheet {name!r}. There are: {names}.", f"没有工作表 {name!r}。现有：{names}。"))
        chosen = fitting[0]
        self.notes += chosen.notes
        if len(sheets) > 1 and not name:
            self.notes.append(
                say(
                    f"This is sheet {chosen.name}, of: {names}. For another, write '{path.name}#SHEET'.",
                    f"这是工作表 {chosen.name}（全部：{names}）。要用其他工作表，请写 '{path.name}#工作表名'。",
                )
            )
        top = next((place for place, row in enumerate(chosen.rows) if any(row)), 0)
        return chosen.rows if top < HEAD_ROWS // 2 else chosen.rows[top:]

    def _copy_rows(self, rows: list[Row], out: TextIO) -> None:
        self.layout = Layout(rows[:HEAD_ROWS], self._header_row)
        self._write(rows, out)

    def _copy_text(self, file: TextIO, out: TextIO) -> None:
        self.delimiter = delimited.find_delimiter(file)
        self._copy_rows(list(islice(delimited.parse(file, self.delimiter), HEAD_ROWS)), out)
        while block := file.read(_BLOCK):
            block += file.readline()
            # Most of a large file needs no tidying, and is not split into cells here.
            if len(block) > _BLOCK and block.endswith("\n") and self.layout.passes_whole(block, self.delimiter):
                out.write(block)
                continue
            lines = io.StringIO(block)
            # A quoted cell may run on past the block.
            source = chain(lines, iter(file.readline, ""))
            for row in delimited.parse(source, self.delimiter, self.layout.next_row):
                self._write([row], out)
                if lines.tell() == len(block):
                    break

    def _write(self, rows: Iterable[Row], out: TextIO) -> None:
        delimiter = self.delimiter
        for row in rows:
            for record in self.layout.take(row):
                line = delimiter.join(record)
                if '"' in line or "\n" in line or "\r" in line or line.count(delimiter) >= len(record):
                    csv.writer(out, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow(record)
                else:
                    out.write(line + "\n")


def _substance(rows: list[Row]) -> int:
    """2 for a table, 1 for some text, 0 for nothing."""
    widths = [len(row) - row.count("") for row in rows[:HEAD_ROWS]]
    return any(widths) + (sum(width > 1 for width in widths) > 1)
