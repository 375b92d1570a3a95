/* Publishes views, with their comments. */
#include "engine/backend.h"

il_status il_blame_view_change(il_arena *arena, const il_view_change *change, il_error *err) {
    if (err->status == IL_ECANCELLED) return err->status;
    return il_error_prefix(err, "cannot %s the view %s", change->shows.name ? "publish" : "drop",
                           il_table_label(arena, &change->view));
}

static il_status publish_view(il_connection *connection, il_arena *arena,
                              const il_view_change *change, il_error *err) {
    if (connection->backend->fixed_views)
        return il_fixed_view_publish(connection, arena, change, err);
    il_table view = il_qualified(connection, &change->view);
    if (!change->shows.name) return il_executef(connection, err, "DROP VIEW IF EXISTS %T", &view);
    if (connection->backend->view_with_comments && (change->description || change->comments))
        return connection->backend->view_with_comments(connection, arena, change, err);
    if (change->stays) return IL_OK;
    /* Without the catalog's name in it, the view survives a renaming of the file. */
    return il_executef(connection, err, "CREATE %sVIEW %T %sAS SELECT * FROM %T",
                       change->exists ? "OR REPLACE " : "", &view,
                       connection->backend->view_options, &change->shows);
}

static il_status publish_views(il_connection *connection, il_arena *arena,
                               const il_view_change *changes, size_t count, il_error *err) {
    if (connection->backend->views_publish)
        return connection->backend->views_publish(connection, arena, changes, count, err);
    for (size_t i = 0; i < count; i++)
        if (publish_view(connection, arena, &changes[i], err) != IL_OK)
            return il_blame_view_change(arena, &changes[i], err);
    return IL_OK;
}

il_status il_views_prepare(il_connection *connection, il_arena *arena,
                           const il_view_change *changes, size_t count, const il_events *events,
                           il_error *err) {
    const il_backend *backend = connection->backend;
    return backend->views_prepare
               ? backend->views_prepare(connection, arena, changes, count, events, err)
               : IL_OK;
}

bool il_views_keep_comments(const il_connection *connection) {
    return connection->backend->keeps_comments;
}

il_map il_view_comments(il_arena *arena, const il_view_change *change) {
    il_map texts = il_map_new(arena);
    for (size_t i = 0; i < il_size(change->comments); i++)
        il_map_put(&texts, change->comments->members.items[i].key,
                   il_text(il_at(change->comments, i)));
    return texts;
}

static il_status word_comments(il_connection *connection, il_arena *arena,
                               const il_view_change *change, il_sql *statements, il_error *err) {
    const il_table view = il_qualified(connection, &change->view);
    const char *text = change->description;
    if (text) il_sql_append(statements, "COMMENT ON VIEW %T IS %L;", &view, *text ? text : NULL);
    if (!il_size(change->comments) || connection->backend->comments_views_only) return IL_OK;
    const il_map texts = il_view_comments(arena, change);
    const il_table table = il_qualified(connection, &change->shows);
    il_columns columns = {0};
    IL_TRY(il_describe_table(connection, arena, &table, &columns, err));
    for (size_t i = 0; i < columns.count; i++) {
        text = il_map_get(&texts, columns.items[i].name);
        if (text)
            il_sql_append(statements, "COMMENT ON COLUMN %T.%I IS %L;", &view,
                          columns.items[i].name, *text ? text : NULL);
    }
    return IL_OK;
}

/* The comments are worded first, since readers wait from the first move to the commit. */
static il_status publish_with_comments(il_connection *connection, il_arena *arena,
                                       const il_view_change *changes, size_t count, il_error *err) {
    il_sql **statements = IL_NEW_ARRAY(arena, il_sql *, count);
    const bool are_apart =
        !connection->backend->view_with_comments && !connection->backend->fixed_views;
    for (size_t i = 0; are_apart && i < count; i++) {
        statements[i] = il_sql_new(arena, il_connection_dialect(connection));
        if (word_comments(connection, arena, &changes[i], statements[i], err) != IL_OK)
            return il_blame_view_change(arena, &changes[i], err);
    }
    IL_TRY(publish_views(connection, arena, changes, count, err));
    for (size_t i = 0; i < count; i++)
        if (statements[i] && statements[i]->buf.length &&
            il_execute(connection, statements[i], NULL, err) != IL_OK)
            return il_blame_view_change(arena, &changes[i], err);
    return IL_OK;
}

il_status il_views_publish(il_connection *connection, const il_view_change *changes, size_t count,
                           il_error *err) {
    il_arena *arena = il_arena_new();
    const il_status status = publish_with_comments(connection, arena, changes, count, err);
    il_arena_free(arena);
    return status;
}
