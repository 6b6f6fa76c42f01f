"""Two models, two sets of tools, or one model with and without tools, on the same cases."""

from statistics import fmean
from typing import Literal, Unpack

from toolglass.core.blocking import wait_for
from toolglass.core.jsonio import Record
from toolglass.core.language import say
from toolglass.evals.intervals import Measure, difference, sign_test
from toolglass.evals.report import Report, by_case
from toolglass.evals.runner import EvalOptions, Subject, SuiteSource, as_suite, run_sides
from toolglass.evals.scoring import CaseResult
from toolglass.evals.suite import EvalMode

type Labels = tuple[str, str]


class CaseComparison(Record):
    """For each side, the share of tries that passed; None where the provider answered none."""

    id: str
    question: str
    first: float | None
    second: float | None

    @property
    def change(self) -> float | None:
        return None if self.first is None or self.second is None else self.second - self.first


class SuiteComparison(Record, kw_only=True):
    labels: Labels
    basis: Literal["passed", "right_answer"]
    """A plain model can call nothing, so it is compared by its answers alone."""
    first_better: int
    second_better: int
    same: int
    difference: Measure | None
    """The second side's rate less the first's, over the cases that both answered."""
    p_value: float
    cases: list[CaseComparison]
    first: Report
    second: Report

    def to_html(self) -> str:
        """A page that needs no other file and no network."""
        from toolglass.evals.page import comparison_page

        return comparison_page(self)


def compare(
    suite: SuiteSource,
    first: Subject,
    second: Subject,
    *,
    mode: EvalMode | None = None,
    labels: Labels | None = None,
    **options: Unpack[EvalOptions],
) -> SuiteComparison:
    """Pass `"plain"` as `second` for the first side's model without its tools."""
    return wait_for(acompare(suite, first, second, mode=mode, labels=labels, **options))


async def acompare(
    suite: SuiteSource,
    first: Subject,
    second: Subject,
    *,
    mode: EvalMode | None = None,
    labels: Labels | None = None,
    **options: Unpack[EvalOptions],
) -> SuiteComparison:
    sides: list[tuple[Subject, EvalMode | None]] = [(first, mode), (second, mode)]
    if second == "plain":
        sides, labels = [(first, "whole"), (first, "plain")], labels or ("ReAct", say("plain", "纯模型"))
    one, other = await run_sides(await as_suite(suite), sides, options)
    basis: Literal["passed", "right_answer"] = "right_answer" if other.mode == "plain" else "passed"

    def share(tries: list[CaseResult]) -> float | None:
        answered = [bool(getattr(result, basis)) for result in tries if not result.error]
        return fmean(answered) if answered else None

    others = by_case(other.results)
    cases = [
        CaseComparison(id, tries[0].question, share(tries), share(others[id]))
        for id, tries in by_case(one.results).items()
    ]
    changes = [case.change for case in cases if case.change is not None]
    losses, wins = sum(change < 0 for change in changes), sum(change > 0 for change in changes)
    return SuiteComparison(
        labels=labels or ((one.model, other.model) if one.model != other.model else ("A", "B")),
        basis=basis,
        first_better=losses,
        second_better=wins,
        same=len(changes) - wins - losses,
        difference=difference(changes) if changes else None,
        p_value=sign_test(wins, losses),
        cases=cases,
        first=one,
        second=other,
    )
