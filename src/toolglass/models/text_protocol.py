"""Tool calling for models that only read and write text: tools in the prompt, calls and results as tagged text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.messages import AssistantMessage, Message, ToolMessage
from toolglass.core.run import Setup

OPEN, CLOSE = "<tool_call>", "</tool_call>"
_NATIVE_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")
_INSTRUCTIONS = f"""You have access to the following tools:
<tools>{{tools}}</tools>

To call tools, reply in exactly this format and nothing else:
{OPEN}[{{{{"name": "tool_name", "arguments": {{{{"parameter": "value"}}}}}}}}]{CLOSE}
If no tool is needed, answer directly."""


def as_text_setup(native: Setup, *, constrain: bool) -> Setup:
    """Move the tools from their field into the system prompt. `constrain` needs the embedded engine."""
    fields = {name: value for name, value in native.fields.items() if name not in _NATIVE_FIELDS}
    functions = [definition["function"] for definition in native.fields.get("tools", ())]
    choice = native.fields.get("tool_choice")
    if not functions or choice == "none":
        return Setup(native.origin, "text", native.system, fields, {})
    parts = [native.system, _INSTRUCTIONS.format(tools=to_json(functions))]
    if isinstance(choice, dict):
        functions = [function for function in functions if function["name"] == choice["function"]["name"]]
    if constrain:
        fields["grammar"] = _grammar(functions, forced=bool(choice))
    elif choice:
        parts.append(f"Begin by calling {' or '.join(function['name'] for function in functions)}.")
    return Setup(native.origin, "text", "\n\n".join(filter(None, parts)), fields, native.names)


def _grammar(functions: list[dict[str, Any]], *, forced: bool) -> str:
    """Free text, until the model itself opens a call; from there on, only calls that fit a schema."""
    rules = []
    for number, function in enumerate(functions):
        # "lenient" skips keywords that the engine cannot enforce; the argument check still applies them.
        schema = {"additionalProperties": False, **function["parameters"], "x-guidance": _JSON_STYLE}
        opening = json.dumps(f'{{"name": "{function["name"]}", "arguments": ')
        rules += [f'call{number}: {opening} arguments{number} "}}"', f"arguments{number}: %json {to_json(schema)}"]
    return "\n".join(
        [
            "%llguidance {}",
            f'start: "{OPEN}" calls' if forced else "start: TEXT | opening calls",
            f'opening[lazy]: TEXT "{OPEN}"',
            r"TEXT: /(.|\n)*/",
            f'calls: "[" call (", " call)* "]{CLOSE}"',
            "call: " + " | ".join(f"call{number}" for number in range(len(functions))),
            *rules,
        ]
    )


_JSON_STYLE = {"lenient": True, "whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def _as_text(message: Message, names: Mapping[str, str]) -> str:
    if isinstance(message, ToolMessage):
        # A result must not be able to close its own tag and go on as the user.
        body = message.content.replace("</tool_response", "<\\/tool_response")
        return f"<tool_response>\n{body}\n</tool_response>"
    if isinstance(message, AssistantMessage) and message.tool_calls:
        calls = [{"name": names.get(call.name, call.name), "arguments": call.arguments} for call in message.tool_calls]
        return f"{message.content}{OPEN}{json.dumps(calls, ensure_ascii=False)}{CLOSE}"
    return message.content


def as_text_messages(messages: Sequence[Message], names: Mapping[str, str], note: str) -> list[dict[str, Any]]:
    """Turns that strictly alternate, since many chat templates insist on that."""
    turns: list[tuple[str, list[str]]] = []
    spoken = [("assistant" if m.role == "assistant" else "user", _as_text(m, names)) for m in messages]
    for role, text in [*spoken, ("user", note)] if note else spoken:
        if turns and turns[-1][0] == role:
            turns[-1][1].append(text)
        else:
            turns.append((role, [text]))
    return [{"role": role, "content": "\n".join(texts)} for role, texts in turns]
