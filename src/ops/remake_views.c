#include "ops/remake_views.h"

#include "base/clock.h"
#include "exec/task.h"
#include "ops/deployed.h"
#include "plan/transfers.h"
#include "state/changes.h"
#include "state/claims.h"

typedef struct reader {
    const il_records *records;
    const il_environment *environment;
    il_compiler published;
    il_ids reads;
} reader;

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    reader *self = context;
    IL_TRY(self->published.resolve(self->published.context, model, table, err));
    const il_entry *entry = il_environment_entry(self->environment, model->name);
    if (!il_entry_has_view(entry)) return IL_OK;
    const il_storage *storage = entry->build->storage;
    if (!il_equal(storage->engine, self->published.engine->name))
        storage = il_transfer_of(self->records, storage->version, self->published.engine);
    IL_PUSH(self->published.arena, self->reads, storage->id);
    return IL_OK;
}

static il_status store(il_call *call, const il_build *build, il_error *err) {
    il_changes changes = {.arena = call->arena};
    il_changes_storage(&changes, build->storage);
    if (build->storage->ready)
        il_changes_build(&changes, build);
    else
        il_changes_reserved(&changes, call->state, build->storage->id - 1, build->id);
    return il_changes_commit(call->state, &changes, err);
}

static il_status remake(il_call *call, const il_environment *environment, const il_model *model,
                        il_entry *entry, il_error *err) {
    reader reading = {call->records, environment,
                      il_published_compiler(call, environment, model->engine)};
    il_sql *query = NULL;
    IL_TRY(
        il_compile_model(&(il_compiler){call->arena, model->engine, call->host, resolve, &reading},
                         model, &query, err));
    il_build *build = IL_NEW(call->arena, il_build);
    *build = (il_build){
        .fingerprint = entry->fingerprint, .inputs.kind = IL_INPUTS_WHOLE, .written_at = il_now()};
    il_execution execution = {call->warehouse,
                              .plan = &(il_plan){.request.environment = environment}};
    IL_TRY(il_ids_set_aside(call->state, call->records, 2, err));
    IL_TRY(il_reserve_storage(&execution, IL_STORED_VIEW, model, model->engine, entry->fingerprint,
                              &build->storage, err));
    build->id = ++call->records->last_id;
    build->storage->reads = reading.reads;
    IL_TRY(store(call, build, err));
    il_session *session = NULL;
    IL_TRY(il_warehouse_connect(call->warehouse, model->engine->name, &session, err));
    IL_TRY(il_view_create(session->connection, &build->storage->table, query, err));
    build->storage->ready = true;
    entry->build = build;
    return store(call, build, err);
}

/* Only the streams come from the files, which may be the very thing that is broken. */
static il_status published_project(il_call *call, const il_environment *environment,
                                   il_project **project, il_error *err) {
    il_project base = {.config = call->config};
    il_error ignored = {0};
    if (il_call_project(call, &ignored) == IL_OK) base.streams = call->project->streams;
    il_error_clear(&ignored);
    il_strings definitions = {0};
    for (size_t i = 0; i < environment->entries.count; i++) {
        il_entry *entry = environment->entries.items[i];
        IL_TRY(il_definition_load(call->state, call->arena, entry, err));
        IL_PUSH(call->arena, definitions, entry->definition);
    }
    return il_project_overlay(call->arena, &base, definitions, project, err);
}

il_status il_remake_views(il_call *call, const il_restoration *restoration, il_error *err) {
    if (!restoration->stale_views.count) return IL_OK;
    il_project *project = NULL;
    if (published_project(call, restoration->earlier, &project, err) != IL_OK)
        return il_error_prefix(err, "cannot load the definitions of the views to restore");
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        il_entry *entry = il_map_get(&restoration->stale_views, model->name);
        if (entry && remake(call, restoration->after, model, entry, err) != IL_OK)
            return il_error_prefix(err, "cannot restore the view \"%s\"", model->name);
    }
    return IL_OK;
}
