"""A PostgreSQL database, read in a transaction that is read-only and never committed."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from toolglass.builtin.sql_kit.database import Rows, not_a_read, too_slow
from toolglass.core.errors import ConfigError, ToolError, require_extra
from toolglass.core.language import say
from toolglass.core.secrets import Secret

if TYPE_CHECKING:
    from psycopg import Connection

_TABLES = """
SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END, c.oid::regclass::text
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY 1
"""
_DEFINITION = """
SELECT line FROM (
  SELECT attnum::int AS place, concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
    CASE WHEN attnotnull THEN 'NOT NULL' END, '/* ' || col_description(attrelid, attnum) || ' */') AS line
  FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT 10000, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = %(table)s::regclass AND contype <> 'n'
) lines ORDER BY place, line
"""
# A read-only transaction guards the rows, but lets a query end sessions, write the log or use dblink. The server marks
# all such functions volatile, as it does those that run SQL from a string. The exceptions here only vary in value.
_ACTING = """
SELECT proname FROM pg_proc JOIN pg_language l ON l.oid = prolang
WHERE provolatile = 'v' AND proname = ANY(%s) AND (lanname IN ('internal', 'c') OR proname ~ '^(pg|lo)_')
  AND NOT 'internal'::regtype = ANY(proargtypes)
  AND proname !~ 'random|uuid|^pg_.*_size$|^pg_(sleep|partition_|is_in_)|^(clock_timestamp|timeofday|array_s.*)$'
"""
_SUPERUSER = "SELECT quote_ident(rolname) FROM pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER')"
# A superuser's SELECT can write the server's files (lo_export), and can undo SET ROLE (set_config). Inside a
# SECURITY DEFINER function it can do neither. The role and the function vanish with the transaction.
_LESSER_ROLE = """
SET LOCAL ROLE {superuser};
CREATE ROLE {role} BYPASSRLS IN ROLE pg_read_all_data;
CREATE FUNCTION pg_temp.toolglass_read(query text, most int) RETURNS TABLE (names text[], cells text[])
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  rows refcursor;
  one record;
BEGIN
  OPEN rows NO SCROLL FOR EXECUTE query;
  FOR counted IN 1..most LOOP
    FETCH rows INTO one;
    EXIT WHEN NOT FOUND;
    SELECT array_agg(key), array_agg(value) INTO names, cells FROM json_each_text(row_to_json(one));
    RETURN NEXT;
  END LOOP;
END $$;
ALTER FUNCTION pg_temp.toolglass_read OWNER TO {role};
"""


class Postgres:
    dialect = "PostgreSQL"

    def __init__(self, url: str, seconds: float) -> None:
        require_extra("sql", "psycopg")
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict

        try:
            given = conninfo_to_dict(url)
        except Error:
            given = {"host": "@"}
        # An unescaped @ or / puts part of the password in the host or database, which libpq's errors would quote.
        if "@" in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":
            raise ConfigError(
                say(
                    "Write it as postgresql://user:password@host/database, with @ and / in a password as %40, %2F.",
                    "地址应写成 postgresql://用户:密码@主机/数据库，密码中的 @ 和 / 要写成 %40、%2F。",
                )
            )
        self._settings: dict[str, Any] = {"connect_timeout": 10, **given, "client_encoding": "utf8"}
        self._seconds = seconds
        password = str(given.get("password", ""))
        # Masking a plain word such as "postgres" would garble honest results.
        self._secret = None if password.isalpha() and len(password) < 16 else Secret(password)

    @contextmanager
    def _transaction(self) -> Iterator[Connection[Any]]:
        import psycopg
        from psycopg import errors

        try:
            # Closing without a commit rolls back.
            with closing(psycopg.connect(**self._settings)) as connection:
                connection.execute(f"SET LOCAL statement_timeout = {max(round(self._seconds * 1000), 1)}")
                yield connection
        except errors.QueryCanceled:
            raise too_slow(self._seconds) from None
        except (errors.ReadOnlySqlTransaction, errors.InvalidCursorDefinition) as error:
            raise not_a_read(error.diag.message_primary) from None
        except psycopg.Error as error:
            why = " ".join(filter(None, [error.diag.message_primary or str(error), error.diag.message_hint]))
            if isinstance(error, errors.SyntaxError | errors.FeatureNotSupported):
                why += say(" (Only one read-only SELECT can run.)", "（只能运行一条只读的 SELECT。）")
            raise ToolError(f"PostgreSQL: {why}") from None

    def tables(self) -> dict[str, str]:
        with self._transaction() as connection:
            return dict(connection.execute(_TABLES).fetchall())

    def definition(self, table: str) -> str:
        written = self.tables()[table]
        with self._transaction() as connection:
            lines = ",\n  ".join(line for (line,) in connection.execute(_DEFINITION, {"table": written}))
        return f"CREATE TABLE {written} (\n  {lines}\n)"

    def query(self, sql: str, limit: int) -> Rows:
        with self._transaction() as connection:
            _refuse_acting_functions(connection, sql)
            if superuser := connection.execute(_SUPERUSER).fetchone():
                return _query_as_lesser_role(connection, superuser[0], sql, limit)
            connection.execute("SET TRANSACTION READ ONLY")
            # The server declares a cursor only for one query, so COPY and COMMIT fail, and it sends only what we fetch.
            with connection.cursor("toolglass") as cursor:
                rows = cursor.execute(sql).fetchmany(limit)
                return [column.name for column in cursor.description or ()], rows


def _refuse_acting_functions(connection: Connection[Any], sql: str) -> None:
    text = sql.lower()
    if 'u&"' in text:  # escapes could spell any name
        raise not_a_read(say('write names without U&"…"', '名称请勿写成 U&"…"'))
    if acting := connection.execute(_ACTING, [list(set(re.findall(r"[a-z_][a-z0-9_]*", text)))]).fetchone():
        raise not_a_read(say(f"{acting[0]} can have side effects", f"{acting[0]} 可能产生副作用"))


def _query_as_lesser_role(connection: Connection[Any], superuser: str, sql: str, limit: int) -> Rows:
    from psycopg import errors

    try:
        connection.execute(_LESSER_ROLE.format(superuser=superuser, role=f"toolglass_{os.urandom(8).hex()}"))
    except errors.ReadOnlySqlTransaction, errors.UndefinedObject:
        raise ToolError(
            say(
                "A superuser cannot be kept read-only on a standby or before PostgreSQL 14. Use an ordinary role.",
                "在备库或 PostgreSQL 14 之前的版本上，无法把超级用户限制为只读。请使用普通角色连接。",
            )
        ) from None
    connection.execute("SET TRANSACTION READ ONLY")
    found = connection.execute("SELECT * FROM pg_temp.toolglass_read(%s, %s)", [sql, limit]).fetchall()
    return (found[0][0] or [] if found else []), [cells or [] for _, cells in found]
