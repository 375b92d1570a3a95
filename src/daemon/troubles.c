#include "daemon/troubles.h"

#include "ops/outbox.h"

typedef struct il_trouble {
    il_arena *arena;
    const char *subject;
    bool is_vital;
    struct il_trouble *next;
} il_trouble;

/* Without a message, it only sends. */
static void notify(il_daemon *daemon, const char *event, const char *message) {
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    const il_outbox outbox = {il_arena_new(), snapshot->config, &daemon->options.workspace->host,
                              &daemon->options.log};
    il_value *items = il_list(outbox.arena);
    if (message) il_put_string(il_add_object(items), "message", message);
    il_outbox_add(&outbox, event, daemon->options.environment, 0, items);
    il_outbox_send(&outbox, false);
    il_arena_free(outbox.arena);
    il_snapshot_release(snapshot);
}

void il_troubles_resend(il_daemon *daemon) { notify(daemon, NULL, NULL); }

void il_daemon_warn(il_daemon *daemon, const char *message) {
    il_warn(&daemon->options.log, "%s", message);
    notify(daemon, "warning", message);
}

/* Returns whether that is news. */
static bool set(il_daemon *daemon, const char *subject, bool is_vital, bool is_troubled) {
    pthread_mutex_lock(&daemon->mutex);
    il_trouble **place = &daemon->troubles;
    while (*place && !il_equal((*place)->subject, subject)) place = &(*place)->next;
    il_trouble *known = *place;
    if (known && !is_troubled) {
        *place = known->next;
        il_arena_free(known->arena);
    } else if (!known && is_troubled) {
        il_arena *arena = il_arena_new();
        *place = IL_NEW(arena, il_trouble);
        **place = (il_trouble){arena, il_strdup(arena, subject), is_vital};
    }
    pthread_mutex_unlock(&daemon->mutex);
    return !known == is_troubled;
}

void il_trouble_note(il_daemon *daemon, const char *subject, bool is_vital, il_error *failure) {
    const bool is_troubled = failure->status != IL_OK;
    if (failure->status != IL_ECANCELLED && set(daemon, subject, is_vital, is_troubled)) {
        il_arena *arena = il_arena_new();
        if (is_troubled) {
            il_error_prefix(failure, "%s", subject);
            il_daemon_report(daemon, failure);
        } else {
            il_daemon_notice(daemon, "Recovered: %s.", subject);
        }
        notify(
            daemon, is_troubled ? "failure" : "recovery",
            il_format(arena,
                      is_troubled ? "%s has failed; the daemon's log says why" : "%s works again",
                      subject));
        il_arena_free(arena);
    }
    il_error_clear(failure);
}

il_strings il_troubles(il_daemon *daemon, il_arena *arena, bool *any_is_vital) {
    il_strings subjects = {0};
    pthread_mutex_lock(&daemon->mutex);
    for (const il_trouble *each = daemon->troubles; each; each = each->next) {
        IL_PUSH(arena, subjects, il_strdup(arena, each->subject));
        *any_is_vital |= each->is_vital;
    }
    pthread_mutex_unlock(&daemon->mutex);
    return subjects;
}

void il_troubles_free(il_daemon *daemon) {
    while (daemon->troubles) set(daemon, daemon->troubles->subject, false, false);
}
