/* Settles a column whose type has changed, so that no value on either side is altered. */
#include "exec/write/work.h"

/* One side of the column. */
typedef struct side {
    const il_sql *from;
    il_column column;
} side;

static il_status any_row(il_write *write, const side *rows, const il_sql *condition, bool *found,
                         il_error *err) {
    return il_any_row(write, IL_WRITE_SQL(write, "%Q AS _s WHERE %Q", rows->from, condition), found,
                      err);
}

static il_status has_values(il_write *write, const side *rows, bool *found, il_error *err) {
    return any_row(write, rows, IL_WRITE_SQL(write, "%I IS NOT NULL", rows->column.name), found,
                   err);
}

/* For a question to which the engine's refusal is the answer "no". */
static il_status unless_refused(il_status status, il_error *err) {
    if (status != IL_EENGINE) return status;
    il_error_clear(err);
    return IL_OK;
}

/* Whether every value comes back unchanged from `type`. */
static il_status values_fit(il_write *write, const side *rows, const char *type, bool *fit,
                            il_error *err) {
    const il_column *column = &rows->column;
    *fit = il_equal(type, column->type);
    if (*fit) return IL_OK;
    const il_sql *there_and_back =
        IL_WRITE_SQL(write, "CAST(CAST(%I AS %s) AS %s)", column->name, type, column->type);
    const il_sql *altered = IL_WRITE_SQL(
        write, "%Q IS DISTINCT FROM %Q", il_phrase_comparable(there_and_back, column->type),
        il_phrase_comparable(IL_WRITE_SQL(write, "%I", column->name), column->type));
    bool found = true;
    IL_TRY(unless_refused(any_row(write, rows, altered, &found, err), err));
    *fit = !found;
    return IL_OK;
}

/* The engine knows how lists and structs combine, but not whether that loses anything. */
static il_status widen_nested(il_write *write, const side *source, const side *target,
                              const char **wide, il_error *err) {
    il_columns common = {0};
    const il_sql *both =
        IL_WRITE_SQL(write, "SELECT CAST(NULL AS %s) AS c UNION ALL SELECT CAST(NULL AS %s)",
                     target->column.type, source->column.type);
    IL_TRY(unless_refused(il_describe(write->connection, write->arena, both, &common, err), err));
    if (!common.count) return IL_OK;
    bool fit = false;
    IL_TRY(values_fit(write, source, common.items[0].type, &fit, err));
    if (fit) IL_TRY(values_fit(write, target, common.items[0].type, &fit, err));
    if (fit) *wide = common.items[0].type;
    return IL_OK;
}

static bool are_akin(il_type left, il_type right) {
    return (il_type_is_number(left) && il_type_is_number(right)) ||
           (il_type_is_time(left) && il_type_is_time(right)) ||
           (il_type_is_text(left) && il_type_is_text(right)) ||
           (left.family == IL_TYPE_NESTED && right.family == IL_TYPE_NESTED);
}

static il_status refuse(il_write *write, const side *source, const side *target, il_error *err) {
    il_error_set(err, IL_EDATA, write->model->location,
                 "column \"%s\" is %s in the table, and the model now gives %s, which does not fit "
                 "without loss",
                 target->column.name, target->column.type, source->column.type);
    return il_hint(err, "cast it to %s in the model, or %s", target->column.type,
                   write->model->materialise == IL_TABLE
                       ? "alter the target table yourself"
                       : "rebuild the table with --full-refresh, which discards its history");
}

/* The column's type from now on. Both sides have values. */
static il_status choose_type(il_write *write, const side *source, const side *target,
                             bool may_retype, const char **type, il_error *err) {
    const il_dialect *dialect = write->work->dialect;
    const char *kept = target->column.type;
    il_type target_type = il_type_parse(dialect, kept);
    il_type source_type = il_type_parse(dialect, source->column.type);
    bool akin = are_akin(target_type, source_type);
    *type = il_type_widen(write->arena, dialect, kept, source->column.type);
    if (akin && may_retype && target_type.family == IL_TYPE_NESTED)
        IL_TRY(widen_nested(write, source, target, type, err));
    if (*type && (may_retype || *type == kept)) return IL_OK;
    /* Whole numbers in a batch for a column of fractions, say. */
    bool fit = false;
    if (akin) IL_TRY(values_fit(write, source, kept, &fit, err));
    *type = kept;
    if (fit) return IL_OK;
    /* The first fraction in a column of whole numbers, all of which a double can hold. */
    if (may_retype && target_type.family == IL_TYPE_INTEGER &&
        source_type.family == IL_TYPE_FLOAT) {
        *type = write->work->phrases->double_type;
        IL_TRY(values_fit(write, target, *type, &fit, err));
    }
    return fit ? IL_OK : refuse(write, source, target, err);
}

il_status il_column_reconcile(il_write *write, const il_column *source, il_written *column,
                              il_error *err) {
    const side from = {write->work->source, *source};
    const side to = {IL_WRITE_SQL(write, "%T", &write->target), {column->name, column->type}};
    bool source_has_values = false, target_has_values = true;
    IL_TRY(has_values(write, &from, &source_has_values, err));
    if (!source_has_values) {
        column->value = IL_WRITE_SQL(write, "CAST(NULL AS %s)", column->type);
        return IL_OK;
    }
    bool may_retype = write->model->materialise != IL_TABLE;
    if (may_retype) IL_TRY(has_values(write, &to, &target_has_values, err));
    const char *type = source->type;
    if (target_has_values) IL_TRY(choose_type(write, &from, &to, may_retype, &type, err));
    if (!il_equal(type, column->type))
        IL_PUSH(write->arena, write->work->retyped, {column->name, type});
    column->type = type;
    column->value = IL_WRITE_SQL(write, "CAST(%I AS %s)", source->name, type);
    return IL_OK;
}
