#include "engine/types.h"

#include <string.h>

const char *il_type_translate(il_arena *arena, const char *type, const il_dialect *from,
                              const il_dialect *to) {
    if (!type || from == to) return type;
    if (il_ends_with(type, "[]")) {
        const char *element = il_strndup(arena, type, strlen(type) - 2);
        if (from->typing.decimals_leave_as_text && to->is_embedded &&
            il_starts_with(element, "numeric("))
            return type;
        element = il_type_translate(arena, element, from, to);
        return element ? il_format(arena, "%s[]", element) : NULL;
    }
    if (from->typing.decimals_leave_as_text && il_equal(type, "numeric"))
        return NULL; /* it left as a decimal */
    for (size_t i = 0; i < IL_COUNT(from->typing.rich); i++)
        if (il_equal(from->typing.rich[i], type)) return to->typing.rich[i];
    return NULL;
}

const char *il_type_stand_in(const struct ArrowSchema *field) {
    static const char *const by_format[][2] = {
        {"C", "SMALLINT"},      {"S", "INTEGER"}, {"I", "BIGINT"},
        {"L", "DECIMAL(20,0)"}, {"n", "VARCHAR"}, {"ttn", "TIME"},
    };
    if (field->dictionary)
        return il_equal_nocase(field->dictionary->format, "u") ? "VARCHAR" : NULL;
    for (size_t i = 0; i < IL_COUNT(by_format); i++)
        if (il_equal(field->format, by_format[i][0])) return by_format[i][1];
    return NULL;
}
