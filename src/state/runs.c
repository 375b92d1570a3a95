#include "state/runs.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "state/backend.h"
#include "state/lock.h"

static const char *run_columns(const il_state *state, il_arena *arena) {
    return il_format(arena,
                     "id, environment, command, status, queued_at, started_at, finished_at, error,"
                     " triggered_by, attempts, %s",
                     il_state_format(state) > 1 ? "author, git_commit" : "NULL, NULL");
}

enum { RUNS_KEPT = 10000, RUNS_WITH_LOGS = 1000, RUNS_BETWEEN_PRUNING = 100 };

static il_status insert_run(il_state *state, il_arena *arena, const char *environment,
                            const char *command, il_author author, int64_t *id, il_error *err) {
    IL_TRY(il_state_execute(
        state, err,
        "INSERT INTO runs (environment, command, status, started_at, author, git_commit)"
        " VALUES (%L, %L, 'running', %D, %L, %L)",
        environment, command, il_now(), author.user, author.commit));
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT max(id) FROM runs"));
    *id = il_cell_int(&rows, 0, 0);
    return IL_OK;
}

il_status il_run_start(il_state *state, const char *environment, const char *command,
                       il_author author, int64_t *id, il_error *err) {
    if (*id)
        return il_state_execute(state, err,
                                "UPDATE runs SET status = 'running', started_at = %D,"
                                " author = %L, git_commit = %L WHERE id = %D",
                                il_now(), author.user, author.commit, *id);
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    il_arena *arena = il_arena_new();
    il_status status =
        il_state_end(state, insert_run(state, arena, environment, command, author, id, err), err);
    il_arena_free(arena);
    return status;
}

il_status il_run_finish(il_state *state, int64_t id, const char *status, const il_value *error,
                        const il_value *report, il_error *err) {
    il_arena *arena = il_arena_new();
    il_status stored = il_state_execute(
        state, err,
        "UPDATE runs SET status = %L, finished_at = %D, error = %L, report = %L WHERE id = %D",
        status, il_now(), error ? il_json(arena, error) : NULL,
        report ? il_json(arena, report) : NULL, id);
    il_arena_free(arena);
    if (stored != IL_OK || id % RUNS_BETWEEN_PRUNING) return stored;
    IL_TRY(il_state_execute(state, err, "DELETE FROM logs WHERE run <= %D", id - RUNS_WITH_LOGS));
    return il_state_execute(
        state, err, "DELETE FROM runs WHERE status NOT IN ('queued', 'running') AND id <= %D",
        id - RUNS_KEPT);
}

il_status il_runs_abandon(il_state *state, il_error *err) {
    il_arena *arena = il_arena_new();
    il_sql *ended = il_state_sql(arena);
    /* A daemon takes a run from its queue before it has the environment's lock. */
    if (state->is_shared)
        il_sql_append(ended, " AND (environment = %L OR NOT %s) AND (due_at IS NULL OR NOT %s)",
                      state->writer, il_sql_is_locked(arena, "environment"),
                      il_sql_daemon_lives(arena));
    const il_status status = il_state_execute(
        state, err, "UPDATE runs SET status = 'failed', error = %L WHERE status = 'running'%Q",
        "{\"code\": \"cancelled\", \"message\": \"its process ended before it finished\"}", ended);
    il_arena_free(arena);
    return status;
}

static il_status parse_cell(il_arena *arena, const char *text, il_value **value, il_error *err) {
    if (!text || !*text) text = "null";
    if (il_json_parse(arena, text, strlen(text), value, err) == IL_OK) return IL_OK;
    return il_fail(err, IL_ESTATE, "the state is damaged: %s", err->message);
}

static void put_time(il_value *object, const char *key, int64_t instant) {
    il_put_string(object, key, instant ? il_time_format(object->arena, instant) : NULL);
}

static il_status read_run(const il_rows *rows, size_t row, il_value *run, il_error *err) {
    int64_t started = il_cell_int(rows, row, 5), finished = il_cell_int(rows, row, 6);
    il_put_int(run, "id", il_cell_int(rows, row, 0));
    il_put_string(run, "environment", il_cell(rows, row, 1));
    il_put_string(run, "command", il_cell(rows, row, 2));
    il_put_string(run, "status", il_cell(rows, row, 3));
    il_put_string(run, "trigger", il_cell(rows, row, 8));
    il_put_int(run, "attempts", il_cell(rows, row, 8) ? il_cell_int(rows, row, 9) : 1);
    il_put_string(run, "user", il_cell(rows, row, 10));
    il_put_string(run, "commit", il_cell(rows, row, 11));
    put_time(run, "queued_at", il_cell_int(rows, row, 4));
    put_time(run, "started_at", started);
    il_put(run, "seconds",
           started && finished >= started ? il_float(run->arena, il_seconds(finished - started))
                                          : NULL);
    il_value *error = NULL;
    IL_TRY(parse_cell(run->arena, il_cell(rows, row, 7), &error, err));
    il_put(run, "error", error);
    return IL_OK;
}

il_status il_runs_list(il_state *state, il_arena *arena, int64_t limit, il_value **runs,
                       il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT %s FROM runs ORDER BY id DESC LIMIT %D",
                          run_columns(state, arena), limit));
    *runs = il_list(arena);
    for (size_t i = 0; i < rows.count; i++) IL_TRY(read_run(&rows, i, il_add_object(*runs), err));
    return IL_OK;
}

/* The JSON object that `start` opens. A report can be long, and only this much is wanted. */
static const char *leading_object(il_arena *arena, const char *start) {
    const char *at = start;
    bool quoted = false;
    for (int depth = 0; *at && (depth || at == start); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '{') - (*at == '}');
    }
    return il_strndup(arena, start, (size_t)(at - start));
}

il_status il_runs_of_model(il_state *state, il_arena *arena, const char *model, int64_t limit,
                           il_value **runs, il_error *err) {
    il_value *named = il_object(arena);
    il_put_string(named, "name", model);
    char *opening = il_json(arena, named);
    opening[strlen(opening) - 1] = ',';
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT %s, report FROM runs"
                          " WHERE replace(report, %L, '') <> report ORDER BY id DESC LIMIT %D",
                          run_columns(state, arena), opening, limit));
    *runs = il_list(arena);
    for (size_t i = 0; i < rows.count; i++) {
        il_value *run = il_add_object(*runs), *entry = NULL;
        const char *start = strstr(il_cell(&rows, i, rows.names.count - 1), opening);
        IL_TRY(read_run(&rows, i, run, err));
        IL_TRY(parse_cell(arena, start ? leading_object(arena, start) : NULL, &entry, err));
        il_put(run, "model", entry);
    }
    return IL_OK;
}

il_status il_run_load(il_state *state, il_arena *arena, int64_t id, il_value **run, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT %s, report FROM runs WHERE id = %D",
                          run_columns(state, arena), id));
    if (!rows.count) return il_fail(err, IL_ENOTFOUND, "there is no run %" PRId64, id);
    *run = il_object(arena);
    IL_TRY(read_run(&rows, 0, *run, err));
    il_value *report = NULL;
    IL_TRY(parse_cell(arena, il_cell(&rows, 0, rows.names.count - 1), &report, err));
    static const char *const lists[] = {"models", "checks", "warnings"};
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        il_put(*run, lists[i],
               il_get(report, lists[i]) ? il_get(report, lists[i]) : il_list(arena));
    return IL_OK;
}

static const char *const result_tables[] = {[IL_OF_PUBLISHED] = "check_results",
                                            [IL_OF_DRAFT] = "draft_results"};

static il_status store_by_model(il_state *state, il_arena *arena, const char *environment,
                                il_result_kind kind, const il_value *results, il_error *err) {
    for (size_t i = 0; i < il_size(results);) {
        const char *model = il_get_string(il_at(results, i), "model");
        il_value *of_model = il_list(arena);
        do il_add(of_model, il_at(results, i++));
        while (i < il_size(results) && il_equal(il_get_string(il_at(results, i), "model"), model));
        IL_TRY(il_state_execute(
            state, err,
            "INSERT INTO %s (environment, model, checked_at, results)"
            " VALUES (%L, %L, %D, %L) ON CONFLICT (environment, model)"
            " DO UPDATE SET checked_at = excluded.checked_at, results = excluded.results",
            result_tables[kind], environment, model, il_now(), il_json(arena, of_model)));
    }
    return IL_OK;
}

il_status il_check_results_store(il_state *state, const char *environment, il_result_kind kind,
                                 const il_value *results, il_error *err) {
    if (!il_size(results)) return IL_OK;
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    il_arena *arena = il_arena_new();
    il_status status =
        il_state_end(state, store_by_model(state, arena, environment, kind, results, err), err);
    il_arena_free(arena);
    return status;
}

void il_check_results_forget(il_changes *changes, const char *environment, const char *model) {
    for (size_t i = 0; i < IL_COUNT(result_tables); i++)
        il_changes_statement(changes, "DELETE FROM %s WHERE environment = %L AND model = %L",
                             result_tables[i], environment, model);
}

il_status il_check_results_load(il_state *state, il_arena *arena, const char *environment,
                                il_result_kind kind, il_value **results, il_error *err) {
    il_rows rows = {0};
    if (kind == IL_OF_PUBLISHED || il_state_format(state) > 1)
        IL_TRY(il_state_query(
            state, arena, &rows, err,
            "SELECT checked_at, results FROM %s WHERE environment = %L ORDER BY model",
            result_tables[kind], environment));
    *results = il_list(arena);
    for (size_t i = 0; i < rows.count; i++) {
        il_value *of_model = NULL;
        IL_TRY(parse_cell(arena, il_cell(&rows, i, 1), &of_model, err));
        for (size_t j = 0; j < il_size(of_model); j++)
            put_time(il_add(*results, il_at(of_model, j)), "checked_at", il_cell_int(&rows, i, 0));
    }
    return IL_OK;
}
