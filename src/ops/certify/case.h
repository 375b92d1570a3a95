/* The cases in conformance/, which docs/development.md describes. Each is played as a small project
 * of its own, on an engine that is confined to one schema. */
#ifndef IL_OPS_CERTIFY_CASE_H
#define IL_OPS_CERTIFY_CASE_H

#include "ops/call.h"

typedef struct il_certifying {
    il_call *call;
    il_engine_config engine; /* with `only_schema` */
    il_connection *connection, *duckdb;
    il_value *words; /* what stands for each {word} in a case's texts */
} il_certifying;

/* `folder` is empty, and becomes the case's project. Fails with what did not hold. */
il_status il_case_play(const il_certifying *work, il_arena *arena, const il_value *steps,
                       const char *folder, il_error *err);

#endif
