/* Gives a table that a query reads another name. */
#include "sql/facts.h"
#include "sql/rename/editor.h"

static bool is_in_unnamed_item(const il_tree *tree, uint32_t token) {
    for (size_t i = 0; i < tree->unnamed.count; i++) {
        const il_span span = tree->unnamed.items[i];
        if (token >= span.start && token < span.end && !il_tree_is_path(tree, span)) return true;
    }
    return false;
}

/* The old name stays as an alias where the new one is taken, where the table is used as a value,
 * and where a column is named after the text that qualifies it. */
static bool keeps_alias(const il_tree *tree, const il_qualifiers *qualifiers, const il_from *from,
                        const char *name) {
    const char *old = il_tree_name(tree, from->span.end - 1);
    bool is_qualifier = false, is_taken = false;
    for (uint32_t at = 0; at < tree->count; at++) {
        is_taken |= il_token_names(tree, at, name);
        if (tree->tokens[at].role == IL_ROLE_COLUMN && tree->tokens[at + 1].kind != IL_TOKEN_DOT &&
            il_token_names(tree, at, old))
            return true;
    }
    for (size_t i = 0; i < qualifiers->found.count; i++) {
        if (qualifiers->found.items[i].reference != from->reference) continue;
        if (is_in_unnamed_item(tree, qualifiers->found.items[i].span.start)) return true;
        is_qualifier = true;
    }
    return is_taken &&
           (is_qualifier || tree->tables.count + tree->ctes.count + tree->selects.count > 2) &&
           !il_equal_nocase(old, name);
}

static bool is_cte(const il_tree *tree, const char *name) {
    for (size_t i = 0; i < tree->ctes.count; i++)
        if (il_token_names(tree, tree->ctes.items[i]->name, name)) return true;
    return false;
}

static void rename_reference(il_editor *editor, const il_from *from, const il_table *to) {
    const il_tree *tree = editor->tree;
    const bool is_hidden = is_cte(tree, to->name);
    const char *schema = to->schema;
    if (!schema && il_path_length(from->span) == 1 && is_hidden) schema = "main";
    if (!schema)
        il_editor_rename(editor, from->span.end - 1, to->name);
    else if (il_equal(schema, "main") && !is_hidden)
        il_editor_replace(editor, from->span, to->name);
    else
        il_editor_replace(editor, from->span, il_format(tree->arena, "%s.%s", schema, to->name));
}

/* The alias that a build gives a column which is named after a table in its text. */
static void keep_column_names(il_editor *editor, const il_query *query) {
    const il_tree *tree = editor->tree;
    for (size_t i = 0; i < tree->unnamed.count; i++) {
        const il_span span = tree->unnamed.items[i];
        for (size_t j = 0; il_editor_touches(editor, span) && j < query->edits->list.count; j++) {
            const il_edit *edit = &query->edits->list.items[j];
            if (edit->kind == IL_EDIT_NAME && edit->since == tree->tokens[span.start].start)
                il_editor_append(editor, span.end - 1, edit->text);
        }
    }
}

il_text_edits il_rename_table(il_arena *arena, const il_query *query, const bool *renamed,
                              const il_table *to) {
    il_editor editor = il_editor_open(arena, query);
    const il_tree *tree = editor.tree;
    const il_qualifiers qualifiers = il_find_qualifiers(tree);
    for (size_t i = 0; i < tree->tables.count; i++) {
        const il_from *from = tree->tables.items[i];
        if (!renamed[i]) continue;
        rename_reference(&editor, from, to);
        if (from->alias || !from->alias_place) continue;
        const bool is_aliased = keeps_alias(tree, &qualifiers, from, to->name);
        const char *known_as = is_aliased ? il_token_text(tree, from->span.end - 1) : to->name;
        if (is_aliased && qualifiers.clashes[i])
            known_as = il_format(arena, "%s_%zu", to->name, i + 1);
        if (is_aliased)
            il_editor_append(&editor, from->alias_place - 1, il_format(arena, " AS %s", known_as));
        for (size_t j = 0; j < qualifiers.found.count; j++) {
            const il_qualifier *found = &qualifiers.found.items[j];
            const bool stays =
                found->span.end == found->span.start + 1 && is_aliased && !qualifiers.clashes[i];
            if (found->reference == i && !stays) il_editor_replace(&editor, found->span, known_as);
        }
    }
    keep_column_names(&editor, query);
    return il_editor_finish(&editor);
}
