#include "sql/lineage.h"

#include <assert.h>

#include "sql/facts.h"
#include "sql/function.h"
#include "sql/lineage/tracer.h"

enum { BASE_BUDGET = 1 << 20, BUDGET_PER_TOKEN = 16 };

il_lineage il_lineage_opaque(il_arena *arena, const il_rowset *const *inputs, size_t count,
                             const char *digest, const char *reason) {
    il_effort effort = {arena, .digests = true, .budget = SIZE_MAX};
    il_blend blend = il_blend_new(&effort);
    il_map seen = il_map_new_exact(arena);
    il_blend_text(&blend, digest);
    for (size_t i = 0; i < count; i++) {
        il_blend_add(&blend, inputs[i]->rows);
        const char *key = il_format(arena, "%p", (const void *)inputs[i]);
        if (!il_map_get(&seen, key)) il_blend_columns(&blend, inputs[i]);
        il_map_put(&seen, key, key);
    }
    const il_flow *everything = il_blend_finish(&blend);
    il_rowset *output = il_rowset_new(arena, everything);
    il_rowset_add(output, (il_attribute){IL_UNLISTED, IL_EVERY_COLUMN, everything});
    return (il_lineage){output, everything, reason};
}

const char *il_why_opaque(const il_tree *tree) {
    for (size_t i = 0; i < tree->selects.count; i++)
        if (tree->selects.items[i]->opaque) return tree->selects.items[i]->opaque;
    /* query_table('o') reads a CTE, and what else such a function does is not known. */
    for (size_t i = 0; tree->tables.count && i < tree->others.count; i++) {
        const il_from *from = tree->others.items[i];
        if (from->kind == IL_FROM_FUNCTION &&
            !(il_function_traits(tree, il_from_function(tree, from)) &
              (IL_READS_FILES | IL_MAKES_ROWS)))
            return "a table function that is not known";
    }
    return tree->opaque;
}

il_tracer il_tracer_new(const il_tree *tree, const il_query *query, const il_rowset *const *inputs,
                        bool digests) {
    il_arena *arena = tree->arena;
    const il_rowset **known = IL_NEW_ARRAY(arena, const il_rowset *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) {
        const char *label =
            inputs[i] ? NULL : il_table_label(arena, &query->references.items[i].table);
        known[i] = inputs[i] ? inputs[i] : il_rowset_unknown(arena, label, label);
    }
    return (il_tracer){
        .effort = {arena, digests, BASE_BUDGET + ((size_t)BUDGET_PER_TOKEN * tree->count),
                   il_why_opaque(tree)},
        .tree = tree,
        .inputs = known,
        .ctes = IL_NEW_ARRAY(arena, const il_rowset *, tree->ctes.count),
        .spelling = il_buf_new(arena),
    };
}

static il_lineage trace(il_tracer *tracer) {
    if (tracer->effort.opaque) return (il_lineage){.opaque = tracer->effort.opaque};
    tracer->mentions = il_blend_new(&tracer->effort);
    il_rowset *output = il_trace_statement(tracer, NULL, tracer->tree->root);
    const il_flow *mentions = il_blend_finish(&tracer->mentions);
    return (il_lineage){output, mentions, tracer->effort.opaque};
}

static const il_flow *copy_flow(il_arena *arena, const il_flow *flow) {
    const size_t count = flow->origins.count;
    il_origin *origins = IL_NEW_ARRAY(arena, il_origin, count);
    for (size_t i = 0; i < count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const bool same_table = i && origin[-1].table == origin->table;
        origins[i] =
            (il_origin){same_table ? origins[i - 1].table : il_strdup(arena, origin->table),
                        il_strdup(arena, origin->column), origin->possible};
    }
    il_flow *copy = IL_NEW(arena, il_flow);
    *copy = (il_flow){
        {origins, count, count}, il_strdup(arena, flow->digest), flow->unstable, flow->computed};
    return copy;
}

/* The result alone, so that the far larger workings can be freed. */
static il_lineage copy_lineage(il_arena *arena, il_lineage lineage) {
    il_rowset *output = il_rowset_new(arena, copy_flow(arena, lineage.output->rows));
    for (size_t i = 0; i < lineage.output->columns.count; i++) {
        const il_attribute *column = lineage.output->columns.items[i];
        il_attribute copy = {column->kind, il_strdup(arena, column->name),
                             copy_flow(arena, column->flow), .spreads = column->spreads};
        for (size_t j = 0; j < column->hidden.count; j++)
            IL_PUSH(arena, copy.hidden, il_strdup(arena, column->hidden.items[j]));
        il_rowset_add(output, copy);
    }
    return (il_lineage){output, copy_flow(arena, lineage.mentions), lineage.opaque};
}

il_lineage il_lineage_trace(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                            bool digests) {
    il_arena *scratch = il_arena_new();
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(scratch, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    il_tracer tracer = il_tracer_new(tree, query, inputs, digests);
    il_lineage lineage = trace(&tracer);
    if (lineage.opaque)
        lineage = il_lineage_opaque(scratch, tracer.inputs, query->references.count,
                                    query->token_digest, lineage.opaque);
    lineage = copy_lineage(arena, lineage);
    il_arena_free(scratch);
    return lineage;
}
