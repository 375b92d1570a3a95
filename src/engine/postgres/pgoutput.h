/* Decodes version 1 of Postgres's logical replication messages. */
#ifndef IL_ENGINE_POSTGRES_PGOUTPUT_H
#define IL_ENGINE_POSTGRES_PGOUTPUT_H

#include "base/map.h"
#include "engine/postgres/slot.h"

/* A table's REPLICA IDENTITY, by the protocol's letters. */
enum { IL_IDENTITY_FULL = 'f', IL_IDENTITY_INDEX = 'i' };

typedef struct il_decoder {
    il_arena *arena; /* for the tables */
    il_map tables;   /* by their numbers */
    il_slot_reader reader;
    /* Sets `is_wanted`. Under FULL the message marks every column, so it sets the key too. */
    il_status (*meet)(void *context, il_slot_table *table, int identity, il_error *err);
    void *context;
    il_row_change change;
    int64_t last_end; /* of the latest transaction that is whole */
} il_decoder;

il_status il_pgoutput_decode(il_decoder *decoder, il_arena *scratch, const uint8_t *bytes,
                             size_t length, il_error *err);

#endif
