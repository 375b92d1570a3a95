/* What the parts of the parser share. It never backs up, and goes on after a failure, so that only
 * il_tree_parse has to look at the status. */
#ifndef IL_SQL_SYNTAX_PARSER_H
#define IL_SQL_SYNTAX_PARSER_H

#include "base/map.h"
#include "sql/syntax/tree.h"

#define IL_UNKNOWN_SYNTAX "syntax that is not understood"

typedef struct il_parser {
    il_tree *tree;
    il_arena *arena;
    const il_dialect *dialect;
    uint32_t at, end; /* `end` is the token that closes the innermost brackets */
    unsigned depth;
    il_map ctes;       /* the innermost CTE of each name */
    il_map qualifiers; /* the names that stand before a dot; filled when first needed */
    const il_star *last_star;
    uint32_t last_pivot;
    bool in_pivot; /* where, even inside brackets, an alias needs no AS */
    il_error *err;
    il_status status;
} il_parser;

/* Fills in the tokens of the one statement, with their brackets matched. */
il_status il_lex(il_tree *tree, il_error *err);
/* Whether a query starts at this token; known for a bracket once it is closed. */
bool il_starts_query(const il_tree *tree, uint32_t index);
il_status il_fail_too_deep(const il_sql *text, size_t offset, il_error *err);

/* Counts a level of nesting, which needs no bracket in DESCRIBE DESCRIBE x. Past the limit it fails
 * and skips to the closing bracket. The caller takes the level off again. */
bool il_descend(il_parser *parser);

il_statement *il_parse_statement(il_parser *parser);
il_statement *il_parse_bracketed_statement(il_parser *parser);
il_select *il_parse_select(il_parser *parser);
/* VALUES without brackets around it, as a FROM item. */
il_statement *il_parse_values(il_parser *parser);
/* Whether what stands here is for the statement, not for the SELECT in it: UNION, ORDER BY. */
bool il_sees_statement_clause(const il_parser *parser);
/* Passes over one piece of syntax that is not understood, but finds the queries in it. */
void il_parse_unknown(il_parser *parser, il_select *select);
/* The same where no SELECT is at hand: it makes the whole query opaque. */
void il_parse_stray(il_parser *parser);
/* Fails if a Jinja tag starts here. */
void il_refuse_template(il_parser *parser);

void il_parse_from_list(il_parser *parser, il_select *select);
/* The rest of such a list, after an item. */
void il_parse_joins(il_parser *parser, il_select *select);
void il_parse_pivot_source(il_parser *parser, il_select *select);
/* A table's name where it can have no alias: TABLE x, SUMMARIZE x. */
void il_parse_bare_table(il_parser *parser, il_select *select);
/* `(a, b)`, if it is there. */
void il_parse_name_list(il_parser *parser, il_name_tokens *names, il_token_role role);

/* Stops at a comma, and at a word that cannot go on with the expression. */
il_span il_parse_expression(il_parser *parser);
/* An expression and the words that may follow it, such as DESC NULLS LAST. */
il_span il_parse_modified(il_parser *parser);
/* Brackets in an expression, with whatever they hold. */
void il_parse_brackets(il_parser *parser);
void il_parse_window(il_parser *parser);
void il_parse_star(il_parser *parser);
void il_parse_type(il_parser *parser);
/* Marks the tokens up to the closing bracket as the inside of a type. */
void il_parse_type_arguments(il_parser *parser);

static inline il_lexeme *il_peek(const il_parser *parser, uint32_t ahead) {
    const uint32_t index = parser->at + ahead;
    return &parser->tree->tokens[index < parser->end ? index : parser->end];
}

static inline bool il_at_end(const il_parser *parser) { return parser->at >= parser->end; }

static inline bool il_sees(const il_parser *parser, uint32_t ahead, il_keyword keyword) {
    return il_peek(parser, ahead)->keyword == keyword;
}

static inline bool il_sees_trait(const il_parser *parser, uint32_t ahead, unsigned traits) {
    return il_keyword_has(il_peek(parser, ahead)->keyword, traits);
}

static inline bool il_sees_kind(const il_parser *parser, uint32_t ahead, il_token_kind kind) {
    return il_peek(parser, ahead)->kind == kind;
}

static inline bool il_sees_name(const il_parser *parser, uint32_t ahead) {
    return il_sees_kind(parser, ahead, IL_TOKEN_WORD) ||
           il_sees_kind(parser, ahead, IL_TOKEN_QUOTED);
}

static inline bool il_sees_text(const il_parser *parser, uint32_t ahead, const char *text) {
    const il_lexeme *token = il_peek(parser, ahead);
    return il_token_is(parser->tree->text, (il_token){token->kind, token->start, token->end}, text);
}

/* Whether what stands here ends a list of expressions. */
static inline bool il_sees_clause(const il_parser *parser, uint32_t ahead) {
    return parser->at + ahead >= parser->end || il_sees_trait(parser, ahead, IL_CLAUSE) ||
           (il_sees_kind(parser, ahead, IL_TOKEN_WORD) && il_sees(parser, ahead + 1, IL_KW_BY));
}

/* Steps over a token that is no bracket, and returns its index. */
static inline uint32_t il_take(il_parser *parser, il_token_role role) {
    parser->tree->tokens[parser->at].role = (uint8_t)role;
    return parser->at++;
}

static inline bool il_accept(il_parser *parser, il_keyword keyword) {
    if (!il_sees(parser, 0, keyword)) return false;
    il_take(parser, IL_ROLE_KEYWORD);
    return true;
}

static inline bool il_accept_pair(il_parser *parser, il_keyword first, il_keyword second) {
    return il_sees(parser, 1, second) && il_accept(parser, first) && il_accept(parser, second);
}

static inline bool il_accept_kind(il_parser *parser, il_token_kind kind) {
    if (!il_sees_kind(parser, 0, kind)) return false;
    parser->at++;
    return true;
}

/* Steps into brackets, and returns what il_leave needs to step out of them. */
static inline uint32_t il_enter(il_parser *parser) {
    const uint32_t outer = parser->end;
    parser->end = parser->tree->tokens[parser->at++].link;
    return outer;
}

static inline void il_leave(il_parser *parser, uint32_t outer) {
    parser->at = parser->end + 1;
    parser->end = outer;
}

#endif
