#include <inttypes.h>
#include <stdlib.h>

#include "engine/backend.h"
#include "engine/fields.h"

il_status il_execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                     il_error *err) {
    int64_t changed = -1;
    IL_TRY(il_statement_enter(connection, err));
    il_status status = connection->backend->driver->execute(connection, sql, &changed, err);
    if (changed_rows) *changed_rows = changed;
    return il_statement_leave(connection, status, err);
}

il_status il_executef(il_connection *connection, il_error *err, const char *format, ...) {
    il_arena *arena = il_arena_new();
    il_sql *sql = il_sql_new(arena, il_connection_dialect(connection));
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
    il_status status = il_execute(connection, sql, NULL, err);
    il_arena_free(arena);
    return status;
}

il_status il_query_open(il_connection *connection, const il_sql *query, struct ArrowSchema *schema,
                        il_error *err) {
    IL_TRY(il_statement_enter(connection, err));
    il_status status = connection->backend->driver->query(connection, query, schema, err);
    return il_statement_leave(connection, status, err);
}

il_status il_query_next(il_connection *connection, const il_sql *query, struct ArrowArray *batch,
                        il_error *err) {
    *batch = (struct ArrowArray){0};
    IL_TRY(il_statement_enter(connection, err));
    il_status status = connection->backend->driver->next(connection, query, batch, err);
    return il_statement_leave(connection, status, err);
}

static il_status open_whole(il_connection *connection, const il_sql *query,
                            struct ArrowSchema *schema, il_error *err) {
    const il_driver *driver = connection->backend->driver;
    if (!driver->query_whole) return il_query_open(connection, query, schema, err);
    IL_TRY(il_statement_enter(connection, err));
    return il_statement_leave(connection, driver->query_whole(connection, query, schema, err), err);
}

static il_status collect_names(il_arena *arena, const struct ArrowSchema *schema, il_rows *rows,
                               il_error *err) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        const struct ArrowSchema *field = schema->children[i];
        if (!il_field_is_plain(field))
            return il_fail(err, IL_EENGINE, "cannot show column \"%s\" as text", field->name);
        IL_PUSH(arena, rows->names, il_strdup(arena, field->name));
    }
    return IL_OK;
}

static void add_row(il_arena *arena, const struct ArrowSchema *schema,
                    const struct ArrowArray *batch, int64_t row, il_rows *rows) {
    for (int64_t i = 0; i < batch->n_children; i++)
        IL_PUSH(arena, rows->cells,
                il_plain_text(arena, schema->children[i], batch->children[i], batch->offset + row));
    rows->count++;
}

static il_status collect_rows(il_connection *connection, il_arena *arena, const il_sql *query,
                              const struct ArrowSchema *schema, il_rows *rows, il_error *err) {
    IL_TRY(collect_names(arena, schema, rows, err));
    for (;;) {
        struct ArrowArray batch;
        IL_TRY(il_query_next(connection, query, &batch, err));
        if (!batch.release) return IL_OK;
        for (int64_t row = 0; row < batch.length; row++) add_row(arena, schema, &batch, row, rows);
        batch.release(&batch);
    }
}

il_status il_fetch_plain(il_connection *connection, il_arena *arena, const il_sql *query,
                         il_rows *rows, il_error *err) {
    *rows = (il_rows){0};
    struct ArrowSchema schema = {0};
    connection->wants_text = true;
    il_status status = open_whole(connection, query, &schema, err);
    connection->wants_text = false;
    if (status == IL_OK) status = collect_rows(connection, arena, query, &schema, rows, err);
    if (schema.release) schema.release(&schema);
    connection->backend->driver->finish(connection);
    return status;
}

il_status il_fetch_plainf(il_connection *connection, il_arena *arena, il_rows *rows, il_error *err,
                          const char *format, ...) {
    il_sql *sql = il_sql_new(arena, il_connection_dialect(connection));
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
    return il_fetch_plain(connection, arena, sql, rows, err);
}

il_sql *il_numbered_source(il_arena *arena, const il_sql *query, size_t column_count) {
    il_sql *sql = il_sql_format(arena, query->dialect, "(%Q\n) AS q(", query);
    for (size_t i = 0; i < column_count; i++) il_sql_append(sql, i ? ", c%d" : "c%d", (int)i + 1);
    il_sql_append(sql, ")");
    return sql;
}

void il_keep_order(il_sql *outer, const il_sql *inner, il_columns columns, const char *prefix) {
    il_strings names = {0};
    for (size_t i = 0; i < columns.count; i++)
        IL_PUSH(outer->buf.arena, names, columns.items[i].name);
    il_order_carry(outer, inner, names, prefix);
}

il_sql *il_select_as_text(const il_connection *connection, il_arena *arena, const il_sql *query,
                          il_strings names) {
    il_sql *sql = il_sql_format(arena, query->dialect, "SELECT ");
    for (size_t i = 0; i < names.count; i++)
        il_sql_append(sql, "%sCAST(c%d AS %s) AS %I", i ? ", " : "", (int)i + 1,
                      connection->backend->text_type, names.items[i]);
    il_sql_append(sql, " FROM %Q", il_numbered_source(arena, query, names.count));
    return sql;
}

il_status il_fetch(il_connection *connection, il_arena *arena, const il_sql *query, il_rows *rows,
                   il_error *err) {
    *rows = (il_rows){0};
    if (connection->backend->as_text)
        IL_TRY(connection->backend->as_text(connection, arena, &query, err));
    return il_fetch_plain(connection, arena, query, rows, err);
}

enum { CELLS_IN_PART = 8192 };

/* Returns whether more are wanted. */
static bool hand_out(const struct ArrowSchema *schema, const struct ArrowArray *batch,
                     il_strings names, bool (*take)(void *, const il_rows *), void *context) {
    bool wants_more = true;
    for (int64_t row = 0; wants_more && row < batch->length;) {
        il_arena *arena = il_arena_new();
        il_rows part = {names};
        while (row < batch->length && part.cells.count < CELLS_IN_PART)
            add_row(arena, schema, batch, row++, &part);
        wants_more = take(context, &part);
        il_arena_free(arena);
    }
    return wants_more;
}

il_status il_fetch_in_parts(il_connection *connection, il_arena *arena, const il_sql *query,
                            bool (*take)(void *context, const il_rows *), void *context,
                            il_error *err) {
    if (connection->backend->as_text)
        IL_TRY(connection->backend->as_text(connection, arena, &query, err));
    struct ArrowSchema schema = {0};
    il_rows head = {0};
    connection->wants_text = true;
    il_status status = il_query_open(connection, query, &schema, err);
    connection->wants_text = false;
    if (status == IL_OK) status = collect_names(arena, &schema, &head, err);
    for (bool goes_on = status == IL_OK; goes_on;) {
        struct ArrowArray batch;
        status = il_query_next(connection, query, &batch, err);
        if (status != IL_OK || !batch.release) break;
        goes_on = hand_out(&schema, &batch, head.names, take, context);
        batch.release(&batch);
    }
    if (schema.release) schema.release(&schema);
    connection->backend->driver->finish(connection);
    return status;
}

il_status il_fetch_int(il_connection *connection, const il_sql *query, int64_t *number,
                       il_error *err) {
    il_arena *arena = il_arena_new();
    il_rows rows;
    il_status status = il_fetch(connection, arena, query, &rows, err);
    const char *text = status == IL_OK && rows.cells.count ? rows.cells.items[0] : NULL;
    *number = text ? strtoimax(text, NULL, 10) + il_equal(text, "true") : 0;
    il_arena_free(arena);
    return status;
}

il_status il_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                      il_columns *columns, il_error *err) {
    *columns = (il_columns){0};
    return connection->backend->describe(connection, arena, query, columns, err);
}

il_status il_engine_version(il_connection *connection, il_arena *arena, const char **version,
                            il_error *err) {
    il_rows rows;
    IL_TRY(
        il_fetch_plainf(connection, arena, &rows, err, "%s", connection->backend->version_query));
    *version = il_cell(&rows, 0, 0);
    return IL_OK;
}

bool il_has_transactions(const il_connection *connection) {
    return connection->backend->transactions;
}

il_status il_begin(il_connection *connection, il_error *err) {
    IL_TRY(il_cancel_check(il_connection_cancel(connection), err));
    if (!il_has_transactions(connection)) return IL_OK;
    connection->shields++;
    il_status status = il_executef(connection, err, "BEGIN");
    connection->shields--;
    if (status == IL_OK) connection->in_transaction = true;
    return status;
}

il_status il_commit(il_connection *connection, il_error *err) {
    if (!connection->in_transaction) return IL_OK;
    connection->shields++;
    /* COMMIT in an aborted transaction rolls back and reports success; a query there fails. */
    il_status status =
        connection->failed_in_transaction ? il_executef(connection, err, "SELECT 1") : IL_OK;
    if (status == IL_OK) status = il_executef(connection, err, "COMMIT");
    connection->shields--;
    if (status != IL_OK) il_rollback(connection);
    connection->in_transaction = connection->failed_in_transaction = false;
    return status;
}

void il_rollback(il_connection *connection) {
    if (!connection->in_transaction) return;
    il_error ignored = {0};
    connection->shields++;
    il_executef(connection, &ignored, "ROLLBACK");
    connection->shields--;
    connection->in_transaction = connection->failed_in_transaction = false;
    il_error_clear(&ignored);
}
