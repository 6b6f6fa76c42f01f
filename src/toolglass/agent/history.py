"""The conversation as a model may receive it: every call answered, and no longer than its context allows."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from toolglass.agent.repeats import identity
from toolglass.core.jsonio import encode
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Message, ToolMessage
from toolglass.core.secrets import clean_text, clean_value
from toolglass.models.calls import new_call_id

BYTES_PER_TOKEN = 3  # one Chinese character, or somewhat less English than a token really holds
_TRIMMED_SHARE = 0.75  # trimming well below the limit keeps the server's cached prefix valid for some rounds


def mended(history: Iterable[Message]) -> list[Message]:
    """A copy in which ids are unique, each call is followed by exactly one result, and no secret is left."""
    turns: list[tuple[Message, dict[str, list[ToolMessage]]]] = []
    for given in history:
        message = replace(given, content=clean_text(given.content))
        if isinstance(message, AssistantMessage) and not (message.tool_calls or message.content.strip()):
            continue  # servers refuse an empty reply in a history
        if not isinstance(message, ToolMessage):
            turns.append((message, {}))
        elif turns:
            turns[-1][1].setdefault(message.tool_call_id, []).append(message)
    lost = say("Error: this call has no recorded result.", "错误：此调用没有留下结果。")
    taken: set[str] = set()
    whole: list[Message] = []
    for message, results in turns:
        if not (isinstance(message, AssistantMessage) and message.tool_calls):
            whole.append(message)
            continue
        calls, answers = [], []
        for call in message.tool_calls:
            answer = results[call.id].pop(0) if results.get(call.id) else ToolMessage(lost, call.id, ok=False)
            if not call.id or call.id in taken:
                call = replace(call, id=new_call_id())
                answer = replace(answer, tool_call_id=call.id)
            taken.add(call.id)
            calls.append(replace(call, arguments=clean_value(call.arguments)))
            answers.append(answer)
        whole += [replace(message, tool_calls=calls), *answers]
    return whole


def _tokens(message: Message) -> int:
    size = len(message.content if message.content.isascii() else message.content.encode())
    if isinstance(message, AssistantMessage):
        size += sum(len(encode(call.arguments)) + 60 for call in message.tool_calls)
        size += len(encode(message.extra)) if message.extra else 0
    return size // BYTES_PER_TOKEN + 5


@dataclass(slots=True)
class _Unit:
    """A message with the results of its calls. These are kept or dropped together."""

    start: int
    end: int
    opener: _Unit | None
    """The user message that began this turn."""
    tokens: int = 0
    kept: bool = False


class Window:
    """Which of a growing list of messages to send. The oldest go first; the question and pinned results never do."""

    def __init__(self, messages: list[Message], question: int) -> None:
        self._messages, self._question = messages, question
        self._units: list[_Unit] = []
        self._opener: _Unit | None = None
        self._counted = 0
        self._trimmed = False
        self.tokens = 0

    def _count(self) -> None:
        for index in range(self._counted, len(self._messages)):
            message = self._messages[index]
            if message.role != "tool":
                self._units.append(_Unit(index, index, None if message.role == "user" else self._opener))
            unit, tokens = self._units[-1], _tokens(message)
            unit.end, unit.tokens, self.tokens = index + 1, unit.tokens + tokens, self.tokens + tokens
            unit.kept |= index == self._question or message.role == "system"
            if message.role == "user":
                self._opener = unit
            elif isinstance(message, ToolMessage) and message.pinned:
                unit.kept = (unit.opener or unit).kept = True
        self._counted = len(self._messages)

    def trim(self, budget: float) -> bool:
        """Drop old units until the rest fits, or nothing more may go. Says whether any went."""
        left, dropped_opener = [], None
        for unit in self._units:
            orphaned = unit.opener is not None and unit.opener is dropped_opener
            if unit.kept or unit is self._units[-1] or (self.tokens <= budget and not orphaned):
                left.append(unit)
            else:
                self.tokens -= unit.tokens
                dropped_opener = unit.opener or unit
                # Replies left without their question would make the history begin with the assistant.
                dropped_opener = None if dropped_opener.kept else dropped_opener
        changed, self._units = len(left) < len(self._units), left
        self._trimmed |= changed
        return changed

    def drop_repeats(self) -> None:
        """Of the replies that make the same calls, keep only the latest. DashScope refuses a history with more."""
        self._count()
        seen, left = set(), []
        for unit in reversed(self._units):
            message = self._messages[unit.start]
            calls = message.tool_calls if isinstance(message, AssistantMessage) else []
            made = frozenset(identity(call.name, call.arguments) for call in calls)
            if made and made in seen:
                self.tokens -= unit.tokens
                self._trimmed = True
            else:
                left.append(unit)
            seen.add(made)
        self._units = left[::-1]

    def slices(self, budget: int) -> list[tuple[int, int]]:
        self._count()
        if self.tokens > budget:
            self.trim(budget * _TRIMMED_SHARE)
        if not self._trimmed:
            return [(0, self._counted)]
        slices: list[tuple[int, int]] = []
        for unit in self._units:
            joined = slices and slices[-1][1] == unit.start
            slices.append((slices.pop()[0] if joined else unit.start, unit.end))
        return slices
