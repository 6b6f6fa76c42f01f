"""The text protocol where a grammar can be enforced: every reply first names its tool, or none.

Asked for a call outright, a small model calls something whatever the question. Asked which tool, it can say none.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.language import has_chinese
from toolglass.core.messages import AssistantMessage, Message, ToolMessage, UserMessage
from toolglass.core.run import Setup
from toolglass.models import lesson
from toolglass.models.signatures import signature
from toolglass.models.text_protocol import Turn, alternating, enclosed, take_tools, written_call

CHOICE = "Tool: "
NO_TOOL = f"{CHOICE}none\n"
ANSWER, CHINESE_ANSWER = "Answer: ", "回答："
THEN = "\nThen"
_MOST_CALLS = 12
_NONE, _NO_PLAN = " none", " answer"
_AGAINST_STOPPING = -3.3  # a logit bias: a small model leans to answering with a step still to take
_AGAINST_LAST_CALL = -1.5  # and to making one call where the question needs two
_FIGURE = re.compile(r"-?\d+(?:\.\d+)?")
_RESTATED_CHARACTERS = 400
# "lenient" skips keywords that the engine cannot enforce; the argument check still applies them.
_JSON_STYLE = {"lenient": True, "whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def as_guided_setup(native: Setup, end_token: int) -> Setup:
    """The tools follow the lesson, which is kept as the setup's own `messages`: all that precedes them is cached."""
    fields, functions, allowed = take_tools(native)
    if not functions:
        return Setup(native.origin, "text", native.system, fields | {"messages": []}, {})
    fields["grammar"] = _grammar(allowed or functions, end_token, forced=bool(allowed))
    fields["messages"] = alternating([("system", lesson.RULES), *_turns(lesson.examples(), {}, choosing=True)])
    tools = "\n".join(["From now on the tools are:", *map(signature, functions)])
    return Setup(native.origin, "text", "\n".join(filter(None, [native.system, tools])), fields, native.names)


def is_guided(setup: Setup) -> bool:
    return setup.protocol == "text" and "messages" in setup.fields


def _grammar(functions: list[dict[str, Any]], end_token: int, *, forced: bool) -> str:
    rules = []
    for number, function in enumerate(functions):
        schema = {"additionalProperties": False, **function["parameters"], "x-guidance": _JSON_STYLE}
        rules += [f"call{number}: {json.dumps(CHOICE + function['name'] + ' ')} arguments{number}"]
        rules += [f"arguments{number}: %json {to_json(schema)}"]
    return "\n".join(
        [
            "%llguidance {}",
            # Left to itself, the engine may allow only an end token that the model never writes, and never stop.
            f"start: reply <[{end_token}]>",
            "reply: calls" if forced else "reply: calls | opening TEXT",
            r"TEXT: /\S(.|\n)*/",
            # Allowed to stop after a call, a small model does so with half the question left.
            rf'calls: (call "\n"){{1,{_MOST_CALLS}}} PLAN',
            r"PLAN: /Then [^\n]{1,80}/",
            "call: " + " | ".join(f"call{number}" for number in range(len(functions))),
            *rules,
            f"opening: {json.dumps(NO_TOOL)}",  # last, for `fields_for` to extend
        ]
    )


def _written_plan(message: AssistantMessage) -> str:
    return (message.raw or "").partition(THEN)[2] or _NO_PLAN


def _plan(talk: Sequence[Message]) -> str | None:
    """What the model said it would do with the results that end `talk`. Empty if nothing, None if one failed."""
    for message in reversed(talk):
        if isinstance(message, AssistantMessage):
            plan = _written_plan(message)
            return "" if plan.startswith(_NO_PLAN) else plan
        if isinstance(message, ToolMessage) and not message.ok:
            return None
    return ""


def _answer_opening(question: str) -> str:
    return CHINESE_ANSWER if has_chinese(question) else ANSWER


def fields_for(setup: Setup, talk: Sequence[Message]) -> dict[str, Any]:
    """Only results can be answered outright. Offered that on a question, the model guesses the time of day."""
    if "grammar" not in setup.fields:
        return setup.fields
    if not talk or not isinstance(talk[-1], ToolMessage):
        return setup.fields | {"logit_bias": [[_NO_PLAN, _AGAINST_STOPPING], [THEN.strip(), _AGAINST_LAST_CALL]]}
    if _plan(talk):
        return setup.fields | {"logit_bias": [[_NONE, _AGAINST_STOPPING]]}
    question = next((message.content for message in reversed(talk) if isinstance(message, UserMessage)), "")
    return setup.fields | {"grammar": f"{setup.fields['grammar']} | {to_json(_answer_opening(question))}"}


def _outcome(question: str, result: str) -> str:
    """Where a result repeats the question's figure, a small model goes on with that one unless shown the new one."""
    given, figures = set(_FIGURE.findall(question)), _FIGURE.findall(result)
    new = [figure for figure in figures if figure not in given]
    return new[0] if new and len(new) < len(figures) else "the result"


def _after_results(question: str, plan: str | None, results: Sequence[Message]) -> str:
    """Reminds the model of its own plan, or of the question. Without that, it makes the same call again."""
    if plan is None:
        return "That failed. Correct the call, or answer with what failed."
    if plan:
        outcomes = dict.fromkeys(_outcome(question, result.content) for result in results)
        return f"Now take {' and '.join(outcomes)} and choose a tool to{plan}"
    restated = question if len(question) <= _RESTATED_CHARACTERS else "…"
    return f"根据结果用中文回答：{restated}" if has_chinese(question) else f"Answer from the result: {restated}"


def _written_calls(message: AssistantMessage, names: dict[str, str]) -> str:
    calls = [written_call(call, names) for call in message.tool_calls]
    lines = [f"{CHOICE}{call['name']} {json.dumps(call['arguments'], ensure_ascii=False)}" for call in calls]
    return "\n".join(lines) + THEN + _written_plan(message)


def _turns(talk: Sequence[Message], names: dict[str, str], *, choosing: bool) -> list[Turn]:
    turns: list[Turn] = []
    question, asked_at = "", 0
    for at, message in enumerate(talk):
        if isinstance(message, ToolMessage):
            turns.append(("user", enclosed("result", message.content)))
            if at + 1 == len(talk) or not isinstance(talk[at + 1], ToolMessage):
                step = talk[asked_at : at + 1]
                turns.append(("user", _after_results(question, _plan(step) if choosing else "", step[1:])))
        elif not isinstance(message, AssistantMessage):
            question = message.content
            turns.append(("user", question))
        elif not message.tool_calls:
            opening = _answer_opening(question) if at and isinstance(talk[at - 1], ToolMessage) else NO_TOOL
            turns.append(("assistant", opening * choosing + message.content))
        elif choosing:  # with no tool on offer, a call in sight would only be imitated
            asked_at = at
            turns.append(("assistant", _written_calls(message, names)))
    return turns


def as_guided_messages(setup: Setup, system: str, talk: Sequence[Message], note: str) -> list[dict[str, Any]]:
    opening: list[Turn] = [("system", system)] * bool(system)
    if setup.names:
        opening = [("user", f"{system}\n\n{lesson.LAST_REQUEST}"), ("assistant", NO_TOOL + lesson.LAST_REPLY)]
    turns = _turns([*talk, UserMessage(note)] if note else talk, setup.names, choosing=bool(setup.names))
    return [*setup.fields["messages"], *alternating(opening + turns)]
