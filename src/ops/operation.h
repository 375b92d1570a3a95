/* Operations: a request in, a result and events out. Front ends only
 * translate to and from these. The file src/ops/op_<name>.c defines il_op_<name>, and the build
 * lists them all. */
#ifndef IL_OPS_OPERATION_H
#define IL_OPS_OPERATION_H

#include "ops/call.h"
#include "ops/shapes.h"

typedef enum il_option_kind {
    IL_OPTION_FLAG,
    IL_OPTION_TEXT,
    IL_OPTION_INTEGER,
    IL_OPTION_LIST, /* of texts; one text is taken as a list of one */
} il_option_kind;

/* One key of a request. Its flag is the key with hyphens: forward_only is --forward-only. */
typedef struct il_option {
    const char *key;
    il_option_kind kind;
    const char *help;
    const char *placeholder; /* "ENV" */
    char letter;             /* its short flag, or 0 */
    bool required;
    const char *when_bare; /* what its flag means without a value; NULL if it needs one */
} il_option;

typedef enum il_effect {
    IL_READS_STATE,     /* works while another process holds the warehouse */
    IL_READS_WAREHOUSE, /* goes through a running daemon */
    IL_EDITS_STATE,     /* the same, so that the daemon learns of it; takes no lock */
    IL_WRITES,          /* goes through a running daemon, and takes the writer's lock */
} il_effect;

/* What a writer locks, where writers share the project. */
typedef enum il_write_scope {
    IL_LOCKS_ENVIRONMENT,
    IL_LOCKS_CHOSEN,   /* it sets il_call.writer itself */
    IL_LOCKS_SWEEPING, /* it works among all the others, one at a time */
    IL_LOCKS_PROJECT,
} il_write_scope;

/* What a daemon that performed the operation has to follow. */
typedef enum il_aftermath {
    IL_AFTER_NOTHING,
    IL_AFTER_DEPLOYMENT, /* the files on the disk became the published definitions */
    IL_AFTER_KEYS_CHANGED,
    IL_AFTER_RUN_QUEUED,    /* the result's "id", if its "enqueued" is above 0 */
    IL_AFTER_RUN_CANCELLED, /* the result's "id" */
} il_aftermath;

typedef struct il_operation {
    const char *name;    /* "plan", "env_list" */
    const char *summary; /* a short line, with no full stop */
    /* The result's main fields, as YAML: "[{name: string, owner: string or null}]". */
    const char *shape;
    /* For a listing that can show one item instead: the option that names it, and that result. */
    struct {
        const il_option *option;
        const char *summary, *shape;
    } single;
    il_effect effect;
    il_write_scope scope;
    il_aftermath aftermath;
    const il_option *const *options; /* ends with NULL */
    /* Sets call->result, and may do so on failure too. */
    il_status (*run)(il_call *call, il_error *err);
    const il_option *environment_in;   /* names the environment, if "environment" does not */
    const il_option *writes_with;      /* a flag that makes its effect IL_WRITES, or NULL */
    const il_option *edits_files_with; /* a flag with which it changes the project's files */
    bool edits_files;                  /* with or without such a flag */
    bool stores_findings;  /* though it only reads, the state keeps its result, and alerts follow */
    bool keeps_to_sandbox; /* it writes only to one of its own */
    bool administers;      /* it is about keys, or all of the state */
    const il_option *changes_named; /* the environments that it changes, if not its own; or NULL */
    bool gives_rows;                /* it can hand them to il_call.rows */
} il_operation;

extern const il_operation *const il_operations[]; /* ends with NULL */
const il_operation *il_operation_find(const char *name);
/* Fails with the nearest name. */
il_status il_operation_require(const char *name, const il_operation **operation, il_error *err);
/* Every row, for front ends in other languages. */
il_value *il_operations_describe(il_arena *arena);
/* As the request spells it; production if it names none. */
const char *il_operation_environment(const il_operation *operation, const il_value *request);
bool il_operation_takes(const il_operation *operation, const il_option *wanted);
bool il_operation_writes(const il_operation *operation, const il_value *request);

/* Options that many operations share. */
extern const il_option il_option_environment, il_option_select, il_option_exclude,
    il_option_parallelism, il_option_var, il_option_wait;

/* Checks the request against the options, runs the operation, releases what the call opened, and
 * masks secrets in the result and the error. */
il_status il_perform(const il_operation *operation, il_call *call, il_error *err);

#endif
