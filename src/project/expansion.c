/* The project's macros and variables, as the expander needs them. */
#include "base/suggest.h"
#include "project/discover.h"
#include "project/loading.h"
#include "project/vars.h"

static il_status find_variable(void *context, const char *name, il_var_default fallback,
                               il_var_place place, const il_dialect *dialect, const char **literal,
                               il_error *err) {
    il_loading *loading = context;
    const il_value *vars = loading->config->vars, *var = il_map_get(&loading->vars, name);
    if (!il_map_get(&loading->used_vars, name))
        il_map_put(&loading->used_vars, il_strdup(loading->arena, name), vars);
    const char *unusable = il_get_string(var, "unusable");
    if (unusable) return il_fail(err, IL_EDEFINITION, "the variable \"%s\": %s", name, unusable);
    if (loading->hides_secrets && il_get(var, "secret"))
        return il_fail(err, IL_EREFUSED,
                       "the variable \"%s\" is a secret, which this query may not read", name);
    const char *as_typed = il_get_string(var, "undeclared");
    if (as_typed && fallback == IL_TEXT_DEFAULT)
        *literal = il_sql_format(loading->arena, dialect, "%L", as_typed)->buf.text;
    else if (var)
        *literal = il_var_literal(loading->arena, dialect, var, place);
    if (var || fallback != IL_NO_DEFAULT) return IL_OK;
    il_error_set(err, IL_EDEFINITION, (il_location){0}, "unknown variable \"%s\"", name);
    il_hint(err, "add it under \"vars\" in " IL_CONFIG_FILE ", or pass --var %s=VALUE", name);
    il_suggestion nearest = {.typed = name};
    for (size_t i = 0; i < il_size(vars) && !il_problems_full(&loading->problems); i++)
        il_suggest(&nearest, vars->members.items[i].key);
    return il_hint_suggestion(err, &nearest);
}

void il_read_macros(il_loading *loading) {
    il_arena *arena = loading->arena;
    const il_config *config = loading->config;
    loading->macros = (il_macros){arena, il_map_new(arena), find_variable, loading};
    loading->vars = loading->used_vars = il_map_new(arena);
    for (size_t i = 0; i < il_size(config->vars); i++)
        il_map_put(&loading->vars, config->vars->members.items[i].key, il_at(config->vars, i));
    const il_found_files files = il_discover(&loading->problems, config, config->macro_paths,
                                             (const char *const[]){"sql", NULL});
    for (size_t i = 0; i < files.count; i++) {
        const il_location start = {files.items[i].path, 1, 1};
        char *text = NULL;
        size_t length = 0;
        il_error err = {0};
        if (il_config_read_file(arena, config, start.file, &text, &length, &err) != IL_OK ||
            il_macros_define(&loading->macros,
                             il_sql_from_source(arena, &il_duckdb, text, length, start),
                             &err) != IL_OK)
            il_problem_take(&loading->problems, start, &err);
    }
}

const il_sql *il_expand(il_loading *loading, const il_sql *text, bool is_expression) {
    il_error err = {0};
    if (!loading->macros.variable ||
        il_macros_expand(&loading->macros, text, is_expression, &text, &err) == IL_OK)
        return text;
    il_problem_take(&loading->problems, loading->problems.fallback, &err);
    return NULL;
}

void il_refuse_unused_overrides(il_loading *loading) {
    const il_value *vars = loading->config->files_at ? NULL : loading->config->vars;
    loading->problems.fallback = (il_location){0};
    for (size_t i = 0; i < il_size(vars); i++) {
        il_suggestion nearest = {.typed = vars->members.items[i].key};
        if (!il_get(il_at(vars, i), "undeclared") || il_map_get(&loading->used_vars, nearest.typed))
            continue;
        for (size_t j = 0; j < il_size(vars); j++)
            if (j != i) il_suggest(&nearest, vars->members.items[j].key);
        il_hint_suggestion(il_problem(&loading->problems, (il_location){0},
                                      "--var %s: no such variable is declared or used",
                                      nearest.typed),
                           &nearest);
    }
}

il_status il_expand_alone(il_arena *arena, const il_config *config, bool hides_secrets,
                          const il_sql **text, il_error *err) {
    il_loading *loading = IL_NEW(arena, il_loading);
    *loading = il_loading_new(arena, config);
    loading->hides_secrets = hides_secrets;
    il_read_macros(loading);
    il_error broken = {0}; /* a fault in a macro's file must not keep anyone from looking at data */
    il_problems_finish(&loading->problems, &broken);
    il_error_clear(&broken);
    return il_macros_expand(&loading->macros, *text, false, text, err);
}
