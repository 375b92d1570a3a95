/* A star with its EXCLUDE, REPLACE and RENAME lists. */
#include "sql/syntax/parser.h"

static il_span take_path(il_parser *parser) {
    const uint32_t start = parser->at;
    while (il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_STRING)) {
        il_take(parser, parser->at == start ? IL_ROLE_COLUMN : IL_ROLE_FIELD);
        if (!il_accept_kind(parser, IL_TOKEN_DOT)) break;
    }
    return (il_span){start, parser->at};
}

/* Returns whether the entry was understood. */
static bool parse_entry(il_parser *parser, il_star *star, il_keyword modifier) {
    const il_span span =
        modifier == IL_KW_REPLACE ? il_parse_expression(parser) : take_path(parser);
    if (span.start == span.end) return false;
    if (modifier != IL_KW_REPLACE && modifier != IL_KW_RENAME) {
        IL_PUSH(parser->arena, star->excluded, span);
        return true;
    }
    if (!il_sees_name(parser, 1) || !il_accept(parser, IL_KW_AS)) return false;
    const il_named_span entry = {span, il_take(parser, IL_ROLE_LABEL)};
    if (modifier == IL_KW_REPLACE)
        IL_PUSH(parser->arena, star->replaced, entry);
    else
        IL_PUSH(parser->arena, star->renamed, entry);
    return true;
}

static bool parse_entries(il_parser *parser, il_star *star, il_keyword modifier) {
    if (!il_sees_kind(parser, 0, IL_TOKEN_OPEN)) return parse_entry(parser, star, modifier);
    const uint32_t outer = il_enter(parser);
    bool understood = true;
    while (!il_at_end(parser)) {
        understood &= parse_entry(parser, star, modifier);
        if (il_at_end(parser) || il_accept_kind(parser, IL_TOKEN_COMMA)) continue;
        understood = false;
        il_parse_stray(parser);
    }
    il_leave(parser, outer);
    return understood;
}

static bool sees_modifier(const il_parser *parser) {
    if (il_sees(parser, 0, IL_KW_EXCEPT))
        return il_sees_kind(parser, 1, IL_TOKEN_OPEN) && !il_peek(parser, 1)->opens_query;
    return il_sees(parser, 0, IL_KW_EXCLUDE) || il_sees(parser, 0, IL_KW_REPLACE) ||
           il_sees(parser, 0, IL_KW_RENAME);
}

void il_parse_star(il_parser *parser) {
    il_star *star = IL_NEW(parser->arena, il_star);
    star->span.start = il_take(parser, IL_ROLE_STAR);
    bool understood = true;
    while (sees_modifier(parser) && il_descend(parser)) {
        const il_keyword modifier = il_peek(parser, 0)->keyword;
        il_take(parser, IL_ROLE_KEYWORD);
        understood &= parse_entries(parser, star, modifier);
        parser->depth--;
    }
    star->span.end = parser->at;
    parser->last_star = understood ? star : NULL;
}
