#include "engine/decimals.h"
#include "engine/fields.h"
#include "engine_fixture.h"

static const il_table copy = {.schema = "main", .name = "co\"py"};

static il_status copy_query(const char *query, int64_t *rows) {
    struct ArrowArrayStream stream;
    il_read(engines, &engine, &cancel, SQL("%s", query), &stream);
    return il_load(connection, &copy, &stream, rows, &err);
}

static void every_type_survives_a_round_trip(UNUSED_STATE) {
    RUN("CREATE TABLE source AS SELECT uuid() AS u, 1 + "
        "99999999999999999999999999999999999998::HUGEINT AS h, 7::UHUGEINT AS uh, "
        "'{\"a\":  1}'::JSON AS j, 'BIT'::ENUM('z', 'BIT', 'it''s') AS e, 1.5::DECIMAL(30,9) AS d, "
        "now() AS tz, now()::TIMESTAMP_NS AS ns, '01:02:03+02'::TIMETZ AS ttz, '0101'::BIT AS "
        "bits, "
        "repeat('9', 50)::BIGNUM AS big, INTERVAL '1 month 2 days 3 seconds' AS i, "
        "18446744073709551615::UBIGINT AS ub, '\\xFF'::BLOB AS b, [1, 2]::INT[2] AS fixed, "
        "{'BIT': '01'::BIT, 'a b': [uuid()]} AS s, MAP {1::HUGEINT: 'x'} AS m, NULL AS nothing, "
        "union_value(n := 2)::UNION(n INT, t TEXT) AS un, {'k': 1}::VARIANT AS v, "
        "'POINT (1 2)'::GEOMETRY AS g");
    RUN("INSERT INTO source (u) VALUES (NULL)");
    int64_t rows = 0;
    assert_ok(copy_query("FROM source", &rows));
    assert_int_equal(rows, 2);
    assert_string_equal(cells("FROM \"co\"\"py\""), cells("FROM source"));
    assert_string_equal(cells("DESCRIBE \"co\"\"py\""), cells("DESCRIBE source"));
    assert_string_equal(cells("SELECT count(*) FROM duckdb_tables()"), "2");
}

static void a_hugeint_beyond_38_digits_is_refused(UNUSED_STATE) {
    assert_int_equal(copy_query("SELECT 170141183460469231731687303715884105727::HUGEINT", NULL),
                     IL_EENGINE);
    assert_contains(err.message, "170141183460469231731687303715884105727");
}

static void a_stream_that_fails_midway_leaves_no_table(UNUSED_STATE) {
    assert_int_equal(
        copy_query("SELECT if(range = 900000, error('midway'), range) FROM range(900001)", NULL),
        IL_EENGINE);
    assert_string_equal(err.message, "midway");
    assert_string_equal(cells("SELECT count(*) FROM duckdb_tables()"), "0");
}

static void an_empty_stream_makes_a_typed_table(UNUSED_STATE) {
    assert_ok(copy_query("SELECT uuid() AS u, 1 AS n LIMIT 0", NULL));
    assert_string_equal(cells("SELECT column_type FROM (DESCRIBE \"co\"\"py\")"), "UUID|INTEGER");
}

static void columns_of_one_name_are_refused(UNUSED_STATE) {
    assert_int_equal(copy_query("SELECT 1 AS a, 2 AS \"A\"", NULL), IL_EDATA);
    assert_string_equal(err.message, "two columns are named \"A\"");
}

static void the_schema_is_known_before_the_query_runs(UNUSED_STATE) {
    struct ArrowArrayStream stream;
    il_read(engines, &engine, NULL, SQL("SELECT error(range::TEXT)::UUID AS u FROM range(1)"),
            &stream);
    close_warehouse();
    struct ArrowSchema schema;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_string_equal(schema.children[0]->format, "u");
    assert_string_equal(il_field_metadata(arena, schema.children[0], IL_TYPE_KEY), "UUID");
    schema.release(&schema);
    struct ArrowArray batch;
    assert_int_not_equal(stream.get_next(&stream, &batch), 0);
    assert_string_equal(stream.get_last_error(&stream), "0");
    stream.release(&stream);
}

static int (*true_schema)(struct ArrowArrayStream *, struct ArrowSchema *);

static int schema_with_stale_metadata(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    int code = true_schema(stream, schema);
    const char *pairs[] = {IL_TYPE_KEY, "UUID", IL_DIALECT_KEY, "duckdb", IL_SHAPE_KEY, "u"};
    il_field_set_metadata(schema->children[0], (il_strings){pairs, IL_COUNT(pairs)});
    return code;
}

static void a_type_is_not_restored_once_the_arrow_type_has_changed(UNUSED_STATE) {
    struct ArrowArrayStream stream;
    il_read(engines, &engine, NULL, SQL("SELECT 36 AS length"), &stream);
    true_schema = stream.get_schema;
    stream.get_schema = schema_with_stale_metadata;
    assert_ok(il_load(connection, &copy, &stream, NULL, &err));
    assert_string_equal(cells("SELECT typeof(length) FROM \"co\"\"py\""), "INTEGER");
}

static void rows_move_from_a_private_memory_into_a_scratch_table(UNUSED_STATE) {
    il_connection *memory = NULL;
    assert_ok(il_connect_memory(NULL, NULL, &memory, &err));
    assert_ok(il_begin(memory, &err));
    assert_ok(il_executef(memory, &err, "CREATE TABLE t AS FROM range(5000)"));
    struct ArrowArrayStream stream;
    il_read_on(memory, SQL("FROM t"), &stream);
    il_table scratch = il_scratch_table(connection, arena);
    assert_ok(il_load(connection, &scratch, &stream, NULL, &err));
    il_disconnect(memory);
    assert_string_equal(cells(SQL("SELECT sum(range) FROM %T", &scratch)->buf.text), "12497500");
}

static void forget(struct ArrowArray *array) { array->release = NULL; }

/* The unscaled value, or -1 if it is refused. */
static int64_t as_decimal(const char *text, int precision, int scale) {
    const int32_t offsets[] = {0, (int32_t)strlen(text)};
    const void *buffers[] = {NULL, offsets, text};
    struct ArrowArray array = {.length = 1, .n_buffers = 3, .buffers = buffers, .release = forget};
    il_column_export export = {.column.name = "n", .precision = precision, .scale = scale};
    int64_t value = il_decimals_from_text(&array, &export, &err) == IL_OK
                        ? (int64_t)*(const __int128 *)array.buffers[1]
                        : -1;
    array.release(&array);
    return value;
}

static void text_becomes_a_decimal_exactly_or_not_at_all(UNUSED_STATE) {
    assert_int_equal(as_decimal("-12.5", 5, 3), -12500);
    assert_int_equal(as_decimal("0.0500", 2, 2), 5);
    assert_int_equal(as_decimal("120", 5, 2), 12000);
    assert_int_equal(as_decimal("0", 1, 0), 0);
    assert_int_equal(as_decimal("0.051", 5, 2), -1);
    assert_int_equal(as_decimal("1200", 5, 2), -1);
    assert_int_equal(as_decimal("nan", 5, 2), -1);
    assert_string_equal(err.message, "column \"n\" holds nan, which does not fit DECIMAL(5,2)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(every_type_survives_a_round_trip),
        ENGINE_TEST(a_hugeint_beyond_38_digits_is_refused),
        ENGINE_TEST(a_stream_that_fails_midway_leaves_no_table),
        ENGINE_TEST(an_empty_stream_makes_a_typed_table),
        ENGINE_TEST(columns_of_one_name_are_refused),
        ENGINE_TEST(the_schema_is_known_before_the_query_runs),
        ENGINE_TEST(a_type_is_not_restored_once_the_arrow_type_has_changed),
        ENGINE_TEST(rows_move_from_a_private_memory_into_a_scratch_table),
        ENGINE_TEST(text_becomes_a_decimal_exactly_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
