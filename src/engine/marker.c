/* A marker is a row of one table. Where writers to a table conflict whichever rows they touch, it
 * is an empty view instead, named after its subject and its token. */
#include "engine/marker.h"

#include "base/hash.h"
#include "engine/backend.h"

static il_table markers_table(const il_connection *connection, const char *catalog) {
    return il_qualified(connection, &(il_table){catalog, il_meta_schema(connection), "markers"});
}

static bool are_views(const il_connection *connection, const char *catalog) {
    return connection->backend->markers_are_views &&
           (!catalog || il_equal_nocase(catalog, connection->database->catalog));
}

/* No key: an index would make writers of different subjects meet. */
static il_status create_table(il_connection *connection, const il_table *table, il_error *err) {
    return il_executef(connection, err, "CREATE TABLE IF NOT EXISTS %T (subject %s, token %s)",
                       table, connection->backend->text_type, connection->backend->text_type);
}

il_status il_markers_ensure(il_connection *connection, const char *catalog, il_error *err) {
    il_table table = markers_table(connection, catalog);
    IL_TRY(il_schema_ensure(connection, &table, err));
    if (are_views(connection, catalog)) return IL_OK;
    il_status status = create_table(connection, &table, err);
    if (il_lost_race(connection, status, err)) status = create_table(connection, &table, err);
    IL_TRY(status);
    return il_table_allow_changes(connection, &table, err);
}

static il_status write_view(il_connection *connection, il_arena *arena, const char *subject,
                            const char *token, il_error *err) {
    const char *prefix = il_format(arena, "marker_%s_", il_digest(arena, subject));
    il_table view = {.schema = il_meta_schema(connection),
                     .name = il_format(arena, "%s%s", prefix, il_digest(arena, token))};
    il_catalog catalog;
    IL_TRY(il_catalog_list(connection, arena, &view, &catalog, err));
    if (il_map_get(&catalog.by_label, il_table_label(arena, &view))) return IL_OK;
    IL_TRY(il_view_create(
        connection, &view,
        il_sql_format(arena, il_connection_dialect(connection), "SELECT 1 AS marker"), err));
    for (size_t i = 0; i < catalog.relations.count; i++) {
        const il_table *older = &catalog.relations.items[i]->table;
        if (il_starts_with(older->name, prefix))
            IL_TRY(il_relation_drop(connection, older, true, err));
    }
    return IL_OK;
}

static il_status hold_token(il_connection *connection, const char *token, il_error *err) {
    const char *statement = connection->backend->hold_name;
    return statement ? il_executef(connection, err, statement, token) : IL_OK;
}

il_status il_marker_write(il_connection *connection, const char *catalog, const char *subject,
                          const char *token, il_error *err) {
    if (are_views(connection, catalog)) {
        il_arena *arena = il_arena_new();
        il_status status = write_view(connection, arena, subject, token, err);
        il_arena_free(arena);
        return status;
    }
    il_table table = markers_table(connection, catalog);
    IL_TRY(hold_token(connection, token, err));
    IL_TRY(il_executef(connection, err, "DELETE FROM %T WHERE subject = %L", &table, subject));
    return il_executef(connection, err, "INSERT INTO %T VALUES (%L, %L)", &table, subject, token);
}

static il_status find(il_connection *connection, il_arena *arena, const char *catalog,
                      const char *token, bool alone, bool *found, il_error *err) {
    il_table table = markers_table(connection, catalog);
    if (are_views(connection, catalog)) {
        il_catalog views;
        IL_TRY(il_catalog_list(connection, arena, &table, &views, err));
        const char *suffix = il_digest(arena, token);
        for (size_t i = 0; i < views.relations.count; i++)
            *found |= il_ends_with(views.relations.items[i]->table.name, suffix);
        return IL_OK;
    }
    bool exists = false;
    IL_TRY(il_table_exists(connection, &table, &exists, err));
    if (!exists) return IL_OK;
    /* A server may still be committing it. Among other writers, only that one is waited for. */
    IL_TRY(alone ? il_table_await_writers(connection, &table, err)
                 : hold_token(connection, token, err));
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "SELECT subject FROM %T WHERE token = %L",
                           &table, token));
    *found = rows.count > 0;
    return IL_OK;
}

il_status il_marker_find(il_connection *connection, const char *catalog, const char *token,
                         bool alone, bool *found, il_error *err) {
    il_arena *arena = il_arena_new();
    *found = false;
    il_status status = find(connection, arena, catalog, token, alone, found, err);
    il_arena_free(arena);
    return status;
}

il_status il_marker_label_commits(il_connection *connection, const char *token, il_error *err) {
    if (connection->backend->witnesses) {
        connection->label = token;
        return IL_OK;
    }
    connection->shields++;
    il_status status = il_executef(connection, err, token ? "SET %s = %s" : "RESET %s",
                                   connection->backend->commit_label, token);
    connection->shields--;
    return status;
}

il_status il_marker_find_append(il_connection *connection, il_arena *arena, const char *table,
                                const char *token, bool *found, il_error *err) {
    const il_strings parts = il_split(arena, table, ".");
    il_table target = {0};
    for (size_t i = 0; i < parts.count; i++)
        target = (il_table){target.schema, target.name, parts.items[i]};
    IL_TRY(il_table_exists(connection, &target, found, err));
    if (!*found) return IL_OK;
    return connection->backend->append_find(connection, arena, &target, token, found, err);
}

void il_marker_forget_append(il_connection *connection, const char *token) {
    if (!connection->backend->witnesses) return;
    il_arena *arena = il_arena_new();
    il_error ignored = {0}; /* a witness that stays is never asked again */
    connection->backend->witnesses->forget(connection, arena, token, &ignored);
    il_error_clear(&ignored);
    il_arena_free(arena);
}
