#include "exec/column_types.h"

#include "testing.h"

typedef struct widening {
    const char *kept, *met, *wide;
} widening;

static void assert_widenings(const il_dialect *dialect, const widening *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *wide = il_type_widen(arena, dialect, cases[i].kept, cases[i].met);
        if (!il_equal(wide, cases[i].wide))
            fail_msg("%s and %s gave %s", cases[i].kept, cases[i].met, wide ? wide : "none");
    }
}

static void types_widen_only_to_one_that_holds_both(UNUSED_STATE) {
    const widening cases[] = {
        {"INTEGER", "BIGINT", "BIGINT"},
        {"BIGINT", "SMALLINT", "BIGINT"},
        {"UINTEGER", "INTEGER", "BIGINT"},
        {"UBIGINT", "BIGINT", "DECIMAL(20,0)"},
        {"INTEGER", "DOUBLE", "DOUBLE"},
        {"INTEGER", "FLOAT", "DOUBLE"},
        {"INTEGER", "DECIMAL(2,1)", "DECIMAL(11,1)"},
        {"DECIMAL(10,2)", "DECIMAL(5,4)", "DECIMAL(12,4)"},
        {"DATE", "TIMESTAMP", "TIMESTAMP"},
        {"TIMESTAMP_S", "TIMESTAMP", "TIMESTAMP"},
        {"ENUM('a')", "ENUM('b')", "VARCHAR"},
        {"UUID", "VARCHAR", "VARCHAR"},
        {"BIGINT", "DOUBLE", NULL},
        {"DECIMAL(38,0)", "DECIMAL(3,2)", NULL},
        {"DECIMAL(9,2)", "DOUBLE", NULL},
        {"INTEGER", "VARCHAR", NULL},
        {"BOOLEAN", "INTEGER", NULL},
        {"INTEGER", "INTEGER[]", NULL},
        {"TIMESTAMP", "TIMESTAMP WITH TIME ZONE", NULL},
    };
    assert_widenings(&il_duckdb, cases, IL_COUNT(cases));
}

static void each_engine_s_spellings_are_understood(UNUSED_STATE) {
    const widening postgres[] = {
        {"character varying(5)", "character varying(9)", "character varying(9)"},
        {"character varying(5)", "text", "text"},
        {"bigint", "numeric", "numeric"},
        {"real", "double precision", "double precision"},
        {"timestamp(3) with time zone", "timestamp with time zone", "timestamp with time zone"},
        {"timestamp without time zone", "timestamp with time zone", NULL},
    };
    assert_widenings(&il_postgres, postgres, IL_COUNT(postgres));
    const widening spark[] = {
        {"int", "bigint", "bigint"},
        {"date", "timestamp_ntz", "timestamp_ntz"},
        {"timestamp", "timestamp_ntz", NULL},
        {"array<int>", "string", NULL},
    };
    assert_widenings(&il_spark, spark, IL_COUNT(spark));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(types_widen_only_to_one_that_holds_both),
        TEST(each_engine_s_spellings_are_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
