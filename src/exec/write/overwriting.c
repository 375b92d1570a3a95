#include "exec/write/overwriting.h"

#include "exec/nested.h"
#include "exec/write/work.h"

/* `value` with each part that has an equal twin replaced; adds to `doubts` when there is one.
 * Lists need no care, as DuckDB writes their rows anew. */
static const il_sql *unlike(const il_write *write, const il_sql *value, const char *type,
                            il_sql *doubts) {
    if (il_type_parse(&il_duckdb, type).family == IL_TYPE_FLOAT) {
        il_sql_append(doubts, " OR %Q = 0", value);
        return IL_WRITE_SQL(write, "CAST(1 AS %s)", type);
    }
    if (il_equal(type, "INTERVAL")) {
        il_sql_append(doubts, " OR %Q IS NOT NULL", value);
        return IL_WRITE_SQL(write, "%Q + INTERVAL 1 MICROSECOND", value);
    }
    const il_nested nested = il_nested_parse(write->arena, &il_duckdb, type);
    if (nested.kind != IL_NEST_STRUCT) return value;
    il_sql *fields = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < nested.parts.count; i++) {
        const il_column *field = &nested.parts.items[i];
        const il_sql *part = IL_WRITE_SQL(write, "struct_extract(%Q, %L)", value, field->name);
        il_sql_append(fields, "%s%L: %Q", i ? ", " : "", field->name,
                      unlike(write, part, field->type, doubts));
    }
    return IL_WRITE_SQL(write, "{%Q}", fields);
}

il_status il_clear_for_overwriting(il_write *write, const il_sql *rows, il_error *err) {
    if (!il_connection_engine(write->connection)->type->skips_equal_values) return IL_OK;
    il_sql *assignments = IL_WRITE_SQL(write, ""), *doubts = IL_WRITE_SQL(write, "false");
    il_sql *differ = IL_WRITE_SQL(write, "false");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (column->is_key || !column->value) continue;
        const size_t before = doubts->buf.length;
        const il_sql *next = IL_WRITE_SQL(write, "_s.%I", column->name);
        const il_sql *other = unlike(write, next, column->type, doubts);
        if (doubts->buf.length == before) continue;
        il_sql_append(assignments, "%s%I = %Q", assignments->buf.length ? ", " : "", column->name,
                      other);
        const il_sql *stored = IL_WRITE_SQL(write, "_t.%I", column->name);
        /* A NULL may hide a twin, and a struct may hold one beside a field that has changed. */
        if (il_type_parse(&il_duckdb, column->type).family != IL_TYPE_NESTED)
            il_sql_append(differ, " OR coalesce(%Q = %Q, true) AND", next, stored);
        else
            il_sql_append(differ, " OR");
        il_sql_append(differ, " (%Q IS DISTINCT FROM %Q)", il_phrase_comparable(next, column->type),
                      il_phrase_comparable(stored, column->type));
    }
    if (!assignments->buf.length) return IL_OK;
    const il_sql *doubted =
        IL_WRITE_SQL(write, "(SELECT * FROM (%Q) AS _s WHERE %Q)", rows, doubts);
    bool found = false;
    IL_TRY(il_any_row(write, doubted, &found, err));
    if (!found) return IL_OK;
    return il_executef(write->connection, err,
                       "UPDATE %T AS _t SET %Q FROM %Q AS _s WHERE %Q AND (%Q)", &write->target,
                       assignments, doubted, il_keys_match(write, "_s", "_t"), differ);
}
