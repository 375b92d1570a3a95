/* Replaces calls with bodies, and parameters with arguments. */
#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "sql/macro/fragment.h"
#include "sql/query.h"

#define ARGUMENTS "interlace__arguments"
#define BODY "interlace__body"

typedef struct expansion {
    il_macros *macros;
    il_arena *arena;
    const il_dialect *dialect;
    size_t written, limit; /* bytes, counted each time that they are copied */
    unsigned nesting, calls;
    il_error *err;
} expansion;

/* What has been emitted. As an argument, it binds as tightly as a name. */
typedef struct output {
    il_sql *sql;
    bool has_names;   /* of columns or tables, which a query in a body could take for its own */
    bool counts_rows; /* by a window or count(*), which would see that query's rows */
} output;

typedef output argument;

/* The caller's own text, or one call of a macro. */
typedef struct frame {
    const il_fragment *fragment;
    const il_sql *text; /* the fragment's, with the places of this call */
    const struct frame *caller;
    unsigned depth;
    const il_macro *macro;
    const argument *arguments;
    bool is_shielded; /* within emit_query */
} frame;

/* A call as written: its name starts at `name`, and its brackets at `open`. */
typedef struct call {
    const frame *in;
    uint32_t name, open;
    il_spans arguments;
} call;

static il_status emit_span(expansion *state, const frame *in, il_span span, output *out);

static size_t offset_of(const frame *in, uint32_t index) {
    return in->fragment->tree->tokens[index].start;
}

#define FAIL_AT(state, in, index, ...)                                                             \
    (il_error_set((state)->err, IL_EDEFINITION, (il_location){0}, __VA_ARGS__),                    \
     il_sql_blame((in)->text, offset_of(in, index), (state)->err), IL_EDEFINITION)

static const char *name_at(const expansion *state, const frame *in, uint32_t index) {
    const il_token token = il_tree_token(in->fragment->tree, index);
    if (token.kind != IL_TOKEN_WORD && token.kind != IL_TOKEN_QUOTED) return NULL;
    return il_token_value(state->arena, in->text, token);
}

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

static il_status evaluate(expansion *state, const frame *in, il_span span, argument *value) {
    if (span.start >= span.end) return FAIL_AT(state, in, span.start, "an argument is missing");
    *value = (argument){il_sql_new(state->arena, state->dialect)};
    return emit_atom(state, in, span, value);
}

static il_status emit_variable(expansion *state, const call *site, output *out) {
    const il_spans given = site->arguments;
    argument first = {0};
    const char *name = NULL, *literal = NULL;
    if (given.count == 1 || given.count == 2)
        IL_TRY(evaluate(state, site->in, given.items[0], &first));
    const il_token token = first.sql ? il_token_next(first.sql, 0) : (il_token){0};
    if (token.kind == IL_TOKEN_STRING) name = il_token_value(state->arena, first.sql, token);
    if (!name)
        return FAIL_AT(state, site->in, site->name,
                       "var() takes a name in single quotes, and a default if it has one: "
                       "var('region')");
    const il_macros *macros = state->macros;
    if (macros->variable(macros->context, name, given.count == 2, state->dialect, &literal,
                         state->err) != IL_OK)
        return il_sql_blame(site->in->text, offset_of(site->in, site->name), state->err);
    if (!literal) return emit_atom(state, site->in, given.items[1], out);
    separate(out, *literal);
    il_sql_substitute(out->sql, literal, site->in->text, offset_of(site->in, site->name));
    state->written += strlen(literal);
    return IL_OK;
}

/* A frame for a macro's body or default, whose places lead back to the call. */
static il_status enter(expansion *state, const call *site, il_macro_text *text, bool is_expression,
                       frame *entered) {
    const il_fragment **parsed = &text->parsed[state->dialect->id];
    il_arena *kept = state->macros->arena;
    if (!*parsed)
        IL_TRY(il_fragment_parse(kept, il_sql_format(kept, state->dialect, "%Q", text->sql),
                                 is_expression, parsed, state->err));
    il_sql *place = il_sql_new(state->arena, state->dialect), *view = IL_NEW(state->arena, il_sql);
    il_sql_substitute(place, "?", site->in->text, offset_of(site->in, site->name));
    *view = *(*parsed)->tree->text;
    il_segment *segment = IL_NEW(state->arena, il_segment);
    *segment = view->segments.items[0];
    il_source *source = IL_NEW(kept, il_source);
    *source = *segment->source;
    if (place->segments.count) {
        source->caller = place->segments.items[0].source;
        source->call_offset = place->segments.items[0].source_offset;
    }
    segment->source = source;
    view->segments.items = segment;
    *entered = (frame){*parsed, view, site->in, site->in->depth + 1};
    if (entered->depth <= IL_MAX_MACRO_DEPTH) return IL_OK;
    return FAIL_AT(state, site->in, site->name,
                   "macros call each other past the limit of %d levels", IL_MAX_MACRO_DEPTH);
}

static il_span whole(const frame *in) {
    return (il_span){in->fragment->first, in->fragment->tree->count};
}

static il_status explain(const expansion *state, const il_macro *macro) {
    il_strings names = {0};
    for (size_t i = 0; i < macro->parameters.count; i++)
        IL_PUSH(state->arena, names, macro->parameters.items[i].name);
    const il_location place = il_sql_locate(macro->file, macro->offset);
    il_hint(state->err, "%s(%s) is defined in %s:%d", macro->name,
            il_join(state->arena, names, ", "), place.file, place.line);
    return IL_EDEFINITION;
}

static il_status choose_overload(expansion *state, const call *site, il_macro **macro) {
    const bool in_from = site->in->fragment->from[site->name];
    const size_t count = site->arguments.count;
    il_macro *nearest = *macro;
    assert(nearest);
    for (il_macro *each = nearest; each; each = each->overload) {
        if (each->is_table != in_from) continue;
        const bool fits = count >= each->required && count <= each->parameters.count;
        if (fits || nearest->is_table != in_from) nearest = each;
        if (count == each->parameters.count) break;
    }
    *macro = nearest;
    if (nearest->is_table != in_from)
        (void)FAIL_AT(state, site->in, site->name, "macro \"%s\" gives %s", nearest->name,
                      in_from ? "a value, so it cannot stand in FROM"
                              : "a table, so it belongs in FROM");
    else if (count < nearest->required || count > nearest->parameters.count)
        (void)FAIL_AT(
            state, site->in, site->name, "macro \"%s\" takes %s%s, not %zu", nearest->name,
            nearest->required == nearest->parameters.count
                ? ""
                : il_format(state->arena, "%zu to ", nearest->required),
            il_counted(state->arena, (int64_t)nearest->parameters.count, "argument"), count);
    else
        return IL_OK;
    return explain(state, nearest);
}

static il_status bind_given(expansion *state, const call *site, const il_macro *macro,
                            argument *arguments) {
    const il_tree *tree = site->in->fragment->tree;
    for (size_t i = 0; i < site->arguments.count; i++) {
        il_span span = site->arguments.items[i];
        const il_macro_parameter *parameter = &macro->parameters.items[i];
        assert(parameter); /* the overload has at least this many */
        const char *name = name_at(state, site->in, span.start);
        const il_token mark = il_tree_token(tree, span.start + 1);
        if (name && (il_token_is(tree->text, mark, ":=") || il_token_is(tree->text, mark, "=>"))) {
            parameter = il_map_get(&macro->parameters_by_name, name);
            span.start += 2;
        }
        argument *slot = parameter ? &arguments[parameter - macro->parameters.items] : NULL;
        if (!slot || slot->sql) {
            (void)FAIL_AT(state, site->in, site->arguments.items[i].start, "macro \"%s\" %s \"%s\"",
                          macro->name, slot ? "is given two values for" : "has no parameter",
                          slot ? parameter->name : name);
            return explain(state, macro);
        }
        IL_TRY(evaluate(state, site->in, span, slot));
    }
    return IL_OK;
}

static il_status bind(expansion *state, const call *site, il_macro *macro, argument *arguments) {
    IL_TRY(bind_given(state, site, macro, arguments));
    for (size_t i = 0; i < macro->parameters.count; i++) {
        il_macro_parameter *parameter = &macro->parameters.items[i];
        if (!arguments[i].sql && !parameter->fallback.sql) {
            (void)FAIL_AT(state, site->in, site->name, "macro \"%s\" needs a value for \"%s\"",
                          macro->name, parameter->name);
            return explain(state, macro);
        }
        if (!arguments[i].sql) {
            frame inner;
            IL_TRY(enter(state, site, &parameter->fallback, true, &inner));
            IL_TRY(evaluate(state, &inner, whole(&inner), &arguments[i]));
        }
        if (parameter->type)
            arguments[i].sql = il_sql_format(state->arena, state->dialect, "CAST(%Q AS %s)",
                                             arguments[i].sql, parameter->type);
    }
    return IL_OK;
}

/* The argument that this token stands for, or NULL. */
static const argument *argument_at(const expansion *state, const frame *in, uint32_t index) {
    const il_lexeme *token = &in->fragment->tree->tokens[index];
    const bool may_be = in->macro && !in->fragment->lambda_variable[index] &&
                        (token->role == IL_ROLE_COLUMN || token->role == IL_ROLE_NONE);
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
        il_sql_append(out->sql, " AS %I", il_tree_key(tree, site->open - 1));
    return IL_OK;
}

static il_status refuse_recursion(expansion *state, const call *site, const il_macro *macro) {
    const char *path = macro->name;
    for (const frame *above = site->in; above->macro != macro; above = above->caller)
        if (above->macro) path = il_format(state->arena, "%s -> %s", above->macro->name, path);
    return FAIL_AT(state, site->in, site->name, "macro \"%s\" calls itself: %s -> %s", macro->name,
                   macro->name, path);
}

static il_status emit_macro(expansion *state, const call *site, il_macro *macro, output *out) {
    if (++state->calls > IL_MAX_MACRO_CALLS)
        return FAIL_AT(state, site->in, site->name, "the query expands past the limit of %s",
                       il_counted(state->arena, IL_MAX_MACRO_CALLS, "macro call"));
    IL_TRY(choose_overload(state, site, &macro));
    for (const frame *above = site->in; above; above = above->caller)
        if (above->macro == macro) return refuse_recursion(state, site, macro);
    argument *arguments = IL_NEW_ARRAY(state->arena, argument, macro->parameters.count);
    IL_TRY(bind(state, site, macro, arguments));
    frame body;
    IL_TRY(enter(state, site, &macro->body, !macro->is_table, &body));
    body.macro = macro;
    body.arguments = arguments;
    return macro->is_table ? emit_table(state, site, &body, out)
                           : emit_atom(state, &body, whole(&body), out);
}

/* The name of the function whose call starts at this token, or NULL. */
static const char *called_name(const expansion *state, const frame *in, uint32_t index,
                               uint32_t *open) {
    const il_tree *tree = in->fragment->tree;
    const il_lexeme *tokens = tree->tokens;
    if (index && tokens[index - 1].kind == IL_TOKEN_DOT) return NULL;
    *open =
        index + 2 < tree->count && tokens[index + 1].kind == IL_TOKEN_DOT ? index + 3 : index + 1;
    const il_role role = tokens[*open - 1].role;
    if (!il_token_is(tree->text, il_tree_token(tree, *open), "(")) return NULL;
    /* The engines allow no call in INTERVAL f(n) DAY or SAMPLE var('n'), so the parser saw none. */
    const bool is_call = (index && tokens[index - 1].keyword == IL_KW_INTERVAL) ||
                         tokens[*open + 1].kind == IL_TOKEN_STRING;
    if (role == IL_ROLE_TYPE || (!is_call && (role == IL_ROLE_LABEL || role == IL_ROLE_KEYWORD)))
        return NULL;
    const char *first = name_at(state, in, index), *last = name_at(state, in, *open - 1);
    if (!first || !last) return NULL;
    if (*open == index + 1 || il_equal_nocase(first, "main")) return last;
    return il_format(state->arena, "%s.%s", first, last);
}

/* DuckDB reads x.f() as f(x). Left alone, it would miss the macro, or find a function that the
 * macro hides. */
static il_status refuse_chaining(expansion *state, const frame *in, uint32_t index) {
    const il_tree *tree = in->fragment->tree;
    if (state->dialect->id != IL_DUCKDB || index < 2 ||
        tree->tokens[index - 1].kind != IL_TOKEN_DOT ||
        !il_token_is(tree->text, il_tree_token(tree, index + 1), "("))
        return IL_OK;
    const char *name = name_at(state, in, index), *schema = name_at(state, in, index - 2);
    if (!name || !il_map_get(&state->macros->by_name, name) || il_equal_nocase(schema, "main") ||
        il_equal_nocase(schema, "pg_catalog"))
        return IL_OK;
    (void)FAIL_AT(state, in, index, "macro \"%s\" cannot be chained after a dot", name);
    return il_hint(state->err, "write %s(x) in place of x.%s()", name, name);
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

/* Emits the token at `*at`, or all that starts there, and steps past it. */
static il_status emit_next(expansion *state, const frame *in, uint32_t *at, output *out) {
    const il_tree *tree = in->fragment->tree;
    const uint32_t index = (*at)++;
    const il_lexeme *token = &tree->tokens[index];
    call site = {in, index};
    const char *name = called_name(state, in, index, &site.open);
    il_macro *macro = name ? il_map_get(&state->macros->by_name, name) : NULL;
    const argument *given = argument_at(state, in, index);
    if (macro || il_equal_nocase(name, "var")) {
        *at = il_tree_skip(tree, site.open);
        site.arguments = il_split_arguments(tree, state->arena, site.open);
        return macro ? emit_macro(state, &site, macro, out) : emit_variable(state, &site, out);
    }
    IL_TRY(refuse_chaining(state, in, index));
    if (in->macro && !in->is_shielded && !in->macro->is_table && il_tree_subquery(tree, index)) {
        *at = token->link;
        copy(state, out, in->text, token->start, token->end);
        return emit_query(state, in, (il_span){index + 1, token->link}, out);
    }
    if (given) {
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

/* Spares most queries a second parse. */
static bool may_have_calls(const expansion *state, const il_sql *text) {
    if (!state->macros->by_name.count && !strcasestr(text->buf.text, "var")) return false;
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

il_status il_macros_expand(il_macros *macros, const il_sql *text, bool is_expression,
                           const il_sql **expanded, il_error *err) {
    expansion state = {macros, il_arena_new(), text->dialect,
                       .limit = text->buf.length + IL_MAX_EXPANSION_BYTES, .err = err};
    *expanded = text;
    const il_status status =
        may_have_calls(&state, text) ? expand(&state, text, is_expression, expanded) : IL_OK;
    il_arena_free(state.arena);
    return status;
}
