/* The types that have no plain Arrow type, and their names on each engine. */
#ifndef IL_ENGINE_TYPES_H
#define IL_ENGINE_TYPES_H

#include <arrow-adbc/adbc.h>

#include "sql/dialect.h"

/* What `from`'s type is called in `to`. NULL for NULL, and where the Arrow type says it all. */
const char *il_type_translate(il_arena *arena, const char *type, const il_dialect *from,
                              const il_dialect *to);
/* The DuckDB type that holds the values of a field whose type only DuckDB has; or NULL. */
const char *il_type_stand_in(const struct ArrowSchema *field);

/* The `conversion` of il_column_import, or NULL, for an engine with lists, structs and maps, but
 * without unsigned numbers or intervals. `has_clock` says whether it has times of day. */
const char *il_type_conversion(il_arena *arena, const struct ArrowSchema *field, bool has_clock);

#endif
