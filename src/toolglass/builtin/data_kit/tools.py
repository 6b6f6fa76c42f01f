"""The tools of the `data` kit."""

from toolglass.builtin.data_kit.chart import MOST_ROWS, Kind, draw
from toolglass.builtin.data_kit.engine import Engine, select
from toolglass.builtin.data_kit.profile import profile
from toolglass.builtin.stopping import stoppable
from toolglass.builtin.tables.display import MAX_ROWS, table_result
from toolglass.builtin.workspace import PathLike, Workspace
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_TIME_TO_COPY = 600


def data(root: PathLike, *, timeout: float = 120) -> Toolkit:
    """Tools for the tables under `root`. A query is stopped after `timeout` seconds."""
    workspace = Workspace(root)
    engine = Engine(workspace, timeout)
    patience = timeout + _TIME_TO_COPY

    @tool(
        read_only=True,
        timeout=patience,
        label={"en": "Describe data", "zh": "查看数据概况"},
        reason={
            "en": "A table's columns and ranges have to be read from the file.",
            "zh": "表格有哪些列、数值范围多大，要从文件中读取。",
        },
    )
    def describe_data(path: str, encoding: str = "", header_row: int | None = None) -> Result:
        """Show the columns, statistics and first rows of a CSV, Excel or Parquet file.

        Args:
            path: Such as sales.csv or book.xlsx#Sheet2.
            encoding: Only if text is garbled.
            header_row: Only if the header was missed; 0 for none.
        """
        return _noted(*engine.run([path], lambda connection: profile(connection, path), encoding, header_row))

    @tool(
        read_only=True,
        timeout=patience,
        label={"en": "Query data", "zh": "查询数据"},
        reason={
            "en": "Sums over many rows must be calculated, not guessed.",
            "zh": "大量数据的统计要靠计算，不能靠猜。",
        },
    )
    def query_data(sql: str, encoding: str = "", header_row: int | None = None) -> Result:
        """Run a DuckDB SELECT on CSV, Excel or Parquet files.

        Args:
            sql: Files are tables: SELECT city, sum(amount) FROM 'sales.csv' GROUP BY city
            encoding: Only if text is garbled.
            header_row: Only if the header was missed; 0 for none.
        """
        (columns, rows), notes = engine.run(
            engine.tables_in(sql), lambda connection: select(connection, sql, MAX_ROWS + 1), encoding, header_row
        )
        return _noted(table_result(say("Result", "查询结果"), columns, rows), notes)

    @tool(
        sequential=True,
        timeout=patience,
        needs_approval=lambda arguments: bool(arguments.get("overwrite")),
        label={"en": "Draw a chart", "zh": "绘制图表"},
        reason={"en": "A true chart is drawn from the data by a program.", "zh": "准确的图表要由程序根据数据绘制。"},
    )
    def draw_chart(
        sql: str,
        path: str,
        kind: Kind = "bar",
        title: str = "",
        overwrite: bool = False,
        encoding: str = "",
        header_row: int | None = None,
    ) -> Result:
        """Draw the result of a query as a chart.

        Args:
            sql: As for query_data: labels first, then columns of numbers. For a histogram, numbers only.
            path: The .png file to create.
            overwrite: Only to replace an existing file.
        """
        if workspace.resolve(path).suffix.lower() != ".png":
            raise ToolError(say("path must end in .png.", "path 必须以 .png 结尾。"))
        (columns, rows), notes = engine.run(
            engine.tables_in(sql), lambda connection: select(connection, sql, MOST_ROWS[kind] + 1), encoding, header_row
        )
        image = workspace.save(path, draw(kind, title, columns, rows), overwrite=overwrite)
        name = workspace.relative(path)
        text = say(f"Saved {name}, drawn from {len(rows)} rows.", f"已保存 {name}，共绘制 {len(rows)} 行数据。")
        if len(rows) <= MOST_ROWS["pie"]:
            text += "\n" + table_result(name, columns, rows).text.partition("\n")[2]
        return _noted(Result(text, [image]), notes)

    return Toolkit([stoppable(each) for each in (describe_data, query_data, draw_chart)], name="data")


def _noted(result: Result, notes: list[str]) -> Result:
    # Notes come first, so that they survive when a long result is cut.
    return Result("\n".join([*notes, result.text]), result.artifacts)
