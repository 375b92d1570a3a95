#include "engine/confined.h"

#include "engine/backend.h"
#include "sql/token.h"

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

il_status il_confine_by_names(il_connection *connection, il_arena *arena, const il_sql *query,
                              const char *const *functions, il_error *err) {
    il_query *parsed = NULL;
    IL_TRY(il_require_one_query(arena, query, &parsed, err));
    for (il_token token = il_token_next(query, 0); token.kind != IL_TOKEN_END;) {
        const il_token following = il_token_next(query, token.end);
        const bool is_name = token.kind == IL_TOKEN_WORD || token.kind == IL_TOKEN_QUOTED;
        const char *name = is_name ? il_token_value(arena, query, token) : "";
        if (il_token_is(query, following, "(") && il_is_one_of(name, functions))
            return il_refuse_reach(err, "the function", name);
        token = following;
    }
    il_catalog warehouse;
    IL_TRY(il_catalog_read(connection, arena, &warehouse, err));
    for (size_t i = 0; i < parsed->references.count; i++) {
        const il_table *table = &parsed->references.items[i].table;
        const char *label = il_table_label(arena, table);
        if (table->schema && !il_map_get(&warehouse.by_label, label))
            return il_refuse_reach(err, "the table", label);
    }
    return IL_OK;
}

il_sql *il_first_rows(il_arena *arena, const il_sql *query, il_columns columns, il_strings renamed,
                      int64_t limit) {
    il_sql *sql = il_sql_format(arena, query->dialect, "SELECT * FROM (%Q\n) AS q",
                                il_order_limit(arena, query, limit));
    if (renamed.count) il_sql_append(sql, "(%C)", renamed);
    il_keep_order(sql, query, columns, "");
    if (limit) il_sql_append(sql, " LIMIT %D", limit);
    return sql;
}

il_status il_fetch_confined(il_connection *connection, il_arena *arena, const il_sql *query,
                            int64_t limit, il_columns *columns, il_rows *rows, il_error *err) {
    IL_TRY(connection->backend->confine(connection, arena, query, err));
    IL_TRY(il_describe(connection, arena, query, columns, err));
    if (il_has_transactions(connection)) {
        IL_TRY(il_executef(connection, err, "BEGIN TRANSACTION READ ONLY"));
        connection->in_transaction = true;
    }
    const il_sql *limited = il_first_rows(arena, query, *columns, (il_strings){0}, limit);
    il_status status = il_fetch(connection, arena, limited, rows, err);
    il_rollback(connection);
    return status;
}
