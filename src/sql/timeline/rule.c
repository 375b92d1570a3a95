#include "base/hash.h"
#include "sql/timeline/walk.h"

static size_t column_index(il_strings columns, const char *name) {
    size_t at = 0;
    while (at < columns.count && !il_equal_nocase(columns.items[at], name)) at++;
    return at;
}

const il_time_rule *il_time_rule_from(il_arena *arena, const il_need *need) {
    const il_formula given = il_formula_bare(need->formula);
    const bool is_timed = need->spread == IL_SPREAD_SAME || need->spread == IL_SPREAD_LATER;
    il_time_rule *rule = IL_NEW(arena, il_time_rule);
    il_formula *formula = IL_NEW(arena, il_formula);
    *rule =
        (il_time_rule){need->spread, .dialect = is_timed && given.count > 1 ? need->dialect : NULL,
                       .possible = need->possible, .formula = formula};
    il_hash hash = il_hash_new();
    static const char *const spreads[] = {[IL_SPREAD_NONE] = "none",
                                          [IL_SPREAD_SAME] = "same",
                                          [IL_SPREAD_LATER] = "later",
                                          [IL_SPREAD_ALL] = "all"};
    il_hash_field(&hash, spreads[rule->spread]);
    il_hash_number(&hash, rule->possible);
    il_hash_field(&hash, rule->dialect ? rule->dialect->name : NULL);
    for (size_t i = 0; i < given.count; i++) {
        il_piece piece = given.items[i];
        piece = (il_piece){il_strdup(arena, piece.text), piece.kind, piece.keyword, piece.role};
        IL_PUSH(arena, *formula, piece);
        il_hash_number(&hash, il_is_column(&piece));
        il_hash_field(&hash, il_is_column(&piece) ? il_lower(arena, piece.text) : piece.text);
        if (il_is_column(&piece) && !il_strings_have(rule->columns, piece.text))
            IL_PUSH(arena, rule->columns, piece.text);
    }
    for (size_t i = 0; is_timed && i < need->absent.count; i++) {
        IL_PUSH(arena, rule->absent, il_lower(arena, need->absent.items[i]));
        il_hash_field(&hash, rule->absent.items[i]);
    }
    rule->digest = il_hash_finish(&hash, arena);
    return rule;
}

const il_time_rule *il_time_rule_of(il_arena *arena, const char *column) {
    const il_formula lone = il_formula_of(arena, il_piece_column(column, NULL));
    return il_time_rule_from(arena, &(il_need){IL_SPREAD_SAME, lone});
}

const il_time_rule *il_time_rule_blind(il_arena *arena, il_spread spread) {
    return il_time_rule_from(arena, &(il_need){spread});
}

void il_time_rule_write(il_sql *out, const il_time_rule *rule, il_strings spellings) {
    for (size_t i = 0; i < rule->formula->count; i++) {
        const il_piece *piece = &rule->formula->items[i];
        if (il_is_column(piece))
            il_sql_append(out, " %I", spellings.items[column_index(rule->columns, piece->text)]);
        else
            il_sql_append(out, " %s", piece->text);
    }
}
