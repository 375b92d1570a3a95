#include "exec/content.h"

#include "sql/phrases.h"

static const il_sql *content_digest(il_arena *arena, const il_sql *rows, il_columns columns,
                                    bool in_order) {
    const il_dialect *dialect = rows->dialect;
    const il_phrases *phrases = &dialect->phrases;
    il_sql *values = il_sql_format(arena, dialect, "0");
    if (in_order && phrases->position && columns.count) {
        rows =
            il_sql_format(arena, dialect, "SELECT *, %s AS _interlace_position FROM (%Q\n) AS _s",
                          phrases->position, rows);
        values = il_sql_format(arena, dialect, "_interlace_position");
    }
    for (size_t i = 0; i < columns.count; i++) {
        const il_column *column = &columns.items[i];
        const il_sql *value = il_phrase_column(arena, dialect, NULL, column->name);
        const il_sql *exact = il_phrase_comparable(value, column->type);
        /* An engine's hash passes over NULL, and over where one list ends and the next begins. */
        if (il_type_parse(dialect, column->type).family == IL_TYPE_NESTED)
            il_sql_append(values, ", %Q", il_phrase_text(value, column->type));
        il_sql_append(values, phrases->hash_skips_null ? ", %Q, %Q IS NULL" : ", %Q", exact, value);
    }
    return il_sql_format(arena, dialect,
                         "SELECT count(*) AS n, sum(%Q) AS digest FROM (%Q\n) AS _s",
                         il_sql_format(arena, dialect, phrases->row_hash, values), rows);
}

il_status il_same_content(il_connection *connection, il_arena *arena, const il_sql *one,
                          const il_sql *other, il_columns columns, bool in_order, bool *same,
                          il_error *err) {
    /* Numbering rows takes one thread, so the two scans are to run side by side. */
    const il_sql *both = il_sql_format(arena, one->dialect, "%Q UNION ALL %Q",
                                       content_digest(arena, one, columns, in_order),
                                       content_digest(arena, other, columns, in_order));
    il_rows digests = {0};
    IL_TRY(il_fetch(connection, arena, both, &digests, err));
    *same = il_equal(il_cell(&digests, 0, 0), il_cell(&digests, 1, 0)) &&
            il_equal(il_cell(&digests, 0, 1), il_cell(&digests, 1, 1));
    return IL_OK;
}
