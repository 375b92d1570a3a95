#include "editor/inquiry.h"

#include <ctype.h>
#include <string.h>

#include "exec/flush.h"
#include "project/columns.h"
#include "project/loading.h"
#include "sql/token.h"

il_inquiry il_inquiry_new(il_arena *arena, const il_sketch *sketch, const il_value *types) {
    return (il_inquiry){arena,
                        sketch,
                        sketch->project,
                        types,
                        il_map_new_exact(arena),
                        il_map_new(arena),
                        il_map_new(arena)};
}

const char *il_inquiry_text(il_inquiry *inquiry, const char *file) {
    char *text = il_map_get(&inquiry->texts, file);
    if (text) return text;
    size_t length = 0;
    il_error ignored = {0};
    if (il_config_read_file(inquiry->arena, inquiry->project->config, file, &text, &length,
                            &ignored) != IL_OK)
        text = "";
    il_error_clear(&ignored);
    il_map_put(&inquiry->texts, file, text);
    return text;
}

static const char *reach(const char *text, il_location location) {
    for (int line = 1; line < location.line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    for (int column = 1; column < location.column && *text && *text != '\n'; column++)
        for (text++; (*text & 0xC0) == 0x80;) text++;
    return text;
}

il_extent il_extent_at(il_inquiry *inquiry, il_location location, bool dotted) {
    if (!location.file) return (il_extent){0};
    const char *text = il_inquiry_text(inquiry, location.file), *at = reach(text, location);
    if (!location.column) at += strspn(at, " \t");
    const size_t start = (size_t)(at - text), length = strcspn(at, "\n");
    if (!location.column) return (il_extent){location.file, start, start + length};
    const char *line = il_strndup(inquiry->arena, at, length);
    il_token token = il_token_scan(&il_duckdb, line, length, 0);
    while (dotted &&
           (line[token.end] == '.' || (token.kind == IL_TOKEN_DOT && token.end < length) ||
            isalpha((unsigned char)line[token.end])))
        token = il_token_scan(&il_duckdb, line, length, token.end);
    return (il_extent){location.file, start, start + token.end};
}

il_extent il_extent_in_query(il_inquiry *inquiry, const il_model *model, size_t offset,
                             bool dotted) {
    /* The query of a source, or of a model that Python makes, is not in its file as it stands. */
    const il_location place = il_sql_locate(model->query.parsed->text, offset);
    const bool is_written = place.file && !model->is_source && !il_ends_with(place.file, ".py");
    return il_extent_at(inquiry, is_written ? place : model->location, dotted);
}

const il_model *il_model_in_file(const il_project *project, const char *file) {
    const char *dot = strrchr(file, '.');
    const bool is_yaml = il_equal_nocase(dot, ".yaml") || il_equal_nocase(dot, ".yml");
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        const char *own = model->location.file;
        if (model->is_source || !own || il_ends_with(own, ".py")) continue;
        if (il_equal(own, file) || (is_yaml && strrchr(own, '.') - own == dot - file &&
                                    strncmp(own, file, (size_t)(dot - file)) == 0))
            return model;
    }
    return NULL;
}

bool il_has_our_keys(const il_project *project, const char *file) {
    return il_ends_with(file, ".sql") || il_equal(file, IL_CONFIG_FILE) ||
           il_model_in_file(project, file);
}

static void add_known(il_rowset *table, const char *label, const char *name) {
    if (!il_map_get(&table->by_name, name))
        il_rowset_add_stored(table, label, (il_attribute){IL_NAMED, name}, NULL);
}

/* Only tracing shows that an item may spread into several columns. */
static bool lists_its_columns(const il_model *model) {
    const il_query *query = model->query.parsed;
    return !query || (query->output_names.count && !strcasestr(query->text->buf.text, "unnest"));
}

static il_rowset *make_table(il_inquiry *inquiry, const il_model *model) {
    static const il_flow nothing = {0};
    il_arena *arena = inquiry->arena;
    const il_rowset *output =
        lists_its_columns(model) ? NULL : il_inquiry_names(inquiry, model)->output;
    if (!output && il_model_is_traceable(model) && lists_its_columns(model)) {
        const il_strings names = model->query.parsed->output_names;
        il_rowset *listed = il_rowset_new(arena, &nothing);
        for (size_t i = 0; i < names.count; i++)
            il_rowset_add(listed, (il_attribute){IL_NAMED, names.items[i], &nothing});
        output = listed;
    }
    il_rowset *table = output ? il_model_table(arena, model, output, NULL)
                              : il_rowset_unknown(arena, model->name, NULL);
    if (!table->nameless.count) return table;
    const il_value *lists[] = {il_get(inquiry->types, model->name),
                               model->definition->descriptions};
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        for (size_t j = 0; j < il_size(lists[i]); j++)
            add_known(table, model->name, lists[i]->members.items[j].key);
    for (size_t i = 0; i < model->columns.count; i++)
        add_known(table, model->name, model->columns.items[i].name);
    return table;
}

/* A star needs its upstreams' tables first. The walk keeps its own stack, so depth costs nothing.
 */
const il_rowset *il_inquiry_table(il_inquiry *inquiry, const il_model *model) {
    il_models path = {0};
    if (!il_map_get(&inquiry->tables, model->name)) IL_PUSH(inquiry->arena, path, model);
    while (path.count) {
        const il_model *last = path.items[path.count - 1];
        const size_t depth = path.count;
        for (size_t i = 0; !lists_its_columns(last) && i < last->upstreams.count; i++) {
            const il_model *upstream = last->upstreams.items[i];
            if (upstream->index < last->index && !il_map_get(&inquiry->tables, upstream->name))
                IL_PUSH(inquiry->arena, path, upstream);
        }
        if (path.count > depth) continue;
        if (!il_map_get(&inquiry->tables, last->name))
            il_map_put(&inquiry->tables, last->name, make_table(inquiry, last));
        path.count--;
    }
    return il_map_get(&inquiry->tables, model->name);
}

/* It may have gained columns beside those declared. */
static const il_rowset *stream_table(il_inquiry *inquiry, const il_table *name) {
    for (size_t i = 0;
         il_equal_nocase(name->schema, IL_STREAM_SCHEMA) && i < inquiry->project->streams.count;
         i++) {
        const il_stream *stream = &inquiry->project->streams.items[i];
        if (!il_equal_nocase(stream->name, name->name)) continue;
        const char *label = il_table_label(inquiry->arena, name);
        const il_columns columns = il_stream_columns(inquiry->arena, stream, &il_duckdb);
        il_rowset *table = il_rowset_unknown(inquiry->arena, label, NULL);
        for (size_t j = 0; j < columns.count; j++) add_known(table, label, columns.items[j].name);
        return table;
    }
    return NULL;
}

il_names il_inquiry_trace(il_inquiry *inquiry, const il_model *reader, const il_query *query,
                          size_t cursor) {
    const il_rowset **inputs =
        IL_NEW_ARRAY(inquiry->arena, const il_rowset *, query->references.count);
    for (size_t i = 0; !reader->is_source && i < query->references.count; i++) {
        const il_table *name = &query->references.items[i].table;
        bool by_last_segment = false;
        const il_model *target = il_resolve(inquiry->project, reader, name, &by_last_segment);
        /* The order is broken only in a cycle, and by a query that is still being typed. */
        if (target && (target->index < reader->index || cursor))
            inputs[i] = il_inquiry_table(inquiry, target);
        if (!target) inputs[i] = stream_table(inquiry, name);
    }
    return il_names_find(inquiry->arena, query, inputs, cursor);
}

const il_names *il_inquiry_names(il_inquiry *inquiry, const il_model *model) {
    il_names *names = il_map_get(&inquiry->names, model->name);
    if (names) return names;
    names = IL_NEW(inquiry->arena, il_names);
    if (il_model_is_traceable(model))
        *names = il_inquiry_trace(inquiry, model, model->query.parsed, 0);
    il_map_put(&inquiry->names, model->name, names);
    return names;
}
