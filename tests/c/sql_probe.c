/* Lets tests in Python question the SQL library. Reads a JSON list of requests from the file that
 * it is given, and prints a list of answers:
 *
 *   {sql, dialect?, tables?: {reference: [schema, name] or [name]}, ctes?: [[name, body]]}
 *   -> {references, files, unobservable, digest, rewritten} or {error}
 *
 * With schema: {table: {column: digest}}, an answer also has {opaque, rows, columns}. */
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/json.h"
#include "sql/lineage.h"

static il_sql *source(il_arena *arena, const il_dialect *dialect, const char *text) {
    return il_sql_from_source(arena, dialect, text, strlen(text), (il_location){.file = "q.sql"});
}

static const char *rewrite(il_arena *arena, const il_query *query, const il_value *request) {
    il_table *tables = IL_NEW_ARRAY(arena, il_table, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) {
        const char *label = il_table_label(arena, &query->references.items[i].table);
        const il_value *parts = il_get(il_get(request, "tables"), il_lower(arena, label));
        if (il_size(parts) > 1) tables[i].schema = il_text(il_at(parts, 0));
        if (parts) tables[i].name = il_text(il_at(parts, il_size(parts) - 1));
    }
    const il_value *given = il_get(request, "ctes");
    il_cte *ctes = IL_NEW_ARRAY(arena, il_cte, il_size(given));
    for (size_t i = 0; i < il_size(given); i++)
        ctes[i] = (il_cte){il_text(il_at(il_at(given, i), 0)),
                           source(arena, query->text->dialect, il_text(il_at(il_at(given, i), 1)))};
    il_sql *out = il_sql_new(arena, query->text->dialect);
    il_query_rewrite(out, query, "memory", tables, ctes, il_size(given));
    return out->buf.text;
}

static void put_flow(il_value *object, const il_flow *flow) {
    il_value *origins = il_put_list(object, "origins");
    for (size_t i = 0; i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        il_add_string(origins, il_format(object->arena, "%s.%s", origin->table,
                                         origin->column ? origin->column : "="));
    }
    il_put_string(object, "digest", flow->digest);
    il_put_bool(object, "unstable", flow->unstable);
}

static const il_rowset *read_table(il_arena *arena, const char *table, const il_value *columns) {
    if (!columns) return NULL;
    il_rowset *rowset = il_rowset_new(arena, il_rowset_unknown(arena, table, table)->rows);
    for (size_t i = 0; i < il_size(columns); i++) {
        const il_member *column = &columns->members.items[i];
        const bool unlisted = il_equal(column->key, IL_EVERY_COLUMN);
        il_rowset_add_stored(rowset, table,
                             (il_attribute){unlisted ? IL_UNLISTED : IL_NAMED, column->key},
                             il_text(column->value));
    }
    return rowset;
}

static void trace(il_arena *arena, const il_query *query, const il_value *schema, il_value *reply) {
    const il_rowset **inputs = IL_NEW_ARRAY(arena, const il_rowset *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) {
        const char *label = il_table_label(arena, &query->references.items[i].table);
        inputs[i] = read_table(arena, label, il_get(schema, label));
    }
    const il_lineage lineage = il_lineage_trace(arena, query, inputs, true);
    il_put_string(reply, "opaque", lineage.opaque);
    put_flow(il_put_object(reply, "rows"), lineage.output->rows);
    il_value *columns = il_put_list(reply, "columns");
    for (size_t i = 0; i < lineage.output->columns.count; i++) {
        il_value *column = il_add_object(columns);
        il_put_string(column, "name", lineage.output->columns.items[i]->name);
        put_flow(column, lineage.output->columns.items[i]->flow);
    }
}

static void answer(il_arena *arena, const il_value *request, il_value *reply) {
    const char *name = il_get_string(request, "dialect");
    const il_dialect *dialect = name ? il_dialect_find(name) : &il_duckdb;
    il_error err = {0};
    il_query *query = NULL;
    if (il_query_parse(arena, source(arena, dialect, il_get_string(request, "sql")), &query,
                       &err)) {
        il_put(reply, "error", il_error_to_value(arena, &err));
        il_error_clear(&err);
        return;
    }
    il_value *references = il_put_list(reply, "references");
    for (size_t i = 0; i < query->references.count; i++)
        il_add_string(references, il_table_label(arena, &query->references.items[i].table));
    il_put(reply, "files", il_string_list(arena, query->files));
    il_put_bool(reply, "unobservable", query->unobservable);
    il_put_string(reply, "digest", query->token_digest);
    il_put_string(reply, "rewritten", rewrite(arena, query, request));
    if (il_get(request, "schema")) trace(arena, query, il_get(request, "schema"), reply);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    il_arena *arena = il_arena_new();
    il_error err = {0};
    char *text = NULL;
    size_t length = 0;
    il_value *requests = NULL, *replies = il_list(arena);
    il_status status = il_file_read(arena, IL_HERE, argv[1], SIZE_MAX, &text, &length, &err);
    if (status == IL_OK) status = il_json_parse(arena, text, length, &requests, &err);
    for (size_t i = 0; i < il_size(requests); i++)
        answer(arena, il_at(requests, i), il_add_object(replies));
    puts(status == IL_OK ? il_json(arena, replies) : err.message);
    il_error_clear(&err);
    il_arena_free(arena);
    return status != IL_OK;
}
