/* The empty temporary tables that stand for models while `validate` binds their readers. */
#ifndef IL_OPS_STAND_INS_H
#define IL_OPS_STAND_INS_H

#include "exec/rehearsal.h"
#include "ops/call.h"
#include "ops/columns.h"

/* How far a table's columns can be trusted. An error that doubt could explain is not reported. */
typedef enum il_doubt {
    IL_SURE,
    IL_INCOMPLETE, /* its columns are right, but there may be others */
    IL_IN_DOUBT,
    IL_UNKNOWN,
} il_doubt;

typedef struct il_stand_in {
    il_table *tables; /* by engine index; made on other engines than its own on demand */
    il_doubt doubt;
    const char *origin; /* of columns that binding did not give, or of the doubt */
    bool bound, rejected;
    bool named; /* whatever the doubt about their types, its columns have these names */
} il_stand_in;

typedef struct il_binding_session {
    struct il_validation *work;
    const il_engine_config *engine;
    il_connection *connection;
    bool unreachable;
} il_binding_session;

typedef struct il_validation {
    il_call *call;
    il_arena *arena;
    il_engines *servers;
    il_binding_session *sessions;
    il_environment *environment;
    il_column_graph graph;
    il_map stand_ins, streams;
    il_value *valid, *invalid, *unchecked;
    il_error *errors;
    const il_engine_config *scratch; /* stands for each embedded engine; or NULL */
    /* With several threads: the one session, and the place of the stand-ins that they share. */
    il_binding_session *sharing;
    il_table shared_scratch;
    size_t threads;
} il_validation;

/* Its columns are unknown until it is bound or assumed. */
il_stand_in *il_stand_in_for(il_validation *work, const il_model *model);
/* NULL if the engine cannot be reached, which is reported once. */
il_binding_session *il_stand_ins_reach(il_validation *work, const il_engine_config *engine);
il_table il_stand_in_name(const il_binding_session *at); /* a fresh one */
/* One that reads stand-ins, and writes to a new table. */
il_rehearsal il_stand_ins_rehearsal(il_binding_session *at);

void il_stand_ins_for_streams(il_validation *work);
/* For a model that could not be bound: its contract, its last build, and the names in its query. */
void il_stand_in_assume(il_binding_session *at, const il_model *model);
/* Of the model's inputs, the one that is least certain. */
il_stand_in il_weakest_input(il_validation *work, const il_model *model);

#endif
