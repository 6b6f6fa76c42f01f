"""A finished run as a suite of one case, to be edited and kept."""

from collections.abc import Iterator
from typing import Any

import yaml

from toolglass.core.language import say, speaking
from toolglass.core.messages import AssistantMessage, Message, ToolCall, ToolMessage
from toolglass.core.run import Run
from toolglass.evals.harness import is_loops_own
from toolglass.runs.masking import masked


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Only double quotes keep every kind of line break as it is.
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def _entry(name: str, arguments: dict[str, Any], result: ToolMessage | None) -> dict[str, Any]:
    text = result.content if result else ""
    if result and result.ok:
        return {name: arguments, "returns": text}
    return {name: arguments, "fails": text.removeprefix("Error: ").removeprefix("错误：")}


def _history(messages: list[Message], results: dict[str, ToolMessage]) -> Iterator[dict[str, Any]]:
    for message in messages:
        if not isinstance(message, ToolMessage) and message.content.strip():
            yield {message.role: message.content}
        calls: list[ToolCall] = message.tool_calls if isinstance(message, AssistantMessage) else []
        yield from (_entry(call.name, call.arguments, results.get(call.id)) for call in calls)


def _expected_calls(run: Run, results: dict[str, ToolMessage]) -> dict[str, list[dict[str, Any]]]:
    """The run's calls, less the slips: unknown tools and parameters, and failures that it put right."""
    offered = {name for setup in run.setups for name in setup.names}
    worked = {action.call_id for action in run.actions if action.call_id in results and results[action.call_id].ok}
    last_worked = {action.tool: action.round for action in run.actions if action.call_id in worked}
    kept = [
        action
        for action in run.actions
        if action.tool in offered
        and not is_loops_own(action.tool, ())
        and (action.call_id in worked or action.round >= last_worked.get(action.tool, 0))
    ]
    calls: dict[str, list[dict[str, Any]]] = {"calls": []}
    for action in kept:
        # The arguments of a call that failed are nothing to expect.
        entry = _entry(action.tool, action.arguments if action.call_id in worked else {}, results.get(action.call_id))
        calls.setdefault("calls" if action.round == kept[0].round else "then", []).append(entry)
    return calls


def case_from_run(run: Run) -> str:
    """YAML that expects what this run did: its calls, with their results fixed, and the figures that they gave."""
    run = masked(run)
    results = {message.tool_call_id: message for message in run.messages if isinstance(message, ToolMessage)}
    asked = max((place for place, message in enumerate(run.messages) if message.role == "user"), default=0)
    case: dict[str, Any] = {"id": f"run-{run.id[:8]}"}
    if history := list(_history(run.messages[:asked], results)):
        case["history"] = history
    case |= {"question": run.question, **_expected_calls(run, results)}
    if figures := list(dict.fromkeys(figure.text for figure in run.provenance if figure.source in results)):
        case["answer"] = figures
    with speaking(run.lang):
        note = say(
            "# This expects what one run did, right or wrong. Correct it before you rely on it.\n",
            "# 这里的期望照搬了一次运行的结果，未必正确。请核对后再使用。\n",
        )
    suite = {"run": "whole", "cases": [case]}
    return note + yaml.dump(suite, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=120)
