"""Measure whether a model calls tools properly.

    from toolglass import Model
    from toolglass.evals import evaluate

    report = evaluate("basic", Model("local"), limit=20, seed=1, resume=True)   # bundled; or a YAML or BFCL file
    report.passed, report.total, report.errors, report.measures["right_tool"], report.tags["zh"]
    for result in report.results:
        result.id, result.passed, result.why, result.expected, result.calls, result.answer, result.seconds

The subject is an `Agent` or any `ChatModel`. By default only the first reply is scored and no tool runs;
`mode="whole"` runs to the answer, and `mode="plain"` asks without tools. The same `limit` and `seed` give the same
cases, and a larger limit adds to them. `on_result=` hears each result as it comes. To choose cases yourself:
`load_suite("basic").only(lambda case: "zh" in case.tags)`.
"""

from typing import TYPE_CHECKING

from toolglass.core.lazy import lazy_exports

if TYPE_CHECKING:
    from toolglass.evals.comparison import CaseComparison as CaseComparison
    from toolglass.evals.comparison import SuiteComparison as SuiteComparison
    from toolglass.evals.comparison import acompare as acompare
    from toolglass.evals.comparison import compare as compare
    from toolglass.evals.from_run import case_from_run as case_from_run
    from toolglass.evals.lint import Finding as Finding
    from toolglass.evals.lint import ToolsCheck as ToolsCheck
    from toolglass.evals.lint import check_tools as check_tools
    from toolglass.evals.loader import load_suite as load_suite
    from toolglass.evals.report import Report as Report
    from toolglass.evals.runner import aevaluate as aevaluate
    from toolglass.evals.runner import evaluate as evaluate
    from toolglass.evals.scoring import CaseResult as CaseResult
    from toolglass.evals.suite import Case as Case
    from toolglass.evals.suite import Suite as Suite
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "comparison": "CaseComparison SuiteComparison acompare compare",
            "from_run": "case_from_run",
            "lint": "Finding ToolsCheck check_tools",
            "loader": "load_suite",
            "report": "Report",
            "runner": "aevaluate evaluate",
            "scoring": "CaseResult",
            "suite": "Case Suite",
        },
    )
