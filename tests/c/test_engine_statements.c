#include <dlfcn.h>
#include <pthread.h>

#include "base/files.h"
#include "engine/confined.h"
#include "engine/duckdb/duckdb.h"
#include "engine_fixture.h"

static il_status build_from_file(const char *text) {
    il_sql *query = il_sql_from_source(arena, &il_duckdb, text, strlen(text),
                                       (il_location){"models/a.sql", 1, 1});
    return il_table_create(connection, &(il_table){.schema = "main", .name = "é"}, query, NULL,
                           &err);
}

static void values_of_any_type_are_fetched_as_text(UNUSED_STATE) {
    assert_string_equal(cells("SELECT true, 1.50, NULL, '', [1, 2], DATE '2026-01-02' -- end"),
                        "true|1.50|NULL||[1, 2]|2026-01-02");
    assert_string_equal(cells("SELECT TIMESTAMPTZ '2026-01-02 03:00:00+02'"),
                        "2026-01-02 01:00:00+00");
    int64_t number = 0;
    assert_ok(il_fetch_int(connection, SQL("SELECT sum(range) FROM range(5)"), &number, &err));
    assert_int_equal(number, 10);
}

static void statements_count_their_rows(UNUSED_STATE) {
    int64_t rows = 0;
    assert_ok(
        il_table_create(connection, &(il_table){.name = "t"}, SQL("FROM range(5)"), &rows, &err));
    assert_int_equal(rows, 5);
    assert_ok(il_execute(connection, SQL("DELETE FROM t WHERE range < 2"), &rows, &err));
    assert_int_equal(rows, 2);
    assert_ok(il_table_create(connection, &(il_table){.name = "p"},
                              SQL("PIVOT (SELECT range AS a, 'x' AS b, 1 AS n FROM t) ON b "
                                  "USING sum(n)"),
                              &rows, &err));
    assert_int_equal(rows, 3);
}

static void an_executed_query_runs_to_its_last_row(UNUSED_STATE) {
    assert_int_equal(
        il_executef(connection, &err,
                    "SELECT if(range = 3000000, error('late'), 1) FROM range(3000001)"),
        IL_EENGINE);
    assert_string_equal(err.message, "late");
}

static void an_error_points_into_the_users_file(UNUSED_STATE) {
    assert_int_equal(build_from_file("SELECT 'éé',\n  amuont FROM (SELECT 1 AS amount)"),
                     IL_EENGINE);
    assert_string_equal(err.message, "Referenced column \"amuont\" not found in FROM clause!");
    assert_place(err.location, "models/a.sql:2:3");
    assert_string_equal(err.hint, "did you mean \"amount\"?");
    assert_null(err.detail);

    assert_int_equal(build_from_file("SELECT 'éé' FROM FROM"), IL_EENGINE);
    assert_place(err.location, "models/a.sql:1:18");
    assert_int_equal(build_from_file("SELECT CAST(x AS INT) FROM (SELECT chr(127) || 'a' AS x)"),
                     IL_EENGINE);
    assert_true(il_starts_with(err.message, "Could not convert string"));
    assert_place(err.location, "models/a.sql:1:8");
}

static void an_error_names_models_and_not_snapshots(UNUSED_STATE) {
    RUN("CREATE SCHEMA interlace__raw; CREATE TABLE interlace__raw.o__0123456789abcdef_2 (n INT)");
    assert_int_equal(
        build_from_file("SELECT o__0123456789abcdef_2.x FROM interlace__raw.o__0123456789abcdef_2"),
        IL_EENGINE);
    assert_contains(err.message, "\"o\" does not have a column named \"x\"");
    assert_int_equal(build_from_file("FROM aa"), IL_EENGINE);
    assert_null(err.hint);
    assert_null(err.detail);
}

static void a_spoiled_transaction_does_not_pass_for_committed(UNUSED_STATE) {
    RUN("CREATE TABLE t (n INT)");
    assert_ok(il_begin(connection, &err));
    RUN("INSERT INTO t VALUES (1)");
    assert_int_equal(il_executef(connection, &err, "SELECT error('no')"), IL_EENGINE);
    assert_int_equal(il_commit(connection, &err), IL_EENGINE);
    assert_string_equal(cells("SELECT count(*) FROM t"), "0");
}

static void *cancel_soon(void *unused) {
    usleep(50000);
    il_cancel_request(&cancel);
    return unused;
}

static void cancelling_interrupts_the_statement_but_not_the_clean_up(UNUSED_STATE) {
    RUN("CREATE TABLE t (n INT); CREATE TABLE leftover (n INT)");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, NULL), 0);
    assert_int_equal(
        il_executef(connection, &err,
                    "INSERT INTO t SELECT max(hash(range)) %% 2 FROM range(1e15::BIGINT)"),
        IL_ECANCELLED);
    pthread_join(thread, NULL);
    assert_int_equal(il_executef(connection, &err, "SELECT 1"), IL_ECANCELLED);
    assert_ok(il_relation_drop(connection, &(il_table){.name = "leftover"}, false, &err));
    atomic_store(&cancel.requested, false);
    assert_string_equal(cells("SELECT table_name FROM duckdb_tables()"), "t");
}

static void a_commit_goes_through_after_a_cancel(UNUSED_STATE) {
    assert_ok(il_begin(connection, &err));
    RUN("CREATE TABLE t AS SELECT 7");
    il_cancel_request(&cancel);
    assert_ok(il_commit(connection, &err));
    atomic_store(&cancel.requested, false);
    assert_string_equal(cells("FROM t"), "7");
}

static void settings_reach_every_connection(UNUSED_STATE) {
    engine.settings = yaml("{threads: 1, memory_limit: 1GiB, progress_bar_time: 77}");
    assert_ok(reopen(IL_READ_WRITE));
    il_disconnect(connection);
    connection = another_connection();
    assert_string_equal(cells("SELECT current_setting('threads'), current_setting('memory_limit'), "
                              "current_setting('progress_bar_time'), "
                              "current_setting('autoinstall_known_extensions')"),
                        "1|1.0 GiB|77|false");
}

static void an_unknown_setting_is_placed_and_corrected(UNUSED_STATE) {
    engine.settings = yaml("threads: 1\nmemory_limt: 1GB");
    assert_int_equal(reopen(IL_READ_WRITE), IL_EENGINE);
    assert_contains(err.message, "memory_limt");
    assert_contains(err.hint ? err.hint : err.detail, "memory_limit");
    assert_place(err.location, "interlace.yaml:2:1");
}

static void secrets_are_created(UNUSED_STATE) {
    engine.secrets =
        yaml("{api: {type: http, bearer_token: \"it's\", extra_http_headers: {a: b}}}");
    assert_ok(reopen(IL_READ_WRITE));
    assert_string_equal(cells("SELECT name, type FROM duckdb_secrets()"), "api|http");
}

static void only_a_writer_creates_files(UNUSED_STATE) {
    engine.database = "new/w.duckdb";
    engine.attach = yaml("{crm: other/crm.duckdb}");
    assert_ok(reopen(IL_READ_ONLY));
    assert_string_equal(cells("SELECT 1"), "1");
    assert_false(il_path_exists(IL_HERE, "new") || il_path_exists(IL_HERE, "other"));
    assert_ok(reopen(IL_READ_WRITE));
    RUN("CREATE TABLE crm.main.customers AS SELECT 5");
    assert_ok(reopen(IL_READ_ONLY));
    assert_string_equal(cells("FROM crm.main.customers"), "5");
    assert_int_equal(il_executef(connection, &err, "DROP TABLE crm.main.customers"), IL_EENGINE);
    assert_string_equal(cells("SELECT DISTINCT tags['storage_version'] FROM duckdb_databases() "
                              "WHERE NOT internal"),
                        "v1.5.0+");
}

static void a_file_that_is_no_database_is_left_alone(UNUSED_STATE) {
    engine.database = "notes.duckdb";
    assert_ok(il_file_write(engine.database, "hello", 5, &err));
    assert_int_equal(reopen(IL_READ_WRITE), IL_EENGINE);
    assert_contains(err.message, "notes.duckdb");
    assert_contains(err.hint, "interlace.yaml");
}

static il_status confined(const char *query, il_rows *rows) {
    il_columns columns;
    return il_fetch_confined(connection, arena, SQL("%s", query), 2, &columns, rows, &err);
}

static void a_confined_query_reads_the_warehouse_only(UNUSED_STATE) {
    engine.attach = yaml("{crm: crm.duckdb}");
    assert_ok(reopen(IL_READ_WRITE));
    assert_ok(il_file_write("own.csv", "a\n1\n", 4, &err));
    RUN("CREATE TABLE t AS FROM range(5); CREATE TABLE crm.main.c (n INT)");
    il_rows rows;
    assert_ok(
        confined("WITH w AS (FROM main.t) SELECT w.* FROM w, range(1) ORDER BY 1 DESC", &rows));
    assert_string_equal(il_join(arena, rows.cells, "|"), "4|3");
    assert_ok(confined("SUMMARIZE FROM t", &rows));
    static const char *const refused[] = {
        "FROM 'own.csv'",
        "FROM own.csv",
        "WITH \"own.csv\" AS (FROM \"own.csv\") FROM \"own.csv\"",
        "SELECT (SELECT a FROM READ_CSV('own.csv'))",
        "DESCRIBE 'own.csv'",
        "FROM query('FROM t')",
        "FROM crm.c",
        "FROM crm.main.c",
        "FROM duckdb_databases",
        "FROM pg_catalog.pg_settings",
        "SELECT current_setting('threads')",
        "SELECT 1; SELECT 2",
        "DELETE FROM t",
        "SET threads = 1",
        "ATTACH 'more.duckdb'",
    };
    for (size_t i = 0; i < IL_COUNT(refused); i++)
        if (confined(refused[i], &rows) != IL_EREFUSED) fail_msg("%s", refused[i]);
}

/* Without it every result is the same, and builds take half as long again. */
static void this_duckdb_is_known_to_have_the_direct_way(void **state) {
    (void)state;
    void *library = dlopen("libduckdb.so", RTLD_LAZY);
    assert_non_null(library);
    assert_non_null(il_duckdb_direct_find(arena, library));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(values_of_any_type_are_fetched_as_text),
        ENGINE_TEST(statements_count_their_rows),
        ENGINE_TEST(this_duckdb_is_known_to_have_the_direct_way),
        ENGINE_TEST(an_executed_query_runs_to_its_last_row),
        ENGINE_TEST(an_error_points_into_the_users_file),
        ENGINE_TEST(an_error_names_models_and_not_snapshots),
        ENGINE_TEST(a_spoiled_transaction_does_not_pass_for_committed),
        ENGINE_TEST(cancelling_interrupts_the_statement_but_not_the_clean_up),
        ENGINE_TEST(a_commit_goes_through_after_a_cancel),
        ENGINE_TEST(settings_reach_every_connection),
        ENGINE_TEST(an_unknown_setting_is_placed_and_corrected),
        ENGINE_TEST(secrets_are_created),
        ENGINE_TEST(only_a_writer_creates_files),
        ENGINE_TEST(a_file_that_is_no_database_is_left_alone),
        ENGINE_TEST(a_confined_query_reads_the_warehouse_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
