#include "ops/sightings.h"

#include "base/hash.h"
#include "exec/column_types.h"
#include "exec/flush.h"
#include "exec/observe.h"
#include "exec/warehouse.h"
#include "state/lock.h"

/* A sandbox that has made none of its own goes by production's. */
static il_status load(il_call *call, const char *environment, il_map *seen, il_error *err) {
    il_rows rows = {0};
    if (il_state_format(call->state) > 1)
        IL_TRY(il_state_query(call->state, call->arena, &rows, err,
                              "SELECT source, version FROM sightings WHERE environment IN (%L, %L)"
                              " ORDER BY environment = %L",
                              IL_PRODUCTION, environment, environment));
    for (size_t i = 0; i < rows.count; i++)
        il_map_put(seen, il_cell(&rows, i, 0), il_cell(&rows, i, 1));
    return IL_OK;
}

/* "" if it cannot be read. */
static il_status look(il_call *call, const il_model *source, const char **version, il_error *err) {
    il_session *session = NULL;
    IL_TRY(il_warehouse_connect(call->warehouse, source->engine->name, &session, err));
    const il_dialect *dialect = source->engine->dialect;
    il_columns columns = {0};
    il_rows rows = {0};
    *version = "";
    if (il_describe(session->connection, call->arena, source->query.parsed->text, &columns, err) ==
        IL_EENGINE) {
        il_error_clear(err);
        return IL_OK;
    }
    IL_TRY(err->status);
    const il_column *column = il_column_find(columns, source->changed_by);
    if (!column) {
        il_error_set(err, IL_EDEFINITION, source->location,
                     "the source \"%s\" has no column \"%s\" for `changed_by`", source->name,
                     source->changed_by);
        return il_hint_columns(err, columns, source->changed_by);
    }
    if (il_fetch(session->connection, call->arena,
                 il_sql_format(call->arena, dialect,
                               "SELECT count(*) AS n, max(%I) AS newest FROM %T", column->name,
                               &source->source_table),
                 &rows, err) != IL_OK)
        return il_error_prefix(err, "source \"%s\"", source->name);
    il_hash hash = il_hash_new();
    for (size_t i = 0; i < rows.cells.count; i++) il_hash_field(&hash, rows.cells.items[i]);
    *version = il_hash_finish(&hash, call->arena);
    return IL_OK;
}

static il_status note(il_call *call, const char *environment, const char *name, const char *version,
                      il_error *err) {
    return il_state_execute(call->state, err,
                            "INSERT INTO sightings VALUES (%L, %L, %L) ON CONFLICT"
                            " (environment, source) DO UPDATE SET version = excluded.version",
                            environment, name, version);
}

/* The stream log is on the daemon's machine. Whichever writer sees a stream, all plans can use it.
 */
static il_status sight_streams(il_call *call, const il_project *project, il_map *versions,
                               il_error *err) {
    const il_streams streams = il_stream_tables(call->arena, project);
    il_map seen = il_map_new(call->arena);
    IL_TRY(load(call, IL_PRODUCTION, &seen, err));
    for (size_t i = 0; i < streams.count; i++) {
        const char *name = streams.items[i].name, *key = il_format(call->arena, "stream %s", name);
        const char *last = il_map_get(&seen, key), *version = il_map_get(versions, name);
        if (call->writes && version && !il_equal(version, last))
            IL_TRY(note(call, IL_PRODUCTION, key, version, err));
        if (!call->writes && last && il_equal(version, "0")) il_map_put(versions, name, last);
    }
    return IL_OK;
}

il_status il_sight_sources(il_call *call, const il_plan_request *request, il_map *versions,
                           il_error *err) {
    const il_models models = request->project->models;
    const char *environment = request->environment->name;
    il_map seen = {0};
    if (request->project->streams.count && il_writers_share(call->config))
        IL_TRY(sight_streams(call, request->project, versions, err));
    for (size_t i = 0; i < models.count; i++) {
        const il_model *source = models.items[i];
        if (!source->changed_by) continue;
        if (!seen.arena) {
            seen = il_map_new(call->arena);
            IL_TRY(load(call, environment, &seen, err));
        }
        const char *name = il_lower(call->arena, source->name), *last = il_map_get(&seen, name),
                   *version = last;
        if (call->writes && request->roles[i] != IL_UNSELECTED)
            IL_TRY(look(call, source, &version, err));
        if (!il_equal(version, last)) IL_TRY(note(call, environment, name, version, err));
        if (version && *version) il_map_put(versions, il_source_key(call->arena, source), version);
    }
    return IL_OK;
}
