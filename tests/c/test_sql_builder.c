#include "testing.h"

#include "sql/builder.h"

static il_sql *source(const char *file, const char *text) {
    return il_sql_from_source(arena, &il_duckdb, text, strlen(text), (il_location){file, 1, 1});
}

static size_t offset_of(const il_sql *sql, const char *word) {
    assert_contains(sql->buf.text, word);
    return (size_t)(strstr(sql->buf.text, word) - sql->buf.text);
}

static void assert_word_at(const il_sql *sql, const char *word, const char *place) {
    assert_place(il_sql_locate(sql, offset_of(sql, word)), place);
}

static void names_and_values_cannot_leave_their_quotes(UNUSED_STATE) {
    const char *text = "a\"`'\\%s";
    assert_string_equal(il_sql_format(arena, &il_duckdb, "%I %L", text, text)->buf.text,
                        "\"a\"\"`'\\%s\" 'a\"`''\\%s'");
    assert_string_equal(il_sql_format(arena, &il_spark, "%I %L", text, text)->buf.text,
                        "`a\"``'\\%s` 'a\"`\\'\\\\%s'");
}

static void each_directive_writes_its_kind_of_argument(UNUSED_STATE) {
    const il_sql *sql =
        il_sql_format(arena, &il_postgres, "%T %T (%C) %L %d%% %D %s", &(il_table){"c", "s", "t"},
                      &(il_table){.name = "a.b"}, il_split(arena, "x y", " "), (const char *)NULL,
                      -1, INT64_MAX, "ok");
    assert_string_equal(sql->buf.text,
                        "\"c\".\"s\".\"t\" \"a.b\" (\"x\", \"y\") NULL -1% 9223372036854775807 ok");
}

static void appending_leaves_the_borrowed_source_alone(UNUSED_STATE) {
    char text[32] = "select 1";
    il_sql *sql = source("a.sql", text);
    il_sql_append(sql, " limit %d", 2);
    assert_string_equal(sql->buf.text, "select 1 limit 2");
    assert_string_equal(text, "select 1");
}

static void places_survive_nesting_and_count_characters(UNUSED_STATE) {
    const il_sql *inner =
        il_sql_format(arena, &il_duckdb, "WITH x AS (%Q) %Q",
                      source("a.sql", "select\n  'é', first"), source("b.sql", "select second"));
    const il_sql *sql = il_sql_format(arena, &il_duckdb, "CREATE TABLE t AS %Q LIMIT 0", inner);
    assert_word_at(sql, "first", "a.sql:2:8");
    assert_word_at(sql, "second", "b.sql:1:8");
    assert_word_at(sql, "WITH", ":0:0");
    assert_word_at(sql, " LIMIT", "b.sql:1:14");
    assert_word_at(sql, "0", ":0:0");
}

static void a_substitute_points_at_what_it_replaced(UNUSED_STATE) {
    const il_sql *from = source("a.sql", "from orders\nwhere wrong");
    il_sql *sql = il_sql_new(arena, &il_duckdb);
    il_sql_copy(sql, from, 0, offset_of(from, "orders"));
    il_sql_substitute(sql, "a_long_snapshot_name", from, offset_of(from, "orders"));
    il_sql_copy(sql, from, offset_of(from, "\n"), from->buf.length);
    assert_string_equal(sql->buf.text, "from a_long_snapshot_name\nwhere wrong");
    assert_word_at(sql, "snapshot", "a.sql:1:6");
    assert_word_at(sql, "wrong", "a.sql:2:7");
}

static void an_error_in_a_macro_names_the_call(UNUSED_STATE) {
    const il_source model = {.text = "select\n  cents(x)", .start = {"a.sql", 1, 1}};
    const il_source macro = {"x * wrong", {"macros/m.sql", 4, 20}, &model, 9};
    il_sql *sql = il_sql_format(arena, &il_duckdb, "%s", macro.text);
    IL_PUSH(arena, sql->segments, {.length = sql->buf.length, .source = &macro, .verbatim = true});
    il_error_set(&err, IL_EENGINE, (il_location){0}, "no such column");
    assert_int_equal(il_sql_blame(sql, offset_of(sql, "wrong"), &err), IL_EENGINE);
    assert_place(err.location, "macros/m.sql:4:24");
    assert_string_equal(err.detail, "in a macro called at a.sql:2:3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(names_and_values_cannot_leave_their_quotes),
        TEST(each_directive_writes_its_kind_of_argument),
        TEST(appending_leaves_the_borrowed_source_alone),
        TEST(places_survive_nesting_and_count_characters),
        TEST(a_substitute_points_at_what_it_replaced),
        TEST(an_error_in_a_macro_names_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
