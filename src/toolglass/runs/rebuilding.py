"""A run from the events that were saved of it, however early they end."""

from collections.abc import Iterable

from toolglass.core.events import Event, Requested, Started
from toolglass.core.messages import AssistantMessage, UserMessage
from toolglass.core.run import Run
from toolglass.core.steps import Action, Observation


def _begun(event: Started) -> Run:
    return Run(
        id=event.run_id,
        question=event.question,
        mode=event.mode,
        model=event.model,
        lang=event.lang,
        started_at=event.started_at,
        messages=[UserMessage(event.question)],
    )


def _add_round(run: Run, event: Requested, *, is_first: bool) -> None:
    if is_first:  # the first request announces every message so far
        run.messages = []
    elif event.gained and isinstance(reply := event.gained[0], AssistantMessage):
        run.rounds[-1].reply = len(run.messages)
        if reply.usage:
            run.usage += reply.usage
    run.messages += event.gained
    if event.setup:
        run.setups.append(event.setup)
    event.round.setup = len(run.setups) - 1
    run.rounds.append(event.round)


def rebuilt(events: Iterable[Event]) -> Run | None:
    run: Run | None = None
    is_first = True
    early: dict[str, Observation] = {}
    actions: dict[str, int] = {}
    for event in events:
        if event.type == "finished":
            run = event.run
        elif event.type == "started":
            run, is_first = run or _begun(event), True
            run.stop_reason, run.pending = "interrupted", []  # a paused run has been resumed
            actions = {step.call_id: index for index, step in enumerate(run.steps) if isinstance(step, Action)}
        elif run is None:
            continue
        elif event.type == "request":
            _add_round(run, event, is_first=is_first)
            is_first = False
        elif event.type == "result":
            early[event.observation.call_id] = event.observation
        elif event.type == "decision" and event.action.call_id in actions:
            run.steps[actions[event.action.call_id]] = event.action
        elif event.type == "step":
            step = event.step
            if step.kind == "action":
                actions[step.call_id] = len(run.steps)
            elif step.kind == "observation":
                early.pop(step.call_id, None)
            elif step.kind == "answer":
                run.answer = step.text
            run.steps.append(step)
            run.duration = max(run.duration, step.started + step.duration)
    if run:
        run.steps += early.values()  # these calls had ended, and only waited for their turn
    return run
