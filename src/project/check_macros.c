/* Types of check that are table macros: the project's own, and some that come with Interlace. */
#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "base/suggest.h"
#include "base/yaml.h"
#include "project/loading.h"
#include "project/model_keys.h"

#define PREFIX "check_"

/* In SQL that every engine reads, once its quotes are the engine's. */
static const char standard[] =
    "CREATE MACRO check_at_least_one(model, col) AS TABLE"
    " SELECT count(col) AS non_null_values FROM model HAVING count(col) = 0;"
    "CREATE MACRO check_not_constant(model, col) AS TABLE"
    " SELECT count(DISTINCT col) AS distinct_values FROM model HAVING count(DISTINCT col) = 1;"
    "CREATE MACRO check_not_empty(model, col) AS TABLE SELECT * FROM model WHERE trim(col) = '';"
    "CREATE MACRO check_rejected_values(model, col, \"values\") AS TABLE"
    " SELECT * FROM model WHERE col IN \"values\";"
    "CREATE MACRO check_same_row_count(model, \"to\") AS TABLE"
    " SELECT * FROM (SELECT count(*) AS own_rows FROM model) AS a"
    " CROSS JOIN (SELECT count(*) AS other_rows FROM \"to\") AS b WHERE own_rows <> other_rows;"
    "CREATE MACRO check_fewer_rows(model, than) AS TABLE"
    " SELECT * FROM (SELECT count(*) AS own_rows FROM model) AS a"
    " CROSS JOIN (SELECT count(*) AS other_rows FROM than) AS b WHERE own_rows >= other_rows;"
    "CREATE MACRO check_sequential(model, col, step := 1, per := NULL) AS TABLE"
    " SELECT * FROM (SELECT lag(col) OVER (PARTITION BY per ORDER BY col) AS previous_value,"
    " col AS next_value FROM model) AS a WHERE next_value <> previous_value + step;"
    "CREATE MACRO check_no_overlap(model, starts, ends, per := NULL) AS TABLE"
    " SELECT * FROM (SELECT starts AS range_start, ends AS range_end,"
    " lead(starts) OVER (PARTITION BY per ORDER BY starts, ends) AS next_start FROM model) AS a"
    " WHERE range_end < range_start OR range_end > next_start"
    " OR (range_end IS NULL AND next_start IS NOT NULL);";

static const char same_rows[] = "CREATE MACRO check_same_rows(model, \"to\") AS TABLE"
                                " (SELECT * FROM model EXCEPT ALL SELECT * FROM \"to\") UNION ALL"
                                " (SELECT * FROM \"to\" EXCEPT ALL SELECT * FROM model);";

#define COUNTED(table) " (SELECT *, count(*) AS _copies FROM " table " GROUP BY ALL)"
static const char same_rows_by_counting[] =
    "CREATE MACRO check_same_rows(model, \"to\") AS TABLE"
    " (" COUNTED("model") " EXCEPT" COUNTED("\"to\"") ") UNION ALL"
                                                      " (" COUNTED("\"to\"") " EXCEPT" COUNTED(
                                                          "model") ");";

static il_macros *standard_checks(il_loading *loading, const il_dialect *dialect) {
    il_macros *macros = &loading->standard_checks[il_dialect_index(dialect)];
    if (macros->arena) return macros;
    *macros =
        (il_macros){loading->arena, il_map_new(loading->arena), loading->macros.variable, loading};
    char *text = il_format(loading->arena, "%s%s", standard,
                           dialect->phrases.lacks_except_all ? same_rows_by_counting : same_rows);
    const char quote = *il_sql_format(loading->arena, dialect, "%I", "to")->buf.text;
    for (char *at = strchr(text, '"'); at; at = strchr(at + 1, '"')) *at = quote;
    il_error err = {0};
    const il_status status = il_macros_define(
        macros, il_sql_from_source(loading->arena, dialect, text, strlen(text), (il_location){0}),
        &err);
    assert(status == IL_OK);
    return macros;
}

static void report_unknown(il_loading *loading, const il_value *type) {
    il_error *err =
        il_problem(&loading->problems, type->location, "unknown check \"%s\"", type->text);
    il_strings names = {0};
    for (const il_choice *choice = il_check_types; choice->name; choice++)
        if (choice->value < IL_CHECK_PYTHON) IL_PUSH(loading->arena, names, choice->name);
    const il_strings macros[] = {standard_checks(loading, &il_duckdb)->names,
                                 loading->macros.names};
    for (size_t i = 0; i < IL_COUNT(macros); i++)
        for (size_t j = 0; j < macros[i].count; j++)
            if (il_starts_with(macros[i].items[j], PREFIX))
                IL_PUSH(loading->arena, names, macros[i].items[j] + strlen(PREFIX));
    il_suggestion nearest = {.typed = type->text};
    for (size_t i = 0; i < names.count; i++) il_suggest(&nearest, names.items[i]);
    il_hint(err, "use one of: %s; or define the table macro " PREFIX "%s",
            il_join(loading->arena, names, ", "), type->text);
    il_hint_suggestion(err, &nearest);
}

static void append_column(il_sql *call, const char *name) {
    il_sql_append(call, "%I", il_folded(call->buf.arena, call->dialect, name));
}

/* Text stays text. {sql: ...} is an expression, and `per` always names columns. */
static void append_argument(il_sql *call, const char *key, const il_value *value) {
    const char *sql = il_get_string(value, "sql");
    if (sql) {
        il_sql_append(call, "%s\n", sql);
    } else if (value->kind == IL_LIST) {
        for (size_t i = 0; i < il_size(value); i++) {
            il_sql_append(call, i ? ", " : "(");
            append_argument(call, key, il_at(value, i));
        }
        il_sql_append(call, il_size(value) ? ")" : "(NULL)");
    } else if (value->text && il_equal(key, "per")) {
        append_column(call, value->text);
    } else {
        const char *number = value->kind == IL_INT || value->kind == IL_FLOAT
                                 ? il_number_spelling(call->buf.arena, value->text)
                                 : NULL;
        il_sql_append(call, number || value->kind == IL_BOOL ? "%s" : "%L",
                      number ? number : value->text);
    }
}

const il_sql *il_expand_check(il_loading *loading, const il_dialect *dialect, const il_value *keys,
                              const char *subject) {
    const char *name = il_format(loading->arena, PREFIX "%s", il_get_string(keys, "macro"));
    il_macros *macros = il_map_get(&loading->macros.by_name, name)
                            ? &loading->macros
                            : standard_checks(loading, dialect);
    if (!il_map_get(&macros->by_name, name)) {
        report_unknown(loading, il_get(keys, "macro"));
        return NULL;
    }
    il_sql *call = il_sql_format(loading->arena, dialect, "SELECT * FROM %I(%s",
                                 il_own_name(loading->arena, dialect, name), subject);
    const il_value *columns = il_get(keys, "column"), *arguments = il_get(keys, "arguments");
    for (size_t i = 0; i < il_size(columns); i++) {
        il_sql_append(call, ", ");
        append_column(call, il_text(il_at(columns, i)));
    }
    for (size_t i = 0; i < il_size(arguments); i++) {
        il_sql_append(call, ", %I := ", arguments->members.items[i].key);
        append_argument(call, arguments->members.items[i].key, il_at(arguments, i));
    }
    il_sql_append(call, ")");
    /* All of the call stands for the check's one place. */
    il_sql *placed = il_sql_new(loading->arena, dialect);
    il_sql_substitute(placed, call->buf.text,
                      il_sql_from_source(loading->arena, dialect, "?", 1, keys->location), 0);
    const il_sql *query = NULL;
    il_error err = {0};
    if (il_macros_expand_check(macros, placed, &query, &err) == IL_OK) return query;
    if (macros != &loading->macros) il_hint(&err, "docs/checks.md lists the keys of each type");
    il_problem_take(&loading->problems, keys->location, &err);
    return NULL;
}
