/* What a SELECT's joins and filters say of the time: `ON b.day = a.day` lets a time that is made
 * from a.day be made from b.day too. */
#include "sql/timeline/walk.h"

enum { MOST_FORMS = 128, DEEPEST_CONDITION = 32 };

/* Wherever `from` has a value, `to` is the same, or under `bounds` no greater. */
typedef struct tie {
    il_formula from, to;
    bool bounds;
} tie;

typedef struct finder {
    il_tracer *tracer;
    const il_sight *sight;
    il_arena *arena;
    il_formula *time;
    IL_VEC(tie) ties;
    bool needs_strict;
    const il_from *joined; /* whose condition is being read; NULL for WHERE */
} finder;

static bool is_one_sided(const il_joining *joining) {
    return joining->keeps_left || joining->keeps_right || joining->filters || joining->nearest;
}

static bool has_one_sided_join(const il_select *select) {
    for (size_t i = 0; i < select->from.count; i++)
        if (is_one_sided(&select->from.items[i]->joining)) return true;
    return false;
}

static bool may_be_null(const il_select *select, const il_from *owner) {
    bool seen = false;
    for (size_t i = 0; i < select->from.count; i++) {
        const il_from *from = select->from.items[i];
        const bool is_vague = !owner || select->nests_joins;
        if (from->joining.keeps_right && (seen || is_vague)) return true;
        if (from->joining.keeps_left && (from == owner || is_vague)) return true;
        seen |= from == owner;
    }
    return false;
}

bool il_joins_move_time(const il_sight *sight, il_formula time) {
    const il_select *select = sight->select;
    const bool is_strict = il_formula_is_strict(time);
    for (const il_piece *piece = time.items; piece < time.items + time.count; piece++) {
        if (!il_is_column(piece)) continue;
        if (!is_strict && may_be_null(select, piece->owner)) return true;
        for (size_t i = 0; i < select->from.count; i++) {
            const il_from *from = select->from.items[i];
            const bool owns = piece->owner
                                  ? piece->owner == from
                                  : !il_map_get(&sight->merged, piece->text) &&
                                        il_presence_in(sight->bindings[i].rowset, piece->text);
            if (from->joining.nearest && (owns || select->nests_joins)) return true;
        }
    }
    return false;
}

static size_t count_columns(const finder *self, il_formula formula, const il_from *owner) {
    return il_formula_columns(self->arena, formula, owner).count;
}

/* The condition of a one-sided join holds only of the rows that matched. It leads into the joined
 * item; it leads out of it only if the time is NULL where that item is. */
static bool may_lead(const finder *self, il_formula from, il_formula to) {
    const il_from *joined = self->joined;
    if (!joined || !is_one_sided(&joined->joining)) return true;
    if (!count_columns(self, from, joined))
        return count_columns(self, to, joined) == count_columns(self, to, NULL);
    return count_columns(self, *self->time, joined) > 0;
}

static void add_tie(finder *self, il_formula from, il_formula to, bool bounds) {
    if (self->needs_strict && !(il_formula_is_strict(from) && il_formula_is_strict(to))) return;
    if (count_columns(self, from, NULL) && count_columns(self, to, NULL) &&
        may_lead(self, from, to))
        IL_PUSH(self->arena, self->ties, {from, to, bounds});
}

static void add_bound(finder *self, il_formula lower, il_formula upper) {
    add_tie(self, il_formula_minuend(upper), lower, true);
}

/* coalesce(a.day, b.day) after ON a.day = b.day is what USING (day) gives. */
static void merge_coalesced(finder *self, il_formula left, il_formula right) {
    il_formula call =
        il_formula_of(self->arena, (il_piece){"coalesce", IL_TOKEN_WORD, .role = IL_ROLE_FUNCTION});
    IL_PUSH(self->arena, call, {"(", IL_TOKEN_OPEN});
    il_formula_embed(self->arena, &call, left);
    IL_PUSH(self->arena, call, {",", IL_TOKEN_COMMA});
    il_formula_embed(self->arena, &call, right);
    IL_PUSH(self->arena, call, {")", IL_TOKEN_CLOSE});
    const il_formula merged = il_formula_of(
        self->arena, il_piece_column(il_format(self->arena, "\n%zu", self->ties.count), NULL));
    if (!il_formula_replace(self->arena, self->time, call, merged)) return;
    IL_PUSH(self->arena, self->ties, {merged, left});
    IL_PUSH(self->arena, self->ties, {merged, right});
}

static void add_equality(finder *self, il_formula left, il_formula right) {
    const il_froms from = self->sight->select->from;
    if (self->joined && self->joined == from.items[1] && !self->joined->joining.nearest &&
        left.count == 1 && right.count == 1 && left.items->owner != right.items->owner) {
        merge_coalesced(self, left, right);
        merge_coalesced(self, right, left);
    }
    add_tie(self, left, right, false);
    add_tie(self, right, left, false);
    if (il_formula_minuend(left).count < left.count) add_bound(self, right, left);
    if (il_formula_minuend(right).count < right.count) add_bound(self, left, right);
}

static bool is_text(const il_tree *tree, uint32_t at, const char *text) {
    return il_token_is(tree->text, il_tree_token(tree, at), text);
}

static bool is_keyword(const il_tree *tree, uint32_t at, il_keyword keyword) {
    return tree->tokens[at].role == IL_ROLE_KEYWORD && tree->tokens[at].keyword == keyword;
}

/* Whether the token binds more tightly than a comparison does. */
static bool is_in_operand(const il_tree *tree, uint32_t at) {
    static const char *const tight[] = {"+",   "-",        "*",  "/",    "::",  "||",
                                        "->>", "interval", "at", "time", "zone"};
    const il_lexeme *token = &tree->tokens[at];
    if (token->kind != IL_TOKEN_OPERATOR && token->role != IL_ROLE_KEYWORD) return true;
    for (size_t i = 0; i < IL_COUNT(tight); i++)
        if (is_text(tree, at, tight[i])) return true;
    return il_keyword_has(token->keyword, IL_UNIT);
}

static il_formula read_operand(const finder *self, uint32_t start, uint32_t end) {
    const il_translation read = il_translate(self->tracer, self->sight, (il_span){start, end});
    const bool is_sure = !read.impure && !read.unknown && !read.absent.count;
    return is_sure ? il_formula_bare(read.formula) : (il_formula){0};
}

static void read_comparison(finder *self, il_span span) {
    const il_tree *tree = self->tracer->tree;
    uint32_t marks[3], count = 0;
    for (uint32_t at = span.start; at < span.end && count < 3; at = il_tree_skip(tree, at))
        if (!is_in_operand(tree, at)) marks[count++] = at;
    if (!count || count > 2) return;
    const il_formula left = read_operand(self, span.start, marks[0]);
    const il_formula right = read_operand(self, marks[0] + 1, count == 2 ? marks[1] : span.end);
    if (count == 2) {
        if (!is_keyword(tree, marks[0], IL_KW_BETWEEN) || !is_keyword(tree, marks[1], IL_KW_AND))
            return;
        add_bound(self, right, left);
        add_bound(self, left, read_operand(self, marks[1] + 1, span.end));
    } else if (is_text(tree, marks[0], "=") || is_text(tree, marks[0], "==")) {
        add_equality(self, left, right);
    } else if (is_text(tree, marks[0], "<") || is_text(tree, marks[0], "<=")) {
        add_bound(self, left, right);
    } else if (is_text(tree, marks[0], ">") || is_text(tree, marks[0], ">=")) {
        add_bound(self, right, left);
    }
}

/* The parts between ANDs; none if there is an OR beside them. */
static il_spans split_conjuncts(const il_tree *tree, il_span span) {
    il_spans parts = {0};
    uint32_t start = span.start, cases = 0;
    bool in_between = false;
    for (uint32_t at = span.start; at < span.end; at = il_tree_skip(tree, at)) {
        cases += is_keyword(tree, at, IL_KW_CASE);
        cases -= cases && is_keyword(tree, at, IL_KW_END);
        if (cases) continue;
        if (is_keyword(tree, at, IL_KW_OR)) return (il_spans){0};
        in_between |= is_keyword(tree, at, IL_KW_BETWEEN);
        if (!is_keyword(tree, at, IL_KW_AND)) continue;
        if (!in_between) {
            IL_PUSH(tree->arena, parts, {start, at});
            start = at + 1;
        }
        in_between = false;
    }
    IL_PUSH(tree->arena, parts, {start, span.end});
    return parts;
}

static void read_condition(finder *self, il_span span, unsigned depth) {
    const il_tree *tree = self->tracer->tree;
    const il_spans parts = split_conjuncts(tree, span);
    for (size_t i = 0; i < parts.count && depth < DEEPEST_CONDITION; i++) {
        const il_span part = parts.items[i];
        if (!is_text(tree, part.start, "(") || il_tree_skip(tree, part.start) != part.end)
            read_comparison(self, part);
        else if (!tree->tokens[part.start].opens_query)
            read_condition(self, (il_span){part.start + 1, part.end - 1}, depth + 1);
    }
}

static il_formula column_of(const finder *self, size_t binding, const char *name, bool is_sure) {
    il_piece column = il_piece_column(name, self->sight->select->from.items[binding]);
    column.possible =
        !is_sure && il_presence_in(self->sight->bindings[binding].rowset, name) != IL_PRESENT;
    return il_formula_of(self->arena, column);
}

static bool may_have(const finder *self, size_t binding, const char *name) {
    const il_binding *found = &self->sight->bindings[binding];
    return il_spend(&self->tracer->effort, 1) && !found->filters &&
           il_presence_in(found->rowset, name) != IL_ABSENT;
}

/* The columns that this item is joined by; of an ASOF join, the last is no equality. */
static il_strings using_names(const finder *self, size_t right) {
    const il_joining *joining = &self->sight->select->from.items[right]->joining;
    const il_rowset *rowset = self->sight->bindings[right].rowset;
    il_strings names = {0};
    for (size_t i = 0; i + joining->nearest < joining->using.count; i++)
        IL_PUSH(self->arena, names, il_tree_stored(self->tracer->tree, joining->using.items[i]));
    for (size_t i = 0; joining->natural && i < rowset->columns.count; i++)
        if (il_map_get(&self->sight->merged, rowset->columns.items[i]->name))
            IL_PUSH(self->arena, names, rowset->columns.items[i]->name);
    return names;
}

static void read_using(finder *self, size_t right) {
    const il_froms from = self->sight->select->from;
    const il_strings names = using_names(self, right);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const il_formula own = column_of(self, right, name, true);
        const il_formula merged = il_formula_of(self->arena, il_piece_column(name, NULL));
        IL_PUSH(self->arena, self->ties, {merged, own});
        for (size_t left = right; left && from.items[left]->joining.joined; left--)
            if (may_have(self, left - 1, name))
                add_equality(self, column_of(self, left - 1, name, right == 1), own);
    }
}

/* A column without an owner belongs to whichever item has it. */
static void tie_to_candidates(finder *self, const char *name) {
    const il_formula shared = il_formula_of(self->arena, il_piece_column(name, NULL));
    const il_froms from = self->sight->select->from;
    const bool is_merged = il_map_get(&self->sight->merged, name);
    for (size_t i = 0; i < from.count && name[0] != '\n'; i++) {
        const bool by_nearest = is_merged && from.items[i]->joining.nearest;
        const bool is_sure = is_merged && !i && il_strings_have(using_names(self, 1), name);
        if (may_have(self, i, name) && !by_nearest)
            IL_PUSH(self->arena, self->ties, {shared, column_of(self, i, name, is_sure)});
    }
}

static void find_ties(finder *self) {
    const il_select *select = self->sight->select;
    const il_tree *tree = self->tracer->tree;
    const bool is_lopsided = has_one_sided_join(select);
    self->needs_strict = is_lopsided || self->sight->outer;
    for (size_t i = 1; i < select->from.count && !(is_lopsided && select->nests_joins); i++) {
        self->joined = select->from.items[i];
        const il_span on = self->joined->joining.on;
        if (on.start < on.end) read_condition(self, on, 0);
        read_using(self, i);
    }
    self->joined = NULL;
    for (size_t i = 0; i < select->conditions.count; i++)
        if (tree->tokens[select->conditions.items[i].start - 1].keyword == IL_KW_WHERE)
            read_condition(self, select->conditions.items[i], 0);
}

static void add_form(finder *self, il_forms *forms, il_form form, const tie *by) {
    if (!il_spend(&self->tracer->effort, form.formula.count)) return;
    if ((by->bounds || form.bounds) && !il_formula_rises_with(form.formula, by->from)) return;
    const size_t before = form.formula.count;
    if (!il_formula_replace(self->arena, &form.formula, by->from, by->to)) return;
    form.bounds |= by->bounds;
    for (size_t i = 0; i < forms->count; i++) {
        const il_form *known = &forms->items[i];
        if (known->bounds <= form.bounds && il_formula_equal(known->formula, form.formula)) return;
    }
    /* Ties in a ring can wrap a form without end. */
    for (size_t i = 0; form.formula.count > before && i < forms->count; i++)
        if (forms->items[i].bounds <= form.bounds &&
            il_formula_equal(il_formula_columns(self->arena, forms->items[i].formula, NULL),
                             il_formula_columns(self->arena, form.formula, NULL)))
            return;
    if (forms->count < MOST_FORMS)
        IL_PUSH(self->arena, *forms, form);
    else
        il_give_up(&self->tracer->effort, "too many conditions on the time");
}

static bool is_owned(il_formula formula) {
    for (size_t i = 0; i < formula.count; i++)
        if (il_is_column(&formula.items[i]) && !formula.items[i].owner) return false;
    return true;
}

void il_derive_forms(il_tracer *tracer, const il_sight *sight, il_forms *forms, bool owns_time) {
    il_arena *arena = tracer->tree->arena;
    il_formula time = forms->items[0].formula;
    finder self = {tracer, sight, arena, &time};
    find_ties(&self);
    const il_formula columns = il_formula_columns(arena, time, NULL);
    for (size_t i = 0; owns_time && i < columns.count; i++)
        if (!columns.items[i].owner) tie_to_candidates(&self, columns.items[i].text);
    if (owns_time) forms->items[0].formula = time;
    for (size_t i = 0; i < forms->count && !tracer->effort.opaque; i++) {
        /* In a subquery, a name without an owner is another column than it is outside. */
        for (size_t j = 0; j < self.ties.count; j++)
            if (owns_time || is_owned(self.ties.items[j].from))
                add_form(&self, forms, forms->items[i], &self.ties.items[j]);
    }
}
