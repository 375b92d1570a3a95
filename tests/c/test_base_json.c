#include "testing.h"

#include <pthread.h>

#include "base/json.h"

static il_value *parsed(const char *text) {
    il_value *value = NULL;
    assert_ok(il_json_parse(arena, text, strlen(text), &value, &err));
    return value;
}

static void assert_unchanged(const char *text) {
    assert_string_equal(il_json(arena, parsed(text)), text);
}

static void assert_refused(const char *text, const char *message) {
    il_value *value = NULL;
    assert_int_equal(il_json_parse(arena, text, strlen(text), &value, &err), IL_EDEFINITION);
    assert_contains(err.message, message);
}

static void every_kind_of_value_keeps_its_place(UNUSED_STATE) {
    assert_unchanged("{\"a\":[[],{},[{\"\":null}],true],\"b.c\":{\"a\":{\"a\":false}},\"A\":\"\"}");
    assert_unchanged("\"alone\"");
    assert_unchanged("null");
    assert_string_equal(il_json(arena, parsed(" [\t1 ,\r\n{ \"a\" : 2 } ] ")), "[1,{\"a\":2}]");
}

static void numbers_keep_their_spelling(UNUSED_STATE) {
    assert_unchanged("{\"1\":\"2 \\\" 3\\\\\",\"n\":[123456789012345678901234567890,-0,"
                     "1.123456789012345678901,1.10,1E+999]}");
    assert_int_equal(parsed("18446744073709551616")->kind, IL_INT);
    assert_int_equal(parsed("1e3")->kind, IL_FLOAT);
}

static void any_text_can_be_a_key_or_a_string(UNUSED_STATE) {
    il_buf text = il_buf_new(arena);
    for (int i = 0; i < 2000; i++) il_buf_putc(&text, (char)(1 + i % 127));
    il_buf_puts(&text, " \xC2\x85 \u2028 \uFEFF \uFFFF 😀 \\u0000");
    il_value *object = il_object(arena);
    il_put_string(object, text.text, text.text);
    assert_string_equal(il_get_string(parsed(il_json(arena, object)), text.text), text.text);
    assert_string_equal(parsed("\"\\ud83d\\ude00\\/\x7F\xC2\x85\"")->text, "😀/\x7F\xC2\x85");
}

static void a_fault_is_named_with_its_place(UNUSED_STATE) {
    static const char *const cases[][2] = {
        {"", "line 1, column 1: the text ends too early"},
        {"{\"a\": [1,\n", "line 2, column 1: the text ends too early"},
        {"{\"é\": 1,}", "line 1, column 9: } is not expected"},
        {"[1,\n 2 3]", "line 2, column 4: 3 is not expected"},
        {"{a: 1}", "column 2: a is not"},
        {"{\"a\" 1}", "column 6: 1 is not"},
        {"[1}", "column 3: } is not"},
        {"[NaN]", "column 2: NaN is not"},
        {"[007]", "column 2: 007 is not"},
        {"[1.]", "column 2: 1. is not"},
        {"[\"\\x\"]", "column 2: \"\\x\" is not"},
        {"{} {}", "column 4: { is not"},
        {"]", "column 1: ] is not"},
        {"{\"a\": 1, \"\\u0061\": 2}", "column 10: the key \"a\" is given twice"},
        {"[1, \"cut\\u0000short\"]", "column 5: text cannot hold a NUL"},
        {"[1, \"\xFF\"]", "column 5: the string is not UTF-8"},
        {"{\"\\ud800\": 1}", "column 2: the string is not UTF-8"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++) assert_refused(cases[i][0], cases[i][1]);
    il_value *value = NULL;
    assert_int_equal(il_json_parse(arena, "1\0 2", 4, &value, &err), IL_EDEFINITION);
    assert_contains(err.message, "column 2: text cannot hold a NUL");
}

static void nesting_has_a_limit(UNUSED_STATE) {
    const char *text = "\"[[\"";
    for (int depth = 0; depth < 64; depth++) text = il_format(arena, "[%s]", text);
    assert_unchanged(text);
    assert_refused(il_format(arena, "[%s]", text),
                   "column 65: nesting is deeper than the limit of 64");
}

static void *read_on_a_thread(void *answer) {
    il_error failure = {0};
    il_json_parse(arena, "[7] and more", 3, (il_value **)answer, &failure);
    return NULL;
}

static void a_part_of_a_text_is_read_on_any_thread(UNUSED_STATE) {
    pthread_t thread;
    il_value *value = NULL;
    pthread_create(&thread, NULL, read_on_a_thread, (void *)&value);
    pthread_join(thread, NULL);
    assert_string_equal(il_json(arena, value), "[7]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_value_keeps_its_place),
        TEST(numbers_keep_their_spelling),
        TEST(any_text_can_be_a_key_or_a_string),
        TEST(a_fault_is_named_with_its_place),
        TEST(nesting_has_a_limit),
        TEST(a_part_of_a_text_is_read_on_any_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
