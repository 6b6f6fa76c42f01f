"""The conversation: what goes to a model and what comes back."""

from typing import Any, ClassVar, Literal

from toolglass.core.jsonio import Record, from_json


class Usage(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.total_tokens + other.total_tokens,
        )


class ToolCall(Record, omit_defaults=True):
    """A model's request to run a tool. Nothing has run yet."""

    id: str
    name: str
    arguments: dict[str, Any]
    repairs: list[str] = []
    raw: str | None = None
    """The arguments as the model wrote them, where they had to be mended or could not be read."""
    problem: str | None = None
    """Why the arguments could not be read. Such a call never runs."""
    extra: dict[str, Any] = {}
    """The provider's own fields, such as a signature, which go back to it unchanged."""


class SystemMessage(Record, tag_field="role", tag="system"):
    role: ClassVar[Literal["system"]] = "system"
    content: str


class UserMessage(Record, tag_field="role", tag="user"):
    role: ClassVar[Literal["user"]] = "user"
    content: str


class AssistantMessage(Record, tag_field="role", tag="assistant"):
    role: ClassVar[Literal["assistant"]] = "assistant"
    content: str = ""
    tool_calls: list[ToolCall] = []
    reasoning: str = ""
    finish_reason: str = ""
    usage: Usage | None = None
    origin: str = ""
    """The server that sent this. Only it gets `extra` back."""
    extra: dict[str, Any] = {}
    raw: str | None = None
    """The text as the model wrote it, where calls or reasoning had to be parsed out of it."""


class ToolMessage(Record, tag_field="role", tag="tool"):
    role: ClassVar[Literal["tool"]] = "tool"
    content: str
    tool_call_id: str
    ok: bool = True
    pinned: bool = False
    """Never trimmed from a long history."""


Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage


def messages_from_json(text: str | bytes) -> list[Message]:
    return from_json(text, list[Message])
