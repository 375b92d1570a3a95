#include "state/load.h"

#include "state/claims.h"
#include "state/codec.h"

static il_status fail_inconsistent(il_error *err, const char *what) {
    il_error_set(err, IL_ESTATE, (il_location){0}, "the state is damaged: %s is missing", what);
    return il_hint(err, "restore the state from a backup");
}

static il_status load_storages(il_state *state, il_arena *arena, il_records *records,
                               il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT id, kind, ready, model, engine, catalog_name, schema_name,"
                          " table_name, owner, version, windows, reads, row_count, history,"
                          " accumulated, reached_at, unconfirmed FROM storages ORDER BY id"));
    il_storage *storages = IL_NEW_ARRAY(arena, il_storage, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        storages[i] = (il_storage){
            .id = il_cell_int(&rows, i, 0),
            .ready = il_cell_int(&rows, i, 2),
            .model = il_cell(&rows, i, 3),
            .engine = il_cell(&rows, i, 4),
            .table = {il_cell(&rows, i, 5), il_cell(&rows, i, 6), il_cell(&rows, i, 7)},
            .owner = il_cell(&rows, i, 8),
            .version = il_cell(&rows, i, 9),
            .windows = il_cell(&rows, i, 10),
            .reads = il_decode_ids(arena, il_cell(&rows, i, 11)),
            .rows = il_cell_int(&rows, i, 12),
            .history = il_cell(&rows, i, 13),
            .accumulated = il_cell_int(&rows, i, 14),
            .reached_at = il_cell_int(&rows, i, 15),
            .unconfirmed = il_cell_int(&rows, i, 16),
        };
        if (!il_decode_kind(il_cell_int(&rows, i, 1), &storages[i].kind))
            return fail_inconsistent(err, "the kind of a table");
        IL_PUSH(arena, records->storages, &storages[i]);
    }
    return IL_OK;
}

static il_status load_builds(il_state *state, il_arena *arena, il_records *records, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT id, storage_id, fingerprint, inputs, sources, helpers, checked,"
                          " written_at, duration, %s FROM builds ORDER BY id",
                          il_state_format(state) > 1 ? "places, readings" : "NULL, NULL"));
    il_build *builds = IL_NEW_ARRAY(arena, il_build, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        builds[i] = (il_build){
            .id = il_cell_int(&rows, i, 0),
            .storage = il_records_storage(records, il_cell_int(&rows, i, 1)),
            .fingerprint = il_cell(&rows, i, 2),
            .inputs = il_decode_inputs(arena, il_cell(&rows, i, 3)),
            .sources = il_decode_sources(il_cell(&rows, i, 4)),
            .helpers = il_cell(&rows, i, 5),
            .checked = il_decode_checked(il_cell(&rows, i, 6)),
            .written_at = il_cell_int(&rows, i, 7),
            .duration = il_cell_int(&rows, i, 8),
            .places = il_cell(&rows, i, 9),
            .readings = il_cell(&rows, i, 10),
        };
        if (!builds[i].storage) return fail_inconsistent(err, "the record of a table");
        builds[i].older = il_map_get(&records->builds_by_fingerprint, builds[i].fingerprint);
        il_map_put(&records->builds_by_fingerprint, builds[i].fingerprint, &builds[i]);
        IL_PUSH(arena, records->builds, &builds[i]);
    }
    return IL_OK;
}

static il_status load_revisions(il_state *state, il_arena *arena, il_records *records,
                                il_error *err) {
    il_rows rows;
    IL_TRY(
        il_state_query(state, arena, &rows, err, "SELECT version, parent, changes FROM revisions"));
    for (size_t i = 0; i < rows.count; i++)
        il_records_add_revision(
            arena, records,
            (il_revision){il_cell(&rows, i, 0), il_cell(&rows, i, 1), il_cell(&rows, i, 2)});
    return IL_OK;
}

bool il_entry_read(const il_records *records, const il_rows *rows, size_t row, il_entry *entry) {
    *entry = (il_entry){
        .model = il_cell(rows, row, 1),
        .schema = il_cell(rows, row, 2),
        .table = il_cell(rows, row, 3),
        .fingerprint = il_cell(rows, row, 4),
        .own_digest = il_cell(rows, row, 5),
        .checks_digest = il_cell(rows, row, 6),
        .definition_digest = il_cell(rows, row, 7),
        .build = il_records_build(records, il_cell_int(rows, row, 8)),
    };
    return !il_cell(rows, row, 8) || (entry->build && entry->build->storage->ready);
}

static bool add_entry(il_arena *arena, const il_records *records, const il_rows *rows, size_t row,
                      il_environment *environment) {
    il_entry *entry = IL_NEW(arena, il_entry);
    const bool is_whole = il_entry_read(records, rows, row, entry);
    il_environment_add(arena, environment, entry);
    return is_whole;
}

static il_status load_environments(il_state *state, il_arena *arena, il_records *records,
                                   il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT name, generation FROM environments ORDER BY name"));
    il_map by_name = il_map_new_exact(arena);
    for (size_t i = 0; i < rows.count; i++) {
        il_environment *environment = il_environment_new(arena, il_cell(&rows, i, 0));
        environment->generation = il_cell_int(&rows, i, 1);
        il_map_put(&by_name, environment->name, environment);
        IL_PUSH(arena, records->environments, environment);
    }
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT " IL_ENTRY_COLUMNS
                          " FROM entries WHERE until IS NULL ORDER BY environment, model"));
    for (size_t i = 0; i < rows.count; i++) {
        il_environment *environment = il_map_get(&by_name, il_cell(&rows, i, 0));
        if (!environment || !add_entry(arena, records, &rows, i, environment))
            return fail_inconsistent(err, "the record of a published build");
    }
    return IL_OK;
}

static il_status load_all(il_state *state, il_arena *arena, il_records *records, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT last_id FROM interlace_format"));
    records->last_id = il_cell_int(&rows, 0, 0);
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT DISTINCT %s FROM intents",
                          il_state_format(state) > 1 ? "coalesce(writer, '')" : "''"));
    records->unsettled = rows.cells;
    IL_TRY(load_storages(state, arena, records, err));
    IL_TRY(il_claims_load(state, arena, records, err));
    IL_TRY(load_builds(state, arena, records, err));
    if (il_state_format(state) > 1) IL_TRY(load_revisions(state, arena, records, err));
    return load_environments(state, arena, records, err);
}

il_status il_records_load(il_state *state, il_arena *arena, il_records **records, il_error *err) {
    il_records *loaded = IL_NEW(arena, il_records);
    loaded->builds_by_fingerprint = loaded->revisions_by_version = il_map_new_exact(arena);
    IL_TRY(il_state_begin(state, IL_READ_ONLY, err));
    IL_TRY(il_state_end(state, load_all(state, arena, loaded, err), err));
    *records = loaded;
    return IL_OK;
}

il_status il_definition_load(il_state *state, il_arena *arena, il_entry *entry, il_error *err) {
    if (entry->definition) return IL_OK;
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT body FROM definitions WHERE digest = %L",
                          entry->definition_digest));
    if (!rows.count) return fail_inconsistent(err, "a model's published definition");
    entry->definition = il_cell(&rows, 0, 0);
    return IL_OK;
}

il_status il_generation_load(il_state *state, il_arena *arena, const il_records *records,
                             const char *name, int64_t number, il_environment **environment,
                             il_strings *dropped, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT " IL_ENTRY_COLUMNS " FROM entries WHERE environment = %L AND"
                          " since <= %D AND (until IS NULL OR until > %D) ORDER BY model",
                          name, number, number));
    *environment = il_environment_new(arena, name);
    (*environment)->generation = number;
    for (size_t i = 0; i < rows.count; i++)
        if (!add_entry(arena, records, &rows, i, *environment))
            IL_PUSH(arena, *dropped, il_cell(&rows, i, 1));
    return IL_OK;
}

il_status il_generation_definitions_load(il_state *state, il_arena *arena, const char *name,
                                         int64_t number, il_environment **environment,
                                         il_error *err) {
    il_rows rows;
    il_sql *span = il_state_sql(arena);
    if (number == IL_LATEST)
        il_sql_append(span, "until IS NULL"); /* which has an index */
    else
        il_sql_append(span, "since <= %D AND (until IS NULL OR until > %D)", number, number);
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT model, own_digest, checks_digest, definition_digest FROM entries"
                          " WHERE environment = %L AND %Q",
                          name, span));
    *environment = il_environment_new(arena, name);
    for (size_t i = 0; i < rows.count; i++) {
        il_entry *entry = IL_NEW(arena, il_entry);
        *entry = (il_entry){il_cell(&rows, i, 0), .own_digest = il_cell(&rows, i, 1),
                            .checks_digest = il_cell(&rows, i, 2),
                            .definition_digest = il_cell(&rows, i, 3)};
        il_environment_add(arena, *environment, entry);
    }
    return IL_OK;
}

il_status il_generations_load(il_state *state, il_arena *arena, const char *environment,
                              int64_t limit, il_generations *generations, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT number, published_at, command, restores, models, changed, %s"
                          " FROM generations WHERE environment = %L ORDER BY number DESC LIMIT %D",
                          il_state_format(state) > 1 ? "deployment, author, git_commit"
                                                     : "NULL, NULL, NULL",
                          environment, limit));
    *generations = (il_generations){0};
    for (size_t i = 0; i < rows.count; i++)
        IL_PUSH(arena, *generations,
                {il_cell_int(&rows, i, 0), il_cell_int(&rows, i, 1), il_cell(&rows, i, 2),
                 il_cell_int(&rows, i, 3), il_cell_int(&rows, i, 4), il_cell_int(&rows, i, 5),
                 .is_deployment = il_cell_int(&rows, i, 6),
                 .is_classified = il_cell(&rows, i, 6) != NULL, .user = il_cell(&rows, i, 7),
                 .commit = il_cell(&rows, i, 8)});
    return IL_OK;
}

il_status il_last_deployment_load(il_state *state, il_arena *arena, const char *environment,
                                  int64_t *instant, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT published_at FROM generations WHERE environment = %L AND"
                          " (deployment = 1 OR restores IS NOT NULL) ORDER BY number DESC LIMIT 1",
                          environment));
    *instant = rows.count ? il_cell_int(&rows, 0, 0) : 0;
    return IL_OK;
}
