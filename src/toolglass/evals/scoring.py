"""An attempt held against its case."""

from collections.abc import Callable

from msgspec.structs import asdict

from toolglass.core.language import say
from toolglass.evals.attempt import Attempt, Made
from toolglass.evals.bfcl_rules import bfcl_mismatch
from toolglass.evals.harness import is_loops_own
from toolglass.evals.matching import mentions, mismatch
from toolglass.evals.suite import Case, EvalMode, Pattern
from toolglass.tools.toolkit import Toolkit

type Judge = Callable[[Pattern, Made], str]
"""Why a call to the right tool is wrong; empty if it is right."""


class CaseResult(Attempt, kw_only=True):
    """One try at one case. A measure is None where it does not apply."""

    id: str
    question: str
    trial: int = 1
    tags: list[str] = []
    passed: bool = False
    why: list[str] = []
    expected: list[Pattern] | None = None
    expected_answer: list[list[str]] = []
    right_tool: bool | None = None
    right_arguments: bool | None = None
    false_call: bool | None = None
    right_answer: bool | None = None
    choices: list[tuple[str, str]] = []
    """Pairs of the tool expected and the tool called. Either is empty for none."""


def score(case: Case, attempt: Attempt, tools: Toolkit, mode: EvalMode, trial: int = 1) -> CaseResult:
    result = CaseResult(id=case.id, question=case.question, trial=trial, tags=case.tags, **asdict(attempt))
    if mode != "plain" and case.calls is not None:
        result.expected = case.calls + (case.then if mode == "whole" else [])
    result.expected_answer = case.answer if mode != "choice" else []
    if attempt.error:
        return result
    if case.functions is not None:
        _score_bfcl(result, case)
    else:
        if mode != "plain":
            _score_calls(result, case, tools)
        if not (attempt.answer.strip() or (attempt.calls and mode == "choice")):
            result.why.append(say("the model gave no answer", "模型没有给出回答"))
    if result.expected_answer:
        lacking = [" / ".join(part) for part in case.answer if not any(mentions(attempt.answer, t) for t in part)]
        result.right_answer = not lacking
        result.why += [say(f"the answer lacks {part}", f"回答中没有 {part}") for part in lacking]
    result.passed = not result.why
    return result


def _score_bfcl(result: CaseResult, case: Case) -> None:
    expected, calls = case.calls or [], result.calls
    schemas = {function["name"]: function["parameters"] for function in reversed(case.functions or [])}

    def judge(pattern: Pattern, call: Made) -> str:
        return call.problem or bfcl_mismatch(pattern, call.arguments, schemas.get(call.tool, {}))

    if not expected and any(call.problem for call in calls):
        calls = []  # for BFCL, a reply that cannot be decoded holds no call
    claims: dict[int, int] = {}
    for wanted, pattern in enumerate(expected):  # first come, first served: BFCL does not backtrack
        if free := [place for place in _fitting(pattern, calls, judge) if place not in claims]:
            claims[free[0]] = wanted
    _settle(result, expected, calls, claims, judge, lambda _: False)


def _score_calls(result: CaseResult, case: Case, tools: Toolkit) -> None:
    def judge(pattern: Pattern, call: Made) -> str:
        tool = tools.get(call.tool)
        try:
            return call.problem or mismatch(
                pattern, tool.check(call.arguments).arguments if tool else call.arguments, tool
            )
        except Exception as error:  # a user's own validator may raise anything
            return str(error) or type(error).__name__

    def fits(patterns: list[Pattern], call: Made) -> bool:
        # A forbidden call is forbidden also when it is malformed.
        named = [pattern for pattern in patterns if pattern.tool == call.tool]
        return any(not (mismatch(p, call.arguments, tools.get(call.tool)) and judge(p, call)) for p in named)

    if (expected := result.expected) is not None:
        fitting = [_fitting(pattern, result.calls, judge) for pattern in expected]
        first_step = len(case.calls or ())
        begun = min((result.calls[place].round for places in fitting[:first_step] for place in places), default=0)
        fitting[first_step:] = [[p for p in places if result.calls[p].round > begun] for places in fitting[first_step:]]
        claims = _best_claims(fitting)
        got_right_in = {result.calls[place].tool: result.calls[place].round for place in sorted(claims)}

        def excused(call: Made) -> bool:
            put_right = not call.ok and call.round < got_right_in.get(call.tool, 0)
            return put_right or is_loops_own(call.tool, tools) or fits(case.may, call)

        _settle(result, expected, result.calls, claims, judge, excused)
    forbidden = [call for call in result.calls if fits(case.forbid, call)]
    result.why += [say(f"forbidden call: {call}", f"调用了禁止的工具：{call}") for call in forbidden]
    if case.forbid:
        result.false_call = bool(result.false_call or forbidden)


def _fitting(pattern: Pattern, calls: list[Made], judge: Judge) -> list[int]:
    return [place for place, call in enumerate(calls) if call.tool == pattern.tool and not judge(pattern, call)]


def _best_claims(fitting: list[list[int]]) -> dict[int, int]:
    """For as many calls as possible, the expectation that each meets: a loose one must not take a strict one's call."""
    claims: dict[int, int] = {}

    def claim(wanted: int, tried: set[int]) -> bool:
        for place in sorted(fitting[wanted], key=claims.__contains__):
            if place not in tried:
                tried.add(place)
                if place not in claims or claim(claims[place], tried):
                    claims[place] = wanted
                    return True
        return False

    for wanted in range(len(fitting)):
        claim(wanted, set())
    return claims


def _settle(
    result: CaseResult,
    expected: list[Pattern],
    calls: list[Made],
    claims: dict[int, int],
    judge: Judge,
    excused: Callable[[Made], bool],
) -> None:
    """Account for every expectation and call that found no partner."""
    spare = [call for place, call in enumerate(calls) if place not in claims]
    met, missed = set(claims.values()), []
    for wanted, pattern in enumerate(expected):
        near = next((call for call in spare if call.tool == pattern.tool), None)
        if wanted not in met and near is None:
            missed.append(pattern.tool)
            continue
        result.choices.append((pattern.tool, pattern.tool))
        if wanted not in met and near:
            spare.remove(near)
            why = judge(pattern, near) or say("called before the result that it needs", "在得到所需结果之前就调用了")
            result.why.append(f"{pattern.tool}{say(': ', '：')}{why}")
    surplus = [call.tool for call in spare if not excused(call)]
    for place in range(max(len(missed), len(surplus))):
        result.choices.append(("".join(missed[place : place + 1]), "".join(surplus[place : place + 1])))
    result.choices = result.choices or [("", "")]
    result.why += [say(f"did not call {name}", f"没有调用 {name}") for name in missed]
    result.why += [say(f"needless call to {name}", f"多余地调用了 {name}") for name in surplus]
    result.false_call = bool(surplus)
    if expected:
        result.right_tool = not (missed or surplus)
        result.right_arguments = len(met) == len(expected) if result.right_tool else None
