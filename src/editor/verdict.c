#include "editor/verdict.h"

#include <string.h>

#include "engine/catalog.h"
#include "ops/binding.h"
#include "project/definition.h"

static bool are_sound(il_models models, const bool *sound) {
    for (size_t i = 0; i < models.count; i++)
        if (!sound[models.items[i]->index]) return false;
    return true;
}

/* Those that a strict load would have given just so, with all that they read. */
static bool *sound_models(il_arena *arena, il_models models) {
    bool *sound = IL_NEW_ARRAY(arena, bool, models.count);
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        sound[i] = !model->definition->faulty &&
                   (model->query.parsed || model->language == IL_LANGUAGE_PYTHON) &&
                   are_sound(model->upstreams, sound);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < models.count; i++) {
            const bool stays = sound[i] && are_sound(models.items[i]->upstreams, sound) &&
                               are_sound(models.items[i]->check_upstreams, sound);
            changed |= stays != sound[i];
            sound[i] = stays;
        }
    }
    return sound;
}

static void note_types(il_validation *work, const il_model *model, il_value *types) {
    const il_stand_in *stand_in = il_stand_in_for(work, model);
    const il_table *table = &stand_in->tables[model->engine->index];
    il_columns columns = {0};
    il_error ignored = {0};
    if (stand_in->doubt > IL_INCOMPLETE || !table->name) return;
    il_describe_table(work->sessions[model->engine->index].connection, work->arena, table, &columns,
                      &ignored);
    il_error_clear(&ignored);
    il_value *own = il_put_object(types, model->name);
    for (size_t i = 0; i < columns.count; i++)
        il_put_string(own, columns.items[i].name, columns.items[i].type);
}

/* Memory has neither the warehouse's tables nor its attached databases. */
static bool may_be_in_warehouse(const il_project *project, const il_error *err) {
    bool all_are_servers = true;
    for (size_t i = 0; i < project->config->engines.count; i++)
        all_are_servers &= !project->config->engines.items[i]->dialect->is_embedded;
    return !all_are_servers &&
           (il_misses_table(err->message) ||
            (strstr(err->message, "Catalog \"") && strstr(err->message, "does not exist")));
}

static void keep_errors(const il_project *project, const il_error *all, il_error *kept) {
    for (const il_error *err = all; err && err->status; err = err->next) {
        il_error copy = {0};
        if (may_be_in_warehouse(project, err)) continue;
        il_error_set(&copy, err->status, err->location, "%s", err->message);
        if (err->hint) il_hint(&copy, "%s", err->hint);
        il_error_append(kept, &copy);
    }
}

il_judgement il_ask_engines(il_arena *arena, const il_project *project, const il_host *host,
                            const bool *focus, const il_cancel *cancel) {
    const il_models models = project->models;
    const il_engine_config scratch = il_scratch_engine(project->config);
    il_call call = {arena,
                    host,
                    .cancel = cancel,
                    .config = project->config,
                    .project = project,
                    .engines = il_engines_open(NULL, host, IL_READ_WRITE),
                    .records = IL_NEW(arena, il_records)};
    bool *wanted = sound_models(arena, models);
    for (size_t i = 0; i < models.count; i++) wanted[i] &= focus[i];
    il_error errors = {0};
    il_validation work =
        il_validation_open(&call, il_environment_new(arena, IL_PRODUCTION), &errors);
    work.scratch = &scratch;
    il_bind_models(&work, wanted);
    il_judgement verdict = {il_map_new(arena), il_object(arena)};
    for (size_t i = 0; i < models.count; i++) {
        bool is_near = focus[i];
        for (size_t j = 0; j < models.items[i]->downstreams.count; j++)
            is_near |= focus[models.items[i]->downstreams.items[j]->index];
        if (wanted[i] && is_near) note_types(&work, models.items[i], verdict.types);
        if (wanted[i] && il_stand_in_for(&work, models.items[i])->bound)
            il_map_put(&verdict.valid, models.items[i]->name, models.items[i]);
    }
    il_validation_close(&work);
    il_engines_close(call.engines);
    keep_errors(project, &errors, &verdict.errors);
    il_error_clear(&errors);
    return verdict;
}
