/* Turns a model's validated checks and contract into their final form. */
#include <string.h>

#include "project/loading.h"
#include "project/model_keys.h"
#include "project/table_keys.h"
#include "sql/token.h"
#include <stdlib.h>

static il_sql *text_of(il_loading *loading, const il_model *model, const il_value *value) {
    return il_sql_from_source(loading->arena, model->engine->dialect, value->text,
                              strlen(value->text), value->location);
}

static const char *own_name(il_loading *loading, const il_model *model) {
    const il_table table = il_is_source_table(model)
                               ? model->source_table
                               : (il_table){NULL, model->schema, model->table};
    return il_sql_format(loading->arena, model->engine->dialect, "%T", &table)->buf.text;
}

/* {table} becomes the model's own name, which then links as any reference does. */
static il_sql *name_own_table(il_loading *loading, const char *name, const il_sql *text) {
    static const char placeholder[] = "{table}";
    il_sql *named = il_sql_new(loading->arena, text->dialect);
    size_t copied = 0;
    for (il_token token = il_token_next(text, 0); token.kind != IL_TOKEN_END;
         token = il_token_next(text, token.end)) {
        if (token.kind != IL_TOKEN_OPEN ||
            !il_starts_with(text->buf.text + token.start, placeholder))
            continue;
        il_sql_copy(named, text, copied, token.start);
        il_sql_substitute(named, name, text, token.start);
        copied = token.start + strlen(placeholder);
    }
    il_sql_copy(named, text, copied, text->buf.length);
    return named;
}

/* Each text is put back expanded, so that a stored definition needs no macros. */
static const il_sql *expanded(il_loading *loading, const il_model *model, const char *subject,
                              il_value *value, bool is_expression) {
    const il_sql *text = il_expand(
        loading, name_own_table(loading, subject, text_of(loading, model, value)), is_expression);
    if (text) value->text = text->buf.text;
    return text;
}

static void settle_filter(il_loading *loading, const il_model *model, il_check *check,
                          il_value *where) {
    const char *own = own_name(loading, model);
    const il_sql *text = where ? expanded(loading, model, own, where, true) : NULL;
    if (text)
        check->filter.parsed =
            il_parse_query(loading, il_sql_format(loading->arena, text->dialect,
                                                  "SELECT * FROM %s WHERE (%Q\n)", own, text));
}

static void settle_expression(il_loading *loading, const il_model *model, il_check *check,
                              il_value *value) {
    const char *own = own_name(loading, model);
    check->expression = expanded(loading, model, own, value, true);
    if (!check->expression) return;
    il_sql *query = check->filter.parsed ? il_sql_format(loading->arena, model->engine->dialect,
                                                         "%Q AND", check->filter.parsed->text)
                                         : il_sql_format(loading->arena, model->engine->dialect,
                                                         "SELECT * FROM %s WHERE", own);
    il_sql_append(query, " NOT (%Q\n)", check->expression);
    check->query.parsed = il_parse_query(loading, query);
}

/* Under `where`, the query reads a CTE of the rows that are left. */
static void settle_query(il_loading *loading, const il_model *model, il_check *check,
                         il_value *keys) {
    static const char remaining[] = "interlace__checked";
    const bool is_stored = model->definition->links,
               is_filtered = check->filter.parsed && !is_stored;
    const char *subject = is_filtered ? remaining : own_name(loading, model);
    const il_sql *text = check->macro && !is_stored
                             ? il_expand_check(loading, model->engine->dialect, keys, subject)
                             : expanded(loading, model, subject, il_get(keys, "query"), false);
    const il_query *parsed = text ? il_parse_query(loading, text) : NULL;
    if (parsed && is_filtered) {
        if (!strstr(text->buf.text, remaining))
            il_problem(&loading->problems, il_get_location(keys, "where"),
                       "\"where\" needs a query that reads {table}");
        il_sql *whole = il_sql_new(loading->arena, text->dialect);
        il_query_rewrite(whole, parsed, NULL, NULL,
                         &(il_cte){remaining, check->filter.parsed->text}, 1);
        parsed = il_parse_query(loading, text = whole);
    }
    check->query.parsed = parsed;
    if (parsed) il_replace(keys, "query", il_string(loading->arena, text->buf.text));
}

static void settle_allowance(il_check *check, const char *allow) {
    if (allow && !il_parse_int(allow, &check->allowed_rows)) {
        check->allowed_rows = 0;
        check->allowed_percent = strtod(allow, NULL);
    }
}

static il_check declared_check(il_loading *loading, const il_model *model, const il_value *keys) {
    il_check check = {
        .type = (il_check_type)il_get_choice(keys, "type", il_check_types),
        .severity = (il_severity)il_get_choice(keys, "severity", il_severities),
        .name = il_get_string(keys, "name"),
        .location = keys->location,
        .columns = il_get_strings(loading->arena, keys, "column"),
        .values = il_get(keys, "values"),
        .min = il_get(keys, "min"),
        .max = il_get(keys, "max"),
        .regex = il_get_string(keys, "regex"),
        .max_age = il_get_duration(keys, "max_age"),
        .field = il_get_string(keys, "field"),
        .macro = il_get_string(keys, "macro"),
    };
    if (!check.name)
        check.name =
            il_format(loading->arena, "%s%s%s", il_check_label(&check),
                      check.columns.count ? "_" : "", il_join(loading->arena, check.columns, "_"));
    const char *parent = il_get_string(keys, "to");
    if (parent && !il_parse_table(loading->arena, parent, &check.to_table))
        check.to_table = (il_table){.name = parent};
    settle_allowance(&check, il_get_string(keys, "allow"));
    settle_filter(loading, model, &check, il_get(keys, "where"));
    if (check.type == IL_CHECK_EXPRESSION)
        settle_expression(loading, model, &check, il_get(keys, "expression"));
    if (check.type == IL_CHECK_SQL || check.macro)
        settle_query(loading, model, &check, (il_value *)keys);
    return check;
}

static il_check python_check(il_loading *loading, const il_model *model, const il_value *entry) {
    il_check check = {
        .type = IL_CHECK_PYTHON,
        .name = il_get_string(entry, "name"),
        .location = {il_get_string(entry, "file"), (int)il_get_int(entry, "line", 0)},
        .function = il_get_string(entry, "function"),
    };
    il_value *allow = il_get(entry, "allow"), *where = il_get(entry, "where");
    if (allow) allow->location = check.location;
    if (where) where->location = check.location;
    if (allow && il_validate(&loading->problems, &il_allow_key, "allow", allow))
        settle_allowance(&check, allow->text);
    settle_filter(loading, model, &check, il_text(where) ? where : NULL);
    il_value *severity = il_get(entry, "severity");
    if (!severity) return check;
    severity->location = check.location;
    il_validate(&loading->problems, &il_severity_key, "severity", severity);
    check.severity = (il_severity)il_get_choice(entry, "severity", il_severities);
    return check;
}

static void number_repeated_names(il_arena *arena, il_model *model) {
    il_map uses = il_map_new(arena);
    for (size_t i = 0; i < model->checks.count; i++) {
        il_check *check = &model->checks.items[i];
        const char *given = check->name;
        size_t *repeats = il_map_get(&uses, given);
        while (repeats && il_map_get(&uses, check->name))
            check->name = il_format(arena, "%s_%zu", given, 1 + ++*repeats);
        il_map_put(&uses, check->name, IL_NEW(arena, size_t));
    }
}

void il_settle_checks(il_loading *loading, il_model *model, const il_definition *definition) {
    il_arena *arena = loading->arena;
    const il_value *columns = il_get(definition->keys, "columns");
    IL_RESERVE(arena, model->columns, il_size(columns));
    for (size_t i = 0; i < il_size(columns); i++) {
        const il_member *column = &columns->members.items[i];
        IL_PUSH(arena, model->columns, {column->key, column->value->text, column->value->location});
    }
    const il_value *checks = il_get(definition->keys, "checks");
    for (size_t i = 0; i < il_size(checks); i++)
        IL_PUSH(arena, model->checks, declared_check(loading, model, il_at(checks, i)));
    const il_value *implied = il_settle_table_keys(&loading->problems, model, definition->keys);
    for (size_t i = 0; i < il_size(implied); i++)
        IL_PUSH(arena, model->checks, declared_check(loading, model, il_at(implied, i)));
    for (size_t i = 0; i < definition->python_checks.count; i++)
        IL_PUSH(arena, model->checks,
                python_check(loading, model, definition->python_checks.items[i]));
    if (model->checks.count > 1) number_repeated_names(arena, model);
}
