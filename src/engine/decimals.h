/* Turns the text in which Postgres's driver hands over numerics into Arrow decimals. */
#ifndef IL_ENGINE_DECIMALS_H
#define IL_ENGINE_DECIMALS_H

#include "engine/backend.h"

enum { IL_MOST_DECIMAL_DIGITS = 38 };

/* Replaces the string array `column` in place. It never rounds: a value that does not fit fails. */
il_status il_decimals_from_text(struct ArrowArray *column, const il_column_export *export,
                                il_error *err);

#endif
