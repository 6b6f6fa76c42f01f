"""A table's columns, with their statistics."""

import re
from typing import TYPE_CHECKING, Any

from toolglass.builtin.data_kit.engine import select
from toolglass.builtin.tables.display import quoted, table_result
from toolglass.core.language import say
from toolglass.tools.context import Result

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SAMPLE_ROWS = 5
_MOST_CELLS_TO_SORT = 10_000_000
_SORTED_AT_ONCE = 25  # each column's count of distinct values reserves memory, however few rows there are
_NUMERIC = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\([\d, ]+\)|FLOAT|DOUBLE")


def profile(connection: DuckDBPyConnection, name: str) -> Result:
    table = quoted(name)
    view = connection.sql(f"FROM {table}")
    count = connection.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0]
    # These two need every value in memory at once. They are left out rather than estimated.
    small = count * len(view.columns) <= _MOST_CELLS_TO_SORT
    measures = {
        say("missing", "缺失"): ("count(*) - count(@)", False),
        **({say("distinct", "不同值"): ("count(DISTINCT @)", False)} if small else {}),
        say("min", "最小"): ("left(min(@)::VARCHAR, 40)", False),
        say("max", "最大"): ("left(max(@)::VARCHAR, 40)", False),
        say("sum", "总和"): ("sum(@)", True),
        say("mean", "平均"): ("avg(@)", True),
        **({say("median", "中位数"): ("median(@::DOUBLE)", True)} if small else {}),
        say("stddev", "标准差"): ("stddev_samp(@) FILTER (isfinite(@))", True),
    }
    kinds = [str(kind) for kind in view.types]
    wanted = [
        ", ".join(
            sql.replace("@", quoted(column)) if not numeric or _NUMERIC.fullmatch(kind) else "NULL"
            for sql, numeric in measures.values()
        )
        for column, kind in zip(view.columns, kinds, strict=True)
    ]
    step = _SORTED_AT_ONCE if small else len(wanted)
    values = (
        value
        for start in range(0, len(wanted), step)
        for value in connection.sql(f"SELECT {', '.join(wanted[start : start + step])} FROM {table}").fetchall()[0]
    )
    rows = [
        [column, kind.partition("(")[0], *(_brief(next(values)) for _ in measures)]
        for column, kind in zip(view.columns, kinds, strict=True)
    ]
    statistics = table_result(name, [say("column", "列"), say("type", "类型"), *measures], rows, len(rows))
    sample = table_result(say("First rows", "前几行"), *select(connection, f"FROM {table}", _SAMPLE_ROWS))
    parts = [
        say(f"'{name}': {count} rows, {len(rows)} columns.", f"'{name}'：{count} 行，{len(rows)} 列。"),
        statistics.text.partition("\n")[2],
        say("\nFirst rows:", "\n前几行："),
        sample.text.partition("\n")[2],
    ]
    return Result("\n".join(parts), [*statistics.artifacts, *sample.artifacts])


def _brief(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4) if abs(value) >= 1 else f"{value:.5g}"
    return "" if value is None else value
