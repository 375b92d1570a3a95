/* A JSON-like tree in an arena. It carries YAML that was read, requests, results and events.
 * Readers take NULL for an absent value, so lookups chain. */
#ifndef IL_BASE_VALUE_H
#define IL_BASE_VALUE_H

#include "base/error.h"
#include "base/text.h"

typedef enum il_value_kind {
    IL_NULL,
    IL_BOOL,
    IL_INT,
    IL_FLOAT,
    IL_STRING,
    IL_LIST,
    IL_OBJECT,
} il_value_kind;

typedef struct il_value il_value;

typedef struct il_member {
    const char *key; /* NULL in a list */
    il_value *value;
    il_location location; /* of the key, if it was read from a file */
} il_member;

struct il_value {
    il_value_kind kind;
    const char *text; /* every scalar but null, as it was written; a bool is "true" or "false" */
    bool plain;       /* YAML text without quotes */
    IL_VEC(il_member) members;
    il_location location;
    il_arena *arena;
};

/* Strings and keys are copied. A NULL string makes a null. */
il_value *il_null(il_arena *arena);
il_value *il_bool(il_arena *arena, bool truth);
il_value *il_int(il_arena *arena, int64_t number);
il_value *il_float(il_arena *arena, double number); /* null unless finite */
il_value *il_string(il_arena *arena, const char *text);
il_value *il_scalar(il_arena *arena, il_value_kind kind, const char *text);
il_value *il_list(il_arena *arena);
il_value *il_object(il_arena *arena);
il_value *il_string_list(il_arena *arena, il_strings strings);
il_value *il_value_copy(il_arena *arena, const il_value *value);
/* The same with its places, whose file names it borrows, and with how YAML had it quoted. */
il_value *il_value_copy_placed(il_arena *arena, const il_value *value);

/* Each returns the value that it added. il_put appends; il_replace first looks for the key. */
il_value *il_add(il_value *list, il_value *item);
il_value *il_put(il_value *object, const char *key, il_value *value);
il_value *il_replace(il_value *object, const char *key, il_value *value);
il_value *il_put_string(il_value *object, const char *key, const char *text);
il_value *il_put_int(il_value *object, const char *key, int64_t number);
il_value *il_put_float(il_value *object, const char *key, double number);
il_value *il_put_bool(il_value *object, const char *key, bool truth);
il_value *il_put_list(il_value *object, const char *key);
il_value *il_put_object(il_value *object, const char *key);
il_value *il_add_string(il_value *list, const char *text);
il_value *il_add_object(il_value *list);

static inline size_t il_size(const il_value *value) { return value ? value->members.count : 0; }
il_value *il_at(const il_value *value, size_t index);
il_value *il_get(const il_value *object, const char *key); /* linear; NULL when absent */
const char *il_text(const il_value *value);                /* NULL unless a scalar with text */
const char *il_get_string(const il_value *object, const char *key);
int64_t il_get_int(const il_value *object, const char *key, int64_t fallback);
double il_get_float(const il_value *object, const char *key, double fallback);
bool il_get_bool(const il_value *object, const char *key);
/* The texts of a list, or of one scalar. */
il_strings il_get_strings(il_arena *arena, const il_value *object, const char *key);

/* {code, message, detail, hint, file, line, column}, with a chain's other errors under "more". */
il_value *il_error_to_value(il_arena *arena, const il_error *err);
/* The reverse. An unknown or missing code becomes `fallback`. */
il_status il_error_from_value(il_error *err, const il_value *value, il_status fallback);

#endif
