/* Copies Postgres's changes into streams, each exactly once. The events and the position that they
 * reach are one commit of the stream log, and only then does the slot advance. After a crash on
 * either side, the slot gives some again, and the position tells which. */
#include "base/fault.h"
#include "daemon/change_events.h"
#include "daemon/duties.h"
#include "daemon/troubles.h"

enum { BYTES_AT_ONCE = 8 << 20, USUAL_BACKLOG = 1000000 };

static const int64_t POLL = IL_SECOND / 5, RETRY = 2 * IL_SECOND;
static const char SUBJECT[] = "the change capture ";

typedef struct il_capture_task {
    il_capturer *capturer;
    const il_value *keys;
    const char *source; /* of its position */
    il_change_writer writer;
    il_map warned;
    il_source_position position;
    il_append append; /* what has been read, and is not stored yet */
    int64_t retry_at;
} capture;

static void hang_up(capture *self) {
    il_slot_close(self->writer.slot);
    il_arena_free(self->writer.arena);
    self->writer.slot = NULL;
    self->writer.arena = NULL;
}

static void forget_captures(il_capturer *capturer) {
    for (size_t i = 0; i < capturer->captures.count; i++) hang_up(capturer->captures.items[i]);
    il_snapshot_release(capturer->snapshot);
    il_arena_free(capturer->arena);
    *capturer = (il_capturer){.daemon = capturer->daemon, .log = capturer->log};
}

void il_capturer_clear(il_capturer *capturer) {
    forget_captures(capturer);
    il_stream_log_close(capturer->log);
}

static void follow_publication(il_capturer *capturer) {
    il_snapshot *snapshot = il_daemon_snapshot(capturer->daemon);
    if (capturer->snapshot && snapshot->files == capturer->snapshot->files) {
        il_snapshot_release(snapshot);
        return;
    }
    forget_captures(capturer);
    capturer->snapshot = snapshot;
    il_arena *arena = capturer->arena = il_arena_new();
    const il_value *captures = snapshot->config->captures;
    il_strings subjects = {0};
    for (size_t i = 0; i < il_size(captures); i++) {
        const char *name = captures->members.items[i].key;
        capture *self = IL_NEW(arena, capture);
        *self = (capture){capturer, il_at(captures, i), .warned = il_map_new(arena)};
        self->source = il_format(arena, "slot %s of %s", il_get_string(self->keys, "slot"),
                                 il_get_string(self->keys, "connection"));
        self->writer =
            (il_change_writer){capturer->daemon, .subject = il_format(arena, "%s%s", SUBJECT, name),
                               .warned = &self->warned};
        IL_PUSH(arena, capturer->captures, self);
        IL_PUSH(arena, subjects, self->writer.subject);
    }
    il_troubles_retire(capturer->daemon, SUBJECT, subjects);
}

static il_status connect_slot(capture *self, il_error *err) {
    il_capturer *capturer = self->capturer;
    const il_daemon *daemon = capturer->daemon;
    const il_config *config = capturer->snapshot->config;
    const il_value *connection =
        il_get(config->connections, il_get_string(self->keys, "connection"));
    if (il_get(connection, "unusable"))
        return il_fail(err, IL_EDEFINITION, "%s", il_get_string(connection, "unusable"));
    if (!capturer->log) IL_TRY(il_stream_log_open(config, IL_READ_WRITE, &capturer->log, err));
    IL_TRY(il_stream_log_position(capturer->log, self->source, &self->position, err));
    IL_TRY(il_stream_require(capturer->snapshot->project, il_get_string(self->keys, "stream"),
                             &self->writer.stream, err));
    self->writer.arena = il_arena_new();
    const il_slot_options options = {il_get_string(connection, "dsn"),
                                     il_get_string(self->keys, "slot"),
                                     il_get_string(self->keys, "publication"),
                                     il_get_strings(self->writer.arena, self->keys, "tables")};
    return il_slot_open(config, &daemon->options.workspace->host, daemon->options.stop, options,
                        &self->writer.slot, err);
}

static void start_append(capture *self) {
    il_arena_free(self->append.valid.bytes.arena);
    self->append = (il_append){self->writer.stream, .valid.bytes = il_buf_new(il_arena_new())};
}

static il_status store(capture *self, il_error *err) {
    il_daemon *daemon = self->capturer->daemon;
    const int64_t backlog = daemon->options.largest_backlog;
    IL_TRY(il_stream_log_append_at(self->capturer->log, &self->append,
                                   backlog ? backlog : USUAL_BACKLOG, self->source, self->position,
                                   err));
    if (self->append.accepted) il_worker_wake(&daemon->drainer);
    start_append(self);
    return IL_OK;
}

/* Under FOR ALL TABLES, nothing else shows that a table was dropped and made again. Its number is
 * kept as the position of a source of its own. */
static il_status notice_new_table(capture *self, const il_slot_table *table, il_error *err) {
    il_arena *arena = self->writer.arena;
    const char *label = il_format(arena, "%s.%s", table->schema, table->name);
    const char *source = il_format(arena, "table %s in %s", label, self->source);
    il_source_position known = {0};
    IL_TRY(il_stream_log_position(self->capturer->log, source, &known, err));
    if (known.number == table->oid) return IL_OK;
    if (known.number)
        il_daemon_warn(
            self->capturer->daemon,
            il_format(arena,
                      "%s: %s is another table than before, and no event deletes the old one's "
                      "rows; TRUNCATE it and load it afresh, or its mirror keeps them",
                      self->writer.subject, label));
    return il_stream_log_append_at(self->capturer->log, &(il_append){self->writer.stream}, 0,
                                   source, (il_source_position){.number = table->oid}, err);
}

static il_status take(void *context, const il_row_change *change, il_error *err) {
    capture *self = context;
    il_source_position *position = &self->position;
    if (change->commit < position->commit ||
        (change->commit == position->commit && change->number <= position->number))
        return IL_OK;
    /* Readers see whole transactions, unless one is larger than this. */
    if (self->append.valid.bytes.length >=
        (change->commit == position->commit ? 4U : 1U) * BYTES_AT_ONCE)
        IL_TRY(store(self, err));
    if (!change->table->note) IL_TRY(notice_new_table(self, change->table, err));
    position->commit = change->commit;
    position->number = change->number;
    return il_change_write(&self->writer, change, &self->append, err);
}

static il_status refuse_gap(const capture *self, const char *fault, il_error *err) {
    il_error_set(err, IL_EREFUSED, self->keys->location, "changes would be missed: %s", fault);
    return il_hint(err, "name a new slot, and load the tables afresh");
}

/* Sets `has_more` if the slot has further changes already. */
static il_status copy_changes(capture *self, bool *has_more, il_error *err) {
    if (!self->writer.slot) IL_TRY(connect_slot(self, err));
    il_slot *slot = self->writer.slot;
    int64_t consumed = 0, end = 0;
    IL_TRY(il_slot_places(slot, &consumed, &end, err));
    const int64_t reached = self->position.reached;
    if (reached && consumed > reached)
        return refuse_gap(self, "the slot was made anew, or another program reads it", err);
    if (reached > end)
        return refuse_gap(self, "the server is at an earlier point than before", err);
    if (consumed >= end) return IL_OK;
    int64_t until = end;
    start_append(self);
    IL_TRY(il_slot_read(slot, (il_slot_reader){take, self}, &until, err));
    if (until > reached) self->position.reached = until;
    IL_TRY(store(self, err));
    il_crash_point("cdc:stored");
    *has_more = until < end;
    return il_slot_advance(slot, until, err);
}

int64_t il_capturer_step(void *context) {
    il_capturer *capturer = context;
    follow_publication(capturer);
    int64_t pause = capturer->captures.count ? POLL : IL_HOUR;
    for (size_t i = 0; !capturer->daemon->draining && i < capturer->captures.count; i++) {
        capture *self = capturer->captures.items[i];
        il_error err = {0};
        bool has_more = false;
        if (self->retry_at > il_monotonic()) continue;
        if (copy_changes(self, &has_more, &err) != IL_OK) {
            hang_up(self); /* the position in memory may be ahead of the log's */
            self->retry_at = il_monotonic() + RETRY;
        } else if (has_more) {
            pause = 0;
        }
        il_arena_free(self->append.valid.bytes.arena);
        self->append = (il_append){0};
        if (err.status == IL_EBUSY) il_error_clear(&err); /* the warehouse has to catch up */
        il_trouble_note(capturer->daemon, self->writer.subject, false, &err);
    }
    return pause;
}
