/* merge: an upsert by key. Keys that the source lacks stay. */
#include "exec/write/work.h"

/* Each of these two sets `rows.inserted` and `changed`. */
static il_status count_by_tracing(il_write *write, const il_sql *rows, il_error *err) {
    il_table pairs;
    il_rows counts = {0};
    IL_TRY(il_trace_upsert(write, rows, il_values_differ(write), IL_WRITE_SQL(write, "true"),
                           &pairs, err));
    IL_TRY(il_fetch(
        write->connection, write->arena,
        IL_WRITE_SQL(write,
                     "SELECT count(*) - count(_interlace_found) AS fresh, count(*) AS n FROM %T",
                     &pairs),
        &counts, err));
    il_parse_int(il_cell(&counts, 0, 0), &write->rows.inserted);
    write->changed = !il_equal(il_cell(&counts, 0, 1), "0");
    return IL_OK;
}

static il_status count(il_write *write, const il_sql *rows, il_error *err) {
    const il_sql *match = il_keys_match(write, "_s", "_t");
    IL_TRY(il_fetch_int(write->connection,
                        IL_WRITE_SQL(write,
                                     "SELECT count(*) AS n FROM (%Q) AS _s"
                                     " WHERE EXISTS (SELECT 1 FROM %T AS _t WHERE %Q)",
                                     rows, &write->target, match),
                        &write->rows.updated, err));
    write->rows.inserted = write->work->source_rows - write->rows.updated;
    write->changed = write->rows.inserted > 0;
    if (!write->changed)
        IL_TRY(il_any_row(write,
                          IL_WRITE_SQL(write, "(%Q) AS _s JOIN %T AS _t ON %Q WHERE %Q", rows,
                                       &write->target, match, il_values_differ(write)),
                          &write->changed, err));
    return IL_OK;
}

static il_status apply_with_deletions(il_write *write, il_error *err) {
    il_difference difference = {
        .source = il_rows_incoming(write),
        .target = IL_WRITE_SQL(write, "SELECT * FROM %T", &write->target),
        .changed = il_values_differ(write),
    };
    IL_TRY(il_difference_find(write, &difference, err));
    return il_difference_apply(write, &difference, err);
}

static il_status apply(il_write *write, il_error *err) {
    if (write->work->deletions) return apply_with_deletions(write, err);
    if (!write->work->source_rows) return IL_OK;
    const il_sql *rows = il_rows_incoming(write);
    IL_TRY(write->traces_changes ? count_by_tracing(write, rows, err) : count(write, rows, err));
    write->rows.updated = write->work->source_rows - write->rows.inserted;
    write->touched = il_rows_upserted(write, rows);
    return write->rows.updated ? il_upsert(write, rows, "", err) : il_rows_insert(write, rows, err);
}

const il_strategy_unit il_merge_unit = {.apply = apply};
