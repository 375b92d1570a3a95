#include "ops/restoration.h"

typedef struct restorer {
    il_arena *arena;
    const il_records *records;
    const il_history *history;
    const il_generation *last; /* of the wanted definitions; NULL if only refreshes followed */
    il_restoration result;
    il_strings kept_views_gone;
} restorer;

const il_generation *il_last_of_its_definitions(const il_history *history,
                                                const il_generation *generation) {
    for (; generation > history->generations.items; generation--)
        if (generation[-1].is_deployment || generation[-1].restores) return generation;
    return NULL;
}

static bool is_usable(const il_build *build) {
    return build && build->storage->ready && !build->storage->lost;
}

static bool is_delivery(const il_entry *entry) {
    return entry && entry->build && !il_entry_has_view(entry);
}

/* State format 1 forgot a daemon's old refreshes, even the last one before a deployment. */
static il_build *newest_of_forgotten(const restorer *self, const il_entry *entry) {
    for (il_build *build = il_map_get(&self->records->builds_by_fingerprint, entry->fingerprint);
         build; build = build->older)
        if (is_usable(build) && il_equal_nocase(build->storage->model, entry->model) &&
            il_equal(build->storage->owner, self->history->current->name) &&
            il_has_passed(build->checked, entry->checks_digest))
            return build;
    return NULL;
}

/* The span with which the refreshes that began at `span` end; NULL if it has been forgotten. */
static const il_tenure *last_refresh(const restorer *self, const il_tenure *span) {
    const il_tenure *end = self->history->spans.items + self->history->spans.count;
    for (const il_tenure *later = span;
         later < end && il_same_definition(&later->entry, &span->entry); later++)
        if (later->kept || later->until == IL_STILL_PUBLISHED) return later;
    return NULL;
}

static void replace_build(restorer *self, const il_tenure *span, il_entry *entry) {
    const il_tenure *last = last_refresh(self, span);
    entry->build = NULL;
    if (self->last && !last)
        entry->build = newest_of_forgotten(self, entry);
    else if (self->last && last->until > self->last[-1].number && is_usable(last->entry.build))
        entry->build = last->entry.build;
    if (entry->build) {
        if (entry->build->storage->kind == IL_STORED_TABLE)
            IL_PUSH(self->arena, self->result.newer, entry->model);
    } else if (self->last && last && last->is_view) {
        il_map_put(&self->result.stale_views, entry->model, entry);
        if (span->kept) IL_PUSH(self->arena, self->kept_views_gone, entry->model);
    } else {
        IL_PUSH(self->arena, self->result.gone, entry->model);
    }
}

static void restore_span(restorer *self, const il_tenure *span) {
    il_entry *entry = IL_NEW(self->arena, il_entry);
    *entry = span->entry;
    const il_entry *now = il_environment_entry(self->history->current, entry->model);
    if (span->build_is_gone ||
        (entry->build && !is_usable(entry->build) && !il_entry_same(now, entry)))
        replace_build(self, span, entry);
    il_environment_add(self->arena, self->result.earlier, entry);
}

/* One that reads a copy from another engine is left to the planner, which shows it as behind. */
static bool stands_on_other_tables(const restorer *self, const il_storage *view) {
    bool differs = false;
    il_ids reads = view->reads;
    for (const il_storage *read; (read = il_view_next_read(self->records, &reads));) {
        if (read->kind == IL_STORED_TRANSFER) return false;
        const il_entry *upstream = il_environment_entry(self->result.earlier, read->model);
        differs |= upstream && (!upstream->build || upstream->build->storage != read ||
                                il_map_get(&self->result.stale_views, read->model));
    }
    return differs;
}

/* A view is made after the views under it, so one pass from the oldest finds them all. */
static void find_stale_views(restorer *self) {
    for (size_t i = 0; i < self->records->storages.count; i++) {
        const il_storage *view = self->records->storages.items[i];
        if (view->kind != IL_STORED_VIEW) continue;
        const il_entry *entry = il_environment_entry(self->result.earlier, view->model);
        if (entry && entry->build && entry->build->storage == view &&
            stands_on_other_tables(self, view))
            il_map_put(&self->result.stale_views, entry->model, entry);
    }
}

/* A delivery cannot be taken back, so its entry goes on saying what was delivered last. */
static void share_what_stays(restorer *self) {
    const il_environment *current = self->history->current, *earlier = self->result.earlier;
    il_environment *after = self->result.after = il_environment_new(self->arena, current->name);
    for (size_t i = 0; i < earlier->entries.count; i++) {
        il_entry *then = earlier->entries.items[i];
        il_entry *now = il_environment_entry(current, then->model);
        const bool stays =
            (is_delivery(now) && is_delivery(then)) ||
            (il_entry_same(now, then) && !il_map_get(&self->result.stale_views, then->model));
        il_environment_add(self->arena, after, stays ? now : then);
    }
    for (size_t i = 0; i < current->entries.count; i++)
        if (is_delivery(current->entries.items[i]) &&
            !il_environment_entry(after, current->entries.items[i]->model))
            il_environment_add(self->arena, after, current->entries.items[i]);
}

il_restoration il_restore(il_arena *arena, const il_records *records, const il_history *history,
                          const il_generation *generation) {
    restorer self = {arena, records, history, il_last_of_its_definitions(history, generation),
                     .result = {il_environment_new(arena, history->current->name),
                                .stale_views = il_map_new(arena)}};
    for (size_t i = 0; i < history->spans.count; i++) {
        const il_tenure *span = &history->spans.items[i];
        if (span->since <= generation->number && generation->number < span->until)
            restore_span(&self, span);
    }
    /* If no table under them was trimmed, it was gc that took them. */
    for (size_t i = 0; !self.result.newer.count && i < self.kept_views_gone.count; i++)
        IL_PUSH(arena, self.result.gone, self.kept_views_gone.items[i]);
    find_stale_views(&self);
    share_what_stays(&self);
    return self.result;
}
