/* append: every row of the source is added. */
#include "exec/write/work.h"

static il_status apply(il_write *write, il_error *err) {
    write->rows.inserted = write->work->source_rows;
    write->changed = write->rows.inserted > 0;
    return write->changed ? il_rows_insert(write, il_rows_incoming(write), err) : IL_OK;
}

const il_strategy_unit il_append_unit = {.apply = apply};
