/* Drops every environment and build. Streams and the targets of deliveries stay. */
#include "base/clock.h"
#include "exec/drop.h"
#include "ops/operation.h"
#include "project/seed.h"
#include "state/changes.h"

static const il_option option_yes = {"yes", IL_OPTION_FLAG,
                                     "Confirm that all history may be dropped", .letter = 'y'};

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_records(call, err));
    const il_records *records = call->records;
    const int64_t tables = il_records_objects(records);
    int64_t views = 0;
    for (size_t i = 0; i < records->environments.count; i++)
        views += il_environment_views(records->environments.items[i]);
    if (!il_get_bool(call->request, "yes")) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "reset would drop %s and %s, with all their history",
                     il_counted(call->arena, views, "view"),
                     il_counted(call->arena, tables, "table"));
        return il_hint(err, "add --yes to do so");
    }
    for (size_t i = 0; i < records->environments.count; i++)
        IL_TRY(il_drop_environment(call->warehouse, records->environments.items[i], err));
    IL_TRY(il_drop_storages(call->warehouse,
                            (il_storages){records->storages.items, records->storages.count}, err));
    il_changes changes = {.arena = call->arena};
    il_changes_forget_history(&changes);
    IL_TRY(il_changes_commit(call->state, &changes, err));
    il_seed_remove_copies(call->arena, call->config, il_now());
    call->result = il_object(call->arena);
    il_put_int(call->result, "views", views);
    il_put_int(call->result, "tables", tables);
    return IL_OK;
}

const il_operation il_op_reset = {
    .name = "reset",
    .summary = "Drop every environment and build, history included",
    .shape = "{views: integer, tables: integer}",
    .effect = IL_WRITES,
    .scope = IL_LOCKS_PROJECT,
    .options = (const il_option *const[]){&option_yes, &il_option_wait, NULL},
    .run = run,
    .administers = true,
};
