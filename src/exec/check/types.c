/* Each type of check, put as SQL. A trial's `message` says what is wrong with one failure. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/yaml.h"
#include "exec/check/work.h"
#include "exec/python.h"

enum { VALUES_NAMED = 10 };

static const il_sql *column_at(const il_subject *subject, const il_trial *trial, size_t index) {
    return IL_SUBJECT_SQL(subject, "%I", trial->columns.items[index].name);
}

static il_strings names_of(const il_subject *subject, const il_trial *trial) {
    il_strings names = {0};
    for (size_t i = 0; i < trial->columns.count; i++)
        IL_PUSH(subject->arena, names, trial->columns.items[i].name);
    return names;
}

/* A row fails if any of the check's columns does. */
static void pose_per_column(const il_subject *subject, il_trial *trial, const char *fault,
                            void (*violation)(il_sql *, const il_check *, const il_column *)) {
    il_sql *any = IL_SUBJECT_SQL(subject, "");
    for (size_t i = 0; i < trial->columns.count; i++) {
        il_sql_append(any, i ? " OR (" : "(");
        violation(any, trial->check, &trial->columns.items[i]);
        il_sql_append(any, ")");
    }
    trial->violation = any;
    trial->on_touched = il_trial_may_narrow(subject, trial);
    trial->message = il_format(subject->arena, "where %s %s",
                               il_join(subject->arena, names_of(subject, trial), " or "), fault);
}

static void is_null(il_sql *out, const il_check *check, const il_column *column) {
    (void)check;
    il_sql_append(out, "%I IS NULL", column->name);
}

static il_status pose_not_null(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    pose_per_column(subject, trial, "is NULL", is_null);
    return IL_OK;
}

static bool is_number(const il_value *value) {
    return value && (value->kind == IL_INT || value->kind == IL_FLOAT);
}

/* A quoted literal takes the column's type. A float's 0.1 is not the decimal 0.1. */
static void append_value(il_sql *out, const il_value *value, const il_column *column, bool bare) {
    const il_type type = il_type_parse(out->dialect, column->type);
    const char *number = il_number_spelling(out->buf.arena, value->text);
    if (type.family == IL_TYPE_FLOAT)
        il_sql_append(out, "CAST(%L AS %s)", number ? number : value->text, column->type);
    else if (number && il_type_is_number(type))
        il_sql_append(out, "%s", number);
    else if (out->dialect->typing.literals_are_text && !il_type_is_text(type))
        il_sql_append(
            out, "%Q",
            il_phrase_parsed(il_sql_format(out->buf.arena, out->dialect, "%L", value->text),
                             column->type));
    else
        il_sql_append(out, bare && is_number(value) ? "%s" : "%L", value->text);
}

static void is_unaccepted(il_sql *out, const il_check *check, const il_column *column) {
    il_type type = il_type_parse(out->dialect, column->type);
    const il_sql *value = il_phrase_column(out->buf.arena, out->dialect, NULL, column->name);
    il_sql *list = il_sql_new(out->buf.arena, out->dialect);
    for (size_t i = 0; i < il_size(check->values); i++) {
        const il_value *accepted = il_at(check->values, i);
        if (!il_text(accepted)) continue; /* NULL always passes */
        if (list->buf.length) il_sql_append(list, ", ");
        append_value(list, accepted, column, il_type_is_number(type));
    }
    if (!list->buf.length)
        il_sql_append(out, "%Q IS NOT NULL", value);
    else
        il_sql_append(out, "%Q NOT IN (%Q)",
                      il_type_is_text(type) ? il_phrase_text(value, column->type) : value, list);
}

static il_status pose_accepted_values(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    il_strings named = {0};
    for (size_t i = 0; i < il_size(trial->check->values) && i <= VALUES_NAMED; i++) {
        const char *text = i < VALUES_NAMED ? il_text(il_at(trial->check->values, i)) : "...";
        if (text) IL_PUSH(subject->arena, named, text);
    }
    pose_per_column(
        subject, trial,
        il_format(subject->arena, "is not one of %s", il_join(subject->arena, named, ", ")),
        is_unaccepted);
    return IL_OK;
}

/* Text is read as a number for a numeric bound: a CSV file without rows has only text columns. */
static void append_bound(il_sql *out, const char *beyond, const il_value *bound,
                         const il_column *column) {
    if (is_number(bound) && il_type_parse(out->dialect, column->type).family == IL_TYPE_TEXT)
        il_sql_append(out, "CAST(%I AS %s) %s ", column->name, out->dialect->phrases.double_type,
                      beyond);
    else
        il_sql_append(out, "%I %s ", column->name, beyond);
    append_value(out, bound, column, true);
}

static void is_out_of_range(il_sql *out, const il_check *check, const il_column *column) {
    if (check->min) append_bound(out, "<", check->min, column);
    if (check->min && check->max) il_sql_append(out, " OR ");
    if (check->max) append_bound(out, ">", check->max, column);
    /* NaN is above every number, or compares with none, so a bound may not find it. */
    const il_type type = il_type_parse(out->dialect, column->type);
    const bool may_be_nan =
        type.family == IL_TYPE_FLOAT ||
        (type.family == IL_TYPE_DECIMAL && out->dialect->typing.decimals_hold_nan);
    const char *double_type = out->dialect->phrases.double_type;
    if (may_be_nan)
        il_sql_append(out, " OR %I IS NOT DISTINCT FROM CAST('NaN' AS %s)", column->name,
                      column->type);
    else if (type.family == IL_TYPE_TEXT && is_number(check->min ? check->min : check->max))
        il_sql_append(out, " OR CAST(%I AS %s) IS NOT DISTINCT FROM CAST('NaN' AS %s)",
                      column->name, double_type, double_type);
}

static const char *bounds_broken(il_arena *arena, const il_check *check) {
    if (!check->max) return il_format(arena, "is below %s", il_text(check->min));
    if (!check->min) return il_format(arena, "is above %s", il_text(check->max));
    return il_format(arena, "is not between %s and %s", il_text(check->min), il_text(check->max));
}

static il_status pose_range(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    pose_per_column(subject, trial, bounds_broken(subject->arena, trial->check), is_out_of_range);
    return IL_OK;
}

static void is_unmatched(il_sql *out, const il_check *check, const il_column *column) {
    const il_sql *value = il_phrase_column(out->buf.arena, out->dialect, NULL, column->name);
    il_sql_append(out, "NOT ");
    il_sql_append(out, out->dialect->phrases.matches, il_phrase_text(value, column->type),
                  check->regex);
}

static il_status pose_pattern(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    pose_per_column(subject, trial,
                    il_format(subject->arena, "does not match %s", trial->check->regex),
                    is_unmatched);
    return IL_OK;
}

/* With now() or another table in it, an old row can come to fail. */
static bool depends_on_row_alone(const il_subject *subject, const il_sql *expression) {
    il_query *query = NULL;
    il_error ignored = {0}; /* the engine will say what is wrong */
    il_status status = il_query_parse(
        subject->arena, IL_SUBJECT_SQL(subject, "SELECT %Q", expression), &query, &ignored);
    il_error_clear(&ignored);
    return status == IL_OK && !query->unobservable && !query->references.count &&
           !query->files.count;
}

static il_status pose_expression(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    const il_sql *expression = trial->check->expression;
    trial->violation = IL_SUBJECT_SQL(subject, "NOT (%Q\n)", expression);
    trial->on_touched =
        il_trial_may_narrow(subject, trial) && depends_on_row_alone(subject, expression);
    trial->message = il_format(subject->arena, "where %s is false", expression->buf.text);
    return IL_OK;
}

static il_status pose_row_count(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    trial->measure = IL_SUBJECT_SQL(subject, "count(*)");
    return IL_OK;
}

static double number_of(const il_value *value) { return strtod(value->text, NULL); }

static void judge_row_count(const il_subject *subject, il_trial *trial, const char *measured) {
    const il_check *check = trial->check;
    double count = strtod(measured, NULL);
    trial->failures = (check->min && count < number_of(check->min)) ||
                      (check->max && count > number_of(check->max));
    trial->message = il_format(subject->arena, "the row count, %s, %s", measured,
                               bounds_broken(subject->arena, check));
}

static il_status pose_freshness(const il_subject *subject, il_trial *trial, il_error *err) {
    const il_column *column = &trial->columns.items[0];
    il_type type = il_type_parse(subject->dialect, column->type);
    if (!il_type_is_time(type) && type.family != IL_TYPE_TEXT)
        return il_fail(err, IL_EDEFINITION, "column \"%s\" is %s, not a date or a timestamp",
                       column->name, column->type);
    trial->measure = IL_SUBJECT_SQL(
        subject, "max(%Q)", il_phrase_microseconds(column_at(subject, trial, 0), column->type));
    return IL_OK;
}

static void judge_freshness(const il_subject *subject, il_trial *trial, const char *measured) {
    const char *name = trial->columns.items[0].name;
    int64_t newest = 0, oldest_allowed = il_now() - trial->check->max_age;
    bool any = measured && il_parse_int(measured, &newest);
    trial->failures = !any || newest < oldest_allowed;
    trial->message =
        any ? il_format(subject->arena, "the newest %s is %s, and max_age asks for %s or later",
                        name, il_time_format(subject->arena, newest),
                        il_time_format(subject->arena, oldest_allowed / IL_SECOND * IL_SECOND))
            : il_format(subject->arena, "no row has a value in %s", name);
}

/* History repeats every key by design, so there it is the current versions that must differ. */
static bool judges_current_versions(const il_subject *subject, il_strings names) {
    return subject->checking->model->strategy == IL_SCD &&
           il_column_find(subject->columns, "_valid_to") &&
           !il_strings_have(names, "_valid_from") && !il_strings_have(names, "_valid_to");
}

static il_status pose_unique(const il_subject *subject, il_trial *trial, il_error *err) {
    (void)err;
    il_strings names = names_of(subject, trial);
    il_sql *query =
        IL_SUBJECT_SQL(subject, "SELECT %C, count(*) AS %I FROM (%Q\n) AS _t WHERE true", names,
                       "(rows)", subject->query);
    if (names.count == 1) il_sql_append(query, " AND %C IS NOT NULL", names);
    if (judges_current_versions(subject, names)) il_sql_append(query, " AND _valid_to IS NULL");
    if (il_trial_may_narrow(subject, trial)) {
        /* A new duplicate has the value of a touched row. */
        il_sql_append(query, " AND EXISTS (SELECT 1 FROM (%Q) AS _s WHERE true",
                      subject->checking->touched);
        for (size_t i = 0; i < names.count; i++) {
            const il_sql *touched = IL_SUBJECT_SQL(subject, "_s.%I", names.items[i]),
                         *any = IL_SUBJECT_SQL(subject, "_t.%I", names.items[i]);
            if (names.count == 1)
                il_sql_append(query, " AND %Q = %Q", touched, any);
            else
                il_sql_append(query, " AND %Q",
                              il_phrase_same(touched, any, trial->columns.items[i].type));
        }
        il_sql_append(query, ")");
    }
    il_sql_append(query, " GROUP BY %C HAVING count(*) > 1", names);
    trial->offenders = query;
    trial->message = il_format(subject->arena, "of %s in more than one row",
                               il_join(subject->arena, names, ", "));
    return IL_OK;
}

static il_status pose_relationships(const il_subject *subject, il_trial *trial, il_error *err) {
    const il_check *check = trial->check;
    il_sql *parent = NULL;
    if (check->to)
        IL_TRY(il_compile_read(subject->checking->compiler, check->to, &parent, err));
    else
        parent = IL_SUBJECT_SQL(subject, "SELECT * FROM %T", &check->to_table);
    const char *to = check->to ? check->to->name : il_table_label(subject->arena, &check->to_table);
    il_columns columns = {0};
    IL_TRY(il_describe(subject->checking->connection, subject->arena, parent, &columns, err));
    const il_column *field = il_column_find(columns, check->field);
    if (!field) {
        il_error_set(err, IL_EDEFINITION, check->location, "\"%s\" has no column \"%s\"", to,
                     check->field);
        return il_hint_columns(err, columns, check->field);
    }
    const char *name = trial->columns.items[0].name;
    trial->offenders =
        IL_SUBJECT_SQL(subject,
                       "SELECT * FROM (%Q\n) AS _child WHERE _child.%I IS NOT NULL AND NOT EXISTS"
                       " (SELECT 1 FROM (%Q\n) AS _parent WHERE _parent.%I = _child.%I)",
                       subject->query, name, parent, field->name, name);
    trial->message = il_format(subject->arena, "where %s is not in %s.%s", name, to, field->name);
    return IL_OK;
}

static il_status pose_sql(const il_subject *subject, il_trial *trial, il_error *err) {
    il_sql *query = NULL;
    IL_TRY(il_compile_query(subject->checking->compiler, &trial->check->query, &query, err));
    trial->offenders = query;
    trial->message = "returned by the check's query";
    return IL_OK;
}

static il_status call_function(const il_subject *subject, il_trial *trial, il_error *err) {
    const il_checking *checking = subject->checking;
    struct ArrowArrayStream rows = {0};
    il_read_on(checking->connection, subject->query, &rows);
    IL_TRY(il_python_check(checking->compiler->host, subject->arena, checking->cancel, trial->check,
                           &rows, &trial->failures, &trial->sample, err));
    trial->judged = true;
    trial->message = il_format(subject->arena, "the function reported %s",
                               il_counted(subject->arena, trial->failures, "failure"));
    return IL_OK;
}

static const il_check_unit units[] = {
    [IL_CHECK_NOT_NULL] = {pose_not_null},
    [IL_CHECK_UNIQUE] = {pose_unique},
    [IL_CHECK_ACCEPTED_VALUES] = {pose_accepted_values},
    [IL_CHECK_RANGE] = {pose_range},
    [IL_CHECK_PATTERN] = {pose_pattern},
    [IL_CHECK_FRESHNESS] = {pose_freshness, judge_freshness},
    [IL_CHECK_ROW_COUNT] = {pose_row_count, judge_row_count},
    [IL_CHECK_EXPRESSION] = {pose_expression},
    [IL_CHECK_RELATIONSHIPS] = {pose_relationships},
    [IL_CHECK_SQL] = {pose_sql},
    [IL_CHECK_PYTHON] = {call_function},
    [IL_CHECK_MACRO] = {pose_sql},
};

const il_check_unit *il_check_unit_of(il_check_type type) { return &units[type]; }
