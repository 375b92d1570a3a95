/* Snowflake as a dialect and as a type of engine. */
#include "project/engine_type.h"
#include "sql/function.h"
#include "sql/phrases.h"
#include "sql/types.h"

static const char *const keywords[] = {"asof",   "minus", "pivot",   "qualify",
                                       "regexp", "rlike", "unpivot", NULL};
static const char *const operators[] = {"->>", "<>", "!=", "<=", ">=", "||", "->", "=>", NULL};
static const char *const past_words[] = {"at", "before", "changes", NULL};
static const char *const table_words[] = {
    "connect", "match_condition", "match_recognize", "resample", "sample", "start", NULL};
static const char *const volatile_functions[] = {"current_account",
                                                 "current_session",
                                                 "current_warehouse",
                                                 "getdate",
                                                 "normal",
                                                 "seq1",
                                                 "seq2",
                                                 "seq4",
                                                 "seq8",
                                                 "sysdate",
                                                 "systimestamp",
                                                 "uuid_string",
                                                 "zipf",
                                                 NULL};
static const char *const row_functions[] = {"flatten", "generator", "split_to_table",
                                            "strtok_split_to_table", NULL};
static const char *const scalars[] = {"array_construct",  "array_size",
                                      "charindex",        "convert_timezone",
                                      "date_from_parts",  "div0",
                                      "div0null",         "endswith",
                                      "equal_null",       "get",
                                      "get_path",         "iff",
                                      "nullifzero",       "object_construct",
                                      "parse_json",       "regexp_like",
                                      "regexp_substr",    "startswith",
                                      "timestampadd",     "timestampdiff",
                                      "to_boolean",       "to_decimal",
                                      "to_double",        "to_timestamp_ltz",
                                      "to_timestamp_ntz", "to_timestamp_tz",
                                      "to_varchar",       "to_variant",
                                      "try_parse_json",   "try_to_date",
                                      "try_to_number",    "try_to_timestamp",
                                      "zeroifnull",       NULL};

/* Rows are hashed as this text. A cast would stop at ten digits of a float, and give a time in the
 * account's format, which by default ends at milliseconds. */
static const il_sql *text(const il_sql *value, const char *type) {
    const il_type parsed = il_type_parse(&il_snowflake, type);
    const char *format = "CAST(%Q AS VARCHAR)";
    if (parsed.family == IL_TYPE_TEXT) format = "%Q";
    if (parsed.family == IL_TYPE_FLOAT)
        format = "CASE WHEN try_to_double(CAST(%Q AS VARCHAR)) = %Q THEN CAST(%Q AS VARCHAR) ELSE "
                 "to_varchar(%Q, 'TME') END";
    if (parsed.family == IL_TYPE_DATE) format = "to_varchar(%Q, 'YYYY-MM-DD')";
    if (il_equal(type, "TIME")) format = "to_varchar(%Q, 'HH24:MI:SS.FF9')";
    if (parsed.family == IL_TYPE_TIMESTAMP)
        format = parsed.is_zoned ? "to_varchar(%Q, 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')"
                                 : "to_varchar(%Q, 'YYYY-MM-DD HH24:MI:SS.FF9')";
    if (il_equal(type, "VECTOR")) format = "to_json(CAST(%Q AS ARRAY))";
    if (parsed.family == IL_TYPE_BINARY) format = "hex_encode(%Q)";
    if (parsed.family == IL_TYPE_NESTED || il_equal(type, "VARIANT"))
        format = "to_json(to_variant(%Q))";
    if (il_starts_with(type, "GEO")) format = "st_aswkt(%Q)";
    return il_sql_format(value->buf.arena, &il_snowflake, format, value, value, value, value);
}

static const il_sql *comparable(const il_sql *value, const char *type) {
    const il_type parsed = il_type_parse(&il_snowflake, type);
    if (parsed.family == IL_TYPE_TEXT)
        return il_sql_format(value->buf.arena, &il_snowflake, il_snowflake.phrases.exact_text,
                             value);
    /* Equal instants may have different offsets. */
    return il_starts_with(type, "GEO") || il_starts_with(type, "TIMESTAMP_TZ") ? text(value, type)
                                                                               : value;
}

const il_dialect il_snowflake = {
    .name = "snowflake",
    .title = "Snowflake",
    .relatives = (const char *const[]){NULL},
    .identifier_quote = '"',
    .backslash_escapes = true,
    .longest_name = 255,
    .syntax =
        {
            .keywords = keywords,
            .operators = operators,
            .past_words = past_words,
            .table_words = table_words,
            .dollar_strings = true,
            .flat_comments = true,
            .slash_comments = true,
            .few_reserved_words = true,
            .colon_paths = true,
            .bare_samples = true,
            .stages = true,
        },
    .functions = {{IL_VOLATILE, volatile_functions},
                  {IL_MAKES_ROWS, row_functions},
                  {IL_SCALAR, scalars}},
    .naming =
        {
            .folds = true,
            .upper_case = true,
            .lower_case_tables = true,
            .plain_tables = true,
            .values_prefix = "COLUMN",
            .values_from = 1,
        },
    .typing =
        {
            .fields = {"NUMBER(38,0)", "DOUBLE", "VARCHAR", "BOOLEAN", "TIMESTAMP_NTZ", "VARCHAR"},
            .rich = {[IL_RICH_PARSED_JSON] = "VARIANT",
                     [IL_RICH_JSON] = "VARIANT",
                     [IL_RICH_VARIANT] = "VARIANT"},
            .system_columns = (const char *const[]){NULL},
        },
    .phrases =
        {
            .text_type = "VARCHAR",
            .double_type = "DOUBLE",
            .timestamp_type = "TIMESTAMP_NTZ",
            .zoned_type = "TIMESTAMP_TZ",
            .same = "equal_null(%Q, %Q)",
            .matches = "(regexp_instr(COLLATE(%Q, ''), %L) > 0)",
            /* It makes a time of a date, as a cast would, but without the session's zone. */
            .microseconds = "date_part(epoch_microsecond, dateadd(second, 0, %Q))",
            .row_hash = "hash(%Q)",
            .exact_text = "COLLATE(%Q, '')",
            .incomparable = {"GEO"},
            .list = "array_construct(%Q)",
            .elements = "flatten(%I)",
            .lacks_except_all = true,
            .forgets_order = true,
            .text = text,
            .comparable = comparable,
        },
};

const il_engine_type il_snowflake_engine = {
    .name = "snowflake",
    .title = "Snowflake",
    .dialect = &il_snowflake,
    .schemes = (const char *const[]){"snowflake://", NULL},
    .keys = (const char *const[]){NULL},
    .catalog = IL_CATALOG_LAST_SEGMENT,
    .has_other_catalogs = true,
    .is_server = true,
    .has_grants = true,
};
