"""A report as one HTML file: no scripts, and nothing fetched."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from toolglass.core.language import current_lang, say
from toolglass.evals import wording
from toolglass.evals.comparison import SuiteComparison
from toolglass.evals.intervals import Measure
from toolglass.evals.report import Report, by_case
from toolglass.evals.scoring import CaseResult

_GRID_TOOLS = 10
_SHOWN_CHARACTERS = 2000


class _Html(str):
    """Markup that we built. Any other text is escaped on its way into an element."""


def _tag(name: str, *children: str | Iterable[str], kind: str = "", **attributes: object) -> _Html:
    parts = [part for child in children for part in ([child] if isinstance(child, str) else child)]
    inner = "".join(part if isinstance(part, _Html) else escape(part) for part in parts)
    given = "".join(f' {key}="{escape(str(v))}"' for key, v in {"class": kind, **attributes}.items() if v != "")
    return _Html(f"<{name}{given}>{inner}</{name}>")


def _page(title: str, *body: str | Iterable[str]) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html>\n<html lang="{current_lang()}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"{_tag('title', title)}<style>{style}</style></head>{_tag('body', *body)}</html>\n"
    )


def _section(title: str, *body: str | Iterable[str]) -> _Html:
    return _tag("section", _tag("h2", title), *body)


def _bar(measure: Measure, scale: float) -> _Html:
    value, low, high = (f"{100 * number / scale:.1f}%" for number in (measure.value, measure.low, measure.high))
    lines = [(low, high, 8, 8), (low, low, 4, 12), (high, high, 4, 12)]
    return _tag(
        "svg",
        _tag("rect", kind="track", width="100%", height=16, rx=3),
        _tag("rect", kind="bar", width=value, height=16, rx=3),
        (_tag("line", kind="whisker", x1=x1, x2=x2, y1=y1, y2=y2) for x1, x2, y1, y2 in lines),
        role="presentation",
    )


def _bars(title: str, measures: Sequence[Measure | None], name: str = "passed") -> _Html:
    """One measure, with a bar for each side."""
    scale = 1.0 if wording.is_rate(name) else max(measure.high for measure in measures if measure)
    rows = []
    for side, measure in enumerate(measures):
        value, interval, count = wording.figure(measure, name)
        cells = [
            _tag("th", "" if side else title),
            _tag("td", _bar(measure, scale) if measure else "", kind=f"side{side}"),
            _tag("td", _tag("b", value), kind="number"),
            _tag("td", interval, kind="number dim"),
            _tag("td", count, kind="number dim count"),
        ]
        rows.append(_tag("tr", cells))
    return _tag("tbody", rows)


def _charts(*reports: Report) -> list[_Html]:
    measures = [
        _bars(wording.label(name), [report.measures.get(name) for report in reports], name)
        for name in wording.measured_in(*reports)
    ]
    tags = sorted({tag for report in reports for tag in report.tags})
    tagged = [_bars(tag, [report.tags.get(tag) for report in reports]) for tag in tags]
    charts = [
        (say("Measures, with 95% confidence intervals", "各项指标及 95% 置信区间"), measures),
        (say("Passed, by tag", "各标签的通过率"), tagged if len(tags) > 1 else []),
    ]
    return [_section(title, _tag("table", bars, kind="chart")) for title, bars in charts if bars]


def _confusion(report: Report, side: str = "") -> str:
    counts = Counter({(cell.expected, cell.called): cell.count for cell in report.confusion})
    names = sorted({name for pair in counts for name in pair}, key=lambda name: (not name, name))
    expected, called = say("expected", "应调用"), say("called", "实际调用")
    if len(names) > _GRID_TOOLS:  # a grid would be mostly empty
        head = [expected, called, say("times", "次数")]
        mixed = [(pair, count) for pair, count in counts.items() if pair[0] != pair[1]]
        rows = [_tag("tr", (_tag("td", text) for text in (*map(wording.tool_name, p), str(n)))) for p, n in mixed]
    else:
        head, rows = [f"{expected} ↓  {called} →", *map(wording.tool_name, names)], []
        for row in names:
            if total := sum(counts[row, column] for column in names):
                cells = [_heat(counts[row, column], total, right=row == column) for column in names]
                rows.append(_tag("tr", _tag("th", wording.tool_name(row)), cells))
    table = _tag("table", _tag("thead", _tag("tr", (_tag("th", text) for text in head))), rows, kind="confusion")
    title = say("Which tools get confused", "哪些工具容易混淆") + (f" · {side}" if side else "")
    return _section(title, table) if rows else ""


def _heat(count: int, total: int, *, right: bool) -> _Html:
    if not count:
        return _tag("td")
    return _tag("td", str(count), kind="right" if right else "wrong", style=f"--heat:{12 + 40 * count // total}%")


def _mark(share: float | None) -> _Html:
    return _tag("b", wording.outcome(share), kind="error" if share is None else "pass" if share == 1 else "fail")


def _try(result: CaseResult, heading: str = "") -> _Html:
    columns = [
        (say("Expected", "期望"), wording.expected_of(result)),
        (say("Actual", "实际"), wording.actual_of(result)),
    ]
    boxes = [
        _tag("div", _tag("dt", title), (_tag("dd", line[:_SHOWN_CHARACTERS]) for line in lines))
        for title, lines in columns
    ]
    why = [_tag("p", result.error, kind="error")] if result.error else [_tag("p", w, kind="fail") for w in result.why]
    return _tag("div", heading, why, _tag("dl", boxes), kind="try")


def _case(marks: list[_Html], id: str, question: str, tries: Iterable[_Html], *, is_open: bool) -> _Html:
    summary = _tag("summary", marks, " ", question[:_SHOWN_CHARACTERS], " ", _tag("span", id, kind="dim"))
    return _tag("details", summary, tries, open="open" if is_open else "")


def report_page(report: Report) -> str:
    cases = []
    for id, tries in sorted(
        by_case(report.results).items(), key=lambda item: min((not r.why, r.passed) for r in item[1])
    ):
        marks = [_mark(None if result.error else float(result.passed)) for result in tries]
        failed = any(result.why for result in tries)
        cases.append(_case(marks, id, tries[0].question, map(_try, tries), is_open=failed))
    return _page(
        wording.setting_of(report),
        _tag("h1", wording.totals(report)),
        (_tag("p", line, kind="dim") for line in (wording.setting_of(report), *wording.notes(report))),
        _charts(report),
        _confusion(report),
        _section(say("Cases, failures first", "全部用例（失败的在前）"), cases),
    )


def comparison_page(both: SuiteComparison) -> str:
    reports = both.first, both.second
    names = [_tag("b", f"■ {name}", kind=f"side{side}") for side, name in enumerate(both.labels)]
    sides = [(_tag("p", name), by_case(report.results)) for name, report in zip(names, reports, strict=True)]
    cases = [
        _case(
            [_mark(case.first), _mark(case.second)],
            case.id,
            case.question,
            (_try(result, name) for name, tries in sides for result in tries[case.id]),
            is_open=bool(case.change),
        )
        for case in sorted(both.cases, key=lambda case: (not case.change, case.first == 1))
    ]
    legend = [
        _tag(
            "p",
            name,
            _tag("span", " · ".join(["", wording.totals(r), wording.setting_of(r), *wording.notes(r)]), kind="dim"),
        )
        for name, r in zip(names, reports, strict=True)
    ]
    title = say(" against ", " 对比 ").join(both.labels)
    return _page(
        title,
        _tag("h1", title),
        (_tag("p", line) for line in wording.verdict(both)),
        legend,
        _charts(*reports),
        map(_confusion, reports, both.labels, strict=True),
        _section(say("Cases, differences first: ", "全部用例（有差异的在前）：") + " / ".join(both.labels), cases),
    )
