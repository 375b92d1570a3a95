/* Turns a SELECT's expressions and output columns into formulas over its FROM items. */
#include "sql/facts.h"
#include "sql/function.h"
#include "sql/timeline/walk.h"

enum { MOST_PIECES = 2000, MOST_ALIASES = 64 };

typedef struct translator {
    il_translation result;
    il_tracer *tracer;
    const il_tree *tree;
    unsigned aliases; /* how many it is inside */
} translator;

static void add_span(translator *self, il_span span);

il_presence il_presence_in(const il_rowset *rowset, const char *name) {
    if (il_map_get(&rowset->by_name, name)) return IL_PRESENT;
    for (size_t i = 0; i < rowset->nameless.count; i++)
        if (!il_strings_have(rowset->nameless.items[i]->hidden, name)) return IL_PERHAPS;
    return IL_ABSENT;
}

static void add(translator *self, il_piece piece) {
    self->result.unknown |=
        self->result.formula.count >= MOST_PIECES || !il_spend(&self->tracer->effort, 1);
    if (!self->result.unknown) IL_PUSH(self->tree->arena, self->result.formula, piece);
}

static void add_token(translator *self, uint32_t at) {
    const il_lexeme *token = &self->tree->tokens[at];
    il_buf spelling = il_buf_new(self->tree->arena);
    il_spell_tokens(&spelling, self->tree, (il_span){at, at + 1});
    /* A string that continues another keeps its line end. */
    const char *text = spelling.text + (spelling.text[0] == ' ');
    add(self, (il_piece){text, token->kind, token->keyword, token->role});
}

static void add_operand(translator *self, il_span span) {
    const bool is_lone = il_tree_is_path(self->tree, span);
    self->result.unknown |= self->aliases++ > MOST_ALIASES;
    if (!is_lone) add(self, (il_piece){"(", IL_TOKEN_OPEN});
    add_span(self, span);
    if (!is_lone) add(self, (il_piece){")", IL_TOKEN_CLOSE});
    self->aliases--;
}

static void add_column(translator *self, il_piece column, il_span fields) {
    const bool has_fields = fields.start < fields.end;
    if (has_fields) add(self, (il_piece){"(", IL_TOKEN_OPEN});
    add(self, column);
    if (has_fields) add(self, (il_piece){")", IL_TOKEN_CLOSE});
    for (uint32_t at = fields.start; at < fields.end; at++) add_token(self, at);
}

static bool add_qualified(translator *self, il_span path) {
    const il_sight *sight = self->result.sight;
    for (size_t visible = sight->select->from.count; sight;
         visible = sight->outer_bindings, sight = sight->outer) {
        for (size_t i = 0; i < visible && il_spend(&self->tracer->effort, 1); i++) {
            for (uint32_t count = 1; count < il_path_length(path) && count <= 3; count++) {
                if (!il_names_binding(self->tracer, path, count, &sight->bindings[i])) continue;
                const uint32_t name = path.start + (2 * count);
                add_column(self,
                           il_piece_column(il_tree_stored(self->tracer->tree, name),
                                           sight->select->from.items[i]),
                           (il_span){name + 1, path.end});
                return true;
            }
        }
    }
    return false;
}

/* The FROM items that may have a column of some name. */
typedef struct candidates {
    size_t count, present;
    const il_from *first, *first_present;
} candidates;

static candidates find_candidates(translator *self, const il_sight *sight, size_t visible,
                                  const char *name, il_span qualifier) {
    candidates found = {0};
    for (size_t i = 0; i < visible && il_spend(&self->tracer->effort, 1); i++) {
        const il_binding *binding = &sight->bindings[i];
        if (qualifier.end > qualifier.start &&
            !il_names_binding(self->tracer, qualifier, il_path_length(qualifier), binding))
            continue;
        const il_presence presence = il_presence_in(binding->rowset, name);
        if (presence == IL_ABSENT || binding->filters) continue;
        if (!found.count++) found.first = sight->select->from.items[i];
        if (presence == IL_PRESENT && !found.present++)
            found.first_present = sight->select->from.items[i];
    }
    return found;
}

static const char *item_name(const translator *self, const il_item *item) {
    if (item->alias) return il_tree_stored(self->tracer->tree, item->alias);
    const bool is_lone = il_tree_is_path(self->tree, item->span);
    return is_lone ? il_tree_stored(self->tracer->tree, item->span.end - 1) : NULL;
}

/* Among the items before `mention`, or all if that is outside the list. */
static const il_item *find_alias(translator *self, const char *name, uint32_t mention) {
    const il_select *select = self->result.sight->select;
    for (size_t i = 0; i < select->items.count && il_spend(&self->tracer->effort, 1); i++) {
        const il_item *item = &select->items.items[i];
        if (mention >= select->list.start && mention < item->span.end) break;
        if (item->alias && il_equal_nocase(item_name(self, item), name)) return item;
    }
    return NULL;
}

static void add_unqualified(translator *self, il_span path) {
    const char *name = il_tree_stored(self->tracer->tree, path.start);
    const il_item *alias = find_alias(self, name, path.start);
    const il_sight *sight = self->result.sight;
    for (size_t visible = sight->select->from.count; sight;
         visible = sight->outer_bindings, sight = sight->outer) {
        const candidates found = find_candidates(self, sight, visible, name, (il_span){0});
        if (alias && !found.present && il_path_length(path) == 1) {
            if (found.count) IL_PUSH(self->tree->arena, self->result.absent, name);
            add_operand(self, alias->span);
            return;
        }
        if (!found.count) continue;
        const il_from *owner = found.count == 1 ? found.first : found.first_present;
        if (il_map_get(&sight->merged, name)) owner = NULL;
        self->result.unknown |= !owner && sight != self->result.sight;
        add_column(self, il_piece_column(name, owner), (il_span){path.start + 1, path.end});
        return;
    }
    self->result.unknown = true;
}

static bool is_pure(const il_tree *tree, uint32_t at) {
    const il_lexeme *token = &tree->tokens[at];
    if (il_is_volatile(tree, at)) return false;
    if (token->role == IL_ROLE_KEYWORD) return token->keyword != IL_KW_OVER;
    if (token->role != IL_ROLE_FUNCTION) return true;
    const unsigned traits = il_function_traits(tree, at);
    return (traits & IL_SCALAR) && !(traits & (IL_MAKES_ROWS | IL_AGGREGATE)) &&
           token->keyword != IL_KW_GROUPING;
}

static void add_span(translator *self, il_span span) {
    const il_tree *tree = self->tree;
    for (uint32_t at = span.start; at < span.end && !self->result.unknown; at++) {
        const il_lexeme *token = &tree->tokens[at];
        self->result.impure |= !is_pure(tree, at);
        self->result.unknown |= il_tree_subquery(tree, at) || token->role == IL_ROLE_WINDOW;
        if (token->role != IL_ROLE_COLUMN || il_is_volatile(tree, at)) {
            if (token->role != IL_ROLE_COLUMN) add_token(self, at);
            continue;
        }
        const il_span path = {at, il_tree_path_end(tree, at)};
        if (!add_qualified(self, path)) add_unqualified(self, path);
        at = path.end - 1;
    }
}

static translator new_translator(il_tracer *tracer, const il_sight *sight) {
    return (translator){{tracer, sight}, tracer, tracer->tree};
}

il_translation il_translate(il_tracer *tracer, const il_sight *sight, il_span expression) {
    translator self = new_translator(tracer, sight);
    add_span(&self, expression);
    return self.result;
}

static const il_span *find_entry(const translator *self, il_named_spans entries, const char *name) {
    for (size_t i = 0; i < entries.count; i++)
        if (il_equal_nocase(il_tree_name(self->tree, entries.items[i].name), name))
            return &entries.items[i].span;
    return NULL;
}

static bool ends_in(translator *self, il_span path, const char *name) {
    const bool matches = il_equal_nocase(il_tree_name(self->tree, path.end - 1), name);
    /* Another table's column of that name may remain. */
    self->result.unknown |= matches && il_path_length(path) > 1;
    return matches;
}

static bool star_hides(translator *self, const il_star *star, const char *name) {
    for (size_t i = 0; i < star->excluded.count; i++)
        if (ends_in(self, star->excluded.items[i], name)) return true;
    for (size_t i = 0; i < star->renamed.count; i++)
        if (ends_in(self, star->renamed.items[i].span, name)) return true;
    return false;
}

/* Returns whether the star gives the column. `item` is NULL for the one that FROM implies. */
static bool add_starred(translator *self, const il_item *item, const char *name) {
    const il_sight *sight = self->result.sight;
    il_span qualifier = {0};
    if (item) {
        const il_span *entry = find_entry(self, item->star->replaced, name);
        if (!entry) entry = find_entry(self, item->star->renamed, name);
        if (entry) add_operand(self, *entry);
        if (entry || star_hides(self, item->star, name)) return entry != NULL;
        if (item->span.start < item->star->span.start)
            qualifier = (il_span){item->span.start, item->star->span.start - 1};
    }
    const candidates found =
        find_candidates(self, sight, sight->select->from.count, name, qualifier);
    if (!found.count) return false;
    /* Of two columns with one name, the first keeps it. */
    if (!found.present && il_presence_in(sight->output, name) == IL_PRESENT &&
        !il_map_get(&sight->merged, name)) {
        IL_PUSH(self->tree->arena, self->result.absent, name);
        return false;
    }
    const bool is_merged = !qualifier.end && il_map_get(&sight->merged, name);
    const bool is_sure = found.count == 1 || found.first == found.first_present;
    self->result.passed |= !found.present;
    add(self, il_piece_column(name, is_sure && !is_merged ? found.first : NULL));
    return true;
}

static size_t stars_from(const il_select *select, size_t first) {
    size_t count = 0;
    for (size_t i = first; i < select->items.count; i++)
        count += select->items.items[i].star != NULL;
    return count;
}

static void add_named_output(translator *self, const char *name) {
    const il_select *select = self->result.sight->select;
    if (select->implicit_star && add_starred(self, NULL, name)) return;
    for (size_t i = 0; i < select->items.count && il_spend(&self->tracer->effort, 1); i++) {
        const il_item *item = &select->items.items[i];
        if (item->star && add_starred(self, item, name)) {
            /* A later star may be the one that has it. */
            self->result.unknown |= self->result.passed && stars_from(select, i) > 1;
            return;
        }
        if (item->star || !il_equal_nocase(item_name(self, item), name)) continue;
        add_operand(self, item->span);
        return;
    }
    self->result.unknown = true;
    self->result.missing = il_presence_in(self->result.sight->output, name) == IL_ABSENT;
}

static void add_output(translator *self, const il_piece *column) {
    const il_select *select = self->result.sight->select;
    const il_rowset *output = self->result.sight->output;
    const size_t position = column->position;
    if (!position) {
        add_named_output(self, column->text);
    } else if (output->loose || position > output->columns.count) {
        self->result.unknown = true;
    } else if (select->items.count && !stars_from(select, 0)) {
        add_operand(self, select->items.items[position - 1].span);
    } else {
        self->result.unknown |= output->columns.items[position - 1]->kind != IL_NAMED;
        add_named_output(self, output->columns.items[position - 1]->name);
    }
}

il_translation il_translate_outputs(il_tracer *tracer, const il_sight *sight, il_formula formula) {
    translator self = new_translator(tracer, sight);
    for (size_t i = 0; i < formula.count && !self.result.unknown; i++) {
        if (il_is_column(&formula.items[i]))
            add_output(&self, &formula.items[i]);
        else
            add(&self, formula.items[i]);
    }
    return self.result;
}
