"""Saved runs. Threads may share a store, and processes its file."""

import builtins
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from toolglass.core.errors import ConfigError
from toolglass.core.events import Event, Finished, event_from_json
from toolglass.core.language import say
from toolglass.core.secrets import clean_text
from toolglass.core.settings import home
from toolglass.runs.database import StoreError, connect, explain, is_busy, is_damage, transaction
from toolglass.runs.entry import Entry, Savable, Summary, as_entry
from toolglass.runs.listing import summaries
from toolglass.runs.rebuilding import rebuilt
from toolglass.runs.writing import KEPT_EVENTS, Part, Place, part_of, write

_BATCH_SECONDS = 0.05
_MAX_WAITING_BYTES = 256 << 20
_REMEMBERED_FAILURES = 10_000
_NAME_LENGTH = 100
_THIS_ENTRY = "entries.id = :id AND (:owner IS NULL OR owner = :owner)"


class RunStore:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Raises `StoreError` for a file that is damaged or from a newer release, and leaves it as it is."""
        self.path = home() / "runs.sqlite" if path is None else Path(path).expanduser().absolute()
        self._db = connect(self.path)
        self._db_lock = threading.RLock()
        self._begun: set[tuple[str, str]] = set()
        self._unusable: str | None = None
        self._closing = threading.Event()
        self._lock = threading.RLock()  # for what follows; never held while the disk works
        self._waiting: builtins.list[Part] = []
        self._waiting_bytes = 0
        self._writer: threading.Thread | None = None
        self._failures: dict[str, dict[str, str]] = {}
        self._delay: str | None = None

    def record(self, event: Event, entry_id: str, *, owner: str = "", after: str | None = None) -> None:
        """Save an event within moments. This never waits for the disk and never raises: see `failure`."""
        if event.type not in KEPT_EVENTS:
            return
        try:
            self._enqueue(part_of(event, Place(entry_id, owner, after)))
        except Exception as error:
            self._note_failure(entry_id, event.run_id, error)

    def _enqueue(self, part: Part) -> None:
        with self._lock:
            if self._closing.is_set():
                raise StoreError(_closed())
            if self._waiting_bytes > _MAX_WAITING_BYTES:
                raise StoreError(say("Runs arrive faster than the disk takes them.", "磁盘写入跟不上新的运行记录。"))
            if not part.is_whole and part.run_id in self._failures.get(part.place.id, ()):
                return  # steps with a gap among them would mislead
            self._waiting.append(part)
            self._waiting_bytes += len(part.event)
            if self._writer is None:
                # No daemon, so that the program's exit waits for it. It ends when there is nothing to write.
                writer = threading.Thread(target=self._keep_writing, name="toolglass-store", daemon=False)
                writer.start()
                self._writer = writer

    def _keep_writing(self) -> None:
        while True:
            self._closing.wait(_BATCH_SECONDS)
            self.flush()
            with self._lock:
                if not self._waiting or (self._delay and not threading.main_thread().is_alive()):
                    self._writer = None
                    return

    def failure(self, entry_id: str) -> str | None:
        """Why some of this entry has not been saved, if that is so. After `flush` the answer is up to date."""
        with self._lock:
            if failures := self._failures.get(entry_id):
                return next(iter(failures.values()))
            return self._delay if self._delay and any(part.place.id == entry_id for part in self._waiting) else None

    def _note_failure(self, entry_id: str, run_id: str, error: Exception) -> None:
        why = str(error) if isinstance(error, StoreError) else explain(error, self.path)
        with self._lock:
            self._failures.setdefault(entry_id, {}).setdefault(run_id, why)
            if len(self._failures) > _REMEMBERED_FAILURES:
                del self._failures[next(iter(self._failures))]

    def flush(self) -> None:
        """Write all that has been recorded so far."""
        with self._db_lock:
            with self._lock:
                parts, self._waiting, self._waiting_bytes = self._waiting, [], 0
            if parts:
                self._write_what_fits(parts)

    def _write_what_fits(self, parts: Sequence[Part]) -> None:
        try:
            self._write(parts)
        except Exception as error:
            runs: dict[tuple[str, str], builtins.list[Part]] = {}
            for part in parts:
                runs.setdefault(part.run, []).append(part)
            if is_busy(error) and not self._closing.is_set():
                with self._lock:
                    self._waiting[:0], self._delay = parts, explain(error, self.path)
                    self._waiting_bytes += sum(len(part.event) for part in parts)
            elif len(runs) > 1 and not is_busy(error):
                for own in runs.values():  # one run that does not fit must not cost the others their place
                    self._write_what_fits(own)
            else:
                self._give_up(parts, error)

    def _give_up(self, parts: Sequence[Part], error: Exception) -> None:
        lost = {part.run for part in parts}
        self._begun -= {part.run for part in parts if part.is_whole}
        with self._lock:
            for entry_id, run_id in lost:
                self._note_failure(entry_id, run_id, error)
            self._waiting = [part for part in self._waiting if part.is_whole or part.run not in lost]

    def _write(self, parts: Sequence[Part]) -> None:
        with self._writing() as db:
            write(db, parts, self._begun)
        with self._lock:
            self._delay = None
            for part in parts:
                if not part.is_whole:
                    self._begun.add(part.run)
                    continue
                self._begun.discard(part.run)
                self._failures.get(part.place.id, {}).pop(part.run_id, None)  # the whole makes up for lost parts

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        if self._unusable:
            raise StoreError(self._unusable)
        try:
            with transaction(self._db):
                yield self._db
        except sqlite3.Error as error:
            self._stop_writing_if_damaged(error)
            raise

    def _stop_writing_if_damaged(self, error: Exception) -> None:
        if is_damage(error):
            self._unusable = explain(error, self.path)

    @contextmanager
    def _up_to_date(self) -> Iterator[sqlite3.Connection]:
        with self._db_lock:
            if self._closing.is_set():
                raise StoreError(_closed())
            self.flush()
            try:
                yield self._db
            except (sqlite3.Error, UnicodeError) as error:
                self._stop_writing_if_damaged(error)
                raise StoreError(explain(error, self.path)) from None

    def save(self, given: Savable, *, owner: str = "") -> str:
        """Save a run, a comparison or an entry now, and return its id. Saving it again updates it."""
        entry = as_entry(given)
        if not entry.runs:
            raise ConfigError("An entry needs at least one run.")
        place = Place(entry.id, owner, entry.after, entry.imported, _name(entry.handed_in_as))
        parts = [part_of(Finished(run, run_id=run.id), place) for run in entry.runs]
        with self._up_to_date(), self._writing() as db:
            if db.execute("SELECT 1 FROM entries WHERE id = ? AND owner != ?", (entry.id, owner)).fetchone():
                place = place._replace(id=os.urandom(8).hex())
            write(db, [part._replace(place=place) for part in parts], set())
        return place.id

    def get(self, id: str, *, owner: str | None = None) -> Entry | None:
        """`owner=None` finds anyone's. A run that is still going reads as interrupted, with its steps so far."""
        with self._up_to_date() as db:
            rows = db.execute(
                "SELECT runs.key, parts.key, event, started_at, follows, imported, handed_in_as FROM entries "
                f"JOIN runs ON runs.entry = entries.key JOIN parts ON parts.run = runs.key WHERE {_THIS_ENTRY}",
                _this(id, owner),
            ).fetchall()
        try:
            sides = groupby(sorted(rows), key=lambda row: row[0])
            runs = [run for _, own in sides if (run := rebuilt(event_from_json(row[2]) for row in own))]
        except ConfigError as error:
            raise StoreError(say(f"The saved run {id} is damaged. {error}", f"运行记录 {id} 已损坏。{error}")) from None
        if not runs:
            return None
        started_at, after, imported, name = rows[0][3:]
        runs.sort(key=lambda run: run.mode)
        return Entry(id, runs[0].question, started_at, runs, after, bool(imported), name)

    def list(
        self,
        *,
        owner: str | None = None,
        search: str = "",
        before: float | None = None,
        limit: int = 50,
        handed_in: bool = False,
    ) -> builtins.list[Summary]:
        """Newest first. Each word of `search` must occur in the question, an answer or the handed-in name.

        For the next page, pass the last `started_at` as `before`. Entries that began at the same instant stay on one
        page, even past `limit`, so that paging skips none.
        """
        with self._up_to_date() as db:
            return summaries(db, owner=owner, search=search, before=before, limit=limit, handed_in=handed_in)

    def ids_beginning(self, prefix: str, *, limit: int = 2) -> builtins.list[str]:
        with self._up_to_date() as db:
            prefix = clean_text(prefix)
            query = "SELECT id FROM entries WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?"
            return [id for (id,) in db.execute(query, (prefix, f"{prefix}\U0010ffff", limit))]

    def delete(self, id: str, *, owner: str | None = None) -> bool:
        """Says whether there was such an entry. Whatever is still recorded of its runs is dropped."""
        with self._up_to_date(), self._writing() as db:
            return db.execute(f"DELETE FROM entries WHERE {_THIS_ENTRY}", _this(id, owner)).rowcount > 0

    def hand_in(self, id: str, name: str, *, owner: str | None) -> bool:
        """Put an entry among those that `list(handed_in=True)` gives. An empty name takes it back."""
        with self._up_to_date(), self._writing() as db:
            query = f"UPDATE entries SET handed_in_as = :name WHERE {_THIS_ENTRY}"
            return db.execute(query, {**_this(id, owner), "name": _name(name)}).rowcount > 0

    def close(self) -> None:
        with self._lock:
            self._closing.set()
        with self._db_lock, suppress(sqlite3.Error):
            self.flush()
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _this(id: str, owner: str | None) -> dict[str, Any]:
    return {"id": id.encode(errors="replace").decode(), "owner": owner}


def _name(name: str) -> str:
    return " ".join(clean_text(name).split())[:_NAME_LENGTH]


def _closed() -> str:
    return say("The store of runs has been closed.", "运行记录已关闭。")
