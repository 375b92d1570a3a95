#include "state/codec.h"

#include <assert.h>
#include <inttypes.h>

static const int kind_codes[] = {[IL_STORED_TABLE] = 0,
                                 [IL_STORED_VIEW] = 1,
                                 [IL_STORED_TRANSFER] = 2,
                                 [IL_STORED_DELIVERY] = 3};
static const char PARTIAL[] = "partial", OVERWRITTEN[] = "overwritten";

int il_encode_kind(il_storage_kind kind) { return kind_codes[kind]; }

bool il_decode_kind(int64_t code, il_storage_kind *kind) {
    for (*kind = 0; *kind < IL_COUNT(kind_codes); ++*kind)
        if (kind_codes[*kind] == code) return true;
    return false;
}

const char *il_encode_ids(il_arena *arena, il_ids ids) {
    il_buf text = il_buf_new(arena);
    for (size_t i = 0; i < ids.count; i++)
        il_buf_printf(&text, "%s%" PRId64, i ? " " : "", ids.items[i]);
    return text.text;
}

il_ids il_decode_ids(il_arena *arena, const char *text) {
    const il_strings words = il_split(arena, text ? text : "", " ");
    il_ids ids = {0};
    for (size_t i = 0; i < words.count; i++) {
        int64_t id = 0;
        if (il_parse_int(words.items[i], &id)) IL_PUSH(arena, ids, id);
    }
    return ids;
}

const char *il_encode_inputs(il_arena *arena, il_inputs inputs) {
    assert(inputs.kind != IL_INPUTS_UNKNOWN);
    if (inputs.kind == IL_INPUTS_WHOLE) return il_join(arena, inputs.versions, " ");
    return inputs.kind == IL_INPUTS_PARTIAL ? PARTIAL : OVERWRITTEN;
}

il_inputs il_decode_inputs(il_arena *arena, const char *text) {
    if (il_equal(text, PARTIAL)) return (il_inputs){IL_INPUTS_PARTIAL};
    if (il_equal(text, OVERWRITTEN)) return (il_inputs){IL_INPUTS_OVERWRITTEN};
    return (il_inputs){IL_INPUTS_WHOLE, il_split(arena, text, " ")};
}

const char *il_encode_sources(il_arena *arena, il_sources sources) {
    return il_format(arena, "%s%s", sources.unseen ? "?" : "",
                     sources.digest ? sources.digest : "");
}

il_sources il_decode_sources(const char *text) {
    const bool unseen = *text == '?';
    return (il_sources){text[unseen] ? text + unseen : NULL, unseen};
}

const char *il_encode_checked(il_arena *arena, il_checked checked) {
    return checked.failed ? il_format(arena, "!%s", checked.digest) : checked.digest;
}

il_checked il_decode_checked(const char *text) {
    const bool failed = text && *text == '!';
    return (il_checked){failed ? text + 1 : text, failed};
}
