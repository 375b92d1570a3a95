/* The input is a selector, a macro file and two model files, with a line of = between them. */
#include <assert.h>
#include <string.h>

#include "fuzz.h"
#include "project/compile.h"
#include "project/loading.h"
#include "project/selector.h"

static const char *next_part(il_arena *arena, const char **text) {
    const char *end = strstr(*text, "\n=\n"), *start = *text;
    *text = end ? end + strlen("\n=\n") : "select 1";
    return end ? il_strndup(arena, start, (size_t)(end - start)) : start;
}

static il_status variable(void *context, const char *name, il_var_default fallback,
                          il_var_place place, const il_dialect *dialect, const char **literal,
                          il_error *err) {
    (void)context, (void)name, (void)place, (void)dialect, (void)err;
    *literal = fallback != IL_NO_DEFAULT ? NULL : "'value'";
    return IL_OK;
}

static il_status inline_all(void *context, const il_model *model, il_table *table, il_error *err) {
    (void)context, (void)model, (void)table, (void)err;
    return IL_OK;
}

static void add_model(il_loading *loading, const char *name, const char *source) {
    il_definition *definition = IL_NEW(loading->arena, il_definition);
    *definition = (il_definition){name, {name, 1}, .source = source};
    il_split_header(loading, definition);
    definition->faulty = loading->problems.count;
    il_add_model(loading, definition);
    il_parse_models(loading);
}

/* What loads can be stored, and comes back with the same fingerprint and upstreams. */
static void use(il_arena *arena, const il_project *project, const char *selector) {
    il_error err = {0};
    bool *selected = NULL;
    il_select_models(arena, project, (il_strings){&selector, 1}, (il_strings){0}, NULL, &selected,
                     &err);
    const il_compiler compiler = {arena, project->config->default_engine, NULL, inline_all};
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        il_sql *sql = NULL;
        il_compile_model(&compiler, model, &sql, &err);
        const char *stored = il_model_definition(arena, project->config, model);
        il_project *overlaid = NULL;
        il_project_overlay(arena, project, (il_strings){&stored, 1}, &overlaid, &err);
        assert(overlaid);
        const il_model *again = il_project_model(overlaid, model->name);
        assert(il_equal(again->fingerprint, model->fingerprint));
        assert(again->checks.count == model->checks.count);
    }
    il_error_clear(&err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    il_engine_config engine = {"default", .dialect = &il_duckdb, .catalog = "warehouse"};
    il_config config = {.default_engine = &engine};
    IL_PUSH(arena, config.engines, &engine);
    /* A file that is not UTF-8 never gets this far. */
    char *ascii = il_strndup(arena, (const char *)data, size);
    for (size_t i = 0; i < size; i++) ascii[i] &= 0x7F;
    const char *text = ascii, *selector = next_part(arena, &text),
               *macros = next_part(arena, &text);
    il_loading loading = il_loading_new(arena, &config);
    loading.macros = (il_macros){arena, il_map_new(arena), variable};
    il_error err = {0};
    il_macros_define(
        &loading.macros,
        il_sql_from_source(arena, &il_duckdb, macros, strlen(macros), (il_location){"m"}), &err);
    add_model(&loading, "a", next_part(arena, &text));
    add_model(&loading, "raw.b", next_part(arena, &text));
    for (size_t i = 0; i < loading.project->models.count; i++)
        il_link_model(&loading, (il_model *)loading.project->models.items[i]);
    il_project *project = NULL;
    if (il_loading_finish(&loading, &project, &err) == IL_OK) use(arena, project, selector);
    il_error_clear(&err);
    il_arena_free(arena);
    return 0;
}
