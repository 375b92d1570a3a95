/* A SELECT's clauses, and the other kinds of term: VALUES, TABLE, PIVOT, SUMMARIZE. */
#include "sql/syntax/parser.h"

static il_select *start_select(il_parser *parser) {
    il_select *select = IL_NEW(parser->arena, il_select);
    select->index = parser->tree->selects.count;
    select->span.start = parser->at;
    IL_PUSH(parser->arena, parser->tree->selects, select);
    return select;
}

void il_parse_unknown(il_parser *parser, il_select *select) {
    select->opaque = IL_UNKNOWN_SYNTAX;
    const uint32_t start = parser->at;
    if (il_sees(parser, 0, IL_KW_SELECT))
        il_parse_statement(parser);
    else if (il_sees_trait(parser, 0, IL_JOINING) || il_sees(parser, 0, IL_KW_ON))
        il_parse_joins(parser, select);
    else if (!il_sees_text(parser, 0, "|>"))
        il_parse_expression(parser);
    if (parser->at == start) parser->at++;
}

void il_parse_stray(il_parser *parser) {
    il_select *select = start_select(parser);
    il_parse_unknown(parser, select);
    select->span.end = parser->at;
    parser->tree->opaque = IL_UNKNOWN_SYNTAX;
}

static void note_unnamed(il_parser *parser, il_span span) {
    il_spans *unnamed = &parser->tree->unnamed;
    while (unnamed->count && unnamed->items[unnamed->count - 1].start >= span.start)
        unnamed->count--;
    IL_PUSH(parser->arena, *unnamed, span);
}

/* The star that is the whole of `span`, but for a qualifier. */
static const il_star *whole_star(const il_parser *parser, il_span span) {
    const il_star *star = parser->last_star;
    if (!star || star->span.end != span.end || star->span.start < span.start) return NULL;
    if (star->span.start == span.start) return star;
    const bool qualified =
        parser->tree->tokens[star->span.start - 1].kind == IL_TOKEN_DOT &&
        il_tree_is_path(parser->tree, (il_span){span.start, star->span.start - 1});
    return qualified ? star : NULL;
}

static il_item parse_item(il_parser *parser, il_select *select) {
    il_item item = {0};
    if (parser->dialect->syntax.prefix_aliases && il_sees_text(parser, 1, ":") &&
        (il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_STRING))) {
        item.alias = il_take(parser, IL_ROLE_LABEL);
        parser->at++;
    }
    item.span = il_parse_expression(parser);
    item.star = whole_star(parser, item.span);
    const bool announced = il_accept(parser, IL_KW_AS);
    if (announced && il_sees_kind(parser, 0, IL_TOKEN_OPEN)) { /* explode(m) AS (k, v) */
        select->opaque = "a list of aliases";
        il_parse_name_list(parser, &(il_name_tokens){0}, IL_ROLE_LABEL);
    } else if (announced ? il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_STRING)
                         : il_sees_name(parser, 0) && !il_sees_clause(parser, 0)) {
        item.alias = il_take(parser, IL_ROLE_LABEL);
    }
    return item;
}

static void parse_items(il_parser *parser, il_select *select) {
    do {
        const il_item item = parse_item(parser, select);
        if (item.span.start == item.span.end) return;
        if (!item.alias && !item.star) note_unnamed(parser, item.span);
        IL_PUSH(parser->arena, select->items, item);
    } while (il_accept_kind(parser, IL_TOKEN_COMMA));
}

static void parse_keys(il_parser *parser, il_select *select) {
    do {
        const il_span key = il_parse_expression(parser);
        if (key.start < key.end) IL_PUSH(parser->arena, select->keys, key);
    } while (il_accept_kind(parser, IL_TOKEN_COMMA));
}

static void parse_select_list(il_parser *parser, il_select *select) {
    if (!select->implicit_star) select->opaque = IL_UNKNOWN_SYNTAX;
    select->implicit_star = false;
    if (il_sees_kind(parser, 2, IL_TOKEN_OPEN) &&
        il_accept_pair(parser, IL_KW_DISTINCT, IL_KW_ON)) {
        const uint32_t outer = il_enter(parser);
        parse_keys(parser, select);
        while (!il_at_end(parser)) il_parse_unknown(parser, select);
        il_leave(parser, outer);
    } else if (!il_accept(parser, IL_KW_ALL)) {
        select->distinct = il_accept(parser, IL_KW_DISTINCT);
    }
    select->list.start = parser->at;
    parse_items(parser, select);
    select->list.end = parser->at;
}

static void parse_windows(il_parser *parser, il_select *select) {
    select->window_clause.start = parser->at - 1;
    while (il_sees_name(parser, 0) && il_sees(parser, 1, IL_KW_AS)) {
        il_named_span window = {.name = il_take(parser, IL_ROLE_LABEL)};
        window.span.start = il_take(parser, IL_ROLE_KEYWORD) + 1;
        il_parse_window(parser);
        window.span.end = select->window_clause.end = parser->at;
        IL_PUSH(parser->arena, select->windows, window);
        if (!il_accept_kind(parser, IL_TOKEN_COMMA)) return;
    }
}

static void parse_clause(il_parser *parser, il_select *select) {
    if (il_accept(parser, IL_KW_SELECT)) {
        parse_select_list(parser, select);
    } else if (il_accept(parser, IL_KW_FROM)) {
        il_parse_from_list(parser, select);
    } else if (il_accept(parser, IL_KW_WHERE) || il_accept(parser, IL_KW_HAVING) ||
               il_accept(parser, IL_KW_QUALIFY)) {
        IL_PUSH(parser->arena, select->conditions, il_parse_expression(parser));
    } else if (il_accept_pair(parser, IL_KW_GROUP, IL_KW_BY)) {
        select->grouped = true;
        parse_keys(parser, select);
    } else if (il_accept(parser, IL_KW_WINDOW)) {
        parse_windows(parser, select);
    } else if (il_sees(parser, 0, IL_KW_USING) && il_sees(parser, 1, IL_KW_SAMPLE)) {
        il_parse_joins(parser, select);
    } else {
        il_parse_unknown(parser, select);
    }
}

static void parse_rows(il_parser *parser, il_select *select) {
    select->values.start = parser->at;
    do {
        select->values.end = il_parse_expression(parser).end;
    } while (il_accept_kind(parser, IL_TOKEN_COMMA));
}

il_statement *il_parse_values(il_parser *parser) {
    il_statement *statement = IL_NEW(parser->arena, il_statement);
    il_select *select = start_select(parser);
    il_accept(parser, IL_KW_VALUES);
    parse_rows(parser, select);
    select->span.end = parser->at;
    statement->span = select->span;
    IL_PUSH(parser->arena, statement->terms, {.select = select});
    return statement;
}

static void parse_pivot(il_parser *parser, il_select *select) {
    parser->last_pivot = il_take(parser, IL_ROLE_KEYWORD);
    il_parse_pivot_source(parser, select);
    il_select clauses = {0};
    if (il_accept(parser, IL_KW_ON)) {
        do {
            parse_item(parser, &clauses);
        } while (il_accept_kind(parser, IL_TOKEN_COMMA));
    }
    if (il_accept(parser, IL_KW_USING)) {
        const size_t unnamed = parser->tree->unnamed.count;
        parse_items(parser, &clauses);
        /* A lone aggregate's text is no part of the columns' names. */
        if (clauses.items.count == 1) parser->tree->unnamed.count = unnamed;
    }
    if (il_accept_pair(parser, IL_KW_INTO, IL_KW_NAME) && il_sees_name(parser, 0)) {
        il_take(parser, IL_ROLE_LABEL);
        if (!il_accept(parser, IL_KW_VALUE)) il_accept(parser, IL_KW_VALUES);
        parse_keys(parser, &clauses);
    }
}

static void parse_summary(il_parser *parser, il_select *select) {
    if (il_sees(parser, 0, IL_KW_SHOW)) parser->tree->unobservable = true;
    il_take(parser, IL_ROLE_KEYWORD);
    if (il_starts_query(parser->tree, parser->at))
        il_parse_statement(parser);
    else
        il_parse_bare_table(parser, select);
}

il_select *il_parse_select(il_parser *parser) {
    il_select *select = start_select(parser);
    select->implicit_star = true;
    const char *opaque = NULL;
    if (il_accept(parser, IL_KW_VALUES)) {
        parse_rows(parser, select);
    } else if (il_accept(parser, IL_KW_TABLE)) {
        il_parse_bare_table(parser, select);
    } else if (il_sees(parser, 0, IL_KW_PIVOT) || il_sees(parser, 0, IL_KW_PIVOT_WIDER) ||
               il_sees(parser, 0, IL_KW_UNPIVOT) || il_sees(parser, 0, IL_KW_PIVOT_LONGER)) {
        parse_pivot(parser, select);
        opaque = "PIVOT or UNPIVOT";
    } else if (il_is_summary(il_peek(parser, 0))) {
        parse_summary(parser, select);
        opaque = "SUMMARIZE or DESCRIBE";
    }
    while (!il_at_end(parser) && !il_sees_statement_clause(parser)) parse_clause(parser, select);
    if (opaque) select->opaque = opaque;
    select->span.end = parser->at;
    return select;
}
