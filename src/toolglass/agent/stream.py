"""A run's events, for `async for`."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import Self

from toolglass.agent.loop import Loop
from toolglass.core.events import Event
from toolglass.core.run import Run


class Stream:
    """Starts on first use. It never raises for a failed run: the last event is `finished`, and its run says why."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._events: deque[Event] = deque()
        self._arrived = asyncio.Event()
        self._task: asyncio.Task[Run] | None = None
        self._cancelled = self._entered = False

    @property
    def run(self) -> Run:
        """The run so far. Once the stream has ended, the whole of it."""
        return self._loop.run

    def _receive(self, event: Event) -> None:
        self._events.append(event)
        self._arrived.set()

    def _start(self) -> asyncio.Task[Run]:
        if self._task is None:
            self._loop.recorder.sink = self._receive
            self._task = asyncio.create_task(self._loop.play())
            self._task.add_done_callback(lambda _: self._arrived.set())
            if self._cancelled:
                self._task.get_loop().call_soon(self._task.cancel)
        return self._task

    def cancel(self) -> None:
        """Stop the run, from any thread. Its remaining events still arrive, and its history can be continued."""
        if not self._cancelled and self._task and not self._task.done():
            # Scheduled, so that a run which has not begun still gets to write its first and last events.
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)
        self._cancelled = True

    async def aclose(self) -> None:
        self.cancel()
        if self._task:
            await asyncio.wait([self._task])

    async def __anext__(self) -> Event:
        task = self._start()
        while not self._events:
            if task.done():
                raise StopAsyncIteration
            self._arrived.clear()
            try:
                await self._arrived.wait()
            except asyncio.CancelledError:
                await self.aclose()
                raise
        return self._events.popleft()

    async def __aiter__(self) -> AsyncIterator[Event]:
        try:
            while event := self._events.popleft() if self._events else await anext(self, None):
                yield event
        finally:
            if not self._entered:  # a reader who walks away must not leave the run going
                self.cancel()

    async def __aenter__(self) -> Self:
        self._entered = True
        self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
