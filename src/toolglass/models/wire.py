"""Messages in the shape of the chat-completions API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.jsonio import encode, to_json
from toolglass.core.messages import AssistantMessage, Message, SystemMessage, ToolCall, ToolMessage
from toolglass.core.run import Round, Run, Setup
from toolglass.models import guided, text_protocol
from toolglass.models.arguments import read_call
from toolglass.tools.names import wire_name

type Wire = dict[str, Any]


def _call(call: ToolCall, setup: Setup, own: bool) -> Wire:
    # Always a valid object, even for a call that could not be read: servers refuse any other history.
    function = {"name": setup.names.get(call.name) or wire_name(call.name), "arguments": to_json(call.arguments)}
    wire = {"id": call.id, "type": "function", "function": function}
    return wire | call.extra if own and call.extra else wire


def _message(message: Message, setup: Setup) -> Wire:
    wire: Wire = {"role": message.role, "content": message.content}
    if isinstance(message, ToolMessage):
        wire["tool_call_id"] = message.tool_call_id
    elif isinstance(message, AssistantMessage):
        own = message.origin == setup.origin
        if message.tool_calls:
            wire["tool_calls"] = [_call(call, setup, own) for call in message.tool_calls]
        if own:
            wire |= message.extra
    return wire


def defused(parts: list[Wire]) -> list[Wire]:
    """The embedded engine would read "<|im_end|>" in a question or a result as the real end of a turn."""
    return msgspec.json.decode(encode(parts).replace(b"<|", "<\u200b|".encode()), type=list[Wire])


def wire_messages(setup: Setup, messages: Sequence[Message], note: str = "") -> list[Wire]:
    wire = _messages(setup, messages, note)
    return defused(wire) if "id_slot" in setup.fields else wire


def _messages(setup: Setup, messages: Sequence[Message], note: str) -> list[Wire]:
    # Several servers take a system message only once, and only first.
    system = "\n\n".join(filter(None, [setup.system, *(m.content for m in messages if isinstance(m, SystemMessage))]))
    talk = [message for message in messages if not isinstance(message, SystemMessage)]
    if guided.is_guided(setup):
        return guided.as_guided_messages(setup, system, talk, note)
    wire = [{"role": "system", "content": system}] if system else []
    if setup.protocol == "text":
        return wire + text_protocol.as_text_messages(talk, setup.names, note)
    wire += [_message(message, setup) for message in talk]
    return [*wire, {"role": "user", "content": note}] if note else wire


def wire_body(setup: Setup, messages: Sequence[Message], note: str = "") -> Wire:
    fields = guided.fields_for(setup, messages) if guided.is_guided(setup) else setup.fields
    return {**fields, "messages": wire_messages(setup, messages, note)}


def request_body(run: Run, round: Round) -> Wire:
    """The body that a round sent, rebuilt from the run."""
    setup = run.setups[round.setup]
    sent = [message for start, end in round.sent for message in run.messages[start:end]]
    return wire_body(setup, sent, round.note)


def _from_mapping(given: Mapping[str, Any]) -> Message:
    fields = {**given, "content": given.get("content") or ""}
    calls = given.get("tool_calls") or []
    fields["tool_calls"] = [
        read_call(call.get("id", ""), call["function"].get("name", ""), call["function"].get("arguments"))
        if "function" in call
        else call
        for call in calls
    ]
    message: Message = msgspec.convert(msgspec.to_builtins(fields), Message)
    return message


def as_messages(given: Iterable[Message | Mapping[str, Any]]) -> list[Message]:
    """Accept our messages, their JSON form, and the API's own dictionaries."""
    try:
        return [item if isinstance(item, Message) else _from_mapping(item) for item in given]
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        raise ConfigError(f"Expected a list of messages, such as an earlier run's `messages`: {error}") from None
