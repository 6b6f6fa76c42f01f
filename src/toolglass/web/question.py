"""A question while it is being answered. The server owns it; browsers come, watch and go."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any, NamedTuple

from toolglass.agent.approval import Decision
from toolglass.agent.stream import Stream
from toolglass.core.events import Event, Finished
from toolglass.core.jsonio import encode
from toolglass.core.messages import ToolCall
from toolglass.core.run import Mode, Run
from toolglass.core.threads import in_thread
from toolglass.runs import RunStore
from toolglass.web.hosting.door import Visitor
from toolglass.web.markdown import answer_tree
from toolglass.web.views import pairs_of

_PING_SECONDS = 15.0
_QUICK_ANSWER = 4000


class Waiting(NamedTuple):
    call: ToolCall
    required: bool
    """Only the host may decide."""
    decision: asyncio.Future[Decision]


def frame(event: Event, side: str, **more: Any) -> bytes:
    """One server-sent event: the event's own JSON, with its side."""
    return b"data: %b,%b\n\n" % (encode(event)[:-1], encode({"side": side, **more})[1:])


class Question:
    def __init__(self, visitor: Visitor, store: RunStore, after: str | None, unwatched_seconds: float) -> None:
        self.id = ""
        self.visitor, self.after = visitor, after
        self.streams: dict[Mode, Stream] = {}
        self.waiting: dict[str, Waiting] = {}
        self._store, self._unwatched_seconds = store, unwatched_seconds
        self._frames: list[tuple[str, int, bytes]] = []
        self._watchers: set[asyncio.Event] = set()
        self._abandon: asyncio.TimerHandle | None = None
        self._seen_by_host: set[str] = set()
        self._open_sides = 0
        self._done = False

    @property
    def runs(self) -> list[Run]:
        return [stream.run for stream in self.streams.values()]

    def start(self, streams: dict[Mode, Stream], on_end: Callable[[], None]) -> None:
        self.streams, self._open_sides = streams, len(streams)
        self.id = self.runs[-1].id  # so that a program can address the question by the run id in its events
        self.ended = asyncio.gather(
            *(self._follow(side, stream) for side, stream in streams.items()), return_exceptions=True
        )
        self.ended.add_done_callback(lambda _: self._end(on_end))
        self._watch_clock()

    def cancel(self) -> None:
        for stream in self.streams.values():
            stream.cancel()

    async def _follow(self, side: Mode, stream: Stream) -> None:
        async for event in stream:
            self._store.record(event, self.id, owner=self.visitor.owner, after=self.after)
            more = await self._on_finishing(event) if event.type == "finished" else {}
            self._frames.append((side, event.seq, frame(event, side, **more)))
            for watcher in self._watchers:
                watcher.set()

    async def _on_finishing(self, event: Finished) -> dict[str, Any]:
        self._open_sides -= 1
        run = event.run
        if self._open_sides:
            return {
                "tree": answer_tree(run)
                if len(run.answer) < _QUICK_ANSWER
                else await in_thread(lambda: answer_tree(run))
            }

        def last_words() -> dict[str, Any]:
            self._store.flush()  # whoever sees the end can rely on the run being saved, or is told why not
            return {"tree": answer_tree(run), "pairs": pairs_of(self.runs), "unsaved": self._store.failure(self.id)}

        return await in_thread(last_words)

    def _end(self, on_end: Callable[[], None]) -> None:
        self._done = True
        self._watch_clock()
        on_end()
        for watcher in self._watchers:
            watcher.set()

    def _watch_clock(self) -> None:
        if self._abandon:
            self._abandon.cancel()
        if not self._watchers and not self._done:
            self._abandon = asyncio.get_running_loop().call_later(self._unwatched_seconds, self.cancel)

    async def watch(self, seen: Mapping[str, int]) -> AsyncGenerator[bytes]:
        """Every event past each side's `seen` seq, in batches. A slow reader holds up nobody but itself."""
        self._watchers.add(arrived := asyncio.Event())
        self._watch_clock()
        told = 0
        try:
            while told < len(self._frames) or not self._done:
                arrived.clear()
                if told < len(self._frames):
                    fresh, told = self._frames[told:], len(self._frames)
                    yield b"".join(data for side, seq, data in fresh if seq > seen.get(side, -1))
                    continue
                alarm = asyncio.get_running_loop().call_later(_PING_SECONDS, arrived.set)
                await arrived.wait()
                alarm.cancel()
                if told == len(self._frames) and not self._done:
                    yield b": waiting\n\n"  # keeps proxies from closing a quiet stream
        finally:
            self._watchers.remove(arrived)
            self._watch_clock()

    async def review(self, call: ToolCall) -> Decision:
        decision = await self._decision(call, required=False)
        if self.visitor.is_host:
            self._seen_by_host.add(call.id)
        return decision

    async def approve(self, call: ToolCall) -> Decision:
        return call.id in self._seen_by_host or await self._decision(call, required=True)

    async def _decision(self, call: ToolCall, *, required: bool) -> Decision:
        self.waiting[call.id] = waiting = Waiting(call, required, asyncio.get_running_loop().create_future())
        try:
            return await waiting.decision
        finally:
            del self.waiting[call.id]
