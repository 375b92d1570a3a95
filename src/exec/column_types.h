/* A table's columns, by name. Pure. */
#ifndef IL_EXEC_COLUMN_TYPES_H
#define IL_EXEC_COLUMN_TYPES_H

#include "engine/engine.h"
#include "sql/types.h"

/* In any letter case, though an exact match comes first. NULL when there is none. */
const il_column *il_column_find(il_columns columns, const char *name);
/* Adds the nearest name to an error about a missing column, or else the names that there are. */
il_status il_hint_columns(il_error *err, il_columns columns, const char *typed);

#endif
