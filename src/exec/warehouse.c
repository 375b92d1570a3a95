#include "exec/warehouse.h"

#include "base/thread.h"
#include "engine/marker.h"

const il_relation *il_session_find(il_arena *arena, const il_session *session,
                                   const il_table *table) {
    return il_map_get(&session->catalog.by_label,
                      il_format(arena, "%s.%s", table->schema, table->name));
}

/* Those that another writer may be changing at this moment. */
static il_strings tables_of_others(const il_warehouse *warehouse, il_arena *arena) {
    il_strings names = {0};
    for (size_t i = 0; i < warehouse->records->storages.count; i++) {
        const il_storage *storage = warehouse->records->storages.items[i];
        if (storage->claimed && !il_equal(storage->owner, warehouse->writer))
            IL_PUSH(arena, names, storage->table.name);
    }
    return names;
}

static il_status read_catalog(const il_warehouse *warehouse, il_arena *arena, il_session *session,
                              il_error *err) {
    il_connection *connection = NULL;
    IL_TRY(il_connect(warehouse->engines, session->engine, warehouse->cancel, &connection, err));
    il_status status = il_catalog_read(connection, arena, &session->catalog, err);
    /* A reader must not: a writer may be in the middle of the change that it would finish. */
    if (status == IL_OK && warehouse->writer)
        status =
            il_views_mend(connection, &session->catalog, tables_of_others(warehouse, arena), err);
    if (status == IL_OK)
        session->connection = connection;
    else
        il_disconnect(connection);
    return status;
}

static void compare_with_records(il_warehouse *warehouse, il_session *session) {
    il_arena *arena = warehouse->arena;
    session->prepared = il_map_new(arena);
    session->taken = il_map_new(arena);
    for (size_t i = 0; i < session->catalog.schemas.count; i++)
        il_map_put(&session->prepared, session->catalog.schemas.items[i], session);
    for (size_t i = 0; i < warehouse->records->storages.count; i++) {
        il_storage *storage = warehouse->records->storages.items[i];
        if (storage->kind == IL_STORED_DELIVERY ||
            !il_equal(storage->engine, session->engine->name))
            continue;
        const char *label = il_table_label(arena, &storage->table);
        il_map_put(&session->taken, label, storage);
        if (storage->ready) storage->lost = !il_map_get(&session->catalog.by_label, label);
    }
}

static il_session *session_of(il_warehouse *warehouse, const il_engine_config *engine) {
    if (!warehouse->sessions)
        warehouse->sessions =
            IL_NEW_ARRAY(warehouse->arena, il_session, warehouse->config->engines.count);
    warehouse->sessions[engine->index].engine = engine;
    return &warehouse->sessions[engine->index];
}

il_status il_warehouse_connect(il_warehouse *warehouse, const char *engine, il_session **session,
                               il_error *err) {
    const il_engine_config *config = il_config_engine(warehouse->config, engine);
    if (!config) {
        il_error_set(err, IL_EDEFINITION, (il_location){0},
                     "the state has builds on the engine \"%s\", which is no longer configured",
                     engine);
        il_hint(err, "put it back under `engines` in interlace.yaml");
        return IL_EDEFINITION;
    }
    *session = session_of(warehouse, config);
    if ((*session)->connection) return IL_OK;
    IL_TRY(read_catalog(warehouse, warehouse->arena, *session, err));
    compare_with_records(warehouse, *session);
    return IL_OK;
}

typedef struct overlap {
    const il_warehouse *warehouse;
    il_session *session;
    il_arena *arena; /* the reader's own */
    il_error *err;
    il_status status;
    void (*meanwhile)(void *);
    void *context;
} overlap;

static void read_beside(void *context) {
    overlap *self = context;
    self->status = read_catalog(self->warehouse, self->arena, self->session, self->err);
}

static void work_meanwhile(void *context) {
    const overlap *self = context;
    self->meanwhile(self->context);
}

il_status il_warehouse_connect_during(il_warehouse *warehouse, const il_engine_config *engine,
                                      void (*meanwhile)(void *), void *context, il_error *err) {
    il_session *session = session_of(warehouse, engine);
    if (session->connection) {
        meanwhile(context);
        return IL_OK;
    }
    overlap both = {warehouse, session, il_arena_new(), err, IL_OK, meanwhile, context};
    il_arena_adopt(warehouse->arena, both.arena);
    il_side_by_side(work_meanwhile, read_beside, &both);
    if (both.status == IL_OK) compare_with_records(warehouse, session);
    return both.status;
}

void il_warehouse_close(il_warehouse *warehouse) {
    for (size_t i = 0; warehouse->sessions && i < warehouse->config->engines.count; i++)
        il_disconnect(warehouse->sessions[i].connection);
    warehouse->sessions = NULL;
}

il_status il_session_ensure_schema(il_session *session, const il_table *table, il_error *err) {
    if (!table->schema) return IL_OK;
    const char *key = il_table_label(session->prepared.arena,
                                     &(il_table){.schema = table->catalog, .name = table->schema});
    if (il_map_get(&session->prepared, key)) return IL_OK;
    IL_TRY(il_schema_ensure(session->connection, table, err));
    il_map_put(&session->prepared, key, session);
    return IL_OK;
}

il_status il_session_ensure_markers(il_session *session, const char *catalog, il_error *err) {
    const char *key = il_format(session->prepared.arena, "\nmarkers %s", catalog ? catalog : "");
    if (il_map_get(&session->prepared, key)) return IL_OK;
    IL_TRY(il_markers_ensure(session->connection, catalog, err));
    il_map_put(&session->prepared, key, session);
    return IL_OK;
}
