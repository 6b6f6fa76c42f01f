"""What the tools need from a database."""

from collections.abc import Sequence
from typing import Any, Protocol

from toolglass.core.errors import ToolError
from toolglass.core.language import say

type Rows = tuple[list[str], Sequence[Sequence[Any]]]
"""Column names, and rows."""


class Database(Protocol):
    dialect: str

    def tables(self) -> dict[str, str]:
        """Each table and view: its plain name, and its name as written in SQL."""

    def definition(self, table: str) -> str:
        """The columns and keys of a table, given its plain name."""

    def query(self, sql: str, limit: int) -> Rows: ...


def too_slow(seconds: float) -> ToolError:
    return ToolError(
        say(
            f"The query was stopped after {seconds:g} s. Filter earlier, or check its joins.",
            f"查询超过 {seconds:g} 秒，已停止。请增加筛选条件或检查连接条件。",
        )
    )


def not_a_read(detail: object) -> ToolError:
    return ToolError(
        say(
            f"The database is read-only: send one SELECT statement. ({detail})",
            f"数据库是只读的：请发送一条 SELECT 语句。（{detail}）",
        )
    )
