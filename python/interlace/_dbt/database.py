"""Reads the database in which dbt has built."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from interlace._dbt import sql
from interlace._dbt.runner import Dbt
from interlace._host import Refusal, missing_extra

#: A relation's database, schema and name, in lower case.
Address = tuple[str, str, str]
#: Each relation's columns in order, with their types.
Catalog = dict[Address, dict[str, str]]

_POSTGRES_COLUMNS = """
    SELECT current_database()::text, nspname::text, relname::text, attname::text,
        format_type(atttypid, atttypmod)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        JOIN pg_namespace n ON n.oid = relnamespace
    WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'v', 'm', 'p', 'f')
        AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY attrelid, attnum"""
_DUCKDB_COLUMNS = """
    SELECT database_name, schema_name, table_name, column_name, data_type FROM duckdb_columns()
    WHERE NOT internal ORDER BY table_oid, column_index"""


class Unreadable(Exception):
    """The engine has refused a query."""


class Database:
    def __init__(self, cursor: Any, errors: type[Exception], is_duckdb: bool) -> None:
        self._cursor, self._errors, self.is_duckdb = cursor, errors, is_duckdb

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        try:
            self._cursor.execute(query)
            return list(self._cursor.fetchall())
        except self._errors as error:
            raise Unreadable(str(error).partition("\n")[0]) from None

    def count(self, query: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM ({query}\n) AS counted")[0][0])

    def column_names(self, query: str) -> list[str]:
        self.rows(f"SELECT * FROM ({query}\n) AS described LIMIT 0")
        return [column[0] for column in self._cursor.description]

    def functions(self) -> set[str]:
        duckdb = "SELECT DISTINCT function_name FROM duckdb_functions()"
        postgres = "SELECT DISTINCT proname::text FROM pg_proc"
        return {name.lower() for (name,) in self.rows(duckdb if self.is_duckdb else postgres)}

    def catalog(self) -> Catalog:
        found: Catalog = defaultdict(dict)
        for *names, column, type_ in self.rows(
            _DUCKDB_COLUMNS if self.is_duckdb else _POSTGRES_COLUMNS
        ):
            found[names[0].lower(), names[1].lower(), names[2].lower()][column] = type_
        return dict(found)


@contextmanager
def _duckdb(dbt: Dbt) -> Iterator[Database]:
    import duckdb

    with duckdb.connect() as connection:
        database = Database(connection, duckdb.Error, is_duckdb=True)
        database.rows(
            f"SET TimeZone = 'UTC'; SET file_search_path = {sql.literal(dbt.search_path)}"
        )
        # The database of a profile without a file is called `memory` too.
        database.rows("ATTACH ':memory:' AS interlace_import; USE interlace_import; DETACH memory")
        attached = dbt.profile.attachments(dbt.source, with_values=True)
        if dbt.database.exists():
            attached[dbt.database_name] = str(dbt.database)
        for alias, path in attached.items():
            if Path(path.removeprefix("sqlite:")).is_file():
                database.rows(f"ATTACH {sql.literal(path)} AS {sql.quoted(alias)} (READ_ONLY)")
        if dbt.database.exists():
            database.rows(f"USE {sql.quoted(dbt.database_name)}")
        yield database


@contextmanager
def _postgres(dbt: Dbt) -> Iterator[Database]:
    try:
        import adbc_driver_postgresql.dbapi as driver
    except ModuleNotFoundError:
        raise missing_extra("importing a project on Postgres", "postgres") from None
    try:
        connection = driver.connect(dbt.profile.postgres_url(with_values=True), autocommit=True)
    except driver.Error as error:
        raise Refusal("engine", f"cannot reach the profile's Postgres: {error}") from None
    with connection, connection.cursor() as cursor:
        cursor.execute("SET default_transaction_read_only = on")
        yield Database(cursor, driver.Error, is_duckdb=False)


@contextmanager
def opened(dbt: Dbt) -> Iterator[Database]:
    try:
        with _duckdb(dbt) if dbt.profile.is_duckdb else _postgres(dbt) as database:
            yield database
    except Unreadable as error:
        raise Refusal("engine", f"cannot read dbt's database: {error}") from None
