"""The tools of the `sql` kit."""

import os
import re

from toolglass.builtin.sql_kit.database import Database
from toolglass.builtin.sql_kit.postgres import Postgres
from toolglass.builtin.sql_kit.sqlite import SQLite
from toolglass.builtin.stopping import stoppable
from toolglass.builtin.tables.display import MAX_ROWS, table_result
from toolglass.builtin.workspace import PathLike
from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.language import say
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_SAMPLE_ROWS = 3
_TIME_TO_CONNECT = 15


def _open(address: str, seconds: float) -> Database:
    url = re.match(r"(\w{2,})(?:\+\w+)?://(.*)", address, re.DOTALL)
    if url is None:
        return SQLite(address, seconds)
    if url[1] == "sqlite":
        return SQLite(url[2].removeprefix("/"), seconds)
    if url[1] in ("postgres", "postgresql"):
        return Postgres(f"postgresql://{url[2]}", seconds)
    raise ConfigError(
        say(
            f"Cannot use a {url[1]} database. Give a SQLite file or a postgresql:// URL.",
            f"不支持 {url[1]} 数据库。请提供 SQLite 文件或 postgresql:// 地址。",
        )
    )


def sql(path_or_url: PathLike, *, max_rows: int = MAX_ROWS, timeout: float = 20) -> Toolkit:
    """Read-only tools for a SQLite file or a `postgresql://` URL. A query is stopped after `timeout` seconds."""
    if max_rows < 1 or not timeout > 0:
        raise ConfigError(say("max_rows and timeout must be above 0.", "max_rows 和 timeout 必须大于 0。"))
    database = _open(os.fspath(path_or_url), timeout)
    patience = timeout + _TIME_TO_CONNECT

    @tool(
        read_only=True,
        timeout=patience,
        label={"en": "List tables", "zh": "列出数据表"},
        reason={"en": "A model cannot see which tables your database has.", "zh": "模型看不到你的数据库里有哪些表。"},
    )
    def list_tables() -> str:
        """List the database's tables and views."""
        return ", ".join(database.tables()) or say("The database has no tables.", "数据库中没有表。")

    @tool(
        read_only=True,
        timeout=patience,
        label={"en": "Describe a table", "zh": "查看表结构"},
        reason={"en": "A correct query needs the real column names.", "zh": "要写对查询，先得知道真实的列名。"},
    )
    def describe_table(table: str) -> Result:
        """Show a database table's columns, keys and a few rows."""
        tables = database.tables()
        alike = (name for name, written in tables.items() if table.lower() in (name.lower(), written.lower()))
        if (name := table if table in tables else next(alike, None)) is None:
            names = ", ".join(tables)
            raise ToolError(say(f"No table {table!r}. There are: {names}.", f"没有表 {table!r}。现有：{names}。"))
        sample = table_result(name, *database.query(f"SELECT * FROM {tables[name]} LIMIT {_SAMPLE_ROWS}", _SAMPLE_ROWS))
        return Result(database.definition(name) + say("\n\nSample of ", "\n\n示例，") + sample.text, sample.artifacts)

    @tool(
        description=f"Run one read-only {database.dialect} SELECT on the database.",
        read_only=True,
        timeout=patience,
        label={"en": "Query the database", "zh": "查询数据库"},
        reason={
            "en": "The records are in your database, not in the model.",
            "zh": "记录存在你的数据库里，模型并不知道。",
        },
    )
    def query_database(sql: str) -> Result:
        return table_result(say("Result", "查询结果"), *database.query(sql, max_rows + 1), max_rows)

    return Toolkit([list_tables, describe_table, stoppable(query_database)], name="sql")
