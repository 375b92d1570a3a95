#include "sql/query.h"

#include "base/hash.h"
#include "sql/facts.h"
#include <assert.h>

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

static il_strings find_output_names(il_arena *arena, const il_tree *tree) {
    const il_select *select =
        tree->root->terms.count == 1 ? tree->root->terms.items[0].select : NULL;
    il_strings names = {0};
    for (size_t i = 0; select && !tree->opaque && !select->opaque && i < select->items.count; i++) {
        const il_item *item = &select->items.items[i];
        if (item->star || !(item->alias || il_tree_is_path(tree, item->span)))
            return (il_strings){0};
        const uint32_t name = item->alias ? item->alias : item->span.end - 1;
        IL_PUSH(arena, names, il_strdup(arena, il_tree_stored(tree, name)));
    }
    return names;
}

static il_query *gather_facts(il_arena *arena, const il_tree *tree) {
    il_query *query = IL_NEW(arena, il_query);
    query->text = tree->text;
    query->start = tree->tokens[0].start;
    query->end = tree->tokens[tree->count - 1].end;
    find_references(arena, tree, query);
    il_find_inputs(arena, tree, query);
    query->output_names = find_output_names(arena, tree);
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

const il_sql *il_query_until_cte(il_arena *arena, const il_query *query, const char *name,
                                 il_strings *names) {
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(arena, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    for (size_t i = 0; i < tree->root->ctes.count; i++) {
        const il_with *cte = tree->root->ctes.items[i];
        IL_PUSH(arena, *names, il_tree_name(tree, cte->name));
        if (!il_equal_nocase(names->items[i], name)) continue;
        uint32_t open = cte->body->span.start - 1;
        while (tree->tokens[open].kind != IL_TOKEN_OPEN) open--;
        il_sql *cut = il_sql_new(arena, query->text->dialect);
        il_sql_copy(cut, query->text, 0, tree->tokens[tree->tokens[open].link].end);
        il_sql_append(cut, "\nSELECT * FROM ");
        il_sql_copy(cut, query->text, tree->tokens[cte->name].start, tree->tokens[cte->name].end);
        return cut;
    }
    return NULL;
}
