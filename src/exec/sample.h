/* A few rows that show a fault, as {columns: [names], rows: [[cells]]}. */
#ifndef IL_EXEC_SAMPLE_H
#define IL_EXEC_SAMPLE_H

#include "engine/engine.h"

/* `query` has no LIMIT of its own. */
il_status il_sample_fetch(il_connection *connection, il_arena *arena, const il_sql *query,
                          il_value **sample, il_error *err);
/* An aligned table. Of many columns it shows the first ones, and those in `important`. */
const char *il_sample_text(il_arena *arena, const il_value *sample, il_strings important);

#endif
