/* cmocka, with an arena and an error that are fresh for each test listed with TEST. */
#ifndef IL_TESTS_TESTING_H
#define IL_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/error.h"

static il_arena *arena;
static il_error err;

static inline int set_up(void **state) {
    (void)state;
    arena = il_arena_new();
    return 0;
}

static inline int tear_down(void **state) {
    (void)state;
    il_error_clear(&err);
    il_arena_free(arena);
    return 0;
}

#define UNUSED_STATE void **state __attribute__((unused)) /* NOLINT(*-macro-parentheses) */
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "");
}

static inline void assert_ok(il_status status) {
    if (status != IL_OK) fail_msg("%s", err.message);
}

static inline void assert_place(il_location location, const char *expected) {
    const char *file = location.file ? location.file : "";
    assert_string_equal(il_format(arena, "%s:%d:%d", file, location.line, location.column),
                        expected);
}

#endif
