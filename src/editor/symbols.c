#include "editor/symbols.h"

#include <string.h>

#include "editor/key_path.h"
#include "project/loading.h"
#include "sql/token.h"

const il_member *il_variable_find(const il_config *config, const char *name) {
    for (size_t i = 0; i < il_size(config->vars); i++)
        if (il_equal_nocase(config->vars->members.items[i].key, name))
            return &config->vars->members.items[i];
    return NULL;
}

const il_flow *il_column_flow(il_inquiry *inquiry, const il_model *model, const char *name) {
    const il_rowset *output = il_inquiry_names(inquiry, model)->output;
    return output ? il_rowset_flow(inquiry->arena, output, name) : NULL;
}

const il_model *il_copied_from(const il_inquiry *inquiry, const il_flow *flow, const char **name) {
    const il_origin *origin = NULL;
    for (size_t i = 0; flow && !flow->computed && i < flow->origins.count; i++)
        if (!origin && (!flow->origins.items[i].possible || flow->origins.count == 1))
            origin = &flow->origins.items[i];
    const il_model *model = origin ? il_project_model(inquiry->project, origin->table) : NULL;
    if (model && origin->column) *name = origin->column;
    return model;
}

/* The model that has a `field` of one of these checks; NULL for a table from outside. */
static const il_model *parent_at(il_inquiry *inquiry, const il_model *child, il_extent field) {
    const il_model *parent = NULL;
    for (size_t i = 0; i < child->checks.count; i++) {
        const il_extent check = il_extent_at(inquiry, child->checks.items[i].location, false);
        if (il_equal(check.file, field.file) && check.start <= field.start)
            parent = child->checks.items[i].to;
    }
    return parent;
}

static il_symbol symbol_in_yaml(il_inquiry *inquiry, const char *file, const char *text,
                                size_t offset) {
    il_extent word = {file, offset, offset};
    while (word.start && (il_is_name_byte(text[word.start - 1]) || text[word.start - 1] == '.'))
        word.start--;
    while (il_is_name_byte(text[word.end]) || text[word.end] == '.') word.end++;
    il_symbol symbol = {
        .name = il_strndup(inquiry->arena, text + word.start, word.end - word.start), word};
    const il_key_place place = il_key_place_at(inquiry->arena, file, text, word.start);
    const il_key *keys = place.holder && place.takes_key && il_has_our_keys(inquiry->project, file)
                             ? il_keys_within(inquiry->arena, place.holder)
                             : NULL;
    const il_model *own = il_model_in_file(inquiry->project, file);
    if (own && il_equal(place.name, "field")) own = parent_at(inquiry, own, word);
    const bool names_model =
        place.name &&
        il_is_one_of(place.name, (const char *const[]){"depends_on", "after", "to", NULL});
    const il_model *named = il_project_model(inquiry->project, symbol.name);
    symbol.key = keys ? il_key_find(keys, symbol.name) : NULL;
    if (symbol.key)
        symbol.kind = IL_SYMBOL_KEY;
    else if (il_equal(place.name, "vars") &&
             il_variable_find(inquiry->project->config, symbol.name))
        symbol.kind = IL_SYMBOL_VARIABLE;
    else if (own && !names_model &&
             il_map_get(&il_inquiry_table(inquiry, own)->by_name, symbol.name))
        symbol = (il_symbol){IL_SYMBOL_COLUMN, symbol.name, word, own};
    else if (named)
        symbol = (il_symbol){IL_SYMBOL_MODEL, symbol.name, word, named};
    return symbol;
}

static bool find_model(il_inquiry *inquiry, const il_model *model, size_t offset,
                       il_symbol *symbol) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; i < query->references.count; i++) {
        const il_model *target = model->query.targets[i];
        const il_reference *reference = &query->references.items[i];
        if (!target || !(il_equal_nocase(reference->table.name, symbol->name) ||
                         il_equal_nocase(reference->table.schema, symbol->name)))
            continue;
        const il_extent extent = il_extent_in_query(inquiry, model, reference->start, true);
        if (!il_extent_has(extent, symbol->extent.file, offset)) continue;
        *symbol = (il_symbol){IL_SYMBOL_MODEL, target->name, extent, target};
        return true;
    }
    return false;
}

static const il_name *name_at(il_inquiry *inquiry, const il_model *model, il_name_list names,
                              const il_symbol *symbol) {
    for (const il_name *name = names.items; name < names.items + names.count; name++)
        if (name->start && il_equal_nocase(name->text, symbol->name) &&
            il_extent_has(il_extent_in_query(inquiry, model, name->start, false),
                          symbol->extent.file, symbol->extent.start))
            return name;
    return NULL;
}

static bool find_column(il_inquiry *inquiry, const il_model *model, il_symbol *symbol) {
    const il_names *names = il_inquiry_names(inquiry, model);
    const il_name *mention = name_at(inquiry, model, names->mentions, symbol),
                  *output = name_at(inquiry, model, names->outputs, symbol);
    if (mention ? mention->is_unknown : !output) return false;
    symbol->kind = IL_SYMBOL_COLUMN;
    symbol->model = output ? model : NULL;
    if (!mention) return true;
    const char *there = symbol->name;
    const il_model *upstream = il_copied_from(inquiry, mention->flow, &there);
    if (upstream && il_equal_nocase(there, symbol->name)) symbol->model = upstream;
    if (mention->given_at)
        symbol->local = il_extent_in_query(inquiry, model, mention->given_at, false);
    symbol->flow = mention->flow;
    return true;
}

/* Tokens of a file as it was typed, since macros and variables are gone from a model's query. */
typedef struct scan {
    const il_sql *text;
    il_token before[2], token;
} scan;

static scan scan_of(il_inquiry *inquiry, const char *text) {
    const size_t length = strlen(text), start = il_header_end(text);
    return (scan){il_sql_from_source(inquiry->arena, &il_duckdb, text, length, (il_location){0}),
                  .token.end = start < length ? start : length};
}

static bool advance(scan *self) {
    self->before[1] = self->before[0];
    self->before[0] = self->token;
    self->token = il_token_next(self->text, self->token.end);
    return self->token.kind != IL_TOKEN_END;
}

bool il_defines_cte(const il_sql *text, il_token name) {
    il_token next = il_token_next(text, name.end);
    if (il_token_is(text, next, "(")) {
        do next = il_token_next(text, next.end);
        while (next.kind == IL_TOKEN_WORD || next.kind == IL_TOKEN_QUOTED ||
               next.kind == IL_TOKEN_COMMA);
        next = il_token_next(text, next.end);
    }
    if (!il_token_is(text, next, "as")) return false;
    do next = il_token_next(text, next.end);
    while (il_token_is(text, next, "not") || il_token_is(text, next, "materialized"));
    return il_token_is(text, next, "(");
}

/* Whether the token is a variable's name, or that of a function, or of a CTE that is being defined.
 */
static il_symbol_kind kind_by_neighbours(const scan *self) {
    const il_token next = il_token_next(self->text, self->token.end);
    if (self->token.kind == IL_TOKEN_STRING)
        return il_token_is(self->text, self->before[1], "var") &&
                       il_token_is(self->text, self->before[0], "(")
                   ? IL_SYMBOL_VARIABLE
                   : IL_SYMBOL_NONE;
    if (!il_token_is(self->text, self->before[0], "macro") &&
        !il_token_is(self->text, self->before[0], "function") &&
        il_defines_cte(self->text, self->token))
        return IL_SYMBOL_CTE;
    return il_token_is(self->text, next, "(") ? IL_SYMBOL_MACRO : IL_SYMBOL_NONE;
}

static void find_tokens(il_inquiry *inquiry, const char *file, const char *text,
                        const il_symbol *symbol, il_extents *found) {
    if (!strcasestr(text, symbol->name)) return;
    for (scan at = scan_of(inquiry, text); advance(&at);)
        if (kind_by_neighbours(&at) == symbol->kind &&
            il_equal_nocase(il_token_value(inquiry->arena, at.text, at.token), symbol->name))
            IL_PUSH(inquiry->arena, *found, {file, at.token.start, at.token.end});
}

il_symbol il_symbol_at(il_inquiry *inquiry, const char *file, size_t offset) {
    const char *text = il_inquiry_text(inquiry, file);
    if (il_key_place_at(inquiry->arena, file, text, offset).is_in_yaml)
        return symbol_in_yaml(inquiry, file, text, offset);
    scan at = scan_of(inquiry, text);
    while (advance(&at) &&
           (at.token.end < offset || (at.token.end == offset && at.token.kind > IL_TOKEN_STRING)))
        continue;
    if (at.token.kind == IL_TOKEN_END || at.token.kind > IL_TOKEN_STRING || at.token.start > offset)
        return (il_symbol){0};
    il_symbol symbol = {kind_by_neighbours(&at),
                        il_token_value(inquiry->arena, at.text, at.token),
                        {file, at.token.start, at.token.end}};
    if (!symbol.name) return (il_symbol){0};
    if (symbol.kind == IL_SYMBOL_MACRO &&
        !il_map_get(&inquiry->sketch->macros->by_name, symbol.name))
        return (il_symbol){0};
    if (symbol.kind == IL_SYMBOL_MACRO || symbol.kind == IL_SYMBOL_VARIABLE) return symbol;
    const il_model *model = il_model_in_file(inquiry->project, file);
    if (model && model->query.parsed &&
        (find_model(inquiry, model, offset, &symbol) || find_column(inquiry, model, &symbol)))
        return symbol;
    il_extents ctes = {0};
    symbol.kind = IL_SYMBOL_CTE;
    find_tokens(inquiry, file, text, &symbol, &ctes);
    for (size_t i = 0; i < ctes.count && ctes.items[i].start <= offset; i++)
        symbol.local = ctes.items[i];
    return symbol.local.file && at.token.kind != IL_TOKEN_STRING ? symbol : (il_symbol){0};
}

/* Where it is named, through any stars. */
static il_extent column_definition(il_inquiry *inquiry, const il_model *model, const char *name) {
    for (;;) {
        const il_name_list outputs = il_inquiry_names(inquiry, model)->outputs;
        for (size_t i = 0; i < outputs.count; i++)
            if (outputs.items[i].start && il_equal_nocase(outputs.items[i].text, name))
                return il_extent_in_query(inquiry, model, outputs.items[i].start, false);
        const il_model *upstream =
            il_copied_from(inquiry, il_column_flow(inquiry, model, name), &name);
        if (!upstream || upstream->index >= model->index) break;
        model = upstream;
    }
    for (size_t i = 0; i < model->columns.count; i++)
        if (il_equal_nocase(model->columns.items[i].name, name) &&
            model->columns.items[i].location.file)
            return il_extent_at(inquiry, model->columns.items[i].location, false);
    return il_extent_at(inquiry, model->location, true);
}

il_extent il_symbol_definition(il_inquiry *inquiry, const il_symbol *symbol) {
    const il_member *variable = symbol->kind == IL_SYMBOL_VARIABLE
                                    ? il_variable_find(inquiry->project->config, symbol->name)
                                    : NULL;
    il_location location = variable ? variable->location : (il_location){0};
    const char *text = NULL;
    if (symbol->local.file) return symbol->local;
    if (symbol->kind == IL_SYMBOL_COLUMN && symbol->model)
        return column_definition(inquiry, symbol->model, symbol->name);
    if (symbol->kind == IL_SYMBOL_MODEL) location = symbol->model->location;
    if (symbol->kind == IL_SYMBOL_MACRO)
        il_macro_describe(inquiry->arena, inquiry->sketch->macros, symbol->name, &location, &text);
    return il_extent_at(inquiry, location, true);
}

static void find_model_uses(il_inquiry *inquiry, const il_model *reader, const il_model *wanted,
                            il_extents *found) {
    const il_query *query = reader->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++)
        if (reader->query.targets[i] == wanted)
            IL_PUSH(inquiry->arena, *found,
                    il_extent_in_query(inquiry, reader, query->references.items[i].start, true));
    const il_value *declared = il_get(reader->definition->keys, "depends_on");
    for (size_t i = 0; i < il_size(declared); i++) {
        const il_value *entry = il_at(declared, i);
        if (il_project_model(inquiry->project, entry->text) == wanted)
            IL_PUSH(inquiry->arena, *found,
                    il_extent_at(inquiry, entry->location.file ? entry->location : reader->location,
                                 true));
    }
    for (size_t i = 0; i < reader->checks.count; i++)
        if (reader->checks.items[i].to == wanted)
            IL_PUSH(inquiry->arena, *found,
                    il_extent_at(inquiry, reader->checks.items[i].location, true));
}

static bool comes_from(const il_inquiry *inquiry, const il_flow *flow, const char *name,
                       const bool *has_it) {
    for (size_t i = 0; flow && !flow->computed && i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const il_model *model = il_project_model(inquiry->project, origin->table);
        if (model && has_it[model->index] &&
            (!origin->column || il_equal_nocase(origin->column, name)))
            return true;
    }
    return false;
}

/* Also past the models that hand it on under the same name. */
static void find_column_uses(il_inquiry *inquiry, const il_symbol *symbol, il_extents *found) {
    const il_models models = inquiry->project->models;
    bool *has_it = IL_NEW_ARRAY(inquiry->arena, bool, models.count);
    has_it[symbol->model->index] = true;
    for (size_t i = symbol->model->index + 1; i < models.count; i++) {
        const il_model *model = models.items[i];
        bool reads = false;
        for (size_t j = 0; j < model->upstreams.count; j++)
            reads |= has_it[model->upstreams.items[j]->index];
        if (!reads) continue;
        const il_name_list mentions = il_inquiry_names(inquiry, model)->mentions;
        for (const il_name *name = mentions.items; name < mentions.items + mentions.count; name++)
            if (il_equal_nocase(name->text, symbol->name) &&
                comes_from(inquiry, name->flow, name->text, has_it))
                IL_PUSH(inquiry->arena, *found,
                        il_extent_in_query(inquiry, model, name->start, false));
        has_it[i] =
            comes_from(inquiry, il_column_flow(inquiry, model, symbol->name), symbol->name, has_it);
    }
}

static void find_calls(il_inquiry *inquiry, const il_symbol *symbol, il_extents *found) {
    const il_config *config = inquiry->project->config;
    const il_strings folders[] = {config->model_paths, config->macro_paths};
    il_problems ignored = {.arena = inquiry->arena};
    for (size_t i = 0; i < IL_COUNT(folders); i++) {
        const il_found_files files =
            il_discover(&ignored, config, folders[i], (const char *const[]){"sql", NULL});
        for (size_t j = 0; j < files.count; j++)
            find_tokens(inquiry, files.items[j].path, il_inquiry_text(inquiry, files.items[j].path),
                        symbol, found);
    }
    il_error_clear(&ignored.shown);
}

il_extents il_symbol_uses(il_inquiry *inquiry, const il_symbol *symbol) {
    il_extents found = {0};
    const il_models models = inquiry->project->models;
    for (size_t i = 0; symbol->kind == IL_SYMBOL_MODEL && i < models.count; i++)
        find_model_uses(inquiry, models.items[i], symbol->model, &found);
    if (symbol->kind == IL_SYMBOL_COLUMN && symbol->model)
        find_column_uses(inquiry, symbol, &found);
    if (symbol->kind == IL_SYMBOL_MACRO || symbol->kind == IL_SYMBOL_VARIABLE)
        find_calls(inquiry, symbol, &found);
    return found;
}
