"""How dbt's adapters differ, as one row each."""

from collections.abc import Callable
from dataclasses import dataclass

from interlace._dbt import addresses, sql


@dataclass(frozen=True)
class Adapter:
    title: str
    #: Gives the database, schema, relation, position, name and type of each column. With
    #: `{database}` and `{schemas}`, it is asked once for each database that the project names.
    columns: str
    functions: str
    #: A float as text, with `{digits}` digits after the point, which are also `{nines}`.
    rounded: str = "to_char({value}, '9.{nines}EEEE')"
    address: Callable[[addresses.Parts], str] | None = None
    #: The profile's keys that have no counterpart, and make a difference.
    unported: tuple[str, ...] = ()
    #: What becomes of a name without quotes, if dbt's names are not simply kept.
    fold: Callable[[str], str] | None = None
    text_type: str = "text"
    #: The starts of the types that cannot be cast to text.
    opaque_types: tuple[str, ...] = ()
    md5: str = "md5({})"
    incremental_strategy: str | None = None
    has_exclude: bool = False
    has_grants: bool = True
    has_temporary_tables: bool = True
    #: Relations move in one transaction, and their views follow them.
    moves_at_once: bool = False
    #: Strings have backslash escapes, and `//` starts a comment.
    has_c_syntax: bool = False

    def stored(self, name: str) -> str:
        """The name under which Interlace publishes a schema or a relation."""
        return self.fold(name) if self.fold and name.isidentifier() else name.lower()

    def plain(self, stored: str) -> str:
        """In lower case, where the name without quotes means the same."""
        lower = stored.lower()
        is_same = self.fold and self.fold(lower) == stored and sql.spelled(lower) == lower
        return lower if is_same else stored

    def spelled(self, stored: str) -> str:
        needs_quotes = self.fold and self.fold(stored) != stored
        return sql.quoted(stored) if needs_quotes else sql.spelled(self.plain(stored))


DUCKDB = Adapter(
    "DuckDB",
    columns="""
        SELECT database_name, schema_name, table_name, column_index, column_name, data_type
        FROM duckdb_columns() WHERE NOT internal""",
    functions="SELECT DISTINCT function_name FROM duckdb_functions()",
    rounded="format('{{:.{digits}e}}', {value})",
    unported=("extensions", "plugins", "filesystems", "module_paths", "config_options"),
    has_exclude=True,
    has_grants=False,
)
POSTGRES = Adapter(
    "Postgres",
    columns="""
        SELECT current_database()::text, nspname::text, relname::text, attnum, attname::text,
            format_type(atttypid, atttypmod)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            JOIN pg_namespace n ON n.oid = relnamespace
        WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'v', 'm', 'p', 'f')
            AND nspname NOT IN ('pg_catalog', 'information_schema')""",
    functions="SELECT DISTINCT proname::text FROM pg_proc",
    address=addresses.postgres,
    moves_at_once=True,
)
TRINO = Adapter(
    "Trino",
    columns="""
        SELECT table_catalog, table_schema, table_name, ordinal_position, column_name, data_type
        FROM {database}.information_schema.columns WHERE table_schema IN ({schemas})""",
    functions="SHOW FUNCTIONS",
    rounded="format('%.{digits}e', {value})",
    address=addresses.trino,
    unported=("impersonation_user", "roles", "client_tags", "http_headers", "timezone"),
    fold=str.lower,
    text_type="varchar",
    opaque_types=("array", "map", "row", "json", "varbinary"),
    md5="lower(to_hex(md5(to_utf8({}))))",
    incremental_strategy="append",
    has_grants=False,
    has_temporary_tables=False,
)
SNOWFLAKE = Adapter(
    "Snowflake",
    columns="""
        SELECT table_catalog, table_schema, table_name, ordinal_position, column_name,
            CASE data_type WHEN 'TEXT' THEN 'VARCHAR' WHEN 'FLOAT' THEN 'DOUBLE'
                WHEN 'NUMBER' THEN 'NUMBER(' || numeric_precision || ',' || numeric_scale || ')'
                ELSE data_type END AS full_type
        FROM {database}.information_schema.columns WHERE table_schema IN ({schemas})""",
    # No query lists the built-in ones.
    functions="SELECT DISTINCT function_name FROM information_schema.functions",
    address=addresses.snowflake,
    unported=("proxy_host", "proxy_port", "insecure_mode"),
    fold=str.upper,
    text_type="varchar",
    has_exclude=True,
    has_c_syntax=True,
)
ADAPTERS = {"duckdb": DUCKDB, "postgres": POSTGRES, "trino": TRINO, "snowflake": SNOWFLAKE}
