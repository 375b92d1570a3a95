/* Writes a model's rows into a table by its strategy: an owned build or a delivery's target.
 *
 *   il_write_prepare   outside a transaction: evaluates the source once, and refuses duplicate keys
 *   il_write_apply     changes the target; the caller holds a transaction if the target is visible
 *   il_write_finish    always, after the commit or rollback: drops scratch tables */
#ifndef IL_EXEC_WRITE_H
#define IL_EXEC_WRITE_H

#include "base/events.h"
#include "engine/arrow.h"
#include "plan/windows.h"
#include "project/model.h"

typedef struct il_row_counts {
    int64_t inserted, updated, deleted;
} il_row_counts;

typedef struct il_write {
    il_arena *arena;
    il_connection *connection;
    const il_model *model;
    il_table target;
    bool target_exists;
    bool target_is_private; /* nothing can see it yet, and the caller drops it on failure */
    bool is_retry; /* the last append was by a run that did not finish, and is not to be repeated */

    /* The source is one of these. With neither, a Python model gave no rows and no schema: the
     * columns then come from the target, `previous` or the model's contract, or it is an error. */
    const il_sql *query;
    struct ArrowArrayStream *stream; /* il_write_prepare drains and releases it */
    const il_table *previous;        /* the model's last build, or NULL */

    const il_events *events; /* for warnings; or NULL */

    il_window_request windows;
    const char *covered;  /* windows done so far, NULL for none; il_write_apply updates it */
    bool is_redefined;    /* another definition wrote those */
    il_periods abandoned; /* with none covered, those that an earlier definition delivered */
    il_lateness late;     /* what became of the inputs since then */
    bool may_forget;      /* as il_windows_reopen takes it */
    il_periods read;      /* the periods that it took from the source */

    /* With `traces_changes`, a write to an existing table gives a query for the rows that it
     * changed, as they were and as they are, with those of `traced_columns` that the table has. It
     * is for after the commit, and valid until il_write_finish. */
    bool traces_changes;
    il_strings traced_columns;
    const il_sql *changed_rows;

    il_row_counts rows;
    bool changed; /* false only if the target's rows and columns are certainly as they were */
    /* A query that covers every row this write inserted or updated, at a cost that follows the
     * change. NULL when the whole target should be taken. Valid until il_write_finish. */
    const il_sql *touched;

    struct il_write_work *work;
} il_write;

il_status il_write_prepare(il_write *write, il_error *err);
il_status il_write_apply(il_write *write, il_error *err);
void il_write_finish(il_write *write);

/* A file delivery, from a model on any engine. */
typedef struct il_file_delivery {
    il_arena *arena;
    const il_host *host;
    const il_cancel *cancel;
    il_connection *connection; /* to the model's engine */
    const il_model *model;
    const il_sql *query;
    const il_events *events; /* for warnings */

    const char *path, *aside; /* as the process can open them */
    int64_t rows;
} il_file_delivery;

/* Writes the query's rows to `aside`, a file beside the model's path. On success the caller moves
 * that file into place or removes it. */
il_status il_write_file_aside(il_file_delivery *file, il_error *err);

#endif
