#include "ops/rows.h"

#include "base/yaml.h"
#include "exec/column_types.h"

il_value *il_typed_cell(il_arena *arena, const il_dialect *dialect, const char *type,
                        const char *text) {
    if (!text) return il_null(arena);
    if (il_equal_nocase(type, "boolean")) return il_bool(arena, il_equal(text, "true"));
    const il_value_kind kind = il_number_kind(text);
    const bool is_number = kind != IL_STRING && il_type_is_number(il_type_parse(dialect, type));
    return il_scalar(arena, is_number ? kind : IL_STRING, text);
}
