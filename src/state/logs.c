#include "state/logs.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/json.h"
#include "plan/records.h"

il_status il_log_store(il_state *state, int64_t run, const char *model, const il_value *lines,
                       il_error *err) {
    return il_state_execute(state, err, "INSERT INTO logs VALUES (%D, %L, %D, %L)", run, model,
                            il_now(), il_json(lines->arena, lines));
}

typedef struct line {
    int64_t time;
    size_t number;
    const char *model, *text;
} line;

static int by_time(const void *left, const void *right) {
    const line *first = left, *second = right;
    if (first->time != second->time) return first->time < second->time ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

il_status il_logs_load(il_state *state, il_arena *arena, int64_t run, const char *model,
                       il_value **lines, il_error *err) {
    il_rows rows = {0};
    IL_VEC(line) all = {0};
    if (il_state_format(state) > 1)
        IL_TRY(il_state_query(state, arena, &rows, err,
                              "SELECT model, lines FROM logs WHERE run = %D ORDER BY written_at",
                              run));
    for (size_t i = 0; i < rows.count; i++) {
        if (model && !il_equal_nocase(model, il_cell(&rows, i, 0))) continue;
        const il_value *stored = il_record_value(arena, il_cell(&rows, i, 1));
        for (size_t j = 0; j < il_size(stored); j++)
            IL_PUSH(arena, all,
                    {il_get_int(il_at(stored, j), "time", 0), all.count, il_cell(&rows, i, 0),
                     il_get_string(il_at(stored, j), "text")});
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_time);
    *lines = il_list(arena);
    for (size_t i = 0; i < all.count; i++) {
        il_value *entry = il_add_object(*lines);
        il_put_string(entry, "time", il_time_format(arena, all.items[i].time));
        il_put_string(entry, "model", all.items[i].model);
        il_put_string(entry, "text", all.items[i].text);
    }
    return IL_OK;
}

static void remove_rows(il_value *value) {
    size_t kept = 0;
    for (size_t i = 0; i < il_size(value); i++) {
        const il_member member = value->members.items[i];
        if (il_equal(member.key, "sample") || il_equal(member.key, "detail")) continue;
        remove_rows(member.value);
        value->members.items[kept++] = member;
    }
    if (il_size(value)) value->members.count = kept;
}

/* `column` holds JSON, and the expression `key` tells a row from the others. */
static il_status scrub(il_state *state, il_arena *arena, const char *table, const char *key,
                       const char *column, const char *time, int64_t until, il_error *err) {
    il_rows rows = {0};
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT %s, %s FROM %s WHERE %s <= %D AND (%s LIKE '%%\"sample\"%%'"
                          " OR %s LIKE '%%\"detail\"%%')",
                          key, column, table, time, until, column, column));
    for (size_t i = 0; i < rows.count; i++) {
        il_value *value = (il_value *)il_record_value(arena, il_cell(&rows, i, 1));
        remove_rows(value);
        IL_TRY(il_state_execute(state, err, "UPDATE %s SET %s = %L WHERE %s = %L", table, column,
                                il_json(arena, value), key, il_cell(&rows, i, 0)));
    }
    return IL_OK;
}

static il_status forget(il_state *state, il_arena *arena, int64_t until, il_error *err) {
    IL_TRY(il_state_execute(state, err, "DELETE FROM logs WHERE written_at <= %D", until));
    IL_TRY(scrub(state, arena, "runs", "id", "report", "finished_at", until, err));
    IL_TRY(scrub(state, arena, "runs", "id", "error", "finished_at", until, err));
    const char *key = "environment || ' ' || model";
    IL_TRY(scrub(state, arena, "draft_results", key, "results", "checked_at", until, err));
    return scrub(state, arena, "check_results", key, "results", "checked_at", until, err);
}

il_status il_state_forget_rows(il_state *state, il_arena *arena, int64_t until, il_error *err) {
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, forget(state, arena, until, err), err);
}
