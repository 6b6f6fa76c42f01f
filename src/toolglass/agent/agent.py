"""A model with tools. It keeps no conversation state, so one agent can serve many callers at once."""

import asyncio
import inspect
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack, cast

from toolglass.agent.approval import Approver, Decision
from toolglass.agent.batch import Workbench
from toolglass.agent.history import mended
from toolglass.agent.loop import Loop, Plan
from toolglass.agent.recorder import Recorder
from toolglass.agent.repeats import identity
from toolglass.agent.results import LongResults
from toolglass.agent.stream import Stream
from toolglass.agent.toolbox import Toolbox
from toolglass.core.blocking import on_callers_thread, wait_for
from toolglass.core.errors import ConfigError, ModelError, ToolDefinitionError
from toolglass.core.language import Lang, lang_for, say, speaking
from toolglass.core.messages import AssistantMessage, Message, UserMessage
from toolglass.core.run import Comparison, Mode, Run
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Observation, Step
from toolglass.models.base import ChatModel, check_tool_choice
from toolglass.models.model import Model
from toolglass.models.wire import as_messages
from toolglass.skills.loading import Kits, SkillSources, load_skills
from toolglass.tools.toolkit import Toolkit, ToolSource

MAX_QUESTION_CHARACTERS = 2_000_000
type History = Iterable[Message | Mapping[str, Any]]
type OnStep = Callable[[Step], object]
type Decisions = bool | Mapping[str, Decision] | None


class ResumeOptions(TypedDict, total=False):
    context: Any
    """Your own values, for tools that take a `Context`."""
    timeout: float | None
    """Seconds for the whole run."""
    output: Any
    """The type of `run.output`."""


class RunOptions(ResumeOptions, total=False):
    history: History | None
    tool_choice: str | None
    """For the first round: auto, none, required, or a tool's name."""


class Agent:
    def __init__(
        self,
        model: ChatModel | str | None = None,
        tools: ToolSource = (),
        *,
        skills: SkillSources = (),
        workspace: str | os.PathLike[str] | None = None,
        allow_kits: Kits = (),
        pin_skills: bool | str | Iterable[str] = False,
        max_tools: int | None = 50,
        system: str | None = None,
        lang: Lang | None = None,
        approve: Approver | None = None,
        review: Approver | None = None,
        max_rounds: int = 10,
        tool_timeout: float | None = 30.0,
        tool_choice: str | None = None,
        output: Any = None,
    ) -> None:
        """`approve` is asked about calls that need approval. `review` is asked first, about every call.

        `workspace`, `allow_kits` and `pin_skills` are those of `load_skills`. A kit in `tools` is allowed too.
        With more than `max_tools` tools, the model gets a relevant few and a tool for finding more.
        """
        if lang not in (None, "zh", "en"):
            raise ConfigError(f'lang must be "zh" or "en", not {lang!r}.')
        if max_rounds < 1 or (tool_timeout is not None and tool_timeout <= 0):
            raise ConfigError("max_rounds and tool_timeout must be above 0.")
        if max_tools is not None and max_tools < 1:
            raise ConfigError("max_tools must be above 0, or None to send every tool.")
        self.model = model if isinstance(model, ChatModel) else Model(model)
        self.tools = Toolkit(() if tools is None else tools)
        self.max_tools = max_tools
        kits = [*_kits_among(tools), *([allow_kits] if isinstance(allow_kits, str | Toolkit) else allow_kits)]
        self.skills = load_skills(skills or (), workspace=workspace, allow_kits=kits, pin=pin_skills)
        self._check_tools()
        self.system, self.lang, self.approve, self.review = system or "", lang, approve, review
        self.max_rounds, self.tool_timeout, self.output = max_rounds, tool_timeout, output
        self.tool_choice = self._checked_choice(tool_choice)

    def _check_tools(self) -> None:
        functions = {tool.name: tool.function for tool in self.tools}
        for skill in self.skills:
            for tool in skill.tools:
                if functions.setdefault(tool.name, tool.function) != tool.function:
                    raise ToolDefinitionError(f"Duplicate tool name {tool.name!r}, in the skill {skill.name}.")
        for toolkit in (self.tools, *(skill.tools for skill in self.skills)):
            if self.max_tools is None or len(toolkit) <= self.max_tools:
                for tool in toolkit:
                    tool.schema  # noqa: B018 - a tool that cannot be described should fail here, not in a run
            else:
                from toolglass.agent.search.index import index_of

                index_of(tuple(toolkit))  # built now, so that no run holds up its event loop for it

    def _toolbox(self) -> Toolbox:
        return Toolbox(self.tools, self.system, self.skills, self.max_tools)

    def _checked_choice(self, choice: str | None) -> str | None:
        return choice if choice and self._toolbox().get(choice) else check_tool_choice(choice, self.tools)

    def run(self, question: str, *, on_step: OnStep | None = None, **options: Unpack[RunOptions]) -> Run:
        """Answer one question. Raises `ModelError`, holding the partial run, if the model gives no usable reply."""
        return wait_for(self.arun(question, on_step=on_step, **options))

    async def arun(self, question: str, *, on_step: OnStep | None = None, **options: Unpack[RunOptions]) -> Run:
        return await _result(self._new_loop(question, "react", options), on_step)

    def stream(self, question: str, *, mode: Mode = "react", **options: Unpack[RunOptions]) -> Stream:
        """The run's events as they happen. In plain mode the model gets no tools."""
        return Stream(self._new_loop(question, mode, options))

    def compare(self, question: str, *, after: Comparison | None = None, **options: Unpack[RunOptions]) -> Comparison:
        """Ask the bare model and the model with tools at once. A side that fails has its `error` set.

        With `after`, each side continues its own half of that earlier comparison.
        """
        return wait_for(self.acompare(question, after=after, **options))

    async def acompare(
        self, question: str, *, after: Comparison | None = None, **options: Unpack[RunOptions]
    ) -> Comparison:
        shared = as_messages(options.get("history") or ())
        plain = self._new_loop(question, "plain", {**options, "history": after.plain.messages if after else shared})
        react = self._new_loop(question, "react", {**options, "history": after.react.messages if after else shared})
        await asyncio.gather(plain.play(), react.play())
        for side in (plain, react):
            if side.failure and not isinstance(side.failure, ModelError):
                raise side.failure
        return Comparison(plain.run, react.run)

    def resume(
        self, run: Run, decisions: Decisions = None, *, on_step: OnStep | None = None, **options: Unpack[ResumeOptions]
    ) -> Run:
        """Go on with a paused run, in this process or another. The run that you pass is left as it is.

        `decisions` is True or False for the call that paused it, or a decision for each call id. Any other call that
        needs approval goes to `approve`.
        """
        return wait_for(self.aresume(run, decisions, on_step=on_step, **options))

    async def aresume(
        self, run: Run, decisions: Decisions = None, *, on_step: OnStep | None = None, **options: Unpack[ResumeOptions]
    ) -> Run:
        if run.stop_reason != "paused" or not run.pending:
            raise ConfigError(f"Only a paused run can be resumed, and this one is {run.stop_reason}.")
        decided: dict[str, Decision]
        decided = {run.pending[0].id: decisions} if isinstance(decisions, bool) else dict(decisions or {})
        if unknown := decided.keys() - {call.id for call in run.pending}:
            raise ConfigError(f"{min(unknown)!r} is not the id of a call in run.pending.")
        lists: dict[str, Any] = {name: list(getattr(run, name)) for name in ("steps", "messages", "rounds", "setups")}
        loop = self._loop(replace(run, stop_reason="interrupted", **lists), cast("RunOptions", options), decided)
        return await _result(loop, on_step)

    def _new_loop(self, question: str, mode: Mode, options: RunOptions) -> Loop:
        if not isinstance(question, str):
            raise ConfigError("The question must be text. Pass earlier messages as history=.")
        if mode not in ("plain", "react"):
            raise ConfigError(f'mode must be "plain" or "react", not {mode!r}.')
        lang = self.lang or lang_for(question)
        with speaking(lang):
            question = checked_question(question)
            history = mended(as_messages(options.get("history") or ()))
        run = Run(
            id=os.urandom(8).hex(),
            question=question,
            mode=mode,
            model=self.model.name,
            lang=lang,
            started_at=time.time(),
            messages=[*(_without_calls(history) if mode == "plain" else history), UserMessage(question)],
        )
        return self._loop(run, options, {})

    def _loop(self, run: Run, options: RunOptions, decided: dict[str, Decision]) -> Loop:
        if unknown := options.keys() - RunOptions.__optional_keys__:
            raise TypeError(f"Unknown option {min(unknown)!r}. Use {', '.join(sorted(RunOptions.__optional_keys__))}.")
        react = run.mode == "react"
        choice = self._checked_choice(options.get("tool_choice", self.tool_choice))
        toolbox = self._toolbox() if react else Toolbox(Toolkit(), self.system)
        toolbox.recall(run.messages, run.question)
        if choice and (forced := toolbox.get(choice)):
            toolbox.add(forced)
        bench = Workbench(
            Recorder(run),
            toolbox,
            LongResults(self.model.context_window, toolbox.free_name("read_result")),
            self.tool_timeout,
            self.approve,
            self.review,
            options.get("context"),
            {message.tool_call_id for message in run.messages if message.role == "tool"},
            decided,
        )
        _recall(run, bench)
        output = options.get("output", self.output)
        plan = Plan(self.model, self.max_rounds, options.get("timeout"), *((choice, output) if react else (None, None)))
        return Loop(plan, bench)


def _kits_among(tools: ToolSource) -> list[Toolkit]:
    return [
        kit for kit in (tools if isinstance(tools, list | tuple) else [tools]) if isinstance(kit, Toolkit) and kit.name
    ]


def checked_question(question: str) -> str:
    if not question.strip():
        raise ConfigError(say("The question is empty. Type one first.", "问题是空的，请先输入问题。"))
    if len(question) > MAX_QUESTION_CHARACTERS:
        limit = f"{MAX_QUESTION_CHARACTERS:,}"
        raise ConfigError(say(f"The question is longer than {limit} characters.", f"问题超过了 {limit} 个字符。"))
    return clean_text(question)


def _without_calls(history: list[Message]) -> list[Message]:
    """The bare model must not learn anything from tools, even through its history."""
    return [m for m in history if m.role != "tool" and not (isinstance(m, AssistantMessage) and m.tool_calls)]


def _recall(run: Run, bench: Workbench) -> None:
    """Restore what a resumed run knew before its pause."""
    arguments = {action.call_id: action.arguments for action in run.actions}
    for step in run.steps:
        if isinstance(step, Observation):
            bench.results.for_model(step.call_id, step.text)
            if step.uncertain:
                bench.uncertain.add(identity(step.tool, arguments[step.call_id]))


async def _result(loop: Loop, on_step: OnStep | None) -> Run:
    if on_step is None:
        await loop.play()
    else:
        async with Stream(loop) as events:
            async for event in events:
                if event.type == "step" and inspect.isawaitable(
                    later := await on_callers_thread(partial(on_step, event.step))
                ):
                    await later
    if loop.failure:
        raise loop.failure
    return loop.run
