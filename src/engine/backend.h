/* The inside of src/engine. A driver moves statements and Arrow batches; a backend is what one type
 * of engine does in its own way. */
#ifndef IL_ENGINE_BACKEND_H
#define IL_ENGINE_BACKEND_H

#include <pthread.h>

#include "base/file_lock.h"
#include "engine/arrow.h"
#include "engine/catalog.h"
#include "project/model.h"
#include "sql/query.h"

#define IL_META_SCHEMA "interlace__meta"

/* A connection has one query open at most: `query`, any number of `next`, then `finish`. */
typedef struct il_driver {
    il_status (*execute)(il_connection *, const il_sql *, int64_t *changed_rows, il_error *);
    il_status (*query)(il_connection *, const il_sql *, struct ArrowSchema *, il_error *);
    il_status (*next)(il_connection *, const il_sql *, struct ArrowArray *, il_error *);
    void (*finish)(il_connection *);
    /* Takes the stream over. Makes the table unless `append`. */
    il_status (*ingest)(il_connection *, const il_table *, bool append, struct ArrowArrayStream *,
                        il_error *);
    /* From another thread. NULL if the driver watches il_connection_cancel itself. */
    void (*cancel)(il_connection *);
    void (*disconnect)(il_connection *);
    void (*close)(void *database);
    /* `query` for a caller that will hold all the rows. May be NULL. */
    il_status (*query_whole)(il_connection *, const il_sql *, struct ArrowSchema *, il_error *);
} il_driver;

/* How a column of a query leaves its engine. */
typedef struct il_column_export {
    il_column column;
    const il_sql *source;   /* the query as a FROM item */
    const char *alias;      /* the column's name in it */
    const char *expression; /* what to select; at first the alias */
    int precision, scale;   /* if set, the expression gives text that becomes such a decimal */
    const char *format;     /* if set, the Arrow format that the expression's integers stand for */
} il_column_export;

/* How a column of a stream enters a table. */
typedef struct il_column_import {
    const struct ArrowSchema *field;
    const char *origin_type;  /* what it was when il_read sent it, or NULL */
    const il_dialect *origin; /* of that type */
    const char *wire_type;    /* if set, the table is made first, with this type */
    const char *type;         /* if set, it is cast to this afterwards */
    const char *before_cast;  /* if set, what is cast: a format like the one below */
    /* If set, the engine cannot take the Arrow type, and a DuckDB on the way selects this. It is a
     * format for il_sql_append, in which %I is the column. */
    const char *conversion;
    bool drops_nanoseconds; /* its cast or its conversion would, without a word */
} il_column_import;

typedef struct il_database il_database;

/* See engine/objects.h. */
typedef struct il_object_backend {
    il_status (*list)(il_connection *, il_arena *, const il_table *, il_rows *names, il_error *);
    il_status (*add)(il_connection *, il_arena *, const il_table *, const char *name,
                     const il_table_object *, il_error *);
    il_status (*drop)(il_connection *, il_arena *, const il_table *, const char *name, il_error *);
} il_object_backend;

/* For engines where a view keeps the columns that it was made with, and fails once its query gives
 * others. See engine/fixed_views.c. */
typedef struct il_fixed_views {
    /* Makes or replaces the view. `columns` are given if the change has comments for any. */
    il_status (*define)(il_connection *, il_arena *, const il_view_change *, const il_sql *query,
                        il_columns columns, il_error *);
    /* Rows of a column's name, or '' for the view, and its comment. */
    il_status (*comments)(il_connection *, il_arena *, const il_table *view, il_rows *, il_error *);
} il_fixed_views;

/* For engines without transactions or labelled commits: how an INSERT leaves a witness of itself.
 */
typedef struct il_witnesses {
    il_status (*insert)(il_connection *, il_arena *, const il_sql *, const char *label, il_error *);
    il_status (*forget)(il_connection *, il_arena *, const char *label, il_error *);
} il_witnesses;

typedef struct il_backend {
    const il_driver *driver;
    const il_object_backend *objects;  /* if its type `has_indexes` */
    const il_fixed_views *fixed_views; /* or NULL */
    const il_witnesses *witnesses;     /* or NULL */
    const struct il_hosted *hosted;    /* for il_hosted_driver */
    bool transactions;
    bool drops_cascade;       /* DROP SCHEMA takes all that is in it, so it is never sent */
    bool keeps_comments;      /* of a view that is replaced */
    bool comments_views_only; /* and not their columns */
    bool stages_loads;        /* it takes rows well only into a scratch table */
    bool markers_are_views;   /* its writers to one table conflict, whichever rows they touch */
    il_table scratch_home;    /* the catalog and schema of temporary tables */
    bool scratch_lasts;       /* it has none, so scratch tables lie beside the markers */
    const char *home_schema;  /* the engine's own, which is never dropped */
    const char *text_type;
    const char *version_query;
    const char *fatal_sign; /* in an error after which the database must be opened anew; or NULL */
    const char *table_format,
        *scratch_format;         /* for USING; NULL where there is one kind of table */
    const char *scratch_kind;    /* between CREATE and TABLE, of one that lasts; or NULL */
    const char *replace_options; /* between a replaced table's name and AS; or NULL */
    const char *view_options;    /* between a new view's name and AS */
    /* A statement that waits for all who write to %T; NULL if none can outlive its process. */
    const char *await_writers;
    /* With that, a statement that holds the name %L until its transaction ends. */
    const char *hold_name;
    const char *commit_label; /* without transactions: the setting that each commit records */
    /* Statements that attach a catalog in memory as %I, and detach it; or NULL. */
    const char *attach_memory, *detach;
    const char *clone; /* a statement that makes the scratch table %T a copy of %T; or NULL */
    const char *lasting_clone; /* the same for a copy that outlives its source; or NULL */

    /* `open` is called for the first connection and connects it; `connect` for the others. */
    il_status (*open)(il_connection *, il_error *);
    il_status (*connect)(il_connection *, il_error *);
    il_status (*describe)(il_connection *, il_arena *, const il_sql *, il_columns *, il_error *);
    /* The query, with every column that is not text, an integer or a boolean cast to text.
     * NULL where the driver itself looks at `wants_text`. */
    il_status (*as_text)(il_connection *, il_arena *, const il_sql **query, il_error *);
    /* The relations and schemas of `scope`'s catalog; only of its schema, if it names one. */
    il_status (*list)(il_connection *, il_arena *, const il_table *scope, il_catalog *, il_error *);
    /* Refuses a query that il_fetch_confined must not run. */
    il_status (*confine)(il_connection *, il_arena *, const il_sql *, il_error *);
    il_status (*plan_export)(il_connection *, il_arena *, il_column_export *, il_error *);
    il_status (*plan_import)(il_connection *, il_arena *, il_column_import *, il_error *);

    /* Each of these may be NULL. */
    il_status (*append_find)(il_connection *, il_arena *, const il_table *, const char *label,
                             bool *found, il_error *);
    /* In place of `plan_export`, where it takes a look at the values of all columns at once. */
    il_status (*plan_exports)(il_connection *, il_arena *, il_column_export *, size_t count,
                              il_error *);
    il_status (*describe_table)(il_connection *, il_arena *, const il_table *, il_columns *,
                                il_error *);
    /* After CREATE TABLE AS has failed with `failure`: a query that would do, or NULL. */
    il_status (*make_storable)(il_connection *, il_arena *, const char *failure,
                               const il_sql **query, il_error *);
    il_status (*change_readers)(il_connection *, il_arena *, const il_view_change *, il_error *);
    il_status (*schema_ensure)(il_connection *, const il_table *, il_error *);
    void (*rebatch)(struct ArrowArrayStream *); /* wraps the stream of a load, in place */
    il_status (*table_filled)(il_connection *, const il_table *, il_error *);
    il_status (*allow_changes)(il_connection *, const il_table *, il_error *);
    il_status (*index_drop)(il_connection *, il_arena *, const il_table *, il_strings columns,
                            il_error *);
    il_status (*find_cascade)(il_connection *, il_arena *, const il_table *, const char **child,
                              il_error *);
    il_status (*copy)(il_connection *, il_arena *, const char *to, il_error *);
    il_status (*views_prepare)(il_connection *, il_arena *, const il_view_change *, size_t count,
                               const il_events *, il_error *);
    il_status (*views_publish)(il_connection *, il_arena *, const il_view_change *, size_t count,
                               il_error *);
    /* Where comments are part of a view's definition, this makes one that has them. */
    il_status (*view_with_comments)(il_connection *, il_arena *, const il_view_change *,
                                    il_error *);
    il_status (*column_add)(il_connection *, il_arena *, const il_table *, const il_column *,
                            il_error *);
    il_status (*column_retype)(il_connection *, il_arena *, const il_table *, const il_column *,
                               il_error *);
} il_backend;

#define IL_DECLARE(name) extern const il_backend il_##name##_backend;
IL_ENGINE_TYPES(IL_DECLARE)
#undef IL_DECLARE

/* One configured engine. What `open` sets does not change afterwards. */
struct il_database {
    const il_engine_config *config;
    const il_backend *backend;
    il_engines *engines;
    pthread_mutex_t lock;       /* for opening, and for making schemas */
    pthread_mutex_t views_turn; /* so that a view which is made anew is not moved meanwhile */
    il_arena *arena;
    void *handle;        /* the driver's; NULL until it is open */
    const char *catalog; /* its name, where a schema's could be taken for it; or NULL */
    il_strings session;  /* statements for each new connection */
    IL_VEC(il_file_lock *) file_locks;
    atomic_size_t connections;
    atomic_bool is_spoiled;
};

struct il_engines {
    const il_config *config;
    const il_host *host;
    il_access access;
    il_arena *arena;
    atomic_size_t users;
    pthread_mutex_t flush_turn;

    pthread_mutex_t lock; /* for all below */
    IL_VEC(il_database *) databases;
    il_connection *watched;
    pthread_t watcher;
    pthread_cond_t wake;
    bool watching, closing;
};

struct il_connection {
    il_database *database;
    const il_backend *backend;
    const il_cancel *cancel;
    il_arena *arena;
    void *handle;            /* the driver's */
    const char *only_schema; /* see il_engine_config */
    const char *label;       /* for the witness of each INSERT; or NULL */
    bool has_meta_schema;    /* so that it is not asked for with each scratch table */
    bool wants_text;         /* of the query that is open */
    il_strings scratch_names;
    int shields; /* while above 0, nothing is interrupted */
    bool in_transaction, failed_in_transaction;

    pthread_mutex_t lock; /* for `interruptible`, and held while the watcher cancels */
    bool interruptible;
    il_connection *next_watched;
};

void il_engines_retain(il_engines *engines); /* il_engines_close undoes it */

void il_watcher_add(il_connection *connection);
void il_watcher_remove(il_connection *connection);
void il_watcher_stop(il_engines *engines);

static inline const il_cancel *il_connection_cancel(const il_connection *connection) {
    return connection->shields ? NULL : connection->cancel;
}
/* These two go around each call of the driver. */
il_status il_statement_enter(il_connection *connection, il_error *err);
il_status il_statement_leave(il_connection *connection, il_status status, il_error *err);

/* The driver's `query` and `next`, open to interruption. A batch without `release` is the end. */
il_status il_query_open(il_connection *connection, const il_sql *query, struct ArrowSchema *schema,
                        il_error *err);
il_status il_query_next(il_connection *connection, const il_sql *query, struct ArrowArray *batch,
                        il_error *err);

/* il_fetch for a statement whose columns are all text, integers or booleans. */
il_status il_fetch_plain(il_connection *connection, il_arena *arena, const il_sql *query,
                         il_rows *rows, il_error *err);
il_status il_fetch_plainf(il_connection *connection, il_arena *arena, il_rows *rows, il_error *err,
                          const char *format, ...);

/* `(query) AS q(c1, ...)`, so that columns can be told apart whatever their names. */
il_sql *il_numbered_source(il_arena *arena, const il_sql *query, size_t column_count);
/* il_order_carry, for a query with these columns. */
void il_keep_order(il_sql *outer, const il_sql *inner, il_columns columns, const char *prefix);
/* Selects each of `names` from `query` as text. */
il_sql *il_select_as_text(const il_connection *connection, il_arena *arena, const il_sql *query,
                          il_strings names);

/* For the backends' `confine`. */
il_status il_require_one_query(il_arena *arena, const il_sql *text, il_query **query,
                               il_error *err);
/* For engines that are judged by the query's text: it may name only the warehouse's tables, and
 * call none of `functions`, which ends with NULL. */
il_status il_confine_by_names(il_connection *connection, il_arena *arena, const il_sql *query,
                              const char *const *functions, il_error *err);
il_status il_refuse_reach(il_error *err, const char *what, const char *name);

/* `table` with the catalog that the engine needs to find it. */
il_table il_qualified(const il_connection *connection, const il_table *table);
/* Where the markers are. */
const char *il_meta_schema(const il_connection *connection);
bool il_is_scratch(const il_connection *connection, const il_table *table);
const char *il_table_format(const il_connection *connection, const il_table *table);
void il_scratch_drop_all(il_connection *connection);
/* A `column_retype` for table formats that can widen only a few types in place. */
il_status il_retype_by_rewriting(il_connection *connection, il_arena *arena, const il_table *table,
                                 const il_column *column, il_error *err);
il_status il_blame_view_change(il_arena *arena, const il_view_change *change, il_error *err);
/* The change's comments by column, in any letter case. */
il_map il_view_comments(il_arena *arena, const il_view_change *change);

/* These two are for an engine with fixed views. The second runs a statement that changes the
 * table's columns, and then makes Interlace's views over it anew. */
il_status il_fixed_view_publish(il_connection *connection, il_arena *arena,
                                const il_view_change *change, il_error *err);
il_status il_alter_under_views(il_connection *connection, const il_table *table,
                               const il_sql *statement, il_error *err);

/* For the backends' `list`. */
il_relation *il_catalog_add(il_arena *arena, il_catalog *catalog, const char *schema,
                            const char *name, bool is_view);
/* The build in `[CREATE VIEW name AS] SELECT * FROM build`; without a name for any other view. */
il_table il_shown_table(il_arena *arena, const il_dialect *dialect, const char *definition);
/* Adds rows of a schema, a name or NULL for the schema itself, and a view's definition or NULL. */
void il_catalog_add_fixed(il_arena *arena, il_catalog *catalog, const il_dialect *dialect,
                          const il_rows *rows);
il_status il_catalog_list(il_connection *connection, il_arena *arena, const il_table *scope,
                          il_catalog *catalog, il_error *err);

#endif
