/* Gives a column another name, by following it through the query as lineage does. */
#include <string.h>

#include "sql/facts.h"
#include "sql/lineage/tracer.h"
#include "sql/rename/editor.h"

typedef struct following {
    const il_column_renaming *renaming;
    il_editor editor;
    il_tracking tracking;
    il_tracer tracer;
    const il_attribute *output; /* the column of the old name, or NULL */
} following;

/* False if the query is opaque. */
static bool follow(following *self, const il_column_renaming *renaming, uint32_t named_at) {
    il_arena *arena = renaming->arena;
    *self = (following){renaming, il_editor_open(arena, renaming->query)};
    const il_tree *tree = self->editor.tree;
    self->tracking = (il_tracking){renaming->from, renaming->to, named_at,
                                   IL_NEW_ARRAY(arena, bool, tree->count),
                                   IL_NEW_ARRAY(arena, bool, tree->count)};
    self->tracer = il_tracer_new(tree, renaming->query, renaming->inputs, false);
    if (self->tracer.effort.opaque) return false;
    self->tracer.mentions = il_blend_new(&self->tracer.effort);
    self->tracer.sights = IL_NEW_ARRAY(arena, il_sight, tree->selects.count);
    self->tracer.tracking = &self->tracking;
    const il_rowset *output = il_trace_statement(&self->tracer, NULL, tree->root);
    self->output = il_map_get(&output->by_name, renaming->from);
    return !self->tracer.effort.opaque;
}

static bool has_tracked(const il_rowset *rowset) {
    for (size_t i = 0; i < rowset->columns.count; i++)
        if (rowset->columns.items[i]->tracked) return true;
    return false;
}

static bool is_either_name(const following *self, uint32_t token) {
    return il_token_names(self->editor.tree, token, self->renaming->from) ||
           il_token_names(self->editor.tree, token, self->renaming->to);
}

static bool is_meant_item(const following *self, const il_item *item) {
    return !item->star && il_tree_is_path(self->editor.tree, item->span) &&
           self->tracking.meant[item->span.end - 1];
}

/* Whether something in the SELECT goes by the column's name, or by the new one, in a way that no
 * edit of a mention keeps. */
static bool depends_on_name(const following *self, const il_sight *sight) {
    const il_select *select = sight->select;
    const char *to = self->renaming->to;
    bool reads = false, has_new = false;
    for (size_t i = 0; sight->bindings && i < select->from.count; i++) {
        reads |= has_tracked(sight->bindings[i].rowset);
        has_new |= il_map_get(&sight->bindings[i].rowset->by_name, to) != NULL;
    }
    for (size_t i = 0; reads && i < select->from.count; i++) {
        const il_joining *joining = &select->from.items[i]->joining;
        has_new |= joining->natural;
        for (size_t j = 0; j < joining->using.count; j++)
            has_new |= is_either_name(self, joining->using.items[j]);
    }
    for (size_t i = 0; reads && i < select->items.count; i++) {
        const il_item *item = &select->items.items[i];
        for (uint32_t at = item->star ? item->star->span.start : item->span.end;
             at < item->span.end; at++)
            has_new |= is_either_name(self, at) && !self->tracking.seen[at];
        has_new |= item->alias && il_token_names(self->editor.tree, item->alias, to) &&
                   !is_meant_item(self, item);
    }
    size_t namesakes = 0;
    for (size_t i = 0; i < sight->output->columns.count; i++) {
        const char *name = sight->output->columns.items[i]->name;
        namesakes += il_equal_nocase(name, self->renaming->from) || il_equal_nocase(name, to);
    }
    return (reads && has_new) || (namesakes > 1 && has_tracked(sight->output));
}

/* Whether the column is in a call that may name a field after it. */
static bool names_field(const following *self, uint32_t name) {
    static const char *const packers[] = {"struct_pack", "struct_insert", "struct_update",
                                          "struct",      "union_value",   NULL};
    const il_tree *tree = self->editor.tree;
    if (tree->tokens[name].role != IL_ROLE_FUNCTION ||
        tree->tokens[name + 1].kind != IL_TOKEN_OPEN ||
        !il_is_one_of(il_token_text(tree, name), packers))
        return false;
    for (uint32_t at = name + 2; at < tree->tokens[name + 1].link; at++)
        if (self->tracking.meant[at]) return true;
    return false;
}

static bool is_in_doubt(const following *self) {
    const il_tree *tree = self->editor.tree;
    bool passes = false, matches_names = false;
    for (size_t i = 0; i < tree->selects.count; i++) {
        const il_sight *sight = &self->tracer.sights[i];
        if (!sight->select || depends_on_name(self, sight)) return true;
        passes |= has_tracked(sight->output);
    }
    for (size_t i = 0; i < tree->ctes.count; i++) {
        const il_rowset *cte = self->tracer.ctes[i];
        matches_names |= tree->ctes.items[i]->reads_itself;
        if (cte && has_tracked(cte) && il_map_get(&cte->by_name, self->renaming->to)) return true;
    }
    for (uint32_t at = 0; at < tree->count; at++) {
        matches_names |= tree->tokens[at].keyword == IL_KW_BY &&
                         tree->tokens[at + 1].keyword == IL_KW_NAME &&
                         tree->tokens[at + 1].role == IL_ROLE_KEYWORD;
        if (names_field(self, at)) return true;
        if (tree->tokens[at].role == IL_ROLE_COLUMN && !self->tracking.seen[at] &&
            is_either_name(self, il_tree_path_end(tree, at) - 1))
            return true;
    }
    return self->tracking.in_doubt || (passes && matches_names);
}

/* False if an item is named after its text, and that text changes. */
static bool edit_mentions(following *self) {
    il_editor *editor = &self->editor;
    const il_tree *tree = editor->tree;
    for (uint32_t at = 0; at < tree->count; at++)
        if (self->tracking.meant[at]) il_editor_rename(editor, at, self->renaming->to);
    for (size_t i = 0; i < tree->selects.count; i++) {
        const il_select *select = tree->selects.items[i];
        for (size_t j = 0; j < select->items.count; j++) {
            const il_item *item = &select->items.items[j];
            if (item->alias || item->star || !il_editor_touches(editor, item->span) ||
                il_select_is_value(tree, select))
                continue;
            if (!il_tree_is_path(tree, item->span)) return false;
            if (is_meant_item(self, item))
                il_editor_append(
                    editor, item->span.end - 1,
                    il_format(tree->arena, " AS %s", il_token_text(tree, item->span.end - 1)));
        }
    }
    return true;
}

il_renamed il_rename_input(const il_column_renaming *renaming) {
    following self;
    if (!follow(&self, renaming, 0) || is_in_doubt(&self) || !edit_mentions(&self))
        return (il_renamed){0};
    return (il_renamed){il_editor_finish(&self.editor), true, self.output && self.output->tracked};
}

il_renamed il_rename_output(const il_column_renaming *renaming) {
    following self;
    if (!follow(&self, renaming, 0) || !self.output || !self.output->named_at)
        return (il_renamed){0};
    const uint32_t named_at = self.output->named_at;
    if (!follow(&self, renaming, named_at) || is_in_doubt(&self) || !edit_mentions(&self))
        return (il_renamed){0};
    if (self.editor.tree->tokens[named_at].role == IL_ROLE_LABEL)
        il_editor_rename(&self.editor, named_at, renaming->to);
    else
        il_editor_append(&self.editor, named_at,
                         il_format(renaming->arena, " AS %s", renaming->to));
    return (il_renamed){il_editor_finish(&self.editor), true, true};
}

static const char *spelled(il_arena *arena, const il_dialect *dialect, const char *name) {
    return il_is_plain_name(dialect, name) ? name
                                           : il_sql_format(arena, dialect, "%I", name)->buf.text;
}

/* Selects all columns, with `item` in the place of the renamed one. NULL if they are not known. */
static const char *select_all(const il_column_renaming *renaming, const il_rowset *rowset,
                              const char *item) {
    il_arena *arena = renaming->arena;
    const il_dialect *dialect = renaming->query->text->dialect;
    if (il_keyword_find(dialect, "rename", strlen("rename")) == IL_KW_RENAME)
        return il_format(arena, "SELECT * RENAME (%s)", item);
    if (rowset->nameless.count || rowset->loose) return NULL;
    il_strings items = {0};
    for (size_t i = 0; i < rowset->columns.count; i++) {
        const char *name = rowset->columns.items[i]->name;
        IL_PUSH(arena, items,
                il_equal_nocase(name, renaming->from) ? item : spelled(arena, dialect, name));
    }
    return il_format(arena, "SELECT %s", il_join(arena, items, ", "));
}

il_renamed il_restore_input(const il_column_renaming *renaming) {
    il_arena *arena = renaming->arena;
    il_editor editor = il_editor_open(arena, renaming->query);
    const il_tree *tree = editor.tree;
    const il_qualifiers qualifiers = il_find_qualifiers(tree);
    const char *item = il_format(arena, "%s AS %s", renaming->to,
                                 spelled(arena, tree->text->dialect, renaming->from));
    for (size_t i = 0; i < tree->tables.count; i++) {
        const il_from *from = tree->tables.items[i];
        const uint32_t last = from->span.end - 1;
        if (!renaming->inputs[i] || !has_tracked(renaming->inputs[i])) continue;
        const char *selection = select_all(renaming, renaming->inputs[i], item);
        if (!selection || qualifiers.clashes[i] ||
            (!from->alias && from->alias_place != from->span.end))
            return (il_renamed){0};
        editor.before[from->span.start] = il_format(arena, "(%s FROM ", selection);
        il_editor_append(&editor, last,
                         from->alias ? ")"
                                     : il_format(arena, ") AS %s", il_token_text(tree, last)));
        for (size_t j = 0; j < qualifiers.found.count; j++) {
            const il_span span = qualifiers.found.items[j].span;
            if (qualifiers.found.items[j].reference == i && span.end > span.start + 1)
                il_editor_replace(&editor, span, il_token_text(tree, last));
        }
    }
    return (il_renamed){il_editor_finish(&editor), true};
}

il_renamed il_wrap_output(const il_column_renaming *renaming, const il_rowset *output) {
    il_arena *arena = renaming->arena;
    il_editor editor = il_editor_open(arena, renaming->query);
    const il_tree *tree = editor.tree;
    const char *selection =
        select_all(renaming, output,
                   il_format(arena, "%s AS %s", spelled(arena, tree->text->dialect, renaming->from),
                             renaming->to));
    if (!selection) return (il_renamed){0};
    editor.before[0] = il_format(arena, "%s FROM (\n", selection);
    il_editor_append(&editor, tree->count - 1, "\n) AS renamed");
    return (il_renamed){il_editor_finish(&editor), true, true};
}
