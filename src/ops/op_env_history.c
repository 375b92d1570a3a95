/* An environment's generations, newest first. */
#include "base/clock.h"
#include "ops/operation.h"
#include "ops/restoration.h"

enum { USUAL_LIMIT = 50 };

static const il_option option_name = {"name", IL_OPTION_TEXT, "The environment (default: prod)",
                                      "NAME"},
                       option_limit = {"limit", IL_OPTION_INTEGER,
                                       "How many to list (default: 50, and older deployments)",
                                       "N"};

static void describe(il_call *call, const il_history *history, const il_generation *generation) {
    const bool is_current = generation->number == history->current->generation;
    il_value *value = il_add_object(call->result);
    il_put_int(value, "generation", generation->number);
    il_put_string(value, "published_at", il_time_format(call->arena, generation->published_at));
    il_put_string(value, "command", generation->command);
    il_put_string(value, "user", generation->user);
    il_put_string(value, "commit", generation->commit);
    il_put_int(value, "models", generation->models);
    il_put_int(value, "changed", generation->changed);
    il_put(value, "restores",
           generation->restores ? il_int(call->arena, generation->restores) : NULL);
    il_put_bool(value, "deployment", generation->is_deployment);
    il_arena *scratch = il_arena_new();
    il_put_bool(value, "restorable",
                !is_current && !il_restore(scratch, call->records, history, generation).gone.count);
    il_arena_free(scratch);
    il_put_bool(value, "current", is_current);
}

/* A daemon's refreshes would soon push the deployments off the list. */
static bool borders_deployment(const il_generation *older) {
    return older->is_deployment || older[-1].is_deployment;
}

/* Only a daemon has the engines open, and can look for the tables without keeping a writer out. */
static void find_lost_tables(il_call *call, const il_history *history) {
    if (!call->engines) return;
    il_warehouse warehouse = {call->arena,   call->config, call->engines, call->state,
                              call->records, call->cancel, &call->events};
    il_map asked = il_map_new(call->arena);
    for (size_t i = 0; i < history->spans.count; i++) {
        const il_entry *entry = &history->spans.items[i].entry;
        const char *engine = il_entry_has_view(entry) ? entry->build->storage->engine : NULL;
        if (!engine || history->spans.items[i].until == IL_STILL_PUBLISHED ||
            il_map_get(&asked, engine))
            continue;
        il_map_put(&asked, engine, engine);
        il_session *session = NULL;
        il_error err = {0};
        if (il_warehouse_connect(&warehouse, engine, &session, &err) != IL_OK)
            il_warn(&call->events, "a rollback may lack tables on the engine \"%s\": %s", engine,
                    err.message);
        il_error_clear(&err);
    }
    il_warehouse_close(&warehouse);
}

static il_status run(il_call *call, il_error *err) {
    const int64_t limit = il_get_int(call->request, "limit", USUAL_LIMIT);
    if (limit < 1) return il_fail(err, IL_EUSAGE, "the limit must be at least 1");
    il_environment *environment = NULL;
    il_history history;
    IL_TRY(il_call_existing_environment(call, "name", &environment, err));
    IL_TRY(il_history_load(call->state, call->arena, call->records, environment, &history, err));
    const il_generations all = history.generations;
    const size_t most = (size_t)(il_get_int(call->request, "limit", 0) ? limit : 2 * limit);
    IL_VEC(const il_generation *) listed = {0};
    int64_t oldest = environment->generation;
    for (size_t i = 0; i < all.count && listed.count < most; i++) {
        const il_generation *generation = &all.items[i];
        const bool is_recent = i < (size_t)limit;
        if (!is_recent && !borders_deployment(generation)) continue;
        IL_PUSH(call->arena, listed, generation);
        if (is_recent ||
            (!generation->is_deployment && generation[-1].number != generation->number + 1))
            oldest = generation->number;
    }
    IL_TRY(il_history_load_spans(call->state, call->arena, call->records, oldest, &history, err));
    find_lost_tables(call, &history);
    call->result = il_list(call->arena);
    for (size_t i = 0; i < listed.count; i++) describe(call, &history, listed.items[i]);
    return IL_OK;
}

const il_operation il_op_env_history = {
    .name = "env_history",
    .summary = "List an environment's generations",
    .shape = "[{generation: integer, published_at: string, command: string, current: "
             "boolean, deployment: boolean, restorable: boolean, user: string or null,"
             " commit: string or null}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_name, &option_limit, NULL},
    .run = run,
};
