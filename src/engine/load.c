/* Rows enter as plain Arrow types. Where a column needs its engine's type back they enter a scratch
 * table and are cast; where the engine cannot take an Arrow type, they first pass a DuckDB. */
#include <errno.h>
#include <string.h>

#include "engine/backend.h"
#include "engine/fields.h"

typedef struct loader {
    il_arena *arena;
    il_connection *connection;
    struct ArrowArrayStream *source;
    struct ArrowSchema schema;
    IL_VEC(il_column_import) columns;
    bool casts, converts;
    const struct loader *onward; /* if this DuckDB is on the way, the loader that it serves */
    bool is_converted;           /* the source has passed a DuckDB already */
    int64_t rows;
    bool drained;
    il_error source_error;
} loader;

/* Only DuckDB has nanoseconds, and Arrow has no sign for its infinite times. */
static il_status check_times(const loader *self, const struct ArrowArray *batch, il_error *err) {
    const bool holds_all = il_connection_dialect(self->connection)->is_embedded;
    const loader *last = self->onward ? self->onward : self;
    for (int64_t i = 0; i < batch->n_children; i++) {
        if (holds_all && !last->columns.items[i].drops_nanoseconds) continue;
        const struct ArrowSchema *field = self->schema.children[i];
        const char *found = il_exotic_time(field, batch->children[i]);
        if (!found) continue;
        il_error_set(err, IL_EDATA, (il_location){0},
                     "column \"%s\" holds %s, which the engine \"%s\" cannot hold", field->name,
                     found, il_connection_engine(last->connection)->name);
        return il_hint(err, "round or replace such values, or cast the column to text");
    }
    return IL_OK;
}

/* The driver reads through these, because DuckDB takes a stream that failed for one that ended. */

static int guarded_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    const loader *self = stream->private_data;
    il_field_copy(&self->schema, schema);
    return 0;
}

static int guarded_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    loader *self = stream->private_data;
    for (;;) {
        *batch = (struct ArrowArray){0};
        if (self->source_error.status != IL_OK) return EIO;
        if (self->drained) return 0;
        if (il_cancel_check(self->connection->cancel, &self->source_error) != IL_OK) continue;
        int code = self->source->get_next(self->source, batch);
        if (code) {
            il_stream_failure(self->source, code, &self->source_error);
        } else if (!batch->release) {
            self->drained = true;
        } else if (!batch->length || check_times(self, batch, &self->source_error) != IL_OK) {
            batch->release(batch);
        } else {
            self->rows += batch->length;
            return 0;
        }
    }
}

static const char *guarded_error(struct ArrowArrayStream *stream) {
    const loader *self = stream->private_data;
    return self->source_error.message;
}

static void guarded_release(struct ArrowArrayStream *stream) { stream->release = NULL; }

static const char *unsupported_part(const struct ArrowSchema *field) {
    if (il_equal(field->format, "e")) return "float16";
    if (il_starts_with(field->format, "d:") && il_ends_with(field->format, ",256"))
        return "decimal256";
    const char *found = field->dictionary ? unsupported_part(field->dictionary) : NULL;
    for (int64_t i = 0; i < field->n_children && !found; i++)
        found = unsupported_part(field->children[i]);
    return found;
}

static il_status check_field(const loader *self, const struct ArrowSchema *field, il_map *names,
                             il_error *err) {
    const il_dialect *dialect = il_connection_dialect(self->connection);
    if (!field->name || !*field->name)
        return il_fail(err, IL_EDATA, "column %zu has no name", names->count + 1);
    if (il_map_get(names, field->name))
        return il_fail(err, IL_EDATA, "two columns are named \"%s\"", field->name);
    il_map_put(names, field->name, field);
    if (dialect->naming.cuts_long_names && strlen(field->name) > dialect->longest_name)
        return il_fail(err, IL_EDATA,
                       "the name of column \"%s\" is longer than the %zu bytes that %s keeps",
                       field->name, dialect->longest_name, dialect->title);
    const char *unsupported = unsupported_part(field);
    if (!unsupported) return IL_OK;
    il_error_set(err, IL_EDATA, (il_location){0},
                 "column \"%s\" has the Arrow type %s, which no engine can store", field->name,
                 unsupported);
    return il_hint(err, "cast it to float32, float64, decimal128 or string");
}

/* A column that needed no quotes where it came from needs none here. */
static void fold_name(const loader *self, const il_dialect *origin, struct ArrowSchema *field) {
    const il_dialect *here = il_connection_dialect(self->connection);
    if (origin == here) return;
    const char *name = il_own_name(self->arena, here, field->name);
    if (origin && origin->naming.upper_case && il_is_bare_name(name) &&
        il_equal(name, il_folded(self->arena, origin, name)))
        name = il_folded(self->arena, here, name);
    if (!il_equal(name, field->name)) il_field_set_name(field, name);
}

static il_status plan_columns(loader *self, il_error *err) {
    il_arena *arena = self->arena;
    struct ArrowSchema given = {0};
    int code = self->source->get_schema(self->source, &given);
    if (code) return il_stream_failure(self->source, code, err);
    il_field_copy(&given, &self->schema);
    given.release(&given);
    if (!self->schema.n_children) return il_fail(err, IL_EDATA, "the rows have no columns");
    il_map names = il_map_new(arena);
    for (int64_t i = 0; i < self->schema.n_children; i++) {
        struct ArrowSchema *field = self->schema.children[i];
        IL_TRY(check_field(self, field, &names, err));
        il_column_import import = {.field = field};
        /* Metadata outlives a cast in pyarrow, and then no longer speaks of the values. */
        if (il_equal(il_field_metadata(arena, field, IL_SHAPE_KEY), il_field_shape(arena, field)))
            import.origin = il_dialect_find(il_field_metadata(arena, field, IL_DIALECT_KEY));
        if (import.origin) import.origin_type = il_field_metadata(arena, field, IL_TYPE_KEY);
        fold_name(self, import.origin, field);
        IL_TRY(self->connection->backend->plan_import(self->connection, arena, &import, err));
        self->casts |= import.type != NULL;
        self->converts |= import.conversion != NULL;
        IL_PUSH(arena, self->columns, import);
    }
    return IL_OK;
}

static il_status create_for_wire(const loader *self, const il_table *table, il_error *err) {
    const char *kind = self->connection->backend->scratch_kind;
    il_sql *sql =
        il_sql_format(self->arena, il_connection_dialect(self->connection), "CREATE %sTABLE %T (",
                      kind && il_is_scratch(self->connection, table) ? kind : "", table);
    for (size_t i = 0; i < self->columns.count; i++)
        il_sql_append(sql, i ? ", %I %s" : "%I %s", self->columns.items[i].field->name,
                      self->columns.items[i].wire_type);
    return il_executef(self->connection, err, "%Q)", sql);
}

static il_status ingest(loader *self, const il_table *table, il_error *err) {
    il_connection *connection = self->connection;
    il_table name = il_qualified(connection, table);
    const bool append = self->columns.count && self->columns.items[0].wire_type;
    if (connection->backend->scratch_lasts && il_is_scratch(connection, table))
        IL_TRY(il_schema_ensure(connection, table, err));
    if (append) IL_TRY(create_for_wire(self, &name, err));
    struct ArrowArrayStream guarded = {guarded_schema, guarded_next, guarded_error, guarded_release,
                                       self};
    IL_TRY(il_statement_enter(connection, err));
    if (connection->backend->rebatch) connection->backend->rebatch(&guarded);
    il_status status =
        connection->backend->driver->ingest(connection, &name, append, &guarded, err);
    if (self->source_error.status != IL_OK) {
        il_error_clear(err);
        status = il_error_append(err, &self->source_error);
    } else if (status == IL_OK && !self->drained) {
        status = il_fail(err, IL_EENGINE, "the engine stopped taking rows before their end");
    }
    return il_statement_leave(connection, status, err);
}

static il_sql *select_with_casts(const loader *self, const il_table *scratch) {
    il_sql *sql = il_sql_format(self->arena, il_connection_dialect(self->connection), "SELECT ");
    for (size_t i = 0; i < self->columns.count; i++) {
        const il_column_import *column = &self->columns.items[i];
        const char *name = column->field->name;
        il_sql_append(sql, i ? ", " : "");
        if (column->type) {
            il_sql_append(sql, "CAST(");
            il_sql_append(sql, column->before_cast ? column->before_cast : "%I", name);
            il_sql_append(sql, " AS %s) AS ", column->type);
        }
        il_sql_append(sql, "%I", name);
    }
    il_sql_append(sql, " FROM %T", scratch);
    return sql;
}

static void drop_quietly(il_connection *connection, const il_table *table) {
    il_error ignored = {0};
    il_relation_drop(connection, table, false, &ignored);
    il_error_clear(&ignored);
}

/* In a transaction, so that a failure leaves nothing, and DuckDB writes the rows only once. */
static il_status fill(loader *self, const il_table *table, il_error *err) {
    il_connection *connection = self->connection;
    const il_backend *backend = connection->backend;
    bool staged = self->casts || (backend->stages_loads && !il_is_scratch(connection, table));
    il_table first = staged ? il_scratch_table(connection, self->arena) : *table;
    IL_TRY(il_begin(connection, err));
    il_status status = ingest(self, &first, err);
    if (status == IL_OK && staged)
        status = il_table_create(connection, table, select_with_casts(self, &first), NULL, err);
    else if (status == IL_OK && backend->table_filled)
        status = backend->table_filled(connection, table, err);
    /* DuckDB's ingest does not report a failure of its last write, which aborts the transaction. */
    connection->failed_in_transaction = connection->in_transaction;
    if (status == IL_OK) status = il_commit(connection, err);
    il_rollback(connection);
    if (staged || (status != IL_OK && !backend->transactions)) drop_quietly(connection, &first);
    return status;
}

static il_status load(loader *self, const il_table *table, il_error *err);

/* The DuckDB spills to disk, so memory stays bounded. */
static il_status convert_in(loader *self, il_connection *duckdb, const il_table *table,
                            il_error *err) {
    il_arena *arena = self->arena;
    IL_TRY(il_executef(duckdb, err, "SET memory_limit = '512MB'"));
    il_table waiting = il_scratch_table(duckdb, arena);
    loader inward = {.arena = arena, .connection = duckdb, .source = self->source, .onward = self};
    IL_TRY(load(&inward, &waiting, err));
    il_sql *sql = il_sql_format(arena, &il_duckdb, "SELECT ");
    for (size_t i = 0; i < self->columns.count; i++) {
        const il_column_import *column = &self->columns.items[i];
        il_sql_append(sql, i ? ", " : "");
        il_sql_append(sql, column->conversion ? column->conversion : "%I", column->field->name);
        il_sql_append(sql, " AS %I", column->field->name);
    }
    il_sql_append(sql, " FROM %T", &waiting);
    struct ArrowArrayStream converted;
    il_read_on(duckdb, sql, &converted);
    loader outward = {
        .arena = arena, .connection = self->connection, .source = &converted, .is_converted = true};
    il_status status = load(&outward, table, err);
    self->rows = outward.rows;
    converted.release(&converted);
    return status;
}

static il_status convert(loader *self, const il_table *table, il_error *err) {
    for (size_t i = 0; self->is_converted && i < self->columns.count; i++)
        if (self->columns.items[i].conversion)
            return il_fail(err, IL_EDATA, "column \"%s\" has the type %s, which %s cannot store",
                           self->columns.items[i].field->name, self->columns.items[i].origin_type,
                           il_connection_dialect(self->connection)->name);
    il_connection *duckdb = NULL;
    IL_TRY(il_connect_memory(self->connection->database->engines->host, self->connection->cancel,
                             &duckdb, err));
    il_status status = convert_in(self, duckdb, table, err);
    il_disconnect(duckdb);
    return status;
}

static il_status load(loader *self, const il_table *table, il_error *err) {
    il_status status = plan_columns(self, err);
    if (status == IL_OK)
        status = self->converts ? convert(self, table, err) : fill(self, table, err);
    if (self->schema.release) self->schema.release(&self->schema);
    return status;
}

il_status il_load(il_connection *connection, const il_table *table, struct ArrowArrayStream *stream,
                  int64_t *rows, il_error *err) {
    loader self = {.arena = il_arena_new(), .connection = connection, .source = stream};
    il_status status = load(&self, table, err);
    if (rows) *rows = self.rows;
    stream->release(stream);
    il_arena_free(self.arena);
    return status;
}
