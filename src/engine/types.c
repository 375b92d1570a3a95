#include "engine/types.h"

#include "engine/fields.h"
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

static bool is_storable(const struct ArrowSchema *field, bool has_clock) {
    static const char *formats[] = {"tdD", "+l", "+s", "+m"};
    const char *format = field->format;
    if (field->dictionary) return false;
    for (int64_t i = 0; i < field->n_children; i++)
        if (!is_storable(field->children[i], has_clock)) return false;
    if (strlen(format) == 1) return strchr("bcsilfguUzZ", *format);
    if (il_starts_with(format, "d:"))
        return strchr(format, ',') == strrchr(format, ',') || il_ends_with(format, ",128");
    return il_starts_with(format, "ts") || (has_clock && il_equal(format, "ttu")) ||
           il_strings_have((il_strings){formats, IL_COUNT(formats)}, format);
}

static bool is_clock_or_span(const struct ArrowSchema *field, bool has_clock) {
    return *field->format == 't' && strchr(has_clock ? "Di" : "tDi", field->format[1]);
}

static bool lacks_a_counterpart(const struct ArrowSchema *field, bool has_clock) {
    bool lacks = is_clock_or_span(field, has_clock) || il_type_stand_in(field) ||
                 il_starts_with(field->format, "+u");
    for (int64_t i = 0; i < field->n_children; i++)
        lacks |= lacks_a_counterpart(field->children[i], has_clock);
    return lacks;
}

const char *il_type_conversion(il_arena *arena, const struct ArrowSchema *field, bool has_clock) {
    if (is_storable(field, has_clock)) return NULL;
    const bool is_list = il_field_is_list(field);
    const struct ArrowSchema *scalar = is_list ? field->children[0] : field;
    if (*scalar->format == '+' && lacks_a_counterpart(scalar, has_clock)) return "to_json(%I)";
    const char *type = is_clock_or_span(scalar, has_clock) ? "VARCHAR" : il_type_stand_in(scalar);
    if (type) return il_format(arena, "CAST(%%I AS %s%s)", type, is_list ? "[]" : "");
    return is_list ? "%I[:]" : "%I";
}
