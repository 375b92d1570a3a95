#include "sql/query.h"

#include "base/hash.h"
#include "sql/facts.h"

static const char *name_part(il_arena *arena, const il_tree *tree, il_span name, uint32_t back) {
    if (name.end - name.start <= 2 * back) return NULL;
    return il_strdup(arena, il_tree_name(tree, name.end - 1 - (2 * back)));
}

static void find_references(il_arena *arena, const il_tree *tree, il_query *query) {
    query->references.count = tree->tables.count;
    query->references.items = IL_NEW_ARRAY(arena, il_reference, tree->tables.count);
    for (size_t i = 0; i < tree->tables.count; i++) {
        const il_span name = tree->tables.items[i]->span;
        query->references.items[i] = (il_reference){
            {name_part(arena, tree, name, 2), name_part(arena, tree, name, 1),
             name_part(arena, tree, name, 0)},
            tree->tokens[name.start].start,
            tree->tokens[name.end - 1].end,
        };
    }
}

static il_query *gather_facts(il_arena *arena, const il_tree *tree) {
    il_query *query = IL_NEW(arena, il_query);
    query->text = tree->text;
    query->start = tree->tokens[0].start;
    query->end = tree->tokens[tree->count - 1].end;
    find_references(arena, tree, query);
    il_find_inputs(arena, tree, query);
    query->edits = il_find_edits(arena, tree);
    il_buf spelling = il_buf_new(tree->arena);
    il_spell_tokens(&spelling, tree, (il_span){0, tree->count});
    query->token_digest = il_digest(arena, spelling.text);
    return query;
}

il_status il_query_parse(il_arena *arena, const il_sql *text, il_query **query, il_error *err) {
    il_arena *scratch = il_arena_new();
    il_tree *tree = NULL;
    const il_status status = il_tree_parse(scratch, text, &tree, err);
    if (status == IL_OK) *query = gather_facts(arena, tree);
    il_arena_free(scratch);
    return status;
}
