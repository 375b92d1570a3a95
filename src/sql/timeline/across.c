/* What lets one row of a SELECT see others: windows, DISTINCT ON, and the totals of ROLLUP. GROUP
 * BY does not, as a time that is no aggregate is the same throughout a group. */
#include <stdlib.h>

#include "sql/timeline/walk.h"

enum { DEEPEST_WINDOW = 8 };

typedef struct judge {
    il_tracer *tracer;
    const il_tree *tree;
    const il_sight *sight;
    il_forms forms;
    il_strings *absent;
} judge;

typedef struct window {
    il_spans partition, order;
    bool looks_ahead;
} window;

static bool is_keyword(const il_tree *tree, uint32_t at, il_keyword keyword) {
    return tree->tokens[at].role == IL_ROLE_KEYWORD && tree->tokens[at].keyword == keyword;
}

static void read_window(const judge *self, uint32_t start, window *found, unsigned depth);

static void read_named_window(const judge *self, uint32_t name, window *found, unsigned depth) {
    const il_named_spans windows = self->sight->select->windows;
    for (size_t i = 0; i < windows.count && il_spend(&self->tracer->effort, 1); i++)
        if (depth < DEEPEST_WINDOW &&
            il_equal(il_tree_key(self->tree, windows.items[i].name), il_tree_key(self->tree, name)))
            read_window(self, windows.items[i].span.start, found, depth + 1);
}

/* `start` is a window's name, or the bracket before its definition. */
static void read_window(const judge *self, uint32_t start, window *found, unsigned depth) {
    const il_tree *tree = self->tree;
    if (tree->tokens[start].role == IL_ROLE_WINDOW) read_named_window(self, start, found, depth);
    if (tree->tokens[start].kind != IL_TOKEN_OPEN) return;
    il_spans *keys = NULL;
    for (uint32_t at = start + 1; at < tree->tokens[start].link; at = il_tree_skip(tree, at)) {
        const il_lexeme *token = &tree->tokens[at];
        found->looks_ahead |= token->keyword == IL_KW_FOLLOWING;
        if (token->role == IL_ROLE_WINDOW) {
            read_named_window(self, at, found, depth);
        } else if (is_keyword(tree, at, IL_KW_PARTITION) || is_keyword(tree, at, IL_KW_ORDER)) {
            keys = token->keyword == IL_KW_ORDER ? &found->order : &found->partition;
            at++;
            IL_PUSH(tree->arena, *keys, {at + 1, at + 1});
        } else if (is_keyword(tree, at, IL_KW_ROWS) || is_keyword(tree, at, IL_KW_RANGE) ||
                   is_keyword(tree, at, IL_KW_GROUPS)) {
            keys = NULL;
        } else if (keys && token->kind == IL_TOKEN_COMMA) {
            IL_PUSH(tree->arena, *keys, {at + 1, at + 1});
        } else if (keys) {
            keys->items[keys->count - 1].end = il_tree_skip(tree, at);
        }
    }
}

static il_formula sure_formula(il_translation read) {
    return read.impure || read.unknown ? (il_formula){0} : read.formula;
}

static il_formula read_key(const judge *self, il_span key) {
    const il_translation read = il_translate(self->tracer, self->sight, key);
    for (size_t i = 0; i < read.absent.count; i++)
        if (!il_strings_have(*self->absent, read.absent.items[i]))
            IL_PUSH(self->tree->arena, *self->absent, read.absent.items[i]);
    return sure_formula(read);
}

/* In DISTINCT ON, a number or a lone name means an output column. */
static il_formula read_output_key(const judge *self, il_span key) {
    const il_lexeme *token = &self->tree->tokens[key.start];
    il_piece column = il_piece_column(il_tree_name(self->tree, key.start), NULL);
    if (token->kind == IL_TOKEN_NUMBER) column.position = strtoul(column.text, NULL, 10);
    if (key.end > key.start + 1 ||
        !(column.position || il_presence_in(self->sight->output, column.text) == IL_PRESENT))
        return read_key(self, key);
    return sure_formula(
        il_translate_outputs(self->tracer, self->sight, il_formula_of(self->tree->arena, column)));
}

/* Whether rows with equal keys have equal times. */
static bool determine_time(const judge *self, il_spans keys,
                           il_formula (*read)(const judge *, il_span)) {
    il_arena *arena = self->tree->arena;
    const il_formula constant = il_formula_of(arena, (il_piece){"0", IL_TOKEN_NUMBER});
    for (size_t i = 0; i < self->forms.count; i++) {
        il_formula rest = self->forms.items[i].formula;
        for (size_t j = 0; j < keys.count && !self->forms.items[i].bounds; j++)
            il_formula_replace(arena, &rest, read(self, keys.items[j]), constant);
        if (!il_formula_columns(arena, rest, NULL).count) return true;
    }
    return false;
}

static bool is_in_time_order(const judge *self, il_spans order) {
    if (!order.count) return false;
    il_span key = order.items[0];
    if (is_keyword(self->tree, key.end - 1, IL_KW_LAST)) key.end -= 2;
    if (is_keyword(self->tree, key.end - 1, IL_KW_ASC)) key.end--;
    /* DESC and NULLS FIRST stay in the key, which then matches nothing. */
    const il_formula formula = read_key(self, key);
    for (size_t i = 0; formula.count && i < self->forms.count; i++)
        if (!self->forms.items[i].bounds &&
            il_formula_rises_with(self->forms.items[i].formula, formula))
            return true;
    return false;
}

/* These see the whole partition, whatever the frame; so does lag() with a negative offset. */
static bool sees_ahead(const il_tree *tree, uint32_t name) {
    static const char *const names[] = {"lead", "ntile", "percent_rank", "cume_dist", "fill", NULL};
    const char *function = il_tree_key(tree, name);
    size_t commas = 0;
    for (uint32_t at = name + 2; at < tree->tokens[name + 1].link; at = il_tree_skip(tree, at)) {
        if (is_keyword(tree, at, IL_KW_ORDER)) return true;
        if (tree->tokens[at].kind == IL_TOKEN_COMMA)
            commas++;
        else if (commas == 1 && il_equal(function, "lag") &&
                 tree->tokens[at].kind != IL_TOKEN_NUMBER)
            return true;
    }
    return il_is_one_of(function, names);
}

static il_spread judge_call(const judge *self, uint32_t name) {
    const il_tree *tree = self->tree;
    uint32_t at = il_tree_skip(tree, name + 1);
    while (is_keyword(tree, at, IL_KW_FILTER) || is_keyword(tree, at, IL_KW_IGNORE) ||
           is_keyword(tree, at, IL_KW_RESPECT) || is_keyword(tree, at, IL_KW_WITHIN))
        at = il_tree_skip(tree, at + 1 + is_keyword(tree, at, IL_KW_WITHIN));
    if (!is_keyword(tree, at, IL_KW_OVER)) return IL_SPREAD_SAME;
    window found = {0};
    read_window(self, at + 1, &found, 0);
    if (determine_time(self, found.partition, read_key)) return IL_SPREAD_SAME;
    const bool looks_back =
        !found.looks_ahead && !sees_ahead(tree, name) && is_in_time_order(self, found.order);
    return looks_back ? IL_SPREAD_LATER : IL_SPREAD_ALL;
}

static il_spread judge_windows(const judge *self, il_span span) {
    il_spread spread = IL_SPREAD_SAME;
    for (uint32_t at = span.start; at < span.end && il_spend(&self->tracer->effort, 1); at++) {
        const il_lexeme *token = &self->tree->tokens[at];
        if (token->kind == IL_TOKEN_OPEN && token->opens_query) at = token->link;
        const il_spread call = token->role == IL_ROLE_FUNCTION ? judge_call(self, at) : spread;
        if (call > spread) spread = call;
    }
    return spread;
}

static bool has_totals(const il_tree *tree, il_span key) {
    for (uint32_t at = key.start; at < key.end; at = il_tree_skip(tree, at)) {
        const il_keyword word = tree->tokens[at].keyword;
        if (word == IL_KW_ROLLUP || word == IL_KW_CUBE || word == IL_KW_SETS) return true;
    }
    return false;
}

il_spread il_spread_across(il_tracer *tracer, const il_sight *sight, il_forms forms,
                           il_strings *absent) {
    const il_select *select = sight->select;
    const judge self = {tracer, tracer->tree, sight, forms, absent};
    il_spans distinct_on = {0};
    bool totals = false;
    for (size_t i = 0; i < select->keys.count; i++) {
        const il_span key = select->keys.items[i];
        if (key.start < select->list.start) IL_PUSH(self.tree->arena, distinct_on, key);
        totals |= has_totals(self.tree, key);
    }
    /* A total over several times has none itself, unless the formula gives it one. */
    if (totals && !il_formula_is_strict(forms.items[0].formula)) return IL_SPREAD_ALL;
    if (distinct_on.count && !determine_time(&self, distinct_on, read_output_key))
        return IL_SPREAD_ALL;
    const il_spread spread = judge_windows(&self, select->span);
    return totals && spread > IL_SPREAD_SAME ? IL_SPREAD_ALL : spread;
}
