/* The state's tables. Times are microseconds since 1970. An open intent holds statements written by
 * the release that crashed, so a later format may only add tables, and columns with defaults. */
#include "state/backend.h"

enum { FORMAT = 2 };

/* %s is the backend's serial key. */
static const char *const format_1[] = {
    "CREATE TABLE interlace_format (format BIGINT NOT NULL, last_id BIGINT NOT NULL)",

    "CREATE TABLE storages (id BIGINT PRIMARY KEY, kind BIGINT NOT NULL, ready BIGINT NOT NULL,"
    " model TEXT NOT NULL, engine TEXT NOT NULL, catalog_name TEXT, schema_name TEXT,"
    " table_name TEXT, owner TEXT NOT NULL, version TEXT NOT NULL, windows TEXT, reads TEXT,"
    " row_count BIGINT NOT NULL, history TEXT, accumulated BIGINT NOT NULL,"
    " reached_at BIGINT NOT NULL, unconfirmed BIGINT NOT NULL)",

    "CREATE TABLE builds (id BIGINT PRIMARY KEY, storage_id BIGINT NOT NULL,"
    " fingerprint TEXT NOT NULL, inputs TEXT NOT NULL, sources TEXT NOT NULL, helpers TEXT,"
    " checked TEXT, written_at BIGINT NOT NULL, duration BIGINT NOT NULL)",
    "CREATE INDEX builds_by_storage ON builds (storage_id)",

    "CREATE TABLE definitions (digest TEXT PRIMARY KEY, body TEXT NOT NULL)",

    "CREATE TABLE generations (environment TEXT NOT NULL, number BIGINT NOT NULL,"
    " published_at BIGINT NOT NULL, command TEXT NOT NULL, restores BIGINT,"
    " models BIGINT NOT NULL, changed BIGINT NOT NULL, PRIMARY KEY (environment, number))",
    "CREATE TABLE environments (name TEXT PRIMARY KEY, generation BIGINT NOT NULL)",

    /* An entry belongs to generations [since, until), so a publication stores only what moved. */
    "CREATE TABLE entries (environment TEXT NOT NULL, model TEXT NOT NULL,"
    " schema_name TEXT NOT NULL, table_name TEXT NOT NULL, fingerprint TEXT NOT NULL,"
    " own_digest TEXT NOT NULL, checks_digest TEXT NOT NULL, definition_digest TEXT NOT NULL,"
    " build_id BIGINT, since BIGINT NOT NULL, until BIGINT)",
    "CREATE INDEX current_entries ON entries (environment, model) WHERE until IS NULL",

    /* One row for each database in which the intent commits. */
    "CREATE TABLE intents (token TEXT NOT NULL, engine TEXT NOT NULL, catalog_name TEXT,"
    " environment TEXT)",
    "CREATE TABLE intent_steps (token TEXT NOT NULL, step BIGINT NOT NULL, statement TEXT NOT "
    "NULL)",

    "CREATE TABLE runs (id %s, environment TEXT NOT NULL, command TEXT NOT NULL,"
    " status TEXT NOT NULL, queued_at BIGINT, started_at BIGINT, finished_at BIGINT, error TEXT,"
    " report TEXT, due_at BIGINT, request TEXT, triggered_by TEXT,"
    " attempts BIGINT NOT NULL DEFAULT 0, failures BIGINT NOT NULL DEFAULT 0)",
    "CREATE INDEX runs_by_status ON runs (status)",
    "CREATE INDEX queued_runs ON runs (due_at) WHERE due_at IS NOT NULL",
    "CREATE TABLE trigger_marks (environment TEXT NOT NULL, name TEXT NOT NULL,"
    " instant BIGINT NOT NULL, PRIMARY KEY (environment, name))",

    "CREATE TABLE api_keys (name TEXT PRIMARY KEY, digest TEXT NOT NULL, scopes BIGINT NOT NULL,"
    " created_at BIGINT NOT NULL)",

    "CREATE TABLE check_results (environment TEXT NOT NULL, model TEXT NOT NULL,"
    " checked_at BIGINT NOT NULL, results TEXT NOT NULL, PRIMARY KEY (environment, model))",
    NULL,
};

static const char *const format_2[] = {
    "ALTER TABLE builds ADD COLUMN places TEXT",
    "ALTER TABLE builds ADD COLUMN readings TEXT",
    "CREATE TABLE revisions (version TEXT PRIMARY KEY, parent TEXT NOT NULL, changes TEXT NOT "
    "NULL)",

    /* See state/history.h. `deployment` is NULL in a generation that format 1 stored. */
    "ALTER TABLE generations ADD COLUMN deployment BIGINT",
    "ALTER TABLE entries ADD COLUMN kept BIGINT NOT NULL DEFAULT 0",
    "CREATE TABLE holds (environment TEXT NOT NULL, digest TEXT NOT NULL, cause TEXT NOT NULL,"
    " PRIMARY KEY (environment, digest))",
    /* See state/claims.h. `writer` is NULL in an intent that format 1 stored. */
    "ALTER TABLE intents ADD COLUMN writer TEXT",
    "ALTER TABLE generations ADD COLUMN author TEXT",
    "ALTER TABLE generations ADD COLUMN git_commit TEXT",
    "ALTER TABLE runs ADD COLUMN author TEXT",
    "ALTER TABLE runs ADD COLUMN git_commit TEXT",
    /* See ops/sightings.h. */
    "CREATE TABLE sightings (environment TEXT NOT NULL, source TEXT NOT NULL,"
    " version TEXT NOT NULL, PRIMARY KEY (environment, source))",
    "CREATE TABLE claims (writer TEXT NOT NULL, storages TEXT NOT NULL)",
    /* See state/logs.h, state/outcomes.h and ops/alerts.h. */
    "CREATE TABLE logs (run BIGINT NOT NULL, model TEXT NOT NULL, written_at BIGINT NOT NULL,"
    " lines TEXT NOT NULL)",
    "CREATE INDEX logs_by_run ON logs (run)",
    "CREATE TABLE outcomes (environment TEXT NOT NULL, model TEXT NOT NULL, status TEXT NOT NULL,"
    " duration BIGINT NOT NULL, row_count BIGINT NOT NULL, finished_at BIGINT NOT NULL,"
    " succeeded_at BIGINT, run BIGINT NOT NULL, definition TEXT NOT NULL, deploys BIGINT NOT NULL,"
    " PRIMARY KEY (environment, model))",
    "CREATE TABLE alerts (environment TEXT NOT NULL, model TEXT NOT NULL, check_name TEXT NOT NULL,"
    " event TEXT NOT NULL, PRIMARY KEY (environment, model, check_name))",
    /* See state/runs.h. */
    "CREATE TABLE draft_results (environment TEXT NOT NULL, model TEXT NOT NULL,"
    " checked_at BIGINT NOT NULL, results TEXT NOT NULL, PRIMARY KEY (environment, model))",
    NULL,
};

/* A new state is made by the same steps that migrate an old one. */
static const char *const *const migrations[FORMAT] = {format_1, format_2};

/* 0 for a state that has no tables yet. */
static il_status read_format(il_state *state, int *format, il_error *err) {
    bool set_up = false;
    *format = 0;
    IL_TRY(state->backend->is_set_up(state, &set_up, err));
    if (!set_up) return IL_OK;
    il_rows rows;
    IL_TRY(il_state_query(state, state->arena, &rows, err, "SELECT format FROM interlace_format"));
    *format = rows.count ? (int)il_cell_int(&rows, 0, 0) : 0;
    if (*format < 1)
        return il_fail(err, IL_ESTATE, "the state \"%s\" is damaged: it has lost its format number",
                       state->place);
    if (*format <= FORMAT) return IL_OK;
    il_error_set(err, IL_ESTATE, (il_location){0},
                 "the state \"%s\" has format %d, from a newer Interlace; this one reads format %d",
                 state->place, *format, FORMAT);
    return il_hint(err, "upgrade Interlace");
}

static il_status migrate(il_state *state, il_error *err) {
    int format = 0; /* another process may have been quicker */
    IL_TRY(read_format(state, &format, err));
    if (!format && state->backend->preparation)
        IL_TRY(il_state_execute(state, err, "%s", state->backend->preparation));
    for (int step = format; step < FORMAT; step++)
        for (const char *const *statement = migrations[step]; *statement; statement++)
            IL_TRY(il_state_execute(state, err, *statement, state->backend->serial_key));
    return il_state_execute(state, err,
                            format ? "UPDATE interlace_format SET format = %d"
                                   : "INSERT INTO interlace_format VALUES (%d, 0)",
                            FORMAT);
}

il_status il_state_set_up(il_state *state, il_access access, il_error *err) {
    IL_TRY(read_format(state, &state->format, err));
    if (state->format == FORMAT || (state->format && access == IL_READ_ONLY)) return IL_OK;
    state->format = FORMAT;
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, migrate(state, err), err);
}

int il_state_format(const il_state *state) { return state->format; }
