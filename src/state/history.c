#include "state/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "project/model.h"
#include "state/changes.h"

static il_status query_spans(il_state *state, il_arena *arena, const il_records *records,
                             const il_sql *condition, il_history *history, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT " IL_ENTRY_COLUMNS ", since, until, %s FROM entries"
                          " WHERE environment = %L AND (%Q) ORDER BY lower(model), since",
                          il_state_format(state) > 1 ? "kept" : "0", history->current->name,
                          condition));
    for (size_t i = 0; i < rows.count; i++) {
        const size_t end = rows.names.count;
        il_tenure span = {.since = il_cell_int(&rows, i, end - 3),
                          .until = il_cell_int(&rows, i, end - 2),
                          .kept = il_cell_int(&rows, i, end - 1)};
        if (!span.until) span.until = IL_STILL_PUBLISHED;
        span.build_is_gone = !il_entry_read(records, &rows, i, &span.entry);
        span.is_view = span.entry.build && span.entry.build->storage->kind == IL_STORED_VIEW;
        IL_PUSH(arena, history->spans, span);
    }
    return IL_OK;
}

static int compare_number(const void *wanted, const void *item) {
    const int64_t left = *(const int64_t *)wanted, right = ((const il_generation *)item)->number;
    return (left < right) - (left > right);
}

/* NULL also for a refresh, which deploys nothing. */
static il_generation *unclassified(const il_history *history, int64_t number) {
    il_generation *found = bsearch(&number, history->generations.items, history->generations.count,
                                   sizeof *found, compare_number);
    return found && !found->is_classified && !il_equal(found->command, IL_REFRESH_COMMAND) ? found
                                                                                           : NULL;
}

/* A table that began afresh looks like a copy of the one before once it has been written to. */
static bool began_afresh(const il_tenure *span, const il_tenure *next,
                         const il_generation *ending) {
    const il_build *old = span->entry.build, *fresh = next->entry.build;
    if (!old || old->storage->kind != IL_STORED_TABLE || !old->storage->history) return false;
    return !fresh || (fresh->storage != old->storage &&
                      (!fresh->storage->accumulated || fresh->written_at > ending->published_at));
}

/* State format 1 did not record which generations are deployments, so the entries have to tell. */
static void classify(il_history *history) {
    il_tenure *spans = history->spans.items;
    for (size_t i = 0; i < history->spans.count; i++) {
        const il_tenure *previous = i ? &spans[i - 1] : NULL;
        const il_tenure *next = i + 1 < history->spans.count ? &spans[i + 1] : NULL;
        il_generation *opening = unclassified(history, spans[i].since);
        il_generation *ending = unclassified(history, spans[i].until);
        if (opening && !(previous && il_same_definition(&previous->entry, &spans[i].entry)))
            opening->is_deployment = !opening->restores;
        if (!ending) continue;
        spans[i].kept = ending->restores || !next || next->since != spans[i].until ||
                        !il_same_definition(&spans[i].entry, &next->entry) ||
                        began_afresh(&spans[i], next, ending);
        ending->is_deployment |= spans[i].kept && !ending->restores;
    }
}

il_status il_history_load(il_state *state, il_arena *arena, const il_records *records,
                          const il_environment *current, il_history *history, il_error *err) {
    *history = (il_history){.current = current};
    IL_TRY(il_generations_load(state, arena, current->name, INT64_MAX, &history->generations, err));
    bool classified = true;
    for (size_t i = 0; i < history->generations.count; i++)
        classified &= history->generations.items[i].is_classified;
    if (classified) return IL_OK;
    il_sql *all = il_state_sql(arena);
    il_sql_append(all, "TRUE");
    IL_TRY(query_spans(state, arena, records, all, history, err));
    classify(history);
    return IL_OK;
}

static il_status find_dropped_views(il_state *state, il_arena *arena, il_history *history,
                                    il_error *err) {
    for (size_t i = 0; i < history->spans.count; i++) {
        il_tenure *span = &history->spans.items[i];
        if (!span->kept || !span->build_is_gone) continue;
        il_value *stored = NULL;
        IL_TRY(il_definition_load(state, arena, &span->entry, err));
        const char *text = span->entry.definition;
        IL_TRY(il_json_parse(arena, text, strlen(text), &stored, err));
        span->is_view = il_equal_nocase(il_get_string(il_get(stored, "keys"), "materialise"),
                                        il_materialise_name(IL_MATERIALISE_VIEW));
    }
    return IL_OK;
}

il_status il_history_load_spans(il_state *state, il_arena *arena, const il_records *records,
                                int64_t oldest, il_history *history, il_error *err) {
    il_sql *wanted = il_state_sql(arena);
    il_sql_append(wanted,
                  "until IS NULL OR until > %D OR kept = 1 OR EXISTS (SELECT 1 FROM generations"
                  " WHERE generations.environment = entries.environment AND deployment = 1"
                  " AND number BETWEEN since AND until)",
                  oldest);
    /* All of them are there already if the generations had to be classified. */
    if (!history->spans.count && il_state_format(state) > 1)
        IL_TRY(query_spans(state, arena, records, wanted, history, err));
    return find_dropped_views(state, arena, history, err);
}

static il_status store_classes(il_state *state, const il_history *history, il_error *err) {
    const char *name = history->current->name;
    il_arena *arena = il_arena_new();
    il_sql *deployments = il_state_sql(arena), *kept = il_state_sql(arena);
    for (size_t i = 0; i < history->generations.count; i++)
        if (history->generations.items[i].is_deployment)
            il_sql_append(deployments, ", %D", history->generations.items[i].number);
    for (size_t i = 0; i < history->spans.count; i++)
        if (history->spans.items[i].kept)
            il_sql_append(kept, ", (%L, %D)", history->spans.items[i].entry.model,
                          history->spans.items[i].since);
    il_status status = il_state_execute(state, err,
                                        "UPDATE entries SET kept = 1 WHERE environment = %L"
                                        " AND (model, since) IN (VALUES ('', 0)%Q)",
                                        name, kept);
    if (status == IL_OK)
        status = il_state_execute(state, err,
                                  "UPDATE generations SET deployment = CASE WHEN number IN (0%Q)"
                                  " THEN 1 ELSE 0 END WHERE environment = %L",
                                  deployments, name);
    il_arena_free(arena);
    return status;
}

il_status il_kept_storages_load(il_state *state, il_arena *arena, const il_records *records,
                                const il_environment *current, il_storages *kept, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(
        state, arena, &rows, err,
        "SELECT 1 FROM generations WHERE environment = %L AND deployment IS NULL LIMIT 1",
        current->name));
    if (rows.count) {
        il_history history;
        IL_TRY(il_history_load(state, arena, records, current, &history, err));
        IL_TRY(store_classes(state, &history, err));
    }
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT storage_id FROM entries JOIN builds ON builds.id = build_id"
                          " WHERE environment = %L AND kept = 1",
                          current->name));
    *kept = (il_storages){0};
    for (size_t i = 0; i < rows.count; i++)
        IL_PUSH(arena, *kept, il_records_storage(records, il_cell_int(&rows, i, 0)));
    return IL_OK;
}
