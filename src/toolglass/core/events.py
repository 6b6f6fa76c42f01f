"""What happens during a run, as it happens. The terminal, the page and saved runs all read this one stream."""

from typing import Any, ClassVar, Literal, cast

from toolglass.core.jsonio import Record, from_json
from toolglass.core.language import Lang
from toolglass.core.messages import Message, ToolCall
from toolglass.core.run import Mode, Round, Run, Setup
from toolglass.core.steps import Action, Observation, Step


class _Event(Record, tag_field="type", kw_only=True):
    run_id: str = ""
    seq: int = 0


class Started(_Event, tag="started"):
    type: ClassVar[Literal["started"]] = "started"
    question: str
    mode: Mode
    model: str
    lang: Lang
    started_at: float


class Loading(_Event, tag="loading"):
    """The model is not ready yet. `done` of `total` bytes, where that is known."""

    type: ClassVar[Literal["loading"]] = "loading"
    text: str
    done: int = 0
    total: int = 0


class Requested(_Event, tag="request"):
    """A round begins."""

    type: ClassVar[Literal["request"]] = "request"
    round: Round
    gained: list[Message]
    """What `Run.messages` has gained since the previous request."""
    setup: Setup | None = None
    """Present where this round is the first to use it."""


class TextDelta(_Event, tag="text"):
    """More text. It becomes the round's Thought if calls follow, and the Answer if none do."""

    type: ClassVar[Literal["text"]] = "text"
    round: int
    text: str


class ReasoningDelta(_Event, tag="reasoning"):
    type: ClassVar[Literal["reasoning"]] = "reasoning"
    round: int
    text: str


class Reset(_Event, tag="reset"):
    """The attempt failed: withdraw this round's text. Another attempt follows in `wait` seconds."""

    type: ClassVar[Literal["reset"]] = "reset"
    round: int
    reason: str
    wait: float


class StepAdded(_Event, tag="step"):
    type: ClassVar[Literal["step"]] = "step"
    step: Step


class Progress(_Event, tag="progress"):
    type: ClassVar[Literal["progress"]] = "progress"
    call_id: str
    text: str


class ResultReady(_Event, tag="result"):
    """A call ended before an earlier one. Its step follows later, because steps keep the order of the calls."""

    type: ClassVar[Literal["result"]] = "result"
    observation: Observation


class ApprovalNeeded(_Event, tag="approval"):
    type: ClassVar[Literal["approval"]] = "approval"
    call: ToolCall
    required: bool = True
    """False where the tool needs no approval and the call is only under review, as in step mode."""


class Decided(_Event, tag="decision"):
    """An approval was settled. `action` replaces the earlier step with the same call id."""

    type: ClassVar[Literal["decision"]] = "decision"
    decision: Literal["allowed", "edited", "refused", "paused"]
    action: Action


class Finished(_Event, tag="finished"):
    type: ClassVar[Literal["finished"]] = "finished"
    run: Run


Event = (
    Started
    | Loading
    | Requested
    | TextDelta
    | ReasoningDelta
    | Reset
    | StepAdded
    | Progress
    | ResultReady
    | ApprovalNeeded
    | Decided
    | Finished
)


def event_from_json(text: str | bytes) -> Event:
    return cast("Event", from_json(text, cast("Any", Event)))
