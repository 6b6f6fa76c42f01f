"""The SQLite file: its format, opening it without harming it, and what to say when it fails."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from toolglass.core.errors import ToolglassError
from toolglass.core.language import say

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"TGLS")
BUSY_SECONDS = 10.0
_CHECKED_UP_TO_BYTES = 8 << 20  # a check reads the whole file; damage in a larger one shows when it is reached

# A run is its events, in `parts`. Its `finished` event holds all of it, and so replaces the others.
_SCHEMA = f"""
CREATE TABLE entries (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, owner TEXT NOT NULL, started_at REAL NOT NULL, follows TEXT,
    imported INTEGER NOT NULL, handed_in_as TEXT NOT NULL, title TEXT NOT NULL
);
CREATE INDEX entries_by_time ON entries (started_at);
CREATE INDEX entries_by_owner ON entries (owner, started_at);
CREATE TABLE runs (
    key INTEGER PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, id TEXT NOT NULL,
    mode TEXT NOT NULL, model TEXT NOT NULL, stop_reason TEXT NOT NULL, words TEXT NOT NULL, UNIQUE (entry, id)
);
CREATE TABLE parts (
    key INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, tool_calls INTEGER NOT NULL,
    event BLOB NOT NULL
);
CREATE INDEX parts_by_run ON parts (run, tool_calls);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT}
"""


class StoreError(ToolglassError):
    """Saved runs cannot be read or written."""


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def is_busy(error: Exception) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def is_damage(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _unusable(path: Path, why: object) -> str:
    return say(
        f"{path} is damaged or is not a file of saved runs ({why}). It has been left as it is. "
        "Move it away to begin a new history.",
        f"{path} 已损坏，或不是运行记录文件（{why}）。文件未被改动；把它移走即可开始新的记录。",
    )


def explain(error: Exception, path: Path) -> str:
    if is_damage(error):
        return _unusable(path, error)
    if _code(error) == sqlite3.SQLITE_FULL:
        return say(f"The disk that holds {path} is full.", f"{path} 所在的磁盘已满。")
    if is_busy(error):
        return say(f"Another program keeps {path} locked.", f"{path} 一直被另一个程序锁定。")
    return say(f"Cannot use the saved runs in {path}: {error}", f"无法使用 {path} 中的运行记录：{error}")


def _is_set_up(db: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Raises for one that this release must not write to."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return False
    if application != APPLICATION_ID:
        raise StoreError(_unusable(path, say("another program's database", "这是其他程序的数据库")))
    if version > FORMAT:
        raise StoreError(
            say(
                f"{path} was saved by a newer toolglass (format {version}; this one reads {FORMAT}). "
                "It has been left as it is. Upgrade toolglass to open it.",
                f"{path} 由更新版本的 toolglass 保存（格式 {version}，当前版本支持 {FORMAT}）。"
                "文件未被改动；请升级 toolglass 后再打开。",
            )
        )
    return True


def _inspect(path: Path) -> bool:
    # On closing, a writable connection folds a leftover log into the file; a read-only one leaves a new log behind.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    address = f"file:{quote(bytes(path), safe='')}?mode={mode}"
    with closing(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True)) as db:
        if not _is_set_up(db, path):
            return False
        small = path.stat().st_size <= _CHECKED_UP_TO_BYTES
        if small and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise StoreError(_unusable(path, verdict.splitlines()[-1]))
        return True


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock itself, and two processes may well create the file together.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def connect(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        is_set_up = _inspect(path)
        # Batches make statements of every length, so a large cache of them would only hold memory.
        db = sqlite3.connect(
            path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=8
        )
        try:
            _use_write_ahead_log(db)
            for pragma in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                db.execute(f"PRAGMA {pragma}")
            if not is_set_up:
                with transaction(db):
                    for statement in () if _is_set_up(db, path) else _SCHEMA.split(";"):
                        db.execute(statement)
        except BaseException:
            db.close()
            raise
    except (sqlite3.Error, OSError) as error:
        raise StoreError(explain(error, path)) from None
    return db
