#include "project/model_keys.h"

#include <string.h>

#include "base/map.h"
#include "project/config_keys.h"
#include "project/model.h"
#include "project/schedule.h"
#include "project/table_keys.h"

#define OTHER_STRATEGIES(name) "use materialise: virtual with strategy: " name

const il_choice il_materialisations[] = {
    {"virtual", IL_MATERIALISE_VIRTUAL},
    {"view", IL_MATERIALISE_VIEW},
    {"ephemeral", IL_MATERIALISE_EPHEMERAL},
    {"table", IL_MATERIALISE_TABLE},
    {"file", IL_MATERIALISE_FILE},
    {"incremental", -1, OTHER_STRATEGIES("merge or incremental_by_time")},
    {"snapshot", -1, OTHER_STRATEGIES("scd")},
    {0},
};

const il_choice il_strategies[] = {
    {"replace", IL_REPLACE},
    {"full", IL_REPLACE},
    {"append", IL_APPEND},
    {"merge", IL_MERGE},
    {"hash_merge", IL_HASH_MERGE},
    {"full_merge", IL_FULL_MERGE},
    {"scd", IL_SCD},
    {"incremental_by_time", IL_INCREMENTAL_BY_TIME},
    {"incremental", IL_INCREMENTAL_BY_TIME},
    {0},
};

const il_choice il_late_data_choices[] = {{"follow", false}, {"ignore", true}, {0}};

const il_choice il_file_formats[] = {{"parquet", 0}, {"csv", 1}, {"json", 2}, {0}};

const il_choice il_languages[] = {
    {"sql", IL_LANGUAGE_SQL}, {"python", IL_LANGUAGE_PYTHON}, {"seed", IL_LANGUAGE_SEED}, {0}};

const char *il_language_name(il_language language) {
    return il_choice_name(il_languages, (int)language);
}

const char *il_materialise_name(il_materialise materialise) {
    return il_choice_name(il_materialisations, (int)materialise);
}

const char *il_strategy_name(il_strategy strategy) {
    return il_choice_name(il_strategies, (int)strategy);
}

static il_value *read_interval(il_problems *problems, const il_value *value) {
    il_interval interval;
    if (value->text && il_interval_parse(value->text, &interval))
        return il_string(problems->arena, value->text);
    il_problem(
        problems, value->location,
        "\"interval\" takes a duration above zero in s, m, h, d, w, mo or y, such as 15m, 1d "
        "or 1mo%s",
        value->text ? il_format(problems->arena, ", not \"%s\"", value->text) : "");
    return NULL;
}

const il_choice il_decimal_marks[] = {{".", 0}, {",", 1}, {0}};
static const il_key csv_keys[] = {
    IL_CSV_KEYS,
    {"trim", IL_SHAPE_FLAG, "whether text loses the spaces around it", .if_absent = "`true`"},
    {0},
};

static const il_key history_keys[] = {
    {"table", IL_SHAPE_TEXTS, "the table; of several, the first that exists", .required = true},
    {"query", IL_SHAPE_TEXT, "a SELECT from {table} that gives the model's columns",
     .if_absent = "all of the table"},
    {0},
};

static const il_key model_keys[] = {
    {"name", IL_SHAPE_TEXT, "the model's name, with its schema before a dot",
     .if_absent = "from its path, or its function's name"},
    {"materialise", IL_SHAPE_CHOICE, "what the model becomes", "materialize",
     .choices = il_materialisations, .if_absent = "`virtual`"},
    {"strategy", IL_SHAPE_CHOICE, "how rows are written", .choices = il_strategies,
     .if_absent = "`replace`"},
    {"key", IL_SHAPE_TEXTS, "the columns that identify a row"},
    {"time_column", IL_SHAPE_TEXT, "the column that holds a row's time"},
    {"delete_when", IL_SHAPE_TEXT, "an expression that marks a row as its key's deletion"},
    {"ignore_columns", IL_SHAPE_TEXTS, "columns whose changes open no scd version"},
    {"keep_vanished", IL_SHAPE_FLAG, "an scd version stays open when the query lacks its key"},
    {"interval", IL_SHAPE_CUSTOM, "the length of a window, such as 1d or 1mo",
     .read = read_interval, .takes = "duration, also in `mo` or `y`"},
    {"backfill", IL_SHAPE_TEXT, "where a first build starts: auto, none or a date",
     .if_absent = "`auto`"},
    {"lookback", IL_SHAPE_COUNT, "how many covered windows each run does again",
     .if_absent = "`0`"},
    {"batch", IL_SHAPE_COUNT, "how many windows are written and committed at a time", .least = 1,
     .if_absent = "all at once"},
    {"late_data", IL_SHAPE_CHOICE, "whether late rows reopen covered windows",
     .choices = il_late_data_choices, .if_absent = "`follow`"},
    {"cursor", IL_SHAPE_TEXT, "the column whose greatest value a Python model is given"},
    {"engine", IL_SHAPE_TEXT, "the engine that runs the model", .if_absent = "the default engine"},
    {"dialect", IL_SHAPE_CHOICE, "the dialect of the query", .choices = il_dialect_names,
     .if_absent = "that of its engine's models"},
    {"depends_on", IL_SHAPE_TEXTS, "models that are built first"},
    {"tags", IL_SHAPE_TEXTS, "labels for selectors"},
    {"owner", IL_SHAPE_SCALAR, "who looks after the model"},
    {"description", IL_SHAPE_SCALAR, "what the model holds"},
    {"columns", IL_SHAPE_CUSTOM, "a contract on the output, with descriptions and checks",
     .read = il_read_columns,
     .takes = "list of names, or by name: a type or a [mapping](#columnsname)"},
    {"checks", IL_SHAPE_CUSTOM, "what the rows must satisfy", .read = il_read_checks,
     .takes = "list of [checks](#each-of-checks)"},
    {"schedule", IL_SHAPE_OBJECT, "when the daemon runs the model", .keys = il_schedule_keys,
     .shorthand = "cron"},
    {"timeout", IL_SHAPE_DURATION, "how long one attempt at the model may take",
     .if_absent = "no limit"},
    {"retries", IL_SHAPE_COUNT,
     "further attempts after a timeout, an exception or an engine's error", .most = 100,
     .if_absent = "`0`"},
    {"target", IL_SHAPE_TEXT, "the table to deliver into, as alias.schema.table"},
    {"path", IL_SHAPE_TEXT, "the file to deliver into"},
    {"format", IL_SHAPE_CHOICE, "the format of the delivered file", .choices = il_file_formats,
     .if_absent = "from the path's ending"},
    {"partition_by", IL_SHAPE_TEXTS, "columns whose values name the folders under the path"},
    {"environments", IL_SHAPE_TEXTS, "the environments that deliver", .if_absent = "`[prod]`"},
    {"forward_only", IL_SHAPE_FLAG, "history is carried over when the model changes"},
    {"renamed_from", IL_SHAPE_TEXT, "the model whose history this one takes over"},
    {"carries_from", IL_SHAPE_TEXTS, "fingerprints whose history it takes over; `rename` sets it"},
    {"renamed_columns", IL_SHAPE_MAP,
     "the names that its columns have in the history that it takes over",
     .each = &(const il_key){.shape = IL_SHAPE_TEXTS}},
    {"history_from", IL_SHAPE_OBJECT,
     "a table from another tool, whose rows its first build starts with", .keys = history_keys,
     .shorthand = "table", .takes_list = true},
    {"version", IL_SHAPE_TEXT, "any text; changing it rebuilds the model"},
    {"csv", IL_SHAPE_OBJECT, "how a seed spells its values", .keys = csv_keys},
    {"indexes", IL_SHAPE_CUSTOM, "indexes on its table", .read = il_read_indexes,
     .takes = "list of [indexes](#each-of-indexes)"},
    {"constraints", IL_SHAPE_CUSTOM, "constraints on its table", .read = il_read_constraints,
     .takes = "list of [constraints](#each-of-constraints)"},
    {"grants", IL_SHAPE_OBJECT, "who may read it", .keys = il_grant_keys},
    {"schema", IL_SHAPE_CUSTOM,
     "the schema that it is in; or, as a mapping, how its target's drift is treated",
     .read = il_read_drift, .takes = "text, or a [mapping](#schema-as-a-mapping)",
     .if_absent = "from its folder, or `main`"},
    {"materialized", IL_SHAPE_FOREIGN, "materialise"},
    {"kind", IL_SHAPE_FOREIGN, "materialise"},
    {"incremental_strategy", IL_SHAPE_FOREIGN, "strategy"},
    {"unique_key", IL_SHAPE_FOREIGN, "key"},
    {"primary_key", IL_SHAPE_FOREIGN, "key"},
    {"dependencies", IL_SHAPE_FOREIGN, "depends_on"},
    {"tests", IL_SHAPE_FOREIGN, "checks"},
    {"audits", IL_SHAPE_FOREIGN, "checks"},
    {"cron", IL_SHAPE_FOREIGN, "schedule"},
    {"column_types", IL_SHAPE_FOREIGN, "columns"},
    {0},
};
const il_key il_model_header = {.shape = IL_SHAPE_OBJECT, .keys = model_keys};
