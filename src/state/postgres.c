
#include "state/advisory.h"

static il_status as_state_error(il_status status, il_error *err) {
    if (status == IL_OK) return IL_OK;
    err->status = IL_ESTATE;
    return il_error_prefix(err, "the state at `state_url` cannot be used");
}

static il_status run(il_state *state, const il_sql *sql, il_arena *arena, il_rows *rows,
                     il_error *err) {
    return as_state_error(rows ? il_fetch(state->connection, arena, sql, rows, err)
                               : il_execute(state->connection, sql, NULL, err),
                          err);
}

/* Transactions that write take turns, as they do in SQLite. */
static il_status take_turn(il_state *state, il_error *err) {
    IL_TRY(
        il_state_execute(state, err, "SELECT pg_advisory_xact_lock(hashtext('interlace state'))"));
    return il_advisory_verify(state, err);
}

static il_status begin(il_state *state, il_access access, il_error *err) {
    IL_TRY(as_state_error(il_begin(state->connection, err), err));
    il_status status =
        access == IL_READ_ONLY
            ? il_state_execute(state, err, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            : take_turn(state, err);
    if (status != IL_OK) il_rollback(state->connection);
    return status;
}

static il_status commit(il_state *state, il_error *err) {
    return as_state_error(il_commit(state->connection, err), err);
}

static void rollback(il_state *state) { il_rollback(state->connection); }

static void close_connection(il_state *state) { il_disconnect(state->connection); }

static il_status is_set_up(il_state *state, bool *set_up, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, state->arena, &rows, err,
                          "SELECT 1 FROM pg_tables WHERE schemaname = '" IL_STATE_SCHEMA
                          "' AND tablename = 'interlace_format'"));
    *set_up = rows.count > 0;
    return IL_OK;
}

static const il_state_backend backend = {
    .run = run,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .close = close_connection,
    .is_set_up = is_set_up,
    .serial_key = "BIGSERIAL PRIMARY KEY",
    .preparation = "CREATE SCHEMA IF NOT EXISTS " IL_STATE_SCHEMA,
};

il_status il_state_open_postgres(il_state *state, const il_config *config, const il_host *host,
                                 il_error *err) {
    state->backend = &backend;
    state->place = "state_url";
    IL_TRY(as_state_error(
        il_connect_state(state->arena, config, host, NULL, &state->connection, err), err));
    return il_state_execute(state, err, "SET search_path = " IL_STATE_SCHEMA);
}
