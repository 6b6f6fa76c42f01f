"""The sql kit, on real SQLite files and a real PostgreSQL server."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from support.loopback import closed_port
from support.material import data_folder
from support.postgres import postgres_server

from toolglass.builtin.sql_kit import sql
from toolglass.core.errors import ConfigError, ToolError

SHOP = """
CREATE TABLE "Kinds" (id integer PRIMARY KEY);
CREATE TABLE goods (id bigint PRIMARY KEY, 品名 text NOT NULL, price numeric, kind integer REFERENCES "Kinds" (id));
INSERT INTO goods VALUES (110101199003071234, '苹果', 3.25, NULL), (2, '50% off', 1.5, NULL);
"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as (port, folder):
        url = f"postgresql://{{}}@127.0.0.1:{port}/postgres"
        with psycopg.connect(url.format("postgres")) as connection:
            connection.execute("CREATE ROLE owner LOGIN; GRANT ALL ON SCHEMA public TO owner; SET ROLE owner;" + SHOP)
            connection.execute("CREATE SEQUENCE tickets; ALTER TABLE goods ENABLE ROW LEVEL SECURITY")
        yield url, folder


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop #1.db")) as connection:
        connection.executescript(SHOP)
    return tmp_path / "shop #1.db"


@pytest.fixture(params=["sqlite", "owner", "postgres"])
def address(request):
    if request.param == "sqlite":
        return request.getfixturevalue("shop")
    return request.getfixturevalue("postgres")[0].format(request.param)


def rows(address, query, **options):
    return sql(address, **options)["query_database"](query).artifacts[0].rows


def test_tables_schema_and_query(address):
    kit = sql(address)
    assert kit["list_tables"]() == "Kinds, goods"
    described = kit["describe_table"]("GOODS").text
    assert 'REFERENCES "Kinds"' in described and "110101199003071234,苹果,3.25,NULL" in described
    assert "0 rows" in kit["describe_table"]("kinds").text
    query = "WITH g AS (SELECT * FROM goods) SELECT id, price AS id FROM g WHERE 品名 LIKE '%off'; -- cheap"
    assert kit["query_database"](query).text == "1 row:\nid,id\n2,1.5"


def test_errors_name_the_cause(address):
    with pytest.raises(ToolError, match="There are: Kinds, goods"):
        sql(address)["describe_table"]("goods; DROP TABLE goods")
    with pytest.raises(ToolError, match="prize"):
        rows(address, "SELECT prize FROM goods")


@pytest.mark.parametrize(
    "statement",
    [
        "WITH doomed AS (SELECT id FROM goods) DELETE FROM goods WHERE id IN (SELECT id FROM doomed)",
        "WITH gone AS (DELETE FROM goods RETURNING id) SELECT * FROM gone",
        "/* SELECT */ UPDATE goods SET price = 0 RETURNING id",
        "SELECT 1; COMMIT; DELETE FROM goods",
        "DROP TABLE goods",
        "CREATE TEMP TABLE t AS SELECT 1",
        "",
    ],
)
def test_the_engine_refuses_changes(address, statement):
    with pytest.raises(ToolError):
        rows(address, statement)
    assert rows(address, "SELECT sum(price) FROM goods") == [["4.75"]]


def test_rows_and_time_are_limited(address):
    text = sql(address, max_rows=3)["query_database"](COUNTING + "SELECT i FROM n").text
    assert text.startswith("Only the first 3 rows") and text.endswith("i\n1\n2\n3")
    with pytest.raises(ToolError, match="stopped after"):
        rows(address, COUNTING + "SELECT count(*) FROM n", timeout=0.2)


def test_calls_may_come_from_many_threads(address):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: rows(address, f"SELECT {n}"), range(8))) == [[[str(n)]] for n in range(8)]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite_leaves_its_folder_as_it_was(shop, journal):
    with closing(sqlite3.connect(shop)) as connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
    before, new = shop.read_bytes(), shop.with_name("new.db")
    for statement in (f"VACUUM INTO '{new}'", f"ATTACH '{new}' AS n", "PRAGMA journal_mode = wal", "VACUUM"):
        with pytest.raises(ToolError):
            rows(shop, statement)
    assert len(rows(shop, "PRAGMA table_info(goods)")) == len(rows(shop, "SELECT * FROM pragma_table_info('goods')"))
    assert [path.read_bytes() for path in shop.parent.iterdir()] == [before]


def test_sqlite_sees_a_live_writer_and_odd_values(shop):
    with closing(sqlite3.connect(shop)) as writer:
        writer.executescript("PRAGMA journal_mode = wal; DELETE FROM goods WHERE id = 2")
        writer.executescript("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red pear')")
        assert rows(f"sqlite:///{shop}", "SELECT count(*) FROM goods") == [["1"]]
    assert rows(shop, "SELECT body FROM notes('pear')") == [["red pear"]]
    assert rows(shop, "SELECT x'00ff', CAST(x'c6bbb9fb' AS text)") == [["<2 bytes>", "苹果"]]


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(ConfigError, match="no database file"):
        sql(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())


def test_chinook():
    query = "SELECT BillingCountry, sum(Total) FROM Invoice GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    ((country, total),) = rows(data_folder("chinook") / "chinook.sqlite", query)
    assert (country, round(float(total), 2)) == ("USA", 523.06)


@pytest.mark.parametrize("user", ["owner", "postgres"])
@pytest.mark.parametrize(
    "statement",
    [
        "COPY goods TO '{file}'",
        "SELECT lo_export(lo_from_bytea(0, 'x'), '{file}')",
        "SELECT set_config('role', 'none', true), query_to_xml('SELECT pg_read_file(''PG_VERSION'')', true, true, '')",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT nextval('tickets')",
        "SELECT set_config('transaction_read_only', 'off', true), nextval('tickets')",
    ],
)
def test_postgres_has_no_side_effects_even_for_a_superuser(postgres, user, statement, monkeypatch):
    # The server must refuse these by itself.
    monkeypatch.setattr("toolglass.builtin.sql_kit.postgres._refuse_acting_functions", lambda *_: None)
    url, folder = postgres
    with pytest.raises(ToolError):
        rows(url.format(user), statement.format(file=folder / "written"))
    assert not (folder / "written").exists()
    left = "SELECT is_called, (SELECT count(*) FROM pg_roles WHERE rolname ~ '^toolglass') FROM tickets"
    assert rows(url.format("owner"), left) == [["False", "0"]]


@pytest.mark.parametrize(
    "url", ["postgresql://u:hunter-22@{}/d", "postgres://u:hunter%zz@{}/d", "mysql://u:hunter@{}/d"]
)
def test_a_password_is_never_repeated(url):
    with pytest.raises((ToolError, ConfigError)) as raised:
        sql(url.format(f"127.0.0.1:{closed_port()}"))["list_tables"]()
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT PG_TERMINATE_BACKEND({pid})",
        "SELECT ({pid}).pg_cancel_backend",
        'SELECT U&"pg_terminate_backen\\0064"({pid})',
        "SELECT query_to_xml('SELECT pg_termi' || 'nate_backend({pid})', true, true, '')",
        "SELECT pg_logical_emit_message(false, 'a', 'b')",
    ],
)
def test_postgres_cannot_act_on_other_sessions(postgres, query):
    url = postgres[0].format("owner")
    with psycopg.connect(url) as other:
        with pytest.raises(ToolError, match="read-only"):
            rows(url, query.format(pid=other.info.backend_pid))
        assert other.execute("SELECT 1").fetchone() == (1,)
    assert rows(url, "SELECT random() < 2 AS system, pg_table_size('goods') > 0") == [["True", "True"]]


def test_a_misspelt_quoted_column_is_an_error(address):
    with pytest.raises(ToolError, match="价格"):
        rows(address, 'SELECT sum("价格") FROM goods')
    assert rows(address, """SELECT '"x"' AS "a""b" /* "y" */ FROM goods WHERE "品名" = '苹果'""") == [['"x"']]
