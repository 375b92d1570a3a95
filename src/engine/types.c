#include "engine/types.h"

#include <string.h>

/* By dialect. The first row that knows a type translates it. */
static const char *const equivalents[][3] = {
    {"UUID", "uuid", NULL},
    {"JSON", "jsonb", NULL},
    {"JSON", "json", "variant"},
    {"VARIANT", "jsonb", NULL},
    {"TIME WITH TIME ZONE", "time with time zone", NULL},
    {"BIT", "bit varying", NULL},
    {"BIGNUM", "numeric", NULL},
};

const char *il_type_translate(il_arena *arena, const char *type, const il_dialect *from,
                              const il_dialect *to) {
    if (!type || from == to) return type;
    if (il_ends_with(type, "[]")) {
        const char *element = il_strndup(arena, type, strlen(type) - 2);
        /* A list's decimals leave Postgres as text. */
        if (from == &il_postgres && to == &il_duckdb && il_starts_with(element, "numeric("))
            return type;
        element = il_type_translate(arena, element, from, to);
        return element ? il_format(arena, "%s[]", element) : NULL;
    }
    if (from == &il_postgres && il_equal(type, "numeric")) return NULL; /* it left as a decimal */
    for (size_t i = 0; i < IL_COUNT(equivalents); i++)
        if (il_equal(equivalents[i][from->id], type)) return equivalents[i][to->id];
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
