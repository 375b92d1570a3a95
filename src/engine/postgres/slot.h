/* Reads a logical replication slot of the plugin pgoutput, through SQL. Reading consumes nothing:
 * the server keeps each change until il_slot_advance has passed it. */
#ifndef IL_ENGINE_POSTGRES_SLOT_H
#define IL_ENGINE_POSTGRES_SLOT_H

#include "engine/engine.h"

typedef struct il_slot il_slot;

typedef struct il_slot_options {
    const char *address, *name, *publication;
    il_strings tables; /* as schema.table */
} il_slot_options;

typedef struct il_slot_table {
    const char *schema, *name;
    il_strings columns;
    int64_t oid;
    bool *is_key;
    bool is_wanted;
    bool hides_primary_key; /* its replica identity is another index, so a delete lacks that key */
    void *note;             /* the reader's; NULL again when the table's columns change */
} il_slot_table;

/* Stands for a large value that an update left as it was, and that the server did not send. */
extern const char il_slot_unchanged[];

typedef struct il_row_change {
    const char *kind; /* insert, update, delete or truncate */
    il_slot_table *table;
    const char **values;    /* as text, by column; NULL for NULL, and all of it for a truncate */
    int64_t commit, number; /* its transaction's place in the log, and its own in that, from 1 */
    int64_t committed_at;
} il_row_change;

typedef struct il_slot_reader {
    il_status (*take)(void *context, const il_row_change *change, il_error *err);
    void *context;
} il_slot_reader;

/* Fails, with what to do, if the slot or the publication does not fit. */
il_status il_slot_open(const il_config *config, const il_host *host, const il_cancel *cancel,
                       il_slot_options options, il_slot **slot, il_error *err);
void il_slot_close(il_slot *slot); /* takes NULL */

/* Places in the server's log: up to where the slot is consumed, and where the log ends. Fails
 * if the slot or the publication no longer fits. */
il_status il_slot_places(il_slot *slot, int64_t *consumed, int64_t *end, il_error *err);
/* Gives whole transactions up to `*until`, in order. If it stops early, it lowers that. An update
 * of a key comes as a delete and an insert. */
il_status il_slot_read(il_slot *slot, il_slot_reader reader, int64_t *until, il_error *err);
il_status il_slot_advance(il_slot *slot, int64_t place, il_error *err);

/* These ask the tables as they are now, and may be called during a read. */
il_status il_slot_current_value(il_slot *slot, il_arena *arena, const il_row_change *change,
                                size_t column, const char **value, il_error *err);
il_status il_slot_current_columns(il_slot *slot, il_arena *arena, il_strings *columns,
                                  il_error *err);

#endif
