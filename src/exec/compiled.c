#include "exec/compiled.h"

#include "engine/arrow.h"

/* A seed on an engine that cannot read this machine's files. */
static il_status stream_from_duckdb(il_write *write, const il_host *host, const il_cancel *cancel,
                                    const il_sql *query, il_error *err) {
    struct ArrowArrayStream *rows = IL_NEW(write->arena, struct ArrowArrayStream);
    il_read_memory(host, cancel, query, rows);
    write->stream = rows;
    const il_status status = il_write_prepare(write, err);
    if (rows->release) rows->release(rows);
    return status;
}

il_status il_write_prepare_compiled(il_write *write, const il_compiler *compiler,
                                    const il_cancel *cancel, bool empty, il_error *err) {
    il_sql *query = NULL;
    IL_TRY(il_compile_model(compiler, write->model, &query, err));
    if (empty)
        query =
            il_sql_format(write->arena, query->dialect, "SELECT * FROM (%Q\n) AS q LIMIT 0", query);
    if (query->dialect != compiler->engine->dialect)
        return stream_from_duckdb(write, compiler->host, cancel, query, err);
    write->query = query;
    return il_write_prepare(write, err);
}
