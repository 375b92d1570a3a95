/* What a type of engine means to a project, as one row each in src/engine/<name>/rows.c. */
#ifndef IL_PROJECT_ENGINE_TYPE_H
#define IL_PROJECT_ENGINE_TYPE_H

#include "sql/dialect.h"

/* What a three-part name calls the engine's own database, unless `alias` says. */
typedef enum il_catalog_naming {
    IL_CATALOG_UNNAMED,
    IL_CATALOG_FILE_STEM,
    IL_CATALOG_LAST_SEGMENT,
} il_catalog_naming;

typedef struct il_engine_type {
    const char *name, *title;
    const il_dialect *dialect;
    const char *const *schemes; /* how its addresses start; none for a plain file */
    const char *const *keys;    /* which of the keys that only some engines take it does */
    const char *file_ending;    /* of the database that it makes by default; NULL if it has none */
    il_catalog_naming catalog;
    bool has_other_catalogs; /* a target may name any, without `attach` */
    bool is_server;          /* several processes can write to it at once */
    bool has_indexes, has_grants;
    bool has_one_writer;     /* transactions that write conflict, whichever tables they touch */
    bool skips_equal_values; /* an UPDATE leaves 0.0 for -0.0, and 30 days for a month */
} il_engine_type;

#define IL_DECLARE(name) extern const il_engine_type il_##name##_engine;
IL_ENGINE_TYPES(IL_DECLARE)
#undef IL_DECLARE

#define IL_NUMBER(name) IL_ENGINE_NUMBER_##name,
enum { IL_ENGINE_TYPES(IL_NUMBER) IL_ENGINE_TYPE_COUNT };
#undef IL_NUMBER

extern const il_engine_type *const il_engine_types[IL_ENGINE_TYPE_COUNT];

#endif
