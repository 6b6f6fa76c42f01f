"""What the loop needs from a model. The real client, scripted models and replays all fit this."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from toolglass.core.blocking import wait_for
from toolglass.core.errors import ConfigError
from toolglass.core.messages import AssistantMessage, Message, ToolCall, UserMessage
from toolglass.core.run import Setup
from toolglass.core.secrets import clean_text
from toolglass.models.transcript import Transcript
from toolglass.models.wire import as_messages
from toolglass.tools.names import wire_names
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit, ToolSource


class Request(NamedTuple):
    setup: Setup
    messages: Sequence[Message]
    note: str = ""
    """A closing instruction for this request only."""
    transcript: Transcript | None = None
    """Shared by the requests of one run."""


class Listener:
    """Hears a reply while it is written. This one ignores everything."""

    def loading(self, text: str, done: int, total: int) -> None: ...

    def text(self, text: str) -> None: ...

    def reasoning(self, text: str) -> None: ...

    def call(self, call: ToolCall) -> None:
        """The next call is complete. The finished reply holds this very object, unless later text changed it."""

    def retry(self, reason: str, wait: float) -> None:
        """All that was heard so far is void, and another attempt follows."""


class ChatModel(ABC):
    name: str
    context_window: int = 65_536

    async def ready(self, listener: Listener) -> None:  # noqa: B027
        """Do whatever must come before the first request."""

    def setup(self, system: str, tools: Sequence[AnyTool], tool_choice: str | None = None) -> Setup:
        """The part of a request that stays the same from round to round."""
        names = wire_names(tool.name for tool in tools)
        fields: dict[str, Any] = {"model": self.name}
        if tools:
            fields["tools"] = [_definition(tool, names[tool.name]) for tool in tools]
        if tool_choice in names:
            fields["tool_choice"] = {"type": "function", "function": {"name": names[tool_choice]}}
        elif tools and tool_choice in ("none", "required"):
            fields["tool_choice"] = tool_choice
        return Setup(self.name, "native", clean_text(system), fields, names)

    @abstractmethod
    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        """One complete reply, or `ModelError`."""

    def bind_tools(self, tools: ToolSource, *, tool_choice: str | None = None) -> BoundModel:
        """This model with tools on offer, for going through a round by hand."""
        toolkit = Toolkit(tools)
        return BoundModel(self, toolkit, check_tool_choice(tool_choice, toolkit))

    def invoke(self, messages: str | Sequence[Message]) -> AssistantMessage:
        return self.bind_tools(()).invoke(messages)

    async def ainvoke(self, messages: str | Sequence[Message]) -> AssistantMessage:
        return await self.bind_tools(()).ainvoke(messages)


@dataclass(frozen=True)
class BoundModel:
    model: ChatModel
    tools: Toolkit
    tool_choice: str | None = None

    def invoke(self, messages: str | Sequence[Message]) -> AssistantMessage:
        """Ask once. Any calls in the reply are yours to run."""
        return wait_for(self.ainvoke(messages))

    async def ainvoke(self, messages: str | Sequence[Message]) -> AssistantMessage:
        sent = [UserMessage(messages)] if isinstance(messages, str) else as_messages(messages)
        sent = [replace(message, content=clean_text(message.content)) for message in sent]
        listener = Listener()
        await self.model.ready(listener)
        # Forcing a call again after its result would leave the model no way to answer.
        choice = self.tool_choice if self.tool_choice == "none" or (sent and sent[-1].role != "tool") else None
        return await self.model.reply(Request(self.model.setup("", list(self.tools), choice), sent), listener)


def _definition(tool: AnyTool, name: str) -> dict[str, Any]:
    function = tool.schema["function"]
    return tool.schema if function["name"] == name else {"type": "function", "function": {**function, "name": name}}


def check_tool_choice(choice: str | None, tools: Toolkit) -> str | None:
    if choice is not None and choice not in tools and choice not in ("auto", "none", "required"):
        raise ConfigError(f"tool_choice must be one of: {', '.join(['auto', 'none', 'required', *tools.names])}.")
    return choice
