#include "ops/hold.h"

#include "base/files.h"
#include "base/hash.h"
#include "project/discover.h"
#include "project/loading.h"
#include "state/load.h"

static const char ROLLBACK[] = "rollback", CANCEL[] = "cancel";

static void hash_file(il_hash *hash, const char *root, const char *path) {
    il_arena *arena = il_arena_new();
    il_error unread = {0};
    char *bytes = NULL;
    size_t length = 0;
    il_hash_field(hash, path);
    if (il_file_read(arena, root, path, IL_MAX_FILE_BYTES, &bytes, &length, &unread) == IL_OK)
        il_hash_bytes(hash, bytes, length);
    il_error_clear(&unread);
    il_arena_free(arena);
}

/* The same files can give other definitions, under the daemon's variables. */
static const char *files_digest(il_arena *arena, const il_config *config) {
    il_hash hash = il_hash_new();
    il_problems problems = {.arena = arena};
    const il_strings folders[] = {config->model_paths, config->macro_paths};
    hash_file(&hash, config->root, "interlace.yaml");
    for (size_t i = 0; i < IL_COUNT(folders); i++) {
        const il_found_files files =
            il_discover(&problems, config, folders[i],
                        (const char *const[]){"sql", "csv", "py", "yaml", "yml", NULL});
        for (size_t j = 0; j < files.count; j++)
            hash_file(&hash, config->root, files.items[j].path);
    }
    il_error ignored = {0};
    il_problems_finish(&problems, &ignored);
    il_error_clear(&ignored);
    return il_hash_finish(&hash, arena);
}

static void add_definition(il_arena *arena, il_strings *lines, const char *model,
                           const char *own_digest, const char *checks_digest) {
    IL_PUSH(arena, *lines,
            il_format(arena, "%s %s %s", il_lower(arena, model), own_digest, checks_digest));
}

/* Other files can give the same definitions: after a new comment, or in another checkout. */
static const char *definitions_digest(il_arena *arena, il_strings lines) {
    il_strings_sort(lines);
    return il_digest(arena, il_join(arena, lines, "\n"));
}

static const char *project_digest(il_arena *arena, const il_project *project) {
    il_strings lines = {0};
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        add_definition(arena, &lines, model->name, model->own_digest, model->entry_digest);
    }
    return definitions_digest(arena, lines);
}

static const char *environment_digest(il_arena *arena, const il_environment *environment) {
    il_strings lines = {0};
    for (size_t i = 0; i < environment->entries.count; i++) {
        const il_entry *entry = environment->entries.items[i];
        add_definition(arena, &lines, entry->model, entry->own_digest, entry->checks_digest);
    }
    return definitions_digest(arena, lines);
}

void il_hold_after_rollback(il_changes *changes, const il_config *config, const char *environment) {
    il_changes_hold(changes, environment, ROLLBACK, files_digest(changes->arena, config));
}

il_status il_hold_after_cancel(il_state *state, const il_config *config, const il_project *project,
                               const char *environment, il_error *err) {
    il_changes changes = {.arena = il_arena_new()};
    il_changes_hold(&changes, environment, CANCEL, files_digest(changes.arena, config));
    if (project)
        il_changes_hold(&changes, environment, CANCEL, project_digest(changes.arena, project));
    const il_status status = il_changes_commit(state, &changes, err);
    il_arena_free(changes.arena);
    return status;
}

il_status il_holds_release(il_state *state, const char *environment, il_error *err) {
    return il_state_execute(state, err, "DELETE FROM holds WHERE environment = %L", environment);
}

/* Whether a rollback since the last deployment took the environment away from these definitions. */
static il_status was_rolled_back(il_call *call, const il_environment *environment,
                                 const char *definitions, bool *found, il_error *err) {
    il_generations all;
    IL_TRY(il_generations_load(call->state, call->arena, environment->name, INT64_MAX, &all, err));
    for (size_t i = 0; !*found && i < all.count && !all.items[i].is_deployment; i++) {
        if (!all.items[i].restores) continue;
        il_environment *left = NULL;
        IL_TRY(il_generation_definitions_load(call->state, call->arena, environment->name,
                                              all.items[i].number - 1, &left, err));
        *found = il_equal(environment_digest(call->arena, left), definitions);
    }
    return IL_OK;
}

/* Whether another checkout has deployed since these definitions were. */
static il_status was_superseded(il_call *call, const il_environment *environment,
                                const char *definitions, bool *found, il_error *err) {
    enum { DEPLOYMENTS_SEARCHED = 200 };
    il_generations all;
    IL_TRY(il_generations_load(call->state, call->arena, environment->name, INT64_MAX, &all, err));
    for (size_t i = 0, searched = 0; !*found && i < all.count && searched < DEPLOYMENTS_SEARCHED;
         i++) {
        if (!all.items[i].is_deployment) continue;
        searched++;
        il_arena *scratch = il_arena_new();
        il_environment *earlier = NULL;
        const il_status status = il_generation_definitions_load(
            call->state, scratch, environment->name, all.items[i].number - 1, &earlier, err);
        *found = status == IL_OK && il_equal(environment_digest(scratch, earlier), definitions);
        il_arena_free(scratch);
        IL_TRY(status);
    }
    return IL_OK;
}

il_status il_hold_find(il_call *call, const il_environment *environment, const char **reason,
                       il_error *err) {
    const char *definitions = project_digest(call->arena, call->project);
    il_rows rows;
    IL_TRY(il_state_query(call->state, call->arena, &rows, err,
                          "SELECT cause FROM holds WHERE environment = %L AND digest IN (%L, %L)",
                          environment->name, definitions, files_digest(call->arena, call->config)));
    bool rolled_back = il_strings_have(rows.cells, ROLLBACK);
    if (!rows.count) IL_TRY(was_rolled_back(call, environment, definitions, &rolled_back, err));
    *reason = rolled_back ? il_format(call->arena, "%s was rolled back", environment->name)
              : rows.count
                  ? il_format(call->arena, "a deployment to %s was cancelled", environment->name)
                  : NULL;
    bool superseded = false;
    if (!*reason && call->config->state_url)
        IL_TRY(was_superseded(call, environment, definitions, &superseded, err));
    if (superseded)
        *reason =
            il_format(call->arena, "%s has a later deployment than theirs", environment->name);
    return IL_OK;
}
