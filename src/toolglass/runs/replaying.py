"""A saved run as a regression test: the model's side is played back, and the tools really run."""

import copy
from collections.abc import Collection
from typing import Any, TypedDict, Unpack

from toolglass.agent.agent import Agent
from toolglass.agent.approval import PAUSE, Approver, Decision
from toolglass.core.blocking import wait_for
from toolglass.core.errors import ConfigError, ModelError
from toolglass.core.jsonio import Record, to_json
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, ToolCall
from toolglass.core.run import Run
from toolglass.core.steps import Observation
from toolglass.models.base import ChatModel, Listener, Request
from toolglass.runs.entry import Entry, Savable, as_entry
from toolglass.tools.toolkit import ToolSource

# How the loop reports a call that it never let finish. A replay must not be the first to run it.
_REFUSED = ("This call was refused", "此调用被拒绝")
_STOPPED = ("The call was cancelled", "调用已取消", "The call was not run", "此调用没有执行")
_LOOPS_OWN_TOOLS = ("read_result", "final_answer")
_SHOWN_BEFORE, _SHOWN = 60, 300


class Difference(Record):
    """The first place where a replay left the recording. With no `call_id`, it ended in another round."""

    round: int
    tool: str
    call_id: str
    arguments: dict[str, Any]
    expected: str
    actual: str

    def __str__(self) -> str:
        pairs = enumerate(zip(self.expected, self.actual, strict=False))
        first = next((at for at, (one, other) in pairs if one != other), min(len(self.expected), len(self.actual)))
        start = max(first - _SHOWN_BEFORE, 0)
        expected, actual = (
            "…" * (start > 0) + text[start : start + _SHOWN] + "…" * (len(text) > start + _SHOWN)
            for text in (self.expected, self.actual)
        )
        call = f" {self.tool} {to_json(self.arguments)[:_SHOWN]}" if self.call_id else ""
        return say(
            f"Round {self.round}:{call}\n  recorded: {expected}\n  now:      {actual}",
            f"第 {self.round} 轮：{call}\n  记录：{expected}\n  现在：{actual}",
        )


class ReplayOptions(TypedDict, total=False):
    ignore: Collection[str]
    """Tools whose results change anyway, such as a clock. They still run, and must succeed or fail as before."""
    approve: Approver | None
    """An approval in the recording does not carry over."""
    context: Any


def _was(observation: Observation, reports: tuple[str, ...]) -> bool:
    return not observation.ok and observation.text.removeprefix("Error: ").removeprefix("错误：").startswith(reports)


class _Playback(ChatModel):
    def __init__(self, recorded: Run, ignore: Collection[str]) -> None:
        self.name = recorded.model
        self.live = recorded
        """The run that is being made."""
        self.difference: Difference | None = None
        self._recorded, self._ignore = recorded, {ignore} if isinstance(ignore, str) else set(ignore)
        self._actions = {action.call_id: action for action in recorded.actions}
        self._results = {step.call_id: step for step in recorded.steps if isinstance(step, Observation)}
        self._compared = 0

    async def review(self, call: ToolCall) -> Decision:
        result = self._results.get(call.id)
        if self.compare() or result is None or _was(result, _STOPPED):
            return PAUSE
        return False if _was(result, _REFUSED) else self._actions[call.id].arguments  # a person may have edited them

    def _differs(self, old: Observation, new: Observation) -> bool:
        is_ours = old.tool.rstrip("_") in _LOOPS_OWN_TOOLS and old.tool not in self.live.setups[0].names
        if is_ours or _was(old, _REFUSED + _STOPPED):
            return False
        return old.ok != new.ok or (old.text != new.text and old.tool not in self._ignore)

    def compare(self) -> Difference | None:
        steps, self._compared = self.live.steps[self._compared :], len(self.live.steps)
        for new in steps:
            if isinstance(new, Observation) and (old := self._results.get(new.call_id)) and self._differs(old, new):
                arguments = self._actions[old.call_id].arguments
                found = Difference(old.round, old.tool, old.call_id, arguments, old.text, new.text)
                self.difference = self.difference or found
        return self.difference

    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        rounds, number = self._recorded.rounds, len(self.live.rounds)
        # Later replies were written for the recorded results, so they must not drive tools after a difference.
        if self.compare() or number > len(rounds):
            raise ModelError("The replay ends here.")
        reply = rounds[number - 1].reply
        message = AssistantMessage() if reply is None else copy.deepcopy(self._recorded.messages[reply])
        assert isinstance(message, AssistantMessage)
        return message


def _side(entry: Entry) -> Run:
    run = entry.side("react") or entry.runs[0]
    if all(round.reply is None for round in run.rounds):
        raise ConfigError(say("This run holds no reply of the model to replay.", "此记录中没有可回放的模型回复。"))
    return run


def _ending(run: Run) -> str:
    return say(f"ends in round {len(run.rounds)}", f"在第 {len(run.rounds)} 轮结束")


async def areplay(run: Savable, tools: ToolSource | Agent, **options: Unpack[ReplayOptions]) -> Difference | None:
    recorded = _side(as_entry(run))
    model = _Playback(recorded, options.get("ignore", ()))
    agent = copy.copy(tools) if isinstance(tools, Agent) else Agent(model, tools)
    agent.model, agent.review, agent.lang = model, model.review, recorded.lang
    agent.approve = options.get("approve", agent.approve)
    agent.max_rounds = max(len(recorded.rounds) + (-1 if recorded.stop_reason == "max_rounds" else 1), 1)
    asked = max((at for at, message in enumerate(recorded.messages) if message.role == "user"), default=0)
    history = recorded.messages[:asked]
    stream = agent.stream(recorded.question, mode=recorded.mode, history=history, context=options.get("context"))
    model.live = live = stream.run
    async with stream:
        async for _ in stream:
            pass
    if live.error_kind == "internal":
        raise ConfigError(live.error)
    if model.compare() or recorded.stop_reason != "answered" or recorded.output is not None:
        return model.difference
    if len(live.rounds) == len(recorded.rounds):
        return None
    actual = _ending(live) if live.stop_reason == "answered" else say("does not end there", "没有在那里结束")
    return Difference(min(len(live.rounds), len(recorded.rounds)), "", "", {}, _ending(recorded), actual)


def replay(run: Savable, tools: ToolSource | Agent, **options: Unpack[ReplayOptions]) -> Difference | None:
    """Make the recorded calls again, with no model. Returns the first result that differs, or None.

    Pass an agent in place of tools to use its tools, skills and limits. Its model is not asked.
    """
    return wait_for(areplay(run, tools, **options))
