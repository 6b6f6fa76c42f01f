"""An evaluation in the terminal: its progress, then its report."""

import sys
import time
from collections import Counter
from collections.abc import Sequence

from toolglass.cli import console
from toolglass.core.language import say
from toolglass.evals import wording
from toolglass.evals.comparison import SuiteComparison
from toolglass.evals.report import Report, by_case
from toolglass.evals.scoring import CaseResult
from toolglass.models.base import Listener

_SHOWN_CHARACTERS = 300
_LISTED = 15


class Progress(Listener):
    """A bar on a terminal; in a log, a line for each tenth."""

    def __init__(self) -> None:
        self.done = self._passed = self._total = self._tenths = 0
        self._began = self._logged = 0.0

    def loading(self, text: str, done: int, total: int) -> None:
        console.progress(text, done, total)

    def start(self, total: int) -> None:
        self._total = total
        self._began = self._logged = time.monotonic()
        self._show()

    def add(self, result: CaseResult) -> None:
        self.done += 1
        self._passed += result.passed
        self._show()

    def _show(self) -> None:
        share, now = self.done / self._total, time.monotonic()
        text = f"[{'#' * int(share * 20):.<20}] {self.done}/{self._total}, "
        text += say(f"{self._passed} passed", f"通过 {self._passed}")
        if 0 < share < 1:
            minutes, seconds = divmod(round((now - self._began) * (1 - share) / share), 60)
            text += say(f", about {minutes}:{seconds:02} left", f", 约剩 {minutes}:{seconds:02}")
        if sys.stderr.isatty():
            console.status(text)
        elif int(share * 10) > self._tenths and now > self._logged + 1:
            self._tenths, self._logged = int(share * 10), now
            console.out(text, err=True)


def _one_line(text: str, limit: int = _SHOWN_CHARACTERS) -> str:
    return " ".join(text[:limit].split()) + ("…" if len(text) > limit else "")


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    lines = [[console.safe(_one_line(cell, 70)) for cell in row] for row in (head, *rows)]
    widths = [max(map(console.width_of, column)) for column in zip(*lines, strict=True)]
    console.out()
    for place, row in enumerate(lines):
        cells = (cell + " " * (width - console.width_of(cell)) for cell, width in zip(row, widths, strict=True))
        console.out("   ".join(cells).rstrip(), bold=not place)


def _show_failure(result: CaseResult, times: str) -> None:
    console.verdict(False, f"{result.id}{times}  {_one_line(result.question)}")
    rows = [
        (say("expected  ", "期望  "), wording.expected_of(result), "green"),
        (say("actual    ", "实际  "), wording.actual_of(result), None),
        (say("why       ", "原因  "), result.why, "red"),
    ]
    for title, lines, colour in rows:
        for place, line in enumerate(lines[:_LISTED]):
            lead = " " * console.width_of(title) if place else title
            console.line(console.styled(f"     {lead}", dim=True), console.styled(_one_line(line), fg=colour))


def _show_measures(reports: Sequence[Report], names: Sequence[str]) -> None:
    interval = say("95% interval", "95% 置信区间")
    head = [cell for name in names for cell in (name, interval, "")]
    rows = [
        [wording.label(name), *(cell for r in reports for cell in wording.figure(r.measures.get(name), name))]
        for name in wording.measured_in(*reports)
    ]
    _table([say("Measure", "指标"), *head], rows)
    tags = sorted({tag for report in reports for tag in report.tags})
    rows = [[tag, *(cell for report in reports for cell in wording.figure(report.tags.get(tag)))] for tag in tags]
    _table([say("Passed, by tag", "各标签通过率"), *head], rows if len(rows) > 1 else [])


def _show_totals(report: Report, name: str = "") -> None:
    console.out(f"\n{name}{wording.setting_of(report)}")
    for note in wording.notes(report):
        console.out(note, dim=True)
    for why, count in Counter(result.error for result in report.results if result.error).most_common(3):
        console.out(say(f"Provider error ({count}): ", f"服务出错（{count}）：") + _one_line(why), fg="yellow")
    if report.is_unfinished and report.errors < report.total:
        again = say(
            "Unless you use --fresh, the next run retries only those.", "不加 --fresh 再次运行，将只重试出错的用例。"
        )
        console.out(again, dim=True)
    console.out(wording.totals(report), bold=True)


def show_report(report: Report) -> None:
    tries = report.total // len(by_case(report.results))
    for failures in by_case(report.failures).values():
        _show_failure(failures[0], f" ({len(failures)}/{tries})" if tries > 1 else "")
    mixed = [cell for cell in report.confusion if cell.expected != cell.called][:_LISTED]
    _table(
        [say("Expected", "应调用"), say("Called instead", "实际调用"), say("Times", "次数")],
        [[wording.tool_name(cell.expected), wording.tool_name(cell.called), str(cell.count)] for cell in mixed],
    )
    _show_measures([report], [""])
    _show_totals(report)


def show_comparison(both: SuiteComparison) -> None:
    differing = [case for case in both.cases if case.first != case.second]
    _table(
        [say("Cases that differ", "有差异的用例"), *both.labels, ""],
        [[case.id, wording.outcome(case.first), wording.outcome(case.second), case.question] for case in differing],
    )
    _show_measures([both.first, both.second], both.labels)
    for name, report in zip(both.labels, (both.first, both.second), strict=True):
        _show_totals(report, name + say(": ", "："))
    console.out("\n" + "\n".join(wording.verdict(both)), bold=True)
