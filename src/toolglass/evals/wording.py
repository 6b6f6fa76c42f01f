"""A report in words, the same for the terminal and the page."""

from toolglass.core.language import say
from toolglass.evals.comparison import SuiteComparison
from toolglass.evals.intervals import Measure
from toolglass.evals.report import Report
from toolglass.evals.scoring import CaseResult

_LABELS = {
    "passed": ("Passed", "通过"),
    "right_tool": ("Right tool", "工具正确"),
    "right_arguments": ("Right arguments", "参数正确"),
    "false_call": ("False calls", "误调用"),
    "right_answer": ("Right answer", "回答正确"),
    "untraced_figures": ("Untraced figures", "无来源的数字"),
    "input_tokens": ("Input tokens a case", "每题输入 token"),
    "output_tokens": ("Output tokens a case", "每题输出 token"),
    "seconds": ("Seconds a case", "每题用时（秒）"),
}
_SIGNIFICANT = 0.05
_LISTED = 8


def label(name: str) -> str:
    return say(*_LABELS[name])


def measured_in(*reports: Report) -> list[str]:
    return [name for name in _LABELS if any(name in report.measures for report in reports)]


def is_rate(name: str) -> bool:
    return not name.endswith(("tokens", "seconds"))


def figure(measure: Measure | None, name: str = "passed") -> tuple[str, str, str]:
    """The value, its interval, and the count behind a rate."""
    if measure is None:
        return "–", "", ""
    form = ".0%" if is_rate(name) else ".2f" if name == "seconds" else ".0f"
    count = f"{measure.count:.0f}/{measure.of}" if is_rate(name) else ""
    # A mean without spread, as of one case, has no interval; "3–3" would claim certainty.
    interval = f"{measure.low:{form}}–{measure.high:{form}}" if measure.low < measure.high else "–"
    return f"{measure.value:{form}}", interval, count


def tool_name(name: str) -> str:
    return name or say("(no call)", "（不调用）")


def setting_of(report: Report) -> str:
    how = {
        "choice": say("first reply only; no tool ran", "只评第一次回复，未运行工具"),
        "whole": say("whole runs", "完整运行"),
        "plain": say("no tools", "不带工具"),
    }
    return f"{report.suite} · {report.model} · {how[report.mode]}"


def totals(report: Report) -> str:
    text = say(
        f"{report.passed}/{report.total} passed ({report.score:.1%})",
        f"通过 {report.passed}/{report.total}（{report.score:.1%}）",
    )
    errors = say(f"; provider errors: {report.errors}", f"；服务出错：{report.errors}")
    return text + errors if report.errors else text


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:_LISTED]) + (" …" if len(ids) > _LISTED else "")


def notes(report: Report) -> list[str]:
    resumed, skipped = report.resumed, len(report.skipped)
    fixed = sum(call.fixture for result in report.results for call in result.calls)
    possible = [
        (
            report.errors,
            "The measures leave out the provider errors: {}",
            "各项指标不含服务出错的用例：{}",
            f"{report.errors}",
        ),
        (report.flaky, "Both passed and failed: {}", "时对时错：{}", _some(report.flaky)),
        (skipped, "Left out, with nothing to score this way: {}", "此方式下无可评分项而略过：{}", f"{skipped}"),
        (resumed, "Results taken from an unfinished run: {}", "沿用上次未完成评测的结果：{}", f"{resumed}"),
        (
            fixed,
            "Calls answered by fixtures, not real tools: {}",
            "由固定数据（而非真实工具）应答的调用：{}",
            f"{fixed}",
        ),
    ]
    return [say(en, zh).format(detail) for applies, en, zh, detail in possible if applies]


def expected_of(result: CaseResult) -> list[str]:
    calls = [tool_name("")] if result.expected == [] else [str(pattern) for pattern in result.expected or ()]
    wanted = ", ".join(" / ".join(part) for part in result.expected_answer)
    return [*calls, say(f"answer has: {wanted}", f"回答包含：{wanted}")] if wanted else calls


def actual_of(result: CaseResult) -> list[str]:
    lines = []
    for call in result.calls:
        mark = say(" [fixture]", "［固定数据］") if call.fixture else ""
        lines.append(str(call) if call.result is None else f"{call} →{mark} {call.result}")
    if not (lines or result.expected is None or result.error):
        lines.append(tool_name(""))
    if result.answer.strip():
        lines.append(say("said: ", "回答：") + result.answer.strip())
    if result.untraced:
        lines.append(say("untraced: ", "无来源：") + _some(result.untraced))
    return lines


def verdict(both: SuiteComparison) -> list[str]:
    (first, second), change = both.labels, both.difference
    if change is None:
        return [say("No case was answered on both sides.", "没有双方都得到回复的用例。")]
    ahead, sign = (second, 1) if change.value >= 0 else (first, -1)
    low, high = sorted(round(100 * sign * end) for end in (change.low, change.high))
    points = round(abs(100 * change.value))
    gap = say(
        f"{ahead} leads by {points} points (95% interval {low} to {high}).",
        f"{ahead} 领先 {points} 个百分点（95% 置信区间 {low} 至 {high}）。",
    )
    chance = "p < 0.001" if both.p_value < 0.001 else f"p = {both.p_value:.3f}"
    if both.p_value < _SIGNIFICANT:
        gap += say(f" That is unlikely to be chance ({chance}).", f"这不太可能是偶然（{chance}）。")
    else:
        gap += say(f" That could be chance ({chance}); add cases.", f"这可能只是偶然（{chance}），请增加用例。")
    counts = say(
        f"Cases won: {first} {both.first_better}, {second} {both.second_better}, tied {both.same}.",
        f"胜出的用例：{first} {both.first_better} 个，{second} {both.second_better} 个，持平 {both.same} 个。",
    )
    basis = say(" Only answers are compared.", "只比较回答。") if both.basis == "right_answer" else ""
    return [counts + basis, gap if change.value else say("Neither side leads.", "双方不分高下。")]


def outcome(share: float | None) -> str:
    if share is None:
        return say("error", "出错")
    return {0.0: say("fail", "失败"), 1.0: say("pass", "通过")}.get(share, f"{share:.0%}")
