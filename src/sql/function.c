#include "sql/function.h"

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
};

static il_map by_name;

static void index_groups(void) {
    il_arena *arena = il_arena_new();
    by_name = il_map_new(arena);
    for (size_t i = 0; i < IL_COUNT(groups); i++) {
        const il_strings names = il_split(arena, groups[i].names, " ");
        for (size_t j = 0; j < names.count; j++)
            il_map_put(&by_name, names.items[j], &groups[i].traits);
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
    const unsigned *traits = il_map_get(&by_name, name);
    return traits ? *traits : 0;
}
