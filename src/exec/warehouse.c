#include "exec/warehouse.h"

#include "engine/marker.h"

const il_relation *il_site_find(il_arena *arena, const il_site *site, const il_table *table) {
    return il_map_get(&site->catalog.by_label,
                      il_format(arena, "%s.%s", table->schema, table->name));
}

static il_status open_site(il_warehouse *warehouse, il_site *site, il_error *err) {
    il_arena *arena = warehouse->arena;
    il_connection *connection = NULL;
    IL_TRY(il_connect(warehouse->engines, site->engine, warehouse->cancel, &connection, err));
    il_status status = il_catalog_read(connection, arena, &site->catalog, err);
    if (status != IL_OK) {
        il_disconnect(connection);
        return status;
    }
    site->connection = connection;
    site->prepared = il_map_new(arena);
    site->taken = il_map_new(arena);
    for (size_t i = 0; i < site->catalog.schemas.count; i++)
        il_map_put(&site->prepared, site->catalog.schemas.items[i], site);
    for (size_t i = 0; i < warehouse->records->storages.count; i++) {
        il_storage *storage = warehouse->records->storages.items[i];
        if (storage->kind == IL_STORED_DELIVERY || !il_equal(storage->engine, site->engine->name))
            continue;
        const char *label = il_table_label(arena, &storage->table);
        il_map_put(&site->taken, label, storage);
        if (storage->ready) storage->lost = !il_map_get(&site->catalog.by_label, label);
    }
    return IL_OK;
}

il_status il_warehouse_site(il_warehouse *warehouse, const char *engine, il_site **site,
                            il_error *err) {
    const il_engine_config *config = il_config_engine(warehouse->config, engine);
    if (!config) {
        il_error_set(err, IL_EDEFINITION, (il_location){0},
                     "the state has builds on the engine \"%s\", which is no longer configured",
                     engine);
        il_hint(err, "put it back under `engines` in interlace.yaml");
        return IL_EDEFINITION;
    }
    if (!warehouse->sites)
        warehouse->sites =
            IL_NEW_ARRAY(warehouse->arena, il_site, warehouse->config->engines.count);
    *site = &warehouse->sites[config->index];
    (*site)->engine = config;
    return (*site)->connection ? IL_OK : open_site(warehouse, *site, err);
}

void il_warehouse_close(il_warehouse *warehouse) {
    for (size_t i = 0; warehouse->sites && i < warehouse->config->engines.count; i++)
        il_disconnect(warehouse->sites[i].connection);
    warehouse->sites = NULL;
}

il_status il_site_ensure_schema(il_site *site, const il_table *table, il_error *err) {
    if (!table->schema) return IL_OK;
    const char *key = il_table_label(site->prepared.arena,
                                     &(il_table){.schema = table->catalog, .name = table->schema});
    if (il_map_get(&site->prepared, key)) return IL_OK;
    IL_TRY(il_schema_ensure(site->connection, table, err));
    il_map_put(&site->prepared, key, site);
    return IL_OK;
}

il_status il_site_ensure_markers(il_site *site, const char *catalog, il_error *err) {
    const char *key = il_format(site->prepared.arena, "\nmarkers %s", catalog ? catalog : "");
    if (il_map_get(&site->prepared, key)) return IL_OK;
    IL_TRY(il_markers_ensure(site->connection, catalog, err));
    il_map_put(&site->prepared, key, site);
    return IL_OK;
}
