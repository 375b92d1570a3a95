#include "ops/rows.h"

#include <string.h>

#include "exec/column_types.h"

static bool skip_digits(const char **text) {
    size_t length = strspn(*text, "0123456789");
    *text += length;
    return length > 0;
}

static bool is_json_number(const char *text) {
    text += *text == '-';
    if (*text == '0')
        text++;
    else if (!skip_digits(&text))
        return false;
    if (*text == '.') {
        text++;
        if (!skip_digits(&text)) return false;
    }
    if (*text != 'e' && *text != 'E') return !*text;
    text += text[1] == '+' || text[1] == '-' ? 2 : 1;
    return skip_digits(&text) && !*text;
}

il_value *il_typed_cell(il_arena *arena, const il_dialect *dialect, const char *type,
                        const char *text) {
    if (!text) return il_null(arena);
    if (il_equal_nocase(type, "boolean")) return il_bool(arena, il_equal(text, "true"));
    if (!is_json_number(text) || !il_type_is_number(il_type_parse(dialect, type)))
        return il_string(arena, text);
    return il_scalar(arena, strpbrk(text, ".eE") ? IL_FLOAT : IL_INT, text);
}
