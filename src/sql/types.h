/* What the engines' column types can hold. Pure. */
#ifndef IL_SQL_TYPES_H
#define IL_SQL_TYPES_H

#include "sql/dialect.h"

typedef enum il_type_family {
    IL_TYPE_OTHER,
    IL_TYPE_INTEGER,
    IL_TYPE_DECIMAL,
    IL_TYPE_FLOAT,
    IL_TYPE_TEXT,
    IL_TYPE_SPECIAL_TEXT, /* text of a set form: UUID, JSON, an enum */
    IL_TYPE_DATE,
    IL_TYPE_TIMESTAMP,
    IL_TYPE_BINARY,
    IL_TYPE_NESTED,
} il_type_family;

enum { IL_UNLIMITED = 1 << 30 };

typedef struct il_type {
    il_type_family family;
    int bits;          /* of an integer's magnitude, or a float's significand */
    int length, scale; /* digits before and after the point; for text, characters */
    bool is_unsigned, is_zoned;
} il_type;

/* `text` is as il_describe gives it. */
il_type il_type_parse(const il_dialect *dialect, const char *text);

bool il_type_is_number(il_type type);
bool il_type_is_time(il_type type);
bool il_type_is_text(il_type type);

/* A type that holds every value of both, which is `kept` itself if that does. NULL if none. */
const char *il_type_widen(il_arena *arena, const il_dialect *dialect, const char *kept,
                          const char *met);

#endif
