"""The data kit, on files as people save them."""

import asyncio
import csv
import gc
import io
import tempfile
import threading
import zipfile
from datetime import date

import duckdb
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image

from toolglass.builtin.data_kit import data, engine, staging
from toolglass.builtin.tables import delimited
from toolglass.core.errors import ToolError

CLEAN = "sku,品名,日期,金额\n007,苹果,2024-01-15,1234.50\n008,梨,2024-02-03,-0.10\n009,桃,2024-03-25,0.30\n"
HEADER, *RECORDS = CLEAN.splitlines(keepends=True)
BODY = "".join(RECORDS)


@pytest.fixture
def kit(tmp_path):
    return data(tmp_path)


@pytest.fixture
def ask(kit, tmp_path):
    def query(content, sql="FROM 'a.csv'", **options):
        (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return kit["query_data"](sql, **options)

    return query


def rows(result):
    return result.artifacts[0].rows


def save_book(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(path)
    return book


SAVED = {
    "clean": CLEAN,
    "gbk": CLEAN.encode("gbk"),
    "bom": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "blank rows": CLEAN.replace("\n", ",\n\n,,,,\n"),
    "title": "2024 年销售表,,,\n单位：元,,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,Finance\n\n" + CLEAN,
    "groups": "商品,,销售,\n" + CLEAN,
    "units": HEADER + ",,,元\n" + BODY,
    "total and remark": CLEAN + "合计,,,1234.70\n制表：财务部\n",
    "english total": CLEAN + "Total,,,1234.70\n",
    "subtotal": HEADER + "".join(RECORDS[:2]) + "水果,小计,,1234.40\n" + RECORDS[2],
    "repeated header": HEADER + HEADER.join(RECORDS),
    "accounting": CLEAN.replace("1234.50", '"¥1,234.50"').replace("-0.10", "(0.10)").replace("0.30", "０．３０"),
    "chinese dates": CLEAN.replace("2024-01-15", "2024年1月15日").replace("2024-02-03", "2024/2/3"),
    "day first": CLEAN.replace("2024-01-15", "15/01/2024")
    .replace("2024-02-03", "03/02/2024")
    .replace("2024-03-25", "25/03/2024"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_gives_the_same_table_however_it_was_saved(ask, how):
    result = ask(SAVED[how], "SELECT sku, 品名, 日期 + 0 AS 日期, 金额 + 0 AS 金额 FROM 'a.csv'")
    assert result.text.endswith("3 rows:\n" + CLEAN.strip())


def test_codes_and_ids_survive_and_totals_are_exact(ask):
    content = "id,zip,phone,ip,x\n" + "110101199003071234,01000,+8613800138000,192.168.100.101,0.1\n" * 3
    assert rows(ask(content, "SELECT id, zip, phone, ip, sum(x) = 0.3 FROM 'a.csv' GROUP BY ALL")) == [
        ["110101199003071234", "01000", "+8613800138000", "192.168.100.101", "True"]
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("company,revenue\nBP,5\nShell,6\nTotal,7\n", 3),
        ("product,stock\nSoap,5\nTotal Care,5\n", 2),
        ("name,city,age\nAnn,Rome,3\nBob\n", 2),
        ("name,city\nAnn,\nBob,Rome\n", 2),
        ("name,age,height\nAnn,n/a,n/a\nBob,3,4\n", 2),
        ("city,2022,2023\nRome,5,7\nOslo,6,9\n", 2),
        (",a,b\n0,5,7\n1,6,9\n", 2),
        ("Rome,5,7.5\nOslo,6,9.5\n", 2),
        ("name\nAnn; Bob\nCy\nDi\nEd\n", 4),
        ("x\n1\n2\n", 2),
        ("name,qty,note\nA,1,\n\nC,,\n", 2),
        ("班级,一班\n\n姓名,分\n甲,1\n乙,2\n", 2),
        ("a,b\n", 0),
    ],
)
def test_records_are_not_mistaken_for_anything_else(ask, content, expected):
    assert len(rows(ask(content))) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\nx,01/02/2024\ny,03/04/2024\n", "day or month first"),
        ("a;b\nx;1.234\ny;2.500\n", "decimal or thousands"),
        ("a,b\nx,1\ny,about 2\nz,3\n", "because of 'about 2'"),
        ("a,b\nx,$1\ny,€2\n", "mixes currencies"),
        ('a,b\nx,1\ny,"2\nz,3\n', "Row 3 opens a quote"),
        ('a,b\n"x,1\n"y",2\n', "Row 2 opens a quote"),
        ("a,b\nx,1\ny,1,200\nz,3\n", "Row 3 has 3 cells"),
        ("", "empty"),
    ],
)
def test_what_is_unclear_is_not_guessed(ask, content, cause):
    with pytest.raises(ToolError, match=cause):
        ask(content, "SELECT sum(b) FROM 'a.csv'")


def test_encoding_and_header_can_be_given(ask):
    result = ask("甲,乙\n單價,2\n3,4\n".encode("big5"), encoding="big5", header_row=2)
    assert (result.artifacts[0].columns, rows(result)) == (["單價", "2"], [["3", "4"]])


@pytest.mark.parametrize(
    ("usual", "late", "sql", "expected"),
    [
        ("1", "0.125", "sum(b)", "6000.125"),
        ("1", '"1,000"', "sum(b)", "7000"),
        ("1", "007", "min(b)", "007"),
        ("1", "110101199003071234", "max(b)", "110101199003071234"),
        ("", "5", "sum(b)", "5"),
        ("2024-01-01", "2024-01-01 10:30:00", "max(b)", "2024-01-01 10:30:00"),
        ("01/02/2024", "13/02/2024", "min(b)", "2024-02-01"),
    ],
)
def test_a_late_surprise_changes_the_type(ask, usual, late, sql, expected):
    assert rows(ask("a,b\n" + f"x,{usual}\n" * 6000 + f"y,{late}\n", f"SELECT {sql} FROM 'a.csv'")) == [[expected]]


def test_a_large_file_is_tidied_all_the_way_down(ask):
    plain = "x,y,0.01\n" * 130_000
    content = f'a,b,c\n{plain},,\n"梨\n子", z ,1\n小计,,1301\n{plain}Total,,2601\n'.encode("gbk")
    assert rows(ask(content, "SELECT count(*), sum(c), max(a), max(b) FROM 'a.csv'")) == [
        ["260001", "2601.00", "梨\n子", "z"]
    ]


CELLS = st.text('ab中 ,;"\n', max_size=4).map(lambda text: f"<{text}>")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_written_rows_are_read_back(table, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([("a", "b", "c"), *table])
    text.seek(0)
    assert list(map(tuple, delimited.read_rows(text)))[1:] == table


def test_cells_survive_the_edges_of_blocks(ask, monkeypatch):
    monkeypatch.setattr(staging, "_BLOCK", 16)
    monkeypatch.setattr(staging, "HEAD_ROWS", 2)

    @settings(max_examples=20)
    @given(st.lists(st.tuples(CELLS, CELLS).map(list), min_size=1, max_size=12))
    def check(table):
        text = io.StringIO()
        csv.writer(text).writerows([("a", "b"), *table])
        assert rows(ask("sep=,\n" + text.getvalue())) == table

    check()


def test_excel_sheets_merged_cells_and_padded_codes(kit, tmp_path):
    table = [["地区", "编号", "日期", "金额"], ["华东", 7, date(2024, 1, 2), 0.1 + 0.2], [None, 12, None, "#DIV/0!"]]
    book = save_book(tmp_path / "b.xlsx", 说明=[["仅供参考"]], 销售=table, 目标=[["地区", "目标"], ["华东", 5]])
    book["销售"].merge_cells("A2:A3")
    book["销售"]["B2"].number_format = book["销售"]["B3"].number_format = "0000"
    book.save(tmp_path / "b.xlsx")
    result = kit["query_data"]("SELECT * FROM 'b.xlsx' JOIN \"b.xlsx#目标\" USING (地区) ORDER BY 编号")
    assert rows(result) == [["华东", "0007", "2024-01-02", "0.3", "5"], ["华东", "0012", "NULL", "NULL", "5"]]
    assert "说明, 销售, 目标" in result.text and "#DIV/0!" in result.text
    with pytest.raises(ToolError, match="There are: 说明"):
        kit["describe_data"]("b.xlsx#Sheet9")


def test_what_a_workbook_lacks_is_said(kit, tmp_path):
    book = save_book(tmp_path / "b.xlsx", S=[["a", "b"], [110101199003071234, "=1+1"]])
    text = kit["query_data"]("FROM 'b.xlsx'").text
    assert "no saved result" in text and "keeps 15 digits" in text
    book["S"]["XFD1048576"] = 1
    book.save(tmp_path / "b.xlsx")
    with pytest.raises(ToolError, match="spans 1048576 rows"):
        kit["query_data"]("FROM 'b.xlsx'")


def test_parquet_and_odd_names(kit, tmp_path):
    duckdb.sql("SELECT 1.5 AS x, TIMESTAMPTZ '2024-06-01 12:00:00Z' AS t, [1] AS l").write_parquet(str(tmp_path / "p"))
    (tmp_path / "p").rename(tmp_path / "it's [1].parquet")
    assert rows(kit["query_data"]("SELECT x, t FROM 'it''s [1].parquet'"))[0][0] == "1.5"
    assert "1 rows, 3 columns" in kit["describe_data"]("it's [1].parquet").text


def test_describe_gives_statistics(kit, ask):
    ask(CLEAN)
    assert rows(kit["describe_data"]("a.csv"))[3][:9] == [
        *("金额", "DECIMAL", "0", "3", "-0.10", "1234.50", "1234.70", "411.5667", "0.3")
    ]


def test_pivot_row_limit_and_fresh_data(ask):
    assert rows(ask("k,v\na,1\nb,2\n", "PIVOT 'a.csv' ON k USING sum(v)")) == [["1", "2"]]
    assert rows(ask("k,v\na,5\nb,25\n", "SELECT sum(v) FROM 'a.csv' WHERE k <> 'none.csv';")) == [["30"]]
    assert "Only the first 200 rows" in ask(CLEAN, "FROM range(1000000000000)").text


@pytest.mark.parametrize(
    "sql",
    [
        "FROM '../outside.csv'",
        "FROM '.hidden.csv'",
        "FROM read_csv('{outside}')",
        "FROM read_text('{root}/.hidden.csv')",
        "FROM glob('{root}/*')",
        "COPY (SELECT 1) TO '{root}/a.csv'",
        "SELECT 1; COPY (SELECT 1) TO '{root}/new.csv'",
        "ATTACH '{root}/new.db'",
        "SET enable_external_access = true",
        "FROM enable_logging(storage='file', storage_path='{root}/log')",
        "FROM enable_profiling(format='json', save_location='{root}/new.json')",
    ],
)
def test_a_query_sees_only_the_workspace_and_changes_nothing(tmp_path, sql):
    (root := tmp_path / "root").mkdir()
    for path in (tmp_path / "outside.csv", root / ".hidden.csv", root / "a.csv"):
        path.write_text("a\n1\n")
    with pytest.raises(ToolError):
        data(root)["query_data"](sql.format(root=root, outside=tmp_path / "outside.csv"))
    assert {path.name: path.read_text() for path in root.iterdir()} == {".hidden.csv": "a\n1\n", "a.csv": "a\n1\n"}


def test_an_endless_query_is_stopped(tmp_path):
    with pytest.raises(ToolError, match="stopped after"):
        data(tmp_path, timeout=0.1)["query_data"]("SELECT sum(hash(range)) FROM range(1000000000000000)")


def test_copies_go_with_the_kit(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (tmp_path / "a.csv").write_text("a\n1\n")
    assert rows(data(tmp_path)["query_data"]("FROM 'a.csv'")) == [["1"]]
    gc.collect()
    assert not list(scratch.iterdir())


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("bar", "品名, 金额, 1"),
        ("line", "日期, 金额"),
        ("pie", "品名, 1"),
        ("scatter", "金额, 1"),
        ("histogram", "金额"),
    ],
)
def test_charts_have_every_chinese_glyph(kit, ask, tmp_path, kind, columns):
    if not any(word in font.name for font in font_manager.fontManager.ttflist for word in ("CJK", "Hei", "PingFang")):
        pytest.skip("no Chinese font is installed")
    ask(CLEAN)
    (image,) = kit["draw_chart"](f"SELECT {columns} FROM 'a.csv'", "图.png", kind, "销售额 $\\bad{$").artifacts
    assert (image.kind, image.data) == ("image", (tmp_path / "图.png").read_bytes())
    assert Image.open(io.BytesIO(image.data)).size == (1200, 720)


def test_a_chart_that_would_mislead_is_refused(kit, tmp_path, monkeypatch):
    (tmp_path / "old.png").write_bytes(b"old")
    fonts = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    for sql, path, kind, cause in [
        ("SELECT '梨', 1", "a.png", "bar", "No installed font"),
        ("SELECT 'a', -1", "a.png", "pie", "positive"),
        ("SELECT 1, 'a'", "a.png", "bar", "not numeric"),
        ("SELECT range, 1 FROM range(101)", "a.png", "bar", "at most 100"),
        ("SELECT 'a', 1", "old.png", "bar", "already exists"),
    ]:
        with pytest.raises(ToolError, match=cause):
            kit["draw_chart"](sql, path, kind)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
    assert kit["draw_chart"].wants_approval({"overwrite": True}) and not kit["draw_chart"].wants_approval({})


def test_a_wide_table_is_described(kit, ask):
    ask("\n".join(",".join(f"{prefix}{place}" for place in range(120)) for prefix in ("q", "1.", "2.")))
    assert [row[3] for row in rows(kit["describe_data"]("a.csv"))] == ["2"] * 120


def test_an_opendocument_sheet_is_read(kit, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ("ab", "梨2"))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    assert rows(kit["query_data"]("SELECT a, b + 1 FROM 'a.ods'")) == [["梨", "3"]]


def test_a_closing_total_of_a_long_table_is_left_out(ask):
    content = "company,n\n" + "BP,1\n" * 25_000 + "Total,7\nShell,1\nTotal,25008\n"
    assert rows(ask(content, "SELECT sum(n) FROM 'a.csv'")) == [["25008"]]


def test_labels_that_look_like_numbers_keep_their_spelling(ask):
    content = 'code,月份,version\n="007",2024.1,3.1\n="008",2024.10,3.10\n'
    assert rows(ask(content)) == [["007", "2024.1", "3.1"], ["008", "2024.10", "3.10"]]


@pytest.mark.parametrize(
    "closing",
    [
        ",平均分,80,70\n,最高分,90,80\n,及格率,100%,100%\n",
        "Average,,80,70\n",
        "Gesamtsumme,,160,140\n",
        "合计,,160,140\n合计人民币（大写）,叁佰元整,,\n制表人：王芳,审核：李娜,,日期：2024-02-01\n",
    ],
)
def test_statistics_and_signatures_below_a_table_are_not_records(ask, closing):
    result = ask(
        "学号,姓名,语文,数学\n01,张伟,90,80\n02,王芳,70,60\n" + closing, "SELECT count(*), sum(数学) FROM 'a.csv'"
    )
    assert rows(result) == [["2", "140"]] and "Left out" in result.text


@pytest.mark.parametrize(
    "table", ["名称,值\n平均分,80\n最高分,90\n", "指标,值\n人数,40\n平均分,80\n", "name,mark\nAnn,1\nMax,2\n"]
)
def test_a_table_of_statistics_keeps_them(ask, table):
    assert len(rows(ask(table))) == 2


async def test_a_cancelled_query_stops(kit, monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def watched(*arguments):
        started.set()
        try:
            return engine.select(*arguments)
        finally:
            ended.set()

    monkeypatch.setattr("toolglass.builtin.data_kit.tools.select", watched)
    call = asyncio.create_task(kit["query_data"].ainvoke({"sql": "SELECT sum(hash(range)) FROM range(10000000000000)"}))
    assert await asyncio.to_thread(started.wait, 30)
    call.cancel()
    assert await asyncio.to_thread(ended.wait, 30)
