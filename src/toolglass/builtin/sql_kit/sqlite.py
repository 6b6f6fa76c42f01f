"""A SQLite file, opened so that neither it nor its folder can change."""

import re
import sqlite3
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from toolglass.builtin.sql_kit.database import Rows, not_a_read, too_slow
from toolglass.builtin.stopping import stop_signal
from toolglass.builtin.tables.display import quoted
from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.language import say
from toolglass.core.text import decode

_MAX_VALUE_BYTES = 20_000_000
_KEPT_CHARACTERS = 100_000_000
_QUOTED = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?|`[^`]*`?|\[[^\]]*\]?|"((?:[^"]|"")*)"?""", re.DOTALL)
_READING_PRAGMAS = {
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo", "data_version"),
}


def _authorize(action: int, first: str | None, *_: str | None) -> int:
    # The read-only mode guards the rows. It would still let ATTACH and VACUUM INTO open or create other files.
    denied = action == sqlite3.SQLITE_ATTACH or (
        action == sqlite3.SQLITE_PRAGMA and (first or "").lower() not in _READING_PRAGMAS
    )
    return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK


def _check_quoted_names(connection: sqlite3.Connection, sql: str) -> None:
    """SQLite takes a misspelt "name" for a string, so its sum is 0. A `name` it never does."""

    def backticked(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"

    if (strict := _QUOTED.sub(backticked, sql)) == sql:
        return
    try:
        connection.execute(f"EXPLAIN {strict}").close()
    except sqlite3.Error as error:
        # Any other fault is reported by the query itself, in the words that were sent.
        if str(error).startswith("no such column"):
            advice = say("Check the name; text goes in 'single quotes'.", "请核对列名；文本值要用'单引号'。")
            raise ToolError(f"SQLite: {error}. {advice}") from None


class SQLite:
    dialect = "SQLite"

    def __init__(self, path: str, seconds: float) -> None:
        self._path, self._seconds = Path(path).expanduser().resolve(), seconds
        if not self._path.is_file():
            # Something like "host=db password=..." must not be repeated.
            shown = "…" if "password" in path.lower() else path
            raise ConfigError(say(f"There is no database file {shown}.", f"数据库文件 {shown} 不存在。"))

    def tables(self) -> dict[str, str]:
        return {name: quoted(name) for name in self._definitions()}

    def definition(self, table: str) -> str:
        return self._definitions()[table]

    def _definitions(self) -> dict[str, str]:
        listing = "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return {row[0]: row[1] for row in self.query(f"{listing} ORDER BY name", 100_000)[1]}

    def query(self, sql: str, limit: int) -> Rows:
        # Even a reader leaves -wal and -shm files beside a write-ahead database, unless it is opened as immutable.
        # That takes no locks, so the answer only counts if no writer came meanwhile.
        if (before := self._at_rest()) is not None:
            try:
                rows = self._run("immutable=1", sql, limit)
            except ToolError:
                if self._at_rest() == before:
                    raise
            else:
                if self._at_rest() == before:
                    return rows
        return self._run("immutable=0", sql, limit)

    def _at_rest(self) -> int | None:
        """The time of the last change, for a write-ahead database that nobody has open."""
        if any(Path(f"{self._path}-{side}").exists() for side in ("wal", "journal")):
            return None
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro&nolock=1", uri=True)) as probe:
                probe.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            # Write-ahead logging needs locks, so this is how SQLite says that the database uses it.
            if error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN and self._path.exists():
                return self._path.stat().st_mtime_ns
        return None

    def _run(self, option: str, sql: str, limit: int) -> Rows:
        deadline, stop = time.monotonic() + self._seconds, stop_signal()
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro&{option}", uri=True)) as connection:
                connection.execute("PRAGMA query_only = ON")
                connection.text_factory = decode  # old Windows programs stored GBK
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
                connection.set_authorizer(_authorize)
                connection.set_progress_handler(lambda: stop.is_set() or time.monotonic() > deadline, 1000)
                _check_quoted_names(connection, sql)
                cursor = connection.execute(sql)
                if cursor.description is None:
                    raise not_a_read(sql[:60])
                rows, room = [], _KEPT_CHARACTERS
                for row in islice(cursor, limit):
                    rows.append(row)
                    if (room := room - sum(len(cell) for cell in row if isinstance(cell, str | bytes))) < 0:
                        raise ToolError(say("The result is too large. Select less.", "结果太大，请少选一些内容。"))
                return [column[0] for column in cursor.description], rows
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", None)
            if code == sqlite3.SQLITE_INTERRUPT:
                raise too_slow(self._seconds) from None
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
                raise not_a_read(error) from None
            raise ToolError(f"SQLite: {error}") from None
