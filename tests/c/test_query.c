#include "sql/query.h"
#include "testing.h"

static il_status parse_in(const il_dialect *dialect, const char *text, il_query **query) {
    const il_location start = {.file = "q.sql"};
    return il_query_parse(arena, il_sql_from_source(arena, dialect, text, strlen(text), start),
                          query, &err);
}

static il_query *parse(const il_dialect *dialect, const char *text) {
    il_query *query = NULL;
    assert_ok(parse_in(dialect, text, &query));
    return query;
}

static const char *references(const il_dialect *dialect, const char *text) {
    const il_query *query = parse(dialect, text);
    il_strings names = {0};
    for (size_t i = 0; i < query->references.count; i++)
        IL_PUSH(arena, names, il_table_label(arena, &query->references.items[i].table));
    return il_join(arena, names, " ");
}

static void each_dialect_hides_tables_in_its_own_strings_and_comments(UNUSED_STATE) {
    static const struct {
        const il_dialect *dialect;
        const char *text, *expected;
    } cases[] = {
        {&il_duckdb, "select 'from a\\', e'\\' from b', $x$ $$ from c $x$ from d", "d"},
        {&il_duckdb, "select /* /* from a */ from b */ 1 -- from c\r from d", "d"},
        {&il_duckdb, "select 1+--from a\n2*/*from b*/3 from \"c \"\"d\".e", "c \"d.e"},
        {&il_duckdb,
         "select\xc2\xa0x\xc2\xa0"
         "from\xe3\x80\x80"
         "a",
         "a"},
        {&il_postgres, "select a$b$ from a, x$b$", "a x$b$"},
        {&il_postgres, "select e'a'\n'\\' from a' from b", "b"},
        {&il_spark, "select 'a\\' from a', \"from b\", r'\\' from `c``d`", "c`d"},
        {&il_trino, "select '\\' /* /* from a */ from b", "b"},
        {&il_snowflake, "select 'a\\' from a', $$ from b $$ // from c\n from d /* /* */, e", "d e"},
        {&il_snowflake, "select n'\\' from a' from b", "b"},
        {&il_spark, "select 1 -- one \\\n from a\n from b", "b"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++)
        assert_string_equal(references(cases[i].dialect, cases[i].text), cases[i].expected);
}

static void references_are_found_in_each_dialects_syntax(UNUSED_STATE) {
    static const struct {
        const il_dialect *dialect;
        const char *text, *expected;
    } cases[] = {
        {&il_duckdb, "select extract(year from a), b is not distinct from c, trim(from d) from e",
         "e"},
        {&il_duckdb, "select overlay(a placing b from c for d), e.from from f, g(h), 'i.csv'", "f"},
        {&il_duckdb, "from a at (version => 1) join b x at (version => (from c)) on true, d",
         "a b c d"},
        {&il_duckdb, "select 1, from a join b join c on true on true, x.y.z", "a b c x.y.z"},
        {&il_duckdb, "from a using sample 10% (system, 1), b", "a b"},
        {&il_duckdb, "with recursive r using key (k) as (from a union from recurring.r) from r",
         "a"},
        {&il_duckdb, "with a as (from b), b as (from a) from b, main.b", "b main.b"},
        {&il_duckdb, "(with a as (select 1) from a) union from a", "a"},
        {&il_duckdb, "from a join b approx nearest 2 by distance f(x), c join d on true",
         "a b c d"},
        {&il_postgres, "with \"A\" as (table b) select from A, \"A\", only c, d * semi", "b A c d"},
        {&il_postgres, "select * from rows from (f(), g((table a))) x, b for update of b", "a b"},
        {&il_postgres,
         "with recursive r as (table a union table r) search depth first by x, y set z "
         "cycle x, y set c using p, s as (table r) table s",
         "a"},
        {&il_spark,
         "select offset, window.start from a lateral view explode(x) e as b, c left anti join d",
         "a d"},
        {&il_spark, "select * from a version as of 1 x, b tablesample (1 rows) y minus table c",
         "a b c"},
        {&il_spark, "from a |> where x in (table b) |> join c using (x) |> select x", "a b c"},
        {&il_trino,
         "select * from a for version as of 1 x, b tablesample bernoulli (5), c cross join "
         "unnest(l) with ordinality as u(v, n)",
         "a b c"},
        {&il_trino,
         "select * from a match_recognize (measures 1 as n pattern (p) define p as true) join b on "
         "true",
         "a b"},
        {&il_snowflake,
         "select v:a.b::int, offset from a at (offset => -60) x, b sample (5), lateral "
         "flatten(input => v) f minus select top 1 * from c",
         "a b c"},
        {&il_snowflake, "with \"T\" as (select 1), \"u\" as (select 1) select * from t, u", "u"},
        {&il_snowflake,
         "select * from a asof join b match_condition (a.t >= b.t) on a.k = b.k join c using (k)",
         "a b c"},
        {&il_snowflake, "select * from a start with p is null connect by p = prior id", "a"},
        {&il_spark, "select * from values (1), (2) as t(x), a cluster by x, y", "a"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++)
        assert_string_equal(references(cases[i].dialect, cases[i].text), cases[i].expected);
}

static void literal_paths_are_inputs(UNUSED_STATE) {
    const il_query *query = parse(
        &il_duckdb, "from 'a.csv', \"d/b.parquet\", read_csv(['c*.csv', 'a.csv'], header = true), "
                    "range(3), READ_JSON($$it's.json$$) where age(x, y) > 0 and 'now' = now");
    assert_string_equal(il_join(arena, query->files, " "), "a.csv d/b.parquet c*.csv it's.json");
    assert_false(query->unobservable);
}

static void what_cannot_be_watched_is_unobservable(UNUSED_STATE) {
    static const char *const texts[] = {
        "select NOW()",          "select current_date",     "from a order by random()",
        "select age(x)",         "from a using sample 5",   "from a tablesample 5%",
        "from 's3://b/k.csv'",   "from read_csv('a' || x)", "from read_csv(['a', f()])",
        "from query_table('a')", "from read_csv()",         "show tables",
    };
    for (size_t i = 0; i < IL_COUNT(texts); i++)
        assert_true(parse(&il_duckdb, texts[i])->unobservable);
    assert_true(parse(&il_postgres, "select 'today'::date")->unobservable);
}

static bool same_digest(const il_dialect *dialect, const char *left, const char *right) {
    return il_equal(parse(dialect, left)->token_digest, parse(dialect, right)->token_digest);
}

static void keyword_case_and_layout_leave_the_digest_alone(UNUSED_STATE) {
    static const char *const texts[] = {
        "SELECT DISTINCT ON (a) COUNT(*), CAST(a AS DATE) AS d, b::DOUBLE PRECISION e FROM t",
        "SELECT SUM(a) FILTER (WHERE a IS NOT NULL) OVER (PARTITION BY b ORDER BY c DESC NULLS "
        "LAST "
        "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE NO OTHERS), CAST(a AS INT) FROM "
        "t",
        "SELECT MAX(a) OVER (w RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND 2 FOLLOWING) FROM t "
        "WINDOW w AS (ORDER BY a) QUALIFY TRUE ORDER BY ALL LIMIT 1 OFFSET 2",
        "WITH RECURSIVE r AS NOT MATERIALIZED (VALUES (1E3)) FROM r NATURAL LEFT OUTER JOIN s "
        "UNION ALL BY NAME SELECT * EXCLUDE (a) REPLACE (1 AS b) FROM t GROUP BY ALL HAVING FALSE",
        "SELECT CASE WHEN a NOT LIKE 'x' ESCAPE '!' OR a NOT IN (1) THEN NULL ELSE 1 END, "
        "EXTRACT(DOW FROM a AT TIME ZONE 'u') AS d, CURRENT_DATE AS e, DATE '2020-01-01' AS f FROM "
        "t",
        "SELECT a::TIMESTAMP WITH TIME ZONE, [x FOR x IN l IF x], FIRST(a IGNORE NULLS) FROM t "
        "GROUP BY GROUPING SETS (ROLLUP (a)) FETCH FIRST 1 ROWS ONLY",
        "PIVOT t ON a IN ('x') USING SUM(b) GROUP BY c",
        "FROM t UNPIVOT INCLUDE NULLS (v FOR k IN (a, b)) USING SAMPLE 10 PERCENT",
    };
    for (size_t i = 0; i < IL_COUNT(texts); i++)
        if (!same_digest(&il_duckdb, texts[i], il_lower(arena, texts[i]))) fail_msg("%s", texts[i]);
    assert_true(
        same_digest(&il_duckdb, "select a<-1,b from t", "/**/select a < -1 ,\r\nb--\nfrom t;;"));
    assert_true(same_digest(&il_postgres, "select A as B from T", "select a as b from t"));
}

static void case_that_shows_in_a_name_or_value_changes_the_digest(UNUSED_STATE) {
    static const char *const texts[] = {
        "select 1 as Year",
        "select 1 First",
        "select 1 Filter, 2",
        "select Value: 1",
        "select {Key: 1} as s",
        "select struct_pack(Name := 1) as s",
        "select max(Day) from t",
        "select 'A'",
        "from (select 1) t(Rows)",
        "select x::Date",
        "select CURRENT_date",
        "select x::struct(Time int) as s",
        "select extract(Dow from x)",
        "select * rename (a as Last) from t",
        "with t(Zone) as (select 1) from t",
        "unpivot t on a into name Name value v",
        "from t unpivot (Value for k in (a))",
        "from t pivot (sum(a) as First for k in (1))",
        "from t pivot (sum(a) First for k in (1))",
        "from t pivot (sum(a) for k in (1 Last))",
    };
    for (size_t i = 0; i < IL_COUNT(texts); i++)
        if (same_digest(&il_duckdb, texts[i], il_lower(arena, texts[i]))) fail_msg("%s", texts[i]);
    assert_false(same_digest(&il_duckdb, "select 'a' 'b'", "select 'a'\n'b'"));
    assert_false(same_digest(&il_snowflake, "select j:Key as k", "select j:key as k"));
    assert_false(same_digest(&il_snowflake, "select j:a[0].Key as k", "select j:a[0].key as k"));
    assert_true(same_digest(&il_snowflake, "SELECT J:a AS K FROM T", "select j:a as k from t"));
    assert_false(same_digest(&il_spark, "select j:Key as k", "select j:key as k"));
    assert_false(
        same_digest(&il_spark, "select x::struct<A: int> s", "select x::struct<a: int> s"));
}

/* SHA-256 of " select sum ( A ) as B from t": stored fingerprints depend on it. */
static void the_digest_is_the_same_in_every_release(UNUSED_STATE) {
    assert_string_equal(parse(&il_duckdb, "SELECT SUM(A) AS B FROM t")->token_digest,
                        "fb996758bf674aec");
}

static void what_is_not_one_query_is_refused_at_its_place(UNUSED_STATE) {
    static const struct {
        const char *text, *message;
        int line;
    } cases[] = {
        {"-- nothing\n;", "no query", 1},
        {"select 1;\nselect 2", "second statement", 2},
        {"\ncreate table t as select 1", "found \"create\"", 2},
        {"with t as (select 1)\ndelete from t", "found \"delete\"", 2},
        {"with t as (\ninsert into u values (1)) from t", "found \"insert\"", 2},
        {"select\n'a", "string is never closed", 2},
        {"select\n\"a", "quoted name is never closed", 2},
        {"select 1;\n/* /* */", "comment is never closed", 2},
        {"select\n(1;", "\"(\" is never closed", 2},
        {"select (1\n]", "does not match the \"(\" on line 1", 2},
        {"select 1\n)", "closes nothing", 2},
        {"select * from\n{{ ref('a') }}", "Jinja", 2},
        {"{{ config() }} select 1", "Jinja", 1},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++) {
        il_query *query = NULL;
        assert_int_equal(parse_in(&il_duckdb, cases[i].text, &query), IL_EDEFINITION);
        assert_contains(err.message, cases[i].message);
        assert_int_equal(err.location.line, cases[i].line);
    }
}

static const char *nested(const char *before, const char *core, const char *after, int levels) {
    il_buf text = il_buf_new(arena);
    for (int i = 0; i < levels; i++) il_buf_puts(&text, before);
    il_buf_puts(&text, core);
    for (int i = 0; i < levels; i++) il_buf_puts(&text, after);
    return text.text;
}

static void nesting_is_followed_to_the_limit_and_refused_past_it(UNUSED_STATE) {
    static const char *const shapes[][2] = {
        {"select * from (", ")"},           {"select (", ")"}, {"with c as (", ") from c"},
        {"select * replace ((", ") as x)"}, {"describe ", ""},
    };
    for (size_t i = 0; i < IL_COUNT(shapes); i++) {
        const int levels = IL_MAX_SQL_DEPTH / (strstr(shapes[i][0], "((") ? 2 : 1);
        assert_string_equal(
            references(&il_duckdb, nested(shapes[i][0], "from a", shapes[i][1], levels)), "a");
        il_query *query = NULL;
        assert_int_equal(
            parse_in(&il_duckdb, nested(shapes[i][0], "from a", shapes[i][1], levels + 1), &query),
            IL_EDEFINITION);
        assert_contains(err.message, "1,000 levels");
    }
}

static const char *rewrite(const il_dialect *dialect, const char *text, const il_cte *cte) {
    const il_query *query = parse(dialect, text);
    il_table *tables = IL_NEW_ARRAY(arena, il_table, query->references.count);
    tables[0] = (il_table){.name = "new"};
    il_sql *out = il_sql_new(arena, dialect);
    il_query_rewrite(out, query, NULL, tables, cte, cte ? 1 : 0);
    return out->buf.text;
}

static void an_alias_goes_where_each_dialect_wants_it(UNUSED_STATE) {
    assert_string_equal(
        rewrite(&il_postgres, "select Raw.Orders.id from only Raw.Orders; --", NULL),
        "select \"orders\".id from only \"new\" AS \"orders\"");
    assert_string_equal(rewrite(&il_trino, "select a.x from a tablesample system (1)", NULL),
                        "select a.x from \"new\" AS \"a\" tablesample system (1)");
    assert_string_equal(
        rewrite(&il_snowflake, "select a.x from a at (offset => -1) sample (1)", NULL),
        "select a.x from \"NEW\" at (offset => -1) AS \"A\" sample (1)");
    assert_string_equal(rewrite(&il_spark, "select a.x from a tablesample (1 rows), b", NULL),
                        "select a.x from `new` tablesample (1 rows) AS `a`, b");
}

static void postgres_keeps_an_inlined_model_outside_a_recursive_with(UNUSED_STATE) {
    const il_cte cte = {"new", il_sql_format(arena, &il_postgres, "table b")};
    assert_string_equal(rewrite(&il_postgres, "with recursive b as (table a) table b", &cte),
                        "WITH \"new\" AS (\ntable b\n)\nSELECT * FROM (with recursive b as (table "
                        "\"new\") table b) AS interlace__query");
}

static void order_matters_unless_every_part_ignores_it(UNUSED_STATE) {
    static const char *const needs[] = {
        "from a order by x limit 1",
        "from (from a offset 2)",
        "from a fetch first 1 row only",
        "select distinct on (x) y from a order by x, y",
        "select row_number() over (order by x) from a",
        "select sum(x) over w from a window w as (order by y rows unbounded preceding)",
        "select arg_max(x, y) from a",
        "select x.list() from a",
        "select mode(x) from a",
        "select array(select x from a)",
        "select a.rowid from a",
        "select my_macro(x) from a",
        "select nextval('s') from a",
        "select min(x collate nocase) from a",
        "from a using sample 1",
        "from a positional join b",
        "from a asof join b using (t)",
        "from query_table('a')",
        "pivot a on x",
    };
    static const char *const ignores[] = {
        "select distinct x, upper(y) as rows from a join b using (id) order by 1",
        "select x, count(*), sum(y) filter (where y in (1, 2)) from a group by rollup (x)",
        "select rank() over (order by x), sum(y) over (partition by z order by x) from a",
        "select cast(x as decimal(9, 2)) from a, unnest(a.l), read_csv('x.csv') union from b",
    };
    for (size_t i = 0; i < IL_COUNT(needs); i++)
        if (!il_query_needs_order(parse(&il_duckdb, needs[i]))) fail_msg("%s", needs[i]);
    for (size_t i = 0; i < IL_COUNT(ignores); i++)
        if (il_query_needs_order(parse(&il_duckdb, ignores[i]))) fail_msg("%s", ignores[i]);
}

static void only_the_outermost_order_by_orders_a_query(UNUSED_STATE) {
    assert_true(il_query_is_ordered(parse(&il_duckdb, "from a union from b order by 1")));
    assert_true(il_query_is_ordered(parse(&il_duckdb, "with c as (from a) (from c order by 1)")));
    assert_false(il_query_is_ordered(parse(&il_duckdb, "select list(x order by x) from a")));
    assert_false(il_query_is_ordered(parse(&il_duckdb, "(from a order by 1) union from b")));
}

static const char *carried(const il_dialect *dialect, const char *text) {
    il_sql *outer = il_sql_format(arena, dialect, "x");
    il_order_carry(outer, il_sql_format(arena, dialect, "%s", text),
                   (il_strings){(const char *[]){"A", "b"}, 2}, "c");
    return outer->buf.text;
}

static void an_order_is_carried_out_of_brackets_where_it_would_be_lost(UNUSED_STATE) {
    static const char *const cases[][2] = {
        {"select * from t order by \"b\" desc nulls last, a", "x ORDER BY c2 desc nulls last, c1"},
        {"select t.a, sum(n) \"b\" from t group by 1 order by SUM(n), t.a", "x ORDER BY c2, c1"},
        {"(select * from t union select * from u order by 2 limit 3)", "x ORDER BY c2"},
        {"select * from t order by all desc", "x ORDER BY c1 desc, c2 desc"},
        {"select * from t order by a, b", "x"},
        {"select * from (select * from t order by a)", "x"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++)
        assert_string_equal(carried(&il_snowflake, cases[i][0]), cases[i][1]);
    assert_string_equal(carried(&il_duckdb, "from t order by 1"), "x");
}

static void a_limit_stands_beside_the_order_that_it_depends_on(UNUSED_STATE) {
    static const char *const cases[][2] = {
        {"select a from t order by z", "\nLIMIT 5"},
        {"select a from t order by z limit 9", ""},
        {"select top 9 a from t order by z", ""},
        {"select a from t", ""},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++)
        assert_string_equal(
            il_order_limit(arena, il_sql_format(arena, &il_snowflake, "%s", cases[i][0]), 5)
                ->buf.text,
            il_format(arena, "%s%s", cases[i][0], cases[i][1]));
}

static void a_stage_is_known_by_its_place(UNUSED_STATE) {
    assert_true(parse(&il_snowflake, "select $1 from @files")->reads_stage);
    assert_true(parse(&il_snowflake, "select $1 from t, '\\x40files'")->reads_stage);
    assert_true(parse(&il_snowflake, "select $1 from t join ($$@files$$)")->unobservable);
    assert_false(parse(&il_snowflake, "select split_part(a, '@', 2) from t")->reads_stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_dialect_hides_tables_in_its_own_strings_and_comments),
        TEST(references_are_found_in_each_dialects_syntax),
        TEST(literal_paths_are_inputs),
        TEST(what_cannot_be_watched_is_unobservable),
        TEST(keyword_case_and_layout_leave_the_digest_alone),
        TEST(case_that_shows_in_a_name_or_value_changes_the_digest),
        TEST(the_digest_is_the_same_in_every_release),
        TEST(what_is_not_one_query_is_refused_at_its_place),
        TEST(nesting_is_followed_to_the_limit_and_refused_past_it),
        TEST(an_alias_goes_where_each_dialect_wants_it),
        TEST(postgres_keeps_an_inlined_model_outside_a_recursive_with),
        TEST(order_matters_unless_every_part_ignores_it),
        TEST(only_the_outermost_order_by_orders_a_query),
        TEST(an_order_is_carried_out_of_brackets_where_it_would_be_lost),
        TEST(a_limit_stands_beside_the_order_that_it_depends_on),
        TEST(a_stage_is_known_by_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
