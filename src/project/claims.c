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

/* The project's own files, by their resolved paths, and its folders of models. */
typedef struct reserved {
    const char *root;
    il_map files;
    il_strings folders;
} reserved;

static void reserve(il_arena *arena, reserved *own, const char *path, const char *label) {
    const char *resolved = path ? il_path_resolve(arena, own->root, path) : NULL;
    if (resolved && !il_map_get(&own->files, resolved)) il_map_put(&own->files, resolved, label);
}

static const reserved *find_reserved(il_arena *arena, const il_config *config) {
    reserved *own = IL_NEW(arena, reserved);
    own->root = config->root;
    own->files = il_map_new_exact(arena);
    reserve(arena, own, config->state_path, "the state");
    reserve(arena, own, config->stream_path, "the stream log");
    reserve(arena, own, IL_CONFIG_FILE, "the configuration");
    for (size_t i = 0; i < config->engines.count; i++) {
        const il_engine_config *engine = config->engines.items[i];
        reserve(arena, own, engine->database, "the warehouse");
        reserve(arena, own, engine->replica, "the replica");
        for (size_t k = 0; k < il_size(engine->attach); k++)
            reserve(arena, own, il_at(engine->attach, k)->text, "an attached database");
    }
    for (size_t i = 0; i < config->model_paths.count; i++)
        IL_PUSH(arena, own->folders,
                il_format(arena, "%s/",
                          il_path_resolve(arena, own->root, config->model_paths.items[i])));
    return own;
}

/* What a delivery to `path`, which is resolved, would destroy; or NULL. */
static const char *casualty(il_arena *arena, const reserved *own, const il_model *model,
                            const char *path) {
    const char *label = il_map_get(&own->files, path);
    if (label) return label;
    for (size_t i = 0; i < model->files.count; i++)
        if (il_equal(path, il_path_resolve(arena, own->root, model->files.items[i])))
            return "a file that the model reads";
    for (size_t i = 0; i < own->folders.count && il_ends_with(path, ".csv"); i++)
        if (il_starts_with(path, own->folders.items[i])) return "or make a seed";
    return NULL;
}

static void claim_path(il_loading *loading, il_map *claims, const reserved *own,
                       const il_model *model) {
    const il_location location = il_get_location(model->definition->keys, "path");
    const char *path = il_path_resolve(loading->arena, own->root, model->path);
    const char *lost = casualty(loading->arena, own, model, path);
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
    const reserved *own = NULL;
    for (size_t i = 0; i < loading->project->models.count; i++) {
        const il_model *model = loading->project->models.items[i];
        if (model->path && !own) own = find_reserved(arena, loading->project->config);
        if (model->path) claim_path(loading, &paths, own, model);
        if (model->target.name)
            claim(loading, &targets, model, "target",
                  il_format(arena, "%s on %s", il_table_label(arena, &model->target),
                            model->engine->name));
        if (model->renamed_from) claim(loading, &heirs, model, "renamed_from", model->renamed_from);
    }
}
