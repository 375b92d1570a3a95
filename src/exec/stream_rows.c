#include "exec/stream_rows.h"

enum { ROWS_AT_ONCE = 8192 };

static const char *const ARROW_FORMATS[] = {
    [IL_FIELD_INTEGER] = "l", [IL_FIELD_DOUBLE] = "g",       [IL_FIELD_STRING] = "u",
    [IL_FIELD_BOOLEAN] = "b", [IL_FIELD_TIMESTAMP] = "tsu:", [IL_FIELD_JSON] = "u",
};

typedef struct column_builder {
    il_field_type type;
    uint8_t *present;
    void *values; /* numbers, bits, or the offsets into `text` */
    il_buf text;
    int64_t filled;
} column_builder;

/* Only a parent has an arena, and it holds the children too. */
static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
    il_arena_free(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
    il_arena_free(array->private_data);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    const il_stream_rows *rows = stream->private_data;
    il_arena *arena = il_arena_new();
    struct ArrowSchema **children = IL_NEW_ARRAY(arena, struct ArrowSchema *, rows->columns.count);
    for (size_t i = 0; i < rows->columns.count; i++) {
        children[i] = IL_NEW(arena, struct ArrowSchema);
        *children[i] = (struct ArrowSchema){.format = ARROW_FORMATS[rows->columns.items[i]->type],
                                            .name = il_strdup(arena, rows->columns.items[i]->name),
                                            .flags = ARROW_FLAG_NULLABLE,
                                            .release = release_schema};
    }
    *schema = (struct ArrowSchema){.format = "+s",
                                   .name = "",
                                   .n_children = (int64_t)rows->columns.count,
                                   .children = children,
                                   .release = release_schema,
                                   .private_data = arena};
    return 0;
}

static void set_bit(uint8_t *bits, int64_t row) { bits[row / 8] |= (uint8_t)(1U << (row % 8)); }

static void put_value(column_builder *column, int64_t row, const il_event_field *field) {
    set_bit(column->present, row);
    column->filled++;
    if (il_field_is_text(column->type)) {
        il_buf_puts(&column->text, il_event_field_text(column->text.arena, field));
        ((int32_t *)column->values)[row + 1] = (int32_t)column->text.length;
    } else if (column->type == IL_FIELD_DOUBLE) {
        ((double *)column->values)[row] =
            field->type == IL_FIELD_DOUBLE ? field->real : (double)field->integer;
    } else if (column->type != IL_FIELD_BOOLEAN) {
        ((int64_t *)column->values)[row] = field->integer;
    } else if (field->integer) {
        set_bit(column->values, row);
    }
}

static void put_row(il_stream_rows *rows, column_builder *columns, int64_t row) {
    il_log_batch *batch = &rows->batches.items[rows->batch];
    int64_t offset = batch->end.offset - batch->count + ++rows->taken;
    rows->last_offset = offset > rows->last_offset ? offset : rows->last_offset + 1;
    put_value(&columns[0], row, &(il_event_field){.integer = rows->last_offset});
    put_value(&columns[1], row, &(il_event_field){.integer = batch->end.stamp});
    for (il_event_field field; il_event_read_field(&batch->events, &field);) {
        const il_stream_column *column = il_map_get(&rows->columns_by_name, field.name);
        put_value(&columns[column->index], row, &field);
    }
    if (rows->taken < batch->count) return;
    rows->batch++;
    rows->taken = 0;
}

static struct ArrowArray *finish_column(il_arena *arena, column_builder *column, int64_t length) {
    bool is_text = il_field_is_text(column->type);
    int32_t *offsets = column->values;
    for (int64_t row = 0; is_text && row < length; row++)
        if (!offsets[row + 1]) offsets[row + 1] = offsets[row];
    const void **buffers = IL_NEW_ARRAY(arena, const void *, 3);
    buffers[0] = column->present;
    buffers[1] = column->values;
    buffers[2] = column->text.text;
    struct ArrowArray *array = IL_NEW(arena, struct ArrowArray);
    *array = (struct ArrowArray){.length = length,
                                 .null_count = length - column->filled,
                                 .n_buffers = is_text ? 3 : 2,
                                 .buffers = buffers,
                                 .release = release_array};
    return array;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    il_stream_rows *rows = stream->private_data;
    *array = (struct ArrowArray){0};
    if (rows->batch == rows->batches.count) return 0;
    il_arena *arena = il_arena_new();
    size_t width = rows->columns.count;
    column_builder *columns = IL_NEW_ARRAY(arena, column_builder, width);
    for (size_t i = 0; i < width; i++)
        columns[i] = (column_builder){.type = rows->columns.items[i]->type,
                                      .present = il_alloc(arena, ROWS_AT_ONCE / 8),
                                      .values = IL_NEW_ARRAY(arena, int64_t, ROWS_AT_ONCE),
                                      .text = il_buf_new(arena)};
    int64_t length = 0;
    while (length < ROWS_AT_ONCE && rows->batch < rows->batches.count)
        put_row(rows, columns, length++);
    struct ArrowArray **children = IL_NEW_ARRAY(arena, struct ArrowArray *, width);
    for (size_t i = 0; i < width; i++) children[i] = finish_column(arena, &columns[i], length);
    *array = (struct ArrowArray){.length = length,
                                 .n_buffers = 1,
                                 .buffers = IL_NEW(arena, const void *),
                                 .n_children = (int64_t)width,
                                 .children = children,
                                 .release = release_array,
                                 .private_data = arena};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }

void il_stream_rows_export(il_stream_rows *rows, struct ArrowArrayStream *stream) {
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, rows};
}
