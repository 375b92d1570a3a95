/* Settles a column whose type has changed, so that no value on either side is altered. */
#include <assert.h>

#include "exec/nested.h"
#include "exec/write/work.h"

typedef il_values side; /* of the column, or of a part of it */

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
                   write->model->materialise == IL_MATERIALISE_TABLE
                       ? "alter the target table yourself"
                       : "rebuild the table with --full-refresh, which discards its history");
}

typedef struct settling {
    il_write *write;
    bool may_retype;
    bool joins_codes; /* whole numbers go into text */
} settling;

static const il_sql *bare_digits(const il_write *write, const side *rows) {
    const il_sql *value = IL_WRITE_SQL(write, "%I", rows->column.name);
    return IL_WRITE_SQL(write, "regexp_replace(trim(%Q), '^[+0]+', '')",
                        il_phrase_text(value, rows->column.type));
}

/* Whether whole numbers can join text. A 7 cannot stand beside "007", which it may have been. */
static il_status codes_fit(il_write *write, const side *source, const side *target, bool *fit,
                           il_error *err) {
    il_sql *is_twin = IL_WRITE_SQL(write, "");
    il_sql_append(is_twin, write->work->phrases->matches,
                  IL_WRITE_SQL(write, "%I", target->column.name), "^[+ 0]+[0-9]+ *$");
    il_sql_append(is_twin, " AND %Q IN (SELECT %Q FROM %Q AS _s)", bare_digits(write, target),
                  bare_digits(write, source), source->from);
    bool found = false;
    IL_TRY(any_row(write, target, is_twin, &found, err));
    *fit = !found;
    return IL_OK;
}

/* Both sides have values. NULL if no type holds them all. */
static il_status choose_type(settling *job, const side *source, const side *target,
                             const char **type, il_error *err) {
    il_write *write = job->write;
    const il_dialect *dialect = write->work->dialect;
    const char *kept = target->column.type;
    il_type target_type = il_type_parse(dialect, kept);
    il_type source_type = il_type_parse(dialect, source->column.type);
    bool akin = are_akin(target_type, source_type);
    *type = il_type_widen(write->arena, dialect, kept, source->column.type);
    if (akin && job->may_retype && target_type.family == IL_TYPE_NESTED)
        IL_TRY(widen_nested(write, source, target, type, err));
    if (*type && (job->may_retype || *type == kept)) return IL_OK;
    /* Whole numbers in a batch for a column of fractions, say. */
    bool fit = false;
    if (akin) IL_TRY(values_fit(write, source, kept, &fit, err));
    /* Not fractions or dates, whose spelling a reader does not keep: 1.10 arrives as 1.1. */
    if (target_type.family == IL_TYPE_TEXT && source_type.family == IL_TYPE_INTEGER) {
        IL_TRY(values_fit(write, source, kept, &fit, err));
        if (fit) IL_TRY(codes_fit(write, source, target, &fit, err));
        job->joins_codes |= fit;
    }
    *type = kept;
    /* The first fraction in a column of whole numbers, all of which a double can hold. */
    if (!fit && job->may_retype && target_type.family == IL_TYPE_INTEGER &&
        source_type.family == IL_TYPE_FLOAT) {
        *type = write->work->phrases->double_type;
        IL_TRY(values_fit(write, target, *type, &fit, err));
    }
    if (!fit) *type = NULL;
    return IL_OK;
}

static il_status settle(settling *job, const side *source, const side *target, const char **type,
                        il_error *err);

/* Part by part, since a list that has only been empty says nothing of its elements' type. */
static il_status settle_parts(settling *job, const side *source, const il_nested *met,
                              const side *target, const il_nested *kept, const char **type,
                              il_error *err) {
    il_arena *arena = job->write->arena;
    il_nested both = *kept;
    both.parts = (il_columns){0};
    for (size_t i = 0; i < kept->parts.count; i++) IL_PUSH(arena, both.parts, kept->parts.items[i]);
    bool is_changed = false;
    *type = NULL;
    for (size_t i = 0; i < met->parts.count; i++) {
        const il_column *part = &met->parts.items[i];
        const il_column *old =
            part->name ? il_column_find(kept->parts, part->name) : &kept->parts.items[i];
        if (!old) {
            IL_PUSH(arena, both.parts, *part);
            is_changed = true;
            continue;
        }
        const size_t at = (size_t)(old - kept->parts.items);
        const side from = il_values_of_part(source, met, i),
                   to = il_values_of_part(target, kept, at);
        const char *settled = NULL;
        IL_TRY(settle(job, &from, &to, &settled, err));
        if (!settled) return IL_OK;
        assert(at < both.parts.count);
        both.parts.items[at].type = settled;
        is_changed |= !il_equal(settled, old->type);
    }
    if (!is_changed)
        *type = target->column.type;
    else if (job->may_retype)
        *type = il_nested_spell(arena, &both);
    return IL_OK;
}

/* The type from now on, or NULL if none holds the values of both sides. */
static il_status settle(settling *job, const side *source, const side *target, const char **type,
                        il_error *err) {
    il_write *write = job->write;
    *type = target->column.type;
    if (il_equal(*type, source->column.type)) return IL_OK;
    bool found = false;
    IL_TRY(has_values(write, source, &found, err));
    if (!found) return IL_OK;
    if (job->may_retype) IL_TRY(has_values(write, target, &found, err));
    *type = found ? NULL : source->column.type;
    if (!found) return IL_OK;
    const il_nested met = il_nested_parse(write->arena, write->work->dialect, source->column.type);
    const il_nested kept = il_nested_parse(write->arena, write->work->dialect, target->column.type);
    if (kept.parts.items && met.kind != IL_NEST_UNION && met.kind == kept.kind &&
        il_equal(met.length, kept.length))
        IL_TRY(settle_parts(job, source, &met, target, &kept, type, err));
    return *type ? IL_OK : choose_type(job, source, target, type, err);
}

static void warn_of_codes(const il_write *write, const il_column *source) {
    const il_warning warning = {
        il_format(
            write->arena,
            "column \"%s\" is text in the table, and this batch's numbers are stored as text; "
            "they have no leading zeros",
            source->name),
        "have the model read it as text, as in read_csv(..., types = {'code': 'VARCHAR'})",
        write->model->location};
    il_emit(write->events, il_warning_to_value(write->arena, &warning));
}

il_status il_column_reconcile(il_write *write, const il_column *source, il_written *column,
                              il_error *err) {
    const side from = {write->work->source, *source};
    const side to = {IL_WRITE_SQL(write, "%T", &write->target), {column->name, column->type}};
    bool source_has_values = false;
    IL_TRY(has_values(write, &from, &source_has_values, err));
    if (!source_has_values) {
        column->value = IL_WRITE_SQL(write, "CAST(NULL AS %s)", column->type);
        return IL_OK;
    }
    settling job = {write, write->model->materialise != IL_MATERIALISE_TABLE};
    const char *type = NULL;
    IL_TRY(settle(&job, &from, &to, &type, err));
    if (!type) return refuse(write, &from, &to, err);
    if (job.joins_codes) warn_of_codes(write, source);
    if (!il_equal(type, column->type))
        IL_PUSH(write->arena, write->work->retyped, {column->name, type});
    column->type = type;
    column->value = IL_WRITE_SQL(write, "CAST(%I AS %s)", source->name, type);
    return IL_OK;
}
