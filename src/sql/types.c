#include "sql/types.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WIDEST_DECIMAL = 38 };

/* By the first word of a type's name. */
static const struct {
    const char *names[6];
    il_type type;
} known_types[] = {
    {{"tinyint"}, {IL_TYPE_INTEGER, .bits = 7, .length = 3}},
    {{"smallint"}, {IL_TYPE_INTEGER, .bits = 15, .length = 5}},
    {{"integer", "int"}, {IL_TYPE_INTEGER, .bits = 31, .length = 10}},
    {{"bigint"}, {IL_TYPE_INTEGER, .bits = 63, .length = 19}},
    {{"hugeint"}, {IL_TYPE_INTEGER, .bits = 127, .length = 39}},
    {{"utinyint"}, {IL_TYPE_INTEGER, .bits = 8, .length = 3, .is_unsigned = true}},
    {{"usmallint"}, {IL_TYPE_INTEGER, .bits = 16, .length = 5, .is_unsigned = true}},
    {{"uinteger"}, {IL_TYPE_INTEGER, .bits = 32, .length = 10, .is_unsigned = true}},
    {{"ubigint"}, {IL_TYPE_INTEGER, .bits = 64, .length = 20, .is_unsigned = true}},
    {{"uhugeint"}, {IL_TYPE_INTEGER, .bits = 128, .length = 39, .is_unsigned = true}},
    {{"decimal", "numeric", "number"},
     {IL_TYPE_DECIMAL, .length = IL_UNLIMITED, .scale = IL_UNLIMITED}},
    {{"float", "real"}, {IL_TYPE_FLOAT, .bits = 24}},
    {{"double"}, {IL_TYPE_FLOAT, .bits = 53}},
    {{"varchar", "text", "string", "character"}, {IL_TYPE_TEXT, .length = IL_UNLIMITED}},
    {{"uuid", "json", "jsonb", "enum"}, {IL_TYPE_SPECIAL_TEXT}},
    {{"date"}, {IL_TYPE_DATE}},
    {{"timestamp_s"}, {IL_TYPE_TIMESTAMP}},
    {{"timestamp_ms"}, {IL_TYPE_TIMESTAMP, .scale = 3}},
    {{"timestamp", "timestamp_ntz"}, {IL_TYPE_TIMESTAMP, .scale = 6}},
    {{"timestamp_ns"}, {IL_TYPE_TIMESTAMP, .scale = 9}},
    {{"timestamptz", "timestamp_tz", "timestamp_ltz"},
     {IL_TYPE_TIMESTAMP, .scale = 6, .is_zoned = true}},
    {{"timestamptz_ns"}, {IL_TYPE_TIMESTAMP, .scale = 9, .is_zoned = true}},
    {{"blob", "bytea", "binary", "varbinary"}, {IL_TYPE_BINARY}},
    {{"struct", "map", "array", "union", "row", "object"}, {IL_TYPE_NESTED}},
};

static il_type type_by_first_word(const char *text) {
    size_t length = strcspn(text, " (<");
    for (size_t i = 0; i < IL_COUNT(known_types); i++)
        for (size_t j = 0; j < IL_COUNT(known_types[i].names); j++) {
            const char *name = known_types[i].names[j];
            if (name && strlen(name) == length && strncasecmp(name, text, length) == 0)
                return known_types[i].type;
        }
    return (il_type){IL_TYPE_OTHER};
}

il_type il_type_parse(const il_dialect *dialect, const char *text) {
    if (il_ends_with(text, "]")) return (il_type){IL_TYPE_NESTED};
    il_type type = type_by_first_word(text);
    if (type.family == IL_TYPE_TIMESTAMP &&
        (strcasestr(text, " with time zone") ||
         (dialect->typing.timestamp_is_zoned && il_equal_nocase(text, "timestamp"))))
        type.is_zoned = true;
    const char *arguments = strchr(text, '(');
    if (!arguments) return type;
    char *rest = NULL;
    int first = (int)strtol(arguments + 1, &rest, 10);
    if (type.family == IL_TYPE_TEXT) type.length = first;
    if (type.family == IL_TYPE_TIMESTAMP) type.scale = first;
    if (type.family == IL_TYPE_DECIMAL) {
        type.scale = *rest == ',' ? (int)strtol(rest + 1, NULL, 10) : 0;
        type.length = first - type.scale;
        /* Snowflake has no other integers. */
        if (!type.scale && strncasecmp(text, "number", strlen("number")) == 0)
            type = (il_type){IL_TYPE_INTEGER, .bits = (first * 10 + 2) / 3, .length = first};
    }
    return type;
}

static bool is_exact(il_type type) {
    return type.family == IL_TYPE_INTEGER || type.family == IL_TYPE_DECIMAL;
}

bool il_type_is_number(il_type type) { return is_exact(type) || type.family == IL_TYPE_FLOAT; }

bool il_type_is_time(il_type type) {
    return type.family == IL_TYPE_DATE || type.family == IL_TYPE_TIMESTAMP;
}

bool il_type_is_text(il_type type) {
    return type.family == IL_TYPE_TEXT || type.family == IL_TYPE_SPECIAL_TEXT;
}

static bool holds(il_type wide, il_type narrow) {
    bool same_family = wide.family == narrow.family;
    switch (wide.family) {
    case IL_TYPE_INTEGER:
        return same_family && wide.bits >= narrow.bits && (!wide.is_unsigned || narrow.is_unsigned);
    case IL_TYPE_DECIMAL:
        return is_exact(narrow) && wide.length >= narrow.length && wide.scale >= narrow.scale;
    case IL_TYPE_FLOAT:
        return (same_family || narrow.family == IL_TYPE_INTEGER) && wide.bits >= narrow.bits;
    case IL_TYPE_TEXT:
        return same_family ? wide.length >= narrow.length
                           : il_type_is_text(narrow) && wide.length == IL_UNLIMITED;
    case IL_TYPE_TIMESTAMP:
        return same_family ? wide.is_zoned == narrow.is_zoned && wide.scale >= narrow.scale
                           : narrow.family == IL_TYPE_DATE;
    default: return false;
    }
}

static int greater(int left, int right) { return left > right ? left : right; }

const char *il_type_widen(il_arena *arena, const il_dialect *dialect, const char *kept,
                          const char *met) {
    il_type left = il_type_parse(dialect, kept), right = il_type_parse(dialect, met);
    if (il_equal(kept, met) || holds(left, right)) return kept;
    if (holds(right, left)) return met;
    const il_phrases *phrases = &dialect->phrases;
    const char *common[] = {"BIGINT", phrases->double_type};
    for (size_t i = 0; i < IL_COUNT(common); i++) {
        il_type candidate = il_type_parse(dialect, common[i]);
        if (holds(candidate, left) && holds(candidate, right)) return common[i];
    }
    if (strncasecmp(kept, "enum", 4) == 0 && strncasecmp(met, "enum", 4) == 0)
        return phrases->text_type;
    if (!is_exact(left) || !is_exact(right)) return NULL;
    int scale = greater(left.scale, right.scale);
    int digits = greater(left.length, right.length) + scale;
    return digits <= WIDEST_DECIMAL ? il_format(arena, "DECIMAL(%d,%d)", digits, scale) : NULL;
}
