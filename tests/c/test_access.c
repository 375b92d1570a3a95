/* The rule on where a daemon may listen. No socket is opened. */
#include "http/access.h"
#include "testing.h"

static bool may_listen(const char *text, size_t keys, bool allows_open) {
    il_daemon daemon = {.options = {.address = text, .allows_open = allows_open},
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .keys.count = keys};
    struct sockaddr_storage address;
    int size = sizeof address;
    assert_int_equal(evutil_parse_sockaddr_port(text, (struct sockaddr *)&address, &size), 0);
    il_status status = il_access_check_listening(&daemon, (struct sockaddr *)&address, &err);
    return status == IL_OK;
}

static void loopback_needs_no_key(UNUSED_STATE) {
    static const char *const addresses[] = {"127.0.0.1", "127.8.9.1", "::1", "::ffff:127.0.0.1"};
    for (size_t i = 0; i < IL_COUNT(addresses); i++)
        assert_true(may_listen(addresses[i], 0, false));
}

static void any_other_address_needs_a_key_or_the_flag(UNUSED_STATE) {
    static const char *const addresses[] = {"0.0.0.0", "::", "192.0.2.127", "::ffff:192.0.2.1"};
    for (size_t i = 0; i < IL_COUNT(addresses); i++) {
        assert_false(may_listen(addresses[i], 0, false));
        assert_true(may_listen(addresses[i], 1, false));
        assert_true(may_listen(addresses[i], 0, true));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(loopback_needs_no_key),
        TEST(any_other_address_needs_a_key_or_the_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
