/* The one validator. Tables of keys describe interlace.yaml, model headers and decorators; error
 * messages, suggestions, the JSON Schema and docs/keys.md all come from those rows. */
#ifndef IL_PROJECT_KEYS_H
#define IL_PROJECT_KEYS_H

#include "project/problems.h"

typedef enum il_shape {
    IL_SHAPE_TEXT,
    IL_SHAPE_TEXTS,  /* one text is taken as a list of one */
    IL_SHAPE_SCALAR, /* keeps its kind, and may be empty */
    IL_SHAPE_SCALARS,
    IL_SHAPE_FLAG,
    IL_SHAPE_COUNT,
    IL_SHAPE_DURATION,
    IL_SHAPE_CHOICE,
    IL_SHAPE_OBJECT,
    IL_SHAPE_MAP, /* from names of the user's choosing */
    IL_SHAPE_CUSTOM,
    IL_SHAPE_UNSUPPORTED, /* refused by name, with `help` as the way out */
    IL_SHAPE_FOREIGN,     /* another tool's name for the key in `help` */
} il_shape;

/* The first row with a value gives its canonical spelling. A table ends with a zeroed row. */
typedef struct il_choice {
    const char *name;
    int value;
    const char *refusal; /* if set, the choice is not supported, and this is the way out */
} il_choice;

/* A table of keys ends with a zeroed row. */
typedef struct il_key {
    const char *name;
    il_shape shape;
    const char *help;
    const char *alias;
    bool required;
    int64_t least, most;       /* COUNT */
    const il_choice *choices;  /* CHOICE */
    const struct il_key *keys; /* OBJECT */
    const char *shorthand;     /* OBJECT: the key that a lone scalar stands for */
    bool takes_list;           /* OBJECT: and so does a list */
    const struct il_key *each; /* MAP */
    il_value *(*read)(il_problems *problems, const il_value *value); /* CUSTOM */
    const char *takes;     /* CUSTOM: its type, in Markdown */
    const char *if_absent; /* the default, in Markdown; false for a flag need not be said */
} il_key;

/* A copy in the problems' arena, with canonical keys and choices, its places kept, and without what
 * is null or wrong. Validating that copy gives the same again. NULL if all of it is wrong. */
il_value *il_validate(il_problems *problems, const il_key *key, const char *label,
                      const il_value *value);

const il_key *il_key_find(const il_key *keys, const char *name); /* or NULL */

const il_choice *il_choice_find(const il_choice *choices, const char *name); /* or NULL */
const char *il_choice_name(const il_choice *choices, int value);

/* These read validated objects. An absent key gives 0, or the object's own place. */
int il_get_choice(const il_value *object, const char *key, const il_choice *choices);
int64_t il_get_duration(const il_value *object, const char *key);
il_location il_get_location(const il_value *object, const char *key);

#endif
