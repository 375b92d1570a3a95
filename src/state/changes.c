#include "state/changes.h"

#include <assert.h>
#include <string.h>

#include "base/clock.h"
#include "plan/retention.h"
#include "state/codec.h"
#include "state/lock.h"

enum { LONGEST_INSERT = 64 * 1024, REFRESHES_KEPT = 100 };

il_sql *il_changes_statement(il_changes *changes, const char *format, ...) {
    il_sql *sql = il_state_sql(changes->arena);
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
    IL_PUSH(changes->arena, changes->statements, sql);
    changes->open_insert = NULL;
    return sql;
}

/* Rows for one table that come in a row share a statement. */
static void add_row(il_changes *changes, const char *head, const char *tail, const char *format,
                    ...) {
    il_sql *sql = changes->open_insert == head
                      ? changes->statements.items[changes->statements.count - 1]
                      : NULL;
    if (sql && sql->buf.length < LONGEST_INSERT) {
        sql->buf.length -= strlen(tail);
        il_sql_append(sql, ", ");
    } else {
        sql = il_changes_statement(changes, "%s VALUES ", head);
    }
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
    il_sql_append(sql, "%s", tail);
    changes->open_insert = head;
}

void il_changes_storage(il_changes *changes, const il_storage *storage) {
    add_row(changes,
            "INSERT INTO storages (id, kind, ready, model, engine, catalog_name, schema_name,"
            " table_name, owner, version, windows, reads, row_count, history, accumulated,"
            " reached_at, unconfirmed)",
            " ON CONFLICT (id) DO UPDATE SET ready = excluded.ready,"
            " version = excluded.version, windows = excluded.windows, reads = excluded.reads,"
            " row_count = excluded.row_count, accumulated = excluded.accumulated,"
            " unconfirmed = excluded.unconfirmed",
            "(%D, %d, %d, %L, %L, %L, %L, %L, %L, %L, %L, %L, %D, %L, %d, %D, %d)", storage->id,
            il_encode_kind(storage->kind), storage->ready, storage->model, storage->engine,
            storage->table.catalog, storage->table.schema, storage->table.name, storage->owner,
            storage->version, storage->windows,
            storage->kind == IL_STORED_VIEW ? il_encode_ids(changes->arena, storage->reads) : NULL,
            storage->rows, storage->history, storage->accumulated, storage->reached_at,
            storage->unconfirmed);
}

void il_changes_build(il_changes *changes, const il_build *build) {
    add_row(changes,
            "INSERT INTO builds (id, storage_id, fingerprint, inputs, sources, helpers, checked,"
            " written_at, duration, places, readings)",
            " ON CONFLICT (id) DO UPDATE SET inputs = excluded.inputs, sources = excluded.sources,"
            " helpers = excluded.helpers, checked = excluded.checked,"
            " written_at = excluded.written_at, duration = excluded.duration,"
            " places = excluded.places, readings = excluded.readings",
            "(%D, %D, %L, %L, %L, %L, %L, %D, %D, %L, %L)", build->id, build->storage->id,
            build->fingerprint, il_encode_inputs(changes->arena, build->inputs),
            il_encode_sources(changes->arena, build->sources), build->helpers,
            il_encode_checked(changes->arena, build->checked), build->written_at, build->duration,
            build->places, build->readings);
}

void il_changes_owner(il_changes *changes, const il_storage *storage) {
    il_changes_statement(changes, "UPDATE storages SET owner = %L WHERE id = %D AND owner <> %L",
                         storage->owner, storage->id, IL_PRODUCTION);
}

static const il_sql *still_has_rows(const il_changes *changes, const il_storage *storage) {
    return il_sql_format(changes->arena, &il_postgres,
                         "EXISTS (SELECT 1 FROM storages WHERE storages.id = %D AND version = %L)",
                         storage->id, storage->version);
}

void il_changes_checked(il_changes *changes, const il_build *build) {
    il_changes_statement(changes, "UPDATE builds SET checked = %L WHERE id = %D AND %Q",
                         il_encode_checked(changes->arena, build->checked), build->id,
                         still_has_rows(changes, build->storage));
}

void il_changes_overwritten_since(il_changes *changes, const il_build *build) {
    il_changes_statement(changes,
                         "UPDATE builds SET inputs = %L, checked = NULL WHERE id = %D AND NOT %Q",
                         il_encode_inputs(changes->arena, (il_inputs){IL_INPUTS_OVERWRITTEN}),
                         build->id, still_has_rows(changes, build->storage));
}

void il_changes_revision(il_changes *changes, const il_revision *revision) {
    add_row(changes, "INSERT INTO revisions (version, parent, changes)",
            " ON CONFLICT (version) DO UPDATE SET parent = excluded.parent,"
            " changes = excluded.changes",
            "(%L, %L, %L)", revision->version, revision->parent, revision->changes);
}

void il_changes_forget_revision(il_changes *changes, const il_revision *revision) {
    il_changes_statement(changes, "DELETE FROM revisions WHERE version = %L", revision->version);
}

void il_changes_overwrite_others(il_changes *changes, const il_build *build) {
    il_changes_statement(
        changes,
        "UPDATE builds SET inputs = %L, checked = NULL, readings = (SELECT readings FROM builds"
        " WHERE id = %D) WHERE storage_id = %D AND id <> %D",
        il_encode_inputs(changes->arena, (il_inputs){IL_INPUTS_OVERWRITTEN}), build->id,
        build->storage->id, build->id);
}

void il_changes_forget_storage(il_changes *changes, const il_storage *storage) {
    il_changes_statement(changes, "DELETE FROM builds WHERE storage_id = %D", storage->id);
    il_changes_statement(changes, "DELETE FROM storages WHERE id = %D", storage->id);
}

void il_changes_definition(il_changes *changes, const il_entry *entry) {
    add_row(changes, "INSERT INTO definitions (digest, body)", " ON CONFLICT (digest) DO NOTHING",
            "(%L, %L)", entry->definition_digest, entry->definition);
}

/* The time from which gc counts its grace. */
static void release(il_changes *changes, const il_entry *entry) {
    if (entry->build)
        il_changes_statement(changes, "UPDATE storages SET reached_at = %D WHERE id = %D", il_now(),
                             entry->build->storage->id);
}

static void open_entry(il_changes *changes, const char *environment, const il_entry *entry,
                       int64_t number) {
    add_row(changes,
            "INSERT INTO entries (environment, model, schema_name, table_name, fingerprint,"
            " own_digest, checks_digest, definition_digest, build_id, since)",
            "", "(%L, %L, %L, %L, %L, %L, %L, %L, NULLIF(%D, 0), %D)", environment, entry->model,
            entry->schema, entry->table, entry->fingerprint, entry->own_digest,
            entry->checks_digest, entry->definition_digest, entry->build ? entry->build->id : 0,
            number);
}

/* A daemon can publish several times a second, and trims the tables of all but the last. The one
 * before a deployment or a rollback stays, to return to. */
static void prune_refreshes(il_changes *changes, const char *environment, int64_t before) {
    il_changes_statement(
        changes,
        "DELETE FROM generations WHERE environment = %L AND command = %L AND number < %D"
        " AND coalesce(deployment, 0) = 0 AND number + 1 NOT IN (SELECT number FROM generations"
        " WHERE environment = %L AND (command <> %L OR deployment = 1))",
        environment, IL_REFRESH_COMMAND, before, environment, IL_REFRESH_COMMAND);
    il_changes_statement(
        changes,
        "DELETE FROM entries WHERE environment = %L AND until <= %D AND NOT EXISTS (SELECT 1"
        " FROM generations WHERE generations.environment = entries.environment"
        " AND number >= since AND number < until)",
        environment, before);
}

void il_changes_generation(il_changes *changes, const il_environment *before,
                           const il_environment *after, const char *command, int64_t restores,
                           bool starts_afresh, il_author author) {
    const int64_t number = before->generation + 1;
    int64_t changed = 0;
    bool deploys = starts_afresh;
    for (size_t i = 0; i < before->entries.count; i++) {
        const il_entry *entry = before->entries.items[i];
        const il_entry *successor = il_environment_entry(after, entry->model);
        if (successor == entry) continue;
        changed += !successor;
        const bool is_redefined = !il_entry_is_refreshed_by(entry, successor);
        deploys |= is_redefined;
        release(changes, entry);
        il_changes_statement(changes,
                             "UPDATE entries SET until = %D, kept = %d"
                             " WHERE environment = %L AND model = %L AND until IS NULL",
                             number, is_redefined || restores, before->name, entry->model);
    }
    for (size_t i = 0; i < after->entries.count; i++) {
        const il_entry *entry = after->entries.items[i];
        const il_entry *previous = il_environment_entry(before, entry->model);
        if (previous == entry) continue;
        changed++;
        deploys |= !previous;
        open_entry(changes, before->name, entry, number);
    }
    il_changes_statement(
        changes,
        "INSERT INTO generations (environment, number, published_at, command, restores,"
        " models, changed, deployment, author, git_commit)"
        " VALUES (%L, %D, %D, %L, NULLIF(%D, 0), %D, %D, %d, %L, %L)",
        before->name, number, il_now(), command, restores, (int64_t)after->entries.count, changed,
        deploys && !restores, author.user, author.commit);
    il_changes_statement(changes,
                         "INSERT INTO environments (name, generation) VALUES (%L, %D)"
                         " ON CONFLICT (name) DO UPDATE SET generation = excluded.generation",
                         before->name, number);
    if (number % REFRESHES_KEPT == 0)
        prune_refreshes(changes, before->name, number - REFRESHES_KEPT);
}

void il_changes_hold(il_changes *changes, const char *environment, const char *cause,
                     const char *digest) {
    add_row(changes, "INSERT INTO holds (environment, digest, cause)",
            " ON CONFLICT (environment, digest) DO UPDATE SET cause = excluded.cause",
            "(%L, %L, %L)", environment, digest, cause);
}

void il_changes_forget_environment(il_changes *changes, const il_environment *environment) {
    const char *name = environment->name;
    for (size_t i = 0; i < environment->entries.count; i++)
        release(changes, environment->entries.items[i]);
    il_changes_statement(changes, "UPDATE storages SET owner = '' WHERE owner = %L", name);
    il_changes_statement(changes, "DELETE FROM entries WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM generations WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM check_results WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM draft_results WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM holds WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM sightings WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM outcomes WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM alerts WHERE environment = %L", name);
    il_changes_statement(changes, "DELETE FROM environments WHERE name = %L", name);
}

void il_changes_forget_history(il_changes *changes) {
    il_changes_statement(changes, "DELETE FROM runs");
    il_changes_statement(changes, "DELETE FROM logs");
    il_changes_statement(changes, "DELETE FROM check_results");
    il_changes_statement(changes, "DELETE FROM draft_results");
    il_changes_statement(changes, "DELETE FROM definitions");
    il_changes_statement(changes, "DELETE FROM revisions");
    il_changes_statement(changes, "DELETE FROM holds");
    il_changes_statement(changes, "DELETE FROM intents");
    il_changes_statement(changes, "DELETE FROM intent_steps");
}

il_status il_changes_run(il_state *state, const il_changes *changes, il_error *err) {
    assert(il_state_is_under_lock(state));
    for (size_t i = 0; i < changes->statements.count; i++)
        IL_TRY(il_state_execute(state, err, "%Q", changes->statements.items[i]));
    return IL_OK;
}

il_status il_changes_commit(il_state *state, const il_changes *changes, il_error *err) {
    if (!changes->statements.count) return IL_OK;
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, il_changes_run(state, changes, err), err);
}
