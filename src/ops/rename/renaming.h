/* What the parts of `rename` share. */
#ifndef IL_OPS_RENAME_RENAMING_H
#define IL_OPS_RENAME_RENAMING_H

#include "base/json.h"
#include "ops/call.h"
#include "ops/rename/patch.h"
#include "ops/test_files.h"

typedef struct il_renaming {
    il_call *call;
    il_arena *arena;
    const il_model *model;
    il_patch patch;
    il_test_cases tests;
    il_map headless; /* by model name: the keys of a header that is yet to be made, as il_strings */
    il_value *unreached;
} il_renaming;

/* model.c and column.c */
il_status il_rename_model(il_renaming *work, const char *typed, il_error *err);
il_status il_rename_column(il_renaming *work, const char *from, const char *to, il_error *err);

/* texts.c */
void il_leave_unreached(il_renaming *work, il_location location, const char *format, ...)
    IL_PRINTF(3, 4);
/* Makes all of the edits where the query's text was written, or none. Unless `in_macros`, that
 * must be in the model's own file. */
bool il_edit_query(il_renaming *work, const il_model *model, il_text_edits edits, bool in_macros);
/* The same for a scalar of YAML, by offsets in its text. */
bool il_edit_scalar(il_renaming *work, const il_value *scalar, il_text_edits edits);
/* Replaces the end of a name that stands at `location`, in quotes or not. */
bool il_edit_name(il_renaming *work, il_location location, const char *name, size_t kept,
                  const char *ending);

/* A check's SQL, as a query that reads the checked model under its first reference or as {table}.
 */
typedef struct il_key_query {
    const il_value *scalar;
    il_linked_query linked;
    size_t lead; /* the bytes before the scalar's text */
} il_key_query;

typedef IL_VEC(il_key_query) il_key_queries;

il_key_queries il_key_queries_of(il_renaming *work, const il_model *model, const il_value *keys);
/* False if an edit falls outside the scalar, or on {table}. */
bool il_edit_key_query(il_renaming *work, const il_key_query *query, il_text_edits edits);

/* keys.c. The keys as the model's own files have them, or its entry under `sources`. */
const il_value *il_written_keys(il_renaming *work, const il_model *model);
/* Those, and each folder's defaults that apply to it. */
const il_value *il_all_written_keys(il_renaming *work, const il_model *model);
const char *il_sidecar_of(const il_renaming *work, const il_model *model); /* or NULL */
void il_add_key(il_renaming *work, const il_model *model, const char *key, const char *yaml);
void il_add_to_mapping(il_renaming *work, const il_value *mapping, const char *key,
                       const char *yaml);
void il_add_to_list(il_renaming *work, const il_value *list, il_strings items);
void il_finish_headers(il_renaming *work);

#endif
