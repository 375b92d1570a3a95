#include "state/advisory.h"

#include <unistd.h>

#include "engine/catalog.h"
#include "state/lock.h"

/* Every release locks the project by this one key. The other locks have two, of which it begins
 * the first. */
enum { PROJECT_KEY = 0x696C6163 };

static bool is_of_project(il_advisory lock) { return lock <= IL_SHARE_OF_PROJECT; }

/* `name` is an expression. This gives the rows of pg_locks. */
static const char *holdings(il_arena *arena, il_advisory lock, const char *name) {
    return il_format(
        arena,
        "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND database ="
        " (SELECT oid FROM pg_database WHERE datname = current_database()) AND %s",
        is_of_project(lock) ? il_format(arena, "classid = 0 AND objid = %d", PROJECT_KEY)
                            : il_format(arena, "classid = %d AND objid = hashtext(%s)::oid",
                                        PROJECT_KEY + (int)lock, name));
}

const char *il_sql_is_locked(il_arena *arena, const char *expression) {
    return il_format(arena, "EXISTS (%s)", holdings(arena, IL_ENVIRONMENT, expression));
}

const char *il_sql_daemon_lives(il_arena *arena) {
    return il_format(arena, "EXISTS (%s)", holdings(arena, IL_DAEMON, "''"));
}

static il_status introduce(il_state *state, il_arena *arena, il_error *err) {
    char machine[40] = "";
    (void)gethostname(machine, sizeof machine - 1);
    return il_state_execute(state, err, "SET application_name = %L",
                            il_format(arena, "PID %d on %s", (int)getpid(), machine));
}

/* A process that is suspended in its turn would hold up all others, so the server ends it. */
static il_status settle_in(il_state *state, il_advisory lock, int backend, il_error *err) {
    if (lock == IL_TURN) return il_state_execute(state, err, "SET idle_session_timeout = '5min'");
    if (!is_of_project(lock)) return IL_OK;
    state->locking_backend = backend;
    return il_table_allow_changes(state->connection, &(il_table){.schema = IL_STATE_SCHEMA}, err);
}

/* Other sharers are none, but one who waits for the whole project is. */
static const char *obstacles_to_share(il_arena *arena) {
    return il_format(arena,
                     "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND database ="
                     " (SELECT oid FROM pg_database WHERE datname = current_database()) AND "
                     "classid = 0 AND objid = %d"
                     " AND (mode = 'ExclusiveLock' OR pid = pg_backend_pid())",
                     PROJECT_KEY);
}

static il_status take(il_state *state, il_arena *arena, il_advisory lock, const char *name,
                      int milliseconds, const char **holder, il_error *err) {
    const char *literal = il_sql_format(arena, &il_postgres, "%L", name ? name : "")->buf.text;
    const il_sql *block =
        il_sql_format(arena, &il_postgres,
                      "BEGIN SET LOCAL lock_timeout = %d; PERFORM pg_advisory_lock%s(%s);"
                      " EXCEPTION WHEN lock_not_available THEN NULL; END",
                      milliseconds, lock == IL_SHARE_OF_PROJECT ? "_shared" : "",
                      is_of_project(lock)
                          ? il_format(arena, "%d", PROJECT_KEY)
                          : il_format(arena, "%d, hashtext(%s)", PROJECT_KEY + (int)lock, literal));
    if (!state->locking_backend) IL_TRY(introduce(state, arena, err));
    il_rows rows = {0};
    /* With no holder at all, the lock came free just too late. */
    while (!rows.count) {
        IL_TRY(il_state_execute(state, err, "DO %L", block->buf.text));
        IL_TRY(il_state_query(state, arena, &rows, err,
                              "SELECT (pid = pg_backend_pid())::int, pid, application_name"
                              " FROM (%s) AS held JOIN pg_stat_activity USING (pid)"
                              " ORDER BY 1 DESC LIMIT 1",
                              lock == IL_SHARE_OF_PROJECT ? obstacles_to_share(arena)
                                                          : holdings(arena, lock, literal)));
    }
    *holder = il_cell_int(&rows, 0, 0) ? NULL : il_strdup(state->arena, il_cell(&rows, 0, 2));
    return *holder ? IL_OK : settle_in(state, lock, (int)il_cell_int(&rows, 0, 1), err);
}

il_status il_advisory_take(il_state *state, il_advisory lock, const char *name, int milliseconds,
                           const char **holder, il_error *err) {
    il_arena *arena = il_arena_new();
    const il_status status = take(state, arena, lock, name, milliseconds, holder, err);
    il_arena_free(arena);
    return status;
}

void il_advisory_end_turn(il_state *state) {
    il_error gone = {0}; /* and the turn with it */
    il_state_execute(state, &gone,
                     "SELECT pg_advisory_unlock(%d, hashtext('')),"
                     " set_config('idle_session_timeout', '0', false)",
                     PROJECT_KEY + IL_TURN);
    il_error_clear(&gone);
}

il_status il_advisory_verify(il_state *state, il_error *err) {
    if (!state->locking_backend) return IL_OK;
    il_arena *arena = il_arena_new();
    il_rows rows;
    const il_status status =
        il_state_query(state, arena, &rows, err, "%s AND pid = %d",
                       holdings(arena, IL_WHOLE_PROJECT, NULL), state->locking_backend);
    il_arena_free(arena);
    if (status != IL_OK || rows.count) return status;
    il_error_set(err, IL_ESTATE, (il_location){0},
                 "the connection that held the writer's lock at `state_url` was lost");
    return il_hint(err, "another command may be writing now; start this one again");
}
