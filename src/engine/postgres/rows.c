/* Postgres as a dialect and as a type of engine. */
#include "project/engine_type.h"
#include "sql/phrases.h"
#include "sql/types.h"

static const char *const keywords[] = {"array",     "asymmetric", "isnull", "notnull",
                                       "symmetric", "variadic",   NULL};
static const char *const system_columns[] = {"tableoid", "xmin", "cmin", "xmax",
                                             "cmax",     "ctid", NULL};

/* Any type may have an equality of its own, so all but the plainest are compared as text. */
static const il_sql *comparable(const il_sql *value, const char *type) {
    const il_type parsed = il_type_parse(&il_postgres, type);
    const bool is_plain = parsed.family == IL_TYPE_INTEGER || parsed.family == IL_TYPE_BINARY ||
                          il_type_is_time(parsed) ||
                          (parsed.family == IL_TYPE_DECIMAL && parsed.scale != IL_UNLIMITED) ||
                          il_is_one_of(type, (const char *const[]){"boolean", "uuid", NULL});
    if (is_plain) return value;
    return il_sql_format(value->buf.arena, &il_postgres, "(%Q COLLATE \"C\")",
                         il_phrase_cast(value, "text"));
}

const il_dialect il_postgres = {
    .name = "postgres",
    .title = "Postgres",
    .relatives = (const char *const[]){NULL},
    .identifier_quote = '"',
    .longest_name = 63,
    .syntax =
        {
            .keywords = keywords,
            .dollar_strings = true,
            .strings_continue = true,
            .inheritance = true,
        },
    .naming =
        {
            .folds = true,
            .cuts_long_names = true,
            .lower_case_tables = true,
            .ctes_see_ahead = true,
            .values_prefix = "column",
            .values_from = 1,
        },
    .typing =
        {
            .fields = {"BIGINT", "DOUBLE PRECISION", "TEXT", "BOOLEAN", "TIMESTAMP", "JSONB"},
            .rich = {"uuid", "jsonb", "json", "jsonb", "time with time zone", "bit varying",
                     "numeric"},
            .system_columns = system_columns,
            .decimals_hold_nan = true,
            .decimals_leave_as_text = true,
            .relative_times = true,
            .functions_repeat_rows = true,
        },
    .phrases =
        {
            .text_type = "text",
            .double_type = "double precision",
            .timestamp_type = "timestamp",
            .same = "(ARRAY[%Q] = ARRAY[%Q])",
            .matches = "(%Q ~ %L)",
            .microseconds = "CAST(extract(epoch FROM %Q) * 1000000 AS bigint)",
            .incomparable = {"json", "xml", "point", "polygon"},
            .index = "CREATE INDEX ON %T (%C)",
            .too_long_to_index = "octet_length(CAST(ROW(%C) AS text)) > 2000",
            .analyze = "ANALYZE %T",
            .row_hash = "hashtextextended(CAST(ROW(%Q) AS text) COLLATE \"C\", 0)",
            .position = "row_number() OVER ()",
            .zoned_type = "timestamptz",
            .list = "(ARRAY[%Q])",
            .elements = "unnest(%I)",
            .comparable = comparable,
        },
};

const il_engine_type il_postgres_engine = {
    .name = "postgres",
    .title = "Postgres",
    .dialect = &il_postgres,
    .schemes = (const char *const[]){"postgresql://", "postgres://", NULL},
    .keys = (const char *const[]){NULL},
    .catalog = IL_CATALOG_LAST_SEGMENT,
    .is_server = true,
    .has_indexes = true,
    .has_grants = true,
};
