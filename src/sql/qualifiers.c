/* Finds which table each qualified column names, so that the table can be replaced under it. */
#include "base/map.h"
#include "sql/facts.h"

/* A FROM item under one of its names: "orders", "raw.orders", "shop.raw.orders". */
typedef struct binding {
    const char *key;
    const il_from *from;
    const il_select *select;
    bool ambiguous;
    const struct binding *hidden;
} binding;

typedef struct finder {
    const il_tree *tree;
    il_map innermost;
    IL_VEC(const binding *) stack;
    il_qualifiers result;
} finder;

static const char *path_key(const il_tree *tree, uint32_t start, uint32_t parts) {
    if (parts == 1) return il_tree_key(tree, start);
    il_buf key = il_buf_new(tree->arena);
    for (uint32_t i = 0; i < parts; i++) {
        if (i) il_buf_putc(&key, '\1');
        il_buf_puts(&key, il_tree_key(tree, start + (2 * i)));
    }
    return key.text;
}

static bool is_unaliased_table(const il_from *from) {
    return from->kind == IL_FROM_TABLE && !from->alias;
}

static void mark_clash(finder *state, const il_from *from) {
    if (is_unaliased_table(from)) state->result.clashes[from->reference] = true;
}

static void bind(finder *state, const il_select *select, const il_from *from, const char *key) {
    const binding *hidden = il_map_get(&state->innermost, key);
    binding *added = IL_NEW(state->tree->arena, binding);
    *added = (binding){key, from, select, hidden && hidden->select == select, hidden};
    if (added->ambiguous) {
        mark_clash(state, from);
        mark_clash(state, hidden->from);
        /* Of main.orders and crm.main.orders, the short form names the first. */
        if (il_path_length(from->span) > il_path_length(hidden->from->span))
            added->from = hidden->from;
    }
    il_map_put(&state->innermost, key, added);
    IL_PUSH(state->tree->arena, state->stack, added);
}

static void enter_select(finder *state, const il_select *select) {
    const il_tree *tree = state->tree;
    for (size_t i = 0; i < select->from.count; i++) {
        const il_from *from = select->from.items[i];
        if (from->alias) {
            bind(state, select, from, il_tree_key(tree, from->alias));
        } else if (from->kind == IL_FROM_TABLE || from->kind == IL_FROM_CTE) {
            const uint32_t parts = il_path_length(from->span), last = from->span.end - 1;
            for (uint32_t used = 1; used <= parts && used <= 3; used++)
                bind(state, select, from, path_key(tree, last - (2 * (used - 1)), used));
            if (parts == 1 && from->kind == IL_FROM_TABLE)
                bind(state, select, from,
                     il_format(tree->arena, "main\1%s", il_tree_key(tree, last)));
        }
    }
}

static void leave_selects(finder *state, uint32_t at) {
    while (state->stack.count) {
        const binding *top = state->stack.items[state->stack.count - 1];
        if (top->select->span.end > at) return;
        il_map_put(&state->innermost, top->key, top->hidden);
        state->stack.count--;
    }
}

static const binding *find(const finder *state, uint32_t start, uint32_t parts) {
    return il_map_get(&state->innermost, path_key(state->tree, start, parts));
}

static void note(finder *state, const binding *found, uint32_t start, uint32_t parts) {
    if (!is_unaliased_table(found->from)) return;
    const il_span span = {start, start + (2 * parts) - 1};
    const binding *by_last_name = find(state, span.end - 1, 1);
    if (!by_last_name || by_last_name->from != found->from) mark_clash(state, found->from);
    IL_PUSH(state->tree->arena, state->result.found, {span, found->from->reference});
}

/* DuckDB takes shop.orders.id for a column of `orders` if shop is its catalog, and otherwise for a
 * field of a struct. Only the rewriting knows which. */
static void note_if_catalog(finder *state, uint32_t start) {
    const binding *found = find(state, start + 2, 1);
    if (!found || found->ambiguous || !is_unaliased_table(found->from)) return;
    IL_PUSH(state->tree->arena, state->result.found,
            {{start, start + 3}, found->from->reference, il_tree_name(state->tree, start)});
}

/* The longest reading wins, as in the engines. */
static void resolve_path(finder *state, uint32_t start) {
    const uint32_t end = il_tree_path_end(state->tree, start);
    const uint32_t names = il_path_length((il_span){start, end});
    /* How many could name a table: all of them before a star or a chained call. */
    const uint32_t most = names - (state->tree->tokens[end].kind != IL_TOKEN_DOT);
    if (!most) return;
    const binding *by_first = find(state, start, 1);
    const binding *by_three = names >= 3 ? find(state, start, 3) : NULL;
    const binding *by_two = names >= 2 && (most >= 2 || !by_first) ? find(state, start, 2) : NULL;
    const binding *past_catalog = most >= 3 ? find(state, start + 2, 2) : NULL;
    if (by_three) {
        note(state, by_three, start, 3);
    } else if (by_two) {
        note(state, by_two, start, 2);
    } else if (by_first) {
        if (!by_first->ambiguous) note(state, by_first, start, 1);
    } else if (past_catalog && il_path_length(past_catalog->from->span) < 3) {
        note(state, past_catalog, start, 3);
    } else if (most >= 2 && state->tree->text->dialect->naming.catalog_qualifies) {
        note_if_catalog(state, start);
    }
}

/* The first column at or after `at` that has a dot after it, or the end. */
static uint32_t next_dotted(const il_tree *tree, uint32_t at) {
    while (at < tree->count &&
           !(tree->tokens[at].role == IL_ROLE_COLUMN && tree->tokens[at + 1].kind == IL_TOKEN_DOT))
        at++;
    return at;
}

il_qualifiers il_find_qualifiers(const il_tree *tree) {
    finder state = {.tree = tree, .innermost = il_map_new_exact(tree->arena)};
    state.result.clashes = IL_NEW_ARRAY(tree->arena, bool, tree->tables.count);
    size_t next = 0;
    for (uint32_t at = next_dotted(tree, 0);; at = next_dotted(tree, at + 1)) {
        for (; next < tree->selects.count && tree->selects.items[next]->span.start <= at; next++) {
            const il_select *select = tree->selects.items[next];
            leave_selects(&state, select->span.start);
            /* A lone item clashes with none, and matters only to a qualified column. */
            if (select->from.count > 1 || select->span.end > at) enter_select(&state, select);
        }
        if (at == tree->count) break;
        leave_selects(&state, at);
        resolve_path(&state, at);
    }
    return state.result;
}
