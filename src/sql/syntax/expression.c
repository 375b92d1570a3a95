/* Gives each word of an expression its role, by tracking whether an operand or an operator is due.
 * A word in doubt is taken for a column, which is the safe side for lineage and fingerprints. */
#include "sql/syntax/parser.h"

typedef enum due { OPERAND, OPERATOR, NOTHING } due;

typedef struct phrase {
    due before;
    il_keyword words[4];
    due after;
} phrase;

static const phrase phrases[] = {
    {OPERATOR, {IL_KW_IS, IL_KW_DISTINCT, IL_KW_FROM}, OPERAND},
    {OPERATOR, {IL_KW_IS, IL_KW_NOT, IL_KW_DISTINCT, IL_KW_FROM}, OPERAND},
    {OPERATOR, {IL_KW_IS, IL_KW_UNKNOWN}, OPERATOR},
    {OPERATOR, {IL_KW_IS, IL_KW_NOT, IL_KW_UNKNOWN}, OPERATOR},
    {OPERATOR, {IL_KW_AT, IL_KW_TIME, IL_KW_ZONE}, OPERAND},
    {OPERATOR, {IL_KW_SIMILAR, IL_KW_TO}, OPERAND},
    {OPERATOR, {IL_KW_WITHIN, IL_KW_GROUP}, OPERATOR},
    {OPERATOR, {IL_KW_IGNORE, IL_KW_NULLS}, OPERATOR},
    {OPERATOR, {IL_KW_RESPECT, IL_KW_NULLS}, OPERATOR},
    {OPERATOR, {IL_KW_WITH, IL_KW_ROLLUP}, OPERATOR},
    {OPERATOR, {IL_KW_WITH, IL_KW_CUBE}, OPERATOR},
    {OPERATOR, {IL_KW_GROUPING, IL_KW_SETS}, OPERAND},
    {OPERAND, {IL_KW_GROUPING, IL_KW_SETS}, OPERAND},
    {OPERAND, {IL_KW_UNBOUNDED, IL_KW_PRECEDING}, OPERATOR},
    {OPERAND, {IL_KW_UNBOUNDED, IL_KW_FOLLOWING}, OPERATOR},
    {OPERAND, {IL_KW_CURRENT, IL_KW_ROW}, OPERATOR},
    {OPERATOR, {IL_KW_PRECEDING, IL_KW_AND}, OPERAND},
    {OPERATOR, {IL_KW_FOLLOWING, IL_KW_AND}, OPERAND},
};

static due take_phrase(il_parser *parser, due state) {
    if (il_sees(parser, 0, IL_NO_KEYWORD) || il_sees(parser, 1, IL_NO_KEYWORD)) return NOTHING;
    for (const phrase *row = phrases; row < phrases + IL_COUNT(phrases); row++) {
        if (row->before != state) continue;
        uint32_t length = 0;
        while (length < 4 && row->words[length] && il_sees(parser, length, row->words[length]))
            length++;
        if (length < 4 && row->words[length]) continue;
        while (length--) il_take(parser, IL_ROLE_KEYWORD);
        return row->after;
    }
    return NOTHING;
}

/* What is left inside brackets: expressions, and the keywords between them. */
static void parse_inside(il_parser *parser, due state, bool is_cast) {
    while (!il_at_end(parser)) {
        if (state == OPERAND) il_parse_expression(parser);
        state = OPERAND;
        if (il_accept(parser, IL_KW_AS)) {
            if (is_cast) {
                il_parse_type(parser);
                il_parse_type_arguments(parser);
            } else if (il_sees_name(parser, 0)) {
                il_take(parser, IL_ROLE_LABEL);
            }
        } else if (il_sees(parser, 0, IL_KW_SELECT)) {
            il_parse_stray(parser);
        } else if (parser->in_pivot && il_sees_name(parser, 0) && !il_sees_clause(parser, 0)) {
            il_take(parser, IL_ROLE_COLUMN);
        } else if (!il_sees(parser, 0, IL_NO_KEYWORD)) {
            if (il_sees_trait(parser, 0, IL_MODIFIER)) state = OPERATOR;
            il_take(parser, IL_ROLE_KEYWORD);
            il_accept(parser, IL_KW_BY);
        } else {
            il_accept_kind(parser, IL_TOKEN_COMMA);
        }
    }
}

/* In {a: 1} the keys are names; in MAP {a: 1} they are expressions. */
static void mark_struct_keys(il_parser *parser) {
    const uint32_t start = parser->at;
    for (bool first = true; !il_at_end(parser);
         parser->at = il_tree_skip(parser->tree, parser->at)) {
        if (first && il_sees_name(parser, 0) && il_sees_text(parser, 1, ":")) {
            il_peek(parser, 0)->role = IL_ROLE_LABEL;
            il_peek(parser, 0)->keyword = IL_NO_KEYWORD;
        }
        first = il_sees_kind(parser, 0, IL_TOKEN_COMMA);
    }
    parser->at = start;
}

void il_parse_brackets(il_parser *parser) {
    il_tree *tree = parser->tree;
    const il_lexeme *open = il_peek(parser, 0);
    if (open->opens_query) {
        const il_statement *query = il_parse_bracketed_statement(parser);
        IL_PUSH(parser->arena, tree->subqueries, query);
        tree->tokens[open->link].link = (uint32_t)tree->subqueries.count;
        return;
    }
    const il_keyword caller = parser->at ? open[-1].keyword : IL_NO_KEYWORD;
    const bool is_struct = il_sees_text(parser, 0, "{") && caller != IL_KW_MAP;
    const uint32_t outer = il_enter(parser);
    if (is_struct) mark_struct_keys(parser);
    if (caller == IL_KW_EXTRACT && il_sees_name(parser, 0) && il_sees(parser, 1, IL_KW_FROM)) {
        il_take(parser, IL_ROLE_TYPE);
        il_take(parser, IL_ROLE_KEYWORD);
    }
    if (caller == IL_KW_COUNT && il_sees_text(parser, 0, "*") && parser->at + 1 == parser->end)
        parser->at++;
    parse_inside(parser, OPERAND, caller == IL_KW_CAST || caller == IL_KW_TRY_CAST);
    il_leave(parser, outer);
}

void il_parse_window(il_parser *parser) {
    if (il_sees_name(parser, 0)) {
        il_take(parser, IL_ROLE_WINDOW);
    } else if (il_sees_kind(parser, 0, IL_TOKEN_OPEN)) {
        const uint32_t outer = il_enter(parser);
        const bool frame = il_sees(parser, 0, IL_KW_ROWS) || il_sees(parser, 0, IL_KW_RANGE) ||
                           il_sees(parser, 0, IL_KW_GROUPS);
        if (il_sees_name(parser, 0) && !frame && !il_sees(parser, 1, IL_KW_BY))
            il_take(parser, IL_ROLE_WINDOW);
        parse_inside(parser, OPERATOR, false);
        il_leave(parser, outer);
    }
}

/* A name, after which a bracket makes it a function's. */
static void take_name(il_parser *parser, il_token_role role) {
    il_take(parser, il_sees_text(parser, 1, "(") ? IL_ROLE_FUNCTION : role);
}

static bool take_interval(il_parser *parser) {
    const uint32_t sign = il_sees_text(parser, 1, "-") && il_sees_trait(parser, 3, IL_UNIT);
    if (!il_sees_kind(parser, 1, IL_TOKEN_STRING) && !il_sees_kind(parser, 1, IL_TOKEN_OPEN) &&
        !il_sees_kind(parser, 1 + sign, IL_TOKEN_NUMBER))
        return false;
    il_take(parser, IL_ROLE_KEYWORD);
    parser->at += sign;
    do {
        if (il_sees_kind(parser, 0, IL_TOKEN_OPEN))
            il_parse_brackets(parser);
        else
            parser->at++;
        while (il_sees_trait(parser, 0, IL_UNIT)) {
            il_take(parser, IL_ROLE_KEYWORD);
            if (!il_accept(parser, IL_KW_TO)) break;
        }
    } while (il_sees_kind(parser, 0, IL_TOKEN_NUMBER) && il_sees_trait(parser, 1, IL_UNIT));
    return true;
}

static bool sees_typed_literal(const il_parser *parser) {
    return il_sees_kind(parser, 1, IL_TOKEN_STRING) || il_sees(parser, 1, IL_KW_PRECISION) ||
           ((il_sees(parser, 1, IL_KW_WITH) || il_sees(parser, 1, IL_KW_WITHOUT)) &&
            il_sees(parser, 2, IL_KW_TIME));
}

/* Spark reserves almost nothing: `offset` and `window` are columns where an operand is due. */
static bool ends_before_operand(const il_parser *parser) {
    if (!parser->dialect->syntax.few_reserved_words) return il_sees_trait(parser, 0, IL_CLAUSE);
    return il_sees(parser, 0, IL_KW_FROM) || il_sees(parser, 0, IL_KW_SELECT) ||
           il_sees(parser, 0, IL_KW_WHERE) || il_sees(parser, 0, IL_KW_AS) ||
           (il_sees(parser, 1, IL_KW_BY) && !il_sees(parser, 0, IL_NO_KEYWORD)) ||
           (il_sees_trait(parser, 0, IL_CLAUSE) && il_peek(parser, 0)[-1].keyword == IL_KW_ALL);
}

static due take_operand_word(il_parser *parser) {
    if (il_peek(parser, 0)->role == IL_ROLE_LABEL || il_sees_text(parser, 1, ":=") ||
        il_sees_text(parser, 1, "=>")) {
        il_take(parser, IL_ROLE_LABEL);
        return OPERATOR;
    }
    if (ends_before_operand(parser)) return NOTHING;
    if (il_sees(parser, 0, IL_KW_INTERVAL) && take_interval(parser)) return OPERATOR;
    if (il_sees_trait(parser, 0, IL_CONSTANT)) {
        il_take(parser, IL_ROLE_KEYWORD);
        return OPERATOR;
    }
    if (il_sees_trait(parser, 0, IL_PREFIX) ||
        (il_sees(parser, 0, IL_KW_MAP) && il_sees_text(parser, 1, "{"))) {
        il_take(parser, IL_ROLE_KEYWORD);
        return OPERAND;
    }
    if (il_sees_name(parser, 1) && il_accept(parser, IL_KW_LAMBDA)) {
        do {
            if (il_sees_name(parser, 0)) il_take(parser, IL_ROLE_LABEL);
        } while (il_accept_kind(parser, IL_TOKEN_COMMA));
        return OPERATOR;
    }
    if (il_sees_kind(parser, 0, IL_TOKEN_WORD) && sees_typed_literal(parser)) {
        il_parse_type(parser);
        return il_sees_kind(parser, 0, IL_TOKEN_STRING) ? OPERAND : OPERATOR;
    }
    take_name(parser, IL_ROLE_COLUMN);
    return OPERATOR;
}

static due take_operand(il_parser *parser) {
    const il_lexeme *token = il_peek(parser, 0);
    switch (token->kind) {
    case IL_TOKEN_WORD:
    case IL_TOKEN_QUOTED: return take_operand_word(parser);
    case IL_TOKEN_OPEN: il_parse_brackets(parser); return OPERATOR;
    case IL_TOKEN_OPERATOR:
        if (parser->tree->text->buf.text[token->start] == '*') {
            il_parse_star(parser);
            return il_sees(parser, 0, IL_KW_COLUMNS) ? OPERAND : OPERATOR;
        }
        parser->at++;
        return OPERAND;
    default: parser->at++; return OPERATOR;
    }
}

static due take_operator_word(il_parser *parser) {
    if (il_sees_trait(parser, 0, IL_POSTFIX) ||
        (il_sees(parser, 0, IL_KW_FILTER) && il_sees_kind(parser, 1, IL_TOKEN_OPEN))) {
        il_take(parser, IL_ROLE_KEYWORD);
        return OPERATOR;
    }
    /* Some of these words make good aliases. */
    if (il_sees_kind(parser, 1, IL_TOKEN_COMMA) || il_sees(parser, 1, IL_KW_FROM) ||
        parser->at + 1 == parser->end)
        return NOTHING;
    if (il_sees_trait(parser, 0, IL_INFIX)) {
        il_take(parser, IL_ROLE_KEYWORD);
        return OPERAND;
    }
    if (il_accept(parser, IL_KW_OVER)) {
        il_parse_window(parser);
        return OPERATOR;
    }
    if (!il_accept(parser, IL_KW_COLLATE)) return NOTHING;
    il_parse_type(parser);
    return OPERATOR;
}

static due take_operator(il_parser *parser) {
    switch (il_peek(parser, 0)->kind) {
    case IL_TOKEN_WORD: return take_operator_word(parser);
    case IL_TOKEN_OPEN: il_parse_brackets(parser); return OPERATOR;
    case IL_TOKEN_STRING: /* continues the string before it */
        if (il_peek(parser, 0)[-1].kind != IL_TOKEN_STRING) return NOTHING;
        parser->at++;
        return OPERATOR;
    case IL_TOKEN_DOT:
        parser->at++;
        if (!il_sees_name(parser, 0)) return OPERAND;
        take_name(parser, IL_ROLE_FIELD);
        return OPERATOR;
    case IL_TOKEN_OPERATOR: {
        const bool is_cast = il_sees_text(parser, 0, "::");
        const bool is_path = parser->dialect->syntax.colon_paths && il_sees_text(parser, 0, ":");
        if (il_sees_text(parser, 0, "|>")) return NOTHING;
        parser->at++;
        if (is_cast)
            il_parse_type(parser);
        else if (is_path && il_sees_name(parser, 0))
            il_take(parser, IL_ROLE_LABEL);
        else
            return OPERAND;
        return OPERATOR;
    }
    default: return NOTHING;
    }
}

/* `1+#2` has no token that is # alone. */
static void mark_position(const il_parser *parser) {
    il_lexeme *token = &parser->tree->tokens[parser->at - 1];
    if (parser->dialect->syntax.positions && token->kind == IL_TOKEN_OPERATOR &&
        parser->tree->text->buf.text[token->end - 1] == '#')
        token->role = IL_ROLE_POSITION;
}

il_span il_parse_expression(il_parser *parser) {
    const uint32_t start = parser->at;
    for (due state = OPERAND; !il_at_end(parser) && !il_sees_kind(parser, 0, IL_TOKEN_COMMA);) {
        due next = take_phrase(parser, state);
        if (next == NOTHING) next = state == OPERAND ? take_operand(parser) : take_operator(parser);
        if (next == NOTHING) break;
        mark_position(parser);
        state = next;
    }
    return (il_span){start, parser->at};
}

il_span il_parse_modified(il_parser *parser) {
    const il_span span = il_parse_expression(parser);
    while (il_sees_trait(parser, 0, IL_MODIFIER) || il_sees(parser, 0, IL_KW_ROWS))
        il_take(parser, IL_ROLE_KEYWORD);
    return span;
}
