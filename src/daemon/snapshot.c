#include "daemon/snapshot.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/thread.h"
#include "ops/triggers.h"
#include "state/load.h"

static il_snapshot *new_snapshot(void) {
    il_arena *arena = il_arena_new();
    il_snapshot *snapshot = IL_NEW(arena, il_snapshot);
    snapshot->arena = arena;
    return il_snapshot_hold(snapshot);
}

il_snapshot *il_snapshot_hold(il_snapshot *snapshot) {
    atomic_fetch_add(&snapshot->holders, 1);
    return snapshot;
}

void il_snapshot_release(il_snapshot *snapshot) {
    if (!snapshot || atomic_fetch_sub(&snapshot->holders, 1) > 1) return;
    il_snapshot_release(snapshot->files);
    il_arena_free(snapshot->arena);
}

static il_status hand_over(il_snapshot *made, il_status status, il_snapshot **snapshot) {
    if (status != IL_OK) il_snapshot_release(made);
    *snapshot = status == IL_OK ? made : NULL;
    return status;
}

il_status il_snapshot_open(const char *root, const char *environment, il_strings var_overrides,
                           il_snapshot **snapshot, il_error *err) {
    il_snapshot *opened = new_snapshot();
    il_strings overrides = {0};
    for (size_t i = 0; i < var_overrides.count; i++)
        IL_PUSH(opened->arena, overrides, il_strdup(opened->arena, var_overrides.items[i]));
    il_config *config = NULL;
    il_status status = il_config_load(opened->arena, root, environment, overrides, &config, err);
    opened->config = config;
    return hand_over(opened, status, snapshot);
}

il_status il_snapshot_load_project(il_snapshot *snapshot, const il_host *host, il_error *err) {
    il_project *project = NULL;
    IL_TRY(il_project_load(snapshot->arena, snapshot->config, host, &project, err));
    snapshot->project = project;
    return IL_OK;
}

/* An apply of some models reloads all of the code, and the others must go on as they were. */
static void keep_functions(il_snapshot *snapshot, const il_snapshot *previous) {
    for (size_t i = 0; previous && i < snapshot->published.count; i++) {
        il_model *model = (il_model *)snapshot->published.items[i]; /* not shared yet */
        const il_model *before = il_project_model(previous->project, model->name);
        if (model->language == IL_LANGUAGE_PYTHON && !model->python.function && before &&
            il_equal(before->own_digest, model->own_digest))
            model->python.function = il_strdup(snapshot->arena, before->python.function);
    }
}

typedef struct comparison {
    const il_project *files;
    const il_environment *environment;
    bool *is_on_disk; /* for each entry */
} comparison;

/* By the whole stored text: the other digests leave out keys such as `environments`. */
static void compare_with_disk(void *context, size_t index, il_arena *unused) {
    (void)unused;
    const comparison *self = context;
    const il_entry *entry = self->environment->entries.items[index];
    const il_model *model = il_project_model(self->files, entry->model);
    if (!model) return;
    il_arena *scratch = il_arena_new();
    const char *definition = il_model_definition(scratch, self->files->config, model);
    self->is_on_disk[index] = il_equal(il_digest(scratch, definition), entry->definition_digest);
    il_arena_free(scratch);
}

static il_status load_differing(il_arena *arena, il_state *state, const il_project *files,
                                const il_environment *environment, il_strings *definitions,
                                il_error *err) {
    const size_t count = environment->entries.count;
    comparison compared = {files, environment, IL_NEW_ARRAY(arena, bool, count)};
    il_in_shares(arena, count, compare_with_disk, &compared);
    for (size_t i = 0; i < count; i++) {
        if (compared.is_on_disk[i]) continue;
        IL_TRY(il_definition_load(state, arena, environment->entries.items[i], err));
        IL_PUSH(arena, *definitions, environment->entries.items[i]->definition);
    }
    return IL_OK;
}

static il_status overlay(il_snapshot *snapshot, il_state *state, const char *name, il_error *err) {
    il_arena *arena = snapshot->arena;
    const il_project *files = snapshot->files->project;
    il_environment *environment = NULL;
    il_strings definitions = {0};
    IL_TRY(il_last_deployment_load(state, arena, name, &snapshot->deployment, err));
    IL_TRY(il_generation_definitions_load(state, arena, name, IL_LATEST, &environment, err));
    IL_TRY(load_differing(arena, state, files, environment, &definitions, err));
    il_project *project = NULL;
    IL_TRY(il_project_overlay(arena, files, definitions, &project, err));
    project->warnings = (il_warnings){0}; /* they were given when the files were read */
    snapshot->project = project;
    snapshot->published = il_published_models(arena, project, environment);
    for (size_t i = 0; i < snapshot->published.count; i++)
        ((il_model *)snapshot->published.items[i])->is_published = true; /* not shared yet */
    return IL_OK;
}

il_status il_snapshot_publish(il_snapshot *files, const il_snapshot *previous, il_state *state,
                              const char *environment, il_snapshot **snapshot, il_error *err) {
    il_snapshot *made = new_snapshot();
    made->files = il_snapshot_hold(files);
    made->config = files->config;
    il_status status = overlay(made, state, environment, err);
    if (status == IL_OK) keep_functions(made, previous);
    return hand_over(made, status, snapshot);
}

static const char *databases_digest(il_arena *arena, const il_config *config) {
    il_hash hash = il_hash_new();
    const char *places[] = {config->state_path, config->state_url, config->stream_path,
                            config->default_engine->name};
    for (size_t i = 0; i < IL_COUNT(places); i++) il_hash_field(&hash, places[i]);
    for (size_t i = 0; i < config->engines.count; i++) {
        const il_engine_config *engine = config->engines.items[i];
        const char *fields[] = {engine->name,
                                engine->database,
                                engine->alias,
                                engine->replica,
                                engine->data_path,
                                engine->metadata_schema,
                                il_json(arena, engine->attach),
                                il_json(arena, engine->settings),
                                il_json(arena, engine->secrets)};
        for (size_t j = 0; j < IL_COUNT(fields); j++) il_hash_field(&hash, fields[j]);
    }
    return il_hash_finish(&hash, arena);
}

il_status il_snapshot_check_databases(const il_snapshot *snapshot, const il_config *opened,
                                      il_error *err) {
    if (il_equal(databases_digest(snapshot->arena, snapshot->config),
                 databases_digest(snapshot->arena, opened)))
        return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){.file = "interlace.yaml"},
                 "the engines or the state's place have changed since the daemon opened them");
    return il_hint(err, "restart the daemon");
}
