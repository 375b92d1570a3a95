#include "sql/phrases.h"

#include <string.h>

#include "base/clock.h"

il_sql *il_phrase_column(il_arena *arena, const il_dialect *dialect, const char *alias,
                         const char *name) {
    return alias ? il_sql_format(arena, dialect, "%I.%I", il_own_name(arena, dialect, alias), name)
                 : il_sql_format(arena, dialect, "%I", name);
}

const il_sql *il_phrase_cast(const il_sql *value, const char *type) {
    return il_sql_format(value->buf.arena, value->dialect, "CAST(%Q AS %s)", value, type);
}

const il_sql *il_phrase_text(const il_sql *value, const char *type) {
    const il_phrases *own = &value->dialect->phrases;
    if (own->text) return own->text(value, type);
    il_type_family family = il_type_parse(value->dialect, type).family;
    const char *format = NULL;
    if (family == IL_TYPE_NESTED) format = own->nested_text;
    if (family == IL_TYPE_BINARY) format = own->binary_text;
    if (format) return il_sql_format(value->buf.arena, value->dialect, format, value);
    return family == IL_TYPE_TEXT ? value : il_phrase_cast(value, own->text_type);
}

const il_sql *il_phrase_equatable(const il_sql *value, const char *type) {
    const il_phrases *own = &value->dialect->phrases;
    if (own->exact_text && il_type_parse(value->dialect, type).family == IL_TYPE_TEXT)
        return il_sql_format(value->buf.arena, value->dialect, own->exact_text, value);
    for (size_t i = 0; i < IL_COUNT(own->incomparable) && own->incomparable[i]; i++)
        if (strcasestr(type, own->incomparable[i])) return il_phrase_text(value, type);
    return value;
}

bool il_type_mentions(const char *type, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(type, *words)) return true;
    return false;
}

const il_sql *il_phrase_comparable(const il_sql *value, const char *type) {
    return value->dialect->phrases.comparable(value, type);
}

const il_sql *il_phrase_time(const il_sql *value, const char *type) {
    if (il_type_is_time(il_type_parse(value->dialect, type))) return value;
    return il_phrase_parsed(value, value->dialect->phrases.zoned_type);
}

const il_sql *il_phrase_parsed(const il_sql *text, const char *type) {
    const char *spelling = text->dialect->phrases.time_spelling;
    if (spelling && il_type_is_time(il_type_parse(text->dialect, type)))
        text = il_sql_format(text->buf.arena, text->dialect, spelling, text);
    return il_phrase_cast(text, type);
}

const il_sql *il_phrase_same(const il_sql *left, const il_sql *right, const char *type) {
    const il_phrases *own = &left->dialect->phrases;
    const il_type_family family = il_type_parse(left->dialect, type).family;
    /* 0.0 and -0.0 are one key, and two texts. */
    if (!own->same_text || family == IL_TYPE_FLOAT || family == IL_TYPE_NESTED)
        return il_sql_format(left->buf.arena, left->dialect, own->same, left, right);
    return il_sql_format(left->buf.arena, left->dialect, own->same_text, il_phrase_text(left, type),
                         il_phrase_text(right, type));
}

const il_sql *il_phrase_greatest(const il_sql *value, const il_sql *perhaps) {
    return il_sql_format(value->buf.arena, value->dialect, "greatest(%Q, coalesce(%Q, %Q))", value,
                         perhaps, value);
}

const il_sql *il_phrase_except_all(const il_sql *left, const il_sql *right, const il_sql *columns) {
    il_arena *arena = left->buf.arena;
    if (!left->dialect->phrases.lacks_except_all)
        return il_sql_format(arena, left->dialect, "%Q EXCEPT ALL %Q", left, right);
    const il_sql *numbered = il_sql_format(
        arena, left->dialect,
        "SELECT %Q, row_number() OVER (PARTITION BY %Q ORDER BY NULL) AS _interlace_copy FROM",
        columns, columns);
    return il_sql_format(arena, left->dialect,
                         "SELECT %Q FROM (%Q (%Q) AS _s EXCEPT %Q (%Q) AS _s) AS _s", columns,
                         numbered, left, numbered, right);
}

const il_sql *il_phrase_numbered(il_arena *arena, const il_dialect *dialect, size_t count) {
    il_sql *names = il_sql_new(arena, dialect);
    for (size_t i = 0; i < count; i++) il_sql_append(names, i ? ", c%d" : "c%d", (int)i);
    return names;
}

const il_sql *il_phrase_microseconds(const il_sql *value, const char *type) {
    return il_sql_format(value->buf.arena, value->dialect, value->dialect->phrases.microseconds,
                         il_phrase_time(value, type));
}

const il_sql *il_phrase_instant(il_arena *arena, const il_dialect *dialect, int64_t instant,
                                const char *type) {
    if (!il_type_is_time(il_type_parse(dialect, type))) type = dialect->phrases.zoned_type;
    il_type parsed = il_type_parse(dialect, type);
    bool is_date = parsed.family == IL_TYPE_DATE;
    char *text =
        il_time_format(arena, is_date ? instant + (IL_DAY - instant % IL_DAY) % IL_DAY : instant);
    text[strcspn(text, is_date ? "T" : "Z")] = '\0';
    if (dialect->phrases.time_spelling && !is_date) text[strcspn(text, "T")] = ' ';
    const char *zoned = il_format(arena, "%s%s", text, parsed.is_zoned ? "+00:00" : "");
    return il_phrase_cast(il_sql_format(arena, dialect, "%L", zoned), type);
}
