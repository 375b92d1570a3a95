/* Counts how a stored table differs from a new evaluation on the same engine, as multisets. */
#ifndef IL_OPS_VERIFY_TALLY_H
#define IL_OPS_VERIFY_TALLY_H

#include "engine/engine.h"
#include "plan/windows.h"

typedef struct il_pairing {
    il_arena *arena;
    il_connection *connection;
    const il_model *model;
    il_table stored, fresh;
    il_columns stored_columns, fresh_columns; /* only the fresh ones are compared */
    il_periods scope;                         /* of an incremental model: the times to compare */
    il_strings key;                           /* among the fresh columns; may be empty */
    bool keeps_absent_keys; /* stored rows whose key is not among the fresh ones are left out */
    bool is_versioned;      /* so are closed versions */
    bool sums_floats;       /* its floating-point values may depend on the order of summation */
} il_pairing;

typedef struct il_mismatch {
    il_period window;       /* all of time, unless the model is incremental */
    int64_t missing, extra; /* rows that only the fresh table has, and only the stored one */
} il_mismatch;

typedef IL_VEC(il_mismatch) il_mismatches; /* in order */

il_status il_tally_mismatches(const il_pairing *pairing, il_mismatches *found, il_error *err);
/* The stored rows whose key no fresh row has. */
il_status il_tally_absent_keys(const il_pairing *pairing, int64_t *rows, il_error *err);
/* The keys that more than one fresh row has. */
il_status il_tally_repeated_keys(const il_pairing *pairing, int64_t *keys, il_error *err);

#endif
