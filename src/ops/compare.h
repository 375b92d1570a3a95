/* Compares two tables of one engine: their columns, and their rows on the columns that both have.
 */
#ifndef IL_OPS_COMPARE_H
#define IL_OPS_COMPARE_H

#include "engine/engine.h"
#include "project/model.h"

typedef struct il_comparison {
    il_arena *arena;
    il_connection *connection;
    il_table left, right;
    /* Pairs rows up. Without one, or if it is not unique, a changed row counts once on each side.
     */
    il_strings key;
    bool key_is_required;  /* otherwise a key that a side lacks is dropped */
    int64_t samples;       /* of each kind */
    const char *labels[2]; /* what the error for a required key calls each side */
} il_comparison;

/* Adds to `result`:
 *
 *   identical, key, note?
 *   columns  {only_left: [{name, type}], only_right, retyped: [{name, left, right}]}
 *   rows     {left, right, only_left, only_right, changed}
 *   changed_columns  {name: rows}
 *   samples  {only_left: {columns, rows}, only_right, changed}
 *
 * A row of the `changed` sample is one value: its key, its column's name, and both sides. */
il_status il_compare(const il_comparison *comparison, il_value *result, il_error *err);

/* The model's key, or else the columns of its first `unique` check, if any. */
il_strings il_identifying_columns(const il_model *model);

#endif
