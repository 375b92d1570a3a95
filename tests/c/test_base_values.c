#include "testing.h"

#include <math.h>

#include "base/json.h"
#include "base/yaml.h"

static il_status parse(const char *text, il_value **value) {
    return il_yaml_parse(arena, text, strlen(text), (il_location){"f", 10, 5}, value, &err);
}

static il_value *parsed(const char *text) {
    il_value *value = NULL;
    assert_ok(parse(text, &value));
    return value;
}

static void assert_reads_as(const char *yaml, const char *json) {
    assert_string_equal(il_json(arena, parsed(yaml)), json);
}

static void assert_refused(const char *yaml, const char *message) {
    il_value *value = NULL;
    assert_int_equal(parse(yaml, &value), IL_EDEFINITION);
    assert_contains(err.message, message);
}

static void only_what_json_could_spell_is_a_number(UNUSED_STATE) {
    assert_reads_as("[1, -0.5, 1e3, 007, 1., 0x1F, '1', 2026-01-01, no, TRUE, ~]",
                    "[1,-0.5,1e3,\"007\",\"1.\",\"0x1F\",\"1\",\"2026-01-01\",\"no\",true,null]");
    assert_reads_as("# nothing", "null");
}

static void values_and_keys_know_their_place_in_the_file(UNUSED_STATE) {
    const il_value *value = parsed("a: é\nkey: [é, b]");
    assert_place(il_get(value, "a")->location, "f:10:8");
    assert_place(value->members.items[1].location, "f:11:1");
    assert_place(il_at(il_get(value, "key"), 1)->location, "f:11:10");
}

static void merged_defaults_yield_to_own_keys(UNUSED_STATE) {
    const il_value *value = parsed("x: &x {a: 1, b: 2}\ny: {<<: [*x, {a: 9, c: 3}], b: 0}");
    assert_string_equal(il_json(arena, il_get(value, "y")), "{\"b\":0,\"a\":1,\"c\":3}");
}

static void nothing_in_yaml_is_dropped_silently(UNUSED_STATE) {
    assert_refused("a: 1\nb: 2\na: 3", "\"a\" is given twice");
    assert_place(err.location, "f:12:1");
    assert_refused("a: 1\n---\nb: 2", "second YAML document");
    assert_refused("a: \"cut\\0short\"", "NUL");
    assert_refused("\"cut\\0short\": a", "NUL");
    assert_refused("a: {<<: [b, c]}", "<<");
    assert_refused("a: {<<: b}", "<<");
}

static void common_yaml_slips_get_a_way_out(UNUSED_STATE) {
    static const char *const cases[][2] = {
        {"a: b: c", "quotes"},
        {"a:\n\tb: 1", "tabs"},
        {"a: *.sql", "quotes"},
        {"a: *x", "quotes"},
        {"a: \"\\d+\"", "single quotes"},
        {"a: \"C:\\Users\"", "single quotes"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++) {
        assert_refused(cases[i][0], "invalid YAML");
        assert_contains(err.hint, cases[i][1]);
    }
}

static const char *nested(int depth, const char *inside) {
    while (depth--) inside = il_format(arena, "[%s]", inside);
    return inside;
}

static void nesting_and_aliases_have_limits(UNUSED_STATE) {
    assert_reads_as(nested(64, "1"), nested(64, "1"));
    assert_refused(nested(65, "1"), "limit of 64");
    assert_refused(il_format(arena, "[&a %s, %s]", nested(40, "1"), nested(40, "*a")),
                   "limit of 64");
    il_buf doubling = il_buf_new(arena);
    il_buf_puts(&doubling, "- &a0 x\n");
    for (int i = 0; i < 40; i++) il_buf_printf(&doubling, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    assert_refused(doubling.text, "aliases expand past the limit");
}

static void any_text_survives_json(UNUSED_STATE) {
    il_buf text = il_buf_new(arena);
    for (int code = 1; code < 128; code++) il_buf_putc(&text, (char)code);
    il_buf_puts(&text, " \xC2\x85 \u00A0 \u2028 \uFEFF \uFFFF 😀  ");
    il_value *object = il_object(arena);
    il_put_string(object, text.text, text.text);
    il_put_string(object, "<<", "null");
    const il_value *again = parsed(il_json(arena, object));
    assert_string_equal(il_get_string(again, text.text), text.text);
    assert_string_equal(il_get_string(again, "<<"), "null");
    assert_string_equal(il_json(arena, il_string(arena, "a\xFF")), "\"a\\ufffd\"");
}

static void numbers_survive_json(UNUSED_STATE) {
    il_value *object = il_object(arena);
    il_put_float(object, "sum", 0.1 + 0.2);
    il_put_int(object, "least", INT64_MIN);
    il_put_float(object, "none", NAN);
    const il_value *again = parsed(il_json(arena, object));
    assert_true(il_get_float(again, "sum", 0) == 0.1 + 0.2);
    assert_true(il_get_int(again, "least", 0) == INT64_MIN);
    assert_int_equal(il_get(again, "none")->kind, IL_NULL);
}

static void indented_json_has_a_member_on_each_line(UNUSED_STATE) {
    il_buf out = il_buf_new(arena);
    il_json_write(&out, parsed("{a: [1], b: {}}"), true);
    assert_string_equal(out.text, "{\n  \"a\": [\n    1\n  ],\n  \"b\": {}\n}");
}

static void a_copy_is_independent_and_lookups_chain_through_absent_values(UNUSED_STATE) {
    const il_value *original = parsed("{a: one, b: [x, y]}");
    il_value *copy = il_value_copy(arena, original);
    il_replace(copy, "a", il_int(arena, 2));
    assert_string_equal(il_json(arena, copy), "{\"a\":2,\"b\":[\"x\",\"y\"]}");
    assert_string_equal(il_join(arena, il_get_strings(arena, original, "a"), "|"), "one");
    assert_int_equal(il_get_int(il_at(il_get(original, "absent"), 3), "n", -1), -1);
}

static void a_chain_of_errors_survives_json(UNUSED_STATE) {
    il_error_set(&err, IL_EDATA, (il_location){"a.sql", 2, 3}, "100%% wrong");
    il_error_set(&err, IL_ECHECK, err.location, "%s again", err.message);
    il_error_prefix(&err, "model a");
    il_hint(&err, "mend it");
    il_error second = {0};
    il_error_set(&second, IL_EBUSY, (il_location){0}, "held");
    il_error_append(&err, &second);
    const char *json = il_json(arena, il_error_to_value(arena, &err));
    il_error_clear(&err);

    assert_int_equal(il_error_from_value(&err, parsed(json), IL_EIO), IL_ECHECK);
    assert_string_equal(err.message, "model a: 100% wrong again");
    assert_string_equal(err.hint, "mend it");
    assert_place(err.location, "a.sql:2:3");
    assert_int_equal(err.next->status, IL_EBUSY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_what_json_could_spell_is_a_number),
        TEST(values_and_keys_know_their_place_in_the_file),
        TEST(merged_defaults_yield_to_own_keys),
        TEST(nothing_in_yaml_is_dropped_silently),
        TEST(common_yaml_slips_get_a_way_out),
        TEST(nesting_and_aliases_have_limits),
        TEST(any_text_survives_json),
        TEST(numbers_survive_json),
        TEST(indented_json_has_a_member_on_each_line),
        TEST(a_copy_is_independent_and_lookups_chain_through_absent_values),
        TEST(a_chain_of_errors_survives_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
