#include "ops/assertion.h"

#include "base/hash.h"
#include "exec/checks.h"
#include "project/definition.h"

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

/* A model's Python checks are its last ones, in their definition's order. */
static const char *code_digest(const il_model *model, const il_check *check) {
    const size_t from_end = model->checks.count - (size_t)(check - model->checks.items);
    const il_definition *definition = model->definition;
    return il_get_string(
        definition->python_checks.items[definition->python_checks.count - from_end],
        "source_digest");
}

static const char *digest(il_arena *arena, const il_model *model, const il_check *check) {
    const bool is_query = check->type == IL_CHECK_SQL || check->type == IL_CHECK_MACRO ||
                          check->type == IL_CHECK_EXPRESSION;
    il_hash hash = il_hash_new();
    il_hash_field(&hash, il_severity_name(check->severity));
    il_hash_field(&hash, is_query ? check->query.parsed->token_digest : claim(arena, check));
    il_hash_field(&hash, check->filter.parsed ? check->filter.parsed->token_digest : NULL);
    il_hash_field(&hash, check->type == IL_CHECK_PYTHON ? code_digest(model, check) : NULL);
    il_hash_field(&hash, il_format(arena, "%g", check->allowed_percent));
    il_hash_number(&hash, check->allowed_rows);
    return il_hash_finish(&hash, arena);
}

const char *il_contract_assertion(il_arena *arena, const il_model *model) {
    il_strings columns = {0};
    for (size_t i = 0; i < model->columns.count; i++) {
        const il_column_contract *column = &model->columns.items[i];
        IL_PUSH(arena, columns,
                column->type ? il_format(arena, "%s %s", column->name, column->type)
                             : column->name);
    }
    return il_format(arena, "it has the columns %s", il_join(arena, columns, ", "));
}

const char *il_check_digest(il_arena *arena, const il_model *model, const char *name) {
    for (size_t i = 0; model && i < model->checks.count; i++)
        if (il_equal(model->checks.items[i].name, name))
            return digest(arena, model, &model->checks.items[i]);
    if (!model || !model->columns.count || !il_equal(name, IL_CONTRACT_CHECK)) return NULL;
    return il_digest(arena, il_contract_assertion(arena, model));
}
