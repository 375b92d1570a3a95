/* What the parts of renaming share. */
#ifndef IL_SQL_RENAME_EDITOR_H
#define IL_SQL_RENAME_EDITOR_H

#include "sql/rename.h"
#include "sql/syntax/tree.h"

typedef struct il_editor {
    const il_tree *tree;
    const char **before, **instead, **after; /* by token */
    uint32_t *covers; /* by token: how many of the next ones its `instead` also replaces */
} il_editor;

il_editor il_editor_open(il_arena *arena, const il_query *query);
/* The name stays in quotes if it was. */
void il_editor_rename(il_editor *editor, uint32_t token, const char *name);
void il_editor_replace(il_editor *editor, il_span span, const char *text);
void il_editor_append(il_editor *editor, uint32_t token, const char *text);
bool il_editor_touches(const il_editor *editor, il_span span);
il_text_edits il_editor_finish(const il_editor *editor);

const char *il_token_text(const il_tree *tree, uint32_t token);
bool il_token_names(const il_tree *tree, uint32_t token, const char *name);
/* Whether it is all of a subquery in an expression, whose columns' names nothing reads. */
bool il_select_is_value(const il_tree *tree, const il_select *select);

#endif
