/* Batches of the stream log as an Arrow stream. */
#ifndef IL_EXEC_STREAM_ROWS_H
#define IL_EXEC_STREAM_ROWS_H

#include "engine/arrow.h"
#include "state/stream_log.h"

typedef struct il_stream_column {
    const char *name;
    il_field_type type; /* wide enough for each of its values */
    size_t index;
} il_stream_column;

/* The first two columns are the offset and the time of arrival. */
typedef struct il_stream_rows {
    il_log_batches batches;
    IL_VEC(il_stream_column *) columns;
    il_map columns_by_name;
    int64_t last_offset; /* of the row before the next; offsets rise even if the log's do not */

    size_t batch;
    int64_t taken; /* of that batch's events */
} il_stream_rows;

/* Uses the batches up. `rows` outlives the stream. */
void il_stream_rows_export(il_stream_rows *rows, struct ArrowArrayStream *stream);

#endif
