#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

static char scratch[] = "/tmp/interlace-test-XXXXXX";

static int enter_scratch(UNUSED_STATE) { return mkdtemp(scratch) ? chdir(scratch) : -1; }

static int leave_scratch(UNUSED_STATE) { return rmdir(scratch); }

static il_status read_back(const char *bytes, size_t length, size_t limit, char **text) {
    assert_ok(il_file_write("model.sql", bytes, length, &err));
    il_status status = il_file_read_text(arena, IL_HERE, "model.sql", limit, text, &length, &err);
    if (status == IL_OK) assert_int_equal(length, strlen(*text));
    assert_int_equal(remove("model.sql"), 0);
    return status;
}

static void text_saved_on_windows_reads_like_any_other(UNUSED_STATE) {
    const char saved[] = "\xEF\xBB\xBFselect 'é'\r\n, '\r'\r\n";
    char *text = NULL;
    assert_ok(read_back(saved, strlen(saved), 100, &text));
    assert_string_equal(text, "select 'é'\n, '\r'\n");
    assert_ok(read_back("", 0, 100, &text));
    assert_string_equal(text, "");
}

static void another_encoding_is_refused_at_its_line(UNUSED_STATE) {
    char *text = NULL;
    assert_int_equal(read_back("a\r\ncaf\xE9", 7, 100, &text), IL_EDEFINITION);
    assert_place(err.location, "model.sql:2:0");
    assert_contains(err.hint, "UTF-8");
    assert_int_equal(read_back("a\0b\0", 4, 100, &text), IL_EDEFINITION);
}

static void a_file_past_the_limit_is_refused_by_name(UNUSED_STATE) {
    enum { LIMIT = 1 << 20 };
    const char *large = il_format(arena, "%*s", LIMIT + 1, "");
    char *text = NULL;
    assert_ok(read_back(large, LIMIT, LIMIT, &text));
    assert_int_equal(read_back(large, LIMIT + 1, LIMIT, &text), IL_EDEFINITION);
    assert_contains(err.message, "limit of 1 MiB");
}

static void reading_a_pipe_or_a_missing_file_fails_at_once(UNUSED_STATE) {
    char *bytes = NULL;
    size_t length = 0;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_int_equal(il_file_read(arena, IL_HERE, "pipe", 100, &bytes, &length, &err), IL_EIO);
    assert_contains(err.message, "not a regular file");
    assert_int_equal(remove("pipe"), 0);
    assert_int_equal(il_file_read(arena, IL_HERE, "pipe", 100, &bytes, &length, &err), IL_EIO);
    assert_contains(err.message, "cannot read \"pipe\": No such file");
}

static void writing_makes_folders_and_leaves_nothing_when_it_fails(UNUSED_STATE) {
    assert_ok(il_file_write("a/b/file", "x", 1, &err));
    assert_int_equal(il_file_write("a/b", "x", 1, &err), IL_EIO);
    assert_int_equal(il_file_write("a/b/file/below", "x", 1, &err), IL_EIO);
    assert_int_equal(remove("a/b/file"), 0);
    assert_int_equal(rmdir("a/b"), 0);
    assert_int_equal(rmdir("a"), 0);
}

static void a_file_is_not_taken_for_a_folder(UNUSED_STATE) {
    assert_ok(il_file_write("taken", "x", 1, &err));
    il_status status = il_make_directories("taken", &err);
    assert_int_equal(remove("taken"), 0);
    assert_int_equal(status, IL_EIO);
    assert_contains(err.message, "cannot create the folder \"taken\"");
}

static void paths_join_without_doubled_slashes(UNUSED_STATE) {
    assert_string_equal(il_path_join(arena, "a/", "b"), "a/b");
    assert_string_equal(il_path_join(arena, ".", "b"), "b");
    assert_string_equal(il_path_join(arena, "a", "/b"), "/b");
    assert_string_equal(il_path_directory(arena, "b"), ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(text_saved_on_windows_reads_like_any_other),
        TEST(another_encoding_is_refused_at_its_line),
        TEST(a_file_past_the_limit_is_refused_by_name),
        TEST(reading_a_pipe_or_a_missing_file_fails_at_once),
        TEST(writing_makes_folders_and_leaves_nothing_when_it_fails),
        TEST(a_file_is_not_taken_for_a_folder),
        TEST(paths_join_without_doubled_slashes),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
