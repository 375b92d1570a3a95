#include "testing.h"

#include <stdalign.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/utf8.h"

static void allocations_are_zeroed_aligned_and_apart(UNUSED_STATE) {
    enum { COUNT = 3000 };
    uint8_t *blocks[COUNT];
    for (size_t size = 0; size < COUNT; size++) {
        blocks[size] = il_alloc(arena, size);
        assert_int_equal((uintptr_t)blocks[size] % alignof(max_align_t), 0);
        assert_null(memchr(blocks[size], 0xFF, size));
        memset(blocks[size], 0xFF, size);
    }
    for (size_t size = 0; size < COUNT; size++) memset(blocks[size], (int)(size % 251), size);
    for (size_t size = 1; size < COUNT; size++) {
        assert_int_equal(blocks[size][0], size % 251);
        assert_int_equal(blocks[size][size - 1], size % 251);
    }
}

static void formatted_text_is_whole_at_any_length(UNUSED_STATE) {
    for (int width = 250; width < 260; width++) {
        const char *text = il_format(arena, "%*s", width, "end");
        assert_int_equal(strlen(text), width);
        assert_true(il_ends_with(text, " end"));
    }
}

static void a_vector_can_push_its_own_item_while_it_grows(UNUSED_STATE) {
    IL_VEC(size_t) numbers = {0};
    IL_PUSH(arena, numbers, 0);
    for (size_t i = 1; i < 1000; i++) IL_PUSH(arena, numbers, numbers.items[i - 1] + 1);
    for (size_t i = 0; i < 1000; i++) assert_int_equal(numbers.items[i], i);
}

static void a_buffer_can_append_itself(UNUSED_STATE) {
    il_buf buf = il_buf_new(arena);
    assert_string_equal(buf.text, "");
    il_buf_printf(&buf, "%d,", 7);
    for (int i = 0; i < 10; i++) il_buf_puts(&buf, buf.text);
    assert_int_equal(strlen(buf.text), 2048);
    assert_int_equal(il_split(arena, buf.text, ",").count, 1024);
}

static void comparisons_take_null_and_fold_only_ascii(UNUSED_STATE) {
    assert_true(il_equal(NULL, NULL));
    assert_false(il_equal(NULL, ""));
    assert_true(il_equal_nocase("Orders", "oRDERS"));
    assert_false(il_equal_nocase("order", "orders"));
    assert_false(il_equal_nocase("é", "É"));
    assert_false(il_ends_with("ql", ".sql"));
    assert_string_equal(il_lower(arena, "CAFÉ[@"), "cafÉ[@");
}

static void only_a_whole_integer_in_range_parses(UNUSED_STATE) {
    static const char *const wrong[] = {"", "-", "1.0", "1x", "0x10", "9223372036854775808"};
    int64_t number = 0;
    assert_true(il_parse_int("-9223372036854775808", &number));
    assert_true(number == INT64_MIN);
    for (size_t i = 0; i < IL_COUNT(wrong); i++) assert_false(il_parse_int(wrong[i], &number));
}

static void counts_are_grouped_and_plural(UNUSED_STATE) {
    assert_string_equal(il_counted(arena, 0, "row"), "0 rows");
    assert_string_equal(il_counted(arena, 1, "row"), "1 row");
    assert_string_equal(il_counted(arena, -123, "row"), "-123 rows");
    assert_string_equal(il_counted(arena, 1234567, "row"), "1,234,567 rows");
}

static void splitting_leaves_out_empty_pieces(UNUSED_STATE) {
    il_strings pieces = il_split(arena, " b,,c a, ", ", ");
    il_strings_sort(pieces);
    assert_string_equal(il_join(arena, pieces, "|"), "a|b|c");
    assert_true(il_strings_have(pieces, "C"));
    assert_int_equal(il_split(arena, ",,", ",").count, 0);
}

static void malformed_utf8_has_no_length(UNUSED_STATE) {
    static const char *const wrong[] = {"\x80",         "\xC0\x80",         "\xE2\x82",
                                        "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"};
    uint32_t code = 0;
    assert_int_equal(il_utf8_decode("😀", &code), 4);
    assert_int_equal(code, 0x1F600);
    for (size_t i = 0; i < IL_COUNT(wrong); i++) assert_false(il_utf8_decode(wrong[i], &code));
}

static void a_map_keeps_every_key_as_it_grows(UNUSED_STATE) {
    il_map names = il_map_new(arena), exact = il_map_new_exact(arena);
    assert_null(il_map_get(&(il_map){0}, "absent"));
    for (int i = 0; i < 5000; i++) {
        const char *key = il_format(arena, "Key%d", i);
        il_map_put(&names, key, "replaced below");
        il_map_put(&names, il_lower(arena, key), key);
        il_map_put(&exact, key, key);
    }
    assert_int_equal(names.count, 5000);
    for (int i = 0; i < 5000; i++) {
        const char *key = il_format(arena, "Key%d", i), *upper = il_format(arena, "KEY%d", i);
        assert_string_equal(il_map_get(&names, upper), key);
        assert_string_equal(il_map_get(&exact, key), key);
        assert_null(il_map_get(&exact, upper));
    }
}

static const char *nearest(const char *typed) {
    static const char *const names[] = {"borders", "orders", "customers", "strategy"};
    il_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < IL_COUNT(names); i++) il_suggest(&suggestion, names[i]);
    return suggestion.best;
}

static void the_nearest_name_is_suggested_only_if_it_is_near(UNUSED_STATE) {
    assert_string_equal(nearest("ordres"), "orders");
    assert_string_equal(nearest("CUSTOMER"), "customers");
    assert_string_equal(nearest("stratgey"), "strategy");
    assert_null(nearest("payments"));
    assert_null(nearest(il_format(arena, "%500s", "orders")));
}

static const char *digest_of_fields(const char *first, const char *second) {
    il_hash hash = il_hash_new();
    il_hash_field(&hash, first);
    il_hash_field(&hash, second);
    return il_hash_finish(&hash, arena);
}

static void digests_are_sha256_and_keep_fields_apart(UNUSED_STATE) {
    assert_string_equal(il_digest(arena, "abc"), "ba7816bf8f01cfea");
    assert_string_not_equal(digest_of_fields("ab", "c"), digest_of_fields("a", "bc"));
    assert_string_not_equal(digest_of_fields("a", ""), digest_of_fields("a", NULL));
    assert_string_not_equal(il_random_token(arena), il_random_token(arena));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(allocations_are_zeroed_aligned_and_apart),
        TEST(formatted_text_is_whole_at_any_length),
        TEST(a_vector_can_push_its_own_item_while_it_grows),
        TEST(a_buffer_can_append_itself),
        TEST(comparisons_take_null_and_fold_only_ascii),
        TEST(only_a_whole_integer_in_range_parses),
        TEST(counts_are_grouped_and_plural),
        TEST(splitting_leaves_out_empty_pieces),
        TEST(malformed_utf8_has_no_length),
        TEST(a_map_keeps_every_key_as_it_grows),
        TEST(the_nearest_name_is_suggested_only_if_it_is_near),
        TEST(digests_are_sha256_and_keep_fields_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
