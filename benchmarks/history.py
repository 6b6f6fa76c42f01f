"""The cost of saving runs, and of a history of 50,000. Usage: python benchmarks/history.py [COUNT]"""

import dataclasses
import os
import statistics
import sys
import tempfile
import threading
import time
import tracemalloc
from pathlib import Path

from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.model_server import ModelServer, one_round

from toolglass import Agent
from toolglass.builtin import calculate
from toolglass.core.blocking import wait_for
from toolglass.runs import RunStore

AT_ONCE = 600


async def real_events(model):
    return [event async for event in Agent(model, [calculate]).stream("12345 × 6789 等于多少？")]


def copies(events, number):
    """One run's events, as those of another question."""
    id, about = os.urandom(8).hex(), {"question": f"第{number}题：12345 × 6789 等于多少？", "started_at": time.time()}
    first, last = (
        replace(events[0], **about),
        replace(events[-1], run=dataclasses.replace(events[-1].run, id=id, **about)),
    )
    return [replace(event, run_id=id) for event in (first, *events[1:-1], last)]


def record(store, runs, *, flush_each_step=False):
    for together in zip(*runs, strict=True):
        for event in together:
            store.record(event, event.run_id, owner=event.run_id[0])
        if flush_each_step:
            store.flush()
    store.flush()


def milliseconds(work):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return f"{statistics.median(times) * 1000:.1f} ms"


def beside_busy_thread(work):
    done = threading.Event()

    def spin():
        while not done.is_set():
            pass

    threading.Thread(target=spin).start()
    try:
        return milliseconds(work)
    finally:
        done.set()


def main(count):
    with ModelServer() as server:
        server.otherwise = one_round("calculate", {"expression": "12345*6789"})
        events = wait_for(real_events(server.model()))

    def wave(first=0):
        return [copies(events, first + number) for number in range(AT_ONCE)]

    with tempfile.TemporaryDirectory() as folder, RunStore(Path(folder, "runs.sqlite")) as store:
        runs, began = wave(), time.process_time()
        record(store, runs, flush_each_step=True)
        print(f"{AT_ONCE} runs, each step committed: {(time.process_time() - began) / AT_ONCE * 1000:.2f} ms CPU a run")
        print(f"{AT_ONCE} runs beside a busy thread:", beside_busy_thread(lambda: record(store, wave())))
        tracemalloc.start()
        for number in range(6):
            record(store, wave())
            print(f"Python memory held after {(number + 1) * AT_ONCE} more:", tracemalloc.get_traced_memory()[0] >> 10)
        tracemalloc.stop()
        for first in range(12 * AT_ONCE, count, AT_ONCE):
            record(store, wave(first))
        everything = store.list(limit=10 * count)
        oldest = everything[-100]
        print(f"{len(everything)} runs, {store.path.stat().st_size >> 20} MB")
        for name, work in {
            "open": lambda: RunStore(store.path).close(),
            "first page": store.list,
            "last page": lambda: store.list(before=oldest.started_at),
            "one owner's page": lambda: store.list(owner="a"),
            "search, common": lambda: store.list(search="等于"),
            "search, no match": lambda: store.list(search="天气"),
            "handed in, none": lambda: store.list(handed_in=True),
            "get": lambda: store.get(oldest.id),
            "delete": lambda: store.delete(everything.pop().id),
        }.items():
            print(f"{name}: {milliseconds(work)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
