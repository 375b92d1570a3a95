#include "ops/bound_types.h"

#include <string.h>

#include "engine/catalog.h"

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const il_table *found = il_map_get(context, model->name);
    if (!found) return il_fail(err, IL_ENOTFOUND, "%s is not bound", model->name);
    *table = *found;
    return IL_OK;
}

static bool is_bindable(const il_model *model) {
    const il_query *query = model->query.parsed;
    /* A pivot takes its columns from rows, and a test stays off the network. */
    return query && !strcasestr(query->text->buf.text, "pivot") &&
           !(model->unobservable && strstr(query->text->buf.text, "://"));
}

static bool has_typed_contract(const il_model *model) {
    for (size_t i = 0; i < model->columns.count; i++)
        if (!model->columns.items[i].type) return false;
    return model->columns.count;
}

static void bind(const il_rehearsal *scratch, il_map *tables, const il_model *model) {
    il_arena *arena = scratch->compiler.arena;
    il_rehearsal rehearsal = *scratch;
    rehearsal.compiler.resolve = resolve;
    rehearsal.compiler.context = tables;
    il_table *table = IL_NEW(arena, il_table);
    rehearsal.target = *table = il_scratch_table(scratch->connection, arena);
    il_error ignored = {0};
    if ((is_bindable(model) && il_rehearse_empty(&rehearsal, model, &ignored) == IL_OK) ||
        (has_typed_contract(model) &&
         il_rehearse_declared(&rehearsal, model, NULL, &ignored) == IL_OK))
        il_map_put(tables, model->name, table);
    il_error_clear(&ignored);
}

il_map il_bound_types(const il_rehearsal *scratch, il_models models, const bool *wanted) {
    il_arena *arena = scratch->compiler.arena;
    il_map tables = il_map_new(arena), types = il_map_new(arena);
    bool *needed = IL_NEW_ARRAY(arena, bool, models.count);
    for (size_t i = models.count; i--;) {
        const il_model *model = models.items[i];
        needed[i] |= wanted[i];
        for (size_t j = 0; needed[i] && model->query.parsed && j < model->upstreams.count; j++)
            needed[model->upstreams.items[j]->index] = true;
    }
    for (size_t i = 0; i < models.count && !il_cancelled(scratch->cancel); i++) {
        const il_model *model = models.items[i];
        if (!needed[i]) continue;
        const il_models read = il_models_read(arena, model, scratch->outside);
        for (size_t j = 0; j < read.count; j++)
            if (!read.items[j]->definition && !il_map_get(&tables, read.items[j]->name))
                bind(scratch, &tables, read.items[j]); /* a stream */
        bind(scratch, &tables, model);
        const il_table *table = wanted[i] ? il_map_get(&tables, model->name) : NULL;
        il_columns *columns = IL_NEW(arena, il_columns);
        il_error ignored = {0};
        if (table &&
            il_describe_table(scratch->connection, arena, table, columns, &ignored) == IL_OK)
            il_map_put(&types, model->name, columns);
        il_error_clear(&ignored);
    }
    return types;
}
