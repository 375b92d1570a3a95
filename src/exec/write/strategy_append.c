/* append: every row of the source is added. */
#include "exec/write/work.h"

static il_columns written_columns(const il_write *write) {
    il_columns columns = {0};
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        IL_PUSH(write->arena, columns, {column->name, column->type});
    }
    return columns;
}

static il_status apply(il_write *write, il_error *err) {
    write->changed = write->work->source_rows > 0;
    if (write->changed && write->is_retry)
        IL_TRY(il_rows_any_new(write, il_rows_incoming(write), written_columns(write),
                               IL_WRITE_SQL(write, "true"), &write->changed, err));
    if (!write->changed) return IL_OK;
    write->rows.inserted = write->work->source_rows;
    write->changed_rows = il_rows_widened(write, il_rows_incoming(write));
    return il_rows_insert(write, il_rows_incoming(write), err);
}

const il_strategy_unit il_append_unit = {.apply = apply};
