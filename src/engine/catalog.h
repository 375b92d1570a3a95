/* The objects in an engine: finding, making and dropping them. Nothing here cascades. */
#ifndef IL_ENGINE_CATALOG_H
#define IL_ENGINE_CATALOG_H

#include "base/events.h"
#include "base/map.h"
#include "engine/engine.h"

typedef struct il_relation {
    il_table table;
    bool is_view;
    /* Of a view that il_views_publish made, the table that it shows; otherwise without a name. */
    il_table shows;
    const char *query; /* of a view, on engines where views must be made again to follow a table */
} il_relation;

typedef struct il_catalog {
    IL_VEC(il_relation *) relations;
    il_map by_label; /* "schema.name" */
    il_strings schemas;
} il_catalog;

/* Every table and view in the engine's own database. */
il_status il_catalog_read(il_connection *connection, il_arena *arena, il_catalog *catalog,
                          il_error *err);
/* Also for a table in an attached database. */
il_status il_table_exists(il_connection *connection, const il_table *table, bool *exists,
                          il_error *err);

il_status il_describe_table(il_connection *connection, il_arena *arena, const il_table *table,
                            il_columns *columns, il_error *err);

/* Outside a transaction. A server can still be committing for a process that has died, and until it
 * is done, the table looks as if that commit had failed. */
il_status il_table_await_writers(il_connection *connection, const il_table *table, il_error *err);

/* CREATE ... IF NOT EXISTS fails on a server if another process makes the same at that moment.
 * If `status` may mean that, this clears the error, and the statement is worth one more try. */
bool il_lost_race(const il_connection *connection, il_status status, il_error *err);
/* Makes the schema that `table` lies in, if it is missing. */
il_status il_schema_ensure(il_connection *connection, const il_table *table, il_error *err);
/* Drops the schema only if it is empty, and the engine can tell that it is. */
il_status il_schema_drop(il_connection *connection, const char *schema, il_error *err);

/* `rows` may be NULL. */
il_status il_table_create(il_connection *connection, const il_table *table, const il_sql *query,
                          int64_t *rows, il_error *err);
/* Runs an INSERT, under the label that il_marker_label_commits has set. */
il_status il_table_insert(il_connection *connection, const il_sql *statement, il_error *err);
/* Without reading the rows, where the engine can. */
il_status il_table_copy(il_connection *connection, const il_table *table, const il_table *from,
                        int64_t *rows, il_error *err);
il_status il_view_create(il_connection *connection, const il_table *view, const il_sql *query,
                         il_error *err);
/* If it exists. It is never interrupted, so that cancelled work can be cleaned up. */
il_status il_relation_drop(il_connection *connection, const il_table *table, bool is_view,
                           il_error *err);

/* Before rows of a table that Interlace made are updated or deleted. A scope without a name stands
 * for all tables of its schema. */
il_status il_table_allow_changes(il_connection *connection, const il_table *scope, il_error *err);
/* The plain index on just these columns, if there is one. */
il_status il_index_drop(il_connection *connection, il_arena *arena, const il_table *table,
                        il_strings columns, il_error *err);
/* Another table whose rows a DELETE from this one would delete or change; or NULL. */
il_status il_table_find_cascade(il_connection *connection, il_arena *arena, const il_table *table,
                                const char **child, il_error *err);
/* Of an engine that takes the key `replica`. The caller is the only writer, but for flushes. */
il_status il_database_copy(il_connection *connection, const char *to, il_error *err);

/* Adds a column, or changes its type, and keeps the views on the table working and whole. */
il_status il_column_add(il_connection *connection, const il_table *table, const il_column *column,
                        il_error *err);
il_status il_column_retype(il_connection *connection, const il_table *table,
                           const il_column *column, il_error *err);

/* Finishes such a change that a killed process left between the table and its views, but for
 * the tables named in `spared`. */
il_status il_views_mend(il_connection *connection, const il_catalog *catalog, il_strings spared,
                        il_error *err);

/* A fresh name for il_table_create or il_load, which any transaction of this connection can use.
 * Its rows cannot be changed. It goes when it is dropped, or at the latest when the connection
 * closes. */
il_table il_scratch_table(il_connection *connection, il_arena *arena);
/* A catalog and a schema in memory, whose tables every connection to the engine can read until it
 * is closed. False if the engine has no such thing, or its settings forbid it. */
bool il_shared_scratch_open(il_connection *connection, il_arena *arena, il_table *place);
void il_shared_scratch_close(il_connection *connection, const il_table *place);
/* Where an engine has no transactions: fills a scratch table with a copy whose rows can be
 * changed. It may last only as long as `from`. */
il_status il_scratch_clone(il_connection *connection, const il_table *scratch, const il_table *from,
                           il_error *err);
/* Drops those of `catalog`'s scratch tables that a killed process made before an instant. */
il_status il_scratch_sweep(il_connection *connection, const il_catalog *catalog, int64_t before,
                           il_error *err);

typedef struct il_view_change {
    il_table view;
    il_table shows; /* without a name: drop the view */
    bool exists;
    bool stays; /* it shows that table already, and only its readers or comments change */
    il_strings readers, former_readers; /* on engines whose type `has_grants` */
    /* The comments to set, where "" takes one away. Columns that the table lacks are passed over.
     */
    const char *description;
    const il_value *comments;
    bool may_grow; /* its table can get further columns in place */
} il_view_change;

/* Whether a view that moves to another table keeps its comments. */
bool il_views_keep_comments(const il_connection *connection);
/* Outside a transaction: waits until no reader could be misled by the changes. */
il_status il_views_prepare(il_connection *connection, il_arena *arena,
                           const il_view_change *changes, size_t count, const il_events *events,
                           il_error *err);
/* Inside the caller's transaction. The views' schemas exist. */
il_status il_views_publish(il_connection *connection, const il_view_change *changes, size_t count,
                           il_error *err);

#endif
