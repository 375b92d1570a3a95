/* Gives a write the rows of a SQL model or a seed. */
#ifndef IL_EXEC_COMPILED_H
#define IL_EXEC_COMPILED_H

#include "exec/write.h"
#include "project/compile.h"

/* il_write_prepare with the model's own query; if `empty`, with its columns but none of its rows.
 */
il_status il_write_prepare_compiled(il_write *write, const il_compiler *compiler,
                                    const il_cancel *cancel, bool empty, il_error *err);

#endif
