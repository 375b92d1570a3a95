/* Tables and files that Interlace does not build, as models that only read them. */
#include <string.h>

#include "project/config_keys.h"
#include "project/loading.h"

static const char *format_by_ending(il_arena *arena, const char *path) {
    static const il_choice endings[] = {{"parquet", 0}, {"csv", 1},    {"tsv", 1}, {"json", 2},
                                        {"jsonl", 2},   {"ndjson", 2}, {0}};
    const il_strings parts = il_split(arena, path, ".");
    for (size_t i = parts.count; i-- > 1;) {
        const il_choice *ending = il_choice_find(endings, parts.items[i]);
        if (ending) return il_choice_name(il_source_formats, ending->value);
    }
    return NULL;
}

/* Types come from all rows of all files. From a sample, a late 2.5 would be rounded to fit. */
static const char *csv_options(il_arena *arena, const il_value *csv) {
    il_sql *options = il_sql_format(arena, &il_duckdb, ", sample_size = -1");
    const char *dates = il_get_string(csv, "date_format");
    const il_strings nulls = il_get_strings(arena, csv, "nulls");
    if (dates)
        il_sql_append(options, ", dateformat = %L, timestampformat = %L", dates,
                      il_format(arena, "%s %%H:%%M:%%S", dates));
    if (il_get(csv, "decimal"))
        il_sql_append(options, ", decimal_separator = %L", il_get_string(csv, "decimal"));
    for (size_t i = 0; i < nulls.count; i++)
        il_sql_append(options, i ? ", %L" : ", nullstr = ['', %L", nulls.items[i]);
    if (nulls.count) il_sql_append(options, "]");
    return options->buf.text;
}

static il_sql *read_files(il_arena *arena, const il_definition *definition,
                          const il_value *declared, const char *format) {
    static const char *const readers[] = {
        "read_parquet(%L, union_by_name = true",
        "read_csv(%L, union_by_name = true",
        "read_json(%L, union_by_name = true, sample_size = -1",
        "delta_scan(%L",
        "iceberg_scan(%L",
    };
    const il_value *columns = il_get(definition->keys, "columns"), *csv = il_get(declared, "csv");
    il_sql *query = il_sql_format(arena, &il_duckdb, "SELECT * FROM ");
    il_sql_append(query, readers[il_choice_find(il_source_formats, format)->value],
                  il_get_string(declared, "path"));
    if (il_equal(format, "csv")) {
        il_value *facts = (il_value *)definition->declared_source;
        il_sql_append(query, "%s",
                      il_put_string(facts, "csv_options", csv_options(arena, csv))->text);
        if (il_get(csv, "date_format")) il_put_bool(facts, "date_format", true);
    }
    bool any = false;
    for (size_t i = 0; il_equal(format, "csv") && i < il_size(columns); i++) {
        const il_member *column = &columns->members.items[i];
        if (!column->value->text) continue;
        il_sql_append(query, "%s%L: %L", any ? ", " : ", types = {", column->key,
                      column->value->text);
        any = true;
    }
    il_sql_append(query, any ? "})" : ")");
    return query;
}

/* As a query would name it: the parts that are not in quotes have the engine's letter case. */
static const il_sql *read_table(il_arena *arena, const il_dialect *dialect, const char *name,
                                il_table table) {
    const char *const parts[] = {table.catalog, table.schema, table.name};
    il_sql *query = il_sql_format(arena, dialect, "SELECT * FROM ");
    for (size_t i = 0; i < IL_COUNT(parts); i++) {
        if (!parts[i]) continue;
        const bool is_quoted = dialect->naming.upper_case
                                   ? strstr(name, il_format(arena, "\"%s\"", parts[i]))
                                   : strchr(name, '"');
        il_sql_append(query, i + 1 < IL_COUNT(parts) ? "%I." : "%I",
                      is_quoted ? parts[i] : il_folded(arena, dialect, parts[i]));
    }
    return query;
}

static const il_sql *query_of(il_loading *loading, const il_definition *definition,
                              const il_value *declared, const il_engine_config *engine) {
    il_problems *problems = &loading->problems;
    const char *path = il_get_string(declared, "path"), *format = il_get_string(declared, "format");
    il_table table;
    if (path && !format) format = format_by_ending(loading->arena, path);
    if (il_get(declared, "csv") && !il_equal(format, "csv"))
        il_problem(problems, il_get_location(declared, "csv"), "\"csv\" is only for CSV files");
    else if (!path && format)
        il_problem(problems, il_get_location(declared, "format"), "\"format\" needs \"path\"");
    else if (!path && il_parse_table(loading->arena, definition->name, &table))
        return read_table(loading->arena, engine->dialect, definition->name, table);
    else if (!path)
        il_problem(problems, definition->location, "\"%s\" is no table's name, such as raw.orders",
                   definition->name);
    else if (il_get(declared, "changed_by"))
        il_problem(problems, il_get_location(declared, "changed_by"),
                   "\"changed_by\" is only for a table; a change to files is seen by itself");
    else if (!format)
        il_hint(il_problem(problems, il_get_location(declared, "path"),
                           "the ending of \"%s\" does not tell its format", path),
                "add \"format\": parquet, csv, json, delta or iceberg");
    else if (!engine->dialect->is_embedded)
        il_hint(il_problem(problems, il_get_location(declared, "path"), "%s cannot read files",
                           engine->type->title),
                "add a DuckDB engine under \"engines\", and name it here as \"engine\"");
    else
        return read_files(loading->arena, definition, declared, format);
    return NULL;
}

static void add_source(il_loading *loading, const il_member *source) {
    static const char *const model_keys[] = {"description", "owner",   "tags",
                                             "engine",      "columns", "checks"};
    il_arena *arena = loading->arena;
    il_value *keys = il_object(arena), *declared = il_object(arena);
    for (size_t i = 0; i < IL_COUNT(model_keys); i++)
        if (il_get(source->value, model_keys[i]))
            il_put(keys, model_keys[i],
                   il_value_copy_placed(arena, il_get(source->value, model_keys[i])));
    il_put_string(keys, "materialise", il_materialise_name(IL_MATERIALISE_EPHEMERAL));
    il_put_string(declared, "changed_by", il_get_string(source->value, "changed_by"));
    il_put_bool(declared, "is_table", !il_get(source->value, "path"));
    il_definition *definition = IL_NEW(arena, il_definition);
    *definition = (il_definition){source->key,
                                  source->location,
                                  IL_LANGUAGE_SQL,
                                  keys,
                                  .declared_source = declared,
                                  .query_start = source->location};
    il_unfold_columns(loading, definition);
    const char *named = il_get_string(keys, "engine");
    const il_engine_config *engine = named ? il_config_engine(loading->config, named) : NULL;
    if (!engine) engine = loading->config->default_engine;
    il_put_string(keys, "dialect", engine->dialect->name);
    const il_sql *query = query_of(loading, definition, source->value, engine);
    definition->source = definition->query = query ? query->buf.text : NULL;
    il_table table;
    if (il_parse_table(arena, source->key, &table))
        definition->name = il_table_label(arena, &table);
    IL_PUSH(arena, loading->definitions, definition);
}

void il_read_sources(il_loading *loading) {
    const il_value *sources = loading->config->sources;
    for (size_t i = 0; i < il_size(sources); i++) add_source(loading, &sources->members.items[i]);
}
