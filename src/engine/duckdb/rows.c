/* DuckDB's dialect, and the types of engine that speak it. */
#include "project/engine_type.h"
#include "sql/phrases.h"
#include "sql/types.h"

static const char *const keywords[] = {
    "anti",       "array",     "asof",      "asymmetric", "columns", "describe",     "export_state",
    "glob",       "isnull",    "lambda",    "notnull",    "pivot",   "pivot_longer", "pivot_wider",
    "positional", "qualify",   "recurring", "rename",     "replace", "semi",         "show",
    "summarize",  "symmetric", "unpivot",   "variadic",   NULL};

/* DuckDB 1 does not keep the sign of a zero when it compresses a table, so there it cannot count:
 * the same rows would be a change on every run. */
#define KEEPS_SIGNS "version() NOT LIKE 'v1.%'"

static const il_sql *comparable(const il_sql *value, const char *type) {
    static const char *const with_twins[] = {"FLOAT",   "DOUBLE",  "INTERVAL",
                                             "VARCHAR", "VARIANT", NULL};
    il_arena *arena = value->buf.arena;
    const il_type_family family = il_type_parse(&il_duckdb, type).family;
    if (family == IL_TYPE_FLOAT)
        return il_sql_format(arena, &il_duckdb,
                             "{'value': %Q, 'sign': %s AND %Q = 0 AND signbit(%Q)}", value,
                             KEEPS_SIGNS, value, value);
    if (family == IL_TYPE_TEXT || family == IL_TYPE_SPECIAL_TEXT ||
        !il_type_mentions(type, with_twins))
        return il_phrase_equatable(value, type);
    const il_sql *text = il_phrase_cast(value, "VARCHAR");
    if (il_equal(type, "INTERVAL")) return text;
    return il_sql_format(arena, &il_duckdb,
                         "{'value': %Q, 'text': (CASE WHEN %s THEN %Q"
                         " ELSE replace(%Q COLLATE C, '-0.0', '0.0') END) COLLATE C}",
                         value, KEEPS_SIGNS, il_sql_format(arena, &il_duckdb, "%Q COLLATE C", text),
                         text);
}

const il_dialect il_duckdb = {
    .name = "duckdb",
    .title = "DuckDB",
    /* Stored fingerprints of models that are translated from these were made with this lexer. */
    .relatives = (const char *const[]){"snowflake", "trino", NULL},
    .identifier_quote = '"',
    .longest_name = 1024,
    .is_embedded = true,
    .syntax =
        {
            .keywords = keywords,
            .unicode_spaces = true,
            .dollar_strings = true,
            .strings_continue = true,
            .prefix_aliases = true,
            .positions = true,
            .chained_calls = true,
            .file_tables = true,
            .pivot_statements = true,
            .inheritance = true,
            .versions_at = true,
        },
    .naming =
        {
            .names_by_text = true,
            .keeps_source_spelling = true,
            .catalog_qualifies = true,
            .qualified_excludes = true,
            .using_stays_in_place = true,
            .values_prefix = "col",
        },
    .typing =
        {
            .fields = {"BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "TIMESTAMP", "JSON"},
            .rich = {"UUID", "JSON", "JSON", "VARIANT", "TIME WITH TIME ZONE", "BIT", "BIGNUM"},
            .system_columns = (const char *const[]){NULL},
        },
    .phrases =
        {
            .text_type = "VARCHAR",
            .double_type = "DOUBLE",
            .timestamp_type = "TIMESTAMP",
            .same = "(%Q IS NOT DISTINCT FROM %Q)",
            .matches = "regexp_matches(%Q, %L)",
            .microseconds = "epoch_us(%Q)",
            .exact_text = "(%Q COLLATE C)",
            .row_hash = "hash(hash(%Q))",
            .position = "row_number() OVER ()",
            .zoned_type = "timestamptz",
            .list = "[%Q]",
            .elements = "unnest(%I)",
            .comparable = comparable,
        },
};

const il_engine_type il_duckdb_engine = {
    .name = "duckdb",
    .title = "DuckDB",
    .dialect = &il_duckdb,
    .schemes = (const char *const[]){NULL},
    .keys = (const char *const[]){"alias", "secrets", "attach", "replica", NULL},
    .file_ending = "duckdb",
    .catalog = IL_CATALOG_FILE_STEM,
    .has_indexes = true,
    .skips_equal_values = true,
};

const il_engine_type il_ducklake_engine = {
    .name = "ducklake",
    .title = "DuckLake",
    .dialect = &il_duckdb,
    .schemes = (const char *const[]){"ducklake:", NULL},
    .keys =
        (const char *const[]){"alias", "secrets", "attach", "data_path", "metadata_schema", NULL},
    .file_ending = "ducklake",
    .has_one_writer = true,
};
