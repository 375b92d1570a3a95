#include "exec/recovery.h"

#include "base/fault.h"
#include "engine/marker.h"
#include "exec/drop.h"
#include "exec/views.h"
#include "project/environments.h"
#include "state/claims.h"
#include "state/intent.h"
#include "state/load.h"

static il_status find_marker(il_warehouse *warehouse, const il_intent *intent, bool *committed,
                             il_connection **appender, il_error *err) {
    *committed = false;
    for (size_t i = 0; !*committed && i < intent->places.count; i++) {
        const il_commit_place *place = &intent->places.items[i];
        il_session *session = NULL;
        IL_TRY(il_warehouse_connect(warehouse, place->engine, &session, err));
        if (place->catalog && !il_has_transactions(session->connection)) {
            *appender = session->connection;
            return il_marker_find_append(*appender, warehouse->arena, place->catalog, intent->token,
                                         committed, err);
        }
        IL_TRY(il_session_ensure_markers(session, place->catalog, err));
        IL_TRY(il_marker_find(session->connection, place->catalog, intent->token,
                              !intent->writer || !il_lock_is_shared(warehouse->lock), committed,
                              err));
    }
    return IL_OK;
}

static il_status reload(il_warehouse *warehouse, il_error *err) {
    il_warehouse_close(warehouse);
    return il_records_load(warehouse->state, warehouse->arena, &warehouse->records, err);
}

/* One engine committed the publication, so the others follow. */
static il_status roll_forward(il_warehouse *warehouse, const il_intent *intent, il_error *err) {
    IL_TRY(il_intent_replay(warehouse->state, intent->token, err));
    il_crash_point("recover:replayed");
    IL_TRY(reload(warehouse, err));
    const il_environment *after =
        il_records_environment(warehouse->arena, warehouse->records, intent->environment);
    il_environment *previous = NULL;
    il_strings dropped = {0};
    IL_TRY(il_generation_load(warehouse->state, warehouse->arena, warehouse->records, after->name,
                              after->generation - 1, &previous, &dropped, err));
    return il_views_sync(warehouse, previous, after, err);
}

/* A marker is looked for with this writer's attachments. Where writers share the project, each
 * also keeps to its own, so that nobody fails for another's environment; gc ends publications. */
static bool may_settle(const il_warehouse *warehouse, const il_intent *intent) {
    if (!intent->writer || il_equal(intent->writer, warehouse->writer)) return true;
    const bool sweeps = il_equal(warehouse->writer, IL_SWEEPER);
    bool reaches = true;
    for (size_t i = 0; i < intent->places.count; i++)
        reaches &= il_config_engine(warehouse->config, intent->places.items[i].engine) != NULL;
    if (il_lock_is_shared(warehouse->lock)) return sweeps && intent->environment && reaches;
    return !intent->places.items[0].catalog ||
           !il_environments_differ(warehouse->config, "attach", intent->writer,
                                   sweeps ? IL_PRODUCTION : warehouse->writer);
}

static il_status settle_intents(il_warehouse *warehouse, il_error *err) {
    il_intents intents;
    IL_TRY(il_intents_load(warehouse->state, warehouse->arena, &intents, err));
    for (size_t i = 0; i < intents.count; i++) {
        const il_intent *intent = &intents.items[i];
        bool committed = false;
        if (!may_settle(warehouse, intent)) continue;
        il_connection *appender = NULL;
        IL_TRY(find_marker(warehouse, intent, &committed, &appender, err));
        if (committed && intent->environment) IL_TRY(roll_forward(warehouse, intent, err));
        IL_TRY(il_intent_settle(warehouse->state, intent->token, committed, err));
        if (appender) il_marker_forget_append(appender, intent->token);
    }
    IL_TRY(il_claims_sweep(warehouse->state, err));
    return reload(warehouse, err);
}

static bool has_unready(const il_records *records) {
    for (size_t i = 0; i < records->storages.count; i++)
        if (!records->storages.items[i]->ready) return true;
    return false;
}

il_status il_recover(il_warehouse *warehouse, il_error *err) {
    IL_TRY(il_lock_take_turn(warehouse->lock, warehouse->cancel, warehouse->events, err));
    il_state_write_as(warehouse->state, warehouse->writer);
    IL_TRY(il_claims_sweep(warehouse->state, err));
    IL_TRY(reload(warehouse, err));
    if (warehouse->records->unsettled.count && settle_intents(warehouse, err) != IL_OK)
        return il_error_prefix(err, "cannot settle the commit that an earlier command left open");
    /* Dropping can take long, so among other writers it is left until after the work. */
    if (il_lock_is_shared(warehouse->lock) || !has_unready(warehouse->records)) return IL_OK;
    il_drop_unready(warehouse);
    return reload(warehouse, err);
}
