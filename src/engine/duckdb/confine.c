/* DuckDB's locks on files and settings hold for a whole database, builds included. So a confined
 * query is judged by what DuckDB's own parser finds in it. */
#include <string.h>

#include "base/suggest.h"
#include "engine/duckdb/duckdb.h"

enum { TYPE, FUNCTION, CATALOG, SCHEMA, TABLE, PARTS, HAS_QUERY };

static const char *harmless_table_functions[] = {"range", "generate_series", "unnest", "json_each",
                                                 "json_tree"};
static const char *reaching_functions[] = {
    "getenv",    "current_setting",     "getvariable",   "nextval",
    "write_log", "json_serialize_plan", "get_block_size"};

typedef struct judge {
    il_connection *connection;
    il_arena *arena;
    il_catalog warehouse;
    il_strings system_views;
} judge;

static il_status judge_table(const judge *self, const il_table *table, il_error *err) {
    il_table local = {.schema = table->schema ? table->schema : "main", .name = table->name};
    const char *label = il_table_label(self->arena, table);
    if (table->catalog && !il_equal_nocase(table->catalog, self->connection->database->catalog))
        return il_refuse_reach(err, "the table", label);
    if (il_map_get(&self->warehouse.by_label, il_table_label(self->arena, &local))) return IL_OK;
    /* A CTE, or a mistake that DuckDB will report. With a dot or a slash it could be a file. */
    if (!table->schema && !strpbrk(table->name, "./:\\") &&
        !il_strings_have(self->system_views, table->name))
        return IL_OK;
    il_suggestion nearest = {.typed = label};
    for (size_t i = 0; i < self->warehouse.relations.count; i++)
        il_suggest(&nearest,
                   il_table_label(self->arena, &self->warehouse.relations.items[i]->table));
    il_error_set(
        err, IL_EREFUSED, (il_location){0},
        "\"%s\" is not one of the warehouse's tables, and this query may read nothing else", label);
    return il_hint_suggestion(err, &nearest);
}

static il_status judge_node(const judge *self, const char *const *node, il_error *err) {
    const il_strings harmless = {harmless_table_functions, IL_COUNT(harmless_table_functions)};
    const il_strings reaching = {reaching_functions, IL_COUNT(reaching_functions)};
    const char *function = node[FUNCTION] ? node[FUNCTION] : "";
    if (il_equal(node[TYPE], "BASE_TABLE")) {
        if (il_equal(node[PARTS], "many")) return il_refuse_reach(err, "the table", node[TABLE]);
        return judge_table(self, &(il_table){node[CATALOG], node[SCHEMA], node[TABLE]}, err);
    }
    if (il_equal(node[TYPE], "SHOW_REF") && !il_equal(node[HAS_QUERY], "true"))
        return il_refuse_reach(err, "the listing", node[TABLE] ? node[TABLE] : "SHOW");
    if (il_equal(node[TYPE], "TABLE_FUNCTION") && !il_strings_have(harmless, function))
        return il_refuse_reach(err, "the table function", function);
    if (il_strings_have(reaching, function) || il_starts_with(function, "pg_"))
        return il_refuse_reach(err, "the function", function);
    return IL_OK;
}

static il_status require_one_select(const judge *self, const il_sql *query, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(self->connection, self->arena, &rows, err,
                           "SELECT tree ->> 'error_type', tree ->> 'error_message', "
                           "json_array_length(tree, 'statements') = 1, tree ->> 'position', "
                           "json_exists(tree, 'location') "
                           "FROM (SELECT json_serialize_sql(%L) AS tree)",
                           query->buf.text));
    if (il_equal(il_cell(&rows, 0, 0), "parser")) {
        il_error_set(err, IL_EENGINE, (il_location){0}, "%s", il_cell(&rows, 0, 1));
        il_duckdb_blame(query, il_cell(&rows, 0, 3), !il_equal(il_cell(&rows, 0, 4), "true"), err);
        return IL_EENGINE;
    }
    if (il_equal(il_cell(&rows, 0, 2), "true")) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0}, "this query must be one SELECT");
    if (strcasestr(query->buf.text, "pivot")) il_hint(err, "give a PIVOT its values with IN (...)");
    return IL_EREFUSED;
}

il_status il_duckdb_confine(il_connection *connection, il_arena *arena, const il_sql *query,
                            il_error *err) {
    judge self = {.connection = connection, .arena = arena};
    IL_TRY(require_one_select(&self, query, err));
    IL_TRY(il_catalog_read(connection, arena, &self.warehouse, err));
    il_rows views, nodes;
    IL_TRY(il_fetch_plainf(connection, arena, &views, err,
                           "SELECT DISTINCT view_name FROM duckdb_views() "
                           "WHERE internal AND schema_name <> 'information_schema'"));
    self.system_views = views.cells;
    IL_TRY(il_fetch_plainf(
        connection, arena, &nodes, err,
        "SELECT DISTINCT value ->> 'type', "
        "lower(coalesce(value ->> 'function_name', value ->> '$.function.function_name')), "
        "nullif(value ->> 'catalog_name', ''), nullif(value ->> 'schema_name', ''), "
        "value ->> 'table_name', "
        "if(json_array_length(value, '$.qualified_name.path') > 3, 'many', 'few'), "
        "json_type(value, '$.query') = 'OBJECT' "
        "FROM json_tree(json_serialize_sql(%L)) WHERE type = 'OBJECT'",
        query->buf.text));
    for (size_t i = 0; i < nodes.count; i++)
        IL_TRY(judge_node(&self, &nodes.cells.items[i * nodes.names.count], err));
    return IL_OK;
}
