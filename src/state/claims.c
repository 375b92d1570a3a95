#include "state/claims.h"

#include "state/backend.h"
#include "state/codec.h"
#include "state/lock.h"

void il_state_write_as(il_state *state, const char *writer) { state->writer = writer; }

void il_changes_claim(il_changes *changes, const il_state *state, il_ids storages) {
    if (state->is_shared)
        il_changes_statement(changes, "INSERT INTO claims VALUES (%L, %L)", state->writer,
                             il_encode_ids(changes->arena, storages));
}

/* The intents are read only after the locks, since a writer can open one just before it dies. */
static il_status sweep(il_state *state, il_arena *arena, il_error *err) {
    il_rows ended;
    IL_TRY(il_state_query(state, arena, &ended, err,
                          "SELECT writer FROM (SELECT DISTINCT writer FROM claims) AS writers"
                          " WHERE writer = %L OR NOT %s",
                          state->writer, il_sql_is_locked(arena, "writer")));
    for (size_t i = 0; i < ended.count; i++)
        IL_TRY(il_state_execute(state, err,
                                "DELETE FROM claims WHERE writer = %L AND NOT EXISTS"
                                " (SELECT 1 FROM intents WHERE intents.writer = claims.writer)",
                                il_cell(&ended, i, 0)));
    return IL_OK;
}

il_status il_claims_sweep(il_state *state, il_error *err) {
    if (!state->is_shared) return IL_OK;
    il_arena *arena = il_arena_new();
    const il_status status = sweep(state, arena, err);
    il_arena_free(arena);
    return status;
}

il_status il_claims_load(il_state *state, il_arena *arena, il_records *records, il_error *err) {
    if (!state->is_shared) return IL_OK;
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT storages FROM claims WHERE writer <> %L", state->writer));
    records->has_other_writers = rows.count > 0;
    for (size_t i = 0; i < rows.count; i++) {
        const il_ids ids = il_decode_ids(arena, il_cell(&rows, i, 0));
        for (size_t j = 0; j < ids.count; j++) {
            il_storage *storage = il_records_storage(records, ids.items[j]);
            if (storage) storage->claimed = true;
        }
    }
    return IL_OK;
}

il_status il_ids_set_aside(il_state *state, il_records *records, int64_t count, il_error *err) {
    if (!state->is_shared || !count) return IL_OK;
    il_arena *arena = il_arena_new();
    il_rows rows;
    il_status status = il_state_begin(state, IL_READ_WRITE, err);
    if (status == IL_OK) {
        status = il_state_query(state, arena, &rows, err, "SELECT last_id FROM interlace_format");
        if (status == IL_OK) records->last_id = il_cell_int(&rows, 0, 0);
        if (status == IL_OK)
            status = il_state_execute(state, err, "UPDATE interlace_format SET last_id = %D",
                                      records->last_id + count);
        status = il_state_end(state, status, err);
    }
    il_arena_free(arena);
    return status;
}

void il_changes_reserved(il_changes *changes, const il_state *state, int64_t before, int64_t last) {
    il_ids ids = {0};
    for (int64_t id = before + 1; id <= last; id++) IL_PUSH(changes->arena, ids, id);
    if (!ids.count) return;
    if (state->is_shared)
        il_changes_claim(changes, state, ids);
    else
        il_changes_statement(changes, "UPDATE interlace_format SET last_id = %D", last);
}
