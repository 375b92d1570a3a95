/* A validated model, linked into its project's graph. Immutable once the project is loaded. */
#ifndef IL_PROJECT_MODEL_H
#define IL_PROJECT_MODEL_H

#include "base/clock.h"
#include "project/config.h"
#include "sql/query.h"

typedef struct il_model il_model;
typedef IL_VEC(const il_model *) il_models;

typedef enum il_language { IL_LANGUAGE_SQL, IL_LANGUAGE_PYTHON, IL_LANGUAGE_SEED } il_language;

typedef enum il_materialise {
    IL_MATERIALISE_VIRTUAL,
    IL_MATERIALISE_VIEW,
    IL_MATERIALISE_EPHEMERAL,
    IL_MATERIALISE_TABLE,
    IL_MATERIALISE_FILE,
} il_materialise;

typedef enum il_strategy {
    IL_REPLACE,
    IL_APPEND,
    IL_MERGE,
    IL_HASH_MERGE,
    IL_FULL_MERGE,
    IL_SCD,
    IL_INCREMENTAL_BY_TIME,
} il_strategy;

typedef enum il_backfill { IL_BACKFILL_AUTO, IL_BACKFILL_NONE, IL_BACKFILL_FROM } il_backfill;

/* A query with its references resolved: targets[i] is the model that references[i] names, or NULL.
 */
typedef struct il_linked_query {
    const il_query *parsed;
    const il_model **targets;
} il_linked_query;

typedef enum il_object_kind {
    IL_OBJECT_INDEX,
    IL_OBJECT_UNIQUE_INDEX,
    IL_OBJECT_PRIMARY_KEY,
    IL_OBJECT_UNIQUE,
    IL_OBJECT_NOT_NULL,
    IL_OBJECT_CHECK,
    IL_OBJECT_FOREIGN_KEY, /* only ever a check: a build's parent is replaced under it */
} il_object_kind;

#define IL_OBJECT_PREFIX "il__" /* of the names of those that Interlace makes */

/* An index or a constraint. */
typedef struct il_table_object {
    il_object_kind kind;
    const char *name; /* or NULL */
    il_strings columns;
    const il_value *expression; /* of a check */
    il_location location;
} il_table_object;

/* What a delivery may do to its target's columns. */
typedef enum il_column_drift {
    IL_COLUMNS_ADDITIVE,
    IL_COLUMNS_REJECT,
    IL_COLUMNS_IGNORE
} il_column_drift;

typedef enum il_check_type {
    IL_CHECK_NOT_NULL,
    IL_CHECK_UNIQUE,
    IL_CHECK_ACCEPTED_VALUES,
    IL_CHECK_RANGE,
    IL_CHECK_PATTERN,
    IL_CHECK_FRESHNESS,
    IL_CHECK_ROW_COUNT,
    IL_CHECK_EXPRESSION,
    IL_CHECK_RELATIONSHIPS,
    IL_CHECK_SQL,
    IL_CHECK_PYTHON,
    IL_CHECK_MACRO, /* a query that a table macro gives */
} il_check_type;

typedef enum il_severity { IL_SEVERITY_ERROR, IL_SEVERITY_WARN, IL_SEVERITY_INFO } il_severity;

typedef struct il_check {
    il_check_type type;
    il_severity severity;
    const char *name; /* unique within its model: "not_null_id" */
    il_location location;
    il_strings columns;
    const il_value *values, *min, *max; /* NULL when not given */
    const char *regex;
    int64_t max_age;
    const il_sql *expression;
    const il_model *to; /* relationships: a model, or else `to_table` */
    il_table to_table;
    const char *field;
    il_linked_query query;  /* sql: {table} is a reference whose target is the checked model */
    const char *function;   /* python: the host's token */
    const char *macro;      /* the name of its type, if that is a macro's */
    il_linked_query filter; /* the rows that its `where` leaves; unparsed without one */
    int64_t allowed_rows;
    double allowed_percent;
} il_check;

typedef struct il_column_contract {
    const char *name;
    const char *type; /* NULL when only the name is promised */
    il_location location;
} il_column_contract;

typedef struct il_parameter {
    const char *name;
    const il_model *upstream;
} il_parameter;

typedef struct il_python_model {
    const char *function; /* the host's token; NULL if this version of the code is not loaded */
    const char *source;   /* for display */
    IL_VEC(il_parameter) parameters; /* the dependencies that it takes */
    bool takes_cursor, takes_this;
    const char *helpers; /* a line "<digest> <label>" for each helper, constant or captured value */
} il_python_model;

struct il_model {
    const char *name;           /* "orders", "raw.orders" */
    const char *schema, *table; /* "main" and "orders" */
    size_t index;               /* in il_project.models */
    il_location location;
    il_language language;

    il_materialise materialise;
    il_strategy strategy;
    il_strings key;
    const char *time_column, *cursor;
    const il_value *delete_when; /* or NULL */
    il_strings ignored_columns;
    bool keeps_vanished;
    il_interval interval;
    int64_t lookback;       /* a number of windows */
    int64_t batch;          /* the same, or 0 for all at once */
    bool ignores_late_data; /* its covered windows stay closed */
    il_backfill backfill;
    int64_t backfill_from;
    const il_engine_config *engine;
    const char *dialect; /* NULL when it is the engine's own */
    il_table target;
    const char *path, *format;
    il_strings partition_by;
    il_strings environments;
    bool forward_only;
    const char *renamed_from, *version;
    il_strings carries_from;         /* fingerprints whose history it takes over */
    const il_value *renamed_columns; /* {name: [earlier names]}, or NULL */

    const il_value *history_from; /* {table: [names], query}, or NULL */

    il_strings tags;
    const char *owner, *description;
    IL_VEC(il_column_contract) columns;
    IL_VEC(il_check) checks;
    IL_VEC(il_table_object) objects;
    bool ignores_indexes, ignores_constraints; /* it neither makes nor drops them */
    il_column_drift column_drift;
    const struct il_schedule *schedule; /* or NULL */
    int64_t timeout, retries;

    il_linked_query query; /* SQL and seeds, with variables and macros expanded */
    il_python_model python;

    /* A source is an ephemeral model whose query reads its table or its files, and nothing else. */
    bool is_source;
    il_table source_table; /* without a name, unless it is a source that is a table */
    const char *changed_by;

    il_models upstreams;
    il_models deliveries;      /* others, whose file or target it reads */
    il_models dependencies;    /* the upstreams, then the deliveries */
    il_models downstreams;     /* those that have it as a dependency */
    il_models check_upstreams; /* other models that its checks read */
    il_strings files, streams; /* inputs of its own, besides models */
    bool unobservable;         /* it has an input of its own that cannot be watched */

    const char *settings_digest; /* own_digest, less the query and the names of the upstreams */
    const char *own_digest;      /* all that counts in the fingerprint but the upstreams */
    const char *fingerprint;     /* of own_digest and the upstreams' fingerprints */
    const char *checks_digest;   /* checks, contract and project/table_keys.h; "" for none */
    const il_value *comments;    /* {column: description}, inherited ones too; or NULL */
    /* checks_digest, and then one of its descriptions, schedule and the like. */
    const char *entry_digest;
    const struct il_definition *definition;
    /* In a daemon: it stands for the stored definition, even if it was read from disk. */
    bool is_published;
};

/* The model's fingerprint, where `of` gives each upstream's. NULL if it gives NULL for one. */
const char *il_fingerprint(il_arena *arena, const il_model *model,
                           const char *(*of)(const void *context, const il_model *upstream),
                           const void *context);

const char *il_language_name(il_language language);
const char *il_materialise_name(il_materialise materialise);
const char *il_strategy_name(il_strategy strategy);
const char *il_check_type_name(il_check_type type);
const char *il_severity_name(il_severity severity);

static inline const char *il_check_label(const il_check *check) {
    return check->macro ? check->macro : il_check_type_name(check->type);
}

/* Declaring a table as a source changes nothing that its readers compute, so no digest counts it.
 */
static inline bool il_is_source_table(const il_model *model) {
    return model && model->source_table.name;
}

static inline bool il_model_accumulates(const il_model *model) {
    return model->strategy != IL_REPLACE;
}

/* Whether a check of it reads a model that is built after it. */
static inline bool il_model_has_late_checks(const il_model *model) {
    for (size_t i = 0; i < model->check_upstreams.count; i++)
        if (model->check_upstreams.items[i]->index > model->index) return true;
    return false;
}

static inline bool il_model_holds_history(const il_model *model) {
    return il_model_accumulates(model) || model->python.takes_cursor || model->python.takes_this;
}

#endif
