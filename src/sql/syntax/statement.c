/* Statements: WITH and its scopes, set operations, ORDER BY and LIMIT. */
#include "base/suggest.h"
#include "sql/query.h"
#include "sql/syntax/parser.h"

bool il_descend(il_parser *parser) {
    if (parser->depth <= IL_MAX_SQL_DEPTH) {
        parser->depth++;
        return true;
    }
    if (parser->status == IL_OK)
        parser->status =
            il_fail_too_deep(parser->tree->text, il_peek(parser, 0)->start, parser->err);
    parser->at = parser->end;
    return false;
}

void il_refuse_template(il_parser *parser) {
    const il_sql *text = parser->tree->text;
    const size_t start = il_peek(parser, 0)->start;
    const char *at = text->buf.text + start;
    if (parser->status != IL_OK || at[0] != '{' || (at[1] != '{' && at[1] != '%' && at[1] != '#'))
        return;
    il_error_set(parser->err, IL_EDEFINITION, (il_location){0},
                 "this looks like Jinja, but models are plain SQL");
    il_hint(parser->err, "name a model as a table (FROM orders), read a variable with var('name'), "
                         "and put settings in a /* interlace: ... */ comment");
    parser->status = il_sql_blame(text, start, parser->err);
}

static void refuse_statement(il_parser *parser) {
    il_refuse_template(parser);
    if (parser->status != IL_OK) return;
    const il_token token = il_tree_token(parser->tree, parser->at);
    const char *found = il_token_value(parser->arena, parser->tree->text,
                                       (il_token){IL_TOKEN_WORD, token.start, token.end});
    il_error_set(parser->err, IL_EDEFINITION, (il_location){0},
                 "expected a query, but found \"%.40s\"", found);
    il_suggestion suggestion = {.typed = found};
    il_suggest(&suggestion, "SELECT");
    il_suggest(&suggestion, "WITH");
    if (suggestion.best && !il_sees(parser, 0, IL_KW_DELETE))
        il_hint_suggestion(parser->err, &suggestion);
    else
        il_hint(parser->err, "write only the SELECT; Interlace creates and fills the table");
    parser->status = il_sql_blame(parser->tree->text, token.start, parser->err);
}

static bool sees_set_operation(const il_parser *parser) {
    return il_sees(parser, 0, IL_KW_UNION) || il_sees(parser, 0, IL_KW_EXCEPT) ||
           il_sees(parser, 0, IL_KW_INTERSECT) || il_sees(parser, 0, IL_KW_MINUS);
}

static bool sees_order(const il_parser *parser) {
    return il_sees(parser, 1, IL_KW_BY) &&
           (il_sees(parser, 0, IL_KW_ORDER) || il_sees(parser, 0, IL_KW_SORT) ||
            il_sees(parser, 0, IL_KW_CLUSTER) || il_sees(parser, 0, IL_KW_DISTRIBUTE));
}

static bool sees_limit(const il_parser *parser) {
    return il_sees(parser, 0, IL_KW_LIMIT) || il_sees(parser, 0, IL_KW_OFFSET) ||
           il_sees(parser, 0, IL_KW_FETCH);
}

bool il_sees_statement_clause(const il_parser *parser) {
    return sees_set_operation(parser) || sees_order(parser) || sees_limit(parser);
}

/* Even under RECURSIVE, a CTE can name itself only after its last UNION. Anywhere before that the
 * name is the table's, as it is in `orders AS (SELECT * FROM orders)`. */
static uint32_t recursive_term(const il_tree *tree, uint32_t open) {
    const uint32_t after = tree->tokens[open].link;
    while (il_tree_skip(tree, open + 1) == tree->tokens[open].link &&
           tree->tokens[open + 1].kind == IL_TOKEN_OPEN)
        open++;
    uint32_t found = after;
    for (uint32_t at = open + 1; at < tree->tokens[open].link; at = il_tree_skip(tree, at))
        if (tree->tokens[at].keyword == IL_KW_UNION) found = at;
    return found;
}

/* Postgres's SEARCH ... SET a and CYCLE ... USING b, whose lists have commas of their own. */
static void skip_search_and_cycle(il_parser *parser) {
    while (il_sees(parser, 0, IL_KW_SEARCH) || il_sees(parser, 0, IL_KW_CYCLE)) {
        const char *last = il_sees(parser, 0, IL_KW_SEARCH) ? "set" : "using";
        parser->tree->opaque = "SEARCH or CYCLE";
        while (!il_at_end(parser) && !il_sees_text(parser, 0, last))
            parser->at = il_tree_skip(parser->tree, parser->at);
        if (il_sees_name(parser, 1)) parser->at += 2;
    }
}

static bool parse_cte(il_parser *parser, il_statement *statement, bool recursive) {
    if (!il_sees_name(parser, 0) && !il_sees_kind(parser, 0, IL_TOKEN_STRING)) return false;
    if (il_sees(parser, 0, IL_KW_SELECT) || il_sees(parser, 0, IL_KW_FROM)) return false;
    il_with *cte = IL_NEW(parser->arena, il_with);
    cte->name = il_take(parser, IL_ROLE_LABEL);
    il_parse_name_list(parser, &cte->columns, IL_ROLE_LABEL);
    if (il_sees_text(parser, 2, "(") && il_accept_pair(parser, IL_KW_USING, IL_KW_KEY)) {
        parser->tree->opaque = "USING KEY";
        il_parse_brackets(parser);
    }
    while (il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_NUMBER))
        il_take(parser, IL_ROLE_KEYWORD); /* AS NOT MATERIALIZED, MAX RECURSION LEVEL 9 */
    if (!il_sees_kind(parser, 0, IL_TOKEN_OPEN)) return false;
    const char *key = il_tree_key(parser->tree, cte->name);
    cte->index = parser->tree->ctes.count;
    IL_PUSH(parser->arena, parser->tree->ctes, cte);
    cte->visible_from =
        recursive ? recursive_term(parser->tree, parser->at) : il_peek(parser, 0)->link;
    cte->hidden = il_map_get(&parser->ctes, key);
    il_map_put(&parser->ctes, key, cte);
    IL_PUSH(parser->arena, statement->ctes, cte);
    cte->body = il_parse_bracketed_statement(parser);
    skip_search_and_cycle(parser);
    return true;
}

static void parse_with(il_parser *parser, il_statement *statement) {
    const bool recursive = !il_sees(parser, 1, IL_KW_AS) && il_accept(parser, IL_KW_RECURSIVE);
    while (parse_cte(parser, statement, recursive) && il_accept_kind(parser, IL_TOKEN_COMMA))
        continue;
}

static void end_scope(il_parser *parser, const il_statement *statement) {
    if (statement->ctes.count && parser->last_pivot > statement->span.start)
        IL_PUSH(parser->arena, parser->tree->pivot_scopes, statement);
    for (size_t i = statement->ctes.count; i--;) {
        const il_with *cte = statement->ctes.items[i];
        il_map_put(&parser->ctes, il_tree_key(parser->tree, cte->name), cte->hidden);
    }
}

static void parse_term(il_parser *parser, il_statement *statement, il_term term) {
    if (il_sees(parser, 0, IL_KW_INSERT) || il_sees(parser, 0, IL_KW_UPDATE) ||
        il_sees(parser, 0, IL_KW_DELETE) || il_sees(parser, 0, IL_KW_MERGE))
        refuse_statement(parser);
    il_refuse_template(parser);
    if (il_sees_kind(parser, 0, IL_TOKEN_OPEN))
        term.nested = il_parse_bracketed_statement(parser);
    else if (il_sees(parser, 0, IL_KW_WITH))
        term.nested = il_parse_statement(parser);
    else
        term.select = il_parse_select(parser);
    IL_PUSH(parser->arena, statement->terms, term);
}

static void parse_set_operation(il_parser *parser, il_statement *statement) {
    il_term term = {.operation = il_peek(parser, 0)->keyword};
    il_take(parser, IL_ROLE_KEYWORD);
    term.all = il_accept(parser, IL_KW_ALL);
    il_accept(parser, IL_KW_DISTINCT);
    term.by_name = il_accept_pair(parser, IL_KW_BY, IL_KW_NAME);
    parse_term(parser, statement, term);
}

static void parse_order(il_parser *parser, il_statement *statement) {
    il_take(parser, IL_ROLE_KEYWORD);
    il_take(parser, IL_ROLE_KEYWORD);
    do {
        const il_span key = il_parse_modified(parser);
        if (key.start < key.end) IL_PUSH(parser->arena, statement->order, key);
    } while (il_accept_kind(parser, IL_TOKEN_COMMA));
}

static void parse_limit(il_parser *parser, il_statement *statement) {
    il_take(parser, IL_ROLE_KEYWORD);
    while (il_sees_trait(parser, 0, IL_MODIFIER)) il_take(parser, IL_ROLE_KEYWORD);
    IL_PUSH(parser->arena, statement->limits, il_parse_modified(parser));
    il_accept_pair(parser, IL_KW_WITH, IL_KW_TIES);
}

static void parse_body(il_parser *parser, il_statement *statement) {
    parse_term(parser, statement, (il_term){0});
    while (!il_at_end(parser)) {
        if (sees_set_operation(parser))
            parse_set_operation(parser, statement);
        else if (sees_order(parser))
            parse_order(parser, statement);
        else if (sees_limit(parser))
            parse_limit(parser, statement);
        else
            il_parse_stray(parser);
    }
    il_select *only = statement->terms.count == 1 ? statement->terms.items[0].select : NULL;
    if (only) only->span.end = parser->at; /* ORDER BY can name its tables */
}

il_statement *il_parse_statement(il_parser *parser) {
    il_statement *statement = IL_NEW(parser->arena, il_statement);
    statement->span = (il_span){parser->at, parser->end};
    if (!il_descend(parser)) return statement;
    if (il_accept(parser, IL_KW_WITH)) parse_with(parser, statement);
    parse_body(parser, statement);
    end_scope(parser, statement);
    parser->depth--;
    return statement;
}

il_statement *il_parse_bracketed_statement(il_parser *parser) {
    const uint32_t outer = il_enter(parser);
    il_statement *statement = il_parse_statement(parser);
    il_leave(parser, outer);
    return statement;
}

il_status il_tree_parse(il_arena *arena, const il_sql *text, il_tree **tree, il_error *err) {
    *tree = IL_NEW(arena, il_tree);
    **tree = (il_tree){.arena = arena, .text = text};
    IL_TRY(il_lex(*tree, err));
    if (!(*tree)->count) {
        il_error_set(err, IL_EDEFINITION, (il_location){0}, "there is no query here");
        il_hint(err, "write one SELECT statement");
        return il_sql_blame(text, 0, err);
    }
    il_parser parser = {.tree = *tree,
                        .arena = arena,
                        .dialect = text->dialect,
                        .end = (*tree)->count,
                        .ctes = il_map_new_exact(arena),
                        .err = err};
    if (il_peek(&parser, 0)->opens_query || il_starts_query(*tree, 0))
        (*tree)->root = il_parse_statement(&parser);
    else
        refuse_statement(&parser);
    return parser.status;
}
