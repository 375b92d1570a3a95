/* Compares tables wherever they are, and the builds of a model. */
#ifndef IL_OPS_DIFFING_H
#define IL_OPS_DIFFING_H

#include "ops/call.h"
#include "ops/compare.h"

/* Adds to `result` what il_compare does, and the status "identical" or "different". Tables of two
 * engines meet in a DuckDB in memory, and so have its types. */
il_status il_diff_tables(il_call *call, const char *left_engine, const char *right_engine,
                         il_comparison comparison, il_value *result, il_error *err);

/* Either entry may lack a view, and the status can then be "only_left" or "only_right"; or it is
 * "shared". Unless the comparison has a key, that of `model` is taken, which may be NULL. */
il_status il_diff_entries(il_call *call, const il_model *model, const il_entry *left,
                          const il_entry *right, il_comparison comparison, il_value *result,
                          il_error *err);

#endif
