"""The results of a suite, summed up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from toolglass.core.jsonio import Record
from toolglass.core.language import say
from toolglass.evals.intervals import Measure, mean, rate
from toolglass.evals.scoring import CaseResult
from toolglass.evals.suite import EvalMode
from toolglass.runs.masking import masked

_RATES = ("passed", "right_tool", "right_arguments", "false_call", "right_answer")
_LASTING_ERRORS = ("request", "filtered", "context")
_MEANS: dict[str, Callable[[CaseResult], float]] = {
    "input_tokens": lambda result: result.usage.input_tokens,
    "output_tokens": lambda result: result.usage.output_tokens,
    "seconds": lambda result: result.seconds,
}


class Confusion(Record):
    """How often one tool was called where another was expected. A name is empty for no call."""

    expected: str
    called: str
    count: int


class Report(Record, kw_only=True):
    suite: str
    model: str
    mode: EvalMode
    total: int
    passed: int
    failed: int
    errors: int
    """Tries that the provider did not answer."""
    score: float
    """`passed / total`. An error is no pass, so an outage cannot satisfy a threshold."""
    measures: dict[str, Measure]
    """Over the tries that were answered."""
    tags: dict[str, Measure]
    confusion: list[Confusion]
    flaky: list[str]
    """Cases that both passed and failed."""
    skipped: list[str]
    """Cases with nothing to score in this mode."""
    resumed: int
    results: list[CaseResult]

    @property
    def failures(self) -> list[CaseResult]:
        return [result for result in self.results if not (result.passed or result.error)]

    @property
    def is_unfinished(self) -> bool:
        """Some errors may go away if their cases are tried again."""
        return any(result.error and result.error_kind not in _LASTING_ERRORS for result in self.results)

    def __repr__(self) -> str:
        return f"<Report {self.suite} on {self.model}: {self.passed}/{self.total} passed, {self.errors} errors>"

    def to_html(self) -> str:
        """A page that needs no other file and no network."""
        from toolglass.evals.page import report_page

        return report_page(self)

    def require(self, min_score: float = 1.0) -> None:
        """For tests: raise `AssertionError`, listing what went wrong, if the score is lower than this."""
        __tracebackhide__ = True
        if not self.score >= min_score:
            lines = [f"{r.id}: {r.question} -> {r.error or '; '.join(r.why)}" for r in self.results if not r.passed]
            raise AssertionError("\n".join([self.shortfall(min_score), *lines]))

    def shortfall(self, min_score: float) -> str:
        return say(
            f"{self.passed} of {self.total} passed ({self.score:.1%}), which is below {min_score:.1%}.",
            f"{self.total} 项中通过 {self.passed} 项（{self.score:.1%}），低于 {min_score:.1%}。",
        )


def by_case(results: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    cases = defaultdict(list)
    for result in results:
        cases[result.id].append(result)
    return dict(cases)


def _rate(results: list[CaseResult], name: str) -> Measure:
    return rate(sum(getattr(result, name) for result in results), len(results), len(by_case(results)))


def _measures(answered: list[CaseResult]) -> dict[str, Measure]:
    measures = {}
    for name in _RATES:
        if measured := [result for result in answered if getattr(result, name) is not None]:
            measures[name] = _rate(measured, name)
    if stating := [result for result in answered if result.figures]:
        untraced, figures = sum(len(r.untraced) for r in stating), sum(r.figures for r in stating)
        measures["untraced_figures"] = rate(untraced, figures, len(by_case(stating)))
    cases = by_case(answered).values()
    for name, read in _MEANS.items():
        if any(map(read, answered)):  # some servers report no usage
            measures[name] = mean([read(result) for result in tries] for tries in cases)
    return measures


def summed_up(
    suite: str, model: str, mode: EvalMode, results: list[CaseResult], skipped: list[str], resumed: int
) -> Report:
    answered = [result for result in results if not result.error]
    passed, tagged = sum(result.passed for result in results), defaultdict(list)
    for result in answered:
        for tag in result.tags:
            tagged[tag].append(result)
    choices = Counter(choice for result in answered for choice in result.choices)
    report = Report(
        suite=suite,
        model=model,
        mode=mode,
        total=len(results),
        passed=passed,
        failed=len(answered) - passed,
        errors=len(results) - len(answered),
        score=passed / len(results),
        measures=_measures(answered),
        tags={tag: _rate(tagged[tag], "passed") for tag in sorted(tagged)},
        confusion=[Confusion(*choice, count) for choice, count in choices.most_common()],
        flaky=[id for id, tries in by_case(answered).items() if len({result.passed for result in tries}) > 1],
        skipped=skipped,
        resumed=resumed,
        results=results,
    )
    return masked(report)
