/* What the parts of a write share. In statements, "_s" is the source and "_t" the target: names
 * that no struct column is likely to have, as DuckDB would take "s.id" for a field of one. */
#ifndef IL_EXEC_WRITE_WORK_H
#define IL_EXEC_WRITE_WORK_H

#include "engine/catalog.h"
#include "exec/column_types.h"
#include "exec/write.h"
#include "sql/phrases.h"

/* Formats SQL in the write's arena and dialect. */
#define IL_WRITE_SQL(write, ...) il_sql_format((write)->arena, (write)->work->dialect, __VA_ARGS__)

/* A column that this write gives values to. */
typedef struct il_written {
    const char *name, *type; /* the target's, once it has evolved */
    const il_sql *value;     /* from a source row; NULL for a column that the strategy fills */
    bool is_key;
    bool has_nulls; /* of a key: among the rows being joined to the target */
} il_written;

typedef struct il_strategy_unit {
    /* Declares the columns that the strategy keeps beside the model's. May be NULL. */
    il_status (*add_columns)(il_write *write, il_error *err);
    /* With add_columns: all written columns of the rows that start a new table. */
    const il_sql *(*first_rows)(const il_write *write);
    /* Changes an existing table that has evolved, and sets `rows`, `changed` and `touched`. */
    il_status (*apply)(il_write *write, il_error *err);
} il_strategy_unit;

extern const il_strategy_unit il_replace_unit, il_append_unit, il_merge_unit, il_hash_merge_unit,
    il_full_merge_unit, il_scd_unit, il_incremental_unit;

struct il_write_work {
    const il_dialect *dialect;
    const il_phrases *phrases;
    const il_strategy_unit *strategy;
    IL_VEC(il_table) scratch;

    const il_sql *query;  /* until it is evaluated */
    const il_sql *source; /* the model's rows, as an item of FROM; NULL if it has no schema */
    bool target_made;     /* the source was evaluated straight into the new target */
    int64_t source_rows;
    const il_sql *deletions; /* like il_rows_incoming, the rows that `delete_when` took; or NULL */
    il_columns source_columns, target_columns;

    IL_VEC(il_written) written;
    il_strings keys; /* as the target spells them, in the order of `key` */
    il_columns added, retyped;

    il_windowing windowing;
    il_periods rewritten;
};

bool il_write_is_keyed(const il_write *write);
/* Whether the source is all that there is, so that a key which it lacks has gone. An extract that
 * was given a cursor is not. */
bool il_write_is_whole(const il_write *write);
il_table il_write_scratch(il_write *write);
il_status il_write_analyze(il_write *write, const il_table *table, il_error *err);

/* source.c */
/* A query without rows, for a model that gave no schema and has no table yet. */
il_status il_source_from_declarations(il_write *write, il_error *err);
/* Fails unless the source has the column that the config's `role` names. */
il_status il_source_require(const il_write *write, const char *role, const char *name,
                            const il_column **column, il_error *err);
il_status il_source_time_column(const il_write *write, const il_column **column, il_error *err);
/* Fails, with examples, on rows of `from` that have no time. */
il_status il_source_measure_times(il_write *write, const il_sql *from, il_time_span *span,
                                  il_error *err);
/* Takes the rows that `delete_when` matches out of the source. */
il_status il_source_split_deletions(il_write *write, il_error *err);
/* Fails, with examples, if a key repeats in `from`. `whose` starts the message. */
il_status il_refuse_duplicate_keys(il_write *write, const il_sql *from, const char *whose,
                                   il_error *err);

/* columns.c */
/* Fills `written`, `added` and `retyped`. Reads the target, so it is outside a transaction. */
il_status il_columns_match(il_write *write, il_error *err);
/* A column that the strategy fills. One that the target has already keeps its type. */
const il_written *il_columns_add_own(il_write *write, const char *name, const char *type);
il_written *il_written_find(const il_write *write, const char *name);
il_status il_columns_evolve(il_write *write, il_error *err);

/* retype.c */
/* Settles a column whose type in the source differs from its type in the target. */
il_status il_column_reconcile(il_write *write, const il_column *source, il_written *column,
                              il_error *err);

/* rows.c */
/* A query for the source's rows under the target's names and types. */
const il_sql *il_rows_incoming(const il_write *write);
/* The written columns of `rows`, a query, as whole rows of the target: NULL in the others. */
const il_sql *il_rows_widened(const il_write *write, const il_sql *rows);
il_status il_rows_insert(il_write *write, const il_sql *rows, il_error *err);
/* Replaces the target's rows that meet `condition` by the source's. */
il_status il_rows_overwrite(il_write *write, const il_sql *condition, il_error *err);
il_status il_rows_count(il_write *write, const il_sql *condition, int64_t *count, il_error *err);
/* `from` is what follows FROM. */
il_status il_any_row(il_write *write, const il_sql *from, bool *found, il_error *err);
/* Whether, in `columns`, the query `rows` has more than the target's rows that meet `condition`. */
il_status il_rows_any_new(il_write *write, const il_sql *rows, il_columns columns,
                          const il_sql *condition, bool *found, il_error *err);
il_strings il_written_names(const il_write *write);

/* keyed.c */
#define IL_CHANGE_COLUMN "_interlace_change"

/* How source rows differ from the target's. */
typedef struct il_difference {
    const il_sql *source, *target; /* queries */
    const il_sql *changed;         /* the condition on a pair with one key */
    bool finds_vanished;
    /* Found: the written columns, and "new", "changed" or "vanished" in IL_CHANGE_COLUMN. */
    il_table changes;
    il_row_counts counts;
} il_difference;

const il_sql *il_keys_match(const il_write *write, const char *left, const char *right);
/* Some column of the model differs between "_s" and "_t". */
const il_sql *il_values_differ(const il_write *write);
il_status il_difference_find(il_write *write, il_difference *difference, il_error *err);
/* Makes the target's rows those that the difference found, and sets the write's results. */
il_status il_difference_apply(il_write *write, const il_difference *difference, il_error *err);
/* One MERGE of the query `rows`; `first_action` is a WHEN clause, or "". */
il_status il_upsert(il_write *write, const il_sql *rows, const char *first_action, il_error *err);
/* The target's rows with a key that the query `rows` has. */
const il_sql *il_rows_with_keys(const il_write *write, const il_sql *rows);
/* What the target holds after il_upsert of `rows`, for those keys. */
const il_sql *il_rows_upserted(const il_write *write, const il_sql *rows);

/* changed_rows.c. Each comes before the target changes, and sets `changed_rows`. */
/* For an upsert of the query `rows`. `pairs` gets a row for each that is new or `differs`, in which
 * _interlace_found is NULL for a new one. */
il_status il_trace_upsert(il_write *write, const il_sql *rows, const il_sql *differs,
                          const il_sql *stays, il_table *pairs, il_error *err);
/* For any change within the query `rows` of the target. It does nothing unless it is asked for. */
il_status il_trace_rewrite(il_write *write, const il_sql *rows, il_error *err);

/* strategy_incremental.c */
/* Narrows the query to the windows that are due. */
il_status il_incremental_narrow(il_write *write, il_error *err);

#endif
