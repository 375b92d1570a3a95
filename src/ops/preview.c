#include "ops/preview.h"

#include "engine/arrow.h"
#include "engine/catalog.h"
#include "exec/rehearsal.h"

/* One engine, with the temporary tables that stand for models there. */
typedef struct site {
    il_preview *preview;
    const il_engine_config *engine;
    il_connection *connection;
    il_map tables;
} site;

struct il_preview {
    il_call *call;
    const il_plan *plan;
    il_engines *writable; /* a read-only session on a server could make no temporary table */
    site *sites;          /* by engine index */
    /* Python reads its inputs on connections of its own, which would see no temporary table. */
    il_engine_config memory_engine;
    il_engines *memory_engines;
    site memory;
};

il_preview *il_preview_open(il_call *call, const il_plan *plan) {
    il_preview *preview = IL_NEW(call->arena, il_preview);
    *preview = (il_preview){call,
                            plan,
                            il_engines_open(call->config, call->host, IL_READ_WRITE),
                            IL_NEW_ARRAY(call->arena, site, call->config->engines.count),
                            il_scratch_engine(call->config),
                            il_engines_open(NULL, call->host, IL_READ_WRITE)};
    preview->memory = (site){preview, &preview->memory_engine, .tables = il_map_new(call->arena)};
    for (size_t i = 0; i < call->config->engines.count; i++)
        preview->sites[i] =
            (site){preview, call->config->engines.items[i], .tables = il_map_new(call->arena)};
    return preview;
}

void il_preview_close(il_preview *preview) {
    for (size_t i = 0; i < preview->call->config->engines.count; i++)
        il_disconnect(preview->sites[i].connection);
    il_disconnect(preview->memory.connection);
    il_engines_close(preview->writable);
    il_engines_close(preview->memory_engines);
}

static il_status reach(site *at, il_error *err) {
    const il_preview *preview = at->preview;
    il_engines *engines =
        at->engine->dialect->is_embedded ? preview->call->engines : preview->writable;
    if (at == &preview->memory) engines = preview->memory_engines;
    return at->connection
               ? IL_OK
               : il_connect(engines, at->engine, preview->call->cancel, &at->connection, err);
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err);

static il_compiler compiler_for(site *at) {
    const il_call *call = at->preview->call;
    return (il_compiler){call->arena, at->engine, call->host, resolve, at};
}

static il_table new_table(const site *at) {
    const il_table table = il_scratch_table(at->connection, at->preview->call->arena);
    return at == &at->preview->memory ? (il_table){.name = table.name} : table;
}

static site *evaluated_at(il_preview *preview, const il_model *model) {
    return model->language == IL_LANGUAGE_SQL ? &preview->sites[model->engine->index]
                                              : &preview->memory;
}

static il_status evaluate(site *at, const il_model *model, il_table *table, il_error *err) {
    IL_TRY(reach(at, err));
    *table = new_table(at);
    const il_rehearsal rehearsal = {
        compiler_for(at),          at->connection, at->preview->memory_engines,
        at->preview->call->cancel, &(il_map){0},   *table};
    if (il_rehearse(&rehearsal, model, err) == IL_OK) return IL_OK;
    il_error_locate(err, model->location);
    return il_error_prefix(err, "model \"%s\"", model->name);
}

static il_status copy(site *from, site *to, const il_model *model, il_table *table, il_error *err) {
    const il_compiler compiler = compiler_for(from);
    il_sql *query = NULL;
    IL_TRY(reach(from, err));
    IL_TRY(reach(to, err));
    IL_TRY(il_compile_read(&compiler, model, &query, err));
    struct ArrowArrayStream rows;
    il_read_on(from->connection, query, &rows);
    *table = new_table(to);
    return il_load(to->connection, table, &rows, NULL, err);
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    site *at = context;
    il_preview *preview = at->preview;
    const il_step *step = il_plan_step(preview->plan, model);
    const il_storage *stored = step->build && !il_step_writes(step) ? step->build->storage : NULL;
    const il_engine_config *keeper =
        stored ? il_config_engine(preview->call->config, stored->engine) : NULL;
    if (!keeper || !stored->table.name) stored = NULL;
    site *home = stored ? &preview->sites[keeper->index] : evaluated_at(preview, model);
    const bool adds_columns = model->strategy == IL_SCD || model->strategy == IL_HASH_MERGE;
    *table = stored ? stored->table : (il_table){0};
    if (home == at && (stored || (model->language == IL_LANGUAGE_SQL && !adds_columns)))
        return IL_OK;
    il_table *made = il_map_get(&at->tables, model->name);
    if (!made) {
        made = IL_NEW(preview->call->arena, il_table);
        IL_TRY(home == at ? evaluate(at, model, made, err) : copy(home, at, model, made, err));
        il_map_put(&at->tables, model->name, made);
    }
    *table = *made;
    return IL_OK;
}

il_status il_preview_model(il_preview *preview, const il_model *model, il_connection **connection,
                           const il_sql **query, il_error *err) {
    site *at = evaluated_at(preview, model);
    const il_compiler compiler = compiler_for(at);
    il_sql *compiled = NULL;
    il_table table;
    IL_TRY(reach(at, err));
    if (model->language == IL_LANGUAGE_PYTHON) {
        IL_TRY(evaluate(at, model, &table, err));
        compiled = il_sql_format(compiler.arena, at->engine->dialect, "SELECT * FROM %T", &table);
    } else {
        IL_TRY(il_compile_model(&compiler, model, &compiled, err));
    }
    *connection = at->connection;
    *query = compiled;
    return IL_OK;
}
