"""Events into rows, many at a time."""

import sqlite3
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from toolglass.core.events import Event, Finished, Started
from toolglass.core.secrets import clean_text
from toolglass.runs.masking import masked_json

KEPT_EVENTS = frozenset({"started", "request", "step", "result", "decision", "finished"})
_TITLE_LENGTH = 500
_ROWS_AT_ONCE = 500
_BYTES_AT_ONCE = 8 << 20


class Place(NamedTuple):
    """The entry to which an event belongs."""

    id: str
    owner: str
    after: str | None = None
    imported: bool = False
    handed_in_as: str = ""


class Heading(NamedTuple):
    """What the history shows and searches of a run."""

    started_at: float
    title: str
    mode: str
    model: str
    stop_reason: str
    words: str


class Part(NamedTuple):
    place: Place
    run_id: str
    heading: Heading | None
    is_whole: bool
    tool_calls: int
    event: bytes

    @property
    def run(self) -> tuple[str, str]:
        return self.place.id, self.run_id


def searchable(text: str) -> str:
    """Case and the width of letters and digits make no difference to a search."""
    return unicodedata.normalize("NFKC", clean_text(text)).casefold()


def part_of(event: Event, place: Place) -> Part:
    """Take the event as it is now: the loop goes on changing the objects in it."""
    heading, calls = None, int(event.type == "step" and event.step.kind == "action")
    if isinstance(event, Started | Finished):
        run = event.run if isinstance(event, Finished) else None
        about = event.run if isinstance(event, Finished) else event
        heading = Heading(
            about.started_at,
            clean_text(about.question)[:_TITLE_LENGTH],
            about.mode,
            clean_text(about.model),
            run.stop_reason if run else "interrupted",
            searchable(f"{about.question}\n{run.answer if run else ''}"),
        )
        calls = len(run.actions) if run else 0
    return Part(place, event.run_id, heading, event.type == "finished", calls, masked_json(event))


def _for_rows(db: sqlite3.Connection, columns: str, rows: Sequence[Sequence[object]], statement: str) -> None:
    # One statement for all rows. After each statement this thread must win the interpreter back from a busy event
    # loop, which takes 5 ms; `executemany` would pay that for every row.
    if rows:
        values = ",".join([f"({','.join('?' * len(rows[0]))})"] * len(rows))
        db.execute(f"WITH new({columns}) AS (VALUES {values}) {statement}", [cell for row in rows for cell in row])


_OWN_ENTRY = "new CROSS JOIN entries ON entries.id = new.entry AND entries.owner = new.owner"
_OWN_RUN = f"{_OWN_ENTRY} CROSS JOIN runs ON runs.entry = entries.key AND runs.id = new.run"


def _write_some(db: sqlite3.Connection, parts: Sequence[Part], begun: set[tuple[str, str]]) -> None:
    headed = [(part, part.heading) for part in parts if part.heading]
    _for_rows(
        db,
        "id, owner, follows, imported, handed_in_as, started_at, title",
        [(*part.place, heading.started_at, heading.title) for part, heading in headed if part.run not in begun],
        "INSERT OR IGNORE INTO entries (id, owner, follows, imported, handed_in_as, started_at, title) "
        "SELECT * FROM new",
    )
    _for_rows(
        db,
        "entry, owner, run, mode, model, stop_reason, words",
        [(*part.place[:2], part.run_id, *heading[2:]) for part, heading in headed],
        "INSERT INTO runs (entry, id, mode, model, stop_reason, words) "
        f"SELECT entries.key, run, mode, model, stop_reason, words FROM {_OWN_ENTRY} WHERE true "
        "ON CONFLICT (entry, id) DO UPDATE "
        "SET model = excluded.model, stop_reason = excluded.stop_reason, words = excluded.words",
    )
    _for_rows(
        db,
        "entry, owner, run",
        [(*part.place[:2], part.run_id) for part in parts if part.is_whole],
        f"DELETE FROM parts WHERE run IN (SELECT runs.key FROM {_OWN_RUN})",
    )
    _for_rows(
        db,
        "entry, owner, run, tool_calls, event",
        [(*part.place[:2], part.run_id, part.tool_calls, part.event) for part in parts],
        f"INSERT INTO parts (run, tool_calls, event) SELECT runs.key, tool_calls, event FROM {_OWN_RUN}",
    )


def write(db: sqlite3.Connection, parts: Sequence[Part], begun: set[tuple[str, str]]) -> None:
    """Runs in `begun` were written before. If their entry is gone it was deleted, and must not come back."""
    last_whole = {part.run: index for index, part in enumerate(parts) if part.is_whole}
    some: list[Part] = []
    size = 0
    for index, part in enumerate(parts):
        if index >= last_whole.get(part.run, 0):
            some.append(part)
            size += len(part.event)
        if len(some) >= _ROWS_AT_ONCE or size >= _BYTES_AT_ONCE:
            _write_some(db, some, begun)
            some, size = [], 0
    _write_some(db, some, begun)
