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
ANSWER, CHINESE_ANSWER = "Answer: ", "回答："
THEN = "\nThen"
_MOST_CALLS = 12
_END_BIAS = -1.2  # a small model tends to stop after its first call, with half the question left
_RESTATED_CHARACTERS = 400
# "lenient" skips keywords that the engine cannot enforce; the argument check still applies them.
_JSON_STYLE = {"lenient": True, "whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def as_guided_setup(native: Setup, end_token: int) -> Setup:
    """The tools follow the lesson, which is kept as the setup's own `messages`: all that precedes them is cached."""
    fields, functions, allowed = take_tools(native)
    if not functions:
        return Setup(native.origin, "text", native.system, fields | {"messages": []}, {})
    fields["grammar"] = _grammar(allowed or functions, end_token, forced=bool(allowed))
    fields["logit_bias"] = [[end_token, _END_BIAS]]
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
            rf'calls: call ("\n" call){{0,{_MOST_CALLS - 1}}} ("\n" (PLAN | STRAY))?',
            r"PLAN: /Then [^\n]{1,80}/",
            # A model that starts to make up the result is stopped there, not pushed into another call.
            "STRAY: /[A-Za-z<]{1,8}/ & ~/(Tool|Then).*/",
            "call: " + " | ".join(f"call{number}" for number in range(len(functions))),
            *rules,
            f"opening: {json.dumps(NO_TOOL)}",  # last, for `fields_for` to extend
        ]
    )


def _plan(talk: Sequence[Message]) -> str | None:
    """What the model said it would do with the results that end `talk`. Empty if nothing, None if one failed."""
    for message in reversed(talk):
        if isinstance(message, AssistantMessage):
            return (message.raw or "").partition(THEN)[2]
        if isinstance(message, ToolMessage) and not message.ok:
            return None
    return ""


def _answer_opening(question: str) -> str:
    return CHINESE_ANSWER if has_chinese(question) else ANSWER


def fields_for(setup: Setup, talk: Sequence[Message]) -> dict[str, Any]:
    """Only results can be answered outright. Offered that on a question, the model guesses the time of day."""
    if "grammar" not in setup.fields or not talk or not isinstance(talk[-1], ToolMessage) or _plan(talk):
        return setup.fields
    fields = {name: value for name, value in setup.fields.items() if name != "logit_bias"}
    question = next((message.content for message in reversed(talk) if isinstance(message, UserMessage)), "")
    return fields | {"grammar": f"{fields['grammar']} | {to_json(_answer_opening(question))}"}


def _after_results(question: str, plan: str | None) -> str:
    """Reminds the model of its own plan, or of the question. Without that, it makes the same call again."""
    if plan:
        return f"Take the new figure in the result, and choose a tool to{plan}"
    restated = question if len(question) <= _RESTATED_CHARACTERS else "…"
    if plan is None:
        return "That failed. Correct the call, or answer with what failed."
    return f"根据结果用中文回答：{restated}" if has_chinese(question) else f"Answer from the result: {restated}"


def _written_calls(message: AssistantMessage, names: dict[str, str]) -> str:
    calls = [written_call(call, names) for call in message.tool_calls]
    lines = [f"{CHOICE}{call['name']} {json.dumps(call['arguments'], ensure_ascii=False)}" for call in calls]
    return "\n".join(lines) + "".join((message.raw or "").partition(THEN)[1:])


def _turns(talk: Sequence[Message], names: dict[str, str], *, choosing: bool) -> list[Turn]:
    turns: list[Turn] = []
    question, asked_at = "", 0
    for at, message in enumerate(talk):
        if isinstance(message, ToolMessage):
            turns.append(("user", enclosed("result", message.content)))
            if at + 1 == len(talk) or not isinstance(talk[at + 1], ToolMessage):
                turns.append(("user", _after_results(question, _plan(talk[asked_at : at + 1]) if choosing else "")))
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
    opening: list[Turn] = (
        [("user", system), ("assistant", NO_TOOL + "OK.")] if setup.names else [("system", system)] * bool(system)
    )
    turns = _turns([*talk, UserMessage(note)] if note else talk, setup.names, choosing=bool(setup.names))
    return [*setup.fields["messages"], *alternating(opening + turns)]
