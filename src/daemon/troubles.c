#include "daemon/troubles.h"

#include "ops/outbox.h"

/* Of one that this daemon has not seen yet, only the outbox knows what was told. */
typedef enum condition { UNSEEN, WELL, TROUBLED } condition;

typedef struct il_trouble {
    il_arena *arena;
    const char *subject;
    bool is_vital;
    condition condition;
    struct il_trouble *next;
} il_trouble;

typedef struct teller {
    il_outbox outbox;
    il_snapshot *snapshot;
    const char *environment;
} teller;

/* A daemon that could not start has published nothing. */
static teller open_teller(il_daemon *daemon) {
    pthread_mutex_lock(&daemon->mutex);
    il_snapshot *snapshot =
        il_snapshot_hold(daemon->published ? daemon->published : daemon->opened);
    pthread_mutex_unlock(&daemon->mutex);
    return (teller){
        {il_arena_new(), snapshot->config, &daemon->options.workspace->host, &daemon->options.log},
        snapshot,
        daemon->options.environment};
}

static void close_teller(teller *self) {
    il_arena_free(self->outbox.arena);
    il_snapshot_release(self->snapshot);
}

static void notify(const teller *self, const char *event, const char *message) {
    il_value *items = il_list(self->outbox.arena);
    il_put_string(il_add_object(items), "message", message);
    il_outbox_add(&self->outbox, event, self->environment, 0, items);
    il_outbox_send(&self->outbox, false);
}

void il_troubles_resend(il_daemon *daemon, bool lingers) {
    teller self = open_teller(daemon);
    il_outbox_send(&self.outbox, lingers);
    close_teller(&self);
}

static void warn(il_daemon *daemon, const char *message, bool lasts) {
    il_warn(&daemon->options.log, "%s", message);
    teller self = open_teller(daemon);
    const char *subject = il_format(self.outbox.arena, "warning: %s", message);
    if (!lasts || il_outbox_remember(&self.outbox, self.environment, subject, true))
        notify(&self, "warning", message);
    close_teller(&self);
}

void il_daemon_warn(il_daemon *daemon, const char *message) { warn(daemon, message, false); }

void il_daemon_warn_of_lasting(il_daemon *daemon, const char *message) {
    warn(daemon, message, true);
}

/* `is_sure` if this daemon has seen the change, which a full disk may have left no record of. */
static void tell(il_daemon *daemon, const char *subject, bool is_troubled, bool is_sure,
                 const char *words) {
    teller self = open_teller(daemon);
    if (il_outbox_remember(&self.outbox, self.environment, subject, is_troubled) || is_sure)
        notify(&self, is_troubled ? "failure" : "recovery",
               il_format(self.outbox.arena, "%s %s", subject, words));
    close_teller(&self);
}

static const char *words_for(bool is_troubled) {
    return is_troubled ? "has failed; the daemon's log says why" : "works again";
}

/* Returns how it was before. */
static condition set(il_daemon *daemon, const char *subject, bool is_vital, condition now) {
    pthread_mutex_lock(&daemon->mutex);
    il_trouble **place = &daemon->troubles;
    while (*place && !il_equal((*place)->subject, subject)) place = &(*place)->next;
    if (!*place) {
        il_arena *arena = il_arena_new();
        *place = IL_NEW(arena, il_trouble);
        **place = (il_trouble){arena, il_strdup(arena, subject)};
    }
    const condition before = (*place)->condition;
    (*place)->condition = now;
    (*place)->is_vital = is_vital;
    pthread_mutex_unlock(&daemon->mutex);
    return before;
}

void il_trouble_note_start(il_daemon *daemon, il_status status) {
    /* Such as another daemon, or a mistyped flag: nothing is wrong with the project. */
    if (status == IL_EBUSY || status == IL_EUSAGE || status == IL_ECANCELLED) return;
    tell(daemon, "the daemon's start", status != IL_OK, false, words_for(status != IL_OK));
    /* Those that were removed while no daemon ran have to be retired too. */
    teller self = open_teller(daemon);
    const il_strings told = il_outbox_remembered(&self.outbox, self.environment);
    for (size_t i = 0; i < told.count; i++) set(daemon, told.items[i], false, UNSEEN);
    close_teller(&self);
}

void il_trouble_note(il_daemon *daemon, const char *subject, bool is_vital, il_error *failure) {
    const bool is_troubled = failure->status != IL_OK;
    const condition now = is_troubled ? TROUBLED : WELL,
                    before = failure->status == IL_ECANCELLED ? now
                                                              : set(daemon, subject, is_vital, now);
    if (before != now) {
        if (is_troubled) {
            il_error_prefix(failure, "%s", subject);
            il_daemon_report(daemon, failure);
        } else if (before == TROUBLED) {
            il_daemon_notice(daemon, "Recovered: %s.", subject);
        }
        tell(daemon, subject, is_troubled, before != UNSEEN, words_for(is_troubled));
    }
    il_error_clear(failure);
}

static il_trouble *take_gone(il_daemon *daemon, const char *prefix, il_strings left) {
    pthread_mutex_lock(&daemon->mutex);
    il_trouble **place = &daemon->troubles;
    while (*place &&
           (!il_starts_with((*place)->subject, prefix) || il_strings_have(left, (*place)->subject)))
        place = &(*place)->next;
    il_trouble *gone = *place;
    if (gone) *place = gone->next;
    pthread_mutex_unlock(&daemon->mutex);
    return gone;
}

void il_troubles_retire(il_daemon *daemon, const char *prefix, il_strings left) {
    for (il_trouble *gone = NULL; (gone = take_gone(daemon, prefix, left));) {
        tell(daemon, gone->subject, false, gone->condition == TROUBLED, "has been removed");
        il_arena_free(gone->arena);
    }
}

il_strings il_troubles(il_daemon *daemon, il_arena *arena, bool *any_is_vital) {
    il_strings subjects = {0};
    pthread_mutex_lock(&daemon->mutex);
    for (const il_trouble *each = daemon->troubles; each; each = each->next) {
        if (each->condition != TROUBLED) continue;
        IL_PUSH(arena, subjects, il_strdup(arena, each->subject));
        *any_is_vital |= each->is_vital;
    }
    pthread_mutex_unlock(&daemon->mutex);
    return subjects;
}

bool il_troubles_any(il_daemon *daemon) {
    il_arena *arena = il_arena_new();
    bool any_is_vital = false;
    const bool any = il_troubles(daemon, arena, &any_is_vital).count > 0;
    il_arena_free(arena);
    return any;
}

void il_troubles_free(il_daemon *daemon) {
    for (il_trouble *gone = NULL; (gone = take_gone(daemon, "", (il_strings){0}));)
        il_arena_free(gone->arena);
}
