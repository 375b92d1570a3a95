#include "exec/phrases.h"

#include <string.h>

#include "base/clock.h"

static const il_phrases phrases[] = {
    [IL_DUCKDB] =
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
        },
    [IL_POSTGRES] =
        {
            .text_type = "text",
            .double_type = "double precision",
            .timestamp_type = "timestamp",
            .same = "(ARRAY[%Q] = ARRAY[%Q])",
            .matches = "(%Q ~ %L)",
            .microseconds = "CAST(extract(epoch FROM %Q) * 1000000 AS bigint)",
            .incomparable = {"json", "xml", "point", "polygon"},
            .index = "CREATE INDEX ON %T (%C)",
            .analyze = "ANALYZE %T",
            .row_hash = "hashtextextended(CAST(ROW(%Q) AS text) COLLATE \"C\", 0)",
            .position = "row_number() OVER ()",
        },
    [IL_SPARK] =
        {
            .text_type = "string",
            .double_type = "double",
            .timestamp_type = "timestamp_ntz",
            .same = "(%Q <=> %Q)",
            .matches = "(%Q RLIKE %L)",
            .microseconds = "unix_micros(CAST(%Q AS timestamp))",
            .nested_text = "to_json(%Q)",
            .binary_text = "hex(%Q)",
            .incomparable = {"map<", "variant"},
            .overwrite = "INSERT INTO %T REPLACE WHERE %Q %Q",
            .row_hash = "CAST(xxhash64(%Q) AS decimal(38, 0))",
            .hash_skips_null = true,
        },
};

const il_phrases *il_phrases_of(const il_dialect *dialect) { return &phrases[dialect->id]; }

il_sql *il_phrase_column(il_arena *arena, const il_dialect *dialect, const char *alias,
                         const char *name) {
    return alias ? il_sql_format(arena, dialect, "%I.%I", alias, name)
                 : il_sql_format(arena, dialect, "%I", name);
}

static const il_sql *cast(const il_sql *value, const char *type) {
    return il_sql_format(value->buf.arena, value->dialect, "CAST(%Q AS %s)", value, type);
}

const il_sql *il_phrase_text(const il_sql *value, const char *type) {
    const il_phrases *own = il_phrases_of(value->dialect);
    il_type_family family = il_type_parse(value->dialect, type).family;
    const char *format = NULL;
    if (family == IL_TYPE_NESTED) format = own->nested_text;
    if (family == IL_TYPE_BINARY) format = own->binary_text;
    if (format) return il_sql_format(value->buf.arena, value->dialect, format, value);
    return family == IL_TYPE_TEXT ? value : cast(value, own->text_type);
}

const il_sql *il_phrase_equatable(const il_sql *value, const char *type) {
    const il_phrases *own = il_phrases_of(value->dialect);
    if (own->exact_text && il_type_parse(value->dialect, type).family == IL_TYPE_TEXT)
        return il_sql_format(value->buf.arena, value->dialect, own->exact_text, value);
    for (size_t i = 0; i < IL_COUNT(own->incomparable) && own->incomparable[i]; i++)
        if (strcasestr(type, own->incomparable[i])) return il_phrase_text(value, type);
    return value;
}

static bool mentions(const char *type, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(type, *words)) return true;
    return false;
}

/* DuckDB 1 does not keep the sign of a zero when it compresses a table, so there it cannot count:
 * the same rows would be a change on every run. */
#define KEEPS_SIGNS "version() NOT LIKE 'v1.%'"

static const il_sql *comparable_on_duckdb(const il_sql *value, const char *type) {
    static const char *const with_twins[] = {"FLOAT",   "DOUBLE",  "INTERVAL",
                                             "VARCHAR", "VARIANT", NULL};
    il_arena *arena = value->buf.arena;
    const il_type_family family = il_type_parse(&il_duckdb, type).family;
    if (family == IL_TYPE_FLOAT)
        return il_sql_format(arena, &il_duckdb,
                             "{'value': %Q, 'sign': %s AND %Q = 0 AND signbit(%Q)}", value,
                             KEEPS_SIGNS, value, value);
    if (family == IL_TYPE_TEXT || family == IL_TYPE_SPECIAL_TEXT || !mentions(type, with_twins))
        return il_phrase_equatable(value, type);
    const il_sql *text = cast(value, "VARCHAR");
    if (il_equal(type, "INTERVAL")) return text;
    return il_sql_format(arena, &il_duckdb,
                         "{'value': %Q, 'text': (CASE WHEN %s THEN %Q"
                         " ELSE replace(%Q COLLATE C, '-0.0', '0.0') END) COLLATE C}",
                         value, KEEPS_SIGNS, il_sql_format(arena, &il_duckdb, "%Q COLLATE C", text),
                         text);
}

/* Any type may have an equality of its own, so all but the plainest are compared as text. */
static const il_sql *comparable_on_postgres(const il_sql *value, const char *type) {
    const il_type parsed = il_type_parse(&il_postgres, type);
    const bool is_plain = parsed.family == IL_TYPE_INTEGER || parsed.family == IL_TYPE_BINARY ||
                          il_type_is_time(parsed) ||
                          (parsed.family == IL_TYPE_DECIMAL && parsed.scale != IL_UNLIMITED) ||
                          il_is_one_of(type, (const char *const[]){"boolean", "uuid", NULL});
    if (is_plain) return value;
    return il_sql_format(value->buf.arena, &il_postgres, "(%Q COLLATE \"C\")", cast(value, "text"));
}

static const il_sql *comparable_on_spark(const il_sql *value, const char *type) {
    static const char *const with_twins[] = {"float", "double", "collate", "map<", "variant", NULL};
    if (!mentions(type, with_twins)) return value;
    const il_sql *text = cast(value, "string");
    /* JSON cuts times to milliseconds, and the plain text does not quote. */
    if (il_type_parse(&il_spark, type).family == IL_TYPE_NESTED || il_equal(type, "variant"))
        text = il_sql_format(value->buf.arena, &il_spark, "concat(to_json(%Q), %Q)", value, text);
    return strcasestr(type, "collate")
               ? il_sql_format(value->buf.arena, &il_spark, "(%Q COLLATE UTF8_BINARY)", text)
               : text;
}

const il_sql *il_phrase_comparable(const il_sql *value, const char *type) {
    if (value->dialect->id == IL_DUCKDB) return comparable_on_duckdb(value, type);
    return (value->dialect->id == IL_SPARK ? comparable_on_spark : comparable_on_postgres)(value,
                                                                                           type);
}

/* Zoned, so that an offset in the text counts. */
static const char *text_time_type(const il_dialect *dialect) {
    return dialect->id == IL_SPARK ? "timestamp" : "timestamptz";
}

const il_sql *il_phrase_time(const il_sql *value, const char *type) {
    if (il_type_is_time(il_type_parse(value->dialect, type))) return value;
    return cast(value, text_time_type(value->dialect));
}

const il_sql *il_phrase_microseconds(const il_sql *value, const char *type) {
    return il_sql_format(value->buf.arena, value->dialect,
                         il_phrases_of(value->dialect)->microseconds, il_phrase_time(value, type));
}

const il_sql *il_phrase_instant(il_arena *arena, const il_dialect *dialect, int64_t instant,
                                const char *type) {
    if (!il_type_is_time(il_type_parse(dialect, type))) type = text_time_type(dialect);
    il_type parsed = il_type_parse(dialect, type);
    bool is_date = parsed.family == IL_TYPE_DATE;
    char *text =
        il_time_format(arena, is_date ? instant + (IL_DAY - instant % IL_DAY) % IL_DAY : instant);
    text[strcspn(text, is_date ? "T" : "Z")] = '\0';
    const char *zoned = il_format(arena, "%s%s", text, parsed.is_zoned ? "+00:00" : "");
    return cast(il_sql_format(arena, dialect, "%L", zoned), type);
}
