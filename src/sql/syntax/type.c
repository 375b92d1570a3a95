/* Types, whose words are neither columns nor aliases. */
#include "sql/syntax/parser.h"

void il_parse_type_arguments(il_parser *parser) {
    bool starts_field = true;
    for (; !il_at_end(parser); parser->at++) {
        il_lexeme *token = il_peek(parser, 0);
        const bool is_field = (starts_field && il_sees_name(parser, 1)) ||
                              il_sees_text(parser, 1, ":") || token->kind == IL_TOKEN_QUOTED;
        if (il_sees_name(parser, 0)) token->role = is_field ? IL_ROLE_LABEL : IL_ROLE_TYPE;
        starts_field = !il_sees_name(parser, 0);
    }
}

static bool take_type_words(il_parser *parser) {
    const il_keyword last = il_peek(parser, 0)[-1].keyword;
    if (il_sees(parser, 2, IL_KW_ZONE) && (il_accept_pair(parser, IL_KW_WITH, IL_KW_TIME) ||
                                           il_accept_pair(parser, IL_KW_WITHOUT, IL_KW_TIME)))
        return il_accept(parser, IL_KW_ZONE);
    if (il_sees_trait(parser, 0, IL_UNIT) && (last == IL_KW_INTERVAL || last == IL_KW_TO)) {
        il_take(parser, IL_ROLE_KEYWORD);
        il_accept(parser, IL_KW_TO);
        return true;
    }
    return il_accept(parser, IL_KW_PRECISION) || il_accept(parser, IL_KW_VARYING) ||
           il_accept(parser, IL_KW_ARRAY);
}

/* Spark's array<int> and struct<a: int>. */
static bool take_angle_brackets(il_parser *parser) {
    const il_token name = il_tree_token(parser->tree, parser->at - 1);
    const il_sql *text = parser->tree->text;
    if (!parser->dialect->syntax.angle_types || !il_sees_text(parser, 0, "<") ||
        !(il_token_is(text, name, "array") || il_token_is(text, name, "map") ||
          il_token_is(text, name, "struct")))
        return false;
    const uint32_t start = parser->at, outer = parser->end;
    int64_t depth = 0;
    do {
        const il_lexeme *token = il_peek(parser, 0);
        depth += il_sees_text(parser, 0, "<");
        if (text->buf.text[token->start] == '>') depth -= token->end - token->start;
        parser->at = il_tree_skip(parser->tree, parser->at);
    } while (depth > 0 && !il_at_end(parser));
    parser->end = parser->at;
    parser->at = start;
    il_parse_type_arguments(parser);
    parser->end = outer;
    return true;
}

void il_parse_type(il_parser *parser) {
    do {
        if (!il_sees_name(parser, 0)) return;
        il_take(parser, IL_ROLE_TYPE);
    } while (il_accept_kind(parser, IL_TOKEN_DOT));
    while (!il_at_end(parser)) {
        if (il_sees_text(parser, 0, "(") && !il_peek(parser, 0)->opens_query) {
            const uint32_t outer = il_enter(parser);
            il_parse_type_arguments(parser);
            il_leave(parser, outer);
        } else if (il_sees_kind(parser, 0, IL_TOKEN_OPEN)) {
            il_parse_brackets(parser);
        } else if (!take_type_words(parser) && !take_angle_brackets(parser)) {
            return;
        }
    }
}
