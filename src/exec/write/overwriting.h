/* DuckDB's UPDATE skips a value that equals the stored one, so 30 days would stay where 1 month is
 * written, and -0.0 where 0.0 is. */
#ifndef IL_EXEC_WRITE_OVERWRITING_H
#define IL_EXEC_WRITE_OVERWRITING_H

#include "exec/write.h"

/* Gives such values of the target another value, before the query `rows` is upserted by key. */
il_status il_clear_for_overwriting(il_write *write, const il_sql *rows, il_error *err);

#endif
