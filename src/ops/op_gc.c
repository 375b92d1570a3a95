/* Drops the builds that no environment has reached for a while. */
#include "base/clock.h"
#include "exec/drop.h"
#include "exec/refused.h"
#include "exec/replica.h"
#include "ops/operation.h"
#include "project/environments.h"
#include "project/seed.h"
#include "state/load.h"
#include "state/logs.h"

static const il_option option_grace = {"grace", IL_OPTION_TEXT,
                                       "Keep builds that were in use this recently (default: 7d)",
                                       "DURATION"},
                       option_dry_run = {"dry_run", IL_OPTION_FLAG, "List them, and drop nothing"};

static il_status sweep_scratch(il_call *call, int64_t before, il_error *err) {
    for (size_t i = 0; i < call->config->engines.count; i++) {
        const il_engine_config *engine = call->config->engines.items[i];
        if (!il_scratch_lasts(engine) || engine->unusable) continue;
        il_session *session = NULL;
        IL_TRY(il_warehouse_connect(call->warehouse, engine->name, &session, err));
        IL_TRY(il_scratch_sweep(session->connection, &session->catalog, before, err));
    }
    return IL_OK;
}

static il_status has_expired(il_call *call, const char *name, bool *expired, il_error *err) {
    const int64_t lifetime = il_environment_lifetime(call->config, name);
    il_generations latest = {0};
    if (lifetime) IL_TRY(il_generations_load(call->state, call->arena, name, 1, &latest, err));
    *expired = latest.count && il_now() - latest.items[0].published_at >= lifetime;
    return IL_OK;
}

/* One that somebody is writing to is in use after all. */
static il_status drop_unless_in_use(il_call *call, const char *name, bool *expired, il_error *err) {
    const il_status status = il_call_write_as(call, name, false, err);
    if (status == IL_EBUSY) {
        il_error_clear(err);
        *expired = false;
        return IL_OK;
    }
    IL_TRY(status);
    IL_TRY(has_expired(call, name, expired, err));
    if (!*expired) return IL_OK;
    return il_drop_environment(call->warehouse,
                               il_records_environment(call->arena, call->records, name), err);
}

/* Their builds go like any others, once the grace has passed. */
static il_status drop_expired(il_call *call, bool dry_run, il_value *names, il_error *err) {
    const il_records *at_first = call->records;
    for (size_t i = 0; i < at_first->environments.count; i++) {
        const char *name = at_first->environments.items[i]->name;
        bool expired = false;
        IL_TRY(has_expired(call, name, &expired, err));
        const char *engine =
            expired ? il_unknown_engine_of(call->warehouse, at_first->environments.items[i]) : NULL;
        if (engine) {
            il_warn(&call->events,
                    "%s has expired, and stays: this checkout does not know its engine \"%s\"",
                    name, engine);
            continue;
        }
        if (expired && !dry_run) IL_TRY(drop_unless_in_use(call, name, &expired, err));
        if (expired) il_add_string(names, name);
    }
    return il_equal(call->writer, IL_SWEEPER) ? IL_OK
                                              : il_call_write_as(call, IL_SWEEPER, false, err);
}

/* Among other writers, an engine that this checkout lacks is left to one that has it. */
static il_storages within_reach(il_call *call, il_storages storages) {
    il_storages reached = {0};
    for (size_t i = 0; i < storages.count; i++)
        if (!il_lock_is_shared(call->lock) ||
            il_config_engine(call->config, storages.items[i]->engine))
            IL_PUSH(call->arena, reached, storages.items[i]);
    return reached;
}

static il_status run(il_call *call, il_error *err) {
    const char *typed = il_get_string(call->request, "grace");
    const bool dry_run = il_get_bool(call->request, "dry_run");
    int64_t grace = 7 * IL_DAY;
    if (il_equal(typed, "0")) typed = "0s";
    if (typed && !il_duration_parse(typed, &grace)) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "the grace \"%s\" is not a duration", typed);
        return il_hint(err, "write it as 7d, 12h or 0s");
    }
    IL_TRY(il_call_records(call, err));
    il_value *expired = il_list(call->arena);
    IL_TRY(drop_expired(call, dry_run, expired, err));
    const int64_t held = il_records_objects(call->records);
    const il_storages doomed = within_reach(
        call, il_storages_with_dependents(
                  call->arena, call->records,
                  il_storages_unreached(call->arena, call->records, il_now() - grace)));
    il_value *result = il_object(call->arena);
    il_put_bool(result, "dry_run", dry_run);
    il_put(result, "expired", expired);
    il_value *dropped = il_put_list(result, "dropped");
    for (size_t i = 0; i < doomed.count; i++) {
        const il_storage *storage = doomed.items[i];
        il_value *value = il_add_object(dropped);
        il_put_string(value, "model", storage->model);
        il_put_string(value, "engine", storage->engine);
        il_put_string(value, "table", il_table_label(call->arena, &storage->table));
        il_put(value, "rows",
               storage->kind == IL_STORED_VIEW ? NULL : il_int(call->arena, storage->rows));
    }
    il_put_int(result, "kept", held - (int64_t)doomed.count);
    if (!dry_run) IL_TRY(il_drop_storages(call->warehouse, doomed, err));
    call->result = result;
    if (dry_run) return IL_OK;
    il_refused_expire(call->arena, call->config, il_now() - grace);
    IL_TRY(il_state_forget_rows(call->state, call->arena, il_now() - grace, err));
    /* SQLite's free pages and its journal would still have them. */
    if (!grace && !call->config->state_url) {
        IL_TRY(il_state_execute(call->state, err, "VACUUM"));
        IL_TRY(il_state_execute(call->state, err, "PRAGMA wal_checkpoint(TRUNCATE)"));
    }
    if (!grace) il_replicas_renew(call->warehouse);
    /* Nothing claims these, so only their age can tell that no other writer has them. */
    if (il_lock_is_shared(call->lock) && grace < IL_DAY) grace = IL_DAY;
    il_seed_remove_copies(call->arena, call->config, il_now() - grace);
    return sweep_scratch(call, il_now() - grace, err);
}

const il_operation il_op_gc = {
    .name = "gc",
    .summary = "Drop builds that no environment uses any more",
    .shape = "{dry_run: boolean, expired: [string], dropped: [object], kept: integer}",
    .effect = IL_WRITES,
    .scope = IL_LOCKS_SWEEPING,
    .options = (const il_option *const[]){&option_grace, &option_dry_run, &il_option_wait, NULL},
    .run = run,
};
