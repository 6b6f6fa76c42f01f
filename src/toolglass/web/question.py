"""A question while it is being answered. The server owns it; browsers come, watch and go."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from toolglass.agent.approval import Decision
from toolglass.agent.stream import Stream
from toolglass.core.events import Finished
from toolglass.core.language import speaking
from toolglass.core.messages import ToolCall
from toolglass.core.run import Mode, Run
from toolglass.core.threads import in_thread
from toolglass.web.hosting.discretion import drop_traceback, store_trouble
from toolglass.web.hosting.door import Visitor
from toolglass.web.journal import Journal
from toolglass.web.markdown import answer_tree
from toolglass.web.saving import Saving
from toolglass.web.views import pairs_of

_QUICK_CHARACTERS = 4000  # below this, handing over to a thread costs more than the work


class Waiting(NamedTuple):
    call: ToolCall
    required: bool
    """Only the host may decide."""
    decision: asyncio.Future[Decision]


class Question:
    def __init__(self, visitor: Visitor, saving: Saving, after: str | None, unwatched_seconds: float) -> None:
        self.id = ""
        self.visitor, self.after = visitor, after
        self.streams: dict[Mode, Stream] = {}
        self.waiting: dict[str, Waiting] = {}
        self.is_deleted = False
        self._saving, self._unwatched_seconds = saving, unwatched_seconds
        self._abandon: asyncio.TimerHandle | None = None
        self._seen_by_host: set[str] = set()
        self._open_sides = 0

    @property
    def runs(self) -> list[Run]:
        return [stream.run for stream in self.streams.values()]

    def start(self, streams: dict[Mode, Stream], on_end: Callable[[], None]) -> None:
        self.streams, self._open_sides = streams, len(streams)
        self.id = self.runs[-1].id  # so that a program can address the question by the run id in its events
        self.journal = Journal(self.id, self.visitor.owner, list(streams), self._watch_clock)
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
            if event.type != "text":  # nearly all events are text, which is neither private nor saved
                if not self.visitor.is_host:
                    drop_traceback(event)
                self._saving.store.record(event, self.id, owner=self.visitor.owner, after=self.after)
            if event.type == "finished":
                self.journal.add(event, side, **await self._last_words(event))
            else:
                self.journal.add(event, side)

    async def _last_words(self, event: Finished) -> dict[str, Any]:
        self._open_sides -= 1
        run, runs, is_last = event.run, self.runs, not self._open_sides

        def drawn() -> dict[str, Any]:
            return {"tree": answer_tree(run)} | ({"pairs": pairs_of(runs)} if is_last else {})

        size = sum(len(step.text) for side in runs for step in side.steps)
        words = drawn() if size < _QUICK_CHARACTERS else await in_thread(drawn)
        if is_last:  # whoever sees the end can rely on the run being saved, or is told why not
            failure = await self._saving.failure(self.id)
            with speaking(run.lang):
                words["unsaved"] = failure if self.visitor.is_host else failure and store_trouble()
        return words

    def _end(self, on_end: Callable[[], None]) -> None:
        self.journal.close()
        self._watch_clock()
        on_end()
        self.streams = {}  # they refer back to this question, and a cycle would wait for the collector

    def _watch_clock(self) -> None:
        if self._abandon:
            self._abandon.cancel()
        if not self.journal.watchers and not self.journal.is_closed:
            self._abandon = asyncio.get_running_loop().call_later(self._unwatched_seconds, self.cancel)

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
