#include "base/json.h"

#include "base/utf8.h"

/* JSON's own escapes, and invisible characters. Fingerprints depend on this set. */
static bool needs_escape(uint32_t code) {
    return code < 0x20 || code == '"' || code == '\\' || (code >= 0x7F && code <= 0x9F) ||
           code == 0x2028 || code == 0x2029 || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

void il_json_write_string(il_buf *out, const char *text) {
    il_buf_putc(out, '"');
    const char *plain = text;
    while (*text) {
        uint32_t code = (uint8_t)*text;
        size_t length = code < 0x80 ? 1 : il_utf8_decode(text, &code);
        if (length && !needs_escape(code)) {
            text += length;
            continue;
        }
        il_buf_add(out, plain, (size_t)(text - plain));
        if (code == '\n')
            il_buf_puts(out, "\\n");
        else if (code == '"' || code == '\\')
            il_buf_add(out, (const char[]){'\\', (char)code}, 2);
        else
            il_buf_printf(out, "\\u%04x", length ? code : 0xFFFD);
        text += length ? length : 1;
        plain = text;
    }
    il_buf_puts(out, plain);
    il_buf_putc(out, '"');
}

static void new_line(il_buf *out, int depth) {
    il_buf_putc(out, '\n');
    for (int i = 0; i < depth; i++) il_buf_puts(out, "  ");
}

static void write_value(il_buf *out, const il_value *value, bool indented, int depth) {
    if (!value || value->kind == IL_NULL) {
        il_buf_puts(out, "null");
    } else if (value->kind == IL_STRING) {
        il_json_write_string(out, value->text);
    } else if (value->text) {
        il_buf_puts(out, value->text);
    } else {
        il_buf_putc(out, value->kind == IL_LIST ? '[' : '{');
        for (size_t i = 0; i < value->members.count; i++) {
            if (i) il_buf_putc(out, ',');
            if (indented) new_line(out, depth + 1);
            if (value->kind == IL_OBJECT) {
                il_json_write_string(out, value->members.items[i].key);
                il_buf_puts(out, indented ? ": " : ":");
            }
            write_value(out, value->members.items[i].value, indented, depth + 1);
        }
        if (indented && value->members.count) new_line(out, depth);
        il_buf_putc(out, value->kind == IL_LIST ? ']' : '}');
    }
}

void il_json_write(il_buf *out, const il_value *value, bool indented) {
    write_value(out, value, indented, 0);
}

char *il_json(il_arena *arena, const il_value *value) {
    il_buf out = il_buf_new(arena);
    il_json_write(&out, value, false);
    return out.text;
}
