"""Writes a run down as it happens, and tells whoever is listening."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from toolglass.core.events import Event, Finished, Loading, Progress, ReasoningDelta, Reset, StepAdded, TextDelta
from toolglass.core.messages import ToolCall
from toolglass.core.run import Figure, Retry, Round, Run
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Step
from toolglass.core.threads import in_thread
from toolglass.models.base import Listener

type Sink = Callable[[Event], None]
_TRACED_WHEN_READ = 4000  # characters; a longer run is traced on a thread, or reading it could hold up an event loop


class Recorder(Listener):
    def __init__(self, run: Run) -> None:
        self.run = run
        self.sink: Sink | None = None
        self._seq = 0
        self._zero = time.monotonic() - run.duration  # a resumed run's clock goes on where it stopped

    def now(self) -> float:
        return time.monotonic() - self._zero

    def emit(self, event: Event) -> None:
        if sink := self.sink:
            event.run_id, event.seq = self.run.id, self._seq
            self._seq += 1
            if event.type == "finished":
                self.sink = None  # an abandoned thread may still report progress
            sink(event)

    def add(self, step: Step) -> None:
        self.run.steps.append(step)
        self.emit(StepAdded(step))

    async def finish(self) -> None:
        run = self.run
        run.duration = self.now()
        try:
            if run.answer:
                await _add_provenance(run)
        finally:
            self.emit(Finished(run))

    def loading(self, text: str, done: int, total: int) -> None:
        self.emit(Loading(text, done, total))

    def progress_of(self, call_id: str) -> Callable[[str], None]:
        loop = asyncio.get_running_loop()

        def report(text: str) -> None:
            event = Progress(call_id, clean_text(str(text)))
            if _running_loop() is loop:
                self.emit(event)
            elif not loop.is_closed():
                loop.call_soon_threadsafe(self.emit, event)

        return report


async def _add_provenance(run: Run) -> None:
    size = sum(len(step.text) for step in run.steps) + sum(len(message.content) for message in run.messages)
    if size <= _TRACED_WHEN_READ:
        # From a copy, since callers go on to add to `run.messages`.
        run.trace_when_read(partial(_traced, replace(run, steps=[*run.steps], messages=[*run.messages])))
    else:
        run.provenance = await in_thread(partial(_traced, run))


def _traced(run: Run) -> list[Figure]:
    from toolglass.agent.provenance import trace

    try:
        return trace(run)
    except Exception:  # an answer is worth more than its annotations
        logging.getLogger("toolglass").exception("The figures of run %s could not be traced.", run.id)
        return []


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class RoundListener(Listener):
    """Turns one reply, while it is written, into events and early calls."""

    def __init__(
        self, recorder: Recorder, round: Round, on_call: Callable[[ToolCall], None], on_retry: Callable[[], None]
    ) -> None:
        self._recorder, self._round, self._on_call, self._on_retry = recorder, round, on_call, on_retry

    def loading(self, text: str, done: int, total: int) -> None:
        self._recorder.loading(text, done, total)

    def text(self, text: str) -> None:
        self._recorder.emit(TextDelta(self._round.number, text))

    def reasoning(self, text: str) -> None:
        self._recorder.emit(ReasoningDelta(self._round.number, text))

    def call(self, call: ToolCall) -> None:
        self._on_call(call)

    def retry(self, reason: str, wait: float) -> None:
        self._on_retry()
        self._round.retries.append(Retry(reason, self._recorder.now(), wait))
        self._recorder.emit(Reset(self._round.number, reason, wait))
