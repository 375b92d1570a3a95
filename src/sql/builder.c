#include "sql/builder.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

il_sql *il_sql_new(il_arena *arena, const il_dialect *dialect) {
    il_sql *sql = IL_NEW(arena, il_sql);
    sql->buf = il_buf_new(arena);
    sql->dialect = dialect;
    return sql;
}

il_sql *il_sql_from_source(il_arena *arena, const il_dialect *dialect, const char *text,
                           size_t length, il_location start) {
    il_source *source = IL_NEW(arena, il_source);
    *source = (il_source){.text = text, .start = start};
    il_sql *sql = il_sql_new(arena, dialect);
    sql->buf.text = (char *)text; /* without capacity, an append copies it first */
    sql->buf.length = length;
    IL_PUSH(arena, sql->segments, {.length = length, .source = source, .verbatim = true});
    return sql;
}

static void append_quoted(il_buf *out, const char *text, char quote, bool backslash_escapes) {
    il_buf_putc(out, quote);
    const char special[] = {quote, backslash_escapes ? '\\' : '\0', '\0'};
    for (;;) {
        size_t plain = strcspn(text, special);
        il_buf_add(out, text, plain);
        text += plain;
        if (!*text) break;
        il_buf_putc(out, (char)(backslash_escapes ? '\\' : quote));
        il_buf_putc(out, *text++);
    }
    il_buf_putc(out, quote);
}

static void append_identifier(il_sql *sql, const char *name) {
    append_quoted(&sql->buf, name, sql->dialect->identifier_quote, false);
}

static void append_literal(il_sql *sql, const char *text) {
    if (text)
        append_quoted(&sql->buf, text, '\'', sql->dialect->backslash_escapes);
    else
        il_buf_puts(&sql->buf, "NULL");
}

static void append_table(il_sql *sql, const il_table *table) {
    const char *const parts[] = {table->catalog, table->schema, table->name};
    for (size_t i = 0; i < IL_COUNT(parts); i++) {
        if (!parts[i]) continue;
        append_identifier(sql, il_own_name(sql->buf.arena, sql->dialect, parts[i]));
        if (i + 1 < IL_COUNT(parts)) il_buf_putc(&sql->buf, '.');
    }
}

static void append_identifiers(il_sql *sql, il_strings names) {
    for (size_t i = 0; i < names.count; i++) il_sql_append(sql, i ? ", %I" : "%I", names.items[i]);
}

static void append_whole(il_sql *sql, const il_sql *from) {
    il_sql_copy(sql, from, 0, from->buf.length);
}

void il_sql_vappend(il_sql *sql, const char *format, va_list arguments) {
    for (;; format += 2) {
        size_t plain = strcspn(format, "%");
        il_buf_add(&sql->buf, format, plain);
        format += plain;
        if (!*format) return;
        switch (format[1]) {
        case 'I': append_identifier(sql, va_arg(arguments, const char *)); break;
        case 'T': append_table(sql, va_arg(arguments, const il_table *)); break;
        case 'C': append_identifiers(sql, va_arg(arguments, il_strings)); break;
        case 'L': append_literal(sql, va_arg(arguments, const char *)); break;
        case 'Q': append_whole(sql, va_arg(arguments, const il_sql *)); break;
        case 's': il_buf_puts(&sql->buf, va_arg(arguments, const char *)); break;
        case 'd': il_buf_printf(&sql->buf, "%d", va_arg(arguments, int)); break;
        case 'D': il_buf_printf(&sql->buf, "%" PRId64, va_arg(arguments, int64_t)); break;
        default: assert(format[1] == '%'); il_buf_putc(&sql->buf, '%');
        }
    }
}

void il_sql_append(il_sql *sql, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
}

il_sql *il_sql_format(il_arena *arena, const il_dialect *dialect, const char *format, ...) {
    il_sql *sql = il_sql_new(arena, dialect);
    va_list arguments;
    va_start(arguments, format);
    il_sql_vappend(sql, format, arguments);
    va_end(arguments);
    return sql;
}

/* The index of the first segment that ends after `offset`. */
static size_t segment_from(const il_sql *sql, size_t offset) {
    size_t low = 0, high = sql->segments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const il_segment *segment = &sql->segments.items[middle];
        if (segment->offset + segment->length <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void il_sql_copy(il_sql *sql, const il_sql *from, size_t start, size_t end) {
    assert(start <= end && end <= from->buf.length);
    for (size_t i = segment_from(from, start); i < from->segments.count; i++) {
        il_segment part = from->segments.items[i];
        if (part.offset >= end) break;
        size_t first = part.offset > start ? part.offset : start;
        size_t last = part.offset + part.length < end ? part.offset + part.length : end;
        if (part.verbatim) part.source_offset += first - part.offset;
        part.offset = sql->buf.length + first - start;
        part.length = last - first;
        if (part.length) IL_PUSH(sql->buf.arena, sql->segments, part);
    }
    il_buf_add(&sql->buf, from->buf.text + start, end - start);
}

/* The source of a byte, or NULL. Just past a segment's end still counts, for "end of input". */
static const il_source *source_of(const il_sql *sql, size_t *offset) {
    size_t index = segment_from(sql, *offset);
    if (index == sql->segments.count || sql->segments.items[index].offset > *offset) {
        if (!index--) return NULL;
        const il_segment *before = &sql->segments.items[index];
        if (*offset > before->offset + before->length + 1) return NULL;
        *offset = before->offset + before->length;
    }
    const il_segment *segment = &sql->segments.items[index];
    *offset = segment->source_offset + (segment->verbatim ? *offset - segment->offset : 0);
    return segment->source;
}

void il_sql_substitute(il_sql *sql, const char *text, const il_sql *from, size_t offset) {
    const il_source *source = source_of(from, &offset);
    if (source && *text)
        IL_PUSH(sql->buf.arena, sql->segments,
                {sql->buf.length, strlen(text), source, offset, false});
    il_buf_puts(&sql->buf, text);
}

il_location il_source_locate(const il_source *source, size_t offset) {
    il_location location = source->start;
    if (!location.line) location.line = 1;
    if (!location.column) location.column = 1;
    for (size_t i = 0; i < offset; i++) {
        if (source->text[i] == '\n') {
            location.line++;
            location.column = 1;
        } else if ((source->text[i] & 0xC0) != 0x80) {
            location.column++;
        }
    }
    return location;
}

il_location il_sql_locate(const il_sql *sql, size_t offset) {
    const il_source *source = source_of(sql, &offset);
    return source ? il_source_locate(source, offset) : (il_location){0};
}

il_status il_sql_blame(const il_sql *sql, size_t offset, il_error *err) {
    const il_source *source = source_of(sql, &offset);
    if (!source || err->location.file) return err->status;
    il_error_locate(err, il_source_locate(source, offset));
    for (; source->caller; source = source->caller) {
        const il_location call = il_source_locate(source->caller, source->call_offset);
        il_detail(err, "%s%sin a macro called at %s:%d:%d", err->detail ? err->detail : "",
                  err->detail ? "\n" : "", call.file, call.line, call.column);
    }
    return err->status;
}
