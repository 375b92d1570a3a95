/* Finds which macro a call means, and gives each of its parameters a value. */
#include <assert.h>

#include "sql/macro/expansion.h"

const char *il_called_name(const expansion *state, const frame *in, uint32_t index,
                           uint32_t *open) {
    const il_tree *tree = in->fragment->tree;
    const il_lexeme *tokens = tree->tokens;
    if (index && tokens[index - 1].kind == IL_TOKEN_DOT) return NULL;
    *open =
        index + 2 < tree->count && tokens[index + 1].kind == IL_TOKEN_DOT ? index + 3 : index + 1;
    const il_token_role role = tokens[*open - 1].role;
    if (!il_token_is(tree->text, il_tree_token(tree, *open), "(")) return NULL;
    /* The engines allow no call in INTERVAL f(n) DAY or SAMPLE var('n'), so the parser saw none. */
    const bool is_call = (index && tokens[index - 1].keyword == IL_KW_INTERVAL) ||
                         tokens[*open + 1].kind == IL_TOKEN_STRING;
    /* Nor in a type's size, as in DECIMAL(var('digits'), 2). */
    const bool is_var = il_token_is(tree->text, il_tree_token(tree, index), "var");
    if (role == IL_ROLE_TYPE ? !is_var
                             : !is_call && (role == IL_ROLE_LABEL || role == IL_ROLE_KEYWORD))
        return NULL;
    const char *first = name_at(state, in, index), *last = name_at(state, in, *open - 1);
    if (!first || !last) return NULL;
    if (*open == index + 1 || il_equal_nocase(first, "main")) return last;
    return il_format(state->arena, "%s.%s", first, last);
}

/* DuckDB reads x.f() as f(x). Left alone, it would miss the macro, or find a function that the
 * macro hides. */
il_status il_refuse_chaining(expansion *state, const frame *in, uint32_t index) {
    const il_tree *tree = in->fragment->tree;
    if (!state->dialect->syntax.chained_calls || index < 2 ||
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

/* A frame for a macro's body or default, whose places lead back to the call. */
static il_status enter(expansion *state, const call *site, il_macro_text *text, bool is_expression,
                       frame *entered) {
    const il_fragment **parsed = &text->parsed[il_dialect_index(state->dialect)];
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
        IL_TRY(il_expand_argument(state, site->in, span, slot));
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
            IL_TRY(il_expand_argument(state, &inner, whole(&inner), &arguments[i]));
        }
        if (parameter->type)
            arguments[i].sql = il_sql_format(state->arena, state->dialect, "CAST(%Q AS %s)",
                                             arguments[i].sql, parameter->type);
    }
    return IL_OK;
}

static il_status refuse_recursion(expansion *state, const call *site, const il_macro *macro) {
    const char *path = macro->name;
    for (const frame *above = site->in; above->macro != macro; above = above->caller)
        if (above->macro) path = il_format(state->arena, "%s -> %s", above->macro->name, path);
    return FAIL_AT(state, site->in, site->name, "macro \"%s\" calls itself: %s -> %s", macro->name,
                   macro->name, path);
}

il_status il_enter_call(expansion *state, const call *site, il_macro *macro, frame *body) {
    if (++state->calls > IL_MAX_MACRO_CALLS)
        return FAIL_AT(state, site->in, site->name, "the query expands past the limit of %s",
                       il_counted(state->arena, IL_MAX_MACRO_CALLS, "macro call"));
    IL_TRY(choose_overload(state, site, &macro));
    for (const frame *above = site->in; above; above = above->caller)
        if (above->macro == macro) return refuse_recursion(state, site, macro);
    argument *arguments = IL_NEW_ARRAY(state->arena, argument, macro->parameters.count);
    IL_TRY(bind(state, site, macro, arguments));
    IL_TRY(enter(state, site, &macro->body, !macro->is_table, body));
    body->macro = macro;
    body->arguments = arguments;
    return IL_OK;
}
