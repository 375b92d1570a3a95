#include "base/text.h"
#include "plan/diff.h"
#include "testing.h"

static const char *numbered(const char *prefix, int count, int changed, int also_changed) {
    il_buf text = il_buf_new(arena);
    for (int i = 1; i <= count; i++)
        il_buf_printf(&text, "%s%d%s\n", prefix, i, i == changed || i == also_changed ? "!" : "");
    return text.text;
}

static void line_ends_make_no_difference(UNUSED_STATE) {
    assert_null(il_text_diff(arena, "a\r\nb\r\n", "a\nb"));
    assert_null(il_text_diff(arena, NULL, ""));
}

static void shared_lines_between_changes_are_kept(UNUSED_STATE) {
    assert_string_equal(il_text_diff(arena, "a\nb\nc\n", "x\nb\ny\nc\n"),
                        "@@ -1,3 +1,4 @@\n-a\n+x\n b\n+y\n c\n");
    assert_string_equal(il_text_diff(arena, NULL, "a"), "@@ -0,0 +1,1 @@\n+a\n");
    assert_string_equal(il_text_diff(arena, "a", ""), "@@ -1,1 +0,0 @@\n-a\n");
}

static void distant_changes_get_their_own_hunks(UNUSED_STATE) {
    assert_string_equal(il_text_diff(arena, numbered("", 20, 0, 0), numbered("", 20, 2, 19)),
                        "@@ -1,5 +1,5 @@\n 1\n-2\n+2!\n 3\n 4\n 5\n"
                        "@@ -16,5 +16,5 @@\n 16\n 17\n 18\n-19\n+19!\n 20\n");
}

static void a_huge_difference_is_cut_short(UNUSED_STATE) {
    const char *diff =
        il_text_diff(arena, numbered("a", 200000, 0, 0), numbered("b", 200000, 0, 0));
    assert_true(il_ends_with(diff, "-a2000\n\\ The rest is not shown\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(line_ends_make_no_difference),
        TEST(shared_lines_between_changes_are_kept),
        TEST(distant_changes_get_their_own_hunks),
        TEST(a_huge_difference_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
