/* An engine's rows as a result. */
#ifndef IL_OPS_ROWS_H
#define IL_OPS_ROWS_H

#include "engine/engine.h"

/* A number or a boolean where `type` is one and JSON can spell the value; otherwise a string. */
il_value *il_typed_cell(il_arena *arena, const il_dialect *dialect, const char *type,
                        const char *text);

#endif
