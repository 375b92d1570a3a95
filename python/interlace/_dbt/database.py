"""Reads the database in which dbt has built."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import interlace.workspace
from interlace._dbt import adapters, sql
from interlace._dbt.runner import Dbt
from interlace._host import Refusal, missing_extra
from interlace.exceptions import InterlaceError

#: A relation's database, schema and name, in lower case.
Address = tuple[str, str, str]
#: Each relation's columns in order, with their types.
Catalog = dict[Address, dict[str, str]]

#: The names of a query's columns, and its rows.
Answer = tuple[list[str], list[tuple[Any, ...]]]


class Unreadable(Exception):
    """The engine has refused a query."""

    def __init__(self, message: str, hint: object = None) -> None:
        super().__init__(message.partition("\n")[0])
        self.hint = str(hint) if hint else None


class Database:
    def __init__(self, dbt: Dbt, ask: Callable[[str], Answer]) -> None:
        self._ask, self._home = ask, dbt.database_name.lower()
        self.adapter, self.is_duckdb = dbt.profile.adapter, dbt.profile.is_duckdb

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._ask(query)[1]

    def count(self, query: str) -> int:
        return int(self.rows(f"SELECT count(*) AS n FROM ({query}\n) AS counted")[0][0])

    def column_names(self, query: str) -> list[str]:
        return self._ask(f"SELECT * FROM ({query}\n) AS described LIMIT 0")[0]

    def functions(self) -> set[str]:
        with suppress(Unreadable):  # they only keep a macro from hiding one that nothing calls yet
            return {row[0].lower() for row in self.rows(self.adapter.functions)}
        return set()

    def _columns_in(self, schemas: Iterable[tuple[str, str]]) -> Iterator[tuple[Any, ...]]:
        by_database: dict[str, set[str]] = defaultdict(set)
        for database, schema in schemas:
            by_database[database].add(sql.literal(schema))
        for database, names in by_database.items():
            places = {"database": sql.quoted(database), "schemas": ", ".join(sorted(names))}
            try:
                yield from self.rows(self.adapter.columns.format(**places))
            except Unreadable:
                if database.lower() == self._home:  # another's sources are reported as missing
                    raise

    def catalog(self, schemas: Iterable[tuple[str, str]] = ()) -> Catalog:
        """Of at least these schemas, each with its database, as the engine spells them."""
        query = self.adapter.columns
        rows = self._columns_in(schemas) if "{schemas}" in query else self.rows(query)
        found: Catalog = defaultdict(dict)
        for *names, _, column, type_ in sorted(rows):
            found[names[0].lower(), names[1].lower(), names[2].lower()][column] = type_
        return dict(found)


def _through_cursor(dbt: Dbt, cursor: Any, errors: type[Exception]) -> Database:
    def ask(query: str) -> Answer:
        try:
            cursor.execute(query)
            return [column[0] for column in cursor.description or ()], list(cursor.fetchall())
        except errors as error:
            raise Unreadable(str(error)) from None

    return Database(dbt, ask)


@contextmanager
def _duckdb(dbt: Dbt) -> Iterator[Database]:
    import duckdb

    with duckdb.connect() as connection:
        database = _through_cursor(dbt, connection, duckdb.Error)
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
        connection = driver.connect(
            dbt.profile.address(dbt.source, with_values=True), autocommit=True
        )
    except driver.Error as error:
        raise Refusal("engine", f"cannot reach the profile's Postgres: {error}") from None
    with connection, connection.cursor() as cursor:
        cursor.execute("SET default_transaction_read_only = on")
        yield _through_cursor(dbt, cursor, driver.Error)


def _show_on_trino(address: str, statement: str) -> Answer:
    """`query` takes nothing but a SELECT."""
    from interlace._trino.server import Failure, Server

    try:
        return [], list(map(tuple, Server(address, "", {}, "interlace-import").rows(statement)))
    except Failure as failure:
        raise Unreadable(str(failure)) from None


@contextmanager
def _as_engine(dbt: Dbt) -> Iterator[Database]:
    """Through `query`, in a project that has nothing but the engine."""
    address, folder = dbt.profile.address(dbt.source, with_values=True), dbt.scratch / "reader"
    config = {"database": "${DBT_ADDRESS}", "settings": dbt.profile.settings()}
    folder.mkdir(exist_ok=True)
    (folder / "interlace.yaml").write_text(json.dumps(config))

    def ask(query: str) -> Answer:
        if query.startswith("SHOW "):
            return _show_on_trino(address, query)
        try:
            table = workspace.query(query, environment="prod")
        except InterlaceError as error:
            raise Unreadable(error.message, error.details.get("hint")) from None
        columns = (column.to_pylist() for column in table.columns)
        return table.column_names, list(zip(*columns, strict=True))

    variables = dbt.profile.secrets | {"DBT_ADDRESS": address}
    with interlace.workspace.open(folder, environ=variables) as workspace:
        yield Database(dbt, ask)


@contextmanager
def opened(dbt: Dbt) -> Iterator[Database]:
    readers = {adapters.DUCKDB: _duckdb, adapters.POSTGRES: _postgres}
    try:
        with readers.get(dbt.profile.adapter, _as_engine)(dbt) as database:
            yield database
    except Unreadable as error:
        raise Refusal("engine", f"cannot read dbt's database: {error}", hint=error.hint) from None
