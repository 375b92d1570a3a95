#include "exec/flush.h"

#include <pthread.h>

#include "base/fault.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/thread.h"
#include "engine/catalog.h"
#include "exec/stream_rows.h"
#include "sql/phrases.h"
#include "state/lock.h"
#include <errno.h>

/* Beside the tables that it speaks of, so that they are kept or dropped together. */
static const il_table WATERMARKS = {.schema = IL_STREAM_SCHEMA, .name = "interlace__watermarks"};

/* One stream's flush. */
typedef struct flush {
    const il_flusher *flusher;
    const il_stream *stream;
    il_arena *arena;
    il_connection *connection;
    const il_dialect *dialect;
    il_table table;
    il_map columns; /* the table's, as il_stream_field */
    int64_t last_stamp, last_offset;
} flush;

static const char *engine_type(const flush *work, il_field_type type) {
    return work->dialect->typing.fields[type];
}

static il_field_type field_type(const flush *work, const char *spelled) {
    for (size_t type = 0; type < IL_COUNT(work->dialect->typing.fields); type++)
        if (il_starts_with(il_lower(work->arena, spelled),
                           il_lower(work->arena, work->dialect->typing.fields[type])))
            return (il_field_type)type;
    return IL_FIELD_STRING;
}

static il_field_type wider(il_field_type left, il_field_type right) {
    if (left == right) return left;
    bool numbers = (left == IL_FIELD_INTEGER || left == IL_FIELD_DOUBLE) &&
                   (right == IL_FIELD_INTEGER || right == IL_FIELD_DOUBLE);
    return numbers ? IL_FIELD_DOUBLE : IL_FIELD_STRING;
}

static il_status finish(il_connection *connection, il_status status, il_error *err) {
    if (status == IL_OK) status = il_commit(connection, err);
    if (status != IL_OK) il_rollback(connection);
    return status;
}

il_columns il_stream_columns(il_arena *arena, const il_stream *stream, const il_dialect *dialect) {
    il_columns columns = {0};
    for (size_t i = 0; i < stream->fields.count; i++) {
        const il_stream_field *field = &stream->fields.items[i];
        IL_PUSH(arena, columns,
                {il_own_name(arena, dialect, field->name), dialect->typing.fields[field->type]});
    }
    IL_PUSH(
        arena, columns,
        {il_own_name(arena, dialect, IL_OFFSET_COLUMN), dialect->typing.fields[IL_FIELD_INTEGER]});
    IL_PUSH(arena, columns,
            {il_own_name(arena, dialect, IL_INGESTED_COLUMN),
             dialect->typing.fields[IL_FIELD_TIMESTAMP]});
    return columns;
}

static il_status create_table(const flush *work, il_error *err) {
    const il_columns columns = il_stream_columns(work->arena, work->stream, work->dialect);
    il_sql *create = il_sql_format(work->arena, work->dialect, "CREATE TABLE %T (", &work->table);
    for (size_t i = 0; i < columns.count; i++)
        il_sql_append(create, i + 1 < columns.count ? "%I %s, " : "%I %s)", columns.items[i].name,
                      columns.items[i].type);
    IL_TRY(il_begin(work->connection, err));
    il_status status = il_executef(work->connection, err, "DELETE FROM %T WHERE stream = %L",
                                   &WATERMARKS, work->table.name);
    if (status == IL_OK)
        status = il_executef(work->connection, err, "INSERT INTO %T VALUES (%L, 0, 0)", &WATERMARKS,
                             work->table.name);
    if (status == IL_OK) status = il_execute(work->connection, create, NULL, err);
    return finish(work->connection, status, err);
}

static il_status ensure_table(const flush *work, il_error *err) {
    bool exists = false;
    IL_TRY(il_table_exists(work->connection, &WATERMARKS, &exists, err));
    if (!exists) {
        IL_TRY(il_schema_ensure(work->connection, &WATERMARKS, err));
        IL_TRY(il_executef(work->connection, err,
                           "CREATE TABLE %T (stream %s, last_stamp BIGINT, last_offset BIGINT)",
                           &WATERMARKS, engine_type(work, IL_FIELD_STRING)));
    }
    IL_TRY(il_table_allow_changes(work->connection, &WATERMARKS, err));
    IL_TRY(il_table_exists(work->connection, &work->table, &exists, err));
    return exists ? IL_OK : create_table(work, err);
}

static il_sql *with_rows_past(const flush *work, const il_sql *watermark) {
    il_arena *arena = work->arena;
    const il_dialect *dialect = work->dialect;
    const il_sql *stamp =
        il_phrase_microseconds(il_sql_format(arena, dialect, "max(" IL_INGESTED_COLUMN ")"),
                               engine_type(work, IL_FIELD_TIMESTAMP));
    return il_sql_format(
        arena, dialect,
        "SELECT greatest(last_stamp, coalesce(row_stamp, 0)) AS last_stamp,"
        " greatest(last_offset, coalesce(row_offset, 0)) AS last_offset FROM (%Q) AS _w"
        " CROSS JOIN (SELECT %Q AS row_stamp, max(" IL_OFFSET_COLUMN
        ") AS row_offset FROM %T) AS _r",
        watermark, stamp, &work->table);
}

static il_status read_watermark(flush *work, il_error *err) {
    il_sql *query = il_sql_format(work->arena, work->dialect,
                                  "SELECT last_stamp, last_offset FROM %T WHERE stream = %L",
                                  &WATERMARKS, work->table.name);
    /* Without transactions a crash can leave rows past the watermark, and they are the truth. */
    if (!il_has_transactions(work->connection)) query = with_rows_past(work, query);
    il_rows rows = {0};
    IL_TRY(il_fetch(work->connection, work->arena, query, &rows, err));
    if (rows.count && il_parse_int(il_cell(&rows, 0, 0), &work->last_stamp) &&
        il_parse_int(il_cell(&rows, 0, 1), &work->last_offset))
        return IL_OK;
    il_error_set(err, IL_EREFUSED, work->stream->location,
                 "the table %s exists, and Interlace did not create it",
                 il_table_label(work->arena, &work->table));
    return il_hint(err, "rename or drop that table; the stream's events wait in its log");
}

static void note_column(flush *work, const char *name, il_field_type type) {
    il_stream_field *column = IL_NEW(work->arena, il_stream_field);
    *column = (il_stream_field){il_strdup(work->arena, name), type};
    il_map_put(&work->columns, column->name, column);
}

static il_status add_column(flush *work, const char *name, il_field_type type, il_error *err) {
    name = il_own_name(work->arena, work->dialect, name);
    IL_TRY(il_column_add(work->connection, &work->table,
                         &(il_column){name, engine_type(work, type)}, err));
    note_column(work, name, type);
    return IL_OK;
}

static il_status read_columns(flush *work, il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe_table(work->connection, work->arena, &work->table, &columns, err));
    for (size_t i = 0; i < columns.count; i++)
        note_column(work, columns.items[i].name, field_type(work, columns.items[i].type));
    for (size_t i = 0; i < work->stream->fields.count; i++) {
        const il_stream_field *field = &work->stream->fields.items[i];
        const il_stream_field *column = il_map_get(&work->columns, field->name);
        if (!column)
            IL_TRY(add_column(work, field->name, field->type, err));
        else if (!il_equal(engine_type(work, column->type), engine_type(work, field->type)))
            il_warn(work->flusher->events,
                    "stream \"%s\" declares \"%s\" as %s, but its table holds earlier events as %s;"
                    " the column takes a type that fits both",
                    work->stream->name, field->name, il_stream_type_name(field->type),
                    il_stream_type_name(column->type));
    }
    return IL_OK;
}

/* Notes that `rows` has a value of this type under this name. */
static void include(const flush *work, il_arena *arena, il_stream_rows *rows, const char *name,
                    il_field_type type) {
    il_stream_column *column = il_map_get(&rows->columns_by_name, name);
    if (!column) {
        const il_stream_field *stored = il_map_get(&work->columns, name);
        column = IL_NEW(arena, il_stream_column);
        *column =
            (il_stream_column){stored ? stored->name : il_own_name(arena, work->dialect, name),
                               stored ? stored->type : type, rows->columns.count};
        IL_PUSH(arena, rows->columns, column);
        il_map_put(&rows->columns_by_name, column->name, column);
    }
    column->type = wider(column->type, type);
}

/* The table bends to the events, never the reverse: they were acknowledged, and cannot be refused.
 */
static il_status fit_table(flush *work, il_arena *arena, il_stream_rows *rows, il_error *err) {
    include(work, arena, rows, IL_OFFSET_COLUMN, IL_FIELD_INTEGER);
    include(work, arena, rows, IL_INGESTED_COLUMN, IL_FIELD_TIMESTAMP);
    for (size_t i = 0; i < rows->batches.count; i++) {
        il_event_field field;
        for (il_event_reader reader = rows->batches.items[i].events; reader.next < reader.end;)
            if (il_event_read_field(&reader, &field))
                include(work, arena, rows, field.name, field.type);
    }
    for (size_t i = 0; i < rows->columns.count; i++) {
        const il_stream_column *needed = rows->columns.items[i];
        il_stream_field *stored = il_map_get(&work->columns, needed->name);
        if (!stored) {
            IL_TRY(add_column(work, needed->name, needed->type, err));
        } else if (stored->type != needed->type) {
            const il_column column = {stored->name, engine_type(work, needed->type)};
            /* Postgres drops the views over the table, and makes them again. */
            IL_TRY(il_begin(work->connection, err));
            IL_TRY(finish(work->connection,
                          il_column_retype(work->connection, &work->table, &column, err), err));
            stored->type = needed->type;
        }
    }
    return IL_OK;
}

static il_status commit_rows(const flush *work, il_arena *arena, const il_stream_rows *rows,
                             const il_table *scratch, il_error *err) {
    il_strings names = {0};
    il_sql *values = il_sql_new(arena, work->dialect);
    for (size_t i = 0; i < rows->columns.count; i++) {
        const il_stream_column *column = rows->columns.items[i];
        IL_PUSH(arena, names, column->name);
        il_sql_append(values, "%sCAST(%I AS %s)", i ? ", " : "", column->name,
                      engine_type(work, column->type));
    }
    IL_TRY(il_begin(work->connection, err));
    il_status status = il_executef(work->connection, err, "INSERT INTO %T (%C) SELECT %Q FROM %T",
                                   &work->table, names, values, scratch);
    il_crash_point("flush_before_watermark");
    if (status == IL_OK)
        status = il_executef(work->connection, err,
                             "UPDATE %T SET last_stamp = %D, last_offset = %D WHERE stream = %L",
                             &WATERMARKS, work->last_stamp, work->last_offset, work->table.name);
    return finish(work->connection, status, err);
}

/* Flushes the next batches, and moves the watermark; to `until` if there are none. */
static il_status flush_some(flush *work, il_arena *arena, int64_t until, il_error *err) {
    il_stream_rows rows = {.columns_by_name = il_map_new(arena), .last_offset = work->last_offset};
    IL_TRY(il_stream_log_read(work->flusher->log, arena, work->stream->name, work->last_stamp,
                              until, &rows.batches, err));
    size_t count = rows.batches.count;
    work->last_stamp = count ? rows.batches.items[count - 1].end.stamp : until;
    if (!count) return IL_OK;
    IL_TRY(fit_table(work, arena, &rows, err));
    il_table scratch = il_scratch_table(work->connection, arena);
    struct ArrowArrayStream stream;
    il_stream_rows_export(&rows, &stream);
    int64_t loaded = 0;
    IL_TRY(il_load(work->connection, &scratch, &stream, &loaded, err));
    work->last_offset = rows.last_offset;
    IL_TRY(commit_rows(work, arena, &rows, &scratch, err));
    il_crash_point("flush_committed");
    il_value *event = il_event_new(arena, "stream_flushed");
    il_put_string(event, "stream", work->stream->name);
    il_put_int(event, "rows", loaded);
    il_put_int(event, "watermark", work->last_offset);
    il_emit(work->flusher->events, event);
    return il_relation_drop(work->connection, &scratch, false, err);
}

static il_status flush_all(flush *work, il_error *err) {
    il_stream_progress progress = {0};
    IL_TRY(il_stream_log_progress(work->flusher->log, work->stream->name, &progress, err));
    il_status made = ensure_table(work, err);
    if (il_lost_race(work->connection, made, err)) made = ensure_table(work, err);
    IL_TRY(made);
    IL_TRY(il_table_await_writers(work->connection, &WATERMARKS, err));
    IL_TRY(read_watermark(work, err));
    IL_TRY(read_columns(work, err));
    while (work->last_stamp < progress.head.stamp) {
        il_arena *arena = il_arena_new();
        il_status status = flush_some(work, arena, progress.head.stamp, err);
        il_arena_free(arena);
        IL_TRY(status);
    }
    if (progress.flushed.stamp != progress.head.stamp)
        IL_TRY(
            il_stream_log_mark_flushed(work->flusher->log, work->stream->name, progress.head, err));
    il_crash_point("flush_marked");
    return il_stream_log_trim(work->flusher->log, work->stream, err);
}

/* Where writers share the project, a command can flush this machine's log beside the daemon. */
static il_status lock_log(const flush *work, il_file_lock **lock, il_error *err) {
    const il_config *config = work->flusher->config;
    if (!il_writers_share(config)) return IL_OK;
    const char *path = il_format(work->arena, "%s.lock",
                                 il_path_join(work->arena, config->root, config->stream_path));
    *lock = il_file_lock_open(path, O_RDWR | O_CREAT, work);
    while (!*lock || !il_file_lock_take(*lock, F_WRLCK)) {
        if (!*lock || (errno != EACCES && errno != EAGAIN)) return il_fail_errno(err, "lock", path);
        IL_TRY(il_cancel_check(work->flusher->cancel, err));
        il_sleep(IL_SECOND / 100);
    }
    return IL_OK;
}

il_status il_flush(const il_flusher *flusher, const il_stream *stream, il_error *err) {
    il_arena *arena = il_arena_new();
    const il_engine_config *engine = flusher->config->default_engine;
    flush work = {.flusher = flusher,
                  .stream = stream,
                  .arena = arena,
                  .dialect = engine->dialect,
                  .table = {.schema = IL_STREAM_SCHEMA, .name = il_lower(arena, stream->name)},
                  .columns = il_map_new(arena)};
    pthread_mutex_lock(il_engines_flush_turn(flusher->engines));
    il_file_lock *lock = NULL;
    il_status status = lock_log(&work, &lock, err);
    if (status == IL_OK)
        status = il_connect(flusher->engines, engine, flusher->cancel, &work.connection, err);
    if (status == IL_OK) status = flush_all(&work, err);
    il_disconnect(work.connection);
    il_file_lock_close(lock);
    pthread_mutex_unlock(il_engines_flush_turn(flusher->engines));
    il_arena_free(arena);
    if (status == IL_OK || status == IL_ECANCELLED) return status;
    return il_error_prefix(err, "cannot flush stream \"%s\"", stream->name);
}

il_status il_flushed_stamps(il_connection *connection, il_arena *arena, il_map *stamps,
                            il_error *err) {
    bool exists = false;
    il_rows rows = {0};
    IL_TRY(il_table_exists(connection, &WATERMARKS, &exists, err));
    if (exists)
        IL_TRY(il_fetch(connection, arena,
                        il_sql_format(arena, il_connection_dialect(connection),
                                      "SELECT stream, last_stamp FROM %T", &WATERMARKS),
                        &rows, err));
    for (size_t i = 0; i < rows.count; i++)
        il_map_put(stamps, il_cell(&rows, i, 0), il_cell(&rows, i, 1));
    return IL_OK;
}

il_streams il_stream_tables(il_arena *arena, const il_project *project) {
    il_streams tables = {0};
    for (size_t i = 0; i < project->streams.count; i++) {
        const il_stream *stream = &project->streams.items[i];
        IL_PUSH(arena, tables, *stream);
        if (stream->drift == IL_DRIFT_QUARANTINE)
            IL_PUSH(arena, tables, il_quarantine_stream(arena, stream));
    }
    return tables;
}

il_status il_flush_project(const il_project *project, il_engines *engines, const il_cancel *cancel,
                           const il_events *events, il_error *err) {
    if (!project->streams.count) return IL_OK;
    il_flusher flusher = {project->config, engines, NULL, cancel, events};
    IL_TRY(il_stream_log_open(project->config, IL_READ_WRITE, &flusher.log, err));
    il_arena *arena = il_arena_new();
    il_streams tables = il_stream_tables(arena, project);
    il_status status = IL_OK;
    for (size_t i = 0; status == IL_OK && i < tables.count; i++)
        status = il_flush(&flusher, &tables.items[i], err);
    il_arena_free(arena);
    il_stream_log_close(flusher.log);
    return status;
}
