"""Blocking calls on async code: one shared loop thread, so they work in Jupyter and reuse connections."""

import asyncio
import atexit
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from queue import Empty, SimpleQueue
from typing import Any

from toolglass.core.errors import ConfigError
from toolglass.core.threads import Job, in_thread

_WIND_DOWN_SECONDS = 3.0
_WAKE_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits

_caller: ContextVar[SimpleQueue[Job | None] | None] = ContextVar("toolglass_caller", default=None)
_lock = threading.Lock()
_shared: tuple[int, asyncio.AbstractEventLoop, threading.Thread] | None = None


def _shared_loop() -> asyncio.AbstractEventLoop:
    global _shared
    with _lock:
        if _shared is None or _shared[0] != os.getpid():  # a forked child inherits the loop but not its thread
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=_keep_running, args=(loop,), name="toolglass-loop", daemon=True)
            thread.start()
            _shared = (os.getpid(), loop, thread)
            atexit.register(_shut_down, loop, os.getpid())
        if _shared[2] is threading.current_thread():
            raise ConfigError("A blocking toolglass call inside an async tool would wait for itself. Await its a-form.")
        return _shared[1]


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # These two stop a loop even from inside a task. The task keeps its exception for whoever waits on it.
        with suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


def _shut_down(loop: asyncio.AbstractEventLoop, owner: int) -> None:
    if owner == os.getpid():
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(_WIND_DOWN_SECONDS)


def wait_for[T](work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end. Meanwhile this thread serves `on_callers_thread`. Ctrl-C cancels the work."""
    try:
        loop = _shared_loop()
    except ConfigError:
        work.close()
        raise
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    context = copy_context()
    context.run(_caller.set, jobs)
    started: Future[asyncio.Task[T]] = Future()

    def start() -> None:
        task = loop.create_task(work, context=context)
        task.add_done_callback(lambda _: jobs.put(None))
        started.set_result(task)

    try:
        loop.call_soon_threadsafe(start)
        while job := _next_job(jobs):
            job.run(raising=(KeyboardInterrupt,))
    except BaseException:  # Ctrl-C, or whatever else a signal handler raises
        loop.call_soon_threadsafe(lambda: started.done() and started.result().cancel())
        with suppress(Empty):
            while jobs.get(timeout=_WIND_DOWN_SECONDS):
                pass  # no prompt or inline tool may begin after the interruption
        raise
    return started.result().result()


def _next_job(jobs: SimpleQueue[Job | None]) -> Job | None:
    while True:
        with suppress(Empty):
            return jobs.get(timeout=_WAKE_SECONDS)


async def on_callers_thread[T](function: Callable[[], T], *, may_block: bool = False) -> T:
    """Call a function on the thread that asked for this work.

    For an async caller that is the event loop's own thread, so a function that `may_block` goes to a worker instead.
    """
    jobs = _caller.get()
    if jobs is None:
        return await in_thread(function) if may_block else function()
    job = Job(function)
    jobs.put(job)
    result: T = await job.result()
    return result
