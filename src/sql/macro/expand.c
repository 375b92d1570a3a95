/* Replaces calls with bodies, and parameters with arguments. */
#include <ctype.h>
#include <string.h>

#include "sql/macro/expansion.h"
#include "sql/query.h"

#define ARGUMENTS "interlace__arguments"
#define BODY "interlace__body"

static il_status emit_span(expansion *state, const frame *in, il_span span, output *out);

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

/* Keeps what is put in from running into its neighbour. */
static void separate(output *out, char next) {
    const il_buf *text = &out->sql->buf;
    if (text->length && is_word_byte(text->text[text->length - 1]) && is_word_byte(next))
        il_buf_putc(&out->sql->buf, ' ');
}

/* Tokens are copied one by one, but most follow each other in their file too. */
static void join_last_segments(il_sql *sql) {
    il_segment *last = &sql->segments.items[sql->segments.count - 1], *before = last - 1;
    if (!before->verbatim || !last->verbatim || before->source != last->source ||
        before->offset + before->length != last->offset ||
        before->source_offset + before->length != last->source_offset)
        return;
    before->length += last->length;
    sql->segments.count--;
}

static void copy(expansion *state, output *out, const il_sql *from, size_t start, size_t end) {
    if (start < end) separate(out, from->buf.text[start]);
    const size_t before = out->sql->segments.count;
    il_sql_copy(out->sql, from, start, end);
    state->written += end - start;
    if (before && out->sql->segments.count == before + 1) join_last_segments(out->sql);
}

static void emit_argument(expansion *state, output *out, const argument *given) {
    copy(state, out, given->sql, 0, given->sql->buf.length);
    out->has_names |= given->has_names;
    out->counts_rows |= given->counts_rows;
}

static il_status emit_atom(expansion *state, const frame *in, il_span span, output *out) {
    const bool is_atom = il_is_atom(in->fragment->tree, span);
    if (!is_atom) il_sql_append(out->sql, "(");
    IL_TRY(emit_span(state, in, span, out));
    if (!is_atom) il_sql_append(out->sql, ")");
    return IL_OK;
}

il_status il_expand_argument(expansion *state, const frame *in, il_span span, argument *value) {
    if (span.start >= span.end) return FAIL_AT(state, in, span.start, "an argument is missing");
    *value = (argument){il_sql_new(state->arena, state->dialect)};
    return emit_atom(state, in, span, value);
}

static il_var_default default_of(const call *site) {
    if (site->arguments.count < 2) return IL_NO_DEFAULT;
    const il_span given = site->arguments.items[1];
    const bool is_text = given.end == given.start + 1 &&
                         site->in->fragment->tree->tokens[given.start].kind == IL_TOKEN_STRING;
    return is_text ? IL_TEXT_DEFAULT : IL_OTHER_DEFAULT;
}

static il_var_place place_of(const call *site) {
    const il_tree *tree = site->in->fragment->tree;
    const uint32_t name = site->name, after = il_tree_skip(tree, site->open);
    if (name && il_token_is(tree->text, il_tree_token(tree, name - 1), "in")) return IL_AFTER_IN;
    const bool in_brackets = name > 1 &&
                             il_token_is(tree->text, il_tree_token(tree, name - 1), "(") &&
                             tree->tokens[name - 1].link == after;
    return in_brackets && il_token_is(tree->text, il_tree_token(tree, name - 2), "in")
               ? IL_IN_BRACKETS_OF_IN
               : IL_AS_VALUE;
}

static il_status emit_variable(expansion *state, const call *site, output *out) {
    const il_spans given = site->arguments;
    argument first = {0};
    const char *name = NULL, *literal = NULL;
    if (given.count == 1 || given.count == 2)
        IL_TRY(il_expand_argument(state, site->in, given.items[0], &first));
    const il_token token = first.sql ? il_token_next(first.sql, 0) : (il_token){0};
    if (token.kind == IL_TOKEN_STRING) name = il_token_value(state->arena, first.sql, token);
    if (!name)
        return FAIL_AT(state, site->in, site->name,
                       "var() takes a name in single quotes, and a default if it has one: "
                       "var('region')");
    const il_macros *macros = state->macros;
    if (macros->variable(macros->context, name, default_of(site), place_of(site), state->dialect,
                         &literal, state->err) != IL_OK)
        return il_sql_blame(site->in->text, offset_of(site->in, site->name), state->err);
    if (!literal) return emit_atom(state, site->in, given.items[1], out);
    separate(out, *literal);
    il_sql_substitute(out->sql, literal, site->in->text, offset_of(site->in, site->name));
    state->written += strlen(literal);
    return IL_OK;
}

static bool takes_name(const expansion *state, const frame *in, uint32_t index) {
    const il_from *from = in->fragment->from[index];
    return state->is_check && in->depth == 1 &&
           (in->fragment->tree->tokens[index].role == IL_ROLE_FIELD ||
            (from && from->kind == IL_FROM_TABLE && from->span.end == index + 1));
}

static void emit_name(expansion *state, output *out, const argument *given, bool is_table) {
    const il_token token = il_token_next(given->sql, 0);
    const char *text =
        token.kind == IL_TOKEN_STRING ? il_token_value(state->arena, given->sql, token) : NULL;
    if (!text) {
        emit_argument(state, out, given);
        return;
    }
    text = il_folded(state->arena, state->dialect, text);
    const il_strings parts = il_split(state->arena, text, is_table ? "." : "");
    for (size_t i = 0; i < parts.count; i++)
        il_sql_append(out->sql, i ? ".%I" : "%I", parts.items[i]);
}

/* The argument that this token stands for, or NULL. */
static const argument *argument_at(const expansion *state, const frame *in, uint32_t index) {
    const il_lexeme *token = &in->fragment->tree->tokens[index];
    const bool may_be = in->macro && !in->fragment->lambda_variable[index] &&
                        (token->role == IL_ROLE_COLUMN || token->role == IL_ROLE_NONE ||
                         takes_name(state, in, index));
    const char *name = may_be ? name_at(state, in, index) : NULL;
    const il_macro_parameter *found =
        name ? il_map_get(&in->macro->parameters_by_name, name) : NULL;
    return found ? &in->arguments[found - in->macro->parameters.items] : NULL;
}

/* Emits a query from a body. Arguments that name columns are evaluated in a row beside it, where
 * its own tables cannot lend them another meaning. */
static il_status emit_query(expansion *state, const frame *in, il_span span, output *out) {
    const size_t count = in->macro->parameters.count;
    argument *inner = IL_NEW_ARRAY(state->arena, argument, count);
    memcpy(inner, in->arguments, count * sizeof *inner);
    const char *row = il_format(state->arena, ARGUMENTS "_%u", in->depth);
    bool any = false;
    for (uint32_t at = span.start; at < span.end; at++) {
        const argument *given = argument_at(state, in, at);
        const size_t index = given ? (size_t)(given - in->arguments) : 0;
        if (given && given->counts_rows) {
            (void)FAIL_AT(state, in, at,
                          "a window function or count(*) cannot be passed into this subquery");
            return il_hint(state->err, "compute it as a column first, and pass that column");
        }
        if (!given || !given->has_names || inner[index].sql != given->sql) continue;
        const char *column = il_format(state->arena, "interlace__%zu", index + 1);
        il_sql_append(out->sql, any ? ", " : "SELECT " BODY ".* FROM (SELECT ");
        emit_argument(state, out, given);
        il_sql_append(out->sql, " AS %s", column);
        inner[index].sql = il_sql_format(state->arena, state->dialect, "%s.%s", row, column);
        any = true;
    }
    frame shielded = *in;
    shielded.arguments = inner;
    shielded.is_shielded = true;
    if (any) il_sql_append(out->sql, ") AS %s, LATERAL (", row);
    IL_TRY(emit_span(state, &shielded, span, out));
    if (any) il_sql_append(out->sql, ") AS " BODY);
    return IL_OK;
}

static il_status emit_table(expansion *state, const call *site, frame *body, output *out) {
    const il_fragment *around = site->in->fragment;
    const il_tree *tree = around->tree;
    /* Where no other column is in sight, an argument can only mean one of the body's. */
    bool is_lateral = around->sees_outer_columns[site->name] || site->in->is_shielded;
    for (uint32_t at = site->open; at < tree->tokens[site->open].link; at++)
        is_lateral |=
            tree->tokens[at].role == IL_ROLE_COLUMN && tree->tokens[at + 1].kind == IL_TOKEN_DOT;
    is_lateral &= !(state->is_check && body->depth == 1);
    bool has_names = false;
    for (size_t i = 0; i < body->macro->parameters.count; i++)
        has_names |= body->arguments[i].has_names;
    const il_lexeme *before = &tree->tokens[site->name - 1];
    separate(out, 'L');
    if (is_lateral && has_names && before->keyword != IL_KW_LATERAL)
        il_sql_append(out->sql, "LATERAL ");
    il_sql_append(out->sql, "(");

    IL_TRY((is_lateral ? emit_query : emit_span)(state, body, whole(body), out));
    il_sql_append(out->sql, ")");
    if (!around->from[site->name]->alias)
        il_sql_append(out->sql, " AS %I",
                      (state->dialect->naming.upper_case ? il_tree_stored
                                                         : il_tree_key)(tree, site->open - 1));
    return IL_OK;
}

static il_status emit_macro(expansion *state, const call *site, il_macro *macro, output *out) {
    frame body;
    IL_TRY(il_enter_call(state, site, macro, &body));
    return body.macro->is_table ? emit_table(state, site, &body, out)
                                : emit_atom(state, &body, whole(&body), out);
}

/* A table of a body, if a caller has a CTE of that name. */
static bool would_be_hidden(const expansion *state, const frame *in, uint32_t index) {
    const il_from *from = in->fragment->from[index];
    if (!from || from->kind != IL_FROM_TABLE || from->span.end != index + 1) return false;
    const char *name = name_at(state, in, index);
    for (const frame *above = in->caller; name && above; above = above->caller)
        if (il_map_get(&above->fragment->cte_names, name)) return true;
    return false;
}

/* In a check's subquery over another table, the checked column's name could mean that table's. */
static il_status refuse_capture(expansion *state, const frame *in, uint32_t index,
                                const argument *given) {
    const il_tree *tree = in->fragment->tree;
    if (!state->is_check || in->depth != 1 || !given->has_names || given == in->arguments ||
        !in->fragment->sees_outer_columns[index] || tree->tokens[index].role != IL_ROLE_COLUMN)
        return IL_OK;
    const il_select *around = NULL;
    for (size_t i = 0; i < tree->selects.count; i++)
        if (index >= tree->selects.items[i]->span.start && index < tree->selects.items[i]->span.end)
            around = tree->selects.items[i];
    bool reads_other = false;
    for (size_t i = 0; around && i < around->from.count; i++) {
        const il_from *from = around->from.items[i];
        if (from->kind != IL_FROM_TABLE) continue;
        if (argument_at(state, in, from->span.start) == in->arguments) return IL_OK;
        reads_other = true;
    }
    if (!reads_other) return IL_OK;
    const char *name = name_at(state, in, index);
    (void)FAIL_AT(state, in, index, "\"%s\" could mean a column of this subquery's table", name);
    return il_hint(state->err, "give the tables aliases, and write one before it, as in m.%s",
                   name);
}

/* Emits the token at `*at`, or all that starts there, and steps past it. */
static il_status emit_next(expansion *state, const frame *in, uint32_t *at, output *out) {
    const il_tree *tree = in->fragment->tree;
    const uint32_t index = (*at)++;
    const il_lexeme *token = &tree->tokens[index];
    call site = {in, index};
    const char *name = il_called_name(state, in, index, &site.open);
    il_macro *macro = name ? il_map_get(&state->macros->by_name, name) : NULL;
    const argument *given = argument_at(state, in, index);
    if (macro || il_equal_nocase(name, "var")) {
        *at = il_tree_skip(tree, site.open);
        site.arguments = il_split_arguments(tree, state->arena, site.open);
        return macro ? emit_macro(state, &site, macro, out) : emit_variable(state, &site, out);
    }
    IL_TRY(il_refuse_chaining(state, in, index));
    if (in->macro && !in->is_shielded && !in->macro->is_table && il_tree_subquery(tree, index)) {
        *at = token->link;
        copy(state, out, in->text, token->start, token->end);
        return emit_query(state, in, (il_span){index + 1, token->link}, out);
    }
    if (given && takes_name(state, in, index)) {
        emit_name(state, out, given, token->role != IL_ROLE_FIELD);
        return IL_OK;
    }
    if (given) {
        IL_TRY(refuse_capture(state, in, index, given));
        emit_argument(state, out, given);
        return IL_OK;
    }
    out->has_names |= token->role == IL_ROLE_COLUMN || token->role == IL_ROLE_TABLE;
    out->counts_rows |= il_counts_rows(in->fragment, index);
    if (in->macro && in->fragment->lambda_variable[index]) {
        il_sql_append(out->sql, "%I",
                      il_format(state->arena, "interlace__%u_%s", in->depth,
                                il_lower(state->arena, name_at(state, in, index))));
        return IL_OK;
    }
    if (would_be_hidden(state, in, index)) il_sql_append(out->sql, " main.");
    copy(state, out, in->text, token->start, token->end);
    return IL_OK;
}

static il_status emit_span(expansion *state, const frame *in, il_span span, output *out) {
    const il_lexeme *tokens = in->fragment->tree->tokens;
    if (span.start < span.end && ++state->nesting > IL_MAX_SQL_DEPTH)
        return FAIL_AT(state, in, span.start, "calls are nested past the limit of %d levels",
                       IL_MAX_SQL_DEPTH);
    for (uint32_t at = span.start; at < span.end;) {
        const uint32_t start = at;
        IL_TRY(emit_next(state, in, &at, out));
        if (state->written > state->limit)
            return FAIL_AT(state, in, start, "macros and variables expand past the limit of %d MiB",
                           IL_MAX_EXPANSION_BYTES >> 20);
        if (at < span.end) copy(state, out, in->text, tokens[at - 1].end, tokens[at].start);
    }
    state->nesting -= span.start < span.end;
    return IL_OK;
}

/* Several times quicker than strcasestr. */
static bool spells_var(const char *text) {
    for (const char *at = text; (at = strpbrk(at, "vV")); at++)
        if (il_ascii_lower(at[1]) == 'a' && il_ascii_lower(at[2]) == 'r') return true;
    return false;
}

/* Spares most queries a second parse. */
static bool may_have_calls(const expansion *state, const il_sql *text) {
    if (!state->macros->by_name.count && !spells_var(text->buf.text)) return false;
    il_token before = {0}, name = {0};
    for (il_token token = il_token_next(text, 0); token.kind != IL_TOKEN_END;
         before = name, name = token, token = il_token_next(text, token.end)) {
        if (token.kind != IL_TOKEN_OPEN ||
            (name.kind != IL_TOKEN_WORD && name.kind != IL_TOKEN_QUOTED))
            continue;
        const char *called = il_token_value(state->arena, text, name);
        if (before.kind == IL_TOKEN_DOT || il_equal_nocase(called, "var") ||
            (called && il_map_get(&state->macros->by_name, called)))
            return true;
    }
    return false;
}

static il_status expand(expansion *state, const il_sql *text, bool is_expression,
                        const il_sql **expanded) {
    frame top = {0};
    IL_TRY(il_fragment_parse(state->arena, text, is_expression, &top.fragment, state->err));
    top.text = top.fragment->tree->text;
    output out = {il_sql_new(state->arena, text->dialect)};
    if (!is_expression) il_sql_copy(out.sql, text, 0, offset_of(&top, 0));
    IL_TRY(emit_span(state, &top, whole(&top), &out));
    *expanded = il_sql_format(state->macros->arena, text->dialect, "%Q", out.sql);
    return IL_OK;
}

static il_status expand_if_needed(expansion state, const il_sql *text, bool is_expression,
                                  const il_sql **expanded) {
    state.arena = il_arena_new();
    state.dialect = text->dialect;
    state.limit = text->buf.length + IL_MAX_EXPANSION_BYTES;
    *expanded = text;
    const il_status status =
        may_have_calls(&state, text) ? expand(&state, text, is_expression, expanded) : IL_OK;
    il_arena_free(state.arena);
    return status;
}

il_status il_macros_expand(il_macros *macros, const il_sql *text, bool is_expression,
                           const il_sql **expanded, il_error *err) {
    return expand_if_needed((expansion){macros, .err = err}, text, is_expression, expanded);
}

il_status il_macros_expand_check(il_macros *macros, const il_sql *text, const il_sql **expanded,
                                 il_error *err) {
    return expand_if_needed((expansion){macros, .err = err, .is_check = true}, text, false,
                            expanded);
}
