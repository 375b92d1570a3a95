#include "project/compile.h"

#include <stdlib.h>

#include "project/sealing.h"
#include "project/seed.h"

typedef struct compilation {
    const il_compiler *compiler;
    il_map tables; /* by model: its table, or the name of its CTE */
    il_models inlined;
} compilation;

static il_status prepare_query(const il_compiler *compiler, const il_model *model, il_error *err) {
    if (model->language == IL_LANGUAGE_SEED)
        return il_seed_write_copy(il_host_root(compiler->host), model->definition, err);
    if (model->query.parsed) return IL_OK;
    return il_fail_at(err, IL_EDEFINITION, model->location,
                      "\"%s\" is a Python model, so it has no SQL", model->name);
}

static il_status resolve_targets(compilation *state, const il_linked_query *query, il_error *err) {
    const il_compiler *compiler = state->compiler;
    for (size_t i = 0; i < query->parsed->references.count; i++) {
        const il_model *model = query->targets[i];
        if (!model || il_map_get(&state->tables, model->name)) continue;
        il_table *table = IL_NEW(compiler->arena, il_table);
        IL_TRY(compiler->resolve(compiler->context, model, table, err));
        il_map_put(&state->tables, model->name, table);
        if (table->name || il_is_source_table(model))
            continue; /* which keeps the name that it has */
        IL_TRY(prepare_query(compiler, model, err));
        IL_PUSH(compiler->arena, state->inlined, model);
        /* The number comes first, as an engine may cut a long name short. */
        *table = (il_table){.name = il_format(compiler->arena, "interlace__%zu_%s",
                                              state->inlined.count, model->table)};
    }
    return IL_OK;
}

static const il_table *tables_of(const compilation *state, const il_linked_query *query) {
    const size_t count = query->parsed->references.count;
    il_table *tables = IL_NEW_ARRAY(state->compiler->arena, il_table, count);
    for (size_t i = 0; i < count; i++)
        if (query->targets[i])
            tables[i] = *(const il_table *)il_map_get(&state->tables, query->targets[i]->name);
    return tables;
}

static il_status translate(const il_compiler *compiler, const char *from, const il_sql *text,
                           il_query **translated, il_error *err) {
    il_value *request = il_object(compiler->arena), *reply = NULL;
    il_put_string(request, "sql", text->buf.text);
    il_put_string(request, "from", from);
    il_put_string(request, "to", compiler->engine->dialect->name);
    if (il_host_call(compiler->host, compiler->arena, "transpile", request, NULL, &reply, err) !=
        IL_OK)
        return il_sql_blame(text, 0, err);
    il_sql *sql = il_sql_new(compiler->arena, compiler->engine->dialect);
    il_sql_substitute(sql, il_get_string(reply, "sql"), text, 0);
    return il_query_parse(compiler->arena, sql, translated, err);
}

/* References are replaced before translation, so that the engine reads what the graph says. */
static il_status render(const compilation *state, const il_linked_query *query, const char *dialect,
                        const il_cte *ctes, size_t cte_count, il_sql **sql, il_error *err) {
    const il_compiler *compiler = state->compiler;
    const il_query *parsed = query->parsed;
    const il_table *tables = tables_of(state, query);
    IL_TRY(il_require_unsealed(parsed->text->buf.text, err));
    if (!dialect) dialect = parsed->text->dialect->name;
    if (!il_equal(dialect, compiler->engine->dialect->name)) {
        il_sql *foreign = il_sql_new(compiler->arena, parsed->text->dialect);
        il_query *translated = NULL;
        il_query_rewrite(foreign, parsed, compiler->engine->catalog, tables, NULL, 0);
        const il_status status = translate(compiler, dialect, foreign, &translated, err);
        if (!translated) return status;
        parsed = translated;
        tables = IL_NEW_ARRAY(compiler->arena, il_table, parsed->references.count);
    }
    *sql = il_sql_new(compiler->arena, compiler->engine->dialect);
    il_query_rewrite(*sql, parsed, compiler->engine->catalog, tables, ctes, cte_count);
    return IL_OK;
}

static int by_index(const void *left, const void *right) {
    const size_t first = (*(const il_model *const *)left)->index;
    const size_t second = (*(const il_model *const *)right)->index;
    return (first > second) - (first < second);
}

static il_status compile(const il_compiler *compiler, const il_linked_query *query,
                         const char *dialect, il_sql **sql, il_error *err) {
    compilation state = {compiler, il_map_new(compiler->arena)};
    IL_TRY(resolve_targets(&state, query, err));
    for (size_t i = 0; i < state.inlined.count; i++)
        IL_TRY(resolve_targets(&state, &state.inlined.items[i]->query, err));
    const il_models inlined = state.inlined;
    if (inlined.count) qsort((void *)inlined.items, inlined.count, sizeof(il_model *), by_index);
    il_cte *ctes = IL_NEW_ARRAY(compiler->arena, il_cte, inlined.count);
    for (size_t i = 0; i < inlined.count; i++) {
        const il_model *model = inlined.items[i];
        il_sql *body = NULL;
        IL_TRY(render(&state, &model->query, model->dialect, NULL, 0, &body, err));
        ctes[i] = (il_cte){((const il_table *)il_map_get(&state.tables, model->name))->name, body};
    }
    return render(&state, query, dialect, ctes, inlined.count, sql, err);
}

il_status il_compile_query(const il_compiler *compiler, const il_linked_query *query, il_sql **sql,
                           il_error *err) {
    return compile(compiler, query, NULL, sql, err);
}

il_status il_compile_model(const il_compiler *compiler, const il_model *model, il_sql **sql,
                           il_error *err) {
    IL_TRY(prepare_query(compiler, model, err));
    if (model->language != IL_LANGUAGE_SEED)
        return compile(compiler, &model->query, model->dialect, sql, err);
    *sql = il_sql_format(compiler->arena, &il_duckdb, "%Q", model->query.parsed->text);
    return IL_OK;
}

il_status il_compile_read(const il_compiler *compiler, const il_model *model, il_sql **sql,
                          il_error *err) {
    il_table table = {0};
    IL_TRY(compiler->resolve(compiler->context, model, &table, err));
    if (!table.name) return il_compile_model(compiler, model, sql, err);
    *sql = il_sql_format(compiler->arena, compiler->engine->dialect, "SELECT * FROM %T", &table);
    return IL_OK;
}
