/* The walk itself: hands a need from each statement to the relations that it reads. */
#include <assert.h>

#include "sql/facts.h"
#include "sql/timeline/walk.h"

typedef struct visit {
    const il_statement *statement;
    il_need need;
} visit;

/* A need that has reached a table or a file. */
typedef struct arrival {
    const il_from *from;
    il_need need;
} arrival;

typedef struct walker {
    il_tracer *tracer;
    const il_tree *tree;
    il_arena *arena;
    IL_VEC(visit) visits;
    IL_VEC(arrival) arrivals;
    il_map seen;
} walker;

/* The time in one SELECT: `need` says how far a change spreads, `forms` from where. */
typedef struct timing {
    il_need need;
    il_forms forms; /* none if the need is blind */
} timing;

static const il_need no_bearing = {IL_SPREAD_NONE};

static void walk_beside(walker *self, const il_statement *statement, const timing *around);

static il_need blind(const il_need *need) {
    return need->spread == IL_SPREAD_NONE ? no_bearing
                                          : (il_need){IL_SPREAD_ALL, .weak = need->weak};
}

static bool is_blind(const il_need *need) {
    return need->spread == IL_SPREAD_NONE || !need->formula.count;
}

static bool is_new(walker *self, const void *place, const il_need *need) {
    il_buf key = il_buf_new(self->arena);
    il_buf_printf(&key, "%p %d %s", place, need->weak,
                  il_time_rule_from(self->arena, need)->digest);
    for (size_t i = 0; i < need->formula.count; i++)
        il_buf_printf(&key, " %zu", need->formula.items[i].position);
    if (!il_spend(&self->tracer->effort, 1 + need->formula.count) ||
        il_map_get(&self->seen, key.text))
        return false;
    il_map_put(&self->seen, key.text, key.text);
    return true;
}

static void go_to(walker *self, const il_statement *statement, il_need need) {
    if (is_new(self, statement, &need)) IL_PUSH(self->arena, self->visits, {statement, need});
}

/* The same need over the relation beneath a list of column aliases. */
static il_need unalias(const walker *self, il_need need, il_name_tokens names) {
    il_formula formula = {0};
    for (size_t i = 0; i < need.formula.count; i++) {
        il_piece piece = need.formula.items[i];
        for (size_t j = 0; il_is_column(&piece) && !piece.position && j < names.count; j++)
            if (il_equal_nocase(piece.text, il_tree_name(self->tree, names.items[j])))
                piece.position = j + 1;
        piece.owner = NULL;
        IL_PUSH(self->arena, formula, piece);
    }
    need.formula = formula;
    return need;
}

/* Turns positions into names, for a relation that is asked by name. */
static il_need by_name(il_need need, const il_rowset *rowset) {
    for (size_t i = 0; i < need.formula.count; i++) {
        il_piece *piece = &need.formula.items[i];
        if (!piece->position) continue;
        if (!rowset || rowset->loose || piece->position > rowset->columns.count)
            return blind(&need);
        *piece = il_piece_column(rowset->columns.items[piece->position - 1]->name, NULL);
    }
    return need;
}

static bool has_operands(const il_tree *tree, il_span span) {
    for (uint32_t at = span.start; at < span.end; at++)
        if (tree->tokens[at].role == IL_ROLE_COLUMN || il_tree_subquery(tree, at)) return true;
    return false;
}

static void reach(walker *self, const il_from *from, il_need need) {
    need = unalias(self, need, from->columns);
    if (from->kind == IL_FROM_QUERY) {
        go_to(self, from->query, need);
    } else if (from->kind == IL_FROM_CTE) {
        go_to(self, from->cte->body,
              from->cte->reads_itself ? blind(&need) : unalias(self, need, from->cte->columns));
    } else {
        const bool is_table = from->kind == IL_FROM_TABLE;
        need = by_name(need, is_table ? self->tracer->inputs[from->reference] : NULL);
        if (is_new(self, from, &need)) IL_PUSH(self->arena, self->arrivals, {from, need});
    }
}

static bool is_possible(il_formula formula) {
    for (size_t i = 0; i < formula.count; i++)
        if (il_is_column(&formula.items[i]) && !formula.items[i].possible) return false;
    return true;
}

static il_need need_from(const timing *time, il_formula formula, il_spread spread) {
    il_need need = time->need;
    need.formula = formula;
    need.possible |= is_possible(formula);
    if (spread > need.spread) need.spread = spread;
    return need;
}

/* By the surest form that the item's columns alone can make. */
static il_need need_of(const walker *self, const timing *time, const il_from *from) {
    const il_form *whole = NULL, *bound = NULL;
    il_formula part = {0};
    for (const il_form *form = time->forms.items; form < time->forms.items + time->forms.count;
         form++) {
        const il_formula own = il_formula_columns(self->arena, form->formula, from);
        if (!own.count) continue;
        if (own.count < il_formula_columns(self->arena, form->formula, NULL).count) {
            if (!form->bounds && !part.count) part = own;
        } else if (form->bounds) {
            if (!bound) bound = form;
        } else if (!whole || (is_possible(whole->formula) && !is_possible(form->formula))) {
            whole = form;
        }
    }
    if (whole) return need_from(time, whole->formula, IL_SPREAD_SAME);
    if (part.count) return need_from(time, part, IL_SPREAD_ALL);
    if (!bound) return no_bearing;
    il_need need = need_from(time, bound->formula, IL_SPREAD_LATER);
    need.weak = true;
    return need;
}

static il_need with_absent(const walker *self, il_need need, const il_rowset *rowset) {
    const il_strings names = need.absent;
    need.absent = (il_strings){0};
    for (size_t i = 0; i < names.count; i++)
        if (il_presence_in(rowset, names.items[i]) == IL_PERHAPS &&
            !il_strings_have(need.absent, names.items[i]))
            IL_PUSH(self->arena, need.absent, names.items[i]);
    return need;
}

static void walk_subqueries(walker *self, il_span span, const timing *time) {
    for (uint32_t at = span.start; at < span.end && il_spend(&self->tracer->effort, 1); at++) {
        const il_lexeme *token = &self->tree->tokens[at];
        if (token->kind != IL_TOKEN_OPEN || !token->opens_query) continue;
        const il_statement *subquery = il_tree_subquery(self->tree, at);
        if (subquery) walk_beside(self, subquery, time);
        at = token->link;
    }
}

static void walk_inputs(walker *self, const il_sight *sight, const timing *time) {
    const il_select *select = sight->select;
    for (size_t i = 0; i < select->from.count; i++) {
        const il_from *from = select->from.items[i];
        const il_need need = time->forms.count ? need_of(self, time, from) : time->need;
        if (from->kind == IL_FROM_QUERY && time->forms.count && need.spread == IL_SPREAD_NONE)
            walk_beside(self, from->query, time);
        else
            reach(self, from, with_absent(self, need, sight->bindings[i].rowset));
    }
    walk_subqueries(self, select->span, time);
}

static il_span tail_of(const il_statement *statement) {
    const il_term *last = &statement->terms.items[statement->terms.count - 1];
    return (il_span){last->select ? last->select->span.end : last->nested->span.end + 1,
                     statement->span.end};
}

/* A subquery that does not give the time. Its conditions may still tie its rows to that time. */
static void walk_beside(walker *self, const il_statement *statement, const timing *around) {
    if (!around->forms.count) {
        go_to(self, statement, around->need);
        return;
    }
    for (size_t i = 0; i < statement->terms.count && !self->tracer->effort.opaque; i++) {
        const il_term *term = &statement->terms.items[i];
        if (term->nested) {
            walk_beside(self, term->nested, around);
            continue;
        }
        const il_sight *sight = &self->tracer->sights[term->select->index];
        timing inside = *around;
        inside.forms.capacity = inside.forms.count; /* so that they are copied before they grow */
        il_derive_forms(self->tracer, sight, &inside.forms, false);
        walk_inputs(self, sight, &inside);
    }
    walk_subqueries(self, tail_of(statement), around);
}

/* Whether a lateral query takes a column of its time from the rows outside it. */
static bool is_borrowed(const il_select *select, il_formula columns) {
    for (size_t i = 0; i < columns.count; i++) {
        const il_from *owner = columns.items[i].owner;
        bool is_own = !owner;
        for (size_t j = 0; j < select->from.count; j++) is_own |= select->from.items[j] == owner;
        if (!is_own) return true;
    }
    return false;
}

/* A table function makes times from its arguments in ways that are not followed. */
static bool comes_from_arguments(const walker *self, const il_select *select, const timing *time) {
    for (size_t i = 0; i < select->from.count; i++) {
        const il_from *from = select->from.items[i];
        if (from->kind != IL_FROM_FUNCTION || !has_operands(self->tree, from->span) ||
            il_find_files(self->arena, self->tree, from).count)
            continue;
        const il_need need = need_of(self, time, from);
        if (need.spread != IL_SPREAD_NONE && !need.weak) return true;
    }
    return false;
}

static timing find_timing(walker *self, const il_sight *sight, il_need need) {
    if (is_blind(&need)) return (timing){blind(&need)};
    const il_dialect *dialect = self->tree->text->dialect;
    const il_translation read = il_translate_outputs(self->tracer, sight, need.formula);
    if (read.missing && need.possible) return (timing){no_bearing};
    const il_formula columns = il_formula_columns(self->arena, read.formula, NULL);
    if (read.unknown) return (timing){blind(&need)};
    if (!columns.count) return (timing){read.impure ? blind(&need) : no_bearing};
    if (is_borrowed(sight->select, columns)) il_give_up(&self->tracer->effort, "a lateral time");

    timing time = {need};
    const bool adds_words = read.formula.count > need.formula.count;
    if (adds_words && need.dialect && need.dialect != dialect) time.need.spread = IL_SPREAD_ALL;
    if (adds_words) time.need.dialect = dialect;
    time.need.possible &= read.passed;
    time.need.absent = read.absent;
    for (size_t i = 0; i < need.absent.count; i++)
        IL_PUSH(self->arena, time.need.absent, need.absent.items[i]);
    IL_PUSH(self->arena, time.forms, {read.formula});
    il_derive_forms(self->tracer, sight, &time.forms, true);
    if (comes_from_arguments(self, sight->select, &time)) return (timing){blind(&need)};

    const il_spread across =
        read.impure || il_joins_move_time(sight, time.forms.items[0].formula)
            ? IL_SPREAD_ALL
            : il_spread_across(self->tracer, sight, time.forms, &time.need.absent);
    if (across > time.need.spread) time.need.spread = across;
    return time;
}

static const il_rowset *first_output(const walker *self, const il_statement *statement) {
    while (statement->terms.items[0].nested) statement = statement->terms.items[0].nested;
    return self->tracer->sights[statement->terms.items[0].select->index].output;
}

/* The names are those of a set operation's first term; the others match it by position. */
static il_need for_later_term(const walker *self, const il_statement *statement, il_need need) {
    const il_rowset *first = first_output(self, statement);
    size_t named = 0;
    for (size_t i = 1; i < statement->terms.count; i++) named += statement->terms.items[i].by_name;
    need = unalias(self, need, (il_name_tokens){0});
    if (named) return named + 1 == statement->terms.count ? by_name(need, first) : blind(&need);
    for (size_t i = 0; i < need.formula.count; i++) {
        il_piece *piece = &need.formula.items[i];
        if (!il_is_column(piece) || piece->position) continue;
        const il_attribute *column = il_map_get(&first->by_name, piece->text);
        if (need.possible && il_presence_in(first, piece->text) == IL_ABSENT) return no_bearing;
        if (!column || first->loose) return blind(&need);
        piece->position = column->position + 1;
    }
    return need;
}

static bool has_window(const il_tree *tree, il_span span) {
    for (uint32_t at = span.start; at < span.end; at++)
        if (tree->tokens[at].keyword == IL_KW_OVER) return true;
    return false;
}

static void walk_statement(walker *self, const il_statement *statement, il_need need) {
    const il_span tail = tail_of(statement);
    if (need.spread != IL_SPREAD_NONE && (statement->limits.count || has_window(self->tree, tail)))
        need.spread = IL_SPREAD_ALL;
    const il_need later = statement->terms.count > 1 ? for_later_term(self, statement, need) : need;
    for (size_t i = 0; i < statement->terms.count && !self->tracer->effort.opaque; i++) {
        const il_term *term = &statement->terms.items[i];
        if (term->nested) {
            go_to(self, term->nested, i ? later : need);
            continue;
        }
        const il_sight *sight = &self->tracer->sights[term->select->index];
        const timing time = find_timing(self, sight, i ? later : need);
        walk_inputs(self, sight, &time);
    }
    walk_subqueries(self, tail, &(timing){is_blind(&need) ? blind(&need) : no_bearing});
}

static const char *text_of(il_arena *arena, const il_tree *tree, il_span span) {
    const uint32_t start = tree->tokens[span.start].start;
    return il_strndup(arena, tree->text->buf.text + start, tree->tokens[span.end - 1].end - start);
}

/* The same for two mentions of one table or file. */
static const char *identity(const walker *self, const il_from *from) {
    if (from->kind == IL_FROM_TABLE) return il_tree_key(self->tree, from->span.end - 1);
    return il_join(self->arena, il_find_files(self->arena, self->tree, from), "\n");
}

/* What the walk did not reach has no bearing, unless the walk gave up. */
static void complete(walker *self, il_need wanted) {
    const bool is_lost = self->tracer->effort.opaque != NULL;
    il_map reached = il_map_new_exact(self->arena);
    if (is_lost) self->arrivals.count = 0;
    for (size_t i = 0; i < self->arrivals.count; i++)
        il_map_put(&reached,
                   il_format(self->arena, "%p", (const void *)self->arrivals.items[i].from), self);
    const il_froms lists[] = {self->tree->tables, self->tree->others};
    for (const il_froms *list = lists; list < lists + IL_COUNT(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            if (!il_map_get(&reached, il_format(self->arena, "%p", (const void *)list->items[i])))
                IL_PUSH(self->arena, self->arrivals,
                        {list->items[i], is_lost ? blind(&wanted) : no_bearing});
}

/* A table that gives the time in one place is no dimension in another: it is joined to itself. */
static il_time_paths conclude(il_arena *arena, const walker *self) {
    il_map gives_time = il_map_new(self->arena);
    const char **identities = IL_NEW_ARRAY(self->arena, const char *, self->arrivals.count);
    for (size_t i = 0; i < self->arrivals.count; i++) {
        const arrival *at = &self->arrivals.items[i];
        identities[i] = identity(self, at->from);
        if (at->need.spread != IL_SPREAD_NONE && !at->need.weak && !at->need.possible)
            il_map_put(&gives_time, identities[i], at);
    }
    il_time_paths paths = {0};
    for (size_t i = 0; i < self->arrivals.count; i++) {
        const il_from *from = self->arrivals.items[i].from;
        il_need need = self->arrivals.items[i].need;
        if (!il_map_get(&gives_time, identities[i]))
            need = need.weak ? no_bearing : need;
        else if (need.spread == IL_SPREAD_NONE)
            need = (il_need){IL_SPREAD_ALL};
        if (!need.dialect) need.dialect = self->tree->text->dialect;
        il_time_path path = {il_time_rule_from(arena, &need), from->reference};
        if (from->kind != IL_FROM_TABLE) {
            path.files = il_find_files(arena, self->tree, from);
            path.from = text_of(arena, self->tree, from->span);
        }
        if (from->kind == IL_FROM_TABLE || path.files.count) IL_PUSH(arena, paths, path);
    }
    return paths;
}

il_time_paths il_time_trace(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                            const il_time_rule *wanted) {
    il_arena *scratch = il_arena_new();
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(scratch, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    il_tracer tracer = il_tracer_new(tree, query, inputs, false);
    tracer.mentions = il_blend_new(&tracer.effort);
    tracer.sights = IL_NEW_ARRAY(scratch, il_sight, tree->selects.count);
    if (!tracer.effort.opaque) il_trace_statement(&tracer, NULL, tree->root);

    walker self = {&tracer, tree, scratch, .seen = il_map_new_exact(scratch)};
    const il_need need = {wanted->spread, *wanted->formula, wanted->dialect, wanted->absent,
                          wanted->possible};
    go_to(&self, tree->root, need);
    for (size_t i = 0; i < self.visits.count && !tracer.effort.opaque; i++)
        walk_statement(&self, self.visits.items[i].statement, self.visits.items[i].need);
    complete(&self, need);
    const il_time_paths paths = conclude(arena, &self);
    il_arena_free(scratch);
    return paths;
}
