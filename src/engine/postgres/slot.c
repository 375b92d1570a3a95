#include "engine/postgres/slot.h"

#include <string.h>

#include "base/clock.h"
#include "engine/backend.h"
#include "engine/postgres/pgoutput.h"

/* The server decodes from the slot's last restart point at every read, so reads are large. */
enum { MESSAGES_AT_ONCE = 100000 };

static const int64_t CHECK_EVERY = IL_SECOND;

/* The server spells each value as the reading session says. */
static const char spelling[] = "SET IntervalStyle = 'postgres'; SET bytea_output = 'hex'";

#define AS_NUMBER(place) "CAST(" place " - '0/0' AS bigint)"
#define AS_PLACE "CAST('0/0' AS pg_lsn) + %D"

struct il_slot {
    il_arena *arena;
    il_slot_options options;
    il_engines *engines;
    il_connection *reading, *asking;
    il_decoder decoder;
    int64_t checked_at; /* the publication, on the monotonic clock */
};

static const char *qualified(il_arena *arena, const char *table) {
    return strchr(table, '.') ? table : il_format(arena, "public.%s", table);
}

static il_status refuse_slot(const il_slot *slot, const char *fault, il_error *err) {
    il_error_set(err, IL_EREFUSED, (il_location){0}, "the slot \"%s\" %s", slot->options.name,
                 fault);
    return il_hint(
        err,
        "on a server with wal_level = logical, make one with SELECT "
        "pg_create_logical_replication_slot('%s', 'pgoutput'); it has only later changes",
        slot->options.name);
}

static il_status find_places(il_slot *slot, il_arena *arena, int64_t *consumed, int64_t *end,
                             il_error *err) {
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(
        slot->asking, arena, &rows, err,
        "SELECT " AS_NUMBER("confirmed_flush_lsn") ", " AS_NUMBER(
            "pg_current_wal_flush_lsn()") ", plugin = 'pgoutput' AND database = "
                                          "current_database(), wal_status"
                                          " FROM pg_replication_slots WHERE slot_name = %L",
        slot->options.name));
    if (!rows.count) return refuse_slot(slot, "does not exist", err);
    if (!il_equal(il_cell(&rows, 0, 2), "true"))
        return refuse_slot(slot, "is of another database, or has another plugin than pgoutput",
                           err);
    if (il_equal(il_cell(&rows, 0, 3), "lost"))
        return refuse_slot(slot, "fell so far behind that the server has dropped its changes", err);
    if (!il_cell(&rows, 0, 0)) return refuse_slot(slot, "is still being made", err);
    il_parse_int(il_cell(&rows, 0, 0), consumed);
    il_parse_int(il_cell(&rows, 0, 1), end);
    return IL_OK;
}

/* A table that it leaves out, or a kind of change, would never be heard of. */
static il_status check_publication(il_slot *slot, il_arena *arena, il_error *err) {
    const char *name = slot->options.publication;
    il_rows rows = {0};
    slot->checked_at = il_monotonic();
    IL_TRY(il_fetch_plainf(slot->asking, arena, &rows, err,
                           "SELECT schemaname || '.' || tablename FROM pg_publication_tables"
                           " JOIN pg_publication USING (pubname) WHERE pubname = %L"
                           " AND pubinsert AND pubupdate AND pubdelete AND pubtruncate",
                           name));
    for (size_t i = 0; i < slot->options.tables.count; i++) {
        const char *table = slot->options.tables.items[i];
        if (il_strings_have(rows.cells, table)) continue;
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "there is no publication \"%s\" with the inserts, updates, deletes and "
                     "truncations of %s",
                     name, table);
        return il_hint(err,
                       "run CREATE PUBLICATION %s FOR TABLE %s before making the slot; for a "
                       "partitioned table, add WITH (publish_via_partition_root); if the table has "
                       "been changed outside the publication, load it afresh",
                       name, table);
    }
    return IL_OK;
}

il_status il_slot_places(il_slot *slot, int64_t *consumed, int64_t *end, il_error *err) {
    il_arena *arena = il_arena_new();
    il_status status = find_places(slot, arena, consumed, end, err);
    /* A table that is dropped and made again leaves the publication, and no message says so. */
    if (status == IL_OK && il_monotonic() - slot->checked_at >= CHECK_EVERY)
        status = check_publication(slot, arena, err);
    il_arena_free(arena);
    return status;
}

static il_status find_key(il_slot *slot, il_arena *arena, il_slot_table *table, int identity,
                          il_error *err) {
    il_rows key = {0};
    const il_table name = {NULL, table->schema, table->name};
    IL_TRY(il_fetch_plainf(
        slot->asking, arena, &key, err,
        "SELECT CAST(attname AS text) FROM pg_index JOIN pg_attribute ON attrelid = indrelid"
        " AND attnum = ANY(indkey) WHERE indisprimary AND indrelid = to_regclass(%L)",
        il_sql_format(arena, &il_postgres, "%T", &name)->buf.text));
    for (size_t i = 0; i < table->columns.count; i++) {
        const bool is_primary = il_strings_have(key.cells, table->columns.items[i]);
        if (identity == IL_IDENTITY_FULL) table->is_key[i] = is_primary;
        table->hides_primary_key |= is_primary && !table->is_key[i];
    }
    return IL_OK;
}

static il_status meet(void *context, il_slot_table *table, int identity, il_error *err) {
    il_slot *slot = context;
    il_arena *arena = il_arena_new();
    table->is_wanted = il_strings_have(slot->options.tables,
                                       il_format(arena, "%s.%s", table->schema, table->name));
    table->hides_primary_key = false;
    il_status status = IL_OK;
    if (!table->is_wanted)
        status = check_publication(slot, arena, err); /* it may be one of ours under a new name */
    else if (identity == IL_IDENTITY_FULL || identity == IL_IDENTITY_INDEX)
        status = find_key(slot, arena, table, identity, err);
    il_arena_free(arena);
    return status;
}

il_status il_slot_open(const il_config *config, const il_host *host, const il_cancel *cancel,
                       il_slot_options options, il_slot **slot, il_error *err) {
    il_arena *arena = il_arena_new();
    il_slot *self = IL_NEW(arena, il_slot);
    *self = (il_slot){arena, options,
                      .decoder = {arena, il_map_new(arena), .meet = meet, .context = self}};
    self->options.tables = (il_strings){0};
    for (size_t i = 0; i < options.tables.count; i++)
        IL_PUSH(arena, self->options.tables, qualified(arena, options.tables.items[i]));
    il_engine_config *engine = IL_NEW(arena, il_engine_config);
    *engine = (il_engine_config){.name = "cdc",
                                 .type = &il_postgres_engine,
                                 .dialect = &il_postgres,
                                 .database = options.address};
    il_config *own = IL_NEW(arena, il_config);
    *own = (il_config){.root = config->root, .name = config->name, .default_engine = engine};
    IL_PUSH(arena, own->engines, engine);
    self->engines = il_engines_open(own, host, IL_READ_WRITE);
    il_status status = il_connect(self->engines, engine, cancel, &self->reading, err);
    if (status == IL_OK) status = il_connect(self->engines, engine, cancel, &self->asking, err);
    if (status == IL_OK) status = il_executef(self->reading, err, "%s", spelling);
    if (status == IL_OK) status = il_executef(self->asking, err, "%s", spelling);
    if (status == IL_OK) status = check_publication(self, arena, err);
    if (status != IL_OK) il_slot_close(self);
    *slot = status == IL_OK ? self : NULL;
    return status;
}

void il_slot_close(il_slot *slot) {
    if (!slot) return;
    il_disconnect(slot->reading);
    il_disconnect(slot->asking);
    il_engines_close(slot->engines);
    il_arena_free(slot->arena);
}

static il_status decode_batch(il_slot *slot, const struct ArrowArray *batch, il_error *err) {
    const struct ArrowArray *column = batch->children[0];
    const int32_t *ends = (const int32_t *)column->buffers[1] + column->offset + batch->offset;
    const uint8_t *bytes = column->buffers[2];
    il_arena *scratch = il_arena_new();
    il_status status = IL_OK;
    for (int64_t i = 0; status == IL_OK && i < batch->length; i++)
        status = il_pgoutput_decode(&slot->decoder, scratch, bytes + ends[i],
                                    (size_t)(ends[i + 1] - ends[i]), err);
    il_arena_free(scratch);
    return status;
}

il_status il_slot_read(il_slot *slot, il_slot_reader reader, int64_t *until, il_error *err) {
    il_arena *arena = il_arena_new();
    const il_sql *query =
        il_sql_format(arena, &il_postgres,
                      "SELECT data FROM pg_logical_slot_peek_binary_changes(%L, " AS_PLACE ", %d,"
                      " 'proto_version', '1', 'publication_names', quote_ident(%L))",
                      slot->options.name, *until, MESSAGES_AT_ONCE, slot->options.publication);
    struct ArrowSchema schema = {0};
    int64_t messages = 0;
    slot->decoder.reader = reader;
    il_status status = il_query_open(slot->reading, query, &schema, err);
    while (status == IL_OK) {
        struct ArrowArray batch;
        status = il_query_next(slot->reading, query, &batch, err);
        if (status != IL_OK || !batch.release) break;
        messages += batch.length;
        status = decode_batch(slot, &batch, err);
        batch.release(&batch);
    }
    if (schema.release) schema.release(&schema);
    slot->reading->backend->driver->finish(slot->reading);
    if (messages >= MESSAGES_AT_ONCE || slot->decoder.last_end > *until)
        *until = slot->decoder.last_end;
    il_arena_free(arena);
    return status;
}

il_status il_slot_advance(il_slot *slot, int64_t place, il_error *err) {
    return il_executef(slot->asking, err,
                       "SELECT 1 FROM pg_replication_slot_advance(%L, " AS_PLACE ")",
                       slot->options.name, place);
}

il_status il_slot_current_value(il_slot *slot, il_arena *arena, const il_row_change *change,
                                size_t column, const char **value, il_error *err) {
    const il_slot_table *table = change->table;
    il_sql *query =
        il_sql_format(arena, &il_postgres, "SELECT CAST(%I AS text) FROM %T WHERE true",
                      table->columns.items[column], &(il_table){NULL, table->schema, table->name});
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->is_key[i])
            il_sql_append(query, " AND %I = %L", table->columns.items[i], change->values[i]);
    il_rows rows = {0};
    IL_TRY(il_fetch_plain(slot->asking, arena, query, &rows, err));
    *value = rows.count ? il_cell(&rows, 0, 0) : NULL;
    return IL_OK;
}

il_status il_slot_current_columns(il_slot *slot, il_arena *arena, il_strings *columns,
                                  il_error *err) {
    il_sql *query =
        il_sql_format(arena, &il_postgres,
                      "SELECT CAST(attname AS text) FROM pg_publication_tables JOIN pg_attribute"
                      " ON attrelid = to_regclass(quote_ident(schemaname) || '.' ||"
                      " quote_ident(tablename)) AND attname = ANY(attnames)"
                      /* Version 15 lists generated columns, and does not send them. */
                      " WHERE attgenerated = '' AND pubname = %L AND lower(schemaname || '.' || "
                      "tablename) IN (NULL",
                      slot->options.publication);
    for (size_t i = 0; i < slot->options.tables.count; i++)
        il_sql_append(query, ", lower(%L)", slot->options.tables.items[i]);
    il_sql_append(query, ")");
    il_rows rows = {0};
    IL_TRY(il_fetch_plain(slot->asking, arena, query, &rows, err));
    *columns = rows.cells;
    return IL_OK;
}
