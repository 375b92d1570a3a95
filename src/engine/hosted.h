/* The driver for engines whose client is in Python. The host's operations are named after the type
 * of engine, as in "spark.open". Each but the first takes the `connection` that "connect" gave, and
 * interrupts its statement on the server when the call is cancelled.
 *
 *   "open"        {uri, root, settings, notes?} -> {session}
 *   "connect"     {session} -> {connection}
 *   "execute"     {sql} -> {rows?}
 *   "describe"    {sql} -> {columns: [{name, type}]}
 *   "query"       {sql, as_text} -> a stream with the schema and no rows
 *   "next"        {} -> a stream of one batch, or none at the end
 *   "finish"      {}
 *   "ingest"      {table, format}, and a stream
 *   "disconnect"  {}
 *   "close"       {session}
 *
 * A statement outlives a client that is killed, and could commit much later. So a writer notes its
 * session in the folder `notes`, and first ends those whose processes have died.
 *
 * What the server refuses comes back as {failure: {message, condition?, offset?}}. */
#ifndef IL_ENGINE_HOSTED_H
#define IL_ENGINE_HOSTED_H

#include "engine/backend.h"
#include "engine/wording.h"

typedef struct il_hosted {
    const char *const *settings; /* of each session: names and values in turn, and NULL */
    const il_remedy *remedies;   /* by a failure's condition */
    size_t remedy_count;
} il_hosted;

extern const il_driver il_hosted_driver;
il_status il_hosted_open(il_connection *connection, il_error *err);
il_status il_hosted_connect(il_connection *connection, il_error *err);
il_status il_hosted_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                             il_columns *columns, il_error *err);
/* For an engine's further operations. `sql` and `reply` may be NULL. */
il_status il_hosted_ask(il_connection *connection, const char *operation, il_value *request,
                        const il_sql *sql, il_value **reply, il_error *err);

#endif
