"""Rows as text for the model, and as a table for people."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from toolglass.builtin.paging import PAGE_CHARACTERS
from toolglass.core.language import say
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Artifact
from toolglass.tools.context import Result

MAX_ROWS = 200
_MAX_CELL = 2000


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", newline: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows(rows)
    return text.getvalue()


def quoted(name: str) -> str:
    """A name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def _shown(value: Any, room: int) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bytes | memoryview):
        return say(f"<{len(value)} bytes>", f"<{len(value)} 字节>")
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits beyond are binary noise
    text = f"{value:f}" if isinstance(value, Decimal) else clean_text(str(value))
    if len(text) <= room:
        return text
    return text[:room] + say(f"…[{len(text)} characters in all]", f"…[共 {len(text)} 个字符]")


def table_result(name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], max_rows: int = MAX_ROWS) -> Result:
    """Pass one row more than `max_rows`, if there is one, so that the result can say that it is incomplete."""
    room = max(_MAX_CELL, PAGE_CHARACTERS // max(len(rows) * len(columns), 1))
    # Cells are text, also for the page: JavaScript would round a long integer.
    cells = [[_shown(value, room) for value in row] for row in rows[:max_rows]]
    count = len(cells)
    if len(rows) > max_rows:
        heading = say(
            f"Only the first {count} rows; there are more. Aggregate, filter or use OFFSET.",
            f"仅为前 {count} 行，后面还有。请汇总、筛选或使用 OFFSET。",
        )
    else:
        heading = say(f"{count} row{'s' * (count != 1)}:", f"共 {count} 行：")
    text = f"{heading}\n{as_csv([columns, *cells])}".rstrip("\n")
    return Result(text, [Artifact("table", name, columns=list(columns), rows=cells)])
