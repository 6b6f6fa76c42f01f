"""DuckDB, shut in with copies of the tables that a query names."""

import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolglass.builtin.data_kit.columns import MISFIT, Column, decide, examine
from toolglass.builtin.data_kit.staging import SUFFIXES, Staged, literal
from toolglass.builtin.stopping import stop_signal
from toolglass.builtin.tables.display import quoted
from toolglass.builtin.workspace import Workspace
from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import current_lang, say

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_KEPT_TABLES = 8
_FILE = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, SUFFIXES))}))(?:#(.+))?", re.IGNORECASE)
_QUOTED = re.compile(r"""--[^\n]*|(\b(?:from|join)\s*)?('(?:[^']|'')*'|"(?:[^"]|"")*")""", re.IGNORECASE)
_CONFIG: dict[str, Any] = {
    "memory_limit": "1GB",
    "max_temp_directory_size": "20GB",
    "threads": min(os.process_cpu_count() or 1, 4),
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


class Engine:
    def __init__(self, workspace: Workspace, seconds: float) -> None:
        self._workspace, self._seconds = workspace, seconds
        self._staging = threading.Lock()

        @lru_cache(_KEPT_TABLES)
        def staged(path: Path, sheet: str, encoding: str, header_row: int | None, version: object) -> Staged:
            return Staged(path, sheet, encoding, header_row)

        self._staged = staged

    def tables_in(self, sql: str) -> list[str]:
        """The files that a query names. One that is missing only matters after FROM or JOIN: it may be a value."""
        names = []
        for keyword, text in _QUOTED.findall(sql):
            name = text[1:-1].replace(text[:1] * 2, text[:1])
            if len(name) < 1000 and (file := _FILE.fullmatch(name)) and (keyword or self._workspace.exists(file[1])):
                names.append(name)
        return list(dict.fromkeys(names))

    def run[T](
        self, names: list[str], work: Callable[[DuckDBPyConnection], T], encoding: str, header_row: int | None
    ) -> tuple[T, list[str]]:
        """Do some work where each of these files is a table. Also returns the notes on how they were read."""
        require_extra("data", "duckdb")
        import duckdb

        tables = {name: self._table(name, encoding, header_row) for name in names}
        try:
            with self._connection(list(tables.values())) as connection:
                return _with_views(connection, tables, work), _notes(tables)
        except duckdb.InterruptException:
            raise ToolError(
                say(f"The query was stopped after {self._seconds:g} s.", f"查询超过 {self._seconds:g} 秒，已停止。")
            ) from None
        except duckdb.Error as error:
            why = re.split(r"\n\nLINE|\n\tCandidate functions", str(error))[0][:600]
            for name, table in tables.items():
                why = why.replace(str(table.copy), name)
            if isinstance(error, duckdb.PermissionException | duckdb.CatalogException):
                why += say(
                    "\nA table is a workspace file in quotes, with no function around it: FROM 'sales.csv'.",
                    "\n表名就是加引号的工作区文件，外面不要套函数：FROM 'sales.csv'。",
                )
            raise ToolError("\n".join([why, *_notes(tables)])) from None

    def _table(self, name: str, encoding: str, header_row: int | None) -> Staged:
        file = _FILE.fullmatch(name)
        path = self._workspace.existing(file[1] if file else name)
        if file is None:
            raise ToolError(
                say(f"{name} is not a CSV, Excel or Parquet file.", f"{name} 不是 CSV、Excel 或 Parquet 文件。")
            )
        about = path.stat()
        version = (about.st_mtime_ns, about.st_ctime_ns, about.st_size, about.st_ino, current_lang())
        try:
            with self._staging:
                return self._staged(path, file[2] or "", encoding, header_row, version)
        except ToolError as error:
            raise ToolError(str(error) if path.name in str(error) else f"{name}: {error}") from None

    @contextmanager
    def _connection(self, tables: list[Staged]) -> Iterator[DuckDBPyConnection]:
        import duckdb

        with (
            tempfile.TemporaryDirectory(prefix="toolglass-spill-", ignore_cleanup_errors=True) as spill,
            duckdb.connect(config={**_CONFIG, "temp_directory": spill}) as connection,
        ):
            connection.execute(
                f"SET allowed_paths = [{', '.join(literal(table.copy) for table in tables)}];"
                "SET enable_progress_bar = false; SET enable_external_access = false; SET lock_configuration = true"
            )
            done, stop, deadline = threading.Event(), stop_signal(), time.monotonic() + self._seconds

            def watch() -> None:
                # Again and again, because an interruption between two statements is lost.
                while not done.wait(0.05):
                    if stop.is_set() or time.monotonic() > deadline:
                        connection.interrupt()

            watcher = threading.Thread(target=watch, name="toolglass-query-limit", daemon=True)
            watcher.start()
            try:
                yield connection
            finally:
                done.set()
                watcher.join()


def select(connection: DuckDBPyConnection, sql: str, limit: int) -> tuple[list[str], list[Any]]:
    """The column names and first rows of a model's query."""
    found = [statement.type.name for statement in connection.extract_statements(sql)]
    # The parser counts a query with a PIVOT as several statements in one.
    if found != ["SELECT"] and not (found == ["MULTI"] and re.match(r"(?i)[\s(]*(pivot|select|from|with)\b", sql)):
        raise ToolError(
            say("Send one SELECT statement: files are read-only.", "请发送一条 SELECT 语句：文件是只读的。")
        )
    rows = connection.sql(sql)
    # Python would need pytz for a time with a zone.
    cells = (f"#{place}::VARCHAR" if "ZONE" in str(kind) else f"#{place}" for place, kind in enumerate(rows.types, 1))
    return rows.columns, rows.limit(limit).project(", ".join(cells)).fetchall()


def _with_views[T](
    connection: DuckDBPyConnection, tables: dict[str, Staged], work: Callable[[DuckDBPyConnection], T]
) -> T:
    import duckdb

    seen: set[str] = set()
    while True:
        for number, (name, table) in enumerate(tables.items()):
            columns = "*" if table.is_parquet else _projection(connection, table).replace(MISFIT, f"{MISFIT} {number}")
            connection.execute(f"CREATE OR REPLACE VIEW {quoted(name)} AS SELECT {columns} FROM {table.source}")
        try:
            return work(connection)
        except duckdb.BinderException:
            # A column that starts out empty counts as text, which may be all that is wrong.
            blank = [
                (table, column.place)
                for table in tables.values()
                for column in table.columns
                if not (column.evidence.filled or column.evidence.whole)
            ]
            if not blank:
                raise
            for table, place in blank:
                _look_further(connection, table, place)
        except duckdb.InvalidInputException as error:
            if not (misfit := re.search(rf"{MISFIT} (\d+) (\d+)", str(error))) or misfit[0] in seen:
                raise
            # A value further down does not fit the type that the first rows suggested.
            seen.add(misfit[0])
            _look_further(connection, list(tables.values())[int(misfit[1])], int(misfit[2]))


def _projection(connection: DuckDBPyConnection, table: Staged) -> str:
    if not table.columns:
        table.columns = decide(table.layout.names, examine(connection, table.source), table.delimiter)
    for column in table.columns:
        doubtful = column.undecided or _is_margin(table, column)
        if doubtful and not column.evidence.whole:
            _look_further(connection, table, column.place)
    kept = [column for column in table.columns if not _is_margin(table, column)]
    return ", ".join(f"{column.sql} AS {quoted(column.name)}" for column in kept)


def _is_margin(table: Staged, column: Column) -> bool:
    return column.place in table.layout.unnamed and not column.evidence.example


def _look_further(connection: DuckDBPyConnection, table: Staged, place: int) -> None:
    found = examine(connection, table.source, place)
    evidence = {column.place: column.evidence for column in table.columns} | found
    table.columns = decide(table.layout.names, evidence, table.delimiter)


def _notes(tables: dict[str, Staged]) -> list[str]:
    return [
        f"[{name}: {note}]"
        for name, table in tables.items()
        for note in (*table.notes, *(f"{quoted(column.name)} {column.note}" for column in table.columns if column.note))
    ]
