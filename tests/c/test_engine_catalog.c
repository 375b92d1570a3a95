#include "engine/marker.h"
#include "engine_fixture.h"

static void publish(il_table view, il_table build, const char *query) {
    assert_ok(il_schema_ensure(connection, &build, &err));
    assert_ok(il_schema_ensure(connection, &view, &err));
    assert_ok(il_table_create(connection, &build, SQL("%s", query), NULL, &err));
    assert_ok(il_begin(connection, &err));
    assert_ok(il_views_publish(connection, &(il_view_change){view, build, true}, 1, &err));
    assert_ok(il_commit(connection, &err));
}

static const il_relation *find(const char *label) {
    il_catalog catalog;
    assert_ok(il_catalog_read(connection, arena, &catalog, &err));
    return il_map_get(&catalog.by_label, label);
}

static void a_published_view_shows_its_build_whatever_the_names(UNUSED_STATE) {
    static const char *const names[] = {"orders", "select", "Mi\"x'ed; é.x", "1st",
                                        "x AS SELECT *"};
    for (size_t i = 0; i < IL_COUNT(names); i++) {
        il_table view = {.schema = i ? names[i] : "main", .name = names[i]};
        il_table build = {.schema = il_format(arena, "interlace__%s", names[i]), .name = names[i]};
        publish(view, build, "SELECT 1");
        assert_ok(reopen(IL_READ_WRITE));
        const il_relation *found = find(il_table_label(arena, &view));
        assert_true(found->is_view);
        assert_string_equal(found->shows.schema, build.schema);
        assert_string_equal(found->shows.name, build.name);
        assert_false(find(il_table_label(arena, &build))->is_view);
    }
}

static void a_users_view_shows_nothing(UNUSED_STATE) {
    RUN("CREATE SCHEMA interlace__main; CREATE TABLE interlace__main.t (n INT); "
        "CREATE TABLE main.own (n INT)");
    static const char *const queries[] = {
        "SELECT * FROM interlace__main.t WHERE n > 0", "SELECT n FROM interlace__main.t",
        "SELECT * FROM main.own", "SELECT 1 UNION SELECT * FROM interlace__main.t"};
    for (size_t i = 0; i < IL_COUNT(queries); i++) {
        RUN("CREATE OR REPLACE VIEW v AS %s", queries[i]);
        assert_null(find("main.v")->shows.name);
    }
}

static void publishing_never_replaces_a_view_it_did_not_expect(UNUSED_STATE) {
    RUN("CREATE TABLE t AS SELECT 1; CREATE VIEW v AS SELECT 2");
    il_view_change change = {{.schema = "main", .name = "v"}, {.name = "t"}, false};
    assert_int_equal(il_views_publish(connection, &change, 1, &err), IL_EENGINE);
    assert_string_equal(cells("FROM v"), "2");
}

static void a_schema_may_have_the_name_of_the_warehouses_file(UNUSED_STATE) {
    il_table view = {.schema = "warehouse", .name = "stock"};
    publish(view, (il_table){.schema = "interlace__warehouse", .name = "s1"}, "SELECT 1");
    assert_ok(reopen(IL_READ_ONLY));
    assert_string_equal(cells("FROM warehouse.stock"), "1");
    assert_ok(reopen(IL_READ_WRITE));
    il_disconnect(connection);
    connection = another_connection();
    publish(view, (il_table){.schema = "interlace__warehouse", .name = "s2"}, "SELECT 2");
    assert_string_equal(cells("FROM warehouse.stock"), "2");
}

static void views_follow_added_and_retyped_columns(UNUSED_STATE) {
    il_table build = {.schema = "interlace__main", .name = "t"};
    publish((il_table){.schema = "main", .name = "v"}, build, "SELECT 1 AS n, NULL AS later");
    assert_ok(il_begin(connection, &err));
    assert_ok(il_column_add(connection, &build, &(il_column){"no te", "VARCHAR"}, &err));
    assert_ok(il_column_retype(connection, &build, &(il_column){"n", "DOUBLE"}, &err));
    assert_ok(il_column_retype(connection, &build, &(il_column){"later", "DATE"}, &err));
    assert_ok(il_commit(connection, &err));
    assert_string_equal(cells("SELECT n, typeof(later), \"no te\" FROM v"), "1.0|DATE|NULL");
}

static void only_an_empty_schema_is_dropped(UNUSED_STATE) {
    RUN("CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c; "
        "CREATE TABLE b.t (n INT); CREATE MACRO c.m() AS 1");
    static const char *const names[] = {"a", "b", "c", "main", "missing"};
    for (size_t i = 0; i < IL_COUNT(names); i++)
        assert_ok(il_schema_drop(connection, names[i], &err));
    il_catalog catalog;
    assert_ok(il_catalog_read(connection, arena, &catalog, &err));
    il_strings_sort(catalog.schemas);
    assert_string_equal(il_join(arena, catalog.schemas, " "), "b c main");
}

static void a_scratch_table_serves_a_write_to_an_attached_database(UNUSED_STATE) {
    engine.attach = yaml("{crm: crm.duckdb}");
    assert_ok(reopen(IL_READ_WRITE));
    il_table scratch = il_scratch_table(connection, arena), target = {"crm", "out", "T"};
    assert_ok(il_schema_ensure(connection, &target, &err));
    assert_ok(il_begin(connection, &err));
    assert_ok(il_table_create(connection, &scratch, SQL("SELECT 4"), NULL, &err));
    assert_ok(il_table_create(connection, &target, SQL("FROM %T", &scratch), NULL, &err));
    assert_ok(il_commit(connection, &err));
    bool exists = false;
    assert_ok(il_table_exists(connection, &(il_table){"crm", "OUT", "t"}, &exists, &err));
    assert_true(exists);
    assert_ok(il_table_exists(connection, &(il_table){NULL, "out", "T"}, &exists, &err));
    assert_false(exists);
}

static bool has_marker(const char *token) {
    bool found = false;
    assert_ok(il_marker_find(connection, NULL, token, true, &found, &err));
    return found;
}

static void markers_of_different_subjects_commit_side_by_side(UNUSED_STATE) {
    assert_false(has_marker("a1"));
    assert_ok(il_markers_ensure(connection, NULL, &err));
    assert_ok(il_marker_write(connection, NULL, "a", "a1", &err));
    assert_ok(il_marker_write(connection, NULL, "b", "b1", &err));
    il_connection *other = another_connection();
    assert_ok(il_begin(connection, &err));
    assert_ok(il_begin(other, &err));
    assert_ok(il_marker_write(connection, NULL, "a", "a2", &err));
    assert_ok(il_marker_write(other, NULL, "b", "b2", &err));
    assert_ok(il_commit(connection, &err));
    assert_ok(il_commit(other, &err));
    assert_ok(il_begin(other, &err));
    assert_ok(il_marker_write(other, NULL, "b", "b3", &err));
    il_disconnect(other);
    assert_true(has_marker("a2") && has_marker("b2"));
    assert_false(has_marker("a1") || has_marker("b1") || has_marker("b3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_published_view_shows_its_build_whatever_the_names),
        ENGINE_TEST(a_users_view_shows_nothing),
        ENGINE_TEST(publishing_never_replaces_a_view_it_did_not_expect),
        ENGINE_TEST(a_schema_may_have_the_name_of_the_warehouses_file),
        ENGINE_TEST(views_follow_added_and_retyped_columns),
        ENGINE_TEST(only_an_empty_schema_is_dropped),
        ENGINE_TEST(a_scratch_table_serves_a_write_to_an_attached_database),
        ENGINE_TEST(markers_of_different_subjects_commit_side_by_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
