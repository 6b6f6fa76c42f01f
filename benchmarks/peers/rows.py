"""The rows of the table: how one sample is taken, and the target that toolglass is held to."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .environments import Environment, Worker
from .work import Script


class Subject(NamedTuple):
    environment: Environment
    base_url: str
    worker: Callable[[], Worker]
    """The contender's long-lived process, warmed up."""
    quick: bool


class Target(NamedTuple):
    text: str
    against: str | None
    """`"peer"` for the best peer's figure, `"floor"` for the floor's, or None for the number 1."""
    factor: float
    """The target is met at this multiple of that figure, or below."""


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    sample: Callable[[Subject], float]
    target: Target
    samples: int
    peer_samples: int | None = None
    """Fewer for the peers, where one sample takes them long and the target does not rest on it."""


def _cpu_ms(script: Script, way: str, runs: int) -> Callable[[Subject], float]:
    return lambda subject: 1000 * subject.worker().order(script, way, min(runs, 5) if subject.quick else runs)["cpu"]


def _start(subject: Subject) -> float:
    began = time.perf_counter()
    with subject.environment.worker(subject.base_url) as worker:
        worker.order(Script(), "whole", collect=False)
        return time.perf_counter() - began


def _crowd(subject: Subject) -> float:
    together = 10 if subject.quick else 200
    subject.worker().order(Script(chunks=1), "streamed", together=together)  # opens connections and threads
    return float(subject.worker().order(Script(chunk_seconds=0.01), "streamed", together=together)["wall"])


def _four_calls(subject: Subject) -> float:
    return float(subject.worker().order(Script(calls=4, call_seconds=2.0, chunks=1), "streamed")["wall"])


def _growth(subject: Subject) -> float:
    """From one tool call to the next is one whole round. Of two runs the second counts, as the first warms caches."""
    at: list[float] = subject.worker().order(Script(turns=51, chunks=1), "whole", runs=2)["cpu_at_calls"][51:]
    return (at[50] - at[40]) / max(at[10] - at[0], 1e-9)


ROWS = {
    "streamed": Row(
        "Streamed run, 2 rounds, 200 chunks: CPU",
        "ms",
        _cpu_ms(Script(), "streamed", 25),
        Target("10× less than the best peer", "peer", 1 / 10),
        samples=15,
    ),
    "whole": Row(
        "The same run, no events read: CPU",
        "ms",
        _cpu_ms(Script(), "whole", 50),
        Target("2× less than the best peer", "peer", 1 / 2),
        samples=15,
    ),
    "paced": Row(
        "One stream paced at 2 ms a chunk: CPU",
        "ms",
        _cpu_ms(Script(chunk_seconds=0.002), "streamed", 1),
        Target("2× less than the best peer", "peer", 1 / 2),
        samples=11,
    ),
    "start": Row(
        "Process start to first answer", "s", _start, Target("3× faster than the best peer", "peer", 1 / 3), samples=11
    ),
    "crowd": Row(
        "200 streams at once, each paced to 2.0 s",
        "s",
        _crowd,
        Target("within 1.3× of the floor", "floor", 1.3),
        samples=3,
        peer_samples=1,
    ),
    "calls": Row(
        "A turn of 4 read-only calls",
        "s",
        _four_calls,
        Target("within 5% of 2.1 s", None, 2.1 * 1.05),
        samples=3,
        peer_samples=1,
    ),
    "growth": Row(
        "CPU a round, last 10 of 50 over first 10",
        "×",
        _growth,
        Target("1.25× or less", None, 1.25),
        samples=15,
        peer_samples=3,
    ),
    "install": Row(
        "Install size",
        "MB",
        lambda subject: subject.environment.megabytes(),
        Target("half of the smallest peer", "peer", 1 / 2),
        samples=1,
    ),
}
