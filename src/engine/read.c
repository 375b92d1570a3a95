#include <errno.h>
#include <string.h>

#include "engine/backend.h"
#include "engine/decimals.h"
#include "engine/fields.h"

typedef struct reader {
    il_arena *arena;
    il_engines *engines; /* NULL if the connection is borrowed */
    const il_engine_config *engine;
    const il_cancel *cancel;
    il_connection *connection;
    const il_sql *query;
    il_sql *selection; /* the query with its columns as they leave; NULL until it is described */
    IL_VEC(il_column_export) columns;
    struct ArrowSchema schema;
    bool running, ended;
    il_error error;
    int64_t rows;
    void (*report)(void *context, int64_t rows);
    void *report_context;
} reader;

static il_status plan_selection(reader *self, il_error *err) {
    if (self->selection) return IL_OK;
    il_arena *arena = self->arena;
    if (!self->connection)
        IL_TRY(il_connect(self->engines, self->engine, self->cancel, &self->connection, err));
    il_columns columns;
    IL_TRY(il_describe(self->connection, arena, self->query, &columns, err));
    const il_sql *source = il_numbered_source(arena, self->query, columns.count);
    il_sql *selection = il_sql_format(arena, self->query->dialect, "SELECT ");
    const il_backend *backend = self->connection->backend;
    for (size_t i = 0; i < columns.count; i++) {
        const char *alias = il_format(arena, "c%zu", i + 1);
        il_column_export export = {columns.items[i], source, alias, alias};
        if (backend->plan_export)
            IL_TRY(backend->plan_export(self->connection, arena, &export, err));
        IL_PUSH(arena, self->columns, export);
    }
    if (backend->plan_exports)
        IL_TRY(backend->plan_exports(self->connection, arena, self->columns.items, columns.count,
                                     err));
    for (size_t i = 0; i < self->columns.count; i++)
        il_sql_append(selection, "%s%s AS %I", i ? ", " : "", self->columns.items[i].expression,
                      self->columns.items[i].column.name);
    il_sql_append(selection, " FROM %Q", source);
    il_keep_order(selection, self->query, columns, "q.c");
    self->selection = selection;
    return IL_OK;
}

static void label_field(const reader *self, const il_column_export *export,
                        struct ArrowSchema *field) {
    if (export->precision)
        il_field_set_format(field,
                            il_format(self->arena, "d:%d,%d", export->precision, export->scale));
    if (export->format) il_field_set_format(field, export->format);
    const char *pairs[] = {
        IL_TYPE_KEY,    export->column.type,
        IL_DIALECT_KEY, self->query->dialect->name,
        IL_SHAPE_KEY,   il_field_shape(self->arena, field),
    };
    il_field_set_metadata(field, (il_strings){pairs, IL_COUNT(pairs)});
}

static il_status open_query(reader *self, const il_sql *sql, il_error *err) {
    struct ArrowSchema schema = {0};
    IL_TRY(il_query_open(self->connection, sql, &schema, err));
    if (!self->schema.release) {
        il_field_copy(&schema, &self->schema);
        for (size_t i = 0; i < self->columns.count; i++)
            label_field(self, &self->columns.items[i], self->schema.children[i]);
    }
    schema.release(&schema);
    return IL_OK;
}

static il_status learn_schema(reader *self, il_error *err) {
    if (self->schema.release) return IL_OK;
    IL_TRY(err->status);
    IL_TRY(plan_selection(self, err));
    il_sql *empty = il_sql_format(self->arena, self->query->dialect, "%Q LIMIT 0", self->selection);
    il_status status = open_query(self, empty, err);
    struct ArrowArray batch = {0};
    /* To its end, which leaves the connection ready for the next statement. */
    while (status == IL_OK) {
        status = il_query_next(self->connection, empty, &batch, err);
        if (!batch.release) break;
        batch.release(&batch);
    }
    self->connection->backend->driver->finish(self->connection);
    return status;
}

static il_status read_batch(reader *self, struct ArrowArray *batch, il_error *err) {
    IL_TRY(err->status);
    if (!self->running) {
        IL_TRY(plan_selection(self, err));
        self->running = true;
        IL_TRY(open_query(self, self->selection, err));
    }
    IL_TRY(il_query_next(self->connection, self->selection, batch, err));
    for (size_t i = 0; batch->release && i < self->columns.count; i++) {
        const il_column_export *export = &self->columns.items[i];
        if (export->precision && il_decimals_from_text(batch->children[i], export, err) != IL_OK)
            batch->release(batch);
    }
    return err->status;
}

static void stop(reader *self) {
    if (self->running) self->connection->backend->driver->finish(self->connection);
    if (self->engines) il_disconnect(self->connection);
    self->connection = NULL;
    self->running = false;
    self->ended = true;
}

static int code_of(il_status status) {
    if (status == IL_OK) return 0;
    return status == IL_ECANCELLED ? ECANCELED : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    reader *self = stream->private_data;
    il_status status = learn_schema(self, &self->error);
    if (status == IL_OK) il_field_copy(&self->schema, schema);
    return code_of(status);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    reader *self = stream->private_data;
    *batch = (struct ArrowArray){0};
    if (self->ended) return code_of(self->error.status);
    il_status status = read_batch(self, batch, &self->error);
    if (!batch->release) {
        stop(self);
    } else if (self->report) {
        self->rows += batch->length;
        self->report(self->report_context, self->rows);
    }
    return code_of(status);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const reader *self = stream->private_data;
    return self->error.message;
}

static void release(struct ArrowArrayStream *stream) {
    reader *self = stream->private_data;
    stop(self);
    if (self->schema.release) self->schema.release(&self->schema);
    il_engines_close(self->engines);
    il_error_clear(&self->error);
    il_arena_free(self->arena);
    stream->release = NULL;
}

static reader *new_reader(const il_dialect *dialect, const il_sql *query,
                          struct ArrowArrayStream *stream) {
    il_arena *arena = il_arena_new();
    reader *self = IL_NEW(arena, reader);
    *self = (reader){.arena = arena, .query = il_sql_format(arena, dialect, "%Q", query)};
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
    return self;
}

void il_read(il_engines *engines, const il_engine_config *engine, const il_cancel *cancel,
             const il_sql *query, struct ArrowArrayStream *stream) {
    reader *self = new_reader(engine->dialect, query, stream);
    il_engines_retain(engines);
    self->engines = engines;
    self->engine = engine;
    self->cancel = cancel;
}

void il_read_on(il_connection *connection, const il_sql *query, struct ArrowArrayStream *stream) {
    new_reader(il_connection_dialect(connection), query, stream)->connection = connection;
}

void il_read_report(struct ArrowArrayStream *stream, void (*report)(void *context, int64_t rows),
                    void *context) {
    reader *self = stream->private_data;
    self->report = report;
    self->report_context = context;
}

il_status il_stream_failure(struct ArrowArrayStream *stream, int code, il_error *err) {
    if (stream->get_next == get_next) {
        reader *self = stream->private_data;
        return il_error_from_value(err, il_error_to_value(self->arena, &self->error), IL_EENGINE);
    }
    const char *reason = stream->get_last_error(stream);
    return il_fail(err, code == ECANCELED ? IL_ECANCELLED : IL_EENGINE, "%s",
                   reason && *reason ? reason : strerror(code));
}
