/* A model that reads a delivered file or table by its own name runs after the delivery. That is no
 * upstream: it reads the same place in every environment, and its fingerprint does not follow. */
#include <fnmatch.h>
#include <string.h>

#include "base/files.h"
#include "project/loading.h"

typedef struct delivery {
    const il_model *model;
    const char *path;
} delivery;

typedef struct places {
    il_arena *arena;
    const char *root;
    il_map by_path, by_target;
    IL_VEC(delivery) files;
} places;

static const char *target_key(il_arena *arena, const il_engine_config *engine, il_table table) {
    if (!table.catalog && table.schema && il_engine_attaches(engine, table.schema))
        table = (il_table){table.schema, "main", table.name};
    if (il_equal_nocase(table.catalog, engine->catalog)) table.catalog = NULL;
    return il_format(arena, "%s %s", engine->name, il_table_label(arena, &table));
}

static void note_place(places *known, const il_model *model) {
    if (model->path) {
        const char *path = il_path_resolve(known->arena, known->root, model->path);
        il_map_put(&known->by_path, path, model);
        IL_PUSH(known->arena, known->files, {model, path});
    } else if (model->target.name) {
        il_map_put(&known->by_target, target_key(known->arena, model->engine, model->target),
                   model);
    }
}

static bool has(il_models models, const il_model *model) {
    for (size_t i = 0; i < models.count; i++)
        if (models.items[i] == model) return true;
    return false;
}

static void await(il_loading *loading, il_model *reader, const il_model *writer) {
    if (writer && writer != reader && !has(reader->deliveries, writer) &&
        !has(reader->upstreams, writer))
        IL_PUSH(loading->arena, reader->deliveries, writer);
}

static void link_files(il_loading *loading, const places *known, il_model *model) {
    for (size_t i = 0; known->files.count && i < model->files.count; i++) {
        const char *pattern = il_path_resolve(known->arena, known->root, model->files.items[i]);
        await(loading, model, il_map_get(&known->by_path, pattern));
        const char *any_depth = strstr(pattern, "**/");
        if (any_depth)
            pattern = il_format(known->arena, "%.*s*%s", (int)(any_depth - pattern), pattern,
                                any_depth + 3);
        const int flags = strstr(model->files.items[i], "**") ? 0 : FNM_PATHNAME;
        for (size_t j = 0; strpbrk(pattern, "*?[") && j < known->files.count; j++)
            if (fnmatch(pattern, known->files.items[j].path, flags) == 0)
                await(loading, model, known->files.items[j].model);
        for (size_t j = 0; j < known->files.count; j++) {
            const delivery *folder = &known->files.items[j];
            if (folder->model->partition_by.count &&
                (il_starts_with(pattern, il_format(known->arena, "%s/", folder->path)) ||
                 fnmatch(pattern,
                         il_format(known->arena, "%s/a=b/data_0.%s", folder->path,
                                   folder->model->format),
                         0) == 0))
                await(loading, model, folder->model);
        }
    }
}

static void link_targets(il_loading *loading, const places *known, il_model *model) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; known->by_target.count && query && i < query->references.count; i++)
        if (!model->query.targets[i])
            await(loading, model,
                  il_map_get(&known->by_target, target_key(known->arena, model->engine,
                                                           query->references.items[i].table)));
}

void il_link_deliveries(il_loading *loading) {
    const il_models models = loading->project->models;
    il_arena *arena = il_arena_new();
    places known = {arena, loading->config->root, il_map_new_exact(arena), il_map_new(arena)};
    for (size_t i = 0; i < models.count; i++) note_place(&known, models.items[i]);
    for (size_t i = 0; i < models.count; i++) {
        il_model *model = (il_model *)models.items[i];
        model->deliveries = (il_models){0};
        link_files(loading, &known, model);
        link_targets(loading, &known, model);
    }
    il_arena_free(arena);
}
