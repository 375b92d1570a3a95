/* Runs a statement through DuckDB's C API, on the connection that its ADBC driver holds.
 *
 * That driver prepares each statement and then executes it. DuckDB plans it again if the catalog
 * has changed in between, which beside other workers it always has, and planning is most of the
 * time of a small build. `duckdb_query` plans once. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "engine/duckdb/duckdb.h"

/* duckdb_result. No header comes with the wheel, and every other type of the API is a pointer. */
typedef struct result {
    uint64_t counts[3];
    void *pointers[3];
} result;

typedef struct api {
    const char *(*library_version)(void);
    int (*query)(void *connection, const char *text, result *out);
    const char *(*result_error)(result *);
    void (*destroy_result)(result *);
    uint64_t (*column_count)(result *);
    const char *(*column_name)(result *, uint64_t column);
    void *(*column_logical_type)(result *, uint64_t column);
    void (*destroy_logical_type)(void **type);
    void *(*fetch_chunk)(result);
    void (*destroy_data_chunk)(void **chunk);
    void *(*result_get_arrow_options)(result *);
    void (*destroy_arrow_options)(void **options);
    void *(*to_arrow_schema)(void *options, void **types, const char **names, uint64_t count,
                             struct ArrowSchema *out);
    void *(*data_chunk_to_arrow)(void *options, void *chunk, struct ArrowArray *out);
    const char *(*error_data_message)(void *failure);
    void (*destroy_error_data)(void **failure);
} api;

/* ADBC has no call that gives the connection. In these releases the driver's private data is known
 * to begin with it; any other goes the driver's own way. */
static const char *const known_releases[] = {"v1.5.", "v2.0."};

static bool find(void *library, const char *name, void **function) {
    *function = dlsym(library, name);
    return *function != NULL;
}

const void *il_duckdb_direct_find(il_arena *arena, void *library) {
    api *found = IL_NEW(arena, api);
#define FIND(name) find(library, "duckdb_" #name, (void **)&found->name)
    const bool is_whole =
        FIND(library_version) && FIND(query) && FIND(result_error) && FIND(destroy_result) &&
        FIND(column_count) && FIND(column_name) && FIND(column_logical_type) &&
        FIND(destroy_logical_type) && FIND(fetch_chunk) && FIND(destroy_data_chunk) &&
        FIND(result_get_arrow_options) && FIND(destroy_arrow_options) && FIND(to_arrow_schema) &&
        FIND(data_chunk_to_arrow) && FIND(error_data_message) && FIND(destroy_error_data);
#undef FIND
    for (size_t i = 0; is_whole && i < IL_COUNT(known_releases); i++)
        if (il_starts_with(found->library_version(), known_releases[i])) return found;
    return NULL;
}

typedef struct answer {
    const api *duckdb;
    result rows;
    bool has_failed;
    void *options;
    void *failure; /* of a conversion to Arrow */
} answer;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    answer *self = stream->private_data;
    if (self->has_failed) return EIO;
    const api *duckdb = self->duckdb;
    const uint64_t count = duckdb->column_count(&self->rows);
    void **types = (void **)il_heap_alloc(count * sizeof *types);
    const char **names = (const char **)il_heap_alloc(count * sizeof *names);
    for (uint64_t i = 0; i < count; i++) {
        types[i] = duckdb->column_logical_type(&self->rows, i);
        names[i] = duckdb->column_name(&self->rows, i);
    }
    self->failure = duckdb->to_arrow_schema(self->options, types, names, count, schema);
    for (uint64_t i = 0; i < count; i++) duckdb->destroy_logical_type(&types[i]);
    free((void *)types);
    free((void *)names);
    self->has_failed = self->failure != NULL;
    return self->has_failed ? EIO : 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    answer *self = stream->private_data;
    batch->release = NULL;
    if (self->has_failed) return EIO;
    void *chunk = self->duckdb->fetch_chunk(self->rows);
    if (chunk) {
        self->failure = self->duckdb->data_chunk_to_arrow(self->options, chunk, batch);
        self->duckdb->destroy_data_chunk(&chunk);
    }
    self->has_failed = self->failure || (!chunk && self->duckdb->result_error(&self->rows));
    return self->has_failed ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    answer *self = stream->private_data;
    return self->failure ? self->duckdb->error_data_message(self->failure)
                         : self->duckdb->result_error(&self->rows);
}

static void release(struct ArrowArrayStream *stream) {
    answer *self = stream->private_data;
    if (self->failure) self->duckdb->destroy_error_data(&self->failure);
    if (self->options) self->duckdb->destroy_arrow_options(&self->options);
    self->duckdb->destroy_result(&self->rows);
    free(self);
    stream->release = NULL;
}

void il_duckdb_direct_run(const void *found, struct AdbcConnection *connection, const char *text,
                          struct ArrowArrayStream *stream) {
    answer *self = il_heap_alloc(sizeof *self);
    self->duckdb = found;
    self->has_failed = self->duckdb->query(*(void **)connection->private_data, text, &self->rows);
    if (!self->has_failed) self->options = self->duckdb->result_get_arrow_options(&self->rows);
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
}
