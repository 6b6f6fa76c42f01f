"""A model that follows a script, for testing agents with no network."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Self

from toolglass.core.errors import ConfigError
from toolglass.core.messages import AssistantMessage, Message, ToolCall
from toolglass.models.arguments import read_call
from toolglass.models.base import ChatModel, Listener, Request
from toolglass.models.calls import new_call_id
from toolglass.tools.tool import AnyTool, Tool

__all__ = ["Received", "Reply", "ScriptError", "ScriptedModel", "call"]


class ScriptError(AssertionError):
    """The model was asked more often, or less often, than its script expects."""


class Received(NamedTuple):
    """One request, as the model saw it."""

    messages: list[Message]
    tools: list[str]
    system: str
    tool_choice: str | None
    note: str
    """The loop's closing instruction for this request, such as a demand for a final answer."""


_Fixed = str | ToolCall | Sequence[ToolCall] | AssistantMessage | Exception
type Reply = _Fixed | Callable[[Received], _Fixed]


def call(tool: str | AnyTool, arguments: Mapping[str, Any] | str | None = None, /, **named: Any) -> ToolCall:
    """`call("stock", sku="A1")` or `call(stock, {"sku": "A1"})`. Text is read as a model's own argument text is."""
    name = tool.name if isinstance(tool, Tool) else tool
    return read_call("", name, arguments if isinstance(arguments, str) else {**(arguments or {}), **named})


class ScriptedModel(ChatModel):
    """Gives its replies in order, one for each request.

    A reply is text, a `call(...)`, a list of calls, a whole `AssistantMessage`, an exception to raise, or a function
    from the request to any of these. `otherwise` answers every request after the last. As a context manager, the
    model checks at the end that the script was followed.
    """

    def __init__(
        self, *replies: Reply, otherwise: Reply | None = None, name: str = "scripted", context_window: int = 65_536
    ) -> None:
        for reply in replies:
            if not (callable(reply) or isinstance(reply, Exception)):
                _as_message(reply)  # a faulty script should fail where it is written
        self.name, self.context_window = name, context_window
        self.requests: list[Received] = []
        self._replies, self._otherwise = deque(replies), otherwise
        self._unexpected: ScriptError | None = None

    @property
    def unused(self) -> list[Reply]:
        return list(self._replies)

    async def reply(self, request: Request, listener: Listener) -> AssistantMessage:
        self.requests.append(received := _received(request))
        scripted = self._replies.popleft() if self._replies else self._otherwise
        if scripted is None:
            last = received.messages[-1] if received.messages else None
            error = ScriptError(f"The script has no reply for request {len(self.requests)}, ending in {last!r:.200}.")
            self._unexpected = self._unexpected or error
            raise error
        fixed = scripted(received) if callable(scripted) else scripted
        if isinstance(fixed, Exception):
            raise fixed
        # Copied, since the loop keeps what it is given and a script may use one call many times.
        reply = deepcopy(_as_message(fixed))
        reply.tool_calls = [deepcopy(made) for made in reply.tool_calls]
        reply.origin = reply.origin or request.setup.origin
        reply.finish_reason = reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")
        if reply.reasoning:
            listener.reasoning(reply.reasoning)
        if reply.content:
            listener.text(reply.content)
        for made in reply.tool_calls:
            made.id = made.id or new_call_id()
            listener.call(made)
        return reply

    def assert_finished(self) -> None:
        """Fail if a request had no reply, even where the code under test swallowed that, or if replies are left."""
        if self._unexpected:
            raise self._unexpected
        if self._replies:
            raise ScriptError(f"Unused replies: {len(self._replies)}, beginning with {self._replies[0]!r:.200}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if raised is None:
            self.assert_finished()


def _as_message(reply: object) -> AssistantMessage:
    if isinstance(reply, AssistantMessage):
        return reply
    if isinstance(reply, str):
        return AssistantMessage(reply)
    calls: list[Any] = list(reply) if isinstance(reply, Sequence) else [reply]
    if not all(isinstance(item, ToolCall) for item in calls):
        raise ConfigError(
            f"A reply is text, a call, a list of calls or an AssistantMessage, not {reply!r:.80}. "
            "Pass each reply as an argument of its own: ScriptedModel(call(...), 'The answer.')."
        )
    return AssistantMessage(tool_calls=calls)


def _received(request: Request) -> Received:
    setup = request.setup
    choice = setup.fields.get("tool_choice")
    if isinstance(choice, dict):
        choice = next(name for name, wire in setup.names.items() if wire == choice["function"]["name"])
    return Received(list(request.messages), list(setup.names), setup.system, choice, request.note)
