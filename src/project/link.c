/* Decides which model each name means, and so what a model depends on. */
#include <string.h>

#include "project/python.h"

enum { MOST_WARNINGS = 20 }; /* about one model */

typedef struct linker {
    il_loading *loading;
    il_model *model;
    il_arena *scratch;
    il_map upstreams, check_upstreams, warned, streams;
} linker;

static bool is_foreign_schema(const il_config *config, const il_engine_config *engine,
                              const char *schema) {
    static const char *const reserved[] = {
        "streams", "information_schema", "pg_catalog", "pg_temp", "system", "temp", "global_temp"};
    for (size_t i = 0; i < IL_COUNT(reserved); i++)
        if (il_equal_nocase(schema, reserved[i])) return true;
    return il_strings_have(config->external, schema) || il_engine_attaches(engine, schema);
}

static const il_model *find_exactly(const il_project *project, const il_model *reader,
                                    const il_table *table) {
    if (!table->schema && !reader->definition->links) return il_project_model(project, table->name);
    il_arena *scratch = il_arena_new();
    const char *name = il_table_label(scratch, table);
    const il_map *links = reader->definition->links;
    const char *linked = links ? il_map_get(links, name) : name;
    const il_model *model = il_project_model(project, linked ? linked : name);
    /* A stored definition has no links to tables, which may have been declared only since. */
    if (!linked && !il_is_source_table(model)) model = NULL;
    il_arena_free(scratch);
    return model;
}

/* DuckDB reads alias.table as alias.main.table. */
static const il_model *find_respelt_source(const il_project *project, const il_model *reader,
                                           const il_table *table) {
    const char *alias = table->catalog ? table->catalog : table->schema;
    if (!il_engine_attaches(reader->engine, alias) ||
        (table->catalog && !il_equal_nocase(table->schema, "main")))
        return NULL;
    const il_table other = table->catalog ? (il_table){NULL, alias, table->name}
                                          : (il_table){alias, "main", table->name};
    const il_model *model = find_exactly(project, reader, &other);
    return il_is_source_table(model) && model != reader ? model : NULL;
}

static const il_model *find(const il_project *project, const il_model *reader,
                            const il_table *table, bool *by_last_segment) {
    const il_model *model = find_exactly(project, reader, table);
    if (!model && table->schema) model = find_respelt_source(project, reader, table);
    if (model || !table->schema) return model;
    if (table->catalog) {
        if (!il_equal_nocase(table->catalog, reader->engine->catalog)) return NULL;
        model = find_exactly(project, reader, &(il_table){NULL, table->schema, table->name});
    }
    if (reader->definition->links) return il_is_source_table(model) ? model : NULL;
    if (model || is_foreign_schema(project->config, reader->engine, table->schema)) return model;
    model = il_project_model(project, table->name);
    *by_last_segment = model && model != reader && !model->is_source;
    return *by_last_segment ? model : NULL;
}

const il_model *il_resolve(const il_project *project, const il_model *reader, const il_table *table,
                           bool *by_last_segment) {
    *by_last_segment = false;
    const il_model *model = find(project, reader, table, by_last_segment);
    /* On another engine, the same name is another table. */
    return il_is_source_table(model) && model->engine != reader->engine ? NULL : model;
}

static void add_once(linker *state, il_models *models, il_map *seen, const il_model *model) {
    if (il_map_get(seen, model->name)) return;
    il_map_put(seen, model->name, model);
    IL_PUSH(state->loading->arena, *models, model);
}

/* False unless this is a stream's table, or its quarantine. */
static bool note_stream(linker *state, const il_table *table) {
    il_model *model = state->model;
    const bool in_streams =
        il_equal_nocase(table->schema, "streams") &&
        (!table->catalog || il_equal_nocase(table->catalog, model->engine->catalog));
    const char *name = in_streams ? il_map_get(&state->loading->streams, table->name) : NULL;
    if (name && !il_map_get(&state->streams, name)) {
        il_map_put(&state->streams, name, name);
        IL_PUSH(state->loading->arena, model->streams, name);
    }
    return name;
}

static void link_declared(linker *state) {
    il_problems *problems = &state->loading->problems;
    const il_project *project = state->loading->project;
    il_model *model = state->model;
    const il_value *entries = il_get(model->definition->keys, "depends_on");
    for (size_t i = 0; i < il_size(entries); i++) {
        const il_value *entry = il_at(entries, i);
        const il_model *upstream = il_project_model(project, entry->text);
        if (upstream) {
            add_once(state, &model->upstreams, &state->upstreams, upstream);
            continue;
        }
        il_table table;
        if (il_parse_table(state->scratch, entry->text, &table) && note_stream(state, &table))
            continue;
        il_error *err =
            il_problem(problems, entry->location, "model \"%s\" depends on unknown model \"%s\"",
                       model->name, entry->text);
        if (!il_problems_full(problems)) il_hint_model(project, entry->text, err);
        if (strchr(entry->text, ',')) il_hint(err, "write several as a list: [a, b]");
    }
}

static void warn_of_last_segment(linker *state, const il_query *query, size_t index,
                                 const il_model *target) {
    const il_reference *reference = &query->references.items[index];
    const char *label = il_table_label(state->scratch, &reference->table);
    if (il_map_get(&state->warned, label) || state->warned.count == MOST_WARNINGS) return;
    il_map_put(&state->warned, label, label);
    il_problem_warn(&state->loading->problems, il_sql_locate(query->text, reference->start),
                    il_format(state->loading->arena,
                              "if it is a source table, add external: [%s] to " IL_CONFIG_FILE
                              ", or declare it under sources",
                              reference->table.schema),
                    "\"%s\" is taken for the model \"%s\"", label, target->name);
}

/* Such a name is not rewritten, so the engine finds production's view, with its old rows. */
static void warn_of_quoted(linker *state, const il_query *query, const il_quoted_query *quoted) {
    il_query *inner = NULL;
    il_error err = {0};
    const il_sql *text = il_sql_format(state->scratch, query->text->dialect, "%s", quoted->text);
    const bool parsed = il_query_parse(state->scratch, text, &inner, &err) == IL_OK;
    il_error_clear(&err);
    for (size_t i = 0; parsed && i < inner->references.count; i++) {
        bool by_last_segment = false;
        const il_model *named = il_resolve(state->loading->project, state->model,
                                           &inner->references.items[i].table, &by_last_segment);
        if (!named || by_last_segment || il_is_source_table(named)) continue;
        il_problem_warn(
            &state->loading->problems, il_sql_locate(query->text, quoted->start),
            "name the model in a FROM; a function can then be given a CTE that reads it",
            "an argument is no reference: this reads \"%s\" as prod last published it",
            named->name);
        return;
    }
}

static void warn_of_distant_source(linker *state, const il_query *query, size_t index) {
    const il_reference *reference = &query->references.items[index];
    if (!il_size(state->loading->config->sources)) return;
    const il_model *source = il_project_model(state->loading->project,
                                              il_table_label(state->scratch, &reference->table));
    if (il_is_source_table(source) && source->engine != state->model->engine)
        il_problem_warn(
            &state->loading->problems, il_sql_locate(query->text, reference->start),
            "give the source this model's `engine`, or read it through a model on its own",
            "the source \"%s\" is on the engine \"%s\", so this names another table", source->name,
            source->engine->name);
}

static void link_query(linker *state, il_linked_query *query) {
    const il_query *parsed = query->parsed;
    query->targets =
        IL_NEW_ARRAY(state->loading->arena, const il_model *, parsed->references.count);
    for (size_t i = 0; i < parsed->references.count; i++) {
        bool by_last_segment = false;
        query->targets[i] = il_resolve(state->loading->project, state->model,
                                       &parsed->references.items[i].table, &by_last_segment);
        if (state->model->is_source && query == &state->model->query) query->targets[i] = NULL;
        if (!query->targets[i] && !state->model->is_source)
            warn_of_distant_source(state, parsed, i);
        if (by_last_segment) warn_of_last_segment(state, parsed, i, query->targets[i]);
    }
    for (size_t i = 0; i < parsed->quoted.count && i < MOST_WARNINGS; i++)
        warn_of_quoted(state, parsed, &parsed->quoted.items[i]);
}

static void link_own_query(linker *state) {
    il_model *model = state->model;
    const il_query *parsed = model->query.parsed;
    link_query(state, &model->query);
    if (model->language == IL_LANGUAGE_SQL) model->files = parsed->files;
    model->unobservable = parsed->unobservable;
    for (size_t i = 0; i < parsed->references.count; i++) {
        if (model->query.targets[i])
            add_once(state, &model->upstreams, &state->upstreams, model->query.targets[i]);
        else if (!note_stream(state, &parsed->references.items[i].table))
            model->unobservable |= !model->changed_by;
    }
}

static void note_check_upstream(linker *state, const il_model *read) {
    if (read && read != state->model)
        add_once(state, &state->model->check_upstreams, &state->check_upstreams, read);
}

static void link_parent(linker *state, il_check *check) {
    il_loading *loading = state->loading;
    bool by_last_segment = false;
    check->to = il_resolve(loading->project, state->model, &check->to_table, &by_last_segment);
    note_check_upstream(state, check->to);
    if (check->to || check->to_table.schema) return;
    il_error *err = il_problem(&loading->problems, check->location,
                               "check \"%s\" refers to unknown model \"%s\"", check->name,
                               check->to_table.name);
    il_hint(err, "give a model's name, or schema.table for another table");
    if (!il_problems_full(&loading->problems))
        il_hint_model(loading->project, check->to_table.name, err);
}

static void link_check(linker *state, il_check *check) {
    if (check->type == IL_CHECK_RELATIONSHIPS) link_parent(state, check);
    if (check->filter.parsed) link_query(state, &check->filter);
    for (size_t i = 0; check->filter.parsed && i < check->filter.parsed->references.count; i++)
        note_check_upstream(state, check->filter.targets[i]);
    if (!check->query.parsed) return;
    link_query(state, &check->query);
    size_t models_read = 0;
    for (size_t i = 0; i < check->query.parsed->references.count; i++) {
        note_check_upstream(state, check->query.targets[i]);
        models_read += check->query.targets[i] != NULL;
    }
    /* An expression that reads models has to be rewritten, and so runs as a query. */
    if (models_read > 1 && check->type == IL_CHECK_EXPRESSION) check->type = IL_CHECK_SQL;
}

void il_link_model(il_loading *loading, il_model *model) {
    il_arena *scratch = il_arena_new();
    const il_map empty = il_map_new(scratch);
    linker state = {loading, model, scratch, empty, empty, empty, empty};
    const size_t problems_before = loading->problems.count;
    loading->problems.fallback = model->location;
    link_declared(&state);
    if (model->query.parsed) link_own_query(&state);
    if (model->language == IL_LANGUAGE_PYTHON && !model->definition->faulty &&
        loading->problems.count == problems_before)
        il_link_parameters(loading, model);
    for (size_t i = 0; i < model->checks.count; i++) link_check(&state, &model->checks.items[i]);
    il_arena_free(scratch);
}
