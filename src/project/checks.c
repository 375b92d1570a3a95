/* Turns a model's validated checks and contract into their final form. */
#include <string.h>

#include "project/loading.h"
#include "project/model_keys.h"
#include "project/table_keys.h"
#include "sql/token.h"

static il_sql *text_of(il_loading *loading, const il_model *model, const il_value *value) {
    return il_sql_from_source(loading->arena, model->engine->dialect, value->text,
                              strlen(value->text), value->location);
}

static const char *own_name(il_loading *loading, const il_model *model) {
    const il_table table = {NULL, model->schema, model->table};
    return il_sql_format(loading->arena, model->engine->dialect, "%T", &table)->buf.text;
}

/* {table} becomes the model's own name, which then links as any reference does. */
static il_sql *name_own_table(il_loading *loading, const il_model *model, const il_sql *text) {
    static const char placeholder[] = "{table}";
    il_sql *named = il_sql_new(loading->arena, text->dialect);
    size_t copied = 0;
    for (il_token token = il_token_next(text, 0); token.kind != IL_TOKEN_END;
         token = il_token_next(text, token.end)) {
        if (token.kind != IL_TOKEN_OPEN ||
            !il_starts_with(text->buf.text + token.start, placeholder))
            continue;
        il_sql_copy(named, text, copied, token.start);
        il_sql_substitute(named, own_name(loading, model), text, token.start);
        copied = token.start + strlen(placeholder);
    }
    il_sql_copy(named, text, copied, text->buf.length);
    return named;
}

static void settle_sql(il_loading *loading, const il_model *model, il_check *check,
                       il_value *value) {
    const il_sql *text = name_own_table(loading, model, text_of(loading, model, value));
    text = il_expand(loading, text, check->type == IL_CHECK_EXPRESSION);
    if (!text) return;
    value->text = text->buf.text; /* so that a stored definition needs no macros */
    if (check->type == IL_CHECK_EXPRESSION) {
        check->expression = text;
        text = il_sql_format(loading->arena, text->dialect, "SELECT * FROM %s WHERE NOT (%Q\n)",
                             own_name(loading, model), text);
    }
    check->query.parsed = il_parse_query(loading, text);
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
    };
    if (!check.name)
        check.name =
            il_format(loading->arena, "%s%s%s", il_check_type_name(check.type),
                      check.columns.count ? "_" : "", il_join(loading->arena, check.columns, "_"));
    const char *parent = il_get_string(keys, "to");
    if (parent && !il_parse_table(loading->arena, parent, &check.to_table))
        check.to_table = (il_table){.name = parent};
    il_value *sql = il_get(keys, check.type == IL_CHECK_SQL ? "query" : "expression");
    if (sql) settle_sql(loading, model, &check, sql);
    return check;
}

static il_check python_check(il_loading *loading, const il_value *entry) {
    il_check check = {
        .type = IL_CHECK_PYTHON,
        .name = il_get_string(entry, "name"),
        .location = {il_get_string(entry, "file"), (int)il_get_int(entry, "line", 0)},
        .function = il_get_string(entry, "function"),
    };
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
        IL_PUSH(arena, model->checks, python_check(loading, definition->python_checks.items[i]));
    if (model->checks.count > 1) number_repeated_names(arena, model);
}
