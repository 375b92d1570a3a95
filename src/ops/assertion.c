#include "ops/assertion.h"

/* As they were written: escaping would hide a secret from the masking. */
static const char *listed(il_arena *arena, const il_value *values) {
    il_strings texts = {0};
    for (size_t i = 0; i < il_size(values); i++)
        IL_PUSH(arena, texts, il_text(il_at(values, i)) ? il_text(il_at(values, i)) : "NULL");
    return il_join(arena, texts, ", ");
}

static const char *bounds(il_arena *arena, const il_check *check) {
    const char *min = il_text(check->min), *max = il_text(check->max);
    if (min && max) return il_format(arena, "between %s and %s", min, max);
    return il_format(arena, min ? "at least %s" : "at most %s", min ? min : max);
}

static const char *claim(il_arena *arena, const il_check *check) {
    const char *columns = il_join(arena, check->columns, ", ");
    switch (check->type) {
    case IL_CHECK_NOT_NULL: return il_format(arena, "no row has NULL in %s", columns);
    case IL_CHECK_UNIQUE: return il_format(arena, "no two rows have the same %s", columns);
    case IL_CHECK_ACCEPTED_VALUES:
        return il_format(arena, "%s is one of: %s", columns, listed(arena, check->values));
    case IL_CHECK_RANGE: return il_format(arena, "%s is %s", columns, bounds(arena, check));
    case IL_CHECK_PATTERN: return il_format(arena, "%s matches %s", columns, check->regex);
    case IL_CHECK_FRESHNESS:
        return il_format(arena, "the latest %s is at most %s old", columns,
                         il_duration_format(arena, check->max_age));
    case IL_CHECK_ROW_COUNT:
        return il_format(arena, "the number of rows is %s", bounds(arena, check));
    case IL_CHECK_EXPRESSION:
        return il_format(arena, "each row satisfies %s", check->expression->buf.text);
    case IL_CHECK_RELATIONSHIPS:
        return il_format(arena, "each %s is found in %s%s%s", columns,
                         check->to ? check->to->name : il_table_label(arena, &check->to_table),
                         check->field ? "." : "", check->field ? check->field : "");
    case IL_CHECK_PYTHON: return "its Python function finds no fault";
    default:
        return il_format(arena, "this query gives no row: %s", check->query.parsed->text->buf.text);
    }
}

const char *il_check_assertion(il_arena *arena, const il_check *check) {
    il_buf text = il_buf_new(arena);
    il_buf_puts(&text, claim(arena, check));
    if (check->filter.parsed)
        il_buf_printf(&text, "\namong the rows of: %s", check->filter.parsed->text->buf.text);
    if (check->allowed_rows)
        il_buf_printf(&text, "\n%s may fail", il_counted(arena, check->allowed_rows, "row"));
    if (check->allowed_percent > 0)
        il_buf_printf(&text, "\n%g%% of the rows may fail", check->allowed_percent);
    return text.text;
}
