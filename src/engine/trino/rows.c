/* Trino as a dialect and as a type of engine. */
#include <string.h>

#include "project/engine_type.h"
#include "sql/function.h"
#include "sql/phrases.h"
#include "sql/token.h"
#include "sql/types.h"
#include <assert.h>

static const char *const keywords[] = {"array", NULL};
static const char *const operators[] = {"<>", "!=", "<=", ">=", "||", "->", "=>", NULL};
static const char *const volatile_functions[] = {"current_groups", NULL};
static const char *const aggregates[] = {
    "approx_distinct", "approx_most_frequent", "approx_set", "checksum", "map_agg",
    "map_union",       "multimap_agg",         "reduce_agg", NULL};
static const char *const scalars[] = {"array_join",
                                      "at_timezone",
                                      "date_parse",
                                      "day_of_week",
                                      "format_datetime",
                                      "from_iso8601_date",
                                      "from_iso8601_timestamp",
                                      "json_extract_scalar",
                                      "json_format",
                                      "json_parse",
                                      "regexp_like",
                                      "sequence",
                                      "to_unixtime",
                                      "to_utf8",
                                      "transform",
                                      "with_timezone",
                                      NULL};

/* The types in the brackets of array(...), map(...) or row(...), without the fields' names. */
static il_strings parts_of(il_arena *arena, const char *type) {
    const il_sql *text = il_sql_format(arena, &il_trino, "%s", strchr(type, '(') + 1);
    il_strings parts = {0};
    size_t start = 0;
    int depth = 0;
    for (il_token token = il_token_next(text, 0); token.kind != IL_TOKEN_END;
         token = il_token_next(text, token.end)) {
        if (!depth && token.kind == IL_TOKEN_QUOTED) start = token.end;
        if (!depth && (token.kind == IL_TOKEN_COMMA || token.kind == IL_TOKEN_CLOSE)) {
            start += strspn(text->buf.text + start, " ");
            IL_PUSH(arena, parts, il_strndup(arena, text->buf.text + start, token.start - start));
            start = token.end;
        }
        depth += (token.kind == IL_TOKEN_OPEN) - (token.kind == IL_TOKEN_CLOSE);
    }
    return parts;
}

static const il_sql *text(const il_sql *value, const char *type);

/* Part by part, since Trino has no JSON for zoned times, UUIDs or bytes. */
static const il_sql *as_json(const il_sql *value, const char *type) {
    il_arena *arena = value->buf.arena;
    const il_type parsed = il_type_parse(&il_trino, type);
    if (parsed.family != IL_TYPE_NESTED)
        return il_phrase_cast(
            il_type_is_number(parsed) || il_equal(type, "boolean") ? value : text(value, type),
            "json");
    const il_strings parts = parts_of(arena, type);
    assert(parts.count);
    const il_sql *key = il_sql_format(arena, &il_trino, "_key"),
                 *item = il_sql_format(arena, &il_trino, "_item");
    if (il_starts_with(type, "array"))
        return il_sql_format(arena, &il_trino, "CAST(transform(%Q, _item -> %Q) AS json)", value,
                             as_json(item, parts.items[0]));
    if (il_starts_with(type, "map"))
        return il_sql_format(arena, &il_trino,
                             "CAST(transform_values(transform_keys(%Q, (_key, _item) -> %Q), "
                             "(_key, _item) -> %Q) AS json)",
                             value, text(key, parts.items[0]), as_json(item, parts.items[1]));
    il_sql *fields = il_sql_new(arena, &il_trino);
    for (size_t i = 0; i < parts.count; i++)
        il_sql_append(
            fields, i ? ", %Q" : "%Q",
            as_json(il_sql_format(arena, &il_trino, "%Q[%d]", value, (int)i + 1), parts.items[i]));
    return il_sql_format(arena, &il_trino, "IF(%Q IS NOT NULL, CAST(ARRAY[%Q] AS json))", value,
                         fields);
}

static const il_sql *text(const il_sql *value, const char *type) {
    il_arena *arena = value->buf.arena;
    const il_type_family family = il_type_parse(&il_trino, type).family;
    if (family == IL_TYPE_TEXT) return value;
    if (family == IL_TYPE_BINARY) return il_sql_format(arena, &il_trino, "to_hex(%Q)", value);
    if (family == IL_TYPE_NESTED) value = as_json(value, type);
    if (family == IL_TYPE_NESTED || il_equal(type, "json"))
        return il_sql_format(arena, &il_trino, "json_format(%Q)", value);
    return il_phrase_cast(value, "varchar");
}

/* Also what the row hash can put into JSON. */
static const il_sql *comparable(const il_sql *value, const char *type) {
    const il_type_family family = il_type_parse(&il_trino, type).family;
    const bool is_plain = family == IL_TYPE_INTEGER || family == IL_TYPE_DECIMAL ||
                          family == IL_TYPE_DATE || il_equal(type, "boolean");
    return is_plain ? value : text(value, type);
}

const il_dialect il_trino = {
    .name = "trino",
    .title = "Trino",
    .relatives = (const char *const[]){NULL},
    .identifier_quote = '"',
    .longest_name = 128,
    .syntax =
        {
            .keywords = keywords,
            .operators = operators,
            .table_words = (const char *const[]){"match_recognize", NULL},
            .flat_comments = true,
            .bare_values = true,
            .versions_as_of = true,
        },
    .functions = {{IL_VOLATILE, volatile_functions},
                  {IL_AGGREGATE, aggregates},
                  {IL_SCALAR, scalars}},
    .naming =
        {
            .lower_case_tables = true,
            .plain_tables = true,
            .values_prefix = "_col",
        },
    .typing =
        {
            .fields = {"BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "TIMESTAMP(6)", "VARCHAR"},
            .rich = {[IL_RICH_UUID] = "uuid", [IL_RICH_JSON] = "json"},
            .system_columns = (const char *const[]){NULL},
            .literals_are_text = true,
        },
    .phrases =
        {
            .text_type = "varchar",
            .double_type = "double",
            .timestamp_type = "timestamp(6)",
            .zoned_type = "timestamp(6) with time zone",
            .same = "(%Q IS NOT DISTINCT FROM %Q)",
            .same_text = "(coalesce('=' || %Q, '') = coalesce('=' || %Q, ''))",
            .matches = "regexp_like(%Q, %L)",
            /* date_diff stops at milliseconds, and to_unixtime is a float. */
            .microseconds =
                "transform(ARRAY[CAST(%Q AS timestamp(6) with time zone)], _time ->"
                " 1000 * date_diff('millisecond', TIMESTAMP '1970-01-01 00:00:00 UTC', _time)"
                " + CAST(regexp_extract(CAST(_time AS varchar), '[.]...(...)', 1) AS bigint))[1]",
            .row_hash = "CAST(from_big_endian_64(xxhash64(to_utf8(json_format(CAST(ROW(%Q) AS "
                        "json))))) AS decimal(38, 0))",
            .md5 = "lower(to_hex(md5(to_utf8(%Q))))",
            .time_spelling = "regexp_replace(%Q, '(\\d)T', '$1 ')",
            .list = "ARRAY[%Q]",
            .elements = "unnest(%I)",
            .text = text,
            .comparable = comparable,
        },
};

const il_engine_type il_trino_engine = {
    .name = "trino",
    .title = "Trino",
    .dialect = &il_trino,
    .schemes = (const char *const[]){"trino://", NULL},
    .keys = (const char *const[]){NULL},
    .catalog = IL_CATALOG_LAST_SEGMENT,
    .has_other_catalogs = true,
    .is_server = true,
};
