/* Rows in and out as Arrow streams, in bounded memory. Columns cross as plain Arrow types; a
 * field's metadata holds the engine's own type under "interlace.type" and its dialect under
 * "interlace.dialect", from which il_load restores it. */
#ifndef IL_ENGINE_ARROW_H
#define IL_ENGINE_ARROW_H

#include <arrow-adbc/adbc.h>

#include "engine/engine.h"

/* A stream that takes a connection of its own at its first use, and starts the query at its first
 * batch. It copies `query`, and may be used and released from any one thread at a time. */
void il_read(il_engines *engines, const il_engine_config *engine, const il_cancel *cancel,
             const il_sql *query, struct ArrowArrayStream *stream);
/* The same on a private, empty DuckDB. */
void il_read_memory(const il_host *host, const il_cancel *cancel, const il_sql *query,
                    struct ArrowArrayStream *stream);
/* The same inside `connection`'s transaction. The connection runs nothing else until the stream is
 * released. */
void il_read_on(il_connection *connection, const il_sql *query, struct ArrowArrayStream *stream);
/* Has one of these streams call `report` after each batch, with the rows so far. */
void il_read_report(struct ArrowArrayStream *stream, void (*report)(void *context, int64_t rows),
                    void *context);
/* Why a call on any stream failed with `code`. One of il_read's keeps its status, place and hint.
 */
il_status il_stream_failure(struct ArrowArrayStream *stream, int code, il_error *err);

/* Makes a new table from a stream, which it releases. Outside a transaction. A stream that fails
 * midway fails the load, and no table is left. A column of Arrow's null type gets the engine's
 * default type for NULL. */
il_status il_load(il_connection *connection, const il_table *table, struct ArrowArrayStream *stream,
                  int64_t *rows, il_error *err);

#endif
