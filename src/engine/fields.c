#include "engine/fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Metadata is a count, then each key and value as a length and its bytes. */
static size_t take_length(const char **at) {
    int32_t length = 0;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    return (size_t)length;
}

static void put_length(il_buf *out, size_t length) {
    int32_t narrow = (int32_t)length;
    il_buf_add(out, (const char *)&narrow, sizeof narrow);
}

static size_t metadata_size(const char *metadata) {
    const char *at = metadata;
    for (size_t texts = 2 * take_length(&at); texts; texts--) {
        size_t length = take_length(&at);
        at += length;
    }
    return (size_t)(at - metadata);
}

/* Each field has an arena of its own, because a consumer may move a child out of its parent. */
static void release_field(struct ArrowSchema *field) {
    for (int64_t i = 0; i < field->n_children; i++)
        if (field->children[i]->release) field->children[i]->release(field->children[i]);
    if (field->dictionary && field->dictionary->release)
        field->dictionary->release(field->dictionary);
    il_arena_free(field->private_data);
    field->release = NULL;
}

static struct ArrowSchema *copy_into(il_arena *arena, const struct ArrowSchema *from) {
    struct ArrowSchema *copy = IL_NEW(arena, struct ArrowSchema);
    il_field_copy(from, copy);
    return copy;
}

void il_field_copy(const struct ArrowSchema *from, struct ArrowSchema *to) {
    il_arena *arena = il_arena_new();
    *to = (struct ArrowSchema){
        .format = il_strdup(arena, from->format),
        .name = il_strdup(arena, from->name),
        .flags = from->flags,
        .n_children = from->n_children,
        .children = IL_NEW_ARRAY(arena, struct ArrowSchema *, (size_t)from->n_children),
        .dictionary = from->dictionary ? copy_into(arena, from->dictionary) : NULL,
        .release = release_field,
        .private_data = arena,
    };
    if (from->metadata) {
        size_t size = metadata_size(from->metadata);
        to->metadata = memcpy(il_alloc(arena, size), from->metadata, size);
    }
    for (int64_t i = 0; i < from->n_children; i++)
        to->children[i] = copy_into(arena, from->children[i]);
}

void il_field_set_name(struct ArrowSchema *field, const char *name) {
    field->name = il_strdup(field->private_data, name);
}

void il_field_set_format(struct ArrowSchema *field, const char *format) {
    field->format = il_strdup(field->private_data, format);
}

void il_field_set_metadata(struct ArrowSchema *field, il_strings pairs) {
    il_buf out = il_buf_new(field->private_data);
    put_length(&out, pairs.count / 2);
    for (size_t i = 0; i < pairs.count; i++) {
        put_length(&out, strlen(pairs.items[i]));
        il_buf_puts(&out, pairs.items[i]);
    }
    field->metadata = out.text;
}

const char *il_field_metadata(il_arena *arena, const struct ArrowSchema *field, const char *key) {
    const char *at = field->metadata;
    for (size_t pairs = at ? take_length(&at) : 0; pairs; pairs--) {
        size_t length = take_length(&at);
        bool found = length == strlen(key) && memcmp(at, key, length) == 0;
        at += length;
        length = take_length(&at);
        if (found) return il_strndup(arena, at, length);
        at += length;
    }
    return NULL;
}

const char *il_field_format(il_arena *arena, const struct ArrowSchema *field) {
    static const char *const layouts[][2] = {
        {"U", "u"},   {"vu", "u"},   {"Z", "z"},    {"vz", "z"},
        {"+L", "+l"}, {"+vl", "+l"}, {"+vL", "+l"},
    };
    for (size_t i = 0; i < IL_COUNT(layouts); i++)
        if (il_equal(field->format, layouts[i][0])) return layouts[i][1];
    if (il_starts_with(field->format, "d:") && il_ends_with(field->format, ",128"))
        return il_strndup(arena, field->format, strlen(field->format) - strlen(",128"));
    return field->format;
}

static void write_shape(il_buf *out, const struct ArrowSchema *field) {
    if (field->dictionary) {
        il_buf_puts(out, "dictionary ");
        write_shape(out, field->dictionary);
        return;
    }
    il_buf_puts(out, il_field_format(out->arena, field));
    for (int64_t i = 0; i < field->n_children; i++) {
        const struct ArrowSchema *child = field->children[i];
        il_buf_puts(out, i ? ", " : "<");
        if (il_equal(field->format, "+s") && child->name) il_buf_printf(out, "%s: ", child->name);
        write_shape(out, child);
    }
    if (field->n_children) il_buf_putc(out, '>');
}

const char *il_field_shape(il_arena *arena, const struct ArrowSchema *field) {
    il_buf out = il_buf_new(arena);
    write_shape(&out, field);
    return out.text;
}

bool il_field_is_plain(const struct ArrowSchema *field) {
    return !field->dictionary && strlen(field->format) == 1 && strchr("uUsilbn", *field->format);
}

static bool bit_at(const void *bits, int64_t index) {
    return (((const uint8_t *)bits)[index / 8] >> (index % 8)) & 1;
}

bool il_is_null(const struct ArrowArray *array, int64_t row) {
    return array->null_count && array->buffers[0] &&
           !bit_at(array->buffers[0], array->offset + row);
}

static int64_t integer_at(const void *values, char format, int64_t index) {
    switch (format) {
    case 's': return ((const int16_t *)values)[index];
    case 'i':
    case 'u': return ((const int32_t *)values)[index];
    default: return ((const int64_t *)values)[index];
    }
}

const char *il_plain_text(il_arena *arena, const struct ArrowSchema *field,
                          const struct ArrowArray *array, int64_t row) {
    char format = *field->format;
    if (format == 'n' || il_is_null(array, row)) return NULL;
    int64_t index = array->offset + row;
    if (format == 'b') return bit_at(array->buffers[1], index) ? "true" : "false";
    int64_t number = integer_at(array->buffers[1], format, index);
    if (format != 'u' && format != 'U') return il_format(arena, "%" PRId64, number);
    size_t length = (size_t)(integer_at(array->buffers[1], format, index + 1) - number);
    return length ? il_strndup(arena, (const char *)array->buffers[2] + number, length) : "";
}

bool il_field_is_list(const struct ArrowSchema *field) {
    return *field->format == '+' && strchr("lLvw", field->format[1]);
}

const char *il_exotic_time(const struct ArrowSchema *field, const struct ArrowArray *array) {
    const char *found = NULL;
    for (int64_t i = 0; i < field->n_children && !found; i++)
        found = il_exotic_time(field->children[i], array->children[i]);
    const bool is_date = il_equal(field->format, "tdD");
    if (!is_date && !il_starts_with(field->format, "ts") && !il_equal(field->format, "ttn"))
        return found;
    const int64_t infinity = is_date ? INT32_MAX : INT64_MAX;
    const bool has_nanoseconds = field->format[2] == 'n';
    for (int64_t row = 0; row < array->length; row++) {
        if (il_is_null(array, row)) continue;
        int64_t time = integer_at(array->buffers[1], is_date ? 'i' : 'l', array->offset + row);
        if (time == infinity || time == -infinity) return "an infinite time";
        if (has_nanoseconds && time % 1000) return "a time finer than a microsecond";
    }
    return NULL;
}
