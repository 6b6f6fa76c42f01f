"""What a column of text holds, and the SQL that converts it.

A column gets a type only if all its values fit one spelling of that type. The spelling is chosen from the first rows,
and the SQL checks every later value against it, so a late surprise is never rounded or dropped.
"""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from toolglass.core.language import say

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MISFIT = "toolglass-misfit"
_SAMPLE_ROWS = 5000
_SAMPLE_CELLS = 60_000
_MAX_SCALE = 12
_BLANKS = "' \t\u00a0\u3000'"
_MISSING = (
    "lower(@) IN ('n/a', 'na', 'nan', 'null', 'none', '-', '--', '—', '/', '无', "
    "'#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!', '#null!')"
)
# Sixteen digits or more make an id, and a leading zero makes a code: both stay text.
_WHOLE = r"(0|[1-9]\d{0,14})"
_PLAIN = rf"-?({_WHOLE}(\.\d+)?|\.\d+|\d\.\d+[eE][-+]?\d\d?|\d[eE][-+]\d\d?)"
# Numbers of one shape fit the same spellings, so only one of them need be checked.
_SHAPE = r"CASE WHEN regexp_full_match(@, '-?[\d,]+(\.\d+)?') THEN translate(@, '23456789', '11111111') ELSE @ END"
_IP_ADDRESS = r"\d+(\.[0-2]\d\d){3}"
_ASCII = "translate(@, '０１２３４５６７８９．，％－−＋（）￥\u00a0\u202f’', '0123456789.,%--+()¥  ''')"
_UNSIGNED = rf"regexp_replace({_ASCII}, '^(-?\(?) ?[¥$€£] ?| ?[元€]$|^\+(\d{{1,7}}([.,%]|$))', '\1\2')"
_SIGNED = rf"regexp_replace({_UNSIGNED}, '^\((.*)\)$|^(.*\d)-$', '-\1\2')"
_GROUPED = rf"regexp_replace({_SIGNED}, '[ '']', '_', 'g')"
# A column's name and one of its values, where 2024.1 and 2024.10 would be different things.
_DOTTED_LABEL = re.compile(
    r"(月份|年月|日期|时间|month|period|date)\n(19|20)\d\d\.\d\d?$|(版本号?|version)\n\d+\.\d+$", re.I
)
_TIMES = (" %H:%M:%S", " %H:%M", "T%H:%M:%S", " %H:%M:%S.%f", "T%H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p")


@dataclass(frozen=True, slots=True)
class _Spelling:
    """In its SQL, @ stands for the value."""

    fits: str
    value: str
    is_date: bool = False


def _number(point: str, comma: str) -> _Spelling:
    pattern = rf"-?({_WHOLE}|[1-9]\d{{0,2}}([{comma}_]\d{{3}}){{1,4}})([{point}]\d+)?%?"
    digits = f"replace(replace(replace({_GROUPED}, '_', ''), '{comma}', ''), '{point}', '.')"
    fits = f"regexp_full_match({_GROUPED}, '{pattern}') AND NOT regexp_full_match(@, '{_IP_ADDRESS}')"
    return _Spelling(fits, f"replace({digits}, '%', 'e-2')")


def _date(shape: str, *days: str) -> _Spelling:
    formats = ", ".join(f"'{day}{time}'" for time in ("", *_TIMES) for day in days)
    value = f"CASE WHEN regexp_matches(@, '^({shape})') THEN try_strptime(@, [{formats}]) END"
    return _Spelling(f"({value}) IS NOT NULL", value, is_date=True)


_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{4}"
_ISO = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?"
_SPELLINGS = {
    "plain": _Spelling(f"regexp_full_match(@, '{_PLAIN}')", "@"),
    "point": _number(".", ","),
    "comma": _number(",", "."),
    "iso": _Spelling(f"regexp_full_match(@, '{_ISO}') AND try_cast(@ AS TIMESTAMP) IS NOT NULL", "@", is_date=True),
    "written": _date(
        r"\d{4}[-/.年]|\d\d?[ -][A-Za-z]+[ -]\d{4}|[A-Za-z]+ \d\d?, \d{4}",
        *(
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%Y年%m月%d日",
            "%d %b %Y",
            "%d %B %Y",
            "%d-%b-%Y",
            "%b %d, %Y",
            "%B %d, %Y",
        ),
    ),
    "day first": _date(_YEAR_LAST, "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"),
    "month first": _date(_YEAR_LAST, "%m/%d/%Y", "%m-%d-%Y"),
}


def _scale(number: str) -> str:
    """SQL for the number of decimal places that a number needs. Past `_MAX_SCALE`, floating point is used."""
    places = rf"length(regexp_extract({number}, '\.(\d+)', 1))"
    exponent = f"coalesce(try_cast(regexp_extract({number}, '[eE](.+)', 1) AS INT), 0)"
    return f"(CASE WHEN {exponent} > 14 THEN {_MAX_SCALE + 1} ELSE {places} - {exponent} END)"


def _trimmed(column: str) -> str:
    return f"nullif(trim({column}, {_BLANKS}), '')"


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the values of one column have in common."""

    whole: bool
    """Whether every row was seen."""
    filled: int = 0
    example: str = ""
    missing: str | None = None
    odd: str | None = None
    """A value that fits no spelling, where most values fit one."""
    scales: tuple[tuple[str, int], ...] = ()
    """Each spelling that all values fit, with the decimal places needed or, for dates, whether there are times."""
    marked: bool = False
    percent: bool = False
    currencies: int = 0


def examine(connection: DuckDBPyConnection, source: str, place: int | None = None) -> dict[int, Evidence]:
    """Look at the first rows of every column, or at all rows of one."""
    width = len(connection.sql(f"FROM {source}").columns)
    sample = min(_SAMPLE_ROWS, _SAMPLE_CELLS // width)
    rows = f"SELECT * FROM {source} LIMIT {sample}" if place is None else f"SELECT c{place} FROM {source}"
    checks = ", ".join(
        f"CASE WHEN NOT missing AND regexp_matches(v, '[0-9０-９]') AND {spelling.fits} THEN "
        f"{'contains(v, chr(58))::INT' if spelling.is_date else _scale(spelling.value)} END AS s{index}"
        for index, spelling in enumerate(_SPELLINGS.values())
    )
    every = [f"s{index}" for index in range(len(_SPELLINGS))]
    cells = f"SELECT name, {_trimmed('cell')} AS v FROM ({rows}) UNPIVOT (cell FOR name IN (COLUMNS(*)))"
    query = f"""
        alike AS (SELECT name, min(v) AS v, count(*) AS n FROM cells WHERE v NOTNULL GROUP BY name, {_SHAPE}),
        different AS (SELECT *, {_MISSING} AS missing FROM alike),
        checked AS (SELECT *, {checks} FROM different)
        SELECT name, sum(n) FILTER (NOT missing), min(v) FILTER (NOT missing), min(v) FILTER (missing),
            min(v) FILTER (NOT missing AND coalesce({", ".join(every)}) ISNULL),
            bool_or(regexp_matches(v, '[.,]')), bool_or(regexp_matches(v, '[%％]')),
            count(DISTINCT nullif(translate(regexp_extract(v, '[¥￥元$€£]'), '￥元', '¥¥'), '')),
            [{", ".join(f"coalesce(sum(n) FILTER ({one} NOTNULL), 0)" for one in every)}],
            [{", ".join(f"max({one})" for one in every)}]
        FROM checked GROUP BY name""".replace("@", "v")
    whole = place is not None or connection.sql(f"SELECT count(*) FROM ({rows})").fetchall()[0][0] < sample
    places = range(width) if place is None else [place]
    found = {each: Evidence(whole) for each in places}
    for name, filled, example, missing, odd, marked, percent, currencies, counts, scales in connection.sql(
        f"WITH cells AS ({cells}), {query}"
    ).fetchall():
        fitting = tuple(
            (spelling, max(scale, 0))
            for spelling, count, scale in zip(_SPELLINGS, counts, scales, strict=True)
            if count == filled
        )
        mostly = filled and not fitting and max(counts) * 2 >= filled
        found[int(name[1:])] = Evidence(
            whole, filled or 0, example or missing or "", missing, (odd or "") if mostly else None,
            fitting, marked, percent, currencies,
        )  # fmt: skip
    return found


@dataclass(frozen=True, slots=True)
class Column:
    place: int
    name: str
    evidence: Evidence
    spelling: str | None = None
    scale: int = 0
    note: str = ""
    undecided: bool = False
    """It reads two ways, which later rows may settle."""

    @property
    def sql(self) -> str:
        raw = f"c{self.place}"
        misfit = f"error('{MISFIT} {self.place}')"
        if self.spelling is None:
            if not self.evidence.filled and not self.evidence.whole:
                return f"CASE WHEN {_trimmed(raw)} ISNULL OR {_MISSING.replace('@', raw)} THEN {raw} ELSE {misfit} END"
            return f"nfc_normalize({_trimmed(raw)})"
        spelling = _SPELLINGS[self.spelling]
        fits, shortcut = spelling.fits, ""
        if spelling.is_date:
            kind = "TIMESTAMP" if self.scale else "DATE"
            fits += "" if self.scale else " AND NOT contains(@, ':')"
            value = f"({spelling.value})::{kind}"
            if self.spelling == "iso":
                shortcut = f"WHEN {fits} THEN {value}".replace("@", raw)
        elif self.scale > _MAX_SCALE:
            value = f"({spelling.value})::DOUBLE"
        else:
            kind = f"DECIMAL(38, {self.scale})" if self.scale else "BIGINT"
            fits += f" AND {_scale(spelling.value)} <= {self.scale}"
            value = f"({spelling.value})::DECIMAL(38, {self.scale})::{kind}"
            if self.spelling == "plain" and self.scale <= 6:
                # The usual value takes one match and a cast to 64 bits, which is several times quicker.
                usual = r"-?(0|[1-9]\d{0,11})" + (rf"(\.\d{{1,{self.scale}}})?" if self.scale else "")
                shortcut = f"WHEN regexp_full_match({raw}, '{usual}') THEN {raw}::DECIMAL(18, {self.scale})::{kind}"
        general = f"WHEN {fits} THEN {value} WHEN @ ISNULL OR {_MISSING} THEN NULL".replace("@", _trimmed(raw))
        return f"CASE {shortcut} {general} ELSE {misfit} END"


def decide(names: list[str], evidence: dict[int, Evidence], delimiter: str) -> list[Column]:
    # 1,234 and 1.234 each read two ways. The file's other columns, or else its separator, tell which is meant.
    shown = {
        "comma" if "comma" in fitting else "point"
        for fitting in (dict(each.scales) for each in evidence.values() if each.marked)
        if ("comma" in fitting) != ("point" in fitting)
    }
    mark = shown.pop() if len(shown) == 1 else None if delimiter == ";" else "point"
    if mark == "comma" and delimiter == ",":
        mark = None  # there, "1,2" may as well be a list, which proves nothing about 1.234
    return [_annotated(_decided(Column(place, name, evidence[place]), mark)) for place, name in enumerate(names)]


def _decided(column: Column, mark: str | None) -> Column:
    evidence = column.evidence
    fitting = dict(evidence.scales)
    example = evidence.example[:40]
    if _DOTTED_LABEL.search(f"{column.name}\n{example}"):
        return column
    if evidence.currencies > 1 and fitting:
        return replace(column, note=say("is text, since it mixes currencies.", "混有多种货币，因此是文本。"))
    if "day first" in fitting and "month first" in fitting:
        note = say(
            f"is text: dates such as {example} may be day or month first. Ask which, then use strptime.",
            f"是文本：{example} 这类日期分不清日和月。请先问清，再用 strptime 转换。",
        )
        return replace(column, note=note, undecided=True)
    if "point" in fitting and "comma" in fitting and evidence.marked:
        if mark is None:
            note = say(
                f"is text: in numbers such as {example}, the mark may be decimal or thousands. Ask which, then cast.",
                f"是文本：{example} 这类数字分不清小数点和千位分隔符。请先问清，再转换类型。",
            )
            return replace(column, note=note, undecided=True)
        if mark == "comma":
            fitting = {mark: fitting[mark]}
    for spelling, scale in fitting.items():
        return replace(column, spelling=spelling, scale=scale)
    if evidence.odd is None or re.fullmatch(r"[\d+][\dXx]*", evidence.odd):  # codes and ids are text by nature
        return column
    cause = repr(evidence.odd[:40]) if evidence.odd else say("mixed spellings", "写法不一致")
    note = say(
        f"is text because of {cause}. Clean or try_cast it before you calculate or sort.",
        f"因 {cause} 而被当作文本。计算或排序前，请先清理或用 try_cast 转换。",
    )
    return replace(column, note=note)


def _annotated(column: Column) -> Column:
    if column.spelling is None:
        return column
    evidence, notes = column.evidence, []
    if evidence.missing:
        notes.append(say(f"reads {evidence.missing!r} as NULL.", f"中的 {evidence.missing!r} 按 NULL 处理。"))
    if column.spelling == "comma" and column.scale == 1:
        notes.append(say("reads 1,5 as 1.5.", "中的 1,5 按 1.5 处理。"))
    if evidence.percent:
        notes.append(say("reads 5% as 0.05.", "中的 5% 按 0.05 处理。"))
    if re.search(r"date\b|日期", column.name, re.IGNORECASE) and re.fullmatch(r"[2-5]\d{4}(\.\d+)?", evidence.example):
        notes.append(
            say(
                "may hold Excel serial dates: DATE '1899-12-30' + floor(value)::INT.",
                "可能是 Excel 日期序列号：DATE '1899-12-30' + floor(值)::INT。",
            )
        )
    return replace(column, note=" ".join(notes))
