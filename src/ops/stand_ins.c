#include "ops/stand_ins.h"

#include <string.h>

#include "engine/arrow.h"
#include "engine/catalog.h"

il_stand_in *il_stand_in_for(il_validation *work, const il_model *model) {
    il_stand_in *found = il_map_get(&work->stand_ins, model->name);
    if (found) return found;
    found = IL_NEW(work->arena, il_stand_in);
    found->tables = IL_NEW_ARRAY(work->arena, il_table, work->call->config->engines.count);
    found->doubt = IL_UNKNOWN;
    found->origin = il_format(work->arena, "the columns of %s are unknown", model->name);
    il_map_put(&work->stand_ins, model->name, found);
    return found;
}

/* A read-only session on a server could make no temporary table. */
il_binding_session *il_stand_ins_reach(il_validation *work, const il_engine_config *engine) {
    il_binding_session *at = &work->sessions[engine->index];
    if (!at->connection && !at->unreachable) {
        il_engines *engines = engine->dialect->is_embedded ? work->call->engines : work->servers;
        il_error failure = {0};
        *at = (il_binding_session){work, engine};
        at->unreachable =
            il_connect(engines,
                       engine->dialect->is_embedded && work->scratch ? work->scratch : engine,
                       work->call->cancel, &at->connection, &failure) != IL_OK;
        il_error_append(work->errors, &failure);
    }
    return at->unreachable ? NULL : at;
}

il_table il_stand_in_name(const il_binding_session *at) {
    const il_validation *work = at->work;
    il_table table = il_scratch_table(at->connection, work->arena);
    if (!work->sharing) return table;
    return (il_table){work->shared_scratch.catalog, work->shared_scratch.schema, table.name};
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const il_binding_session *at = context;
    il_validation *work = at->work;
    const il_stand_in *known = il_stand_in_for(work, model);
    il_table *here = &known->tables[at->engine->index];
    if (!here->name) {
        const il_table fresh = il_stand_in_name(at);
        if (known->doubt != IL_UNKNOWN) {
            struct ArrowArrayStream no_rows;
            int64_t count = 0;
            il_read_on(work->sessions[model->engine->index].connection,
                       il_sql_format(work->arena, model->engine->dialect, "SELECT * FROM %T",
                                     &known->tables[model->engine->index]),
                       &no_rows);
            IL_TRY(il_load(at->connection, &fresh, &no_rows, &count, err));
        }
        *here = fresh;
    }
    *table = *here;
    return IL_OK;
}

il_rehearsal il_stand_ins_rehearsal(il_binding_session *at) {
    il_validation *work = at->work;
    return (il_rehearsal){{work->arena, at->engine, work->call->host, resolve, at},
                          at->connection,
                          .cancel = work->call->cancel,
                          .outside = &work->streams,
                          .target = il_stand_in_name(at)};
}

static bool declare(il_binding_session *at, const il_model *model, const il_table *previous) {
    const il_rehearsal rehearsal = il_stand_ins_rehearsal(at);
    il_error unusable = {0};
    bool exists = false;
    if (previous) il_table_exists(at->connection, previous, &exists, &unusable);
    bool made =
        il_rehearse_declared(&rehearsal, model, exists ? previous : NULL, &unusable) == IL_OK;
    il_error_clear(&unusable);
    if (made) il_stand_in_for(at->work, model)->tables[at->engine->index] = rehearsal.target;
    return made;
}

/* A model with an error still says what its columns are called. */
static bool assume_names(il_binding_session *at, const il_model *model) {
    il_validation *work = at->work;
    il_stand_in *own = il_stand_in_for(work, model);
    const il_rowset *table = il_map_get(&work->graph.tables, model->name);
    if (!own->rejected || table->loose || table->nameless.count) return false;
    il_model named = *model;
    memset(&named.columns, 0, sizeof named.columns);
    const il_rowset *output = work->graph.lineages[model->index].output;
    for (size_t i = 0; i < output->columns.count; i++)
        IL_PUSH(work->arena, named.columns, {output->columns.items[i]->name});
    if (!declare(at, &named, NULL)) return false;
    own->doubt = IL_IN_DOUBT;
    return own->named = true;
}

void il_stand_in_assume(il_binding_session *at, const il_model *model) {
    il_validation *work = at->work;
    if (assume_names(at, model)) return;
    const il_entry *entry = il_environment_entry(work->environment, model->name);
    if (!entry)
        entry = il_environment_entry(
            il_records_environment(work->arena, work->call->records, IL_PRODUCTION), model->name);
    bool built =
        il_entry_has_view(entry) && il_equal(entry->build->storage->engine, at->engine->name);
    if (!declare(at, model, built ? &entry->build->storage->table : NULL)) return;

    il_stand_in *assumed = il_stand_in_for(work, model);
    bool current = built && il_equal(entry->fingerprint, model->fingerprint);
    assumed->doubt = current ? IL_SURE : built ? IL_IN_DOUBT : IL_INCOMPLETE;
    for (size_t i = 0; !current && i < model->columns.count; i++)
        if (!model->columns.items[i].type) assumed->doubt = IL_IN_DOUBT;
    assumed->origin = il_format(work->arena, "the columns of %s come from %s", model->name,
                                current ? "its last build"
                                : built ? "a build of an earlier version"
                                        : "its contract, which need not list them all");
}

il_stand_in il_weakest_input(il_validation *work, const il_model *model) {
    const il_models read = il_models_read(work->arena, model, &work->streams);
    il_stand_in weakest = {0};
    bool named = true;
    for (size_t i = 0; i < read.count; i++) {
        const il_stand_in *input = il_stand_in_for(work, read.items[i]);
        if (input->doubt > weakest.doubt || (!weakest.origin && input->origin)) weakest = *input;
        named &= input->named || input->doubt == IL_SURE;
    }
    weakest.named = named;
    for (size_t i = 0; weakest.doubt < IL_IN_DOUBT && i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        bool delivers = upstream->materialise == IL_MATERIALISE_FILE ||
                        upstream->materialise == IL_MATERIALISE_TABLE;
        for (size_t j = 0; delivers && j < read.count; j++) delivers &= read.items[j] != upstream;
        if (delivers)
            weakest = (il_stand_in){
                .doubt = IL_IN_DOUBT,
                .origin = il_format(work->arena, "%s has yet to deliver", upstream->name)};
    }
    return weakest;
}

/* A stream's table may not exist yet, or may lack a field that was declared since. */
void il_stand_ins_for_streams(il_validation *work) {
    const il_engine_config *engine = work->call->config->default_engine;
    const il_models streams =
        il_streams_as_models(work->arena, work->call->project, engine->dialect);
    for (size_t i = 0; i < streams.count && il_stand_ins_reach(work, engine); i++) {
        const il_model *stream = streams.items[i];
        const il_table table = {.schema = stream->schema, .name = stream->table};
        if (!declare(il_stand_ins_reach(work, engine), stream, &table)) continue;
        il_map_put(&work->streams, stream->name, stream);
        il_stand_in_for(work, stream)->doubt = IL_SURE;
        il_stand_in_for(work, stream)->origin = NULL;
    }
}
