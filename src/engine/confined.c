#include "engine/confined.h"

#include "engine/backend.h"

il_status il_require_one_query(il_arena *arena, const il_sql *text, il_query **query,
                               il_error *err) {
    if (il_query_parse(arena, text, query, err) == IL_OK) return IL_OK;
    err->status = IL_EREFUSED;
    return il_error_prefix(err, "this query must be one SELECT");
}

il_status il_refuse_reach(il_error *err, const char *what, const char *name) {
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "this query may only read the warehouse's tables, not %s \"%s\"", what, name);
    return IL_EREFUSED;
}

il_status il_fetch_confined(il_connection *connection, il_arena *arena, const il_sql *query,
                            int64_t limit, il_columns *columns, il_rows *rows, il_error *err) {
    IL_TRY(connection->backend->confine(connection, arena, query, err));
    IL_TRY(il_describe(connection, arena, query, columns, err));
    if (il_has_transactions(connection)) {
        IL_TRY(il_executef(connection, err, "BEGIN TRANSACTION READ ONLY"));
        connection->in_transaction = true;
    }
    il_sql *limited =
        il_sql_format(arena, query->dialect, "SELECT * FROM (%Q\n) AS q LIMIT %D", query, limit);
    il_status status = il_fetch(connection, arena, limited, rows, err);
    il_rollback(connection);
    return status;
}
