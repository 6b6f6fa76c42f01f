"""The calls of one reply: when each may start, and their results in the order of the calls."""

import asyncio
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from toolglass.agent.approval import PAUSE, Approver, Decision, ask
from toolglass.agent.call import Call
from toolglass.agent.recorder import Recorder
from toolglass.agent.repeats import identity
from toolglass.agent.results import LongResults
from toolglass.agent.toolbox import Toolbox
from toolglass.core.events import ApprovalNeeded, Decided, ResultReady
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.messages import ToolCall, ToolMessage
from toolglass.core.steps import Action
from toolglass.models.calls import new_call_id
from toolglass.tools.context import Context
from toolglass.tools.outcome import failed, raised

_UNWIND_SECONDS = 1.0
# Notes on a pending call, so that a pause loses nothing. They never go to a provider.
_EDITED, _IN_REVIEW = "edited", "in_review"


@dataclass(slots=True)
class Workbench:
    """What the batches of one run share."""

    recorder: Recorder
    toolbox: Toolbox
    results: LongResults
    tool_timeout: float | None
    approve: Approver | None
    review: Approver | None
    context: Any
    call_ids: set[str]
    decided: dict[str, Decision] = field(default_factory=dict)
    """Decisions that came with `resume`, by call id."""
    uncertain: set[tuple[str, bytes]] = field(default_factory=set)
    state: dict[Any, Any] = field(default_factory=dict)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    """Every tool that is still running or unwinding, including those given up in earlier rounds."""


class Batch:
    def __init__(self, bench: Workbench, round: int, *, may_start_early: bool) -> None:
        self._bench, self._round = bench, round
        self._may_start_early = may_start_early and bench.review is None
        self._early: list[Call] = []
        self._heard = 0
        self._ids: set[str] = set()
        self._reported = 0
        self._action_at: dict[str, int] = {}
        self._paused_in_review = False
        self._changed = asyncio.Event()
        self.calls: list[Call] = []
        self.is_open = False
        """The reply has calls, and they have not been turned down."""

    def _prepare(self, request: ToolCall) -> Call:
        if not request.id or request.id in self._ids or request.id in self._bench.call_ids:
            request.id = new_call_id()
        self._ids.add(request.id)
        call = Call(request, self._bench.recorder.now, self._settled)
        call.look_up(self._bench.toolbox)
        return call

    def hear(self, request: ToolCall) -> None:
        """A call is complete while the reply streams on. Start it if it, and all before it, are harmless."""
        self._heard += 1
        tool = self._bench.toolbox.get(request.name)
        harmless = tool and tool.read_only and not tool.needs_approval and not tool.sequential
        if harmless and self._may_start_early and len(self._early) == self._heard - 1:
            self._early.append(call := self._prepare(request))
            if call.checked:
                self._start(call)

    def withdraw(self, keep: int = 0) -> None:
        """Forget the early calls of an attempt that failed."""
        for call in self._early[keep:]:
            self._ids.discard(call.request.id)
            call.give_up("")
        del self._early[keep:]
        self._heard = keep

    def accept(self, requests: list[ToolCall]) -> None:
        """The reply is complete, and these are its calls."""
        same = 0
        while same < min(len(requests), len(self._early)) and requests[same] is self._early[same].request:
            same += 1
        self.withdraw(keep=same)
        self.calls, self._early = [*self._early, *map(self._prepare, requests[same:])], []
        for place, call in enumerate(self.calls):
            call.place = place
        self._bench.call_ids |= self._ids
        self._bench.results.sharers = max(len(self.calls), 1)

    def take_up(self, pending: list[ToolCall]) -> None:
        """Go on with the calls that a paused run left. Their steps are there already."""
        self._bench.call_ids -= {request.id for request in pending}
        self.accept(pending)
        steps = self._bench.recorder.run.steps
        self._action_at = {step.call_id: at for at, step in enumerate(steps) if isinstance(step, Action)}
        for call in self.calls:
            call.edited = _EDITED in call.request.extra

    def show(self) -> None:
        self.is_open = bool(self.calls)
        for call in self.calls:
            self._action_at[call.request.id] = len(self._bench.recorder.run.steps)
            self._bench.recorder.add(call.action(self._round))
        for call in self.calls:
            if call.outcome:  # an early call
                self._settled(call)

    async def run(self) -> bool:
        """Run every call to its result. Returns False if an approver paused the run."""
        for place, call in enumerate(self.calls):
            if call.task:
                continue
            if call.tool is None:  # an earlier call may have brought it
                await self._results_before(place)
                call.look_up(self._bench.toolbox)
            alone = bool(call.tool and call.tool.sequential)
            if alone:
                await self._results_before(place)
            if not await self._clear(call):
                await self._results_before(place)
                return False
            if call.problem:
                call.settle(call.problem)
            else:
                self._start(call)
            if alone:
                await self._results_before(place + 1)
        await self._results_before(len(self.calls))
        return True

    async def _results_before(self, place: int) -> None:
        while self._reported < place:
            self._changed.clear()
            await self._changed.wait()

    async def _clear(self, call: Call) -> bool:
        """Get the call reviewed and approved, or give it a `problem`. Returns False to pause."""
        bench, tool = self._bench, call.tool
        if tool is None or call.problem:
            return True
        if bench.uncertain and identity(tool.name, call.arguments) in bench.uncertain:
            call.problem = failed(
                say(
                    "Refused: the outcome of an identical earlier call is unknown, and a repeat could do it twice.",
                    "已拒绝：之前一次相同调用的结果未知，重复调用可能导致执行两次。",
                )
            )
            return True
        # A decision that comes with `resume` answers whoever paused. As ever, a review is no approval.
        decided = call.request.id in bench.decided
        if decided and _IN_REVIEW not in call.request.extra:
            return self._apply(call, bench.decided.pop(call.request.id))
        if decided or bench.review:
            decision = (
                await self._ask(bench.review, call, required=False)
                if bench.review and not decided
                else bench.decided.pop(call.request.id)
            )
            if not self._apply(call, decision):
                self._paused_in_review = True
                return False
        try:
            # Asked only now, since the answer can depend on an edit or on what earlier calls did.
            if call.problem or not tool.wants_approval(call.arguments):
                return True
        except Exception as error:
            call.problem = raised(error, tool.name)
            return True
        if bench.approve is None:
            nobody = say("it needs approval, and nobody is there to give it", "它需要批准，但没有人可以批准")
            return self._apply(call, nobody)
        return self._apply(call, await self._ask(bench.approve, call, required=True))

    async def _ask(self, approver: Approver, call: Call, *, required: bool) -> Decision:
        request = call.request
        self._bench.recorder.emit(ApprovalNeeded(ToolCall(request.id, request.name, call.shown_arguments), required))
        # A copy, since changing it in place and returning it is the natural way to edit.
        return await ask(approver, ToolCall(request.id, request.name, deepcopy(call.arguments)))

    def _apply(self, call: Call, decision: Decision) -> bool:
        verdict: Literal["allowed", "edited", "refused", "paused"]
        if decision is PAUSE:
            verdict = "paused"
        elif decision is True or decision == call.arguments:
            verdict = "allowed"
        elif isinstance(decision, Mapping):
            verdict = "edited"
            call.edit(decision)
        else:
            verdict = "refused"
            why = decision if decision and isinstance(decision, str) else say("the user said no", "用户不同意")
            call.problem = failed(
                say(f"This call was refused and did not run: {why}", f"此调用被拒绝，没有执行：{why}")
            )
        action = self._bench.recorder.run.steps[self._action_at[call.request.id]] = call.action(self._round)
        self._bench.recorder.emit(Decided(verdict, action))
        return verdict != "paused"

    def _start(self, call: Call) -> None:
        bench, call_id = self._bench, call.request.id
        progress = bench.recorder.progress_of(call_id) if bench.recorder.sink else None
        context = Context(bench.context, call_id, bench.recorder.run.id, bench.state, progress)
        bench.tasks.add(task := call.start(context, bench.tool_timeout))
        task.add_done_callback(bench.tasks.discard)

    def _settled(self, call: Call) -> None:
        if call.outcome and call.outcome.uncertain:
            self._bench.uncertain.add(identity(call.request.name, call.arguments))
        if call.place == self._reported:
            self._report()
        elif call.place is not None and call.place > self._reported:
            self._bench.recorder.emit(ResultReady(call.observation(self._round)))

    def _report(self) -> None:
        recorder = self._bench.recorder
        while self._reported < len(self.calls) and (outcome := (call := self.calls[self._reported]).outcome):
            text = outcome.result.text
            if call.edited and call.checked:
                used = to_json(call.shown_arguments)
                text = say(f"[The user changed the arguments to {used}]\n", f"[用户把参数改成了 {used}]\n") + text
            text = self._bench.results.for_model(call.request.id, text)
            recorder.run.messages.append(ToolMessage(text, call.request.id, outcome.ok, outcome.result.pinned))
            recorder.add(call.observation(self._round))
            self._reported += 1
        self._changed.set()

    def leave_pending(self) -> None:
        """Note the calls that a paused run has yet to make. Stand-in results keep its history valid meanwhile."""
        run, waiting = self._bench.recorder.run, self.calls[self._reported :]
        run.pending = [replace(call.request, extra={}) for call in waiting]
        if waiting[0].edited:
            run.pending[0].arguments, run.pending[0].extra[_EDITED] = waiting[0].shown_arguments, True
        if self._paused_in_review:
            run.pending[0].extra[_IN_REVIEW] = True
        text = say("Not run: the run was paused for approval.", "未执行：运行已暂停，等待批准。")
        run.messages += [ToolMessage(text, call.request.id, ok=False) for call in waiting]
        self._reported = len(self.calls)

    async def close(self, why: str) -> None:
        """Give every open call a result, and let cancelled tools unwind."""
        self.is_open = False
        self.withdraw()
        for call in self.calls[self._reported :]:
            call.give_up(why)
        if self._bench.tasks:
            await asyncio.wait(self._bench.tasks, timeout=_UNWIND_SECONDS)
