/* Finds what a name in an expression stands for. The engines rank its readings differently, so
 * every reading counts, outwards to the first scope that is known to have such a column. */
#include "sql/facts.h"
#include "sql/lineage/tracer.h"

typedef struct alias {
    const il_flow *flow;
    bool shadowed; /* FROM has a column of this name */
    bool tracked;  /* it is the tracked column, or a mere copy of it */
    uint32_t named_at;
} alias;

typedef struct search {
    il_scope *start;
    il_mention mention;
    il_blend blend;
    bool qualified;      /* some of the path names a FROM item */
    bool claimed;        /* something nearer could be what is meant */
    bool whole_row;      /* it may be a FROM item itself */
    il_scope *owner;     /* the nearest scope that it surely reads */
    const char *name;    /* the column's own spelling, if the path ends at it */
    uint32_t tracked_at; /* the token that names the tracked column, or 0 */
    il_meaning
        meaning; /* its nearest reading as a column of FROM; without a token if it has none */
} search;

il_scope il_scope_new(il_tracer *tracer, il_scope *outer, const il_select *select) {
    il_arena *arena = tracer->tree->arena;
    return (il_scope){.tracer = tracer,
                      .outer = outer,
                      .depth = outer ? outer->depth + 1 : 0,
                      .select = select,
                      .merged = il_map_new(arena),
                      .aliases = il_map_new(arena),
                      .windows = il_map_new(arena),
                      .rows = il_blend_new(&tracer->effort)};
}

static const il_flow *either(il_tracer *tracer, const il_flow *one, const il_flow *other) {
    il_blend blend = il_blend_new(&tracer->effort);
    il_blend_add(&blend, one);
    il_blend_add(&blend, other);
    return il_blend_finish(&blend);
}

void il_scope_add_alias(il_scope *scope, const il_attribute *column, const il_reading *reading) {
    const char *name = column->name;
    const alias *earlier = il_map_get(&scope->aliases, name);
    alias *added = IL_NEW(scope->tracer->tree->arena, alias);
    *added = (alias){reading->flow, reading->names_itself && !earlier,
                     column->tracked || reading->tracked, column->named_at};
    if (earlier) added->flow = either(scope->tracer, earlier->flow, reading->flow);
    il_map_put(&scope->aliases, name, added);
}

void il_blend_tokens(il_blend *blend, il_tracer *tracer, il_span span) {
    if (!tracer->effort.digests) return;
    const il_lexeme *tokens = tracer->tree->tokens;
    tracer->spelling.length = 0;
    il_buf_putc(&tracer->spelling, ' ');
    for (uint32_t at = span.start; at < span.end;) {
        il_spell_tokens(&tracer->spelling, tracer->tree, (il_span){at, at + 1});
        at = tokens[at].kind == IL_TOKEN_OPEN && tokens[at].opens_query ? tokens[at].link : at + 1;
    }
    il_blend_text(blend, tracer->spelling.text);
}

void il_blend_place(il_blend *blend, const il_scope *scope, size_t binding) {
    il_blend_number(blend, scope->depth);
    il_blend_number(blend, binding);
}

bool il_names_binding(const il_tracer *tracer, il_span path, uint32_t count,
                      const il_binding *binding) {
    const uint32_t last = path.start + (2 * (count - 1));
    if (!il_equal(binding->name, il_tree_key(tracer->tree, last))) return false;
    if (count == 1) return true;
    /* What stands before the table's name may also be its catalog. */
    return !binding->aliased && (count == 2 || !binding->schema ||
                                 il_equal(binding->schema, il_tree_key(tracer->tree, last - 2)));
}

static bool is_visible(const il_scope *scope, size_t binding) {
    return il_spend(&scope->tracer->effort, 1) &&
           (scope->in_join || !scope->bindings.items[binding].filters);
}

static void take_fields(search *state, uint32_t used) {
    const il_span path = state->mention.path;
    state->blend.flow.computed |= used < il_path_length(path);
    if (used < il_path_length(path))
        il_blend_tokens(&state->blend, state->start->tracer,
                        (il_span){path.start + (2 * used), path.end});
}

/* Returns whether the FROM item is known to have the column that names[skipped] names. */
static bool take_column(search *state, il_scope *scope, size_t binding, uint32_t skipped,
                        const char *name, il_likelihood likelihood) {
    const il_rowset *rowset = scope->bindings.items[binding].rowset;
    if (!rowset->nameless.count && !il_map_get(&rowset->by_name, name)) return false;
    il_blend_place(&state->blend, scope, binding);
    const il_attribute *found = il_blend_column(&state->blend, rowset, name, likelihood);
    take_fields(state, skipped + 1);
    if (!state->meaning.token || (found && !state->meaning.flow))
        state->meaning = (il_meaning){state->mention.path.start + (2 * skipped),
                                      found ? found->named_at : 0, found ? found->flow : NULL};
    if (!found) return false;
    if (found->tracked) state->tracked_at = state->mention.path.start + (2 * skipped);
    if (!state->name && skipped + 1 == il_path_length(state->mention.path))
        state->name = found->name;
    if (!state->owner) state->owner = scope;
    const il_tree *tree = scope->tracer->tree;
    return !tree->text->dialect->naming.folds ||
           il_equal(il_key_of_stored(tree->arena, tree->text->dialect, found->name), name);
}

static bool has_tracked(const il_scope *scope, size_t binding) {
    const il_tracking *tracking = scope->tracer->tracking;
    const il_attribute *column =
        tracking ? il_map_get(&scope->bindings.items[binding].rowset->by_name, tracking->name)
                 : NULL;
    return column && column->tracked;
}

static void take_row(search *state, il_scope *scope, size_t binding) {
    state->whole_row = true;
    if (has_tracked(scope, binding)) scope->tracer->tracking->in_doubt = true;
    il_blend_place(&state->blend, scope, binding);
    il_blend_columns(&state->blend, scope->bindings.items[binding].rowset);
}

static bool take_qualified(search *state, il_scope *scope) {
    const il_span path = state->mention.path;
    const uint32_t length = il_path_length(path);
    bool found = false;
    for (size_t i = 0; i < scope->bindings.count && !scope->tracer->effort.opaque; i++) {
        for (uint32_t count = 1; count <= length && count <= 3 && is_visible(scope, i); count++) {
            if (!il_names_binding(scope->tracer, path, count, &scope->bindings.items[i])) continue;
            if (count == length) {
                if (!found) take_row(state, scope, i);
                continue;
            }
            const char *name = il_tree_stored(scope->tracer->tree, path.start + (2 * count));
            found |= take_column(state, scope, i, count, name,
                                 state->qualified ? IL_POSSIBLE : IL_CERTAIN);
            if (!state->owner) state->owner = scope;
            state->qualified = true;
        }
    }
    return found;
}

static il_likelihood weigh(const search *state, const il_scope *scope, const char *name) {
    size_t listing = 0, open = 0;
    for (size_t i = 0; i < scope->bindings.count && !scope->tracer->effort.opaque; i++) {
        if (!is_visible(scope, i)) continue;
        const il_rowset *rowset = scope->bindings.items[i].rowset;
        if (il_map_get(&rowset->by_name, name))
            listing++;
        else
            open += rowset->nameless.count > 0;
    }
    if (il_map_get(&scope->merged, name)) return listing + open == 2 ? IL_CERTAIN : IL_POSSIBLE;
    if (listing || state->qualified) return IL_UNLIKELY;
    const alias *named = il_map_get(&scope->aliases, name);
    const bool contested = state->claimed || state->mention.local || (named && !named->shadowed);
    return contested || open > 1 ? IL_POSSIBLE : IL_CERTAIN;
}

static bool take_unqualified(search *state, il_scope *scope, const char *name) {
    const il_likelihood likelihood = weigh(state, scope, name);
    bool found = false;
    for (size_t i = 0; i < scope->bindings.count && !scope->tracer->effort.opaque; i++) {
        if (!is_visible(scope, i)) continue;
        found |= take_column(state, scope, i, 0, name, likelihood);
        state->claimed |= scope->bindings.items[i].rowset->nameless.count > 0;
    }
    if (found) return true;
    const alias *named = il_map_get(&scope->aliases, name);
    if (named && !(named->shadowed && state->claimed)) {
        il_blend_add(&state->blend, named->flow);
        take_fields(state, 1);
        state->claimed = true;
    }
    for (size_t i = 0; i < scope->bindings.count && !state->qualified; i++)
        if (il_equal_nocase(scope->bindings.items[i].name, name)) take_row(state, scope, i);
    return false;
}

static bool is_pseudo_column(const char *name) {
    return il_equal_nocase(name, "rowid") || il_equal_nocase(name, "ctid") ||
           il_starts_with(name, "unnamed_subquery");
}

/* Whether the new name, if it is given, could come to mean the tracked column here. */
static bool would_capture(const il_scope *scope, const il_scope *found_in) {
    for (; scope; scope = scope == found_in ? NULL : scope->outer) {
        const alias *named = il_map_get(&scope->aliases, scope->tracer->tracking->name);
        if (named && named->tracked && scope->tracer->tracking->named_at) return true;
        for (size_t i = 0; i < scope->bindings.count; i++)
            if (has_tracked(scope, i)) return true;
    }
    return false;
}

/* Where a name is both an item's alias and perhaps a column of FROM, the place decides. */
static uint32_t choose_reading(const search *state, const alias *named, bool is_input) {
    const il_scope *scope = state->start;
    const uint32_t as_alias = named->tracked ? state->mention.path.start : 0;
    bool may_be_input = is_input || state->owner;
    for (size_t i = 0; i < scope->bindings.count; i++)
        may_be_input |= scope->bindings.items[i].rowset->nameless.count > 0;
    if (scope->in_lone_key || !may_be_input) return as_alias;
    if (state->mention.in_aggregate ||
        (named->shadowed && !state->tracked_at && !scope->aliases_first) ||
        (is_input && !scope->aliases_first))
        return state->tracked_at;
    scope->tracer->tracking->in_doubt |= as_alias != state->tracked_at;
    return as_alias;
}

/* Returns whether the whole path is the tracked column. */
static bool track(const search *state, const char *first, const il_scope *found_in) {
    il_scope *scope = state->start;
    il_tracking *tracking = scope->tracer->tracking;
    uint32_t token = state->tracked_at;
    tracking->seen[state->mention.path.start] = true;
    if (!state->qualified && il_equal_nocase(first, tracking->new_name))
        tracking->in_doubt |= would_capture(scope, found_in);
    if (!state->qualified && il_equal_nocase(first, tracking->name)) {
        const alias *named = il_map_get(&scope->aliases, first);
        if (named) token = choose_reading(state, named, found_in == scope);
        tracking->in_doubt |= (token && state->mention.local) ||
                              (!named && found_in != scope && would_capture(scope, found_in));
    }
    if (token) tracking->meant[token] = true;
    return token && token + 1 == state->mention.path.end;
}

static void note_meaning(const search *state, const char *first, const il_flow *flow) {
    const il_span path = state->mention.path;
    il_meaning meaning = state->meaning;
    const alias *named = state->qualified ? NULL : il_map_get(&state->start->aliases, first);
    const bool orders_by_item = state->start->in_lone_key && named && named->flow->computed;
    for (const il_scope *at = state->start->outer; at && !named && !state->qualified;
         at = at->outer)
        named = il_map_get(&at->aliases, first);
    if (orders_by_item ||
        (named && !named->shadowed && (!meaning.flow || state->start->aliases_first)))
        meaning = (il_meaning){path.start, named->named_at, named->flow};
    if (state->qualified && !meaning.flow && meaning.token == path.start) meaning.token = 0;
    meaning.is_unknown = !meaning.token && !state->whole_row && !state->mention.local;
    meaning.may_be_parameter = state->mention.local;
    if (!meaning.token) meaning.token = state->qualified ? path.end - 1 : path.start;
    if (!meaning.flow) meaning.flow = flow;
    il_note_meaning(state->start, path, meaning);
}

il_reading il_resolve_mention(il_scope *scope, il_mention mention) {
    il_tracer *tracer = scope->tracer;
    search state = {scope, mention, il_blend_new(&tracer->effort)};
    const char *first = il_tree_stored(tracer->tree, mention.path.start);
    if (is_pseudo_column(first)) il_give_up(&tracer->effort, "a name that the engine supplies");
    il_scope *at = il_path_length(mention.path) > 1 ? scope : NULL;
    while (at && !take_qualified(&state, at)) at = at->outer;
    if (at != scope || il_path_length(mention.path) > 2)
        for (at = scope; at && !take_unqualified(&state, at, first);) at = at->outer;
    /* The engine may know a reading that is not listed here, so no reuse rests on such a query. */
    if (!at && !state.claimed && !state.owner && !state.whole_row && !mention.local &&
        tracer->effort.digests)
        il_give_up(&tracer->effort, "a name that does not resolve");
    if (!at)
        il_blend_tokens(&state.blend, tracer, (il_span){mention.path.end - 1, mention.path.end});
    il_reading reading = {il_blend_finish(&state.blend), state.name};
    if (tracer->noting) note_meaning(&state, first, reading.flow);
    if (tracer->tracking) reading.tracked = track(&state, first, at);
    if (!state.name || !tracer->tree->text->dialect->naming.keeps_source_spelling)
        reading.name = il_tree_stored(tracer->tree, mention.path.end - 1);

    const alias *named = scope->aliases_first ? il_map_get(&scope->aliases, first) : NULL;
    if (named && !(mention.in_aggregate && (at == scope || named->shadowed)) &&
        !(reading.flow->digest && il_equal(named->flow->digest, reading.flow->digest)))
        reading.flow = either(tracer, reading.flow, named->flow);
    /* An aggregate of an outer query's columns may belong to that query. */
    if (mention.in_aggregate && state.owner && state.owner != scope)
        il_blend_add(&state.owner->rows, reading.flow);
    il_blend_add(&tracer->mentions, reading.flow);
    return reading;
}
