/* A DuckDB warehouse in a fresh working directory for each test listed with ENGINE_TEST. */
#ifndef IL_TESTS_ENGINE_FIXTURE_H
#define IL_TESTS_ENGINE_FIXTURE_H

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/yaml.h"
#include "engine/arrow.h"
#include "engine/catalog.h"
#include "testing.h"

static il_config config;
static il_engine_config engine;
static il_engines *engines;
static il_connection *connection;
static il_cancel cancel;
static char *directory;

#define SQL(...) il_sql_format(arena, &il_duckdb, __VA_ARGS__)
#define RUN(...) assert_ok(il_executef(connection, &err, __VA_ARGS__))
#define ENGINE_TEST(function) cmocka_unit_test_setup_teardown(function, enter, leave)

static inline void close_warehouse(void) {
    il_disconnect(connection);
    il_engines_close(engines);
    connection = NULL;
    engines = NULL;
}

static inline il_status reopen(il_access access) {
    close_warehouse();
    engines = il_engines_open(&config, NULL, access);
    return il_connect(engines, &engine, &cancel, &connection, &err);
}

static inline il_connection *another_connection(void) {
    il_connection *other = NULL;
    assert_ok(il_connect(engines, &engine, NULL, &other, &err));
    return other;
}

/* Every cell of the result, joined by "|". */
static inline const char *cells(const char *query) {
    il_rows rows;
    assert_ok(il_fetch(connection, arena, SQL("%s", query), &rows, &err));
    for (size_t i = 0; i < rows.cells.count; i++)
        if (!rows.cells.items[i]) rows.cells.items[i] = "NULL";
    return il_join(arena, rows.cells, "|");
}

static inline const il_value *yaml(const char *text) {
    il_value *value = NULL;
    assert_ok(il_yaml_parse(arena, text, strlen(text), (il_location){"interlace.yaml", 1, 1},
                            &value, &err));
    return value;
}

static inline int enter(void **state) {
    set_up(state);
    directory = il_strdup(arena, "/tmp/interlace-engine-XXXXXX");
    if (!mkdtemp(directory) || chdir(directory)) return -1;
    setenv("INTERLACE_NO_EXTENSION_INSTALL", "1", 1);
    atomic_store(&cancel.requested, false);
    engine = (il_engine_config){.name = "default",
                                .type = &il_duckdb_engine,
                                .dialect = &il_duckdb,
                                .database = "state/warehouse.duckdb"};
    assert_ok(reopen(IL_READ_WRITE));
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int leave(void **state) {
    close_warehouse();
    int failed = chdir("/") || nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return tear_down(state) || failed;
}

#endif
