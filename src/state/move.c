#include "state/move.h"

#include <assert.h>

#include "state/backend.h"
#include "state/lock.h"

enum { ROWS_AT_ONCE = 200 };

static il_status refuse_used(il_state *to, il_arena *arena, il_error *err) {
    il_rows used;
    IL_TRY(il_state_query(to, arena, &used, err,
                          "SELECT 1 FROM storages UNION ALL SELECT 1 FROM environments UNION ALL "
                          "SELECT 1 FROM api_keys LIMIT 1"));
    if (!used.count) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "the state at `state_url` is in use already, and two states cannot be merged");
    return il_hint(err, "give `state_url` a database that has no schema interlace_state");
}

/* Every value goes as text, which the column's type takes in. */
static il_status insert(il_state *to, il_arena *arena, const char *table, const il_rows *rows,
                        il_error *err) {
    il_sql *values = il_state_sql(arena);
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t i = 0; i < rows->names.count; i++)
            il_sql_append(values, "%s%L", i ? ", " : row ? "), (" : "(", il_cell(rows, row, i));
    }
    return il_state_execute(to, err, "INSERT INTO %I (%C) VALUES %Q)", table, rows->names, values);
}

static il_status copy_table(il_state *from, il_state *to, const char *table, il_error *err) {
    il_status status = il_state_execute(to, err, "DELETE FROM %I", table);
    for (int64_t done = 0, count = ROWS_AT_ONCE; status == IL_OK && count == ROWS_AT_ONCE;
         done += count) {
        il_arena *arena = il_arena_new();
        il_rows rows;
        status = il_state_query(from, arena, &rows, err,
                                "SELECT * FROM %I ORDER BY rowid LIMIT %d OFFSET %D", table,
                                ROWS_AT_ONCE, done);
        count = (int64_t)rows.count;
        if (status == IL_OK && count) status = insert(to, arena, table, &rows, err);
        il_arena_free(arena);
    }
    return status;
}

static il_status copy_all(il_state *from, il_state *to, il_error *err) {
    il_rows tables;
    IL_TRY(refuse_used(to, to->arena, err));
    IL_TRY(il_state_query(
        from, from->arena, &tables, err,
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"));
    for (size_t i = 0; i < tables.count; i++)
        IL_TRY(copy_table(from, to, il_cell(&tables, i, 0), err));
    return il_state_execute(
        to, err, "SELECT setval(pg_get_serial_sequence('runs', 'id'), max(id)) FROM runs");
}

il_status il_state_copy(il_state *from, il_state *to, il_error *err) {
    assert(il_state_is_under_lock(from) && il_state_is_under_lock(to));
    IL_TRY(il_state_begin(from, IL_READ_ONLY, err));
    il_status status = il_state_begin(to, IL_READ_WRITE, err);
    if (status == IL_OK) status = il_state_end(to, copy_all(from, to, err), err);
    return il_state_end(from, status, err);
}
