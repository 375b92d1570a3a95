/* replace, for a table that stays in place: it is emptied and refilled. */
#include "exec/write/work.h"

static il_status apply(il_write *write, il_error *err) {
    const il_sql *every_row = IL_WRITE_SQL(write, "true");
    IL_TRY(il_rows_count(write, every_row, &write->rows.deleted, err));
    write->rows.inserted = write->work->source_rows;
    write->changed = write->rows.inserted || write->rows.deleted;
    return write->changed ? il_rows_overwrite(write, every_row, err) : IL_OK;
}

const il_strategy_unit il_replace_unit = {.apply = apply};
