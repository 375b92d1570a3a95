/* Spark as a dialect and as a type of engine. */
#include <string.h>

#include "project/engine_type.h"
#include "sql/phrases.h"
#include "sql/types.h"

static const char *const keywords[] = {"anti",           "cluster", "distribute", "div",
                                       "minus",          "pivot",   "qualify",    "regexp",
                                       "rlike",          "semi",    "sort",       "system_time",
                                       "system_version", "unpivot", "view",       NULL};
static const char *const operators[] = {"<=>", ">>>", "==", "<>", "!=", "<=", ">=", "!>",
                                        "!<",  "||",  "->", "=>", "<<", ">>", "|>", NULL};
static const char *const relatives[] = {"bigquery", "databricks", "doris",     "hive",
                                        "mysql",    "spark2",     "starrocks", NULL};

static const il_sql *comparable(const il_sql *value, const char *type) {
    static const char *const with_twins[] = {"float", "double", "collate", "map<", "variant", NULL};
    if (!il_type_mentions(type, with_twins)) return value;
    const il_sql *text = il_phrase_cast(value, "string");
    /* JSON cuts times to milliseconds, and the plain text does not quote. */
    if (il_type_parse(&il_spark, type).family == IL_TYPE_NESTED || il_equal(type, "variant"))
        text = il_sql_format(value->buf.arena, &il_spark, "concat(to_json(%Q), %Q)", value, text);
    return strcasestr(type, "collate")
               ? il_sql_format(value->buf.arena, &il_spark, "(%Q COLLATE UTF8_BINARY)", text)
               : text;
}

const il_dialect il_spark = {
    .name = "spark",
    .title = "Spark",
    .relatives = relatives,
    .identifier_quote = '`',
    .backslash_escapes = true,
    .longest_name = 128,
    .syntax =
        {
            .keywords = keywords,
            .operators = operators,
            .unicode_spaces = true,
            .number_suffixes = true,
            .raw_strings = true,
            .comments_continue = true,
            .few_reserved_words = true,
            .bare_values = true,
            .angle_types = true,
            .colon_paths = true,
            .versions_as_of = true,
            .samples_first = true,
        },
    .naming =
        {
            .lower_case_tables = true,
            .plain_tables = true,
            .values_prefix = "col",
            .values_from = 1,
        },
    .typing =
        {
            .fields = {"BIGINT", "DOUBLE", "STRING", "BOOLEAN", "TIMESTAMP_NTZ", "STRING"},
            .rich = {[IL_RICH_JSON] = "variant"},
            .system_columns = (const char *const[]){NULL},
            .timestamp_is_zoned = true,
            .relative_times = true,
        },
    .phrases =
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
            .zoned_type = "timestamp",
            .list = "array(%Q)",
            .elements = "explode(%I)",
            .comparable = comparable,
        },
};

const il_engine_type il_spark_engine = {
    .name = "spark",
    .title = "Spark",
    .dialect = &il_spark,
    .schemes = (const char *const[]){"sc://", NULL},
    .keys = (const char *const[]){NULL},
    .has_other_catalogs = true,
    .is_server = true,
};
