#include "mcp/bounds.h"

#include <string.h>

#include "base/json.h"

enum { BYTES_FOR_AN_ITEM = 64, MOST_CUTS_NAMED = 5 };

typedef struct cutting {
    il_arena *arena;
    size_t most; /* items in one list or object */
    il_strings cuts;
} cutting;

static void note_cut(cutting *self, const char *key, size_t kept, size_t all, const char *unit) {
    if (self->cuts.count < MOST_CUTS_NAMED)
        IL_PUSH(self->arena, self->cuts,
                il_format(self->arena, "\"%s\" has %zu of %zu %s", key, kept, all, unit));
}

static il_value *cut(cutting *self, const char *key, const il_value *value) {
    enum { LEAST_FIELDS = 32 }; /* so that a record stays whole */
    il_value *copy = IL_NEW(self->arena, il_value);
    *copy = (il_value){value->kind, value->text, .arena = self->arena};
    size_t length = self->most * BYTES_FOR_AN_ITEM;
    if (value->kind == IL_STRING && strlen(value->text) > length) {
        while (length && (value->text[length] & 0xC0) == 0x80) length--;
        copy->text = il_format(self->arena, "%.*s...", (int)length, value->text);
        note_cut(self, key, length, strlen(value->text), "bytes");
    }
    const size_t most =
        value->kind == IL_OBJECT && self->most < LEAST_FIELDS ? LEAST_FIELDS : self->most;
    if (il_size(value) > most) note_cut(self, key, most, il_size(value), "items");
    for (size_t i = 0; i < il_size(value) && i < most; i++) {
        const il_member *member = &value->members.items[i];
        IL_PUSH(self->arena, copy->members,
                {member->key, cut(self, member->key ? member->key : key, member->value)});
    }
    return copy;
}

const char *il_bounded_json(il_arena *arena, const il_value *value, il_strings *cuts) {
    const char *json = il_json(arena, value);
    il_arena *last = NULL;
    for (size_t most = IL_MOST_RESULT_BYTES / BYTES_FOR_AN_ITEM;
         strlen(json) > IL_MOST_RESULT_BYTES && most; most = most * 2 / 3) {
        il_arena_free(last);
        cutting self = {last = il_arena_new(), most};
        json = il_json(last, cut(&self, "result", value));
        *cuts = self.cuts;
    }
    if (last) il_arena_adopt(arena, last);
    return json;
}
