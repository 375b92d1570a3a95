#include "project/columns.h"

typedef IL_VEC(const il_rowset *) rowsets;

/* The upstreams' tables, less those named in `skipped`. */
static il_lineage read_blindly(il_arena *arena, const il_model *model, const il_map *tables,
                               const il_map *skipped, const char *digest, const char *reason) {
    rowsets inputs = {0};
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const char *name = model->upstreams.items[i]->name;
        if (!il_map_get(skipped, name) && !il_is_source_table(model->upstreams.items[i]))
            IL_PUSH(arena, inputs, il_map_get(tables, name));
    }
    return il_lineage_opaque(arena, inputs.items, inputs.count, digest, reason);
}

bool il_model_is_traceable(const il_model *model) {
    const il_query *query = model->query.parsed;
    return query && (!model->dialect || il_equal(model->dialect, query->text->dialect->name));
}

il_lineage il_model_lineage(il_arena *arena, const il_model *model, const il_map *tables,
                            bool digests) {
    const il_query *query = model->query.parsed;
    il_map named = il_map_new(arena);
    if (model->language == IL_LANGUAGE_PYTHON)
        return read_blindly(arena, model, tables, &named, model->own_digest, "Python");
    if (!il_model_is_traceable(model))
        return read_blindly(arena, model, tables, &named, model->own_digest,
                            il_format(arena, "the dialect %s", model->dialect));

    const il_rowset **inputs = IL_NEW_ARRAY(arena, const il_rowset *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) {
        const il_model *target = model->query.targets[i];
        if (!target || (digests && il_is_source_table(target))) continue;
        inputs[i] = il_map_get(tables, target->name);
        if (digests) il_map_put(&named, target->name, target);
    }
    const il_lineage lineage = il_lineage_trace(arena, query, inputs, digests);
    if (!digests) return lineage;
    il_flow *rows = IL_NEW(arena, il_flow);
    *rows = *lineage.output->rows;
    const char *own = il_format(arena, "%s %s", model->settings_digest, rows->digest);
    rows->digest = read_blindly(arena, model, tables, &named, own, NULL).mentions->digest;
    lineage.output->rows = rows;
    return lineage;
}

static const char *stored_digest(il_arena *arena, const char *name, const il_flow *flow,
                                 const char *salt) {
    if (!flow->digest) return NULL;
    return il_format(arena, "%s %s %s", flow->digest, flow->unstable && salt ? salt : "", name);
}

static void add_bookkeeping(il_rowset *table, const il_model *model, const char *name) {
    il_rowset_add_stored(table, model->name, (il_attribute){IL_NAMED, name}, name);
}

il_rowset *il_model_table(il_arena *arena, const il_model *model, const il_rowset *output,
                          const char *salt) {
    /* A table settles what is unstable; a view leaves it to each reader. */
    const bool live =
        model->materialise == IL_MATERIALISE_VIEW || model->materialise == IL_MATERIALISE_EPHEMERAL;
    il_flow *rows = IL_NEW(arena, il_flow);
    rows->digest = stored_digest(arena, model->name, output->rows, salt);
    rows->unstable = live && output->rows->unstable;
    il_rowset *table = il_rowset_new(arena, rows);
    for (size_t i = 0; i < output->columns.count; i++) {
        il_attribute column = *output->columns.items[i];
        const char *digest = stored_digest(arena, column.name, column.flow, salt);
        if (!live) column.flow = NULL;
        il_rowset_add_stored(table, model->name, column, digest);
    }
    if (model->strategy == IL_HASH_MERGE) add_bookkeeping(table, model, "_hash");
    if (model->strategy == IL_SCD) {
        add_bookkeeping(table, model, "_valid_from");
        add_bookkeeping(table, model, "_valid_to");
    }
    return table;
}
