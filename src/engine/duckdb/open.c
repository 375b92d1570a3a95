/* Opens a DuckDB file or a DuckLake with its settings, secrets and attached databases. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/system.h"
#include "engine/adbc.h"
#include "engine/duckdb/duckdb.h"
#include "engine/duckdb/locks.h"
#include "engine/duckdb/paths.h"

static const il_adbc_library library = {
    .name = "duckdb",
    .entry_point = "duckdb_adbc_init",
    .variable = "INTERLACE_DUCKDB_LIBRARY",
    .file = "libduckdb" IL_LIBRARY_SUFFIX,
    .counts_in_results = true,
    .explain = il_duckdb_explain,
    .vet = il_duckdb_vet_paths,
    .direct_find = il_duckdb_direct_find,
    .direct_run = il_duckdb_direct_run,
};

static const char memory[] = ":memory:", lake_prefix[] = "ducklake:";

static bool is_start_up_setting(const char *name) {
    return il_equal_nocase(name, "allow_unsigned_extensions") ||
           il_equal_nocase(name, "storage_compatibility_version");
}

static bool is_read_only(const il_database *database) {
    return database->engines->access == IL_READ_ONLY;
}

static const char *without_lake_prefix(const char *uri) {
    return il_starts_with(uri, lake_prefix) ? uri + strlen(lake_prefix) : uri;
}

/* Readies the place of a database that is a local file. A reader finds a missing one empty. */
static il_status locate(const il_database *database, const char **uri, il_error *err) {
    *uri = il_duckdb_address(database, *uri);
    const char *path = without_lake_prefix(*uri);
    if (strchr(path, ':') || *path == '~' || il_path_exists(IL_HERE, path)) return IL_OK;
    if (!is_read_only(database))
        return il_make_directories(il_path_directory(database->arena, path), err);
    *uri = memory;
    return IL_OK;
}

static void add_option(il_arena *arena, il_strings *options, const char *key, const char *value) {
    IL_PUSH(arena, *options, key);
    IL_PUSH(arena, *options, value);
}

static il_status start(il_connection *connection, const char *path, il_error *err) {
    il_database *database = connection->database;
    il_arena *arena = database->arena;
    il_strings options = {0};
    add_option(arena, &options, "path", path);
    /* Left alone, 2.x writes files that 1.5 cannot read. */
    add_option(arena, &options, "storage_compatibility_version", "v1.5.0");
    if (il_equal(path, memory))
        add_option(arena, &options, "temp_directory",
                   il_duckdb_address(
                       database, il_format(arena, ".interlace-spill-%s", il_random_token(arena))));
    else if (is_read_only(database))
        add_option(arena, &options, "access_mode", "READ_ONLY");
    if (getenv("INTERLACE_NO_EXTENSION_INSTALL"))
        add_option(arena, &options, "autoinstall_known_extensions", "false");
    const il_value *settings = database->config->settings;
    for (size_t i = 0; i < il_size(settings); i++) {
        const il_member *setting = &settings->members.items[i];
        if (is_start_up_setting(setting->key) && setting->value->text)
            add_option(arena, &options, setting->key, setting->value->text);
    }
    il_duckdb_opening opening = {.database = database, .path = path};
    IL_TRY(il_duckdb_opening_begin(&opening, err));
    IL_TRY(il_duckdb_opening_end(&opening, il_adbc_open(connection, &library, options, err), err));
    return il_executef(connection, err,
                       "SET GLOBAL errors_as_json = true; SET GLOBAL TimeZone = 'UTC'");
}

static void append_value(il_sql *sql, const il_value *value) {
    if (value->kind == IL_BOOL || value->kind == IL_INT) {
        il_sql_append(sql, "%s", value->text);
    } else if (value->kind == IL_LIST || value->kind == IL_OBJECT) {
        il_sql_append(sql, value->kind == IL_LIST ? "[" : "MAP {");
        for (size_t i = 0; i < il_size(value); i++) {
            const il_member *member = &value->members.items[i];
            il_sql_append(sql, i ? ", " : "");
            if (member->key) il_sql_append(sql, "%L: ", member->key);
            append_value(sql, member->value);
        }
        il_sql_append(sql, value->kind == IL_LIST ? "]" : "}");
    } else {
        il_sql_append(sql, "%L", value->text);
    }
}

static il_status apply_setting(il_connection *connection, const il_member *setting, il_error *err) {
    if (is_start_up_setting(setting->key)) return IL_OK;
    il_database *database = connection->database;
    il_sql *assignment = il_sql_format(database->arena, &il_duckdb, "%I = ", setting->key);
    append_value(assignment, setting->value);
    il_status status = il_executef(connection, err, "SET GLOBAL %Q", assignment);
    if (status == IL_OK || !strstr(err->message, "cannot be set globally")) return status;
    il_error_clear(err);
    IL_PUSH(database->arena, database->session,
            il_format(database->arena, "SET %s", assignment->buf.text));
    return il_executef(connection, err, "SET %Q", assignment);
}

static il_status create_secret(il_connection *connection, const il_member *secret, il_error *err) {
    il_sql *sql =
        il_sql_format(connection->database->arena, &il_duckdb, "CREATE SECRET %I (", secret->key);
    for (size_t i = 0; i < il_size(secret->value); i++) {
        const il_member *option = &secret->value->members.items[i];
        il_sql_append(sql, i ? ", %I " : "%I ", option->key);
        append_value(sql, option->value);
    }
    return il_executef(connection, err, "%Q)", sql);
}

static il_status attach_as(il_connection *connection, const char *uri, const char *alias,
                           il_strings options, il_error *err) {
    il_database *database = connection->database;
    il_arena *arena = database->arena;
    IL_TRY(locate(database, &uri, err));
    if (il_equal(uri, memory)) return il_executef(connection, err, "ATTACH %L AS %I", uri, alias);
    if (il_starts_with(uri, "postgresql://") || il_starts_with(uri, "postgres://"))
        IL_PUSH(arena, options, "TYPE postgres");
    if (il_starts_with(uri, "mysql://")) IL_PUSH(arena, options, "TYPE mysql");
    if (is_read_only(database)) IL_PUSH(arena, options, "READ_ONLY");
    il_duckdb_opening opening = {.database = database, .path = without_lake_prefix(uri)};
    IL_TRY(il_duckdb_opening_begin(&opening, err));
    const il_status status =
        il_executef(connection, err, options.count ? "ATTACH %L AS %I (%s)" : "ATTACH %L AS %I",
                    uri, alias, il_join(arena, options, ", "));
    IL_TRY(il_duckdb_opening_end(&opening, status, err));
    if (!il_starts_with(uri, lake_prefix)) return IL_OK;
    return il_duckdb_vet_lake(connection, alias, err);
}

static il_status attach(il_connection *connection, const il_member *entry, il_error *err) {
    return attach_as(connection, entry->value->text, entry->key, (il_strings){0}, err);
}

static il_status for_each(il_connection *connection, const il_value *entries, const char *failure,
                          il_status (*action)(il_connection *, const il_member *, il_error *),
                          il_error *err) {
    for (size_t i = 0; i < il_size(entries); i++) {
        const il_member *entry = &entries->members.items[i];
        if (action(connection, entry, err) == IL_OK) continue;
        il_error_prefix(err, "%s \"%s\"", failure, entry->key);
        return il_error_locate(err, entry->location);
    }
    return IL_OK;
}

static il_status configure(il_connection *connection, il_error *err) {
    const il_engine_config *config = connection->database->config;
    IL_TRY(for_each(connection, config->settings, "cannot apply the setting", apply_setting, err));
    return for_each(connection, config->secrets, "cannot create the secret", create_secret, err);
}

/* Whether a schema or an attached database has, or is about to have, the catalog's name. */
static il_status is_ambiguous(il_connection *connection, const char *name, bool *ambiguous,
                              il_error *err) {
    const il_database *database = connection->database;
    il_arena *arena = database->arena;
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT schema_name FROM duckdb_schemas() "
                           "WHERE database_name = %L AND lower(schema_name) = lower(%L)",
                           name, name));
    *ambiguous = rows.count || il_equal_nocase(name, "streams");
    const il_value *attached = database->config->attach;
    for (size_t i = 0; i < il_size(attached); i++)
        *ambiguous |= il_equal_nocase(attached->members.items[i].key, name);
    const il_config *config = database->engines->config;
    for (size_t i = 0; config && i < config->model_paths.count; i++)
        *ambiguous |=
            il_path_exists(config->root, il_path_join(arena, config->model_paths.items[i], name));
    return IL_OK;
}

/* DuckDB refuses `x.orders` while x is both a catalog and a schema, so the catalog gives way. */
static il_status adopt_catalog(il_connection *connection, const char *name, bool is_default,
                               il_error *err) {
    il_database *database = connection->database;
    bool ambiguous = false;
    IL_TRY(is_ambiguous(connection, name, &ambiguous, err));
    database->catalog = ambiguous ? il_format(database->arena, "%s_catalog", name) : name;
    if (ambiguous)
        IL_TRY(il_executef(connection, err, "ALTER DATABASE %I SET ALIAS TO %I", name,
                           database->catalog));
    if (ambiguous || !is_default) {
        il_sql *use = il_sql_format(database->arena, &il_duckdb, "USE %I", database->catalog);
        IL_PUSH(database->arena, database->session, use->buf.text);
        IL_TRY(il_execute(connection, use, NULL, err));
    }
    IL_TRY(for_each(connection, database->config->attach, "cannot attach", attach, err));
    return il_duckdb_search_root(connection, err);
}

il_status il_duckdb_open(il_connection *connection, il_error *err) {
    const il_database *database = connection->database;
    const char *path = database->config->database;
    IL_TRY(locate(database, &path, err));
    IL_TRY(start(connection, path, err));
    IL_TRY(configure(connection, err));
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, database->arena, &rows, err, "SELECT current_database()"));
    return adopt_catalog(connection, il_cell(&rows, 0, 0), true, err);
}

il_status il_ducklake_open(il_connection *connection, il_error *err) {
    const il_engine_config *config = connection->database->config;
    il_arena *arena = connection->database->arena;
    IL_TRY(start(connection, memory, err));
    IL_TRY(configure(connection, err));
    const char *const given[][2] = {{"DATA_PATH", config->data_path},
                                    {"METADATA_SCHEMA", config->metadata_schema}};
    il_strings options = {0};
    for (size_t i = 0; i < IL_COUNT(given); i++)
        if (given[i][1])
            IL_PUSH(arena, options,
                    il_sql_format(arena, &il_duckdb, "%s %L", given[i][0], given[i][1])->buf.text);
    const char *alias = config->alias ? config->alias : "warehouse";
    const char *uri = il_starts_with(config->database, lake_prefix)
                          ? config->database
                          : il_format(arena, "%s%s", lake_prefix, config->database);
    if (il_duckdb_vet_data_path(connection->database, config->data_path, err) != IL_OK ||
        attach_as(connection, uri, alias, options, err) != IL_OK)
        return il_error_prefix(err, "cannot open the DuckLake");
    return adopt_catalog(connection, alias, false, err);
}
