"""One contender, inside its own environment. Each line on stdin is an order, and each line on stdout its result."""

import asyncio
import gc
import json
import sys
import time
from importlib import import_module
from typing import Any

from .work import Script, calls_made


async def _carry_out(contender: Any, script: Script, way: str, runs: int, together: int) -> dict[str, Any]:
    ask, question = getattr(contender, way), script.question
    answers: list[str] = []
    calls_made.clear()
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(runs):
        if together == 1:  # `gather` would add a task's cost to each run
            answers.append(await ask(question))
        else:
            answers += await asyncio.gather(*(ask(question) for _ in range(together)))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    if wrong := set(answers) - {"".join(script.answer_pieces())}:
        raise AssertionError(f"Wrong answer: {wrong.pop()!r:.200}")
    wanted = [city for turn in range(script.turns) for city in script.cities(turn)] * runs * together
    if sorted(city for city, _ in calls_made) != sorted(wanted):
        raise AssertionError(f"Wrong calls: {calls_made!r:.200}")
    return {"wall": wall / runs, "cpu": cpu / runs, "cpu_at_calls": [at for _, at in calls_made]}


def main(module: str, base_url: str) -> None:
    results, sys.stdout = sys.stdout, sys.stderr  # a library's own printing must not pass for a result
    contender = import_module(f"{__package__}.contenders.{module}").Contender(base_url)
    with asyncio.Runner() as runner:
        for line in sys.stdin:
            script, way, runs, together, collect = json.loads(line)
            if collect:  # the garbage of an earlier row is not this row's cost
                gc.collect()
            result = runner.run(_carry_out(contender, Script(*script), way, runs, together))
            print(json.dumps(result), file=results, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
