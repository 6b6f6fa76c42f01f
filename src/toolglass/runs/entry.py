"""What is saved of one question."""

from toolglass.core.jsonio import Record
from toolglass.core.run import Comparison, Mode, Run, StopReason


class Entry(Record):
    """One question, with one run or both sides. The bare model's comes first."""

    id: str
    question: str
    started_at: float
    runs: list[Run]
    after: str | None = None
    """The id of the entry that this one follows up."""
    imported: bool = False
    handed_in_as: str = ""

    def side(self, mode: Mode) -> Run | None:
        return next((run for run in self.runs if run.mode == mode), None)


class Summary(Record):
    """An entry's line in the history."""

    id: str
    question: str
    """Its first 500 characters."""
    started_at: float
    model: str
    modes: list[Mode]
    stop_reason: StopReason
    """`answered` only if every side did."""
    tool_calls: int
    imported: bool = False
    handed_in_as: str = ""


type Savable = Run | Comparison | Entry


def as_entry(given: Savable) -> Entry:
    """The id comes from the runs' own, so saving a run again updates it."""
    if isinstance(given, Entry):
        return given
    if isinstance(given, Run):
        return Entry(given.id, given.question, given.started_at, [given])
    plain, react = given.plain, given.react
    return Entry(plain.id[:8] + react.id[:8], react.question, plain.started_at, [plain, react])
