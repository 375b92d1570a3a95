/* Evaluates a model as its first build would, into a table that is neither recorded nor published,
 * and with stand-ins for what it reads. */
#ifndef IL_EXEC_REHEARSAL_H
#define IL_EXEC_REHEARSAL_H

#include "engine/engine.h"
#include "plan/windows.h"
#include "project/compile.h"

typedef struct il_rehearsal {
    il_compiler compiler; /* gives every model a table, an ephemeral one too */
    il_connection *connection;
    il_engines *engines; /* where a Python model's inputs are read */
    const il_cancel *cancel;
    const il_map *outside; /* by label, models that stand for tables which are none */
    il_table target;
    const il_table *previous;  /* gives its columns to a model without rows or schema; or NULL */
    il_window_request windows; /* may bound an incremental model */
} il_rehearsal;

il_status il_rehearse(const il_rehearsal *rehearsal, const il_model *model, il_error *err);
/* Binds a SQL model, and leaves the table empty. */
il_status il_rehearse_empty(const il_rehearsal *rehearsal, const il_model *model, il_error *err);
/* An empty table with the columns of the model's contract and of `previous`, which may be NULL. */
il_status il_rehearse_declared(const il_rehearsal *rehearsal, const il_model *model,
                               const il_table *previous, il_error *err);

/* The models that its query names or its function takes, those in `outside` included. */
il_models il_models_read(il_arena *arena, const il_model *model, const il_map *outside);

/* A model for each of the project's streams, whose contract is the stream's table in `dialect`. */
il_models il_streams_as_models(il_arena *arena, const il_project *project,
                               const il_dialect *dialect);

#endif
