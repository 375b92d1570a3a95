/* Lets tests in Python question the SQL library. Reads a JSON list of requests from the file that
 * it is given, and prints a list of answers:
 *
 *   {sql, dialect?, tables?: {reference: [schema, name] or [name]}, ctes?: [[name, body]]}
 *   -> {references, files, unobservable, digest, rewritten} or {error} */
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/json.h"
#include "base/yaml.h"
#include "sql/query.h"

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
    il_query_rewrite(out, query, tables, ctes, il_size(given));
    return out->buf.text;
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
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    il_arena *arena = il_arena_new();
    il_error err = {0};
    char *text = NULL;
    size_t length = 0;
    il_value *requests = NULL, *replies = il_list(arena);
    il_status status = il_file_read(arena, argv[1], SIZE_MAX, &text, &length, &err);
    if (status == IL_OK)
        status = il_yaml_parse(arena, text, length, (il_location){0}, &requests, &err);
    for (size_t i = 0; i < il_size(requests); i++)
        answer(arena, il_at(requests, i), il_add_object(replies));
    puts(status == IL_OK ? il_json(arena, replies) : err.message);
    il_error_clear(&err);
    il_arena_free(arena);
    return status != IL_OK;
}
