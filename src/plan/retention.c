#include "plan/retention.h"

#include "base/text.h"

static void unmark_all(const il_records *records) {
    for (size_t i = 0; i < records->storages.count; i++) records->storages.items[i]->marked = false;
}

il_storage *il_view_next_read(const il_records *records, il_ids *reads) {
    while (reads->count) {
        reads->count--;
        il_storage *storage = il_records_storage(records, *reads->items++);
        if (storage) return storage;
    }
    return NULL;
}

/* A view is made after the views under it, so one pass from the newest reaches them all. */
static void mark_what_views_read(const il_records *records) {
    for (size_t i = records->storages.count; i--;) {
        il_ids reads = records->storages.items[i]->reads;
        if (!records->storages.items[i]->marked) continue;
        for (il_storage *read = il_view_next_read(records, &reads); read;
             read = il_view_next_read(records, &reads))
            read->marked = true;
    }
}

static void mark_entries(const il_environment *environment) {
    for (size_t i = 0; i < environment->entries.count; i++)
        if (environment->entries.items[i]->build)
            environment->entries.items[i]->build->storage->marked = true;
}

static void mark_published(const il_records *records) {
    for (size_t i = 0; i < records->storages.count; i++)
        records->storages.items[i]->marked = records->storages.items[i]->claimed;
    for (size_t i = 0; i < records->environments.count; i++)
        mark_entries(records->environments.items[i]);
}

il_storages il_storages_unreached(il_arena *arena, const il_records *records, int64_t cutoff) {
    mark_published(records);
    il_map versions = il_map_new_exact(arena);
    for (size_t i = 0; i < records->storages.count; i++) {
        il_storage *storage = records->storages.items[i];
        if (storage->marked) il_map_put(&versions, storage->version, storage);
        storage->marked |=
            storage->kind == IL_STORED_DELIVERY || storage->reached_at > cutoff ||
            (storage->kind == IL_STORED_TRANSFER && il_map_get(&versions, storage->version));
        storage->marked &= storage->ready || storage->claimed;
    }
    mark_what_views_read(records);
    il_storages unreached = {0};
    for (size_t i = 0; i < records->storages.count; i++)
        if (!records->storages.items[i]->marked)
            IL_PUSH(arena, unreached, records->storages.items[i]);
    return unreached;
}

il_storages il_storages_still_unused(il_arena *arena, const il_records *records,
                                     il_storages earlier) {
    mark_published(records);
    mark_what_views_read(records);
    il_storages unused = {0};
    for (size_t i = 0; i < earlier.count; i++) {
        il_storage *storage = il_records_storage(records, earlier.items[i]->id);
        if (storage && !storage->marked) IL_PUSH(arena, unused, storage);
    }
    return unused;
}

/* Of each model's copies on an engine, all but the newest two. */
static void add_outworn_transfers(il_arena *arena, const il_records *records,
                                  il_storages *superseded) {
    il_map seen = il_map_new(arena);
    for (size_t i = records->storages.count; i--;) {
        il_storage *storage = records->storages.items[i];
        if (storage->kind != IL_STORED_TRANSFER) continue;
        const char *key =
            il_format(arena, "%s %s %s", storage->owner, storage->engine, storage->model);
        size_t *newer = il_map_get(&seen, key);
        if (!newer) il_map_put(&seen, key, newer = IL_NEW(arena, size_t));
        if ((*newer)++ >= 2 && !storage->marked) IL_PUSH(arena, *superseded, storage);
    }
}

bool il_same_definition(const il_entry *left, const il_entry *right) {
    return il_equal_nocase(left->model, right->model) &&
           il_equal(left->fingerprint, right->fingerprint) &&
           il_equal(left->checks_digest, right->checks_digest);
}

bool il_entry_is_refreshed_by(const il_entry *entry, const il_entry *successor) {
    if (!successor || !il_same_definition(entry, successor)) return false;
    if (!entry->build || !successor->build) return entry->build == successor->build;
    const il_storage *old = entry->build->storage, *fresh = successor->build->storage;
    return old == fresh || !old->history || fresh->accumulated;
}

static bool reads_transfer(const il_records *records, const il_storage *view) {
    il_ids reads = view->reads;
    for (const il_storage *read; (read = il_view_next_read(records, &reads));)
        if (read->kind == IL_STORED_TRANSFER) return true;
    return false;
}

/* A rollback can make a view again over newer tables, but it cannot stage another engine's rows. */
static void mark_kept(const il_records *records, il_storages kept) {
    for (size_t i = 0; i < kept.count; i++)
        kept.items[i]->marked |= reads_transfer(records, kept.items[i]);
    mark_what_views_read(records);
    for (size_t i = 0; i < kept.count; i++) kept.items[i]->marked = true;
}

il_storages il_storages_superseded(il_arena *arena, const il_records *records, il_storages kept,
                                   const il_environment *before, const il_environment *after) {
    mark_published(records);
    mark_entries(after);
    mark_kept(records, kept);
    il_storages superseded = {0};
    for (size_t i = 0; i < after->entries.count; i++) {
        const il_entry *entry = after->entries.items[i];
        const il_entry *previous = il_environment_entry(before, entry->model);
        if (!il_entry_has_view(entry) || !il_entry_has_view(previous) ||
            previous->build->storage == entry->build->storage ||
            !il_equal(previous->fingerprint, entry->fingerprint))
            continue;
        /* A table of history is superseded only if each refresh copies its rows onwards. */
        const bool copied_on = entry->build->storage->accumulated &&
                               il_equal(previous->build->storage->owner, after->name);
        for (const il_build *build =
                 il_map_get(&records->builds_by_fingerprint, entry->fingerprint);
             build; build = build->older) {
            il_storage *storage = build->storage;
            const bool accumulates = storage->history && !il_equal(storage->history, "replace");
            if (!storage->marked && (copied_on || !accumulates) &&
                il_equal(storage->owner, after->name))
                IL_PUSH(arena, superseded, storage);
        }
    }
    add_outworn_transfers(arena, records, &superseded);
    return superseded;
}

il_storages il_storages_with_dependents(il_arena *arena, const il_records *records,
                                        il_storages doomed) {
    unmark_all(records);
    for (size_t i = 0; i < doomed.count; i++) doomed.items[i]->marked = true;
    for (size_t i = 0; i < records->storages.count; i++) {
        il_storage *view = records->storages.items[i];
        il_ids reads = view->reads;
        for (il_storage *read = il_view_next_read(records, &reads); read;
             read = il_view_next_read(records, &reads))
            view->marked |= read->marked;
    }
    il_storages ordered = {0};
    for (int views = 1; views >= 0; views--)
        for (size_t i = records->storages.count; i--;) {
            il_storage *storage = records->storages.items[i];
            if (storage->marked && (storage->kind == IL_STORED_VIEW) == views)
                IL_PUSH(arena, ordered, storage);
        }
    return ordered;
}
