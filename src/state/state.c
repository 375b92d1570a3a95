#include "state/state.h"

#include "state/backend.h"

il_status il_state_open(const il_config *config, const il_host *host, il_access access,
                        il_state **state, il_error *err) {
    il_arena *arena = il_arena_new();
    il_state *opened = IL_NEW(arena, il_state);
    opened->arena = arena;
    il_status status =
        config->state_url
            ? il_state_open_postgres(opened, config, host, err)
            : il_state_open_sqlite(opened, il_path_join(arena, config->root, config->state_path),
                                   access, err);
    if (status == IL_OK) status = il_state_set_up(opened, access, err);
    if (status == IL_OK)
        *state = opened;
    else
        il_state_close(opened);
    return status;
}

void il_state_close(il_state *state) {
    if (!state) return;
    state->backend->close(state);
    il_arena_free(state->arena);
}

/* SQLite quotes as Postgres does. */
il_sql *il_state_sql(il_arena *arena) { return il_sql_new(arena, &il_postgres); }

static il_status run(il_state *state, il_arena *arena, il_rows *rows, il_error *err,
                     const char *format, va_list arguments) {
    il_arena *scratch = il_arena_new();
    il_sql *sql = il_state_sql(scratch);
    il_sql_vappend(sql, format, arguments);
    il_status status = state->backend->run(state, sql, arena, rows, err);
    il_arena_free(scratch);
    return status;
}

il_status il_state_execute(il_state *state, il_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    il_status status = run(state, NULL, NULL, err, format, arguments);
    va_end(arguments);
    return status;
}

il_status il_state_query(il_state *state, il_arena *arena, il_rows *rows, il_error *err,
                         const char *format, ...) {
    *rows = (il_rows){0};
    va_list arguments;
    va_start(arguments, format);
    il_status status = run(state, arena, rows, err, format, arguments);
    va_end(arguments);
    return status;
}

int64_t il_cell_int(const il_rows *rows, size_t row, size_t column) {
    const char *text = il_cell(rows, row, column);
    int64_t number = 0;
    return text && il_parse_int(text, &number) ? number : 0;
}

il_status il_state_begin(il_state *state, il_access access, il_error *err) {
    return state->backend->begin(state, access, err);
}

il_status il_state_end(il_state *state, il_status status, il_error *err) {
    if (status == IL_OK) status = state->backend->commit(state, err);
    if (status != IL_OK) state->backend->rollback(state);
    return status;
}
