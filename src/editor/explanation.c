#include "editor/explanation.h"

#include <string.h>

#include "base/json.h"
#include "project/definition.h"
#include "project/keys.h"
#include "sql/macro.h"

enum { MOST_LISTED = 40, MOST_STEPS = 8 };

static const char *text_under(const il_value *object, const char *name) {
    for (size_t i = 0; i < il_size(object); i++)
        if (il_equal_nocase(object->members.items[i].key, name)) return il_text(il_at(object, i));
    return NULL;
}

static const char *find_upstream(il_inquiry *inquiry, const il_model *model, const char *name,
                                 bool wants_type) {
    while (model) {
        const char *text = text_under(wants_type ? il_get(inquiry->types, model->name)
                                                 : model->definition->descriptions,
                                      name);
        if (!text && wants_type)
            text = text_under(il_get(model->definition->keys, "columns"), name);
        if (text) return text;
        const il_model *upstream =
            il_copied_from(inquiry, il_column_flow(inquiry, model, name), &name);
        model = upstream && upstream->index < model->index ? upstream : NULL;
    }
    return NULL;
}

const char *il_column_type(il_inquiry *inquiry, const il_model *model, const char *name) {
    return find_upstream(inquiry, model, name, true);
}

const char *il_column_description(il_inquiry *inquiry, const il_model *model, const char *name) {
    return find_upstream(inquiry, model, name, false);
}

static void add_text(il_buf *out, const char *before, const char *text) {
    if (!text) return;
    il_buf_puts(out, before);
    for (; *text; text++) {
        if (strchr("\\`*[]<>&|", *text)) il_buf_putc(out, '\\');
        il_buf_putc(out, *text);
    }
}

static void add_code(il_buf *out, const char *language, const char *code) {
    const char *fence = "```";
    while (strstr(code, fence)) fence = il_format(out->arena, "%s`", fence);
    il_buf_printf(out, "%s%s\n%s\n%s\n", fence, language, code, fence);
}

static void explain_model(il_inquiry *inquiry, const il_model *model, il_buf *out) {
    add_text(out, "**", model->name);
    il_buf_printf(out, "** (%s)",
                  model->is_source              ? "source"
                  : il_model_accumulates(model) ? il_strategy_name(model->strategy)
                                                : il_materialise_name(model->materialise));
    add_text(out, "\n\n", model->description);
    il_buf_puts(out, "\n");
    const il_rowset *table = il_inquiry_table(inquiry, model);
    for (size_t i = 0; i < table->columns.count && i < MOST_LISTED; i++) {
        const il_attribute *column = table->columns.items[i];
        if (column->kind != IL_NAMED) continue;
        add_text(out, "\n- ", column->name);
        add_text(out, " ", il_column_type(inquiry, model, column->name));
        add_text(out, ": ", il_column_description(inquiry, model, column->name));
    }
    if (table->columns.count > MOST_LISTED)
        il_buf_printf(out, "\n- and %zu more", table->columns.count - MOST_LISTED);
    for (size_t i = 0; i < model->upstreams.count && i < MOST_LISTED; i++)
        add_text(out, i ? ", " : "\n\nReads ", model->upstreams.items[i]->name);
    for (size_t i = 0; i < model->downstreams.count && i < MOST_LISTED; i++)
        add_text(out, i ? ", " : "\n\nRead by ", model->downstreams.items[i]->name);
}

/* Upstream for as long as there is one way. */
static void add_lineage(il_inquiry *inquiry, const il_flow *flow, const char *name, il_buf *out) {
    for (int step = 0; flow && flow->origins.count && step < MOST_STEPS; step++) {
        const il_origins origins = flow->origins;
        il_buf_puts(out, step ? ", from" : "\n\nFrom");
        for (size_t i = 0; i < origins.count && i < MOST_LISTED; i++) {
            add_text(out, i ? " and " : " ", origins.items[i].table);
            add_text(out, ".", origins.items[i].column ? origins.items[i].column : name);
            if (origins.items[i].possible) il_buf_puts(out, " (perhaps)");
        }
        const il_model *upstream =
            origins.count == 1 ? il_project_model(inquiry->project, origins.items[0].table) : NULL;
        if (origins.items[0].column) name = origins.items[0].column;
        flow = upstream && upstream->language == IL_LANGUAGE_SQL && !upstream->is_source
                   ? il_column_flow(inquiry, upstream, name)
                   : NULL;
    }
}

static void explain_column(il_inquiry *inquiry, const il_symbol *symbol, il_buf *out) {
    const il_model *model = symbol->model;
    add_text(out, "**",
             model ? il_format(out->arena, "%s.%s", model->name, symbol->name) : symbol->name);
    il_buf_puts(out, "**");
    add_text(out, " ", il_column_type(inquiry, model, symbol->name));
    add_text(out, "\n\n", il_column_description(inquiry, model, symbol->name));
    if (!model || (model->language == IL_LANGUAGE_SQL && !model->is_source))
        add_lineage(inquiry, model ? il_column_flow(inquiry, model, symbol->name) : symbol->flow,
                    symbol->name, out);
}

const char *il_explain(il_inquiry *inquiry, const il_symbol *symbol) {
    il_buf out = il_buf_new(inquiry->arena);
    const il_config *config = inquiry->project->config;
    const il_member *variable =
        symbol->kind == IL_SYMBOL_VARIABLE ? il_variable_find(config, symbol->name) : NULL;
    il_location place;
    const char *code = NULL;
    if (symbol->kind == IL_SYMBOL_MODEL) explain_model(inquiry, symbol->model, &out);
    if (symbol->kind == IL_SYMBOL_COLUMN) explain_column(inquiry, symbol, &out);
    if (symbol->kind == IL_SYMBOL_KEY) add_text(&out, "", symbol->key->help);
    if (symbol->kind == IL_SYMBOL_MACRO &&
        il_macro_describe(out.arena, inquiry->sketch->macros, symbol->name, &place, &code))
        add_code(&out, "sql", code);
    if (variable && il_get(variable->value, "value"))
        add_code(&out, "yaml",
                 il_format(out.arena, "%s: %s", variable->key,
                           il_get(variable->value, "secret")
                               ? "a secret"
                               : il_json(out.arena, il_get(variable->value, "value"))));
    return out.length ? il_redact(out.arena, config, out.text) : NULL;
}
