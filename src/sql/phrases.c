#include "sql/phrases.h"

#include <string.h>

#include "base/clock.h"

il_sql *il_phrase_column(il_arena *arena, const il_dialect *dialect, const char *alias,
                         const char *name) {
    return alias ? il_sql_format(arena, dialect, "%I.%I", alias, name)
                 : il_sql_format(arena, dialect, "%I", name);
}

const il_sql *il_phrase_cast(const il_sql *value, const char *type) {
    return il_sql_format(value->buf.arena, value->dialect, "CAST(%Q AS %s)", value, type);
}

const il_sql *il_phrase_text(const il_sql *value, const char *type) {
    const il_phrases *own = &value->dialect->phrases;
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
    return il_phrase_cast(value, value->dialect->phrases.zoned_type);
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
    const char *zoned = il_format(arena, "%s%s", text, parsed.is_zoned ? "+00:00" : "");
    return il_phrase_cast(il_sql_format(arena, dialect, "%L", zoned), type);
}
