"""What a person is shown of a run: Thought, Action, Observation, Answer."""

from typing import Any, ClassVar, Literal

from toolglass.core.jsonio import Record


class Artifact(Record, omit_defaults=True):
    """A table, image or file for the display. The model never sees it."""

    kind: Literal["table", "image", "file"]
    name: str
    media_type: str = ""
    data: bytes = b""
    columns: list[str] = []
    rows: list[list[Any]] = []


class Link(Record):
    """A source to credit beside a result."""

    title: str
    url: str


class Exchange(Record):
    """One HTTP request that a tool really made. `started` counts from the start of its call."""

    method: str
    url: str
    started: float = 0.0
    duration: float = 0.0
    status: int | None = None
    body: str = ""
    """The beginning of the response, or why there was none."""
    shared: bool = False
    """The response came from the cache, or from an identical request that was under way."""


class _Step(Record, tag_field="kind", kw_only=True):
    round: int
    text: str
    started: float = 0.0
    """Seconds since the run began."""
    duration: float = 0.0


class Input(_Step, tag="input", kw_only=True):
    kind: ClassVar[Literal["input"]] = "input"


class Thought(_Step, tag="thought", kw_only=True):
    kind: ClassVar[Literal["thought"]] = "thought"
    source: Literal["model", "generated"]


class Action(_Step, tag="action", kw_only=True):
    kind: ClassVar[Literal["action"]] = "action"
    tool: str
    label: str
    arguments: dict[str, Any]
    call_id: str
    repairs: list[str] = []
    raw: str | None = None


class Observation(_Step, tag="observation", kw_only=True):
    kind: ClassVar[Literal["observation"]] = "observation"
    tool: str
    call_id: str
    ok: bool
    uncertain: bool = False
    """The call was given up while it ran, so it may or may not have had its effect."""
    artifacts: list[Artifact] = []
    links: list[Link] = []
    http: list[Exchange] = []
    traceback: str | None = None


class Answer(_Step, tag="answer", kw_only=True):
    kind: ClassVar[Literal["answer"]] = "answer"


Step = Input | Thought | Action | Observation | Answer
