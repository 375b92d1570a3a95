#include "sql/function.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

#include "base/map.h"

static const struct {
    unsigned traits;
    const char *names;
} groups[] = {
    {IL_VOLATILE | IL_NO_BRACKETS,
     "current_catalog current_date current_role current_schema current_time current_timestamp "
     "current_user localtime localtimestamp session_user"},
    {IL_VOLATILE,
     "ago clock_timestamp curdate current_connection_id current_database current_localtime "
     "current_localtimestamp current_query current_query_id current_schemas current_setting "
     "current_timezone current_transaction_id currval gen_random_bytes gen_random_uuid "
     "get_current_time get_current_timestamp getenv getvariable input_file_name java_method "
     "lastval monotonically_increasing_id nextval now rand randn random random_normal randstr "
     "reflect reservoir_quantile setseed setval shuffle spark_partition_id statement_timestamp "
     "timeofday today transaction_timestamp txid_current uniform uuid uuid_generate_v1 "
     "uuid_generate_v4 uuidv4 uuidv7 version"},
    {IL_READS_FILES,
     "glob parquet_file_metadata parquet_kv_metadata parquet_metadata parquet_scan parquet_schema "
     "read_avro read_blob read_csv read_csv_auto read_json read_json_auto read_json_objects "
     "read_json_objects_auto read_ndjson read_ndjson_auto read_ndjson_objects read_parquet "
     "read_text read_xlsx sniff_csv"},
    {IL_MAKES_ROWS,
     "explode explode_outer generate_series generate_subscripts inline inline_outer "
     "json_array_elements json_array_elements_text json_each json_each_text json_object_keys "
     "json_to_record json_to_recordset json_tree json_tuple jsonb_array_elements "
     "jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query "
     "jsonb_to_record jsonb_to_recordset posexplode posexplode_outer range regexp_matches "
     "regexp_split_to_table repeat repeat_row stack string_to_table unlist unnest"},
    {IL_NEEDS_ORDER,
     "any_value arbitrary array_agg collect_list collect_set first first_value group_concat "
     "json_agg json_group_array json_group_object jsonb_agg lag last last_value lead list listagg "
     "nth_value ntile row_number string_agg"},
    {IL_ANY_ORDER,
     "approx_count_distinct avg bit_and bit_or bit_xor bitstring_agg bool_and bool_or corr count "
     "count_if count_star countif covar_pop covar_samp cume_dist dense_rank entropy every favg "
     "fsum geomean geometric_mean kahan_sum kurtosis kurtosis_pop mad max mean median min "
     "percent_rank percentile percentile_cont percentile_disc product quantile quantile_cont "
     "quantile_disc rank rank_dense regr_avgx regr_avgy regr_count regr_intercept regr_r2 "
     "regr_slope regr_sxx regr_sxy regr_syy sem skewness stddev stddev_pop stddev_samp sum "
     "var_pop var_samp variance wavg weighted_avg"},
    {IL_AGGREGATE,
     "any_value approx_count_distinct approx_percentile approx_quantile approx_top_k arbitrary "
     "arg_max arg_max_null arg_min arg_min_null argmax argmin array_agg avg bit_and bit_or "
     "bit_xor bitstring_agg bool_and bool_or collect_list collect_set corr count count_if "
     "count_star countif covar_pop covar_samp entropy every favg first fsum geomean "
     "geometric_mean group_concat histogram json_agg json_group_array json_group_object "
     "json_object_agg jsonb_agg jsonb_object_agg kahan_sum kurtosis kurtosis_pop last list "
     "listagg mad max max_by mean median min min_by mode percentile percentile_approx "
     "percentile_cont percentile_disc product quantile quantile_cont quantile_disc regr_avgx "
     "regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy "
     "reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum var_pop "
     "var_samp variance wavg weighted_avg"},
    {IL_SCALAR,
     "abs acos acosh add add_months age aggregate apply array array_aggr array_aggregate "
     "array_append array_apply array_cat array_concat array_contains array_cosine_distance "
     "array_cosine_similarity array_cross_product array_distance array_distinct array_dot_product "
     "array_extract array_filter array_grade_up array_has array_has_all array_has_any "
     "array_indexof array_inner_product array_intersect array_length array_negative_dot_product "
     "array_negative_inner_product array_pop_back array_pop_front array_position array_prepend "
     "array_push_back array_push_front array_reduce array_resize array_reverse array_reverse_sort "
     "array_select array_slice array_sort array_to_json array_to_string array_transform "
     "array_unique array_value array_where array_zip ascii asin asinh atan atan2 atanh bar base64 "
     "bin binom bit_count bit_length bit_position bitstring btrim can_cast_implicitly cardinality "
     "cast cast_to_type cbrt ceil ceiling century char char_length character_length chr coalesce "
     "concat concat_ws contains cos cosh cot damerau_levenshtein date date_add date_bin date_diff "
     "date_format date_part date_sub date_trunc dateadd datediff datepart datesub datetrunc day "
     "dayname dayofmonth dayofweek dayofyear days_in_month decade decode degrees divide editdist3 "
     "element_at encode ends_with enum_code enum_first enum_last enum_range enum_range_boundary "
     "epoch epoch_ms epoch_ns epoch_us equi_width_bins era even exists exp extract factorial fdiv "
     "filter flatten floor fmod format format_bytes from_base64 from_binary from_hex from_json "
     "from_json_strict from_unixtime from_utc_timestamp gamma gcd generate_series get_bit "
     "get_json_object get_type grade_up greatest greatest_common_divisor grouping grouping_id "
     "hamming hash hex hour if ifnull initcap instr isfinite isinf isnan isnull isodow isoyear "
     "jaccard jaro_similarity jaro_winkler_similarity json json_array json_array_length "
     "json_build_array json_build_object json_contains json_deep_merge json_exists json_extract "
     "json_extract_path json_extract_path_text json_extract_string json_insert json_keys "
     "json_merge_patch json_merge_patch_diff json_normalize json_object json_pretty json_quote "
     "json_remove json_replace json_set json_strip_nulls json_structure json_transform "
     "json_transform_strict json_type json_valid json_value jsonb_build_array jsonb_build_object "
     "jsonb_extract_path_text jsonb_set jsonb_typeof julian last_day lcase lcm least "
     "least_common_multiple left left_grapheme len length length_grapheme levenshtein lgamma "
     "list_aggr list_aggregate list_any_value list_append list_apply list_approx_count_distinct "
     "list_avg list_bit_and list_bit_or list_bit_xor list_bool_and list_bool_or list_cat "
     "list_concat list_contains list_cosine_distance list_cosine_similarity list_count "
     "list_distance list_distinct list_dot_product list_element list_entropy list_extract "
     "list_filter list_first list_grade_up list_has list_has_all list_has_any list_histogram "
     "list_indexof list_inner_product list_intersect list_kurtosis list_kurtosis_pop list_last "
     "list_mad list_max list_median list_min list_mode list_negative_dot_product "
     "list_negative_inner_product list_pack list_position list_prepend list_product list_reduce "
     "list_resize list_reverse list_reverse_sort list_select list_sem list_skewness list_slice "
     "list_sort list_stddev_pop list_stddev_samp list_string_agg list_sum list_transform "
     "list_unique list_value list_var_pop list_var_samp list_where list_zip ln locate log log10 "
     "log2 lower lpad ltrim make_date make_interval make_time make_timestamp make_timestamp_ms "
     "make_timestamp_ns make_timestamptz make_type map_concat map_contains map_contains_entry "
     "map_contains_value map_entries map_extract map_extract_value map_from_entries map_keys "
     "map_values md5 md5_number md5_number_lower md5_number_upper microsecond millennium "
     "millisecond minute mismatches mod month monthname months_between multiply named_struct "
     "nanosecond nextafter nfc_normalize normalized_interval nullif nvl nvl2 octet_length ord "
     "overlay parse_dirname parse_dirpath parse_filename parse_formatted_bytes parse_path "
     "path_join pi position pow power prefix printf quarter radians range reduce regexp_escape "
     "regexp_extract regexp_extract_all regexp_full_match regexp_matches regexp_replace "
     "regexp_split_to_array repeat replace replace_type reverse right right_grapheme round "
     "round_even roundbankers row row_to_json rpad rtrim second set_bit sha1 sha2 sha256 sign "
     "signbit sin sinh size split split_part sqrt starts_with str_split str_split_regex strftime "
     "string_split string_split_regex string_to_array strip_accents strlen strpos strptime struct "
     "struct_concat struct_contains struct_extract struct_extract_at struct_has struct_indexof "
     "struct_insert struct_keys struct_pack struct_position struct_update struct_values substr "
     "substring substring_grapheme subtract suffix switch tan tanh time_bucket timezone "
     "timezone_hour timezone_minute to_base to_base64 to_binary to_centuries to_char to_date "
     "to_days to_decades to_hex to_hours to_json to_jsonb to_microseconds to_millennia "
     "to_milliseconds to_minutes to_months to_number to_quarters to_seconds to_timestamp "
     "to_utc_timestamp to_weeks to_years translate trim trunc try try_cast try_divide "
     "try_strptime typeof ucase unbin unhex unicode union_extract union_tag union_value "
     "unix_timestamp upper url_decode url_encode uuid_extract_timestamp uuid_extract_version week "
     "weekday weekofyear width_bucket xor year yearweek"},
};

static il_map by_name;

static void index_groups(void) {
    il_arena *arena = il_arena_new();
    by_name = il_map_new(arena);
    for (size_t i = 0; i < IL_COUNT(groups); i++) {
        const il_strings names = il_split(arena, groups[i].names, " ");
        for (size_t j = 0; j < names.count; j++) {
            assert(!(groups[i].traits & IL_NO_BRACKETS) ||
                   strlen(names.items[j]) >= IL_SHORTEST_WITHOUT_BRACKETS);
            unsigned *traits = il_map_get(&by_name, names.items[j]);
            if (!traits) traits = IL_NEW(arena, unsigned);
            *traits |= groups[i].traits;
            il_map_put(&by_name, names.items[j], traits);
        }
    }
}

unsigned il_function_traits(const il_tree *tree, uint32_t index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const il_lexeme *token = &tree->tokens[index];
    const size_t quote = token->kind == IL_TOKEN_QUOTED;
    const size_t length = token->end - token->start - (2 * quote);
    char name[64];
    if (length >= sizeof name) return 0;
    pthread_once(&once, index_groups);
    memcpy(name, tree->text->buf.text + token->start + quote, length);
    name[length] = '\0';
    const il_dialect *dialect = tree->text->dialect;
    for (size_t i = 0; i < IL_COUNT(dialect->functions) && dialect->functions[i].names; i++)
        if (il_is_one_of(name, dialect->functions[i].names)) return dialect->functions[i].traits;
    const unsigned *traits = il_map_get(&by_name, name);
    return traits ? *traits : 0;
}
