/* On some engines a view keeps the columns that it was made with, and fails once its query gives
 * others. A published view therefore lists its columns, so that a new one does not break it, and
 * Interlace's views are made anew after their table has changed. While that goes on, a marker
 * names the table, so that the next writer can finish after a crash. */
#include <string.h>

#include "base/fault.h"
#include "base/hash.h"
#include "engine/backend.h"
#include "plan/names.h"
#include "sql/token.h"

static const char marker_prefix[] = "altering_";

static il_status publish(il_connection *connection, il_arena *arena, const il_view_change *change,
                         il_error *err) {
    const il_backend *backend = connection->backend;
    if (!change->stays || change->description || change->comments) {
        il_columns columns = {0};
        il_strings names = {0};
        IL_TRY(il_describe_table(connection, arena, &change->shows, &columns, err));
        for (size_t i = 0; i < columns.count; i++) IL_PUSH(arena, names, columns.items[i].name);
        const il_sql *query = il_sql_format(arena, il_connection_dialect(connection),
                                            "SELECT %C FROM %T", names, &change->shows);
        IL_TRY(backend->fixed_views->define(connection, arena, change, query,
                                            il_size(change->comments) ? columns : (il_columns){0},
                                            err));
    }
    return backend->change_readers ? backend->change_readers(connection, arena, change, err)
                                   : IL_OK;
}

/* A view is made anew from what it shows, so nobody may move it meanwhile. Other processes write
 * only if the state is in Postgres, where `state` is the session that keeps them waiting. The
 * server ends that session if its process is suspended. The caller ends the turn, after a failure
 * too. */
static il_status take_turn(const il_connection *connection, il_arena *arena, il_connection **state,
                           il_error *err) {
    const il_engines *engines = connection->database->engines;
    const il_cancel *cancel = connection->shields ? NULL : connection->cancel;
    pthread_mutex_lock(&connection->database->views_turn);
    if (!engines->config || !engines->config->state_url) return IL_OK;
    il_status status = il_connect_state(arena, engines->config, engines->host, cancel, state, err);
    if (status == IL_OK)
        status = il_executef(*state, err,
                             "SELECT set_config('lock_timeout', '0', false),"
                             " set_config('idle_session_timeout', '5min', false)");
    if (status == IL_OK)
        status = il_executef(*state, err, "SELECT pg_advisory_lock(hashtext('interlace views'))");
    if (status == IL_OK || status == IL_ECANCELLED) return status;
    err->status = IL_ESTATE;
    return il_error_prefix(err, "cannot lock the views at `state_url`");
}

static void end_turn(const il_connection *connection, il_connection *state) {
    il_disconnect(state);
    pthread_mutex_unlock(&connection->database->views_turn);
}

il_status il_fixed_view_publish(il_connection *connection, il_arena *arena,
                                const il_view_change *change, il_error *err) {
    const il_table view = il_qualified(connection, &change->view);
    il_connection *state = NULL;
    il_status status = take_turn(connection, arena, &state, err);
    if (status == IL_OK)
        status = change->shows.name ? publish(connection, arena, change, err)
                                    : il_executef(connection, err, "DROP VIEW IF EXISTS %T", &view);
    end_turn(connection, state);
    return status;
}

static bool is_name(il_token token) {
    return token.kind == IL_TOKEN_WORD || token.kind == IL_TOKEN_QUOTED;
}

/* What follows AS, if the engine gives the whole statement. */
static const char *query_of(const il_sql *definition) {
    il_token token = il_token_next(definition, 0);
    if (!il_token_is(definition, token, "create")) return definition->buf.text;
    while (token.kind != IL_TOKEN_END && !il_token_is(definition, token, "as"))
        token = il_token_next(definition, token.end);
    return definition->buf.text + token.end;
}

/* The build in `SELECT a, b FROM schema.build`. */
static il_table shown_by(il_arena *arena, const il_sql *query) {
    il_token token = il_token_next(query, 0), parts[4];
    if (!il_token_is(query, token, "select")) return (il_table){0};
    do {
        token = il_token_next(query, token.end);
        if (!is_name(token)) return (il_table){0};
        token = il_token_next(query, token.end);
    } while (token.kind == IL_TOKEN_COMMA);
    if (!il_token_is(query, token, "from")) return (il_table){0};
    for (size_t i = 0; i < IL_COUNT(parts); i++) token = parts[i] = il_token_next(query, token.end);
    if (!is_name(parts[0]) || parts[1].kind != IL_TOKEN_DOT || !is_name(parts[2]) ||
        (token.kind != IL_TOKEN_END && token.kind != IL_TOKEN_SEMICOLON))
        return (il_table){0};
    const il_table shown = {.schema = il_lower(arena, il_token_value(arena, query, parts[0])),
                            .name = il_lower(arena, il_token_value(arena, query, parts[2]))};
    return il_starts_with(shown.schema, IL_OWN_SCHEMA_PREFIX) ? shown : (il_table){0};
}

/* As Interlace names it; NULL if %T would name another. */
static const char *inner_name(il_arena *arena, const il_dialect *dialect, const char *name) {
    if (!il_is_bare_name(name)) return name;
    return il_equal(name, il_own_name(arena, dialect, name)) ? il_lower(arena, name) : NULL;
}

void il_catalog_add_fixed(il_arena *arena, il_catalog *catalog, const il_dialect *dialect,
                          const il_rows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        const char *schema = inner_name(arena, dialect, il_cell(rows, i, 0));
        const char *name = il_cell(rows, i, 1), *definition = il_cell(rows, i, 2);
        if (schema && !name) IL_PUSH(arena, catalog->schemas, schema);
        if (name) name = inner_name(arena, dialect, name);
        if (!schema || !name) continue;
        il_relation *relation = il_catalog_add(arena, catalog, schema, name, definition != NULL);
        if (!definition) continue;
        relation->query = query_of(il_sql_format(arena, dialect, "%s", definition));
        relation->shows = shown_by(arena, il_sql_format(arena, dialect, "%s", relation->query));
    }
}

static bool is_build(const il_relation *view) {
    return il_starts_with(view->table.schema, IL_OWN_SCHEMA_PREFIX) &&
           !il_starts_with(view->table.name, marker_prefix);
}

/* Builds end in a fingerprint; only the view of a certified engine is published beside them. */
static bool is_published(const il_connection *connection, const il_relation *view) {
    return view->shows.name &&
           (connection->only_schema ? strstr(view->table.name, "main__") != NULL : !is_build(view));
}

static il_status republish(il_connection *connection, il_arena *arena, const il_table *view,
                           il_error *err) {
    il_rows rows = {0};
    IL_TRY(connection->backend->fixed_views->comments(connection, arena, view, &rows, err));
    il_value *comments = il_object(arena);
    il_view_change change = {*view, .exists = true, .comments = comments};
    for (size_t i = 0; i < rows.count; i++) {
        const char *column = il_cell(&rows, i, 0), *text = il_cell(&rows, i, 1);
        if (text && *column) il_put_string(comments, column, text);
        if (!*column) change.description = text;
    }
    /* A sandbox's own writer may have moved it before this turn. */
    il_catalog now;
    IL_TRY(il_catalog_list(connection, arena, view, &now, err));
    const il_relation *found = il_map_get(&now.by_label, il_table_label(arena, view));
    if (!found || !found->shows.name) return IL_OK;
    change.shows = found->shows;
    return publish(connection, arena, &change, err);
}

static il_status remake(il_connection *connection, il_arena *arena, const il_relation *view,
                        il_error *err) {
    if (is_published(connection, view)) {
        il_connection *state = NULL;
        il_status status = take_turn(connection, arena, &state, err);
        if (status == IL_OK) status = republish(connection, arena, &view->table, err);
        end_turn(connection, state);
        return status;
    }
    return connection->backend->fixed_views->define(
        connection, arena, &(il_view_change){view->table, .exists = true},
        il_sql_format(arena, il_connection_dialect(connection), "%s", view->query), (il_columns){0},
        err);
}

typedef struct walk {
    il_arena *arena;
    const il_catalog *catalog;
    il_map seen;
    IL_VEC(const il_relation *) order; /* each view before those that it reads */
} walk;

static void visit_readers(walk *state, const char *name) {
    for (size_t i = 0; i < state->catalog->relations.count; i++) {
        const il_relation *view = state->catalog->relations.items[i];
        if (!view->query || !(view->shows.name || is_build(view)) || !strcasestr(view->query, name))
            continue;
        const char *label = il_table_label(state->arena, &view->table);
        if (il_map_get(&state->seen, label)) continue;
        il_map_put(&state->seen, label, view);
        if (is_build(view)) visit_readers(state, view->table.name);
        IL_PUSH(state->arena, state->order, view);
    }
}

static il_status remake_readers(il_connection *connection, il_arena *arena, const char *table,
                                il_error *err) {
    il_catalog catalog;
    IL_TRY(il_catalog_read(connection, arena, &catalog, err));
    walk state = {arena, &catalog, il_map_new(arena)};
    visit_readers(&state, table);
    for (size_t i = state.order.count; i--;) {
        const il_relation *view = state.order.items[i];
        const il_status status = remake(connection, arena, view, err);
        /* Any other may be an old build whose query no longer fits. It says so when it is read. */
        if (status == IL_ESTATE || (status != IL_OK && is_published(connection, view) &&
                                    il_equal_nocase(view->shows.name, table)))
            return il_error_prefix(err, "cannot make the view %s anew",
                                   il_table_label(arena, &view->table));
        il_error_clear(err);
        if (status != IL_OK)
            IL_TRY(il_executef(connection, err, "SELECT 1")); /* or the line is down */
    }
    return IL_OK;
}

static il_status finish(il_connection *connection, il_arena *arena, const char *table,
                        const il_table *marker, il_error *err) {
    connection->shields++;
    il_status status = remake_readers(connection, arena, table, err);
    if (status == IL_OK) status = il_relation_drop(connection, marker, true, err);
    connection->shields--;
    return status;
}

il_status il_alter_under_views(il_connection *connection, const il_table *table,
                               const il_sql *statement, il_error *err) {
    if (!connection->backend->fixed_views || il_is_scratch(connection, table))
        return il_execute(connection, statement, NULL, err);
    il_arena *arena = statement->buf.arena;
    const il_table marker = {.schema = il_meta_schema(connection),
                             .name =
                                 il_format(arena, "%s%s", marker_prefix, il_random_token(arena))};
    IL_TRY(il_schema_ensure(connection, &marker, err));
    IL_TRY(il_view_create(
        connection, &marker,
        il_sql_format(arena, statement->dialect, "SELECT %L AS altered", table->name), err));
    const il_status status = il_execute(connection, statement, NULL, err);
    il_crash_point("write:altered");
    il_error failure = {0}; /* a statement that was cancelled may have committed all the same */
    if (finish(connection, arena, table->name, &marker, &failure) != IL_OK && status == IL_OK)
        il_error_append(err, &failure);
    il_error_clear(&failure);
    return err->status;
}

il_status il_views_mend(il_connection *connection, const il_catalog *catalog, il_strings spared,
                        il_error *err) {
    if (!connection->backend->fixed_views || connection->database->engines->access != IL_READ_WRITE)
        return IL_OK;
    il_arena *arena = catalog->by_label.arena;
    for (size_t i = 0; i < catalog->relations.count; i++) {
        const il_table *marker = &catalog->relations.items[i]->table;
        if (!il_equal(marker->schema, il_meta_schema(connection)) ||
            !il_starts_with(marker->name, marker_prefix))
            continue;
        il_rows rows = {0};
        const il_status status =
            il_fetch_plainf(connection, arena, &rows, err, "SELECT * FROM %T", marker);
        if (il_lost_race(connection, status, err)) continue; /* its own writer has just finished */
        IL_TRY(status);
        const char *table = il_cell(&rows, 0, 0);
        if (!il_strings_have(spared, table)) IL_TRY(finish(connection, arena, table, marker, err));
    }
    return IL_OK;
}
