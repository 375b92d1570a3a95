/* Cuts large batches, without copying them, so that DuckDB writes whole row groups.
 *
 * Its ingest writes all that it holds once that passes a threshold, and leaves the last group part
 * full. The next checkpoint merges such groups: it reads the table into memory and writes it again.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "engine/duckdb/duckdb.h"

enum { GROUP_ROWS = 122880, THRESHOLD_ROWS = 204800 };

typedef struct original {
    struct ArrowArray batch;
    atomic_int holders;
} original;

typedef struct cutter {
    struct ArrowArrayStream source;
    int64_t unwritten; /* rows that DuckDB holds */
    struct ArrowArray rest;
} cutter;

typedef struct slice {
    original *whole;
    struct ArrowArray **pointers;
    struct ArrowArray columns[];
} slice;

static void release_column(struct ArrowArray *column) { column->release = NULL; }

static void release_slice(struct ArrowArray *batch) {
    slice *self = batch->private_data;
    if (atomic_fetch_sub(&self->whole->holders, 1) == 1) {
        self->whole->batch.release(&self->whole->batch);
        free(self->whole);
    }
    free((void *)self->pointers);
    free(self);
    batch->release = NULL;
}

/* The columns carry the offset, since DuckDB does not apply a batch's own to its values. */
static struct ArrowArray slice_of(original *whole, int64_t start, int64_t length) {
    struct ArrowArray part = whole->batch;
    const size_t count = (size_t)part.n_children;
    slice *self = il_heap_alloc(sizeof *self + (count * sizeof(struct ArrowArray)));
    self->whole = whole;
    self->pointers = (struct ArrowArray **)il_heap_alloc(count * sizeof(struct ArrowArray *));
    for (size_t i = 0; i < count; i++) {
        struct ArrowArray *column = self->pointers[i] = &self->columns[i];
        *column = *part.children[i];
        column->offset += start;
        column->length = length;
        column->null_count = column->null_count ? -1 : 0;
        column->release = release_column;
    }
    part.length = length;
    part.children = self->pointers;
    part.private_data = self;
    part.release = release_slice;
    return part;
}

static bool is_flat(const struct ArrowArray *batch) {
    for (int64_t i = 0; i < batch->n_children; i++)
        if (batch->children[i]->n_children || batch->children[i]->dictionary) return false;
    return !batch->offset;
}

static void cut(cutter *self, struct ArrowArray *batch) {
    const int64_t held = self->unwritten + batch->length, spare = held % GROUP_ROWS;
    if (!spare || held - spare < THRESHOLD_ROWS || !is_flat(batch)) return;
    original *whole = il_heap_alloc(sizeof *whole);
    whole->batch = *batch;
    atomic_init(&whole->holders, 2);
    self->rest = slice_of(whole, batch->length - spare, spare);
    *batch = slice_of(whole, 0, batch->length - spare);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    cutter *self = stream->private_data;
    if (self->rest.release) {
        *batch = self->rest;
        self->rest.release = NULL;
    } else {
        const int code = self->source.get_next(&self->source, batch);
        if (code || !batch->release) return code;
        cut(self, batch);
    }
    self->unwritten += batch->length;
    if (self->unwritten >= THRESHOLD_ROWS) self->unwritten = 0;
    return 0;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    cutter *self = stream->private_data;
    return self->source.get_schema(&self->source, schema);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    cutter *self = stream->private_data;
    return self->source.get_last_error(&self->source);
}

static void release(struct ArrowArrayStream *stream) {
    cutter *self = stream->private_data;
    if (self->rest.release) self->rest.release(&self->rest);
    self->source.release(&self->source);
    free(self);
    stream->release = NULL;
}

void il_duckdb_cut_to_groups(struct ArrowArrayStream *stream) {
    cutter *self = il_heap_alloc(sizeof *self);
    self->source = *stream;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
}
