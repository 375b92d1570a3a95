#include "engine/postgres/pgoutput.h"

#include <inttypes.h>
#include <string.h>

static const int64_t YEAR_2000 = 946684800 * IL_SECOND;

const char il_slot_unchanged[] = "";

/* Past its end it gives zeros, and remembers that. */
typedef struct message {
    il_arena *arena;
    const uint8_t *at, *end;
    bool is_short;
} message;

static int64_t number(message *in, int bytes) {
    uint64_t value = 0;
    in->is_short |= in->end - in->at < bytes;
    while (!in->is_short && bytes--) value = value << 8 | *in->at++;
    return (int64_t)value;
}

static const char *text_of_length(message *in, size_t length) {
    in->is_short |= (size_t)(in->end - in->at) < length;
    if (in->is_short) return "";
    in->at += length;
    return il_strndup(in->arena, (const char *)in->at - length, length);
}

static const char *text(message *in) {
    return text_of_length(in, strnlen((const char *)in->at, (size_t)(in->end - in->at)) + 1);
}

static const char *table_number(message *in) {
    return il_format(in->arena, "%" PRId64, number(in, 4));
}

static bool is_same_table(const il_slot_table *known, const il_slot_table *table) {
    bool same = known && il_equal(known->schema, table->schema) &&
                il_equal(known->name, table->name) && known->columns.count == table->columns.count;
    for (size_t i = 0; same && i < table->columns.count; i++)
        same = il_equal(known->columns.items[i], table->columns.items[i]);
    return same;
}

/* Each read starts with these again. */
static il_status read_table(il_decoder *self, message *in, il_error *err) {
    const char *id = table_number(in);
    il_slot_table read = {.schema = text(in)};
    read.name = text(in);
    const int identity = (int)number(in, 1);
    const size_t count = (size_t)number(in, 2);
    read.is_key = IL_NEW_ARRAY(in->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        read.is_key[i] = number(in, 1) & 1;
        IL_PUSH(in->arena, read.columns, text(in));
        number(in, 8); /* its type */
    }
    il_slot_table *table = il_map_get(&self->tables, id);
    if (!is_same_table(table, &read)) {
        table = IL_NEW(self->arena, il_slot_table);
        *table =
            (il_slot_table){il_strdup(self->arena, read.schema), il_strdup(self->arena, read.name),
                            .is_key = IL_NEW_ARRAY(self->arena, bool, count)};
        for (size_t i = 0; i < count; i++)
            IL_PUSH(self->arena, table->columns, il_strdup(self->arena, read.columns.items[i]));
        il_parse_int(id, &table->oid);
        il_map_put(&self->tables, il_strdup(self->arena, id), table);
    }
    if (count) memcpy(table->is_key, read.is_key, count);
    return self->meet(self->context, table, identity, err);
}

static const char **read_row(message *in, const il_slot_table *table) {
    const char **values = IL_NEW_ARRAY(in->arena, const char *, table->columns.count);
    in->is_short |= (size_t)number(in, 2) != table->columns.count;
    for (size_t i = 0; !in->is_short && i < table->columns.count; i++) {
        const int64_t kind = number(in, 1);
        if (kind == 't') values[i] = text_of_length(in, (size_t)number(in, 4));
        if (kind == 'u') values[i] = il_slot_unchanged;
    }
    return values;
}

/* Those of other tables are counted too, so that a number does not depend on `tables`. */
static il_status give(il_decoder *self, const message *in, const char *kind, il_slot_table *table,
                      const char **values, il_error *err) {
    self->change.number++;
    self->change.kind = kind;
    self->change.table = table;
    self->change.values = values;
    return in->is_short || !table->is_wanted
               ? IL_OK
               : self->reader.take(self->reader.context, &self->change, err);
}

static il_status read_change(il_decoder *self, message *in, int64_t kind, il_error *err) {
    il_slot_table *table = il_map_get(&self->tables, table_number(in));
    in->is_short |= !table;
    if (!table) return IL_OK;
    const int64_t first = number(in, 1);
    const char **old = first == 'N' ? NULL : read_row(in, table);
    if (kind == 'D') return give(self, in, "delete", table, old, err);
    if (old) number(in, 1);
    const char **values = read_row(in, table);
    bool moves = false;
    for (size_t i = 0; old && i < table->columns.count; i++) {
        if (values[i] == il_slot_unchanged && old[i]) values[i] = old[i];
        moves |= table->is_key[i] && !il_equal(old[i], values[i]);
    }
    if (moves)
        IL_TRY(give(self, in, "delete", table, old, err));
    else
        self->change.number++; /* the same numbers, whatever the key is taken to be */
    return give(self, in, kind == 'I' || moves ? "insert" : "update", table, values, err);
}

static il_status read_truncation(il_decoder *self, message *in, il_error *err) {
    int64_t count = number(in, 4);
    number(in, 1);
    while (count-- && !in->is_short) {
        il_slot_table *table = il_map_get(&self->tables, table_number(in));
        if (table) IL_TRY(give(self, in, "truncate", table, NULL, err));
    }
    return IL_OK;
}

il_status il_pgoutput_decode(il_decoder *decoder, il_arena *scratch, const uint8_t *bytes,
                             size_t length, il_error *err) {
    message in = {scratch, bytes, bytes + length};
    const int64_t kind = number(&in, 1);
    if (kind == 'B') {
        decoder->change = (il_row_change){.commit = number(&in, 8)};
        decoder->change.committed_at = YEAR_2000 + number(&in, 8);
    } else if (kind == 'C') {
        number(&in, 1);
        number(&in, 8);
        decoder->last_end = number(&in, 8);
    } else if (kind == 'R') {
        IL_TRY(read_table(decoder, &in, err));
    } else if (kind == 'I' || kind == 'U' || kind == 'D') {
        IL_TRY(read_change(decoder, &in, kind, err));
    } else if (kind == 'T') {
        IL_TRY(read_truncation(decoder, &in, err));
    }
    if (!in.is_short) return IL_OK;
    return il_fail(err, IL_EENGINE, "the slot gave a message of type %c that cannot be read",
                   (char)kind);
}
