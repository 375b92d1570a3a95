#include "exec/publish.h"

#include "base/fault.h"
#include "base/hash.h"
#include "engine/marker.h"
#include "exec/views.h"
#include "state/intent.h"

il_status il_hint_unsettled(il_error *err) {
    return il_hint(err,
                   "%s%sthe next command that writes finds out whether this commit happened, "
                   "and completes or forgets it",
                   err->hint ? err->hint : "", err->hint ? "; " : "");
}

/* Production takes over what it publishes. What two sandboxes share, neither may write to. */
static void settle_owners(il_changes *changes, const il_publication *publication) {
    const il_environment *after = publication->after;
    const bool is_production = il_equal(after->name, IL_PRODUCTION);
    for (size_t i = 0; i < after->entries.count; i++) {
        if (!il_entry_has_view(after->entries.items[i])) continue;
        il_storage *storage = after->entries.items[i]->build->storage;
        if (il_equal(storage->owner, after->name) || il_equal(storage->owner, IL_PRODUCTION))
            continue;
        if (!is_production && !*storage->owner) continue;
        storage->owner = is_production ? IL_PRODUCTION : "";
        il_changes_owner(changes, storage);
    }
}

/* The marker goes first: where statements stand alone, a crash after it rolls forward. */
static il_status stage(const il_view_moves *moves, const il_intent *intent, il_arena *arena,
                       il_error *err) {
    il_connection *connection = moves->session->connection;
    IL_TRY(il_begin(connection, err));
    IL_TRY(il_marker_write(connection, NULL,
                           il_format(arena, "environment %s", intent->environment), intent->token,
                           err));
    return il_views_publish(connection, moves->changes.items, moves->changes.count, err);
}

/* Engines that can take it back go first, and all wait to commit until every one is ready. */
static il_status stage_all(il_warehouse *warehouse, il_view_plan plan, const il_intent *intent,
                           bool *irrevocable, il_error *err) {
    for (int transactional = 1; transactional >= 0; transactional--)
        for (size_t i = 0; i < plan.count; i++) {
            if (il_has_transactions(plan.items[i].session->connection) != transactional) continue;
            *irrevocable |= !transactional;
            IL_TRY(stage(&plan.items[i], intent, warehouse->arena, err));
        }
    return *irrevocable ? IL_OK : il_cancel_check(warehouse->cancel, err);
}

/* Puts back the views that moved on an engine without transactions. */
static il_status undo(il_warehouse *warehouse, const il_publication *publication, il_error *err) {
    il_warehouse_close(warehouse);
    const il_cancel *cancel = warehouse->cancel;
    warehouse->cancel = NULL;
    il_status status = il_views_sync(warehouse, publication->after, publication->before, err);
    warehouse->cancel = cancel;
    return status;
}

static il_status abandon(il_warehouse *warehouse, const il_publication *publication,
                         const il_intent *intent, bool irrevocable, il_error *err) {
    il_error failure = {0};
    il_status status = irrevocable ? undo(warehouse, publication, &failure) : IL_OK;
    if (status == IL_OK)
        status = il_intent_settle(warehouse->state, intent->token, false, &failure);
    if (status != IL_OK && irrevocable) il_hint_unsettled(err);
    il_error_clear(&failure);
    return err->status;
}

static il_status move_views(il_warehouse *warehouse, const il_publication *publication,
                            il_view_plan plan, const il_changes *changes, il_error *err) {
    il_intent intent = {.token = il_random_token(warehouse->arena),
                        .environment = publication->after->name};
    for (size_t i = 0; i < plan.count; i++) {
        IL_TRY(il_views_ready(warehouse, &plan.items[i], err));
        IL_TRY(il_session_ensure_markers(plan.items[i].session, NULL, err));
        IL_PUSH(warehouse->arena, intent.places, {plan.items[i].session->engine->name, NULL});
    }
    IL_TRY(il_intent_open(warehouse->state, &intent, changes, err));
    il_crash_point("publish:intended");
    bool irrevocable = false;
    il_status staged = stage_all(warehouse, plan, &intent, &irrevocable, err);
    /* It may have waited long for readers. */
    if (staged == IL_OK && !irrevocable) staged = il_state_verify_lock(warehouse->state, err);
    il_status status = staged;
    il_crash_point("publish:staged");
    for (size_t i = 0; i < plan.count; i++) {
        if (status == IL_OK) status = il_commit(plan.items[i].session->connection, err);
        if (status != IL_OK) il_rollback(plan.items[i].session->connection);
        il_crash_point("publish:committed");
    }
    if (staged != IL_OK) return abandon(warehouse, publication, &intent, irrevocable, err);
    if (status == IL_OK) status = il_intent_settle(warehouse->state, intent.token, true, err);
    il_crash_point("publish:settled");
    return status == IL_OK ? IL_OK : il_hint_unsettled(err);
}

il_status il_publish(il_warehouse *warehouse, const il_publication *publication, il_error *err) {
    il_view_plan plan;
    IL_TRY(il_cancel_check(warehouse->cancel, err));
    IL_TRY(il_views_plan(warehouse, publication->before, publication->after, &plan, err));
    il_changes changes =
        publication->also ? *publication->also : (il_changes){.arena = warehouse->arena};
    settle_owners(&changes, publication);
    il_changes_generation(&changes, publication->before, publication->after, publication->command,
                          publication->restores, publication->starts_afresh, warehouse->author);
    IL_TRY(plan.count ? move_views(warehouse, publication, plan, &changes, err)
                      : il_changes_commit(warehouse->state, &changes, err));
    warehouse->has_deployed |= il_equal(publication->after->name, IL_PRODUCTION);
    publication->after->generation = publication->before->generation + 1;
    return IL_OK;
}
