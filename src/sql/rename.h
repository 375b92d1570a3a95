/* The edits to a query's text that a new name calls for. Pure. */
#ifndef IL_SQL_RENAME_H
#define IL_SQL_RENAME_H

#include "sql/lineage.h"

/* Puts `text` in the place of bytes [start, end), which are never none. */
typedef struct il_text_edit {
    size_t start, end;
    const char *text;
} il_text_edit;

typedef IL_VEC(il_text_edit) il_text_edits;

/* Whether every engine reads it as this name without quotes. */
bool il_is_plain_name(const il_dialect *dialect, const char *name);

/* `renamed` is by reference. `to` has a schema only if that changes too. */
il_text_edits il_rename_table(il_arena *arena, const il_query *query, const bool *renamed,
                              const il_table *to);

typedef struct il_column_renaming {
    il_arena *arena;
    const il_query *query;
    const il_rowset *const *inputs; /* as for il_lineage_trace, with the column `tracked` */
    const char *from, *to;
} il_column_renaming;

typedef struct il_renamed {
    il_text_edits edits;
    bool done;      /* otherwise this way does not work for the query */
    bool passes_on; /* its own output has the new name */
} il_renamed;

/* For a reader. The first edits each mention, and keeps the names that the query spells out. The
 * second gives the column its old name back as it comes in, so that nothing else changes. */
il_renamed il_rename_input(const il_column_renaming *renaming);
il_renamed il_restore_input(const il_column_renaming *renaming);

/* For the query that makes the column: where it gets its name, or else around the whole. */
il_renamed il_rename_output(const il_column_renaming *renaming);
il_renamed il_wrap_output(const il_column_renaming *renaming, const il_rowset *output);

#endif
