"""A question's events as they go over the wire, for any number of readers at their own pace."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any

from toolglass.core.events import Event
from toolglass.core.jsonio import encode
from toolglass.core.run import Mode

_PING_SECONDS = 15.0
_KEPT_SECONDS = 60.0
_KEPT_BYTES = 8 << 20


def frame(event: Event, side: str, **more: Any) -> bytes:
    """One server-sent event: the event's own JSON, with its side."""
    if not more:
        return b'data: %b,"side":"%b"}\n\n' % (encode(event)[:-1], side.encode())
    return b"data: %b,%b\n\n" % (encode(event)[:-1], encode({"side": side, **more})[1:])


class Journal:
    def __init__(self, id: str, owner: str, sides: list[Mode], on_audience: Callable[[], None]) -> None:
        self.id, self.owner, self.sides = id, owner, sides
        self.watchers: set[asyncio.Event] = set()
        self.size = 0
        self._frames: list[tuple[str, int, bytes]] = []
        self._on_audience: Callable[[], None] | None = on_audience

    @property
    def is_closed(self) -> bool:
        return self._on_audience is None

    def add(self, event: Event, side: Mode, **more: Any) -> None:
        self._frames.append((side, event.seq, data := frame(event, side, **more)))
        self.size += len(data)
        self._wake()

    def close(self) -> None:
        self._on_audience = None  # lets go of the question, and so of a key that came with it
        self._wake()

    def _wake(self) -> None:
        for watcher in self.watchers:
            watcher.set()

    def _audience_changed(self) -> None:
        if self._on_audience:
            self._on_audience()

    async def watch(self, seen: Mapping[str, int]) -> AsyncGenerator[bytes]:
        """Every event past each side's `seen` seq, in batches. A slow reader holds up nobody but itself."""
        self.watchers.add(arrived := asyncio.Event())
        self._audience_changed()
        told = 0
        try:
            while told < len(self._frames) or not self.is_closed:
                arrived.clear()
                if told < len(self._frames):
                    fresh, told = self._frames[told:], len(self._frames)
                    yield b"".join([data for side, seq, data in fresh if seq > seen.get(side, -1)])
                    continue
                alarm = asyncio.get_running_loop().call_later(_PING_SECONDS, arrived.set)
                await arrived.wait()
                alarm.cancel()
                if told == len(self._frames) and not self.is_closed:
                    yield b": waiting\n\n"  # keeps proxies from closing a quiet stream
        finally:
            self.watchers.remove(arrived)
            self._audience_changed()


class Recent:
    """The journals of questions that have just ended, so that a browser which dropped near the end misses nothing."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Journal, asyncio.TimerHandle]] = {}
        self._size = 0

    def get(self, id: str) -> Journal | None:
        return self._kept[id][0] if id in self._kept else None

    def add(self, journal: Journal) -> None:
        if journal.size > _KEPT_BYTES:
            return
        self._kept[journal.id] = journal, asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.drop, journal.id)
        self._size += journal.size
        while self._size > _KEPT_BYTES:
            self.drop(next(iter(self._kept)))

    def drop(self, id: str) -> None:
        if kept := self._kept.pop(id, None):
            kept[1].cancel()
            self._size -= kept[0].size
