"""Putting one case to a model, and noting what it did."""

import time
from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from toolglass.agent.agent import Agent
from toolglass.core.errors import ModelError
from toolglass.core.jsonio import Record
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Usage, UserMessage
from toolglass.core.run import Run, Setup
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Observation
from toolglass.evals.harness import changed, guarded
from toolglass.evals.suite import Case, Fixture, Pattern
from toolglass.models.base import ChatModel, Listener, Request
from toolglass.tools.tool import AnyTool

_MODELS_OWN_FAULTS = ("no_answer", "repetition")
_KEPT_OF_RESULT = 500


class Made(Record, omit_defaults=True):
    """A call that the model made."""

    tool: str
    arguments: dict[str, Any]
    problem: str | None = None
    """Why its arguments could not be read."""
    result: str | None = None
    """The beginning of its result, in a whole run."""
    ok: bool = True
    fixture: bool = False
    """The result came from the suite, not from the tool."""
    round: int = 1

    def __str__(self) -> str:
        return str(Pattern(self.tool, self.arguments))


class Attempt(Record, kw_only=True):
    calls: list[Made] = []
    answer: str = ""
    figures: int = 0
    untraced: list[str] = []
    """Figures in the answer that came from neither the question nor a tool."""
    usage: Usage = msgspec.field(default_factory=Usage)
    seconds: float = 0.0
    error: str | None = None
    """Why the provider gave no reply. Such an attempt says nothing about the model."""
    error_kind: str | None = None


class _Chosen(Exception):
    """Ends a run at its first reply."""

    def __init__(self, reply: AssistantMessage) -> None:
        self.reply = reply


class _FirstReplyOnly(ChatModel):
    """The agent builds its request as always, but never hears of a call, so nothing can run."""

    def __init__(self, model: ChatModel) -> None:
        self._model, self.name, self.context_window = model, model.name, model.context_window

    def setup(self, system: str, tools: Sequence[AnyTool], tool_choice: str | None = None) -> Setup:
        return self._model.setup(system, tools, tool_choice)

    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        raise _Chosen(await self._model.reply(request, Listener()))


def _filtered() -> ModelError:
    return ModelError(
        say("The provider's content filter stopped the reply.", "回复被服务商的内容过滤拦截。"), "filtered"
    )


def _note_failure(attempt: Attempt, error: ModelError) -> None:
    if error.kind not in _MODELS_OWN_FAULTS:
        attempt.error, attempt.error_kind = str(error), error.kind


async def first_reply(case: Case, agent: Agent, *, bare: bool) -> Attempt:
    """What the model chooses to do. If `bare`, it gets the tools and none of the agent's instructions."""
    attempt, began = Attempt(), time.perf_counter()
    try:
        if bare:
            reply = await agent.model.bind_tools(agent.tools).ainvoke([*case.history, UserMessage(case.question)])
        else:
            reply = await _reply_within(agent, case)
        if reply.finish_reason in ("content_filter", "sensitive"):
            raise _filtered()
        attempt.calls = [Made(call.name, call.arguments, call.problem) for call in reply.tool_calls]
        attempt.answer, attempt.usage = clean_text(reply.content), reply.usage or Usage()
    except ModelError as error:
        _note_failure(attempt, error)
    attempt.seconds = time.perf_counter() - began
    return attempt


async def _reply_within(agent: Agent, case: Case) -> AssistantMessage:
    try:
        run = await changed(agent, model=_FirstReplyOnly(agent.model)).arun(case.question, history=case.history)
    except _Chosen as chosen:
        return chosen.reply
    return AssistantMessage(run.answer)  # a subclass may answer without its model


async def whole_run(case: Case, agent: Agent, fixtures: list[Fixture], allow: Collection[str]) -> Attempt:
    try:
        run = await guarded(agent, fixtures, allow).arun(case.question, history=case.history)
    except ModelError as error:
        if error.run is None:
            raise
        run = error.run
    return _from_run(run, {fixture.call.tool for fixture in fixtures})


async def plain_run(case: Case, agent: Agent) -> Attempt:
    async with agent.stream(case.question, mode="plain", history=case.history) as events:
        async for _ in events:
            pass
    return _from_run(events.run, ())


def _from_run(run: Run, fixed: Collection[str]) -> Attempt:
    attempt = Attempt(answer=run.answer, usage=run.usage, seconds=run.duration)
    seen = {step.call_id: step for step in run.steps if isinstance(step, Observation)}
    problems = {c.id: c.problem for m in run.messages if isinstance(m, AssistantMessage) for c in m.tool_calls}
    for action in run.actions:
        made = Made(action.tool, action.arguments, problems.get(action.call_id), fixture=action.tool in fixed)
        if observation := seen.get(action.call_id):
            made.result, made.ok = observation.text[:_KEPT_OF_RESULT], observation.ok
        made.round = action.round
        attempt.calls.append(made)
    attempt.figures = len(run.provenance)
    attempt.untraced = [figure.text for figure in run.provenance if figure.source is None]
    if run.stop_reason == "filtered":
        _note_failure(attempt, _filtered())
    elif run.error and run.error_kind not in _MODELS_OWN_FAULTS:
        attempt.error, attempt.error_kind = run.error, run.error_kind
    return attempt
