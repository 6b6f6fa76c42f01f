"""The text protocol where a grammar can be enforced: every reply first names its tool, or none.

Asked for a call outright, a small model calls something whatever the question. Asked which tool, it can say none.
"""

import json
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
THEN, ANSWER = "\nThen: ", "answer"
_MOST_CALLS = 12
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
            "reply: calls" if forced else f"reply: calls | {json.dumps(NO_TOOL)} TEXT",
            r"TEXT: /\S(.|\n)*/",
            rf'calls: call ("\n" call){{0,{_MOST_CALLS - 1}}} {json.dumps(THEN)} next',
            "next: " + " | ".join(json.dumps(name) for name in [ANSWER, *(function["name"] for function in functions)]),
            "call: " + " | ".join(f"call{number}" for number in range(len(functions))),
            *rules,
        ]
    )


def _after_results(asking: AssistantMessage, all_ok: bool, question: str) -> str:
    """Reminds the model of its own plan and of the question. Without that, it makes the same call again."""
    question = question if len(question) <= _RESTATED_CHARACTERS else "my last message"
    planned = (asking.raw or "").partition(THEN)[2]
    if not all_ok:
        return f"Correct the call, or choose none and say what failed: {question}"
    if planned not in ("", ANSWER):
        return f"Now use {planned} on this result: {question}"
    return f"Choose none and answer{' in Chinese (用中文回答)' * has_chinese(question)}: {question}"


def _turns(messages: Sequence[Message], names: dict[str, str], *, choosing: bool) -> list[Turn]:
    turns: list[Turn] = []
    question, asking, all_ok = "", AssistantMessage(), True
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        if isinstance(message, ToolMessage):
            all_ok &= message.ok
            turns.append(("user", enclosed("result", message.content)))
            if not isinstance(following, ToolMessage):
                turns.append(("user", _after_results(asking, all_ok, question) if choosing else ""))
        elif not isinstance(message, AssistantMessage):
            question = message.content
            turns.append(("user", question))
        elif not message.tool_calls:
            turns.append(("assistant", NO_TOOL * choosing + message.content))
        elif choosing:  # with no tool on offer, a call in sight would only be imitated
            asking, all_ok = message, True
            calls = [written_call(call, names) for call in message.tool_calls]
            lines = [f"{CHOICE}{call['name']} {json.dumps(call['arguments'], ensure_ascii=False)}" for call in calls]
            turns.append(("assistant", "\n".join(lines) + THEN + ((message.raw or "").partition(THEN)[2] or ANSWER)))
    return turns


def as_guided_messages(setup: Setup, system: str, talk: Sequence[Message], note: str) -> list[dict[str, Any]]:
    opening: list[Turn] = (
        [("user", system), ("assistant", "OK.")] if setup.names else [("system", system)] * bool(system)
    )
    turns = _turns([*talk, UserMessage(note)] if note else talk, setup.names, choosing=bool(setup.names))
    return [*setup.fields["messages"], *alternating(opening + turns)]
