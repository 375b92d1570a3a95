#include "exec/drop.h"

#include "base/fault.h"
#include "exec/publish.h"
#include "exec/refused.h"
#include "state/changes.h"
#include "state/claims.h"
#include "state/load.h"

/* One commit for many drops, yet few enough for Postgres's table of locks. */
enum { DROPS_PER_COMMIT = 500 };

static il_status drop_together(il_session *session, il_storage *const *storages, size_t count,
                               il_error *err) {
    IL_TRY(il_begin(session->connection, err));
    il_status status = IL_OK;
    for (size_t i = 0; status == IL_OK && i < count; i++)
        status = il_relation_drop(session->connection, &storages[i]->table,
                                  storages[i]->kind == IL_STORED_VIEW, err);
    if (status == IL_OK) status = il_commit(session->connection, err);
    if (status != IL_OK) il_rollback(session->connection);
    return status;
}

static void drop_batch(il_session *session, il_storage *const *storages, size_t count,
                       il_changes *changes, il_error *err) {
    il_error failure = {0};
    if (drop_together(session, storages, count, &failure) == IL_OK) {
        for (size_t i = 0; i < count; i++) il_changes_forget_storage(changes, storages[i]);
    } else if (count > 1 && failure.status != IL_ECANCELLED) {
        for (size_t i = 0; i < count; i++) drop_batch(session, &storages[i], 1, changes, err);
    } else {
        il_error_prefix(&failure, "cannot drop %s",
                        il_table_label(changes->arena, &storages[0]->table));
        il_error_append(err, &failure);
    }
    il_error_clear(&failure);
}

static void drop_on_engine(il_warehouse *warehouse, const il_engine_config *engine,
                           il_storages doomed, il_changes *changes, il_error *err) {
    il_storages here = {0};
    for (size_t i = 0; i < doomed.count; i++)
        if (doomed.items[i]->kind != IL_STORED_DELIVERY &&
            il_equal(doomed.items[i]->engine, engine->name))
            IL_PUSH(warehouse->arena, here, doomed.items[i]);
    il_session *session = NULL;
    il_error failure = {0};
    if (here.count && il_warehouse_connect(warehouse, engine->name, &session, &failure) != IL_OK) {
        il_error_append(err, &failure);
        return;
    }
    for (size_t done = 0; done < here.count; done += DROPS_PER_COMMIT) {
        size_t left = here.count - done;
        drop_batch(session, here.items + done, left < DROPS_PER_COMMIT ? left : DROPS_PER_COMMIT,
                   changes, err);
    }
}

/* Others may have taken up some of them since this writer's records were read. */
static il_status record_doom(il_warehouse *warehouse, il_storages *doomed, il_error *err) {
    il_arena *arena = warehouse->arena;
    il_records *records = warehouse->records;
    if (il_lock_is_shared(warehouse->lock)) {
        IL_TRY(il_lock_take_turn(warehouse->lock, warehouse->cancel, warehouse->events, err));
        IL_TRY(il_records_load(warehouse->state, arena, &records, err));
        *doomed = il_storages_still_unused(arena, records, *doomed);
    }
    *doomed = il_storages_with_dependents(arena, records, *doomed);
    il_changes changes = {.arena = arena};
    il_ids ids = {0};
    for (size_t i = 0; i < doomed->count; i++) {
        IL_PUSH(arena, ids, doomed->items[i]->id);
        if (!doomed->items[i]->ready) continue;
        doomed->items[i]->ready = false;
        il_changes_storage(&changes, doomed->items[i]);
    }
    il_changes_claim(&changes, warehouse->state, ids);
    return il_changes_commit(warehouse->state, &changes, err);
}

il_status il_drop_storages(il_warehouse *warehouse, il_storages doomed, il_error *err) {
    const il_status status = doomed.count ? record_doom(warehouse, &doomed, err) : IL_OK;
    il_lock_end_turn(warehouse->lock);
    if (status != IL_OK || !doomed.count) return status;
    il_crash_point("drop:recorded");

    il_changes changes = {.arena = warehouse->arena};
    for (size_t i = 0; i < warehouse->config->engines.count; i++)
        drop_on_engine(warehouse, warehouse->config->engines.items[i], doomed, &changes, err);
    il_crash_point("drop:dropped");
    for (size_t i = 0; i < doomed.count; i++)
        if (doomed.items[i]->kind == IL_STORED_DELIVERY ||
            (!il_config_engine(warehouse->config, doomed.items[i]->engine) &&
             !il_lock_is_shared(warehouse->lock)))
            il_changes_forget_storage(&changes, doomed.items[i]);
    il_error failure = {0};
    il_changes_commit(warehouse->state, &changes, &failure);
    return il_error_append(err, &failure);
}

void il_drop_quietly(il_warehouse *warehouse, il_storages doomed) {
    il_error ignored = {0};
    il_drop_storages(warehouse, doomed, &ignored);
    il_error_clear(&ignored);
}

void il_drop_unready(il_warehouse *warehouse) {
    il_storages unready = {0};
    for (size_t i = 0; i < warehouse->records->storages.count; i++)
        if (!warehouse->records->storages.items[i]->ready &&
            !warehouse->records->storages.items[i]->claimed)
            IL_PUSH(warehouse->arena, unready, warehouse->records->storages.items[i]);
    il_drop_quietly(warehouse, unready);
}

/* Production's schemas have the users' own names, and may have been there before. */
static void drop_sandbox_schemas(il_warehouse *warehouse, const char *environment) {
    const char *prefix = il_format(warehouse->arena, "%s__", environment);
    for (size_t i = 0; warehouse->sessions && i < warehouse->config->engines.count; i++) {
        const il_session *session = &warehouse->sessions[i];
        for (size_t j = 0; session->connection && j < session->catalog.schemas.count; j++) {
            const char *schema = session->catalog.schemas.items[j];
            il_error ignored = {0};
            if (il_starts_with(schema, prefix))
                il_schema_drop(session->connection, schema, &ignored);
            il_error_clear(&ignored);
        }
    }
}

const char *il_unknown_engine_of(const il_warehouse *warehouse, const il_environment *environment) {
    for (size_t i = 0; il_lock_is_shared(warehouse->lock) && i < environment->entries.count; i++) {
        const il_entry *entry = environment->entries.items[i];
        if (il_entry_has_view(entry) &&
            !il_config_engine(warehouse->config, entry->build->storage->engine))
            return entry->build->storage->engine;
    }
    return NULL;
}

il_status il_drop_environment(il_warehouse *warehouse, const il_environment *environment,
                              il_error *err) {
    il_refused_forget(&(il_refused){warehouse->arena, .config = warehouse->config,
                                    .environment = environment->name},
                      NULL);
    il_lock_end_turn(warehouse->lock);
    il_environment *empty = il_environment_new(warehouse->arena, environment->name);
    IL_TRY(il_publish(warehouse, &(il_publication){environment, empty, "drop"}, err));
    il_crash_point("environment:dropped");
    il_changes changes = {.arena = warehouse->arena};
    il_changes_forget_environment(&changes, environment);
    IL_TRY(il_changes_commit(warehouse->state, &changes, err));
    if (!il_equal(environment->name, IL_PRODUCTION))
        drop_sandbox_schemas(warehouse, environment->name);
    return IL_OK;
}
