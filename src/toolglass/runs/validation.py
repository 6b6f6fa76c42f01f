"""What readers take for granted about a run, checked for one that comes from a file."""

import re
from collections.abc import Iterator
from typing import Any

from toolglass.core.jsonio import is_deeper_than
from toolglass.core.run import Run
from toolglass.core.steps import Observation

_MAX_DEPTH = 200
_LATEST = 4e9  # Unix time; Windows cannot show a date long after it
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def _free_values(run: Run) -> Iterator[Any]:
    """The parts that may hold any JSON."""
    yield run.output
    yield from (setup.fields for setup in run.setups)
    calls = list(run.pending)
    for message in run.messages:
        if message.role == "assistant":
            calls += message.tool_calls
            yield message.extra
    yield from (part for call in calls for part in (call.arguments, call.extra))
    yield from (action.arguments for action in run.actions)
    yield from (artifact.rows for step in run.steps if isinstance(step, Observation) for artifact in step.artifacts)


def _are_times(*seconds: float) -> bool:
    return all(0 <= value <= _LATEST for value in seconds)


def _checks(run: Run) -> Iterator[tuple[str, bool]]:
    yield "id", _ID.fullmatch(run.id) is not None
    yield "started_at", _are_times(run.started_at)
    yield "duration", _are_times(run.duration)
    count = len(run.messages)
    for index, round in enumerate(run.rounds):
        edges = [0, *(edge for pair in round.sent for edge in pair), count]
        has_reply = round.reply is None or (0 <= round.reply < count and run.messages[round.reply].role == "assistant")
        yield f"rounds[{index}].number", round.number == index + 1
        yield f"rounds[{index}].setup", 0 <= round.setup < len(run.setups)
        yield f"rounds[{index}].sent", edges == sorted(edges)
        yield f"rounds[{index}].reply", has_reply
        yield f"rounds[{index}].started", _are_times(round.started, round.duration)
    called = {action.call_id for action in run.actions}
    for index, step in enumerate(run.steps):
        yield f"steps[{index}].round", 0 <= step.round <= len(run.rounds)
        yield f"steps[{index}].started", _are_times(step.started, step.duration)
        yield f"steps[{index}].call_id", not isinstance(step, Observation) or step.call_id in called
    yield "pending", len(run.pending) < max(count, 1)
    yield "the depth of nesting", not is_deeper_than(_MAX_DEPTH, list(_free_values(run)))


def flaw_in(runs: list[Run]) -> str | None:
    """The first field that does not hold together with the rest."""
    if not runs or not len(runs) == len({run.mode for run in runs}) == len({run.id for run in runs}):
        return "runs"
    return next((f"{run.mode}: {field}" for run in runs for field, holds in _checks(run) if not holds), None)
