#include "base/files.h"
#include "project/keys.h"
#include "project/loading.h"

static void claim(il_loading *loading, il_map *claims, const il_model *model, const char *key,
                  const char *what) {
    const il_model *other = il_map_get(claims, what);
    il_map_put(claims, what, model);
    const bool is_delivery = il_equal(key, "target") || il_equal(key, "path");
    bool clashes = other && !is_delivery;
    if (other && (!il_model_accumulates(model) || !il_model_accumulates(other)))
        for (size_t i = 0; i < model->environments.count; i++)
            clashes |= il_strings_have(other->environments, model->environments.items[i]);
    if (!clashes) return;
    il_error *problem =
        il_problem(&loading->problems, il_get_location(model->definition->keys, key),
                   "models \"%s\" and \"%s\" have the same \"%s\"", other->name, model->name, key);
    if (is_delivery) il_hint(problem, "both write to %s; give each a place of its own", what);
}

static bool is_file(il_arena *arena, const char *resolved, const char *path) {
    return path && il_equal(resolved, il_path_resolve(arena, path));
}

/* What a delivery to `path`, which is resolved, would destroy; or NULL. */
static const char *casualty(il_loading *loading, const il_model *model, const char *path) {
    il_arena *arena = loading->arena;
    const il_config *config = loading->project->config;
    if (is_file(arena, path, config->state_path)) return "the state";
    if (is_file(arena, path, config->stream_path)) return "the stream log";
    if (is_file(arena, path, IL_CONFIG_FILE)) return "the configuration";
    for (size_t i = 0; i < config->engines.count; i++) {
        const il_engine_config *engine = config->engines.items[i];
        if (is_file(arena, path, engine->database)) return "the warehouse";
        for (size_t k = 0; k < il_size(engine->attach); k++)
            if (is_file(arena, path, engine->attach->members.items[k].value->text))
                return "an attached database";
    }
    for (size_t i = 0; i < model->files.count; i++)
        if (is_file(arena, path, model->files.items[i])) return "a file that the model reads";
    for (size_t i = 0; i < config->model_paths.count && il_ends_with(path, ".csv"); i++) {
        const char *folder = il_path_resolve(arena, config->model_paths.items[i]);
        if (il_starts_with(path, il_format(arena, "%s/", folder))) return "or make a seed";
    }
    return NULL;
}

static void claim_path(il_loading *loading, il_map *claims, const il_model *model) {
    const il_location location = il_get_location(model->definition->keys, "path");
    const char *path = il_path_resolve(loading->arena, model->path);
    const char *lost = casualty(loading, model, path);
    if (*model->path == '~')
        il_hint(il_problem(&loading->problems, location, "\"~\" is not expanded in \"path\""),
                "write the folder out, or give a path from the project's root");
    else if (lost)
        il_hint(il_problem(&loading->problems, location, "this delivery would overwrite %s", lost),
                "give it another \"path\", such as one under exports/");
    else
        claim(loading, claims, model, "path", path);
}

void il_check_claims(il_loading *loading) {
    il_arena *arena = loading->arena;
    il_map targets = il_map_new(arena), paths = il_map_new_exact(arena), heirs = il_map_new(arena);
    for (size_t i = 0; i < loading->project->models.count; i++) {
        const il_model *model = loading->project->models.items[i];
        if (model->path) claim_path(loading, &paths, model);
        if (model->target.name)
            claim(loading, &targets, model, "target",
                  il_format(arena, "%s on %s", il_table_label(arena, &model->target),
                            model->engine->name));
        if (model->renamed_from) claim(loading, &heirs, model, "renamed_from", model->renamed_from);
    }
}
