"""Text files of separated values."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.text import encoding_of

SUFFIXES = (".csv", ".tsv")
MAX_LINE = 16_000_000
_BLOCK = 1 << 20
_SAMPLE = 1 << 16
_TEXT_FORMULA = re.compile(r'^="(\d+[\dXx])"$')
_DECLARED = re.compile(r"sep=(.)\n", re.IGNORECASE)

type Row = list[str]


def _encoding(path: Path) -> str:
    """Judged where the file first leaves ASCII, so that a large one is never held whole."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                return "utf-16"
            if not (block := block + file.readline(MAX_LINE)).isascii():
                return encoding_of(block)
    return "utf-8"


@contextmanager
def open_text(path: Path, encoding: str = "") -> Iterator[TextIO]:
    """The file as a stream, past any byte order mark, with every line end as a line feed."""
    name = encoding or _encoding(path)
    try:
        file = path.open(encoding=name)
    except LookupError:
        raise ToolError(
            say(f"Unknown encoding {name!r}. Try utf-8, gbk or big5.", f"未知编码 {name!r}。可用 utf-8、gbk、big5 等。")
        ) from None
    with file:
        try:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
        except UnicodeError:
            raise ToolError(
                say(
                    f"{path.name} is not all {name} text. Give its encoding, or save it again as UTF-8.",
                    f"{path.name} 不全是 {name} 编码的文本。请指定 encoding，或另存为 UTF-8。",
                )
            ) from None


def find_delimiter(file: TextIO) -> str:
    """The separator that splits the most lines alike. Leaves the stream at the first row."""
    start = file.tell()
    if declared := _DECLARED.fullmatch(file.readline(8)):
        return declared[1]
    file.seek(start)
    sample = file.read(_SAMPLE)
    file.seek(start)

    def regularity(delimiter: str) -> tuple[float, bool]:
        widths: list[int] = []
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
            widths = [len(row) for row in islice(rows, 200) if row]
        usual = Counter(width for width in widths if width > 1).most_common(1)
        # A separator in only a few lines is a character in a table of one column.
        if not usual or (usual[0][1] * 3 < len(widths) and widths[0] == 1):
            return 0, delimiter == ","
        # Commas also occur in numbers and prose, so they lose a tie.
        return usual[0][1] / len(widths), delimiter != ","

    return max(",\t;|", key=regularity)


def parse(lines: Iterable[str], delimiter: str, first_row: int = 1) -> Iterator[Row]:
    """Rows of trimmed cells. Takes no more lines than the rows asked for."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line.replace("\0", ""))
            yield taken[-1]
        taken.append("")

    number = first_row
    with suppress(csv.Error):
        for row in csv.reader(watched(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1:
                # Either a cell with line breaks, or a stray quote that swallowed the rows below. Strict tells which.
                next(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            if '="' in taken[0]:  # how exports keep Excel from dropping the zeros of a code: ="007"
                row = [_TEXT_FORMULA.sub(r"\1", cell) for cell in row]
            taken.clear()
            yield [cell.strip() for cell in row]
            number += 1
        return
    raise ToolError(say(f"Row {number} opens a quote that is never closed.", f"第 {number} 行的引号没有闭合。"))


def read_rows(file: TextIO) -> Iterator[Row]:
    return parse(file, find_delimiter(file))
