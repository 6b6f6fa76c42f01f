"""Tool calling for models that only read and write text: tools in the prompt, calls and results as tagged text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.messages import AssistantMessage, Message, ToolCall, ToolMessage
from toolglass.core.run import Setup

type Turn = tuple[str, str]
"""A role and its text."""
type Functions = list[dict[str, Any]]

OPEN, CLOSE = "<tool_call>", "</tool_call>"
_NATIVE_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")
_INSTRUCTIONS = f"""You have access to the following tools:
<tools>{{tools}}</tools>

To call tools, reply in exactly this format and nothing else:
{OPEN}[{{{{"name": "tool_name", "arguments": {{{{"parameter": "value"}}}}}}}}]{CLOSE}
Results come back to you in the next message. If no tool is needed, or the results are enough, answer directly."""


def take_tools(native: Setup) -> tuple[dict[str, Any], Functions, Functions]:
    """The fields without the tools; the tools on offer; and those of which one must be called, if one must."""
    fields = {name: value for name, value in native.fields.items() if name not in _NATIVE_FIELDS}
    choice = native.fields.get("tool_choice")
    functions = [] if choice == "none" else [definition["function"] for definition in native.fields.get("tools", ())]
    if isinstance(choice, dict):
        return fields, functions, [function for function in functions if function["name"] == choice["function"]["name"]]
    return fields, functions, functions if choice else []


def as_text_setup(native: Setup) -> Setup:
    """Move the tools from their field into the system prompt."""
    fields, functions, demanded = take_tools(native)
    if not functions:
        return Setup(native.origin, "text", native.system, fields, {})
    parts = [native.system, _INSTRUCTIONS.format(tools=to_json(functions))]
    if demanded:
        parts.append(f"Begin by calling {' or '.join(function['name'] for function in demanded)}.")
    return Setup(native.origin, "text", "\n\n".join(filter(None, parts)), fields, native.names)


def enclosed(tag: str, result: str) -> str:
    # A result must not be able to close its own tag and go on as the user.
    body = result.replace(f"</{tag}", f"<\\/{tag}")
    return f"<{tag}>\n{body}\n</{tag}>"


def written_call(call: ToolCall, names: Mapping[str, str]) -> dict[str, Any]:
    return {"name": names.get(call.name, call.name), "arguments": call.arguments}


def alternating(turns: Iterable[Turn]) -> list[dict[str, Any]]:
    """Neighbours with the same role are joined, since many chat templates insist on that."""
    return [
        {"role": role, "content": "\n".join(text for _, text in neighbours)}
        for role, neighbours in groupby(turns, key=lambda turn: turn[0])
    ]


def _as_turn(message: Message, names: Mapping[str, str]) -> Turn:
    if isinstance(message, ToolMessage):
        return "user", enclosed("tool_response", message.content)
    if isinstance(message, AssistantMessage) and message.tool_calls:
        calls = json.dumps([written_call(call, names) for call in message.tool_calls], ensure_ascii=False)
        return "assistant", f"{message.content}{OPEN}{calls}{CLOSE}"
    return message.role, message.content


def as_text_messages(messages: Sequence[Message], names: Mapping[str, str], note: str) -> list[dict[str, Any]]:
    turns = [_as_turn(message, names) for message in messages]
    return alternating([*turns, ("user", note)] if note else turns)
