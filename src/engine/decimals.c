#include "engine/decimals.h"

#include <stdlib.h>

#include "engine/fields.h"

/* One allocation, with the validity bits after the values. */
typedef struct decimal_buffers {
    const void *pointers[2];
    __int128 values[];
} decimal_buffers;

static bool parse(const char *at, const char *end, int precision, int scale, __int128 *value) {
    bool negative = at < end && *at == '-', in_fraction = false;
    int digits = 0;
    *value = 0;
    for (at += negative; at < end || scale > 0; at += at < end) {
        int digit = at < end ? *at - '0' : 0;
        if (at < end && *at == '.') {
            in_fraction = true;
            continue;
        }
        if (digit < 0 || digit > 9) return false;
        if ((in_fraction || at == end) && scale-- <= 0) {
            if (digit) return false;
            continue;
        }
        digits += digits || digit;
        if (digits > precision) return false;
        *value = *value * 10 + digit;
    }
    if (negative) *value = -*value;
    return true;
}

static void release_decimals(struct ArrowArray *array) {
    free(array->private_data);
    array->release = NULL;
}

il_status il_decimals_from_text(struct ArrowArray *column, const il_column_export *export,
                                il_error *err) {
    size_t length = (size_t)column->length;
    decimal_buffers *buffers =
        il_heap_alloc(sizeof *buffers + length * sizeof(__int128) + length / 8 + 1);
    uint8_t *valid = (uint8_t *)(buffers->values + length);
    const int32_t *offsets = column->buffers[1];
    const char *text = column->buffers[2];
    for (int64_t row = 0; row < column->length; row++) {
        if (il_is_null(column, row)) continue;
        valid[row / 8] |= 1 << (row % 8);
        int32_t start = offsets[column->offset + row], end = offsets[column->offset + row + 1];
        if (parse(text + start, text + end, export->precision, export->scale,
                  &buffers->values[row]))
            continue;
        free(buffers);
        il_error_set(err, IL_EDATA, (il_location){0},
                     "column \"%s\" holds %.*s, which does not fit DECIMAL(%d,%d)",
                     export->column.name, end - start, text + start, export->precision,
                     export->scale);
        return il_hint(err, "round it, or cast it to double precision or text, in the model that "
                            "makes it");
    }
    buffers->pointers[0] = valid;
    buffers->pointers[1] = buffers->values;
    struct ArrowArray decimals = {.length = column->length,
                                  .null_count = column->null_count,
                                  .n_buffers = 2,
                                  .buffers = buffers->pointers,
                                  .release = release_decimals,
                                  .private_data = buffers};
    column->release(column);
    *column = decimals;
    return IL_OK;
}
