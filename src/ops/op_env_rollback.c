/* Publishes an earlier generation's builds again, as a new generation. */
#include <inttypes.h>

#include "exec/claims.h"
#include "exec/drop.h"
#include "exec/publish.h"
#include "ops/hold.h"
#include "ops/operation.h"
#include "ops/remake_views.h"
#include "state/runs.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "The environment (default: prod)",
                                      "NAME"},
                       option_to = {"to", IL_OPTION_INTEGER,
                                    "The generation to bring back (default: the one before)", "N"},
                       option_deployment = {"deployment", IL_OPTION_FLAG,
                                            "Undo the last deployment, with the refreshes since"};

/* A rollback takes the place of the generation that it brought back, so each goes further. */
static const il_generation *step_back(const il_history *history, bool over_deployment) {
    const il_generations all = history->generations;
    int64_t shown = history->current->generation;
    bool arrived = false;
    for (size_t i = 0; i < all.count; i++) {
        const il_generation *generation = &all.items[i];
        if (arrived || (!over_deployment && generation->number < shown)) return generation;
        if (generation->number > shown) continue;
        if (generation->restores) shown = generation->restores;
        arrived = generation->is_deployment;
    }
    return NULL;
}

static const il_generation *find_earlier(const il_history *history, int64_t number) {
    for (size_t i = 1; i < history->generations.count; i++)
        if (history->generations.items[i].number == number) return &history->generations.items[i];
    return NULL;
}

static il_status choose_generation(il_call *call, const il_history *history,
                                   const il_generation **chosen, il_error *err) {
    const char *name = history->current->name;
    const il_value *to = il_get(call->request, "to");
    const bool is_named = to && to->kind != IL_NULL;
    const bool over_deployment = il_get_bool(call->request, "deployment");
    const int64_t wanted = il_get_int(call->request, "to", 0);
    if (is_named && over_deployment)
        return il_fail(err, IL_EUSAGE, "give --to or --deployment, not both");
    *chosen = is_named ? find_earlier(history, wanted) : step_back(history, over_deployment);
    if (*chosen) return IL_OK;
    if (is_named)
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "%s has no earlier generation %" PRId64,
                     name, wanted);
    else
        il_error_set(err, IL_EREFUSED, (il_location){0}, "%s has no earlier %s to go back to", name,
                     over_deployment ? "deployment" : "generation");
    return il_hint(err, "`interlace env rollback %s --list` shows its generations", name);
}

/* Opening an engine finds the tables that it has lost. */
static il_status open_engines(il_call *call, const il_environment *current,
                              const il_environment *after, il_error *err) {
    for (size_t i = 0; i < after->entries.count; i++) {
        const il_entry *entry = after->entries.items[i];
        il_session *session = NULL;
        if (il_entry_has_view(entry) && il_environment_entry(current, entry->model) != entry)
            IL_TRY(il_warehouse_connect(call->warehouse, entry->build->storage->engine, &session,
                                        err));
    }
    return IL_OK;
}

static il_status refuse_dropped(il_call *call, const il_history *history,
                                const il_generation *chosen, il_strings gone, il_error *err) {
    const char *name = history->current->name;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "generation %" PRId64 " of %s needs builds that have been dropped: %s",
                 chosen->number, name, il_join(call->arena, gone, ", "));
    const il_generation *last = il_last_of_its_definitions(history, chosen);
    if (last && !il_restore(call->arena, call->records, history, last).gone.count)
        return il_hint(err, "generation %" PRId64 " has the same definitions, with newer data",
                       last->number);
    return il_hint(err,
                   "`interlace env rollback %s --list` shows where it can return to; or restore "
                   "the old definitions and apply them",
                   name);
}

static il_status restore(il_call *call, il_history *history, const il_generation *chosen,
                         il_restoration *restored, il_error *err) {
    il_arena *arena = call->arena;
    IL_TRY(il_history_load_spans(call->state, arena, call->records, chosen->number, history, err));
    IL_TRY(open_engines(call, history->current,
                        il_restore(arena, call->records, history, chosen).after, err));
    *restored = il_restore(arena, call->records, history, chosen);
    if (restored->gone.count) return refuse_dropped(call, history, chosen, restored->gone, err);
    if (il_remake_views(call, restored, err) == IL_OK) return IL_OK;
    il_drop_unready(call->warehouse);
    return err->status;
}

/* The models whose restored tables, or targets, have been written to since `instant`. */
static il_value *written_since(il_call *call, const il_environment *after, int64_t instant) {
    const il_records *records = call->records;
    il_value *names = il_list(call->arena);
    for (size_t i = 0; i < records->storages.count; i++) records->storages.items[i]->marked = false;
    for (size_t i = 0; i < records->builds.count; i++) {
        il_storage *storage = records->builds.items[i]->storage;
        storage->marked |= storage->accumulated && records->builds.items[i]->written_at > instant;
    }
    for (size_t i = 0; i < after->entries.count; i++) {
        const il_entry *entry = after->entries.items[i];
        if (entry->build && entry->build->storage->marked) il_add_string(names, entry->model);
    }
    return names;
}

static il_value *moved_models(il_arena *arena, const il_environment *before,
                              const il_environment *after) {
    il_value *names = il_list(arena);
    for (size_t i = 0; i < after->entries.count; i++)
        if (il_environment_entry(before, after->entries.items[i]->model) != after->entries.items[i])
            il_add_string(names, after->entries.items[i]->model);
    for (size_t i = 0; i < before->entries.count; i++)
        if (!il_environment_entry(after, before->entries.items[i]->model))
            il_add_string(names, before->entries.items[i]->model);
    return names;
}

static void warn_of_history_left(il_call *call, const il_environment *before,
                                 const il_environment *after) {
    for (size_t i = 0; i < before->entries.count; i++) {
        const il_entry *left = before->entries.items[i];
        const il_entry *restored = il_environment_entry(after, left->model);
        if (!il_entry_has_view(left)) continue;
        const il_storage *storage = left->build->storage;
        if (!storage->history ||
            (il_entry_has_view(restored) && restored->build->storage == storage))
            continue;
        il_warn(&call->events,
                "%s leaves a table with %s of history behind; until gc drops it, "
                "`interlace env rollback %s --to %" PRId64 "` brings it back",
                left->model, il_counted(call->arena, storage->rows, "row"), before->name,
                before->generation);
    }
}

static il_status run(il_call *call, il_error *err) {
    il_environment *current = NULL;
    il_history history;
    const il_generation *chosen = NULL;
    il_restoration restored = {0};
    IL_TRY(il_call_existing_environment(call, "name", &current, err));
    IL_TRY(il_history_load(call->state, call->arena, call->records, current, &history, err));
    IL_TRY(choose_generation(call, &history, &chosen, err));
    IL_TRY(restore(call, &history, chosen, &restored, err));
    il_environment *after = restored.after;
    IL_TRY(il_claim_entries(call->warehouse, after, err));
    il_value *moved = moved_models(call->arena, current, after);
    il_changes also = {.arena = call->arena};
    il_hold_after_rollback(&also, call->config, current->name);
    for (size_t i = 0; i < il_size(moved); i++)
        il_check_results_forget(&also, current->name, il_text(il_at(moved, i)));
    IL_TRY(il_publish(call->warehouse,
                      &(il_publication){current, after, "rollback", chosen->number, .also = &also},
                      err));
    warn_of_history_left(call, current, after);
    call->result = il_object(call->arena);
    il_put_string(call->result, "environment", current->name);
    il_put_int(call->result, "from", current->generation);
    il_put_int(call->result, "to", chosen->number);
    il_put_int(call->result, "generation", after->generation);
    il_put(call->result, "moved", moved);
    il_put(call->result, "not_undone", written_since(call, after, chosen->published_at));
    il_put(call->result, "newer_data", il_string_list(call->arena, restored.newer));
    return IL_OK;
}

const il_operation il_op_env_rollback = {
    .name = "env_rollback",
    .summary = "Move an environment's views back to an earlier generation",
    .shape = "{environment: string, from: integer, to: integer, generation: integer, moved: "
             "[string], not_undone: [string], newer_data: [string]}",
    .effect = IL_WRITES,
    .options = (const il_option *const[]){&option_name, &option_to, &option_deployment,
                                          &il_option_wait, NULL},
    .run = run,
    .environment_in = &option_name,
};
