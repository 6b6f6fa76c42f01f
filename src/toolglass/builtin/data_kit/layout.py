"""Where the table is among a file's rows: its header, and which rows are not records."""

import re
import unicodedata
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import pairwise
from statistics import median_high

from toolglass.builtin.tables.delimited import Row
from toolglass.core.errors import ToolError
from toolglass.core.language import say

HEAD_ROWS = 100
_MAX_COLUMNS = 2000
_CHECKED_ROWS = 20_000
_LISTED = 5
_ROUNDING = Decimal("0.011")
_FIGURE = re.compile(r"[-+−(¥￥$€£]*\d[\d\s.,:/\-年月日]*(?:[eE][-+]?\d+)?[%)元€]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.年].*)?|\d\d?月")
_UNIT = re.compile(r"[(\[（].*[)\]）]|-*")
_REMARK = re.compile(r"^(?:[#*]|---|注|备注|说明|数据来源|制表)|：|: ")
_LONGEST_NAME = 40
_CHINESE_TOTAL = r"[合总總小]\s*[计計]"
_SURELY_TOTAL = re.compile(
    rf"(?:{_CHINESE_TOTAL}|(?:grand |sub-?)totals?|(?:gesamt|zwischen|end)summe|total général|sous-total)\s*[:：]?",
    re.IGNORECASE,
)
# What a grade sheet has below its pupils.
_STATISTIC = re.compile(
    r"(?:班级|年级|全班|各科)?(?:平均[分值数]?|平均成绩|均[分值]|最[高低]分|最[大小]值|中位数|标准差|总分"
    r"|(?:不?及格|合格|优秀|优良)(?:率|人数)|(?:参考|实考|缺考)人数)[:：]?"
    r"|(?:class )?(?:average|avg|mean|median|m(?:ax|in)imum|durchschnitt|mittelwert|moyenne):?",
    re.IGNORECASE,
)
_MEASURES = re.compile(r"(?:统计)?(?:指标|项目?|量)|statistics?|metrics?|measures?|rating|grade", re.IGNORECASE)
_SIGNATURE = re.compile(r"(?:制表|制单|填表|审核|复核|负责|经办|打印|导出).{0,3}[:：]|.{0,8}[(（]大写[)）]")
_BARE_TOTAL = re.compile(r"(?:totals?|sum|summe|gesamt|汇总|总和)\s*[:：]?", re.IGNORECASE)
_MAYBE_TOTAL = re.compile(
    rf"{_CHINESE_TOTAL}|汇总|总和|\b(?:(?:sub)?totals?|(?:gesamt|zwischen|end)?summe|gesamt)\b|^sum$",
    re.IGNORECASE | re.M,
)
# The same words for searching megabytes, where a regular expression is too slow.
_TOTAL_HINTS = ("合计", "总计", "小计", " 计", "\u3000计", "計", "汇总", "总和", "total", "summe", "gesamt")
_CLOSING_ROWS = 20
_LABEL_COLUMNS = 4


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _figures(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if _FIGURE.fullmatch(cell)}


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def _is_remark(row: Row) -> bool:
    first = next(filter(None, row), "")
    return first.startswith(("# ", "```")) or first.endswith((":", "："))


def _header_place(head: list[Row]) -> int:
    """The first row that is about as wide as the records: titles and export details are narrower."""
    used = [place for place, row in enumerate(head) if any(row)]
    used = [place for place in used if not _is_remark(head[place])] or used
    usual = median_high(_filled(head[place]) for place in used[len(used) // 2 :])
    usual = max(usual, min(2, *(_filled(head[place]) for place in used[1:3] or used)))
    wide = [place for place in used if _filled(head[place]) >= min(usual, max(2, usual * 0.6))]
    for place, following in pairwise(wide):
        row, below = head[place], head[following]
        records_follow = any(_figures(later) for later in head[following + 1 :])
        names_below = records_follow and not _figures(below)
        groups = _filled(below) > _filled(row) or len(set(row) - {""}) < _filled(row) <= len(set(below) - {""})
        set_apart = following > place + 1 and (
            _filled(below) > _filled(row) or _figures(row) or (names_below and _filled(below) == _filled(row))
        )
        if not ((names_below and groups) or (set_apart and not _figures(below))):
            return place
    return wide[-1]


def _is_record(row: Row, below: Row) -> bool:
    """Whether a would-be header has figures where the next row does, other than years, months or days."""
    figures = [row[place] for place in sorted(_figures(row))]
    if not figures or _figures(row) != _figures(below):
        return False
    counting = all(map(str.isdecimal, figures)) and all(int(b) - int(a) == 1 for a, b in pairwise(figures))
    return not (all(map(_PERIOD.fullmatch, figures)) and not _PERIOD.fullmatch(below[max(_figures(row))])) and not (
        counting and len(figures) > 2
    )


def _names(header: Row, above: Row, width: int) -> list[str]:
    """Distinct names. A blank or repeated one borrows from the row of group names above."""
    repeats = Counter(header)
    names: dict[str, str] = {}
    group = ""
    for place in range(width):
        name, group = _cell(header, place), _cell(above, place) or group
        if not name:
            name = _cell(above, place)
        elif repeats[name] > 1:
            name = f"{group} {name}"
        name = " ".join(unicodedata.normalize("NFC", name).split()) or f"column{place + 1}"
        while name.lower() in names:
            name = f"{name}_{place + 1}"
        names[name.lower()] = name
    return list(names.values())


def _are_units(row: Row, later: list[Row]) -> bool:
    """Words or dashes over every column of figures, and nothing that could name a record."""
    numeric = set().union(*map(_figures, later))
    filled = {place for place, cell in enumerate(row) if cell}
    return (
        bool(filled & numeric)
        and not _figures(row)
        and all(_UNIT.fullmatch(row[place]) for place in filled - numeric)
        and all(len(row[place]) <= 12 for place in filled)
    )


def _amount(cell: str) -> Decimal | None:
    """Good enough to check a total: the last mark is taken as the decimal one unless three digits follow it."""
    found = re.fullmatch(r"([-−(]?)[¥￥$€£]?(\d[\d\s.,]{0,40}?)(?:[.,](\d{1,2}|\d{4,20}))?[)元]?", cell)
    if not found:
        return None
    return Decimal(f"{'-' if found[1] else ''}{re.sub(r'[^0-9０-９]', '', found[2]) or 0}.{found[3] or 0}")


class _Sums:
    """Running sums of the columns, which tell a row of totals from a record about a company called Total."""

    def __init__(self) -> None:
        self._waiting: list[Row] = []
        self._all: dict[int, Decimal] = defaultdict(Decimal)
        self._section: dict[int, Decimal] = defaultdict(Decimal)
        self.known = True
        self.section_rows = 0

    def add(self, row: Row) -> None:
        self.section_rows += 1
        self.known = self.known and len(self._waiting) < _CHECKED_ROWS
        if self.known:
            self._waiting.append(row)

    def share_matching(self, row: Row) -> float:
        """How many of the row's figures are sums of the rows above, from 0 to 1."""
        for earlier in self._waiting:
            for place, amount in enumerate(map(_amount, earlier)):
                if amount:
                    self._all[place] += amount
                    self._section[place] += amount
        self._waiting.clear()
        checks = [
            any(abs(amount - sums[place]) < _ROUNDING for sums in (self._all, self._section))
            for place, amount in enumerate(map(_amount, row))
            if amount
        ]
        return sum(checks) / len(checks) if checks and self.known else 0

    def end_section(self) -> None:
        self._section.clear()
        self.section_rows = 0


class Layout:
    """Takes a file's rows in order, and gives back the records."""

    def __init__(self, head: list[Row], header_row: int | None = None) -> None:
        if not any(map(any, head)):
            raise ToolError(say("It is empty.", "内容为空。"))
        if header_row is not None and not 0 <= header_row <= len(head):
            raise ToolError(
                say(f"header_row must be from 0 to {len(head)}.", f"header_row 应在 0 至 {len(head)} 之间。")
            )
        place = _header_place(head) if header_row is None else header_row - 1
        body = [row for row in head[place + 1 :] if any(row)]
        self._notes: list[str] = []
        self._header = head[place] if place >= 0 else []
        self._first = place + 2
        if header_row is None and body and _is_record(self._header, body[0]):
            body.insert(0, self._header)
            self._header, self._first = [], place + 1
            self._notes.append(
                say(
                    f"Row {place + 1} looks like data, so columns are numbered. If not, pass header_row={place + 1}.",
                    f"第 {place + 1} 行像是数据，因此各列以序号命名。如果它是表头，请传入 header_row={place + 1}。",
                )
            )
        self.width = max(map(len, [self._header, *body]))
        if self.width > _MAX_COLUMNS:
            raise ToolError(say(f"It has more than {_MAX_COLUMNS} columns.", f"列数超过 {_MAX_COLUMNS}。"))
        above = head[place - 1] if self._header and place > 0 and _filled(head[place - 1]) > 1 else []
        self.names = _names(self._header, above, self.width)
        self.unnamed = {column for column in range(self.width) if not _cell(self._header, column)}
        self._limit = len(self._header) or self.width
        self._units = body[0] if self._header and body and _are_units(body[0], body[1:]) else None
        self._number = 0
        self._left_out: list[str] = []
        self._left_out_count = 0
        self._held: list[tuple[int, Row]] = []
        self._after_break = False
        self._has_records = False
        self._lists_statistics = bool(_MEASURES.fullmatch(self.names[0]))
        self._sums = _Sums()

    @property
    def next_row(self) -> int:
        return self._number + 1

    def take(self, row: Row) -> list[Row]:
        """The records that this row brings: itself, after any that were held back in case they were footnotes."""
        self._number += 1
        if not any(row):
            self._after_break = True
        elif self._number < self._first:
            if row is not self._header:
                self._leave_out(self._number, row)
        elif row is self._units or row == self._header or row[0].startswith("```"):
            self._leave_out(self._number, row)
        elif self._is_total(row):
            self._leave_out(self._number, row)
            self._sums.end_section()
            self._after_break = True
        elif self._may_be_closing(row) or self._may_be_footnote(row):
            self._held.append((self._number, row))
        else:
            held, self._held, self._after_break = self._held, [], False
            self._sums.add(row)
            self._has_records = self._has_records or not _STATISTIC.fullmatch(next(filter(None, row)))
            return [self._record(number, kept) for number, kept in (*held, (self._number, row))]
        return []

    def passes_whole(self, block: str, delimiter: str) -> bool:
        """Whether `take` would return every one of these CSV lines as it is. If so, they count as taken."""
        lines, lowered = block.count("\n"), block.lower()
        plain = (
            self._limit == self.width > 1
            and not self._held
            and block.count(delimiter) == lines * (self.width - 1)
            and not any(odd in block for odd in ('"', "\0", delimiter * (self.width - 1) + "\n"))
            and not any(hint in lowered for hint in _TOTAL_HINTS)
            and not (self._header and delimiter.join(self._header) in block)
        )
        if plain:
            self._number += lines
            self._after_break = self._sums.known = False
        return plain

    def finish(self) -> list[str]:
        """What the reader should know about how the rows were taken."""
        for number, row in self._held:
            self._leave_out(number, row)
        if self._left_out:
            rows = "; ".join(self._left_out) + ("; …" if self._left_out_count > _LISTED else "")
            self._notes.append(
                say(
                    f"Left out as titles, units, totals or remarks ({self._left_out_count}): {rows}",
                    f"以下标题、单位、合计或备注行未计入（{self._left_out_count} 行）：{rows}",
                )
            )
        return self._notes

    def _is_total(self, row: Row) -> bool:
        if not _MAYBE_TOTAL.search("\n".join(row[:_LABEL_COLUMNS])):
            return False
        label = next((cell for cell in row if _MAYBE_TOTAL.search(cell)), "")[:40]
        sure, bare = _SURELY_TOTAL.fullmatch(label), _BARE_TOTAL.fullmatch(label)
        alone = all(cell == label or _FIGURE.fullmatch(cell) or _UNIT.fullmatch(cell) for cell in row)
        share = self._sums.share_matching(row)
        # Averages and rates often stand beside the sums, so under a plain label not every figure need match.
        if sure:
            total = alone or share > 0
        elif bare:
            total = (share > 0.3 and (alone or "" in row)) or (not self._sums.known and alone and "" in row)
        else:
            total = share > 0.5 and (self._sums.section_rows > 1 or "" in row) and alone
        if total:
            return True
        if (sure or (bare and self._sums.known)) and len(self._notes) < _LISTED:
            self._notes.append(
                say(
                    f"Row {self._number} ({label}) is counted as a record. If it is a total, filter it out.",
                    f"第 {self._number} 行（{label}）按普通记录计入。如果它是合计行，请把它筛掉。",
                )
            )
        return False

    def _may_be_closing(self, row: Row) -> bool:
        """Averages or signatures below the records. A table that consists of such rows keeps them."""
        if len(self._held) > _CLOSING_ROWS or not self._has_records:
            return False
        first = next(filter(None, row))
        if _SIGNATURE.match(first):
            return self._after_break or bool(self._held) or not _figures(row)
        return (
            bool(_STATISTIC.fullmatch(first))
            and not self._lists_statistics
            and all(cell == first or _FIGURE.fullmatch(cell) or _UNIT.fullmatch(cell) for cell in row)
        )

    def _may_be_footnote(self, row: Row) -> bool:
        if not self._sums.known and not self._held and _BARE_TOTAL.fullmatch(row[0]):
            return True  # too many rows to check the sum, so it is a total if nothing follows
        if _filled(row) > 2 or _filled(row) * 2 > self.width or len(self._held) > HEAD_ROWS or _figures(row):
            return False
        first = next(filter(None, row))
        # A bare name after a blank row is more likely a record with nothing filled in; a sentence is not.
        return bool(_REMARK.search(first)) or (self._after_break and len(first.encode()) > _LONGEST_NAME)

    def _record(self, number: int, row: Row) -> Row:
        if len(row) > self._limit and any(row[self._limit :]):
            raise ToolError(
                say(
                    f"Row {number} has {len(row)} cells, but the header has {self._limit}. "
                    "Put quotes around a value that holds the separator, or pass header_row.",
                    f"第 {number} 行有 {len(row)} 个单元格，而表头只有 {self._limit} 个。"
                    "请给含分隔符的值加上引号，或传入 header_row。",
                )
            )
        return row if len(row) == self.width else (row + [""] * self.width)[: self.width]

    def _leave_out(self, number: int, row: Row) -> None:
        self._left_out_count += 1
        if len(self._left_out) < _LISTED:
            text = " ".join(filter(None, row))[:60]
            self._left_out.append(say(f"row {number} ({text})", f"第 {number} 行（{text}）"))
