/* How the records' typed fields are spelt in the state's columns. These spellings are the stored
 * format, whatever the enums and structures come to be. */
#ifndef IL_STATE_CODEC_H
#define IL_STATE_CODEC_H

#include "plan/records.h"

int il_encode_kind(il_storage_kind kind);
bool il_decode_kind(int64_t code, il_storage_kind *kind); /* false for an unknown one */

const char *il_encode_ids(il_arena *arena, il_ids ids);
il_ids il_decode_ids(il_arena *arena, const char *text);

const char *il_encode_inputs(il_arena *arena, il_inputs inputs);
il_inputs il_decode_inputs(il_arena *arena, const char *text);

const char *il_encode_sources(il_arena *arena, il_sources sources);
il_sources il_decode_sources(const char *text);

const char *il_encode_checked(il_arena *arena, il_checked checked);
il_checked il_decode_checked(const char *text);

#endif
