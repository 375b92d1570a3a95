/* Keeps the values of a file delivery whole where DuckDB's writers would round them, and warns of
 * those that the format cannot hold. */
#ifndef IL_EXEC_WRITE_EXPORT_H
#define IL_EXEC_WRITE_EXPORT_H

#include "exec/write.h"

typedef struct il_export {
    const il_file_delivery *file;
    il_connection *duckdb;
    const il_sql *query; /* il_export_prepare may replace it */
    il_table staged;
} il_export;

il_status il_export_prepare(il_export *export, il_error *err);
void il_export_finish(il_export *export); /* always, once the query has been read */

#endif
