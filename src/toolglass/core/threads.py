"""Daemon worker threads for blocking code. `ThreadPoolExecutor` would let one hung tool keep the process alive."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

MAX_THREADS = 256
_IDLE_SECONDS = 30.0


class Job:
    """A function that another thread calls for the event loop, with the sender's context variables."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function
        self._context = copy_context()
        self._future: asyncio.Future[tuple[Any, BaseException | None]] = asyncio.get_running_loop().create_future()

    def run(self, raising: tuple[type[BaseException], ...] = ()) -> None:
        if self._future.cancelled():
            return
        outcome: tuple[Any, BaseException | None]
        try:
            outcome = self._context.run(self._function), None
        except raising:
            raise
        except BaseException as error:
            outcome = None, error
        with suppress(RuntimeError):  # the loop closed while the function ran
            self._future.get_loop().call_soon_threadsafe(self._deliver, outcome)

    def _deliver(self, outcome: tuple[Any, BaseException | None]) -> None:
        if not self._future.done():
            self._future.set_result(outcome)

    async def result(self) -> Any:
        value, error = await self._future
        if error is not None:
            raise error
        return value


class _Pool:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: deque[Job] = deque()
        self._running: set[Job] = set()
        self._threads = 0
        self._idle = 0

    def submit(self, job: Job) -> None:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify()
            self._grow()

    def abandon(self, job: Job) -> None:
        """Stop counting a thread whose job nobody waits for, so that hung tools cannot starve later ones."""
        with self._changed:
            if job in self._running:
                self._running.remove(job)
                self._threads -= 1
                self._grow()

    def _grow(self) -> None:
        if len(self._waiting) > self._idle and self._threads < MAX_THREADS:
            threading.Thread(target=self._work, name="toolglass-worker", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while job := self._next():
            job.run()
            with self._changed:
                if job not in self._running:
                    return
                self._running.remove(job)
            del job  # an idle thread must not keep the last result alive

    def _next(self) -> Job | None:
        with self._changed:
            self._idle += 1
            self._changed.wait_for(lambda: self._waiting, _IDLE_SECONDS)
            self._idle -= 1
            if not self._waiting:
                self._threads -= 1
                return None
            job = self._waiting.popleft()
            self._running.add(job)
            return job


_pools: dict[int, _Pool] = {}


async def in_thread[T](function: Callable[[], T]) -> T:
    """Call a blocking function on a worker. Cancelling stops the wait; a thread itself cannot be stopped."""
    pool = _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), _Pool())
    job = Job(function)
    pool.submit(job)
    try:
        result: T = await job.result()
    except asyncio.CancelledError:
        pool.abandon(job)
        raise
    return result
