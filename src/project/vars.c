#include "project/vars.h"

#include <string.h>

#include "base/clock.h"
#include "base/yaml.h"
#include "project/config_keys.h"

/* The kind that YAML would give this text, written plain. */
static il_value_kind plain_kind(il_arena *arena, const char *text) {
    const char *number = il_number_spelling(arena, text);
    if (number) return il_number_kind(number);
    return il_equal_nocase(text, "true") || il_equal_nocase(text, "false") ? IL_BOOL : IL_STRING;
}

static il_value_kind kind_of(il_arena *arena, const il_value *value) {
    return value->plain ? plain_kind(arena, value->text) : value->kind;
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
    il_value *value = il_get(var, "value");
    if (!value || il_get(var, "unusable")) return;
    if (!il_get(var, "type"))
        il_put_string(
            var, "type",
            il_choice_name(il_var_types, (int)type_of_kind(kind_of(problems->arena, value))));
    il_var_type type = (il_var_type)il_get_choice(var, "type", il_var_types);
    const char *text = canonical(problems->arena, type, value->text);
    if (text)
        value->text = text;
    else
        il_problem(problems, value->location, "the variable \"%s\" takes %s, not \"%s\"", name,
                   wanted[type], value->text);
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

const char *il_var_literal(il_arena *arena, const il_dialect *dialect, const il_value *var) {
    const char *text = il_get_string(var, "value"), *format = *text == '-' ? "(%s)" : "%s";
    switch (il_get_choice(var, "type", il_var_types)) {
    case IL_VAR_STRING: format = "%L"; break;
    case IL_VAR_DATE: format = "CAST(%L AS DATE)"; break;
    case IL_VAR_TIMESTAMP: format = "CAST(%L AS TIMESTAMP)"; break;
    default: break;
    }
    return il_sql_format(arena, dialect, format, text)->buf.text;
}
