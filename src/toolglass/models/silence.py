"""Giving up on a server that has stopped talking."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_KEPT_ALIVE_SILENCES = 5  # how much longer a server may say nothing while it sends keep-alive comments


class Silence:
    """One timer for a whole reply, since setting one for each piece costs more than reading the piece."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._loop = asyncio.get_running_loop()
        self._last_piece = self._last_chunk = self._loop.time()
        self._deadline = asyncio.timeout(None)
        self._timer: asyncio.Handle
        self.exceeded = 0.0
        """The limit that was passed, in seconds."""

    def heard(self, *, chunk: bool) -> None:
        self._last_piece = self._loop.time()
        if chunk:
            self._last_chunk = self._last_piece

    @asynccontextmanager
    async def limited(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` at the limit."""
        async with self._deadline:
            self._timer = self._loop.call_later(self._seconds, self._check_soon)
            try:
                yield
            finally:
                self._timer.cancel()

    def _check_soon(self) -> None:
        # After the reader has had its turn: if the loop was held up, the reply may be waiting unread.
        self._timer = self._loop.call_soon(self._check)

    def _check(self) -> None:
        patience = self._seconds * _KEPT_ALIVE_SILENCES
        due, limit = min((self._last_piece + self._seconds, self._seconds), (self._last_chunk + patience, patience))
        if due > self._loop.time():
            self._timer = self._loop.call_at(due, self._check_soon)
        else:
            self.exceeded = limit
            self._deadline.reschedule(due)
