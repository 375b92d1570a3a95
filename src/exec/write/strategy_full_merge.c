/* full_merge: the table becomes the source, by the fewest inserts, updates and deletes. */
#include "exec/write/work.h"

static il_status apply(il_write *write, il_error *err) {
    il_difference difference = {
        .source = il_rows_incoming(write),
        .target = IL_WRITE_SQL(write, "SELECT * FROM %T", &write->target),
        .changed = il_values_differ(write),
        .finds_vanished = il_write_is_whole(write),
    };
    IL_TRY(il_difference_find(write, &difference, err));
    return il_difference_apply(write, &difference, err);
}

const il_strategy_unit il_full_merge_unit = {.apply = apply};
