/* Every registered row has what the rest of the code reads without asking. */
#include "project/engine_type.h"
#include "sql/syntax/keyword.h"
#include "testing.h"

static void every_dialect_is_complete(UNUSED_STATE) {
    for (size_t i = 0; i < IL_DIALECT_COUNT; i++) {
        const il_dialect *row = il_dialects[i];
        const il_phrases *says = &row->phrases;
        const void *const needed[] = {
            row->title,       row->relatives,       row->syntax.keywords,
            says->text_type,  says->double_type,    row->naming.values_prefix,
            says->zoned_type, says->timestamp_type, row->typing.system_columns,
            says->same,       says->matches,        says->microseconds,
            says->row_hash,   says->elements};
        for (size_t j = 0; j < IL_COUNT(needed); j++)
            if (!needed[j]) fail_msg("%s lacks field %zu of the list above", row->name, j + 1);
        for (size_t j = 0; j < IL_COUNT(row->typing.fields); j++)
            assert_non_null(row->typing.fields[j]);
        assert_true(says->comparable && row->identifier_quote && row->longest_name);
        assert_ptr_equal(il_dialect_find(row->name), row);
        for (const char *const *word = row->syntax.keywords; word && *word; word++)
            if (!il_keyword_has(il_keyword_find(row, *word, strlen(*word)), IL_OPTIONAL))
                fail_msg("%s lists \"%s\", which is no optional keyword", row->name, *word);
    }
}

static void every_engine_type_is_complete(UNUSED_STATE) {
    for (size_t i = 0; i < IL_ENGINE_TYPE_COUNT; i++) {
        const il_engine_type *row = il_engine_types[i];
        assert_true(row->title && row->schemes && row->keys);
        assert_ptr_equal(il_dialect_find(row->dialect->name), row->dialect);
        assert_contains(IL_KNOWN_ENGINES, row->name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_dialect_is_complete),
                                       TEST(every_engine_type_is_complete)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
