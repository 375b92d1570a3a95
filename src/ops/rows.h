/* An engine's rows as a result. */
#ifndef IL_OPS_ROWS_H
#define IL_OPS_ROWS_H

#include "engine/engine.h"
#include "ops/operation.h"

/* A number or a boolean where `type` is one and JSON can spell the value; otherwise a string. */
il_value *il_typed_cell(il_arena *arena, const il_dialect *dialect, const char *type,
                        const char *text);

#define IL_ROWS_FIELDS "columns: [string], types: [string], rows: [array], truncated: boolean"
enum { IL_USUAL_ROWS = 100 };

extern const il_option il_option_rows;
/* The request's "limit", or else `usual`; 0 is all. A daemon's clients get a bounded number. */
il_status il_requested_limit(const il_call *call, int64_t usual, int64_t *limit, il_error *err);
/* Gives the query's rows to the call's sink, or else sets its result to those fields. */
il_status il_answer_rows(il_call *call, il_connection *connection, const il_sql *query,
                         int64_t limit, bool confined, il_error *err);

#endif
