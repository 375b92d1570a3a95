/* Makes a model from its definition, and gives it its name in the project. */
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "project/keys.h"
#include "project/loading.h"
#include "sql/token.h"

const char *il_canonical_name(const char *name) {
    static const char prefix[] = "main.";
    const size_t length = strlen(prefix);
    return strncasecmp(name, prefix, length) == 0 && !strchr(name + length, '.') ? name + length
                                                                                 : name;
}

bool il_parse_table(il_arena *arena, const char *text, il_table *table) {
    *table = (il_table){0};
    const il_sql *sql = il_sql_from_source(arena, &il_duckdb, text, strlen(text), (il_location){0});
    for (size_t at = 0; !table->catalog; at++) {
        size_t end = at + strcspn(text + at, ".");
        const char *part = il_strndup(arena, text + at, end - at);
        const il_token token = il_token_next(sql, at);
        if (token.kind == IL_TOKEN_QUOTED) {
            part = il_token_value(arena, sql, token);
            end = token.end;
        }
        *table = (il_table){table->schema, table->name, part};
        at = end;
        if (!part || !*part || text[at] != '.') return part && *part && !text[at];
    }
    return false;
}

static const char *fault_in_name(const char *name) {
    if (!*name || *name == '.' || il_ends_with(name, ".") || strstr(name, ".."))
        return "a part of it is empty";
    if (strncasecmp(name, "interlace__", strlen("interlace__")) == 0 && strchr(name, '.'))
        return "schemas that start with interlace__ hold the builds";
    for (uint32_t code = 0; *name;) {
        const size_t length = il_utf8_decode(name, &code);
        if (!length) return "it is not UTF-8";
        if (code < ' ') return "it holds a control character";
        name += length;
    }
    return NULL;
}

static bool claim_name(il_loading *loading, il_model *model) {
    const il_location location = il_get(model->definition->keys, "name")
                                     ? il_get_location(model->definition->keys, "name")
                                     : model->location;
    const char *fault = fault_in_name(model->name);
    const il_model *other = il_map_get(&loading->project->models_by_name, model->name);
    if (il_equal_nocase(model->schema, "streams") && il_map_get(&loading->streams, model->table))
        fault = "that is a stream's table";
    if (fault) {
        il_problem(&loading->problems, location, "a model cannot be named \"%s\": %s", model->name,
                   fault);
    } else if (other) {
        il_error *err = il_problem(
            &loading->problems, location, "two models are named \"%s\": in %s:%d and in %s:%d",
            other->name, other->location.file, other->location.line, location.file, location.line);
        il_hint(
            err,
            model->is_source || other->is_source
                ? "a source cannot have a model's name; rename the model, or give it another schema"
                : "rename one; letter case and the schema main do not tell names apart");
    } else {
        il_map_put(&loading->project->models_by_name, model->name, model);
    }
    return !fault && !other;
}

/* The lexer that splits a dialect's text correctly, for dialects that no engine here speaks. */
static const il_dialect *lexer_for(const il_model *model) {
    if (!model->dialect || il_equal_nocase(model->dialect, model->engine->dialect->name))
        return model->engine->dialect;
    for (size_t i = 0; i < IL_DIALECT_COUNT; i++)
        if (il_is_one_of(model->dialect, il_dialects[i]->relatives)) return il_dialects[i];
    const il_dialect *own = il_dialect_find(model->dialect);
    return own ? own : &il_duckdb;
}

/* These dialects take "name" too, and the lexer would miss a reference in their other quotes. */
static const char *with_double_quotes(il_arena *arena, const char *dialect, const char *query) {
    static const char *const openers[][2] = {
        {"tsql", "["}, {"sqlite", "[`"}, {"clickhouse", "`"}, {"athena", "`"}};
    const char *opens = NULL;
    for (size_t i = 0; i < IL_COUNT(openers); i++)
        if (il_equal(dialect, openers[i][0])) opens = openers[i][1];
    if (!opens) return query;
    char *text = il_strdup(arena, query);
    const size_t length = strlen(text);
    for (size_t at = 0; at < length;) {
        const il_token token = il_token_scan(&il_duckdb, text, length, at);
        at = token.kind == IL_TOKEN_OPERATOR ? token.start + 1 : token.end;
        if (!text[token.start] || !strchr(opens, text[token.start])) continue;
        char *close = text + at + strcspn(text + at, text[token.start] == '[' ? "]\"" : "`\"");
        if (!*close || *close == '"') break;
        text[token.start] = *close = '"';
        at = (size_t)(close - text) + 1;
    }
    return text;
}

static void settle_code(il_loading *loading, il_model *model, const il_definition *definition) {
    if (model->language == IL_LANGUAGE_PYTHON) {
        model->python = (il_python_model){.function = definition->function,
                                          .source = definition->source,
                                          .helpers = definition->helpers};
    } else if (definition->query && model->language == IL_LANGUAGE_SEED) {
        model->query.parsed = il_parse_query(
            loading, il_sql_format(loading->arena, &il_duckdb, "%s", definition->query));
    } else if (definition->query) {
        const char *query = with_double_quotes(loading->arena, model->dialect, definition->query);
        const il_sql *text = il_sql_from_source(loading->arena, lexer_for(model), query,
                                                strlen(query), definition->query_start);
        if (il_get_bool(definition->declared_source, "is_table")) {
            model->query.parsed = il_parse_query(loading, text);
            model->source_table = model->query.parsed->references.items[0].table;
            return;
        }
        text = il_expand(loading, text, false);
        if (text) IL_PUSH(loading->arena, loading->unparsed, {model, text});
    }
}

il_model *il_add_model(il_loading *loading, il_definition *definition) {
    il_model *model = IL_NEW(loading->arena, il_model);
    const char *name = il_canonical_name(definition->name), *dot = strrchr(name, '.');
    *model = (il_model){
        .name = name,
        .schema = dot ? il_strndup(loading->arena, name, (size_t)(dot - name)) : "main",
        .table = dot ? dot + 1 : name,
        .index = loading->project->models.count,
        .location = definition->location,
        .language = definition->language,
        .is_source = definition->declared_source != NULL,
        .changed_by = il_get_string(definition->declared_source, "changed_by"),
        .definition = definition,
    };
    loading->problems.fallback = model->location;
    if (!claim_name(loading, model)) return NULL;
    IL_PUSH(loading->arena, loading->project->models, model);
    il_settle_keys(loading, model, definition->faulty ? NULL : definition->keys);
    settle_code(loading, model, definition);
    il_settle_checks(loading, model, definition);
    return model;
}
