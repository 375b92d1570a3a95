#include "project/vars.h"

#include <string.h>

#include "base/clock.h"
#include "base/yaml.h"
#include "project/config_keys.h"
#include "sql/phrases.h"

/* The kind that YAML would give this text, written plain. */
static il_value_kind plain_kind(il_arena *arena, const char *text) {
    const char *number = il_number_spelling(arena, text);
    if (number) return il_number_kind(number);
    return il_equal_nocase(text, "true") || il_equal_nocase(text, "false") ? IL_BOOL : IL_STRING;
}

static il_value_kind kind_of(il_arena *arena, const il_value *value) {
    return value->plain ? plain_kind(arena, value->text) : value->kind;
}

/* Of one value, or the one kind that fits all of a list's. */
static il_value_kind common_kind(il_arena *arena, const il_value *value) {
    if (value->text) return kind_of(arena, value);
    il_value_kind common = IL_NULL;
    for (size_t i = 0; i < il_size(value); i++) {
        const il_value_kind kind = kind_of(arena, il_at(value, i));
        const bool numbers =
            (kind == IL_INT || kind == IL_FLOAT) && (common == IL_INT || common == IL_FLOAT);
        common = !i || kind == common ? kind : numbers ? IL_FLOAT : IL_STRING;
    }
    return common;
}

static il_var_type type_of_kind(il_value_kind kind) {
    if (kind == IL_BOOL) return IL_VAR_BOOL;
    if (kind == IL_INT) return IL_VAR_INT;
    return kind == IL_FLOAT ? IL_VAR_FLOAT : IL_VAR_STRING;
}

/* The value in its one spelling, or NULL if it is not of that type. */
static const char *canonical(il_arena *arena, il_var_type type, const char *text) {
    static const il_choice truths[] = {{"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0},
                                       {"1", 1},    {"0", 0},     {0}};
    int64_t instant = 0;
    if (type == IL_VAR_STRING) return text;
    if (type == IL_VAR_BOOL) {
        const il_choice *truth = il_choice_find(truths, text);
        return truth ? il_choice_name(truths, truth->value) : NULL;
    }
    if (type == IL_VAR_INT || type == IL_VAR_FLOAT) {
        il_value_kind kind = plain_kind(arena, text);
        text = il_number_spelling(arena, text);
        if (kind == IL_INT) return type == IL_VAR_INT ? text : il_format(arena, "%s.0", text);
        return kind == IL_FLOAT && type == IL_VAR_FLOAT ? text : NULL;
    }
    if (!il_time_parse(text, &instant) || (type == IL_VAR_DATE && instant % IL_DAY)) return NULL;
    char *spelled = il_time_format(arena, instant);
    *strchr(spelled, 'Z') = '\0';
    *strchr(spelled, 'T') = type == IL_VAR_DATE ? '\0' : ' ';
    return spelled;
}

static void settle(il_problems *problems, const char *name, il_value *var) {
    static const char *const wanted[] = {
        [IL_VAR_INT] = "a whole number",
        [IL_VAR_FLOAT] = "a number such as 0.25",
        [IL_VAR_BOOL] = "true or false",
        [IL_VAR_DATE] = "a date such as 2026-01-31",
        [IL_VAR_TIMESTAMP] = "a time such as 2026-01-31 12:00:00",
    };
    il_value *given = il_get(var, "value");
    if (!given || il_get(var, "unusable")) return;
    if (!il_get(var, "type"))
        il_put_string(
            var, "type",
            il_choice_name(il_var_types, (int)type_of_kind(common_kind(problems->arena, given))));
    const il_var_type type = (il_var_type)il_get_choice(var, "type", il_var_types);
    for (size_t i = 0; i < (given->text ? 1 : il_size(given)); i++) {
        il_value *value = given->text ? given : il_at(given, i);
        const char *text = value->text ? canonical(problems->arena, type, value->text) : NULL;
        if (text)
            value->text = text;
        else if (!value->text)
            il_problem(problems, given->location, "the list \"%s\" cannot hold null", name);
        else
            il_problem(problems, value->location, "the variable \"%s\" takes %s, not \"%s\"", name,
                       wanted[type], value->text);
    }
}

/* eu,us or [eu, us]. Its items are text if the declared ones are. */
static il_value *list_override(il_problems *problems, const il_value *declared, const char *text) {
    const char *yaml = *text == '[' ? text : il_format(problems->arena, "[%s]", text);
    il_value *list = NULL;
    il_error err = {0};
    if (il_yaml_parse(problems->arena, yaml, strlen(yaml), (il_location){0}, &list, &err) !=
        IL_OK) {
        il_error_prefix(&err, "--var takes a list as a,b or [a, b]");
        il_problem_take(problems, (il_location){0}, &err);
        return NULL;
    }
    list = il_validate(problems, &(il_key){.shape = IL_SHAPE_SCALARS}, "--var", list);
    for (size_t i = 0; common_kind(problems->arena, declared) == IL_STRING && i < il_size(list);
         i++) {
        il_at(list, i)->plain = false;
        il_at(list, i)->kind = IL_STRING;
    }
    return list;
}

static void override(il_problems *problems, il_value *vars, const char *assignment) {
    il_arena *arena = problems->arena;
    const char *name = il_strndup(arena, assignment, strcspn(assignment, "="));
    if (!*name || !assignment[strlen(name)]) {
        il_problem(problems, (il_location){0}, "--var takes NAME=VALUE, not \"%s\"", assignment);
        return;
    }
    const char *text = assignment + strlen(name) + 1;
    il_value_kind kind = plain_kind(arena, text);
    il_value *var = il_object(arena);
    size_t index = 0;
    while (index < il_size(vars) && !il_equal_nocase(vars->members.items[index].key, name)) index++;
    const il_value *old = il_at(vars, index), *old_value = il_get(old, "value");
    if (old_value && old_value->kind == IL_LIST) {
        il_value *list = list_override(problems, old_value, text);
        if (list) il_replace((il_value *)old, "value", list);
        return;
    }
    if (!old || il_get(old, "undeclared")) {
        il_put_string(var, "undeclared", text);
    } else if (il_get(old, "type")) {
        il_put(var, "type", il_get(old, "type"));
    } else if (old_value && !(kind_of(arena, old_value) == IL_INT && kind == IL_FLOAT)) {
        kind = kind_of(arena, old_value);
    }
    il_put(var, "value", il_scalar(arena, kind, text));
    il_replace(vars, old ? vars->members.items[index].key : name, var);
}

void il_vars_settle(il_problems *problems, il_value *vars, il_strings overrides) {
    for (size_t i = 0; i < overrides.count; i++) override(problems, vars, overrides.items[i]);
    for (size_t i = 0; i < il_size(vars); i++)
        settle(problems, vars->members.items[i].key, il_at(vars, i));
}

static void append_literal(il_sql *out, il_var_type type, const char *text) {
    const char *format = *text == '-' ? "(%s)" : "%s";
    if (type == IL_VAR_TIMESTAMP && out->dialect->phrases.time_spelling) {
        il_sql_append(out, "%Q",
                      il_phrase_parsed(il_sql_format(out->buf.arena, out->dialect, "%L", text),
                                       out->dialect->phrases.timestamp_type));
        return;
    }
    switch (type) {
    case IL_VAR_STRING: format = "%L"; break;
    case IL_VAR_DATE: format = "CAST(%L AS DATE)"; break;
    case IL_VAR_TIMESTAMP: format = "CAST(%L AS TIMESTAMP)"; break;
    default: break;
    }
    il_sql_append(out, format, text);
}

const char *il_var_literal(il_arena *arena, const il_dialect *dialect, const il_value *var,
                           il_var_place place) {
    static const char *const examples[] = {
        [IL_VAR_STRING] = "",   [IL_VAR_INT] = "0",           [IL_VAR_FLOAT] = "0.0",
        [IL_VAR_BOOL] = "true", [IL_VAR_DATE] = "1970-01-01", [IL_VAR_TIMESTAMP] = "1970-01-01"};
    const il_var_type type = (il_var_type)il_get_choice(var, "type", il_var_types);
    const il_value *value = il_get(var, "value");
    il_sql *items = il_sql_new(arena, dialect);
    if (value->text) {
        append_literal(items, type, value->text);
        return items->buf.text;
    }
    for (size_t i = 0; i < il_size(value); i++) {
        il_sql_append(items, i ? ", " : "");
        append_literal(items, type, il_text(il_at(value, i)));
    }
    if (place == IL_AS_VALUE)
        return il_sql_format(arena, dialect, dialect->phrases.list, items)->buf.text;
    /* IN () is no SQL, and NOT IN (NULL) would drop every row. */
    if (!il_size(value)) {
        il_sql_append(items, "SELECT ");
        append_literal(items, type, examples[type]);
        il_sql_append(items, " WHERE false");
    }
    return il_format(arena, place == IL_AFTER_IN ? "(%s)" : "%s", items->buf.text);
}
