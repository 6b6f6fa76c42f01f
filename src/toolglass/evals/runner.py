"""Running a suite: a few cases at a time, and only those that an interrupted run had not finished."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import partial
from os import PathLike
from typing import TypedDict, Unpack, get_args

from msgspec.structs import replace

from toolglass.agent.agent import Agent
from toolglass.builtin.sources import beside_basic, load_tools
from toolglass.core.blocking import on_callers_thread, wait_for
from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.threads import in_thread
from toolglass.evals.attempt import Attempt, first_reply, plain_run, whole_run
from toolglass.evals.bfcl import bfcl_tools
from toolglass.evals.fit import check_fit
from toolglass.evals.harness import changed, reachable_tools
from toolglass.evals.journal import Journal, digest, fingerprint
from toolglass.evals.loader import load_suite
from toolglass.evals.report import Report, summed_up
from toolglass.evals.scoring import CaseResult, score
from toolglass.evals.suite import Case, EvalMode, Suite
from toolglass.models.base import ChatModel, Listener
from toolglass.models.model import Model
from toolglass.tools.toolkit import Toolkit

type SuiteSource = Suite | str | PathLike[str]
type Subject = Agent | ChatModel | str | None
_CONCURRENCY = 4
_HOPELESS = ("key", "billing", "network", "tls", "engine")
_HOPELESS_IN_A_ROW = 8


class EvalOptions(TypedDict, total=False):
    limit: int | None
    """Score a sample of this many cases, chosen by `seed`."""
    seed: int
    repeat: int
    concurrency: int | None
    allow: Collection[str]
    """Tools that may run although they are not read-only."""
    resume: bool
    """Keep each result until the evaluation is complete, and use those that an unfinished one left."""
    on_start: Callable[[int], object]
    """Told the number of tries to come."""
    on_result: Callable[[CaseResult], object]
    listener: Listener
    """Hears the embedded model load."""


def evaluate(
    suite: SuiteSource, subject: Subject = None, *, mode: EvalMode | None = None, **options: Unpack[EvalOptions]
) -> Report:
    """Score an agent, or a model with the suite's tools. `mode` overrides the suite's own."""
    return wait_for(aevaluate(suite, subject, mode=mode, **options))


async def aevaluate(
    suite: SuiteSource, subject: Subject = None, *, mode: EvalMode | None = None, **options: Unpack[EvalOptions]
) -> Report:
    return (await run_sides(await as_suite(suite), [(subject, mode)], options))[0]


async def as_suite(source: SuiteSource) -> Suite:
    return source if isinstance(source, Suite) else await in_thread(partial(load_suite, source))


async def run_sides(
    suite: Suite, sides: Sequence[tuple[Subject, EvalMode | None]], options: EvalOptions
) -> list[Report]:
    """Score each side on the same cases, one after the other."""
    if unknown := options.keys() - EvalOptions.__optional_keys__:
        raise TypeError(f"Unknown option {min(unknown)!r}. Use {', '.join(sorted(EvalOptions.__optional_keys__))}.")
    for name in ("limit", "repeat", "concurrency"):
        if isinstance(number := options.get(name), int) and number < 1:
            raise ConfigError(say(f"{name} must be at least 1.", f"{name} 至少为 1。"))
    modes = [_checked_mode(suite, mode or suite.mode) for _, mode in sides]
    skipped = {case.id: None for case in suite.cases if not all(map(case.is_scored_in, modes))}
    suite = suite.only(lambda case: case.id not in skipped).sample(options.get("limit"), options.get("seed", 0))
    if not suite.cases:
        raise ConfigError(
            say(
                "No case can be scored this way. Answers need whole runs, and a plain model needs cases with answers.",
                "没有可按此方式评分的用例。检查回答需要完整运行（whole）；评测裸模型需要带 answer 的用例。",
            )
        )
    suite = replace(suite, allow=sorted({*suite.allow, *options.get("allow", ())}))
    journal = await in_thread(Journal) if options.get("resume") else None
    runs = [
        await in_thread(partial(_Side, suite, subject, mode, options, journal, place))
        for place, ((subject, _), mode) in enumerate(zip(sides, modes, strict=True))
    ]
    if on_start := options.get("on_start"):
        await on_callers_thread(partial(on_start, len(runs) * len(suite.cases) * options.get("repeat", 1)))
    reports = [await side.report(list(skipped)) for side in runs]
    if journal and not any(report.is_unfinished for report in reports):
        await in_thread(journal.clear)
    return reports


def _checked_mode(suite: Suite, mode: EvalMode) -> EvalMode:
    if mode not in get_args(EvalMode):
        raise ConfigError(f'mode must be "choice", "whole" or "plain", not {mode!r}.')
    if suite.is_bfcl and mode != "choice":
        raise ConfigError(
            say("BFCL's functions cannot run, so only the choice is scored.", "BFCL 的函数无法运行，只能评测工具选择。")
        )
    return mode


def _agent_for(subject: Subject, suite: Suite) -> Agent:
    if isinstance(subject, Agent):
        return changed(subject, system=subject.system or suite.system)
    tools = Toolkit() if suite.is_bfcl else beside_basic(Toolkit(map(load_tools, suite.tools)))
    return Agent(subject, tools, system=suite.system)


class _Side:
    def __init__(
        self, suite: Suite, subject: Subject, mode: EvalMode, options: EvalOptions, journal: Journal | None, place: int
    ) -> None:
        self._suite, self._mode, self._options, self._journal, self._place = suite, mode, options, journal, place
        self._agent = _agent_for(subject, suite)
        self._tools = reachable_tools(self._agent)
        self._bare = suite.is_bfcl and not isinstance(subject, Agent)  # the leaderboard sends no system prompt
        if mode != "plain" and not suite.is_bfcl:
            check_fit(suite, self._tools)
        self._fingerprint, self._resumed = "", 0
        self._hopeless: list[Attempt] = []

    async def report(self, skipped: list[str]) -> Report:
        suite, model, options = self._suite, self._agent.model, self._options
        await model.ready(options.get("listener") or Listener())
        if self._journal:
            subject = await in_thread(partial(fingerprint, self._agent))
            self._fingerprint = digest(subject, self._place, self._mode, self._bare, suite.allow, suite.fixtures)
        tries = [(case, trial) for case in suite.cases for trial in range(1, options.get("repeat", 1) + 1)]
        waiting, results = enumerate(tries), dict[int, CaseResult]()

        async def work() -> None:
            for place, (case, trial) in waiting:
                results[place] = result = await self._try(case, trial)
                if on_result := options.get("on_result"):
                    await on_callers_thread(partial(on_result, result))

        # The embedded engine answers one request at a time, and a queue would spoil the timings.
        width = options.get("concurrency") or (1 if isinstance(model, Model) and model.engine else _CONCURRENCY)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in tries[:width]:
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        ordered = [results[place] for place in range(len(tries))]
        return await in_thread(partial(summed_up, suite.name, model.name, self._mode, ordered, skipped, self._resumed))

    async def _try(self, case: Case, trial: int) -> CaseResult:
        agent, journal, key = self._agent, self._journal, digest(self._fingerprint, case, trial)
        if case.functions is not None:
            agent = changed(agent, tools=await in_thread(partial(bfcl_tools, case.functions)))
        if journal and (attempt := await in_thread(partial(journal.recall, key))):
            self._resumed += 1
        else:
            attempt = await self._attempt(case, agent)
            if journal and not attempt.error:
                await in_thread(partial(journal.keep, key, attempt))
        return await in_thread(partial(score, case, attempt, self._tools, self._mode, trial))

    async def _attempt(self, case: Case, agent: Agent) -> Attempt:
        if len(self._hopeless) >= _HOPELESS_IN_A_ROW:
            last = self._hopeless[-1]
            why = say(f"Not tried, after repeated errors: {last.error}", f"因连续出错而未尝试：{last.error}")
            return Attempt(error=why, error_kind=last.error_kind)
        if self._mode == "choice":
            attempt = await first_reply(case, agent, bare=self._bare)
        elif self._mode == "plain":
            attempt = await plain_run(case, agent)
        else:
            attempt = await whole_run(case, agent, case.fixtures + self._suite.fixtures, self._suite.allow)
        self._hopeless = [*self._hopeless, attempt] if attempt.error_kind in _HOPELESS else []
        return attempt
