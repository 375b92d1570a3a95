/* Publishes an earlier generation's builds again, as a new generation. */
#include <inttypes.h>

#include "exec/publish.h"
#include "ops/operation.h"
#include "state/load.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "The environment (default: prod)",
                                      "NAME"},
                       option_to = {"to", IL_OPTION_INTEGER,
                                    "The generation to bring back (default: the one before)", "N"};

/* After a rollback, "the one before" counts from the generation that it brought back. */
static il_status choose_generation(il_call *call, const il_environment *current,
                                   il_generation *chosen, il_error *err) {
    il_generations all;
    IL_TRY(il_generations_load(call->state, call->arena, current->name, current->generation, &all,
                               err));
    const il_value *to = il_get(call->request, "to");
    const bool is_named = to && to->kind != IL_NULL;
    const int64_t wanted = il_get_int(call->request, "to", 0);
    int64_t shown = current->generation;
    for (size_t i = 0; i < all.count; i++) {
        *chosen = all.items[i];
        if (is_named ? i && chosen->number == wanted : chosen->number < shown) return IL_OK;
        if (chosen->number == shown && chosen->restores) shown = chosen->restores;
    }
    if (is_named)
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "%s has no earlier generation %" PRId64,
                     current->name, wanted);
    else
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "%s has no earlier generation to go back to", current->name);
    return il_hint(err, "`interlace env rollback %s --list` shows its generations", current->name);
}

static bool is_delivery(const il_entry *entry) {
    return entry && entry->build && !il_entry_has_view(entry);
}

/* A delivery cannot be taken back, so its entry goes on saying what was delivered last. */
static il_environment *restore(il_arena *arena, const il_environment *current,
                               const il_environment *earlier) {
    il_environment *after = il_environment_new(arena, current->name);
    for (size_t i = 0; i < earlier->entries.count; i++) {
        il_entry *then = earlier->entries.items[i],
                 *now = il_environment_entry(current, then->model);
        const bool stays = il_entry_same(now, then) || (is_delivery(now) && is_delivery(then));
        il_environment_add(arena, after, stays ? now : then);
    }
    for (size_t i = 0; i < current->entries.count; i++)
        if (is_delivery(current->entries.items[i]) &&
            !il_environment_entry(after, current->entries.items[i]->model))
            il_environment_add(arena, after, current->entries.items[i]);
    return after;
}

static il_status require_builds(il_call *call, const il_environment *current,
                                const il_environment *earlier, il_strings gone, il_error *err) {
    for (size_t i = 0; i < earlier->entries.count; i++) {
        const il_entry *entry = earlier->entries.items[i];
        il_site *site = NULL;
        if (!il_entry_has_view(entry) ||
            il_entry_same(il_environment_entry(current, entry->model), entry))
            continue;
        IL_TRY(il_warehouse_site(call->warehouse, entry->build->storage->engine, &site, err));
        if (entry->build->storage->lost) IL_PUSH(call->arena, gone, entry->model);
    }
    if (!gone.count) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "generation %" PRId64 " of %s needs builds that have been dropped: %s",
                 earlier->generation, earlier->name, il_join(call->arena, gone, ", "));
    return il_hint(err, "choose a later generation, or restore the old definitions and apply them");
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
    il_environment *current = NULL, *earlier = NULL;
    il_generation chosen = {0};
    il_strings dropped = {0};
    IL_TRY(il_call_existing_environment(call, "name", &current, err));
    IL_TRY(choose_generation(call, current, &chosen, err));
    IL_TRY(il_generation_load(call->state, call->arena, call->records, current->name, chosen.number,
                              &earlier, &dropped, err));
    IL_TRY(require_builds(call, current, earlier, dropped, err));
    il_environment *after = restore(call->arena, current, earlier);
    IL_TRY(il_publish(call->warehouse, &(il_publication){current, after, "rollback", chosen.number},
                      err));
    warn_of_history_left(call, current, after);
    call->result = il_object(call->arena);
    il_put_string(call->result, "environment", current->name);
    il_put_int(call->result, "from", current->generation);
    il_put_int(call->result, "to", chosen.number);
    il_put_int(call->result, "generation", after->generation);
    il_put(call->result, "moved", moved_models(call->arena, current, after));
    il_put(call->result, "not_undone", written_since(call, after, chosen.published_at));
    return IL_OK;
}

const il_operation il_op_env_rollback = {
    .name = "env_rollback",
    .effect = IL_WRITES,
    .options = (const il_option *const[]){&option_name, &option_to, NULL},
    .run = run,
};
