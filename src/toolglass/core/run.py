"""The record of one question: its steps, its messages and each request to the model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from toolglass.core.jsonio import Record, RoundTrips
from toolglass.core.language import Lang
from toolglass.core.messages import Message, ToolCall, Usage
from toolglass.core.steps import Action, Step

Mode = Literal["plain", "react"]
Protocol = Literal["native", "text"]
StopReason = Literal[
    "answered", "max_rounds", "repeating", "length", "filtered", "paused", "cancelled", "error", "interrupted"
]


class Setup(Record, dict=True):
    """The part of a request that is not the conversation. Rounds share it while it stays the same."""

    origin: str
    protocol: Protocol
    system: str
    fields: dict[str, Any]
    """The request body without `messages`."""
    names: dict[str, str]
    """Each offered tool's name, and the name by which the model knows it."""


class Retry(Record):
    reason: str
    at: float
    wait: float


class Round(Record, kw_only=True):
    """One request to the model, kept as references: `request_body(run, round)` rebuilds it."""

    number: int
    setup: int
    """An index into `Run.setups`."""
    sent: list[tuple[int, int]]
    """The slices of `Run.messages` that went out. There are several once a long history is trimmed."""
    note: str = ""
    """Our own closing instruction for this request only, such as a demand for a final answer."""
    reply: int | None = None
    """An index into `Run.messages`."""
    started: float = 0.0
    duration: float = 0.0
    retries: list[Retry] = []


class Figure(Record):
    """A number, date or time in an answer, and what supports it."""

    text: str
    source: str | None
    """`"question"`, a call id, or None where the figure was not traced. That does not make it wrong."""
    start: int
    end: int
    """`Run.answer[start:end]` is `text`. These count code points."""
    evidence: str = ""
    """The supporting text, as it stands in the source."""
    assumed: list[str] = []
    """The untraced inputs from which the source calculated this figure."""


@dataclass(kw_only=True)  # not a Struct, whose fields cannot be worked out late
class Run(RoundTrips):
    id: str
    question: str
    mode: Mode
    model: str
    lang: Lang
    started_at: float
    """Unix time."""
    duration: float = 0.0
    answer: str = ""
    output: Any = None
    """The typed answer, where the agent was given `output=`."""
    stop_reason: StopReason = "interrupted"
    """A run that never reached its end keeps this default."""
    error: str | None = None
    error_kind: str | None = None
    usage: Usage = field(default_factory=Usage)
    steps: list[Step] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    setups: list[Setup] = field(default_factory=list)
    pending: list[ToolCall] = field(default_factory=list)
    """The calls that a paused run has yet to make."""
    provenance: list[Figure] = field(default_factory=list)
    """The figures of the answer, in order."""

    @property
    def actions(self) -> list[Action]:
        return [step for step in self.steps if isinstance(step, Action)]

    def trace_when_read(self, trace: Callable[[], list[Figure]]) -> None:
        """Leave `provenance` unset until something reads it, as comparing, printing or encoding the run also does."""
        vars(self)["_trace"] = trace
        del self.provenance

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> list[Figure]:
            if name != "provenance":
                return object.__getattribute__(self, name)
            self.provenance = self._trace()
            return self.provenance


class Comparison(Record):
    plain: Run
    react: Run
