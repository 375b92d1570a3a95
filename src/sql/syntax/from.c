/* FROM items and joins. */
#include <string.h>

#include "sql/syntax/parser.h"

void il_parse_name_list(il_parser *parser, il_name_tokens *names, il_token_role role) {
    if (!il_sees_text(parser, 0, "(") || il_peek(parser, 0)->opens_query) return;
    const uint32_t outer = il_enter(parser);
    while (!il_at_end(parser)) {
        if (il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_STRING))
            IL_PUSH(parser->arena, *names, il_take(parser, role));
        il_parse_type(parser);
        while (!il_at_end(parser) && !il_accept_kind(parser, IL_TOKEN_COMMA))
            parser->at = il_tree_skip(parser->tree, parser->at);
    }
    il_leave(parser, outer);
}

/* DuckDB takes either kind of quote around a path, and around a table's name. */
static bool is_path(const il_parser *parser, il_span name) {
    static const char *const endings[] = {".csv",    ".tsv",  ".parquet", ".json", ".jsonl",
                                          ".ndjson", ".xlsx", ".gz",      ".zst"};
    const il_token_kind kind = parser->tree->tokens[name.start].kind;
    if (!parser->dialect->syntax.file_tables || name.end != name.start + 1 || kind == IL_TOKEN_WORD)
        return false;
    const char *text = il_tree_key(parser->tree, name.start);
    if (strpbrk(text, kind == IL_TOKEN_STRING ? "/.*" : "/")) return true;
    for (size_t i = 0; i < IL_COUNT(endings); i++)
        if (il_ends_with(text, endings[i])) return true;
    return false;
}

static il_with *find_cte(const il_parser *parser, il_span name) {
    const bool recurring =
        name.end == name.start + 3 && parser->tree->tokens[name.start].keyword == IL_KW_RECURRING;
    if (!parser->ctes.count || (name.end != name.start + 1 && !recurring)) return NULL;
    il_with *cte = il_map_get(&parser->ctes, il_tree_key(parser->tree, name.end - 1));
    while (cte && cte->visible_from > name.start) cte = cte->hidden;
    if (cte && !cte->body) cte->reads_itself = true;
    return cte;
}

static bool sees_table_name(const il_parser *parser) {
    return il_sees_name(parser, 0) || il_sees_kind(parser, 0, IL_TOKEN_STRING);
}

static void parse_named(il_parser *parser, il_from *from) {
    il_tree *tree = parser->tree;
    from->span.start = il_take(parser, IL_ROLE_TABLE);
    for (; il_sees_kind(parser, 0, IL_TOKEN_DOT) && il_sees_name(parser, 1);
         il_take(parser, IL_ROLE_TABLE))
        parser->at++;
    from->span.end = parser->at;
    const bool is_call = il_sees_text(parser, 0, "(");
    from->cte = is_call ? NULL : find_cte(parser, from->span);
    if (is_call) {
        from->kind = IL_FROM_FUNCTION;
        tree->tokens[parser->at - 1].role = IL_ROLE_FUNCTION;
        IL_PUSH(parser->arena, tree->others, from);
        il_parse_brackets(parser);
        from->span.end = parser->at;
    } else if (from->cte) {
        from->kind = IL_FROM_CTE;
    } else if (is_path(parser, from->span)) {
        from->kind = IL_FROM_FILE;
        IL_PUSH(parser->arena, tree->others, from);
    } else {
        from->reference = tree->tables.count;
        IL_PUSH(parser->arena, tree->tables, from);
    }
}

void il_parse_bare_table(il_parser *parser, il_select *select) {
    if (!sees_table_name(parser)) return;
    il_from *from = IL_NEW(parser->arena, il_from);
    parse_named(parser, from);
    IL_PUSH(parser->arena, select->from, from);
}

static bool sees_one_of(const il_parser *parser, const char *const *words) {
    while (words && *words && !il_sees_text(parser, 0, *words)) words++;
    return words && *words;
}

static bool take_sample(il_parser *parser, il_select *select) {
    if (!il_accept(parser, IL_KW_TABLESAMPLE) &&
        !il_accept_pair(parser, IL_KW_USING, IL_KW_SAMPLE) &&
        !(parser->dialect->syntax.bare_samples && il_accept(parser, IL_KW_SAMPLE)))
        return false;
    parser->tree->unobservable = true;
    select->opaque = "a sample";
    if (il_sees_name(parser, 0)) il_take(parser, IL_ROLE_KEYWORD);
    if (il_accept_kind(parser, IL_TOKEN_NUMBER) && il_sees_text(parser, 0, "%")) parser->at++;
    if (!il_accept(parser, IL_KW_PERCENT)) il_accept(parser, IL_KW_ROWS);
    if (il_sees_kind(parser, 0, IL_TOKEN_OPEN)) il_parse_brackets(parser);
    if (il_accept(parser, IL_KW_REPEATABLE) && il_sees_kind(parser, 0, IL_TOKEN_OPEN))
        il_parse_brackets(parser);
    return true;
}

/* DuckDB's AT (VERSION => 1); Spark's VERSION AS OF 1, and its WITH (options). */
static bool take_version(il_parser *parser, il_select *select) {
    const il_keyword introducer = parser->dialect->syntax.versions_as_of ? IL_KW_WITH : IL_KW_AT;
    const uint32_t prefix = il_sees(parser, 0, IL_KW_FOR);
    if ((parser->dialect->syntax.versions_at || parser->dialect->syntax.versions_as_of) &&
        il_sees_text(parser, 1, "(") && il_accept(parser, introducer)) {
        il_parse_brackets(parser);
    } else if (il_sees_text(parser, 1, "(") &&
               sees_one_of(parser, parser->dialect->syntax.past_words)) {
        il_take(parser, IL_ROLE_KEYWORD);
        il_parse_brackets(parser);
    } else if (parser->dialect->syntax.versions_as_of && il_sees_name(parser, prefix) &&
               il_sees(parser, prefix + 1, IL_KW_AS) && il_sees(parser, prefix + 2, IL_KW_OF)) {
        for (uint32_t words = prefix + 3; words--;) il_take(parser, IL_ROLE_KEYWORD);
        il_parse_expression(parser);
    } else {
        return false;
    }
    parser->tree->unobservable = true;
    select->opaque = "time travel";
    return true;
}

static bool is_qualifier(il_parser *parser, uint32_t name) {
    const il_tree *tree = parser->tree;
    if (!parser->qualifiers.arena) {
        parser->qualifiers = il_map_new(parser->arena);
        for (uint32_t at = 1; at < tree->count; at++)
            if (tree->tokens[at].kind == IL_TOKEN_DOT)
                il_map_put(&parser->qualifiers, il_tree_key(tree, at - 1), tree);
    }
    return il_map_get(&parser->qualifiers, il_tree_key(tree, name));
}

/* In `JOIN u NEAREST 1 BY ...`, the first word of unknown syntax stands where an alias would. It is
 * none if the query goes on calling the table by its name. */
static bool sees_unknown_syntax(il_parser *parser, const il_from *from) {
    const bool goes_on = il_sees_kind(parser, 1, IL_TOKEN_NUMBER) ||
                         il_sees_kind(parser, 1, IL_TOKEN_STRING) ||
                         (il_sees_name(parser, 1) && !il_sees_clause(parser, 1) &&
                          !il_sees_trait(parser, 1, IL_JOINING) && !il_sees(parser, 1, IL_KW_AT));
    return goes_on && from->kind == IL_FROM_TABLE && from->span.end &&
           !is_qualifier(parser, parser->at) && is_qualifier(parser, from->span.end - 1);
}

static void parse_alias(il_parser *parser, il_from *from) {
    if (il_accept(parser, IL_KW_AS)) {
        if (sees_table_name(parser)) from->alias = il_take(parser, IL_ROLE_LABEL);
    } else if (il_sees_name(parser, 0) && !il_sees_clause(parser, 0) &&
               !il_sees_trait(parser, 0, IL_JOINING) &&
               !(il_sees(parser, 0, IL_KW_AT) && parser->dialect->syntax.versions_at) &&
               !sees_one_of(parser, parser->dialect->syntax.table_words) &&
               !sees_unknown_syntax(parser, from)) {
        from->alias = il_take(parser, IL_ROLE_LABEL);
    } else {
        return;
    }
    il_parse_name_list(parser, &from->columns, IL_ROLE_LABEL);
}

static bool take_pivot(il_parser *parser, il_select *select) {
    if (!il_accept(parser, IL_KW_PIVOT) && !il_accept(parser, IL_KW_UNPIVOT)) return false;
    select->opaque = "PIVOT or UNPIVOT";
    if (!il_accept_pair(parser, IL_KW_INCLUDE, IL_KW_NULLS))
        il_accept_pair(parser, IL_KW_EXCLUDE, IL_KW_NULLS);
    if (il_sees_kind(parser, 0, IL_TOKEN_OPEN)) {
        const bool outer = parser->in_pivot;
        parser->in_pivot = true;
        il_parse_brackets(parser);
        parser->in_pivot = outer;
    }
    parse_alias(parser, &(il_from){0});
    return true;
}

/* Joins in brackets become part of the list around them, which is exact for ON conditions. */
static void parse_bracketed_joins(il_parser *parser, il_select *select) {
    const size_t first = select->from.count;
    const uint32_t outer = il_enter(parser);
    il_parse_from_list(parser, select);
    while (!il_at_end(parser)) il_parse_unknown(parser, select);
    il_leave(parser, outer);
    select->nests_joins |= first > 0;
    il_from named = {0};
    parse_alias(parser, &named);
    if (named.alias || (first && select->merges_columns)) select->opaque = "joins in brackets";
}

static void parse_source(il_parser *parser, il_select *select, il_from *from) {
    if (il_sees_kind(parser, 0, IL_TOKEN_OPEN)) {
        from->kind = IL_FROM_QUERY;
        from->query = il_parse_bracketed_statement(parser);
    } else if (il_sees(parser, 0, IL_KW_VALUES) && il_starts_query(parser->tree, parser->at)) {
        from->kind = IL_FROM_QUERY;
        from->query = il_parse_values(parser);
    } else if (il_sees_text(parser, 2, "(") && il_accept_pair(parser, IL_KW_ROWS, IL_KW_FROM)) {
        from->kind = IL_FROM_FUNCTION;
        parser->tree->unobservable = true;
        select->opaque = "ROWS FROM";
        il_parse_brackets(parser);
    } else {
        parse_named(parser, from);
        if (parser->dialect->syntax.inheritance && il_sees_text(parser, 0, "*")) parser->at++;
    }
    il_accept_pair(parser, IL_KW_WITH, IL_KW_ORDINALITY);
    const il_syntax *syntax = &parser->dialect->syntax;
    if (syntax->versions_as_of || syntax->past_words)
        while (take_version(parser, select) ||
               (syntax->samples_first && take_sample(parser, select)))
            continue;
    from->alias_place = parser->at;
    parse_alias(parser, from);
    IL_PUSH(parser->arena, select->from, from);
}

static void parse_item(il_parser *parser, il_select *select, il_joining joining) {
    il_from *from = IL_NEW(parser->arena, il_from);
    from->joining = joining;
    if (il_sees_name(parser, 0) && il_sees_text(parser, 1, ":")) {
        from->alias = il_take(parser, IL_ROLE_LABEL);
        parser->at++;
    }
    il_accept(parser, IL_KW_LATERAL);
    if (parser->dialect->syntax.inheritance) il_accept(parser, IL_KW_ONLY);
    il_refuse_template(parser);
    if (parser->dialect->syntax.stages &&
        (il_sees_text(parser, 0, "@") || il_sees_kind(parser, 0, IL_TOKEN_STRING)))
        parser->tree->unobservable = parser->tree->reads_stage = true;
    if (il_sees_kind(parser, 0, IL_TOKEN_OPEN) && !il_peek(parser, 0)->opens_query) {
        const size_t first = select->from.count;
        parse_bracketed_joins(parser, select);
        if (first < select->from.count) select->from.items[first]->joining = joining;
        if (from->alias || joining.filters || joining.natural) select->opaque = "joins in brackets";
    } else if (il_sees_kind(parser, 0, IL_TOKEN_OPEN) ||
               (sees_table_name(parser) &&
                (parser->dialect->syntax.few_reserved_words || !il_sees_clause(parser, 0)))) {
        parse_source(parser, select, from);
    }
    while (take_version(parser, select) || take_pivot(parser, select) ||
           (il_sees(parser, 0, IL_KW_TABLESAMPLE) && take_sample(parser, select)))
        continue;
}

/* Spark's LATERAL VIEW [OUTER] explode(x) name AS a, b. */
static void parse_lateral_view(il_parser *parser, il_select *select) {
    il_accept(parser, IL_KW_OUTER);
    if (!il_sees_name(parser, 0)) return;
    il_from *from = IL_NEW(parser->arena, il_from);
    parse_named(parser, from);
    if (il_sees_name(parser, 0) && !il_sees_clause(parser, 0))
        from->alias = il_take(parser, IL_ROLE_LABEL);
    il_accept(parser, IL_KW_AS);
    while (il_sees_name(parser, 0) && !il_sees_clause(parser, 0) &&
           !il_sees_trait(parser, 0, IL_JOINING)) {
        IL_PUSH(parser->arena, from->columns, il_take(parser, IL_ROLE_LABEL));
        if (!il_accept_kind(parser, IL_TOKEN_COMMA)) break;
    }
    IL_PUSH(parser->arena, select->from, from);
}

static il_joining parse_join_words(il_parser *parser, il_select *select) {
    il_joining joining = {0};
    while (!joining.joined && il_sees_trait(parser, 0, IL_JOINING)) {
        const il_keyword word = il_peek(parser, 0)->keyword;
        il_take(parser, IL_ROLE_KEYWORD);
        joining.joined = word == IL_KW_JOIN;
        joining.natural |= word == IL_KW_NATURAL;
        joining.filters |= word == IL_KW_SEMI || word == IL_KW_ANTI;
        joining.keeps_left |= word == IL_KW_LEFT || word == IL_KW_FULL;
        joining.keeps_right |= word == IL_KW_RIGHT || word == IL_KW_FULL;
        joining.nearest |= word == IL_KW_ASOF;
        if (word == IL_KW_POSITIONAL) select->opaque = "a positional join";
    }
    if (!joining.joined || (joining.filters && joining.keeps_right))
        select->opaque = IL_UNKNOWN_SYNTAX;
    if (il_accept(parser, IL_KW_BY) && il_sees_kind(parser, 0, IL_TOKEN_OPEN)) {
        select->opaque = IL_UNKNOWN_SYNTAX;
        il_parse_brackets(parser);
    }
    select->merges_columns |= joining.natural;
    return joining;
}

static void parse_using(il_parser *parser, il_select *select, il_from *right) {
    il_name_tokens names = {0};
    il_parse_name_list(parser, &names, IL_ROLE_COLUMN);
    select->merges_columns = true;
    if (right)
        right->joining.using = names;
    else
        select->opaque = "joins in brackets";
}

static void parse_more_joins(il_parser *parser, il_select *select) {
    il_from *right = NULL; /* the one item that a condition would belong to */
    for (;;) {
        if (il_accept_pair(parser, IL_KW_LATERAL, IL_KW_VIEW)) {
            parse_lateral_view(parser, select);
        } else if (take_pivot(parser, select) || take_sample(parser, select)) {
            right = NULL;
        } else if (il_sees_trait(parser, 0, IL_JOINING)) {
            const size_t first = select->from.count;
            parse_item(parser, select, parse_join_words(parser, select));
            right = select->from.count == first + 1 ? select->from.items[first] : NULL;
        } else if (il_accept(parser, IL_KW_ON)) {
            const il_span on = il_parse_expression(parser);
            IL_PUSH(parser->arena, select->conditions, on);
            if (right) right->joining.on = on;
            select->nests_joins |= !right;
            right = NULL;
        } else if (il_sees_text(parser, 1, "(") && il_accept(parser, IL_KW_USING)) {
            parse_using(parser, select, right);
            right = NULL;
        } else {
            return;
        }
    }
}

void il_parse_joins(il_parser *parser, il_select *select) {
    parse_more_joins(parser, select);
    while (il_accept_kind(parser, IL_TOKEN_COMMA)) {
        parse_item(parser, select, (il_joining){0});
        parse_more_joins(parser, select);
    }
}

void il_parse_from_list(il_parser *parser, il_select *select) {
    parse_item(parser, select, (il_joining){0});
    il_parse_joins(parser, select);
    /* The list goes on after syntax that is not understood, though not after Spark's |>. */
    while (!il_at_end(parser) && !il_sees_trait(parser, 0, IL_CLAUSE) &&
           !il_sees_statement_clause(parser) && !il_sees_text(parser, 0, "|>")) {
        il_parse_unknown(parser, select);
        il_parse_joins(parser, select);
    }
}

void il_parse_pivot_source(il_parser *parser, il_select *select) {
    parse_item(parser, select, (il_joining){0});
    /* Each join takes one condition; the ON after that is the pivot's own. */
    while (il_sees_trait(parser, 0, IL_JOINING)) {
        const uint32_t start = parser->at;
        const il_joining joining = parse_join_words(parser, select);
        const il_keyword first = parser->tree->tokens[start].keyword;
        parse_item(parser, select, joining);
        if (joining.natural || first == IL_KW_CROSS || first == IL_KW_POSITIONAL) continue;
        if (il_accept(parser, IL_KW_ON) || il_accept(parser, IL_KW_USING))
            il_parse_expression(parser);
    }
}
