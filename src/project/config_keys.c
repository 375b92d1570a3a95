#include "project/config_keys.h"

#include "project/model_keys.h"
#include "project/project.h"
#include "project/unattended.h"

#define CHOICE(name) {#name, IL_ENGINE_NUMBER_##name},
const il_choice il_engine_choices[] = {
    IL_ENGINE_TYPES(CHOICE) /* and then other spellings, and what is refused: */
    {"postgresql", IL_ENGINE_NUMBER_postgres},
    {"quack", -1, IL_KNOWN_ENGINES},
    {"motherduck", -1, IL_KNOWN_ENGINES},
    {"redshift", -1, IL_KNOWN_ENGINES},
    {"bigquery", -1, IL_KNOWN_ENGINES},
    {0},
};

/* As sqlglot names them. */
const il_choice il_dialect_names[] = {
    {"duckdb", 0},     {"postgres", 1}, {"postgresql", 1},  {"spark", 2},
    {"athena", 3},     {"bigquery", 4}, {"clickhouse", 5},  {"databricks", 6},
    {"doris", 7},      {"hive", 8},     {"materialize", 9}, {"mysql", 10},
    {"oracle", 11},    {"presto", 12},  {"redshift", 13},   {"risingwave", 14},
    {"snowflake", 15}, {"spark2", 16},  {"sqlite", 17},     {"starrocks", 18},
    {"teradata", 19},  {"trino", 20},   {"tsql", 21},       {0},
};

const il_choice il_var_types[] = {
    {"string", IL_VAR_STRING},
    {"str", IL_VAR_STRING},
    {"text", IL_VAR_STRING},
    {"varchar", IL_VAR_STRING},
    {"int", IL_VAR_INT},
    {"integer", IL_VAR_INT},
    {"bigint", IL_VAR_INT},
    {"float", IL_VAR_FLOAT},
    {"double", IL_VAR_FLOAT},
    {"bool", IL_VAR_BOOL},
    {"boolean", IL_VAR_BOOL},
    {"date", IL_VAR_DATE},
    {"timestamp", IL_VAR_TIMESTAMP},
    {0},
};

const il_choice il_field_types[] = {
    {"bigint", IL_FIELD_INTEGER},  {"int", IL_FIELD_INTEGER},
    {"integer", IL_FIELD_INTEGER}, {"double", IL_FIELD_DOUBLE},
    {"float", IL_FIELD_DOUBLE},    {"decimal", IL_FIELD_DOUBLE},
    {"string", IL_FIELD_STRING},   {"text", IL_FIELD_STRING},
    {"varchar", IL_FIELD_STRING},  {"boolean", IL_FIELD_BOOLEAN},
    {"bool", IL_FIELD_BOOLEAN},    {"timestamp", IL_FIELD_TIMESTAMP},
    {"json", IL_FIELD_JSON},       {0},
};

const il_choice il_drift_policies[] = {
    {"reject", IL_DRIFT_REJECT},
    {"evolve", IL_DRIFT_EVOLVE},
    {"quarantine", IL_DRIFT_QUARANTINE},
    {0},
};

static const il_key any_text = {.shape = IL_SHAPE_TEXT};
static const il_key any_scalar = {.shape = IL_SHAPE_SCALAR};
static const il_key secret = {.shape = IL_SHAPE_MAP, .each = &any_scalar};

/* What describes the default engine at the top of the file, and any other under `engines`. */
// clang-format off
#define ENGINE_KEYS \
    {"database", IL_SHAPE_TEXT, "a DuckDB file, or the address of another engine", \
     .if_absent = "a DuckDB file in `.interlace/`"}, \
    {"alias", IL_SHAPE_TEXT, "the catalog name of the warehouse", \
     .if_absent = "the file's name; `warehouse` for a DuckLake"}, \
    {"data_path", IL_SHAPE_TEXT, "where DuckLake keeps its data files"}, \
    {"metadata_schema", IL_SHAPE_TEXT, "the schema of DuckLake's catalog tables"}, \
    {"replica", IL_SHAPE_TEXT, "a copy of a DuckDB warehouse, for BI tools and notebooks"}, \
    {"secrets", IL_SHAPE_MAP, "DuckDB secrets, by name", .each = &secret}, \
    {"attach", IL_SHAPE_MAP, "databases to attach, as {alias: uri}", .each = &any_text}, \
    {"settings", IL_SHAPE_MAP, "engine settings, such as memory_limit", .each = &any_scalar}, \
    {"quack_token", IL_SHAPE_UNSUPPORTED, IL_KNOWN_ENGINES}
// clang-format on

static const il_key engine_keys[] = {
    {"type", IL_SHAPE_CHOICE, "the kind of engine", .choices = il_engine_choices,
     .if_absent = "from `database`, or else `duckdb`"},
    {"dialect", IL_SHAPE_CHOICE, "the dialect of this engine's models", .choices = il_dialect_names,
     .if_absent = "the engine's own"},
    ENGINE_KEYS,
    {0},
};
static const il_key engine = {.shape = IL_SHAPE_OBJECT, .keys = engine_keys};

static il_value *read_var_value(il_problems *problems, const il_value *value) {
    const il_key key = {.shape = value->kind == IL_LIST ? IL_SHAPE_SCALARS : IL_SHAPE_SCALAR};
    return il_validate(problems, &key, "value", value);
}

static const il_key var_keys[] = {
    {"type", IL_SHAPE_CHOICE, "the type of the literal", .choices = il_var_types,
     .if_absent = "that of the value"},
    {"value", IL_SHAPE_CUSTOM, "what var() stands for: one value, or a list", .required = true,
     .read = read_var_value, .takes = "value, or list of values"},
    {0},
};
static const il_key var = {
    .shape = IL_SHAPE_OBJECT, .keys = var_keys, .shorthand = "value", .takes_list = true};

static const il_choice connection_types[] = {{"http", 0}, {"postgres", 1}, {0}};
static const il_key connection_keys[] = {
    {"type", IL_SHAPE_CHOICE, "the kind of connection", .required = true,
     .choices = connection_types},
    {"base_url", IL_SHAPE_TEXT, "the address that an http connection's paths are relative to"},
    {"headers", IL_SHAPE_MAP, "headers for every request of an http connection", .each = &any_text},
    {"dsn", IL_SHAPE_TEXT, "the address of a postgres connection"},
    {0},
};
static const il_key connection = {.shape = IL_SHAPE_OBJECT, .keys = connection_keys};

static const il_key environment_keys[] = {
    {"vars", IL_SHAPE_MAP, "other values of variables, in this environment", .each = &var},
    {"attach", IL_SHAPE_MAP, "other databases to attach, in this environment", .each = &any_text},
    {"connections", IL_SHAPE_MAP, "other connections, in this environment", .each = &connection},
    {"expires", IL_SHAPE_DURATION, "how long after its last publication gc drops a sandbox",
     .if_absent = "never"},
    {0},
};
static const il_key environment = {.shape = IL_SHAPE_OBJECT, .keys = environment_keys};

static const il_key field_type = {"field type", IL_SHAPE_CHOICE, .choices = il_field_types};
static const il_key stream_keys[] = {
    {"schema", IL_SHAPE_MAP, "the fields, as {field: type}", .required = true, .each = &field_type},
    {"idempotency_key", IL_SHAPE_TEXT, "the field by which a repeated event is recognised"},
    {"retention", IL_SHAPE_DURATION, "how long flushed events stay in the log",
     .if_absent = "for ever"},
    {"on_schema_drift", IL_SHAPE_CHOICE, "what happens to an event that does not fit the schema",
     .choices = il_drift_policies, .if_absent = "`reject`"},
    {0},
};
const il_key il_stream_entry = {.shape = IL_SHAPE_OBJECT, .keys = stream_keys};

const il_choice il_source_formats[] = {{"parquet", 0}, {"csv", 1},     {"json", 2},
                                       {"delta", 3},   {"iceberg", 4}, {0}};

static const il_key csv_keys[] = {IL_CSV_KEYS, {0}};

static const il_key source_keys[] = {
    {"description", IL_SHAPE_SCALAR, "what it holds"},
    {"owner", IL_SHAPE_SCALAR, "who looks after it"},
    {"tags", IL_SHAPE_TEXTS, "labels for selectors"},
    {"engine", IL_SHAPE_TEXT, "the engine that has the table, or reads the files",
     .if_absent = "the default engine"},
    {"columns", IL_SHAPE_CUSTOM, "columns that it must have, with descriptions and checks",
     .read = il_read_columns, .takes = "[as for a model](#columnsname)"},
    {"checks", IL_SHAPE_CUSTOM, "what the rows must satisfy before they are read",
     .read = il_read_checks, .takes = "list of [checks](#each-of-checks)"},
    {"changed_by", IL_SHAPE_TEXT,
     "a column whose greatest value, or the row count, moves with every change"},
    {"path", IL_SHAPE_TEXT, "a file or a glob, for a source that is no table"},
    {"format", IL_SHAPE_CHOICE, "how the files are read", .choices = il_source_formats,
     .if_absent = "from the path's ending"},
    {"csv", IL_SHAPE_OBJECT, "how CSV files spell their values", .keys = csv_keys},
    {"watch", IL_SHAPE_FLAG, "has no effect: local files always count as inputs"},
    {"connection", IL_SHAPE_UNSUPPORTED,
     "give the engine a secret for that address, under \"secrets\""},
    {"loaded_at_field", IL_SHAPE_FOREIGN, "changed_by"},
    {"tests", IL_SHAPE_FOREIGN, "checks"},
    {0},
};
static const il_key source = {.shape = IL_SHAPE_OBJECT, .keys = source_keys};

static const il_key config_keys[] = {
    {"name", IL_SHAPE_TEXT, "the project's name", .if_absent = "the folder's name"},
    ENGINE_KEYS,
    {"engines", IL_SHAPE_MAP, "further engines, by name", .each = &engine},
    {"default_engine", IL_SHAPE_TEXT, "the engine of models that name none",
     .if_absent = "`default`"},
    {"default_dialect", IL_SHAPE_CHOICE, "the dialect of the default engine's models",
     .choices = il_dialect_names, .if_absent = "the engine's own"},
    {"external", IL_SHAPE_TEXTS, "schemas whose tables are never taken for models"},
    {"model_paths", IL_SHAPE_TEXTS, "the folders that hold models", .if_absent = "`[models]`"},
    {"macro_paths", IL_SHAPE_TEXTS, "the folders that hold macros", .if_absent = "`[macros]`"},
    {"vars", IL_SHAPE_MAP, "values for var('name')", .each = &var},
    {"streams", IL_SHAPE_MAP, "event streams, by name", .each = &il_stream_entry},
    {"connections", IL_SHAPE_MAP, "sources for Python models, by name", .each = &connection},
    {"environments", IL_SHAPE_MAP, "settings for environments, by name or glob",
     .each = &environment},
    {"parallelism", IL_SHAPE_COUNT, "models built at once", .least = 1, .most = IL_MAX_PARALLELISM,
     .if_absent = "`4`"},
    {"state_path", IL_SHAPE_TEXT, "the SQLite file that holds state",
     .if_absent = "`.interlace/state.db`"},
    {"stream_path", IL_SHAPE_TEXT, "the SQLite file that holds the stream log",
     .if_absent = "`.interlace/streams.db`"},
    {"state_url", IL_SHAPE_TEXT,
     "a postgresql:// address that holds the state instead, for a team"},
    {"infer_python_dependencies", IL_SHAPE_FLAG, "a parameter named after a model is a dependency"},
    {"track_python_helpers", IL_SHAPE_FLAG, "helper code and captured values count as changes"},
    {"defaults", IL_SHAPE_MAP, "a model's keys, for all models under a folder",
     .each = &il_model_header},
    {"sources", IL_SHAPE_MAP, "tables and files that Interlace does not build, by name",
     .each = &source},
    {"inputs", IL_SHAPE_MAP, "another name for sources", .each = &source},
    {"keep_going", IL_SHAPE_FLAG, "each run publishes the models that no failure reaches"},
    {"notify", IL_SHAPE_CUSTOM, "who is told of failures, warnings and stale data",
     .read = il_read_receivers, .takes = "list of [receivers](#each-of-notify)"},
    {"cdc", IL_SHAPE_MAP, "Postgres slots that the daemon copies into streams, by name",
     .each = &il_capture},
    {"stream_url", IL_SHAPE_UNSUPPORTED, "the stream log is the SQLite file at stream_path"},
    {"event_log_path", IL_SHAPE_UNSUPPORTED, "read events from the daemon's /events route"},
    {0},
};
const il_key il_config_file = {.shape = IL_SHAPE_OBJECT, .keys = config_keys};
