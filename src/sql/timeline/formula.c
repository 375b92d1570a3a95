#include "sql/timeline/formula.h"

static const char *const rounding[] = {"date_trunc", "datetrunc", "time_bucket", NULL};
static const char *const converting[] = {"date", "to_date", "last_day", NULL};
static const char *const time_types[] = {"date", "datetime", "timestamp", "timestamptz", NULL};
static const char *const also_strict[] = {
    "cast",         "date_add", "date_bin", "day",       "epoch_ms", "from_unixtime",
    "make_date",    "month",    "strptime", "timezone",  "trunc",    "make_timestamp",
    "to_timestamp", "try_cast", "year",     "date_part", "extract",  NULL};

il_piece il_piece_column(const char *name, const il_from *owner) {
    return (il_piece){name, IL_TOKEN_QUOTED, .role = IL_ROLE_COLUMN, .owner = owner};
}

il_formula il_formula_of(il_arena *arena, il_piece piece) {
    il_formula formula = {0};
    IL_PUSH(arena, formula, piece);
    return formula;
}

static il_formula slice(il_formula formula, size_t start, size_t end) {
    return (il_formula){formula.items + start, end - start, end - start};
}

/* The piece after this one, or after the brackets that it opens. */
static size_t skip(il_formula formula, size_t at) {
    size_t depth = 0;
    do {
        depth += formula.items[at].kind == IL_TOKEN_OPEN;
        depth -= depth && formula.items[at].kind == IL_TOKEN_CLOSE;
    } while (++at < formula.count && depth);
    return at;
}

static bool is_mark(const il_piece *piece, const char *text) {
    return !il_is_column(piece) && il_equal(piece->text, text);
}

il_formula il_formula_bare(il_formula formula) {
    while (formula.count > 2 && is_mark(formula.items, "(") && skip(formula, 0) == formula.count)
        formula = slice(formula, 1, formula.count - 1);
    return formula;
}

void il_formula_embed(il_arena *arena, il_formula *formula, il_formula part) {
    part = il_formula_bare(part);
    if (part.count > 1) IL_PUSH(arena, *formula, {"(", IL_TOKEN_OPEN});
    for (size_t i = 0; i < part.count; i++) IL_PUSH(arena, *formula, part.items[i]);
    if (part.count > 1) IL_PUSH(arena, *formula, {")", IL_TOKEN_CLOSE});
}

static bool same_piece(const il_piece *left, const il_piece *right) {
    if (il_is_column(left) != il_is_column(right)) return false;
    if (!il_is_column(left)) return il_equal(left->text, right->text);
    return left->owner == right->owner && left->position == right->position &&
           il_equal_nocase(left->text, right->text);
}

il_formula il_formula_columns(il_arena *arena, il_formula formula, const il_from *owner) {
    il_formula columns = {0};
    for (const il_piece *piece = formula.items; piece < formula.items + formula.count; piece++) {
        bool wanted = il_is_column(piece) && (!owner || piece->owner == owner);
        for (size_t i = 0; wanted && i < columns.count; i++)
            wanted = !same_piece(&columns.items[i], piece);
        if (wanted) IL_PUSH(arena, columns, *piece);
    }
    return columns;
}

static bool has_at(il_formula formula, size_t at, il_formula part) {
    if (at + part.count > formula.count) return false;
    for (size_t i = 0; i < part.count; i++)
        if (!same_piece(&formula.items[at + i], &part.items[i])) return false;
    return true;
}

bool il_formula_equal(il_formula left, il_formula right) {
    left = il_formula_bare(left);
    right = il_formula_bare(right);
    return left.count == right.count && has_at(left, 0, right);
}

static bool is_call(il_formula formula) {
    return formula.count > 2 && formula.items[0].role == IL_ROLE_FUNCTION &&
           skip(formula, 1) == formula.count;
}

/* `a + b` is no operand of `a + b * 2`. */
static bool is_operand(il_formula formula, size_t at, il_formula part) {
    if (!has_at(formula, at, part)) return false;
    const il_piece *before = at ? &formula.items[at - 1] : NULL;
    const il_piece *after =
        at + part.count < formula.count ? &formula.items[at + part.count] : NULL;
    if (part.count == 1 || is_call(part)) return !before || before->kind != IL_TOKEN_DOT;
    return (!before || before->kind == IL_TOKEN_OPEN || before->kind == IL_TOKEN_COMMA) &&
           (!after || after->kind == IL_TOKEN_CLOSE || after->kind == IL_TOKEN_COMMA ||
            after->keyword == IL_KW_AS);
}

bool il_formula_replace(il_arena *arena, il_formula *formula, il_formula from, il_formula to) {
    from = il_formula_bare(from);
    il_formula result = {0};
    size_t copied = 0;
    for (size_t at = 0; from.count && at < formula->count; at++) {
        if (!is_operand(*formula, at, from)) continue;
        for (; copied < at; copied++) IL_PUSH(arena, result, formula->items[copied]);
        il_formula_embed(arena, &result, to);
        copied = at + from.count;
        at = copied - 1;
    }
    if (!copied) return false;
    for (; copied < formula->count; copied++) IL_PUSH(arena, result, formula->items[copied]);
    *formula = result;
    return true;
}

static bool is_interval_word(const il_piece *piece) {
    return piece->role == IL_ROLE_KEYWORD &&
           (piece->keyword == IL_KW_INTERVAL || il_keyword_has(piece->keyword, IL_UNIT));
}

static bool keeps_null(const il_piece *piece) {
    static const char *const words[] = {"as", "at", "time", "zone", "from", NULL};
    static const char *const marks[] = {"(", "+", "-", "*", "/", "::", "->>", NULL};
    if (piece->role == IL_ROLE_FUNCTION)
        return il_is_one_of(piece->text, rounding) || il_is_one_of(piece->text, converting) ||
               il_is_one_of(piece->text, also_strict);
    if (piece->role == IL_ROLE_KEYWORD)
        return is_interval_word(piece) || il_is_one_of(piece->text, words);
    return (piece->kind != IL_TOKEN_OPERATOR && piece->kind != IL_TOKEN_OPEN) ||
           il_is_one_of(piece->text, marks);
}

bool il_formula_is_strict(il_formula formula) {
    for (size_t i = 0; i < formula.count; i++)
        if (!keeps_null(&formula.items[i])) return false;
    return true;
}

/* Where an unsigned number or interval starts that ends the formula; its count if there is none. */
static size_t final_literal(il_formula formula) {
    size_t at = formula.count;
    for (; at; at--) {
        const il_piece *piece = &formula.items[at - 1];
        const bool is_length = piece->kind == IL_TOKEN_STRING && !il_starts_with(piece->text, "'-");
        if (piece->kind != IL_TOKEN_NUMBER && !is_length && !is_interval_word(piece)) break;
    }
    return at;
}

static il_formula before_shift(il_formula formula, const char *sign) {
    const size_t literal = final_literal(formula);
    const bool shifts =
        literal > 1 && literal < formula.count && is_mark(&formula.items[literal - 1], sign);
    return shifts ? slice(formula, 0, literal - 1) : formula;
}

il_formula il_formula_minuend(il_formula formula) {
    return before_shift(il_formula_bare(formula), "-");
}

static il_formula before_cast(il_formula formula, const char *mark) {
    const size_t count = formula.count;
    const bool casts = count > 2 && is_mark(&formula.items[count - 2], mark) &&
                       il_is_one_of(formula.items[count - 1].text, time_types);
    return casts ? slice(formula, 0, count - 2) : formula;
}

/* The operand of the outermost step, if that step keeps order; otherwise the formula itself. */
static il_formula rising_operand(il_formula formula) {
    if (is_call(formula)) {
        const char *name = formula.items[0].text;
        const il_formula inside = slice(formula, 2, formula.count - 1);
        if (il_is_one_of(name, converting)) return inside;
        if (il_equal(name, "cast") && before_cast(inside, "as").count < inside.count)
            return before_cast(inside, "as");
        size_t comma = 0;
        while (comma < inside.count && !il_is_column(&inside.items[comma]) &&
               inside.items[comma].kind != IL_TOKEN_COMMA)
            comma++;
        const bool rounds = il_is_one_of(name, rounding) && comma < inside.count &&
                            inside.items[comma].kind == IL_TOKEN_COMMA;
        return rounds ? slice(inside, comma + 1, inside.count) : formula;
    }
    il_formula operand = before_shift(formula, "-");
    if (operand.count == formula.count) operand = before_shift(formula, "+");
    if (operand.count < formula.count) return operand;
    operand = before_cast(formula, "::");
    const bool is_whole = is_call(operand) || (operand.count && skip(operand, 0) == operand.count);
    return is_whole ? operand : formula;
}

bool il_formula_rises_with(il_formula formula, il_formula key) {
    while (!il_formula_equal(formula, key)) {
        formula = il_formula_bare(formula);
        const il_formula operand = rising_operand(formula);
        if (operand.count == formula.count) return false;
        formula = operand;
    }
    return true;
}
