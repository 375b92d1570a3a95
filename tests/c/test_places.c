#include "base/yaml.h"
#include "project/secrets.h"
#include "testing.h"

static const char *digest_of(const char *yaml) {
    il_value *place = NULL;
    assert_ok(il_yaml_parse(arena, yaml, strlen(yaml), (il_location){0}, &place, &err));
    il_config config = {0};
    il_secrets_note_named(arena, &config, "OLD_TOKEN", "7f3a9c1e");
    il_secrets_note_named(arena, &config, "NEW_TOKEN", "b28d0e44");
    return il_place_digest(arena, &config, place);
}

static void a_rotated_secret_keeps_the_digest(UNUSED_STATE) {
    static const char *const pairs[][2] = {
        {"postgresql://me:shop@db:5432/shop", "postgresql://me:p@ss@db:5432/shop"},
        {"postgresql://me:a/b@db/shop", "postgresql://me@db/shop"},
        {"postgres:host=db password=a&b dbname=shop",
         "postgres:host=db password = 'x \\' y' dbname=shop"},
        {"md:shop?motherduck_token=one&mode=a", "md:shop?motherduck_token=two&mode=a"},
        {"{dsn: 'postgresql://me:one@db/shop'}", "{dsn: 'postgresql://me:two@db/shop'}"},
        {"{base_url: 'https://api/bot7f3a9c1e/'}", "{base_url: 'https://api/botb28d0e44/'}"},
        {"{base_url: a, headers: {Authorization: Bearer one, X-Own: 7f3a9c1e}}",
         "{base_url: a, headers: {X-Own: b28d0e44, Authorization: Bearer two}}"},
    };
    for (size_t i = 0; i < IL_COUNT(pairs); i++)
        assert_string_equal(digest_of(pairs[i][0]), digest_of(pairs[i][1]));
}

static void another_place_changes_it(UNUSED_STATE) {
    static const char *const pairs[][2] = {
        {"staging.duckdb", "live.duckdb"},
        {"postgresql://me:stage1@db/stage1", "postgresql://me:live1@db/live1"},
        {"postgresql://db:5432/shop?user=me@x", "postgresql://db:5433/shop?user=me@x"},
        {"postgres:password= host=one", "postgres:password= host=two"},
        {"pwd=x;server=one", "pwd=x;server=two"},
        {"{base_url: 'https://api/v1?key=x&org=1'}", "{base_url: 'https://api/v1?key=x&org=2'}"},
        {"{base_url: a, headers: {X-Tenant: one}}", "{base_url: a, headers: {X-Tenant: two}}"},
    };
    for (size_t i = 0; i < IL_COUNT(pairs); i++)
        assert_string_not_equal(digest_of(pairs[i][0]), digest_of(pairs[i][1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_rotated_secret_keeps_the_digest),
                                       TEST(another_place_changes_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
