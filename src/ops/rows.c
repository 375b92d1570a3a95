#include "ops/rows.h"

#include "base/yaml.h"
#include "engine/arrow.h"
#include "engine/confined.h"
#include "exec/column_types.h"
#include <assert.h>

/* What a value of this type becomes, if its text allows. */
static il_value_kind kind_of(const il_dialect *dialect, const char *type) {
    if (il_equal_nocase(type, "boolean")) return IL_BOOL;
    return il_type_is_number(il_type_parse(dialect, type)) ? IL_FLOAT : IL_STRING;
}

static il_value *to_cell(il_arena *arena, il_value_kind kind, const char *text) {
    if (!text) return il_null(arena);
    if (kind == IL_BOOL) return il_bool(arena, il_equal(text, "true"));
    return il_scalar(arena, kind == IL_STRING ? IL_STRING : il_number_kind(text), text);
}

il_value *il_typed_cell(il_arena *arena, const il_dialect *dialect, const char *type,
                        const char *text) {
    return to_cell(arena, kind_of(dialect, type), text);
}

enum { DAEMON_LIMIT = 100000 };

const il_option il_option_rows = {"limit", IL_OPTION_INTEGER, "The most rows to give; 0 for all",
                                  "N", 'n'};

il_status il_requested_limit(const il_call *call, int64_t usual, int64_t *limit, il_error *err) {
    *limit = il_get_int(call->request, "limit", usual);
    if (*limit < 0) return il_fail(err, IL_EUSAGE, "the limit cannot be negative");
    if (*limit > INT32_MAX) *limit = 0;
    if (call->confined && (!*limit || *limit > DAEMON_LIMIT)) *limit = DAEMON_LIMIT;
    return IL_OK;
}

static il_value *to_result(il_arena *arena, const il_dialect *dialect, il_columns columns,
                           const il_rows *rows, int64_t limit) {
    il_value *result = il_object(arena);
    il_value *names = il_put_list(result, "columns"), *types = il_put_list(result, "types");
    il_value *list = il_put_list(result, "rows");
    il_value_kind *kinds = IL_NEW_ARRAY(arena, il_value_kind, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        kinds[i] = kind_of(dialect, columns.items[i].type);
        il_add_string(names, columns.items[i].name);
        il_add_string(types, columns.items[i].type);
    }
    bool truncated = limit && rows->count > (size_t)limit;
    for (size_t row = 0; row < (truncated ? (size_t)limit : rows->count); row++) {
        il_value *cells = il_add(list, il_list(arena));
        for (size_t i = 0; i < columns.count; i++)
            il_add(cells, to_cell(arena, kinds[i], il_cell(rows, row, i)));
    }
    il_put_bool(result, "truncated", truncated);
    return result;
}

/* A table with two columns of one name is of little use, so the later get a number. */
static il_strings distinct_names(il_arena *arena, il_columns columns) {
    il_map taken = il_map_new(arena);
    il_strings names = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i].name;
        for (int number = 1; il_map_get(&taken, name); number++)
            name = il_format(arena, "%s_%d", columns.items[i].name, number);
        il_map_put(&taken, name, name);
        IL_PUSH(arena, names, name);
    }
    return names;
}

static il_status hand_over(il_call *call, il_connection *connection, const il_sql *sql,
                           int64_t limit, il_error *err) {
    assert(!call->confined);
    il_columns columns = {0};
    IL_TRY(il_describe(connection, call->arena, sql, &columns, err));
    const il_sql *named =
        il_first_rows(call->arena, sql, columns, distinct_names(call->arena, columns), limit);
    struct ArrowArrayStream rows;
    il_read_on(connection, named, &rows);
    return call->rows.take(call->rows.context, &rows, err);
}

typedef struct parting {
    il_call *call;
    const il_dialect *dialect;
    il_columns columns;
    size_t room; /* for further rows */
    bool truncated;
} parting;

static bool pass_on(void *context, const il_rows *rows) {
    parting *self = context;
    il_rows allowed = *rows;
    self->truncated = rows->count > self->room;
    if (self->truncated) allowed.count = self->room;
    self->room -= allowed.count;
    self->call->gave_part = true;
    il_arena *arena = il_arena_new();
    const bool wants_more = self->call->take_part(
        self->call->part_context, to_result(arena, self->dialect, self->columns, &allowed, 0));
    il_arena_free(arena);
    return wants_more;
}

static il_status answer_in_parts(il_call *call, il_connection *connection, const il_sql *query,
                                 il_columns columns, int64_t limit, il_error *err) {
    parting parts = {call, query->dialect, columns, limit ? (size_t)limit : SIZE_MAX};
    IL_TRY(il_fetch_in_parts(connection, call->arena, query, pass_on, &parts, err));
    IL_TRY(il_cancel_check(call->cancel, err)); /* which also ends a daemon's wait for its reader */
    call->result = to_result(call->arena, query->dialect, columns, &(il_rows){0}, 0);
    il_replace(call->result, "truncated", il_bool(call->arena, parts.truncated));
    return IL_OK;
}

il_status il_answer_rows(il_call *call, il_connection *connection, const il_sql *query,
                         int64_t limit, bool confined, il_error *err) {
    if (call->rows.take) return hand_over(call, connection, query, limit, err);
    il_arena *arena = call->arena;
    il_columns columns = {0};
    il_rows rows = {0};
    /* One row past the limit shows whether there are more. */
    if (confined) {
        IL_TRY(il_fetch_confined(connection, arena, query, limit + 1, &columns, &rows, err));
    } else {
        IL_TRY(il_describe(connection, arena, query, &columns, err));
        const il_sql *limited =
            il_first_rows(arena, query, columns, (il_strings){0}, limit ? limit + 1 : 0);
        if (call->take_part) return answer_in_parts(call, connection, limited, columns, limit, err);
        IL_TRY(il_fetch(connection, arena, limited, &rows, err));
    }
    call->result = to_result(arena, query->dialect, columns, &rows, limit);
    return IL_OK;
}
