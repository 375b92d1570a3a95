#include <string.h>

#include "engine/postgres/postgres.h"
#include "engine/wording.h"

#define GUARD_SIGN "interlace refuses: "

static const char lost[] = "the connection to Postgres was lost; run the command again";
static const char unreachable[] = "check that the server is running, and its host and port";

/* A sign in brackets is a SQLSTATE. */
static const il_remedy remedies[] = {
    {"password authentication failed", IL_EENGINE, "check the user and the password in the URL"},
    {"no password supplied", IL_EENGINE, "put the password in the URL, as ${VARIABLE}"},
    {"FATAL:  database", IL_EENGINE, "create the database, or correct its name in the URL"},
    {"Connection refused", IL_EENGINE, unreachable},
    {"timeout expired", IL_EENGINE, unreachable},
    {"could not translate host name", IL_EENGINE,
     "check the host; in a password, write @ as %40, / as %2F and % as %25"},
    {"invalid percent-encoded", IL_EENGINE, "in a password, write % as %25"},
    {"[57P01]", IL_EENGINE, lost},
    {"server closed the connection", IL_EENGINE, lost},
    {"terminating connection", IL_EENGINE, lost},
    {"no connection to the server", IL_EENGINE, lost},
    {"[55P03]", IL_EBUSY,
     "another session holds a lock on it; end that session's transaction, or raise "
     "`lock_timeout` under the engine's `settings`"},
    {"does not have a replica identity", IL_EREFUSED,
     "a logical publication covers the table: give it a primary key, or REPLICA IDENTITY FULL"},
    {"[2BP01]", IL_EREFUSED, "Interlace never drops what it did not create; change those first"},
    {"[53100]", IL_EIO, "free some disk space; `interlace gc` drops unused builds"},
    {"max_locks_per_transaction", IL_EENGINE,
     "raise the server's max_locks_per_transaction, or publish fewer models at once"},
};

/* SQL cannot raise an error, but a failing cast quotes its input. The cast depends on the row, so
 * that the planner does not try it beforehand. */
const char *il_postgres_guard(il_arena *arena, const char *value, const char *condition,
                              const char *complaint) {
    return il_sql_format(arena, &il_postgres,
                         "CASE WHEN (%s) IS NOT TRUE THEN %s"
                         " WHEN CAST(%L || left(%s::text, 0) AS boolean) THEN NULL END",
                         condition, value, il_format(arena, GUARD_SIGN "%s", complaint), value)
        ->buf.text;
}

/* The driver puts its own words before the server's, and the whole statement after them. */
static const char *servers_words(il_arena *arena, const char *message) {
    static const char *const starts[] = {"ERROR:  ", "Failed to connect: ", "[libpq] "};
    for (size_t i = 0; i < IL_COUNT(starts); i++) {
        const char *start = strstr(message, starts[i]);
        if (!start) continue;
        message = start + strlen(starts[i]);
        break;
    }
    const char *end = strstr(message, "Query was:");
    return end ? il_strndup(arena, message, (size_t)(end - message)) : message;
}

static void add_particulars(il_arena *arena, const il_value *report, il_error *err) {
    const char *hint = il_get_string(report, "PG_DIAG_MESSAGE_HINT");
    if (hint && !strstr(hint, "CASCADE")) il_hint(err, "%s", il_without_snapshots(arena, hint));
    const char *detail = il_get_string(report, "PG_DIAG_MESSAGE_DETAIL");
    if (!detail) detail = il_get_string(report, "PG_DIAG_CONTEXT");
    if (detail) il_detail(err, "%s", il_without_snapshots(arena, detail));
}

il_status il_postgres_explain(il_arena *arena, const il_value *report, const il_sql *sql,
                              il_error *err) {
    const char *whole = il_get_string(report, "message");
    const char *message = il_get_string(report, "PG_DIAG_MESSAGE_PRIMARY");
    if (!message) message = servers_words(arena, whole);
    const char *complaint = strstr(message, GUARD_SIGN);
    if (complaint && strrchr(message, '"') > complaint) {
        complaint += strlen(GUARD_SIGN);
        il_error_set(err, IL_EDATA, (il_location){0}, "%.*s",
                     (int)(strrchr(message, '"') - complaint), complaint);
        return il_hint(err, "replace such values, or cast the column to text, in the model that "
                            "makes it");
    }
    il_fail_with_lines(arena, message, err);
    add_particulars(arena, report, err);
    int64_t position = 0;
    const char *place = il_get_string(report, "PG_DIAG_STATEMENT_POSITION");
    if (sql && place && il_parse_int(place, &position) && position > 0)
        il_blame_character(sql, (size_t)position - 1, err);
    const char *state = il_get_string(report, "sqlstate");
    return il_apply_remedy(remedies, IL_COUNT(remedies),
                           il_format(arena, "[%s] %s", state ? state : "", whole), err);
}
