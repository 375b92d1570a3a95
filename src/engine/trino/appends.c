/* Iceberg records with each snapshot the id of the query that made it. An INSERT has its id before
 * it starts, so its witness is a view that gives that id. */
#include "engine/trino/trino.h"

static il_table witness_of(const il_connection *connection, il_arena *arena, const char *label) {
    return (il_table){.schema = il_meta_schema(connection),
                      .name = il_format(arena, "append_%s", label)};
}

static il_status insert(il_connection *connection, il_arena *arena, const il_sql *statement,
                        const char *label, il_error *err) {
    const il_table witness = witness_of(connection, arena, label);
    il_value *submitted = NULL;
    IL_TRY(il_schema_ensure(connection, &witness, err));
    IL_TRY(il_hosted_ask(connection, "submit", il_object(arena), statement, &submitted, err));
    IL_TRY(il_view_create(
        connection, &witness,
        il_sql_format(arena, &il_trino, "SELECT %L AS query", il_get_string(submitted, "query")),
        err));
    return il_hosted_ask(connection, "start", il_object(arena), statement, NULL, err);
}

static il_status forget(il_connection *connection, il_arena *arena, const char *label,
                        il_error *err) {
    const il_table witness = witness_of(connection, arena, label);
    return il_relation_drop(connection, &witness, true, err);
}

const il_witnesses il_trino_witnesses = {insert, forget};

il_status il_trino_append_find(il_connection *connection, il_arena *arena, const il_table *table,
                               const char *label, bool *found, il_error *err) {
    const il_table witness = witness_of(connection, arena, label);
    IL_TRY(il_table_exists(connection, &witness, found, err));
    if (!*found) return IL_OK;
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "SELECT query FROM %T", &witness));
    il_value *request = il_object(arena);
    const char *query = il_text(il_put_string(request, "query", il_cell(&rows, 0, 0)));
    IL_TRY(il_hosted_ask(connection, "end", request, NULL, NULL, err));
    const il_table snapshots = {table->catalog, table->schema,
                                il_format(arena, "%s$snapshots", table->name)};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT 1 FROM %T WHERE element_at(summary, 'trino_query_id') = %L",
                           &snapshots, query));
    *found = rows.count > 0;
    return IL_OK;
}
