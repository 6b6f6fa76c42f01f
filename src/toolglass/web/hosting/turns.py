"""One model for a whole class: visitors take turns, and a provider's 429 slows everyone instead of failing anyone."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolglass.core.errors import ModelError
from toolglass.core.language import Lang, current_lang, say, speaking
from toolglass.core.messages import AssistantMessage
from toolglass.core.run import Setup
from toolglass.models.base import ChatModel, Listener, Request
from toolglass.models.model import Model
from toolglass.tools.tool import AnyTool
from toolglass.web.hosting.door import Visitor

_TELL_SECONDS = 1.0
# Past this many, requests start a few to each pass of the event loop. The busier the processor, the slower they start,
# so the server still answers newcomers, Stop buttons and the teacher while its streams take all the rest.
_UNPACED, _A_PASS, _PASS_SECONDS = 32, 3, 0.004
_THROTTLED_SECONDS = 2.0
_LONGEST_PAUSE_SECONDS = 120.0
_PATIENCE_SECONDS = 900.0
_RETRIES = 3
_BYTES_PER_TOKEN = 3


@dataclass(slots=True, eq=False)
class _Ticket:
    granted: asyncio.Future[None]
    tell: Callable[[int], None]
    place: int = 0


class Queue:
    def __init__(self, concurrency: int, budget: int | None) -> None:
        self.concurrency, self.budget = concurrency, budget
        self.limit = concurrency
        """Halved when the provider throttles, and raised again with each reply."""
        self.running = self.waiting = self.spent = 0
        self._lines: OrderedDict[str, deque[_Ticket]] = OrderedDict()
        self._paused_until = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._started_this_pass = 0

    @property
    def is_spent(self) -> bool:
        return self.budget is not None and self.spent >= self.budget

    async def enter(self, owner: str, tell: Callable[[int], None], *, first: bool = False) -> bool:
        """Wait for a turn, and say whether there was any waiting."""
        ticket = _Ticket(asyncio.get_running_loop().create_future(), tell)
        self._lines.setdefault(owner, deque()).append(ticket)
        self.waiting += 1
        if first:
            self._lines.move_to_end(owner, last=False)
        self._admit()
        if ticket.granted.done():
            return False
        ticket.place = 1 if first else self.waiting
        tell(ticket.place)
        try:
            await asyncio.shield(ticket.granted)
        except asyncio.CancelledError:
            if ticket.granted.done():
                self.leave()
            else:
                self._lines[owner].remove(ticket)
                self.waiting -= 1
                if not self._lines[owner]:
                    del self._lines[owner]
            raise
        return True

    def leave(self) -> None:
        self.running -= 1
        self._admit()

    def slow_down(self, seconds: float) -> None:
        if time.monotonic() >= self._paused_until:  # one burst of 429s counts once
            self.limit = max(1, min(self.limit, self.running) // 2)
        self._paused_until = max(self._paused_until, time.monotonic() + min(seconds, _LONGEST_PAUSE_SECONDS))

    def speed_up(self) -> None:
        self.limit = min(self.concurrency, self.limit + 1)

    def _admit(self) -> None:
        while self._lines and self.running < self.limit and time.monotonic() >= self._paused_until:
            if self.running >= _UNPACED and not self._take_start():
                break
            owner, line = self._lines.popitem(last=False)
            line.popleft().granted.set_result(None)
            self.running, self.waiting = self.running + 1, self.waiting - 1
            if line:
                self._lines[owner] = line  # to the back: everyone else gets a turn first
        if self._lines and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_TELL_SECONDS, self._tick)

    def _take_start(self) -> bool:
        if not self._started_this_pass:
            asyncio.get_running_loop().call_later(_PASS_SECONDS, self._next_pass)
        self._started_this_pass += 1
        return self._started_this_pass <= _A_PASS

    def _next_pass(self) -> None:
        self._started_this_pass = 0
        self._admit()

    def _tick(self) -> None:
        """Places are told once a second, since telling everyone at every turn would be quadratic."""
        self._timer = None
        self._admit()
        in_turn = sorted(
            ((depth, ticket) for line in self._lines.values() for depth, ticket in enumerate(line)), key=lambda t: t[0]
        )
        for place, (_, ticket) in enumerate(in_turn, 1):
            if ticket.place != place:
                ticket.place = place
                ticket.tell(place)


def spent_message() -> str:
    return say("The class's token budget is spent. Tell your teacher.", "本课堂的 token 预算已用完，请告诉老师。")


class QueuedModel(ChatModel):
    """The class's model, as one visitor gets it. Retries happen here, so that none holds a place while it waits."""

    def __init__(self, model: Model, queue: Queue, visitor: Visitor) -> None:
        self._model, self._queue, self._visitor = model, queue, visitor
        self.name, self.context_window = model.name, model.context_window

    async def ready(self, listener: Listener) -> None:
        await self._model.ready(listener)
        self.name = self._model.name

    def setup(self, system: str, tools: Sequence[AnyTool], tool_choice: str | None = None) -> Setup:
        return self._model.setup(system, tools, tool_choice)

    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        began, failures, again, lang = time.monotonic(), 0, False, current_lang()
        while True:
            first = again or self._visitor.is_host  # the class is watching the teacher's screen
            if await self._queue.enter(self._visitor.owner, lambda place: _tell(listener, place, lang), first=first):
                listener.loading("", 0, 0)
            try:
                return await self._ask(request, listener)
            except ModelError as error:
                throttled = error.kind == "rate_limit" and time.monotonic() - began < _PATIENCE_SECONDS
                if not error.retryable or (not throttled and (failures >= _RETRIES or error.kind == "timeout")):
                    raise
                wait = error.retry_after or (_THROTTLED_SECONDS if throttled else 0.5 * 2**failures)
                if throttled:
                    self._queue.slow_down(wait)
                listener.retry(str(error), wait)
            finally:
                self._queue.leave()
            again, failures = True, failures + (not throttled)
            await asyncio.sleep(0 if throttled else min(wait, _LONGEST_PAUSE_SECONDS))

    async def _ask(self, request: Request, listener: Listener) -> AssistantMessage:
        queue, visitor = self._queue, self._visitor
        if queue.is_spent and not visitor.is_host:
            raise ModelError(spent_message(), "billing")
        try:
            reply = await self._model.reply(request, listener)
        except asyncio.CancelledError:  # the provider still charges for what it has read
            self._charge(_estimate(request, ""))
            raise
        self._charge(reply.usage.total_tokens if reply.usage else _estimate(request, reply.content))
        queue.speed_up()
        return reply

    def _charge(self, tokens: int) -> None:
        self._queue.spent += tokens
        self._visitor.tokens += tokens


def _estimate(request: Request, written: str) -> int:
    texts = [request.setup.system, str(request.setup.fields), written, *(m.content for m in request.messages)]
    return sum(len(text.encode()) for text in texts) // _BYTES_PER_TOKEN


def _tell(listener: Listener, place: int, lang: Lang) -> None:
    with speaking(lang):
        listener.loading(say(f"Waiting for the model: place {place} in the queue", f"正在排队：第 {place} 位"), 0, 0)
