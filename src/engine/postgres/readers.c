/* Publishing among readers. Replacing a view needs it alone, and all who come later queue behind
 * that wish. So the locks are tried for a moment at a time, and given back if one cannot be had. */
#include "base/clock.h"
#include "base/thread.h"
#include "engine/postgres/postgres.h"

static const int64_t MILLISECOND = IL_SECOND / 1000;
static const int64_t POLL = IL_SECOND / 50, QUIET_WAIT = 2 * IL_SECOND;
static const int64_t SHORTEST_TRY = IL_SECOND / 50, LONGEST_TRY = IL_SECOND / 2;

typedef struct patience {
    int64_t limit;  /* of lock_timeout; 0 for none */
    bool is_chosen; /* by the role or the project, and not by our default */
    int64_t longest_try;
} patience;

/* A reader looks for a deadlock once, after deadlock_timeout. By then a try must be over. */
static il_status learn_patience(il_connection *connection, il_arena *arena, patience *learnt,
                                il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT setting, reset_val FROM pg_settings"
                           " WHERE name IN ('deadlock_timeout', 'lock_timeout') ORDER BY name"));
    int64_t deadlock = 0, limit = 0;
    il_parse_int(il_cell(&rows, 0, 0), &deadlock);
    il_parse_int(il_cell(&rows, 1, 0), &limit);
    const int64_t half = deadlock * MILLISECOND / 2;
    *learnt = (patience){limit * MILLISECOND,
                         !il_equal(il_cell(&rows, 1, 1), "0") ||
                             il_get(connection->database->config->settings, "lock_timeout"),
                         half < LONGEST_TRY ? half : LONGEST_TRY};
    return IL_OK;
}

static const char *array_of(il_arena *arena, il_strings texts) {
    il_sql *list = il_sql_format(arena, &il_postgres, "ARRAY[");
    for (size_t i = 0; i < texts.count; i++) il_sql_append(list, i ? ", %L" : "%L", texts.items[i]);
    il_sql_append(list, "]::text[]");
    return list->buf.text;
}

enum { IDENTITY, SESSION, VIEW };

static il_strings identities(il_arena *arena, const il_rows *rows) {
    il_strings all = {0};
    for (size_t i = 0; i < rows->count; i++) IL_PUSH(arena, all, il_cell(rows, i, IDENTITY));
    return all;
}

/* The first row of `query` whose identity is one that is waited for, if there is any. */
static il_status find_remaining(il_connection *connection, il_arena *arena, const char *query,
                                const char *waited_for, il_rows *rows, il_error *err) {
    return il_fetch_plainf(connection, arena, rows, err,
                           "SELECT * FROM (%s) AS q WHERE identity = ANY (%s) LIMIT 1", query,
                           waited_for);
}

static il_status give_up(const il_rows *rows, const char *deed, il_error *err) {
    il_error_set(err, IL_EBUSY, (il_location){0}, "cannot change %s: %s %s", il_cell(rows, 0, VIEW),
                 il_cell(rows, 0, SESSION), deed);
    return il_hint(err, "the builds are kept; end that transaction and try again, or raise "
                        "`lock_timeout` under the engine's `settings`");
}

/* The snapshots of sessions that may read one of the views %s. Our own sessions read builds. */
static const char snapshots_query[] =
    "SELECT virtualxid || ' ' || backend_xmin AS identity,"
    " format('the session %%s of %%s', pid, usename) AS session, view::regclass::text"
    " FROM pg_stat_activity JOIN pg_locks USING (pid), LATERAL (SELECT view FROM unnest(%s) AS view"
    "  WHERE has_any_column_privilege(usesysid, view, 'SELECT') LIMIT 1) AS readable"
    " WHERE datname = current_database() AND backend_xmin IS NOT NULL AND pid <> pg_backend_pid()"
    " AND application_name <> 'interlace' AND virtualxid = virtualtransaction";

/* A snapshot from before a table was filled finds the new view, and no rows behind it. Whether a
 * session will use its snapshot again cannot be seen, so like CREATE INDEX CONCURRENTLY this waits
 * for every one. */
static il_status await_snapshots(il_connection *connection, il_arena *arena, il_strings views,
                                 const il_events *events, il_error *err) {
    const char *query =
        il_sql_format(arena, &il_postgres, snapshots_query, array_of(arena, views))->buf.text;
    il_rows rows;
    patience allowed;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "%s", query));
    if (!rows.count) return IL_OK;
    IL_TRY(learn_patience(connection, arena, &allowed, err));
    const char *older = array_of(arena, identities(arena, &rows));
    const int64_t began = il_monotonic();
    il_status status = IL_OK;
    for (bool explained = false; status == IL_OK && rows.count;) {
        il_sleep(explained ? 10 * POLL : POLL);
        il_arena *scratch = il_arena_new();
        status = find_remaining(connection, scratch, query, older, &rows, err);
        const int64_t waited = status == IL_OK && rows.count ? il_monotonic() - began : 0;
        if (allowed.is_chosen && allowed.limit && waited > allowed.limit) {
            status = give_up(&rows, "has an older snapshot, in which it would be empty", err);
        } else if (waited > QUIET_WAIT && !explained) {
            explained = true;
            il_warn(events,
                    "waiting to publish until %s ends its transaction, which could otherwise see "
                    "%s empty",
                    il_cell(&rows, 0, SESSION), il_cell(&rows, 0, VIEW));
        }
        il_arena_free(scratch);
    }
    return status;
}

il_status il_postgres_views_prepare(il_connection *connection, il_arena *arena,
                                    const il_view_change *changes, size_t count,
                                    const il_events *events, il_error *err) {
    il_strings moving = {0};
    for (size_t i = 0; i < count; i++)
        if (changes[i].exists && !changes[i].stays && changes[i].shows.name)
            IL_PUSH(arena, moving, il_postgres_quoted(arena, &changes[i].view));
    return moving.count ? await_snapshots(connection, arena, moving, events, err) : IL_OK;
}

static const char holders_query[] =
    "SELECT virtualtransaction AS identity, format('the session %%s', pid) AS session, "
    "view::regclass::text"
    " FROM pg_locks JOIN unnest(%s) AS view ON relation = view::regclass"
    " WHERE granted AND pid IS DISTINCT FROM pg_backend_pid()"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

/* LOCK TABLE would lock the tables under a view too. Giving it the owner that it has locks it
 * alone. */
static const char locking_block[] =
    "DECLARE one record; usual text := current_setting('lock_timeout');"
    " ends timestamptz := clock_timestamp() + %d * interval '1 ms';"
    " BEGIN FOR one IN SELECT view, relowner::regrole AS owner"
    "  FROM unnest(%s) WITH ORDINALITY AS listed(view, turn) JOIN pg_class ON oid = view::regclass"
    "  WHERE pg_has_role(relowner, 'USAGE') ORDER BY turn LOOP"
    " PERFORM set_config('lock_timeout',"
    "  greatest(1, 1000 * extract(epoch FROM ends - clock_timestamp()))::int::text, true);"
    " EXECUTE format('ALTER TABLE %%s OWNER TO %%s', one.view, one.owner);"
    " END LOOP; PERFORM set_config('lock_timeout', usual, true);"
    " PERFORM set_config('interlace.locked', 'yes', true);"
    " EXCEPTION WHEN lock_not_available OR deadlock_detected THEN NULL; END";

static il_status try_locking(il_connection *connection, il_arena *arena, const char *views,
                             int64_t duration, bool *locked, il_error *err) {
    const il_sql *block =
        il_sql_format(arena, &il_postgres, locking_block, (int)(duration / MILLISECOND), views);
    IL_TRY(il_executef(connection, err, "DO %L", block->buf.text));
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT current_setting('interlace.locked', true)"));
    *locked = il_equal(il_cell(&rows, 0, 0), "yes");
    return IL_OK;
}

/* Waits, in nobody's way, until those who hold one of the views now have let go of it. */
static il_status await_holders(il_connection *connection, il_arena *arena, const char *query,
                               int64_t deadline, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "%s", query));
    const char *holders = array_of(arena, identities(arena, &rows));
    while (rows.count) {
        if (il_monotonic() > deadline) return give_up(&rows, "is still reading it", err);
        il_sleep(POLL);
        IL_TRY(find_remaining(connection, arena, query, holders, &rows, err));
    }
    return IL_OK;
}

/* Short tries get past quick readers that take the views in another order, long ones past slow
 * readers that overlap. */
il_status il_postgres_lock_views(il_connection *connection, il_arena *arena, il_strings views,
                                 il_error *err) {
    if (!views.count) return IL_OK;
    patience allowed;
    IL_TRY(learn_patience(connection, arena, &allowed, err));
    const int64_t deadline = allowed.limit ? il_monotonic() + allowed.limit : INT64_MAX;
    const char *listed = array_of(arena, views);
    const char *query = il_sql_format(arena, &il_postgres, holders_query, listed)->buf.text;
    bool locked = false;
    il_status status = IL_OK;
    for (int64_t length = SHORTEST_TRY; status == IL_OK && !locked;) {
        if (length > allowed.longest_try) length = allowed.longest_try;
        il_arena *scratch = il_arena_new();
        status = try_locking(connection, scratch, listed, length, &locked, err);
        if (status == IL_OK && !locked)
            status = await_holders(connection, scratch, query, deadline, err);
        il_arena_free(scratch);
        length = length < allowed.longest_try ? 2 * length : SHORTEST_TRY;
    }
    return status;
}
