"""Waiting until runs are on the disk."""

import asyncio

from toolglass.core.threads import in_thread
from toolglass.runs import RunStore


class Saving:
    """Questions that end together share one write. A thread for each would only queue on the store's lock."""

    def __init__(self, store: RunStore) -> None:
        self.store = store
        self.trouble = ""
        """Why the latest question could not be saved, for the teacher."""
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[None] | None = None

    async def failure(self, entry_id: str) -> str | None:
        """Write all that has been recorded, and say why this entry is not saved, if it is not."""
        if self._next is None:
            self._next = asyncio.create_task(self._flush())
        await asyncio.shield(self._next)
        self.trouble = self.store.failure(entry_id) or ""
        return self.trouble or None

    async def _flush(self) -> None:
        async with self._turn:
            self._next = None  # what is recorded from now on may miss this write
            await in_thread(self.store.flush)
