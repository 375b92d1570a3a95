/* Operations: a request in, a result and events out. The command line and the HTTP API only
 * translate to and from these. The file src/ops/op_<name>.c defines il_op_<name>, and the build
 * lists them all. */
#ifndef IL_OPS_OPERATION_H
#define IL_OPS_OPERATION_H

#include "ops/call.h"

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
} il_option;

typedef enum il_effect {
    IL_READS_STATE,     /* works while another process holds the warehouse */
    IL_READS_WAREHOUSE, /* goes through a running daemon */
    IL_EDITS_STATE,     /* the same, so that the daemon learns of it; takes no lock */
    IL_WRITES,          /* goes through a running daemon, and takes the writer's lock */
} il_effect;

typedef struct il_operation {
    const char *name; /* "plan", "env_list" */
    il_effect effect;
    const il_option *const *options; /* ends with NULL */
    /* Sets call->result, and may do so on failure too. */
    il_status (*run)(il_call *call, il_error *err);
    const il_option *writes_with; /* a flag that makes its effect IL_WRITES, or NULL */
} il_operation;

extern const il_operation *const il_operations[]; /* ends with NULL */
const il_operation *il_operation_find(const char *name);
bool il_operation_writes(const il_operation *operation, const il_value *request);

/* Options that many operations share. */
extern const il_option il_option_environment, il_option_select, il_option_exclude,
    il_option_parallelism, il_option_var;

/* Checks the request against the options, runs the operation, releases what the call opened, and
 * masks secrets in the result and the error. */
il_status il_perform(const il_operation *operation, il_call *call, il_error *err);

#endif
