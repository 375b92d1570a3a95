/* An expression over columns, as a flat list of pieces, which can be put into one another. */
#ifndef IL_SQL_TIMELINE_FORMULA_H
#define IL_SQL_TIMELINE_FORMULA_H

#include "sql/syntax/tree.h"

typedef struct il_piece {
    const char *text; /* a token's spelling, or a column's name */
    uint8_t kind, keyword, role;
    bool possible;        /* the owner may have no such column */
    size_t position;      /* from 1, of a column that has no name here */
    const il_from *owner; /* NULL outside a SELECT, and for a name that several items may have */
} il_piece;

typedef struct il_formula {
    il_piece *items;
    size_t count, capacity;
} il_formula;

static inline bool il_is_column(const il_piece *piece) { return piece->role == IL_ROLE_COLUMN; }

il_piece il_piece_column(const char *name, const il_from *owner);
il_formula il_formula_of(il_arena *arena, il_piece piece);
/* Appends `part`, in brackets unless it is one piece. */
void il_formula_embed(il_arena *arena, il_formula *formula, il_formula part);
/* Without brackets around all of it. */
il_formula il_formula_bare(il_formula formula);
/* Its columns alone, or those of one owner. */
il_formula il_formula_columns(il_arena *arena, il_formula formula, const il_from *owner);

bool il_formula_equal(il_formula left, il_formula right);
/* With `to` wherever `from` is a whole operand. Returns whether there was such a place. */
bool il_formula_replace(il_arena *arena, il_formula *formula, il_formula from, il_formula to);
/* Whether it is surely NULL when one of its columns is. */
bool il_formula_is_strict(il_formula formula);
/* Whether it never falls as `key` rises. */
bool il_formula_rises_with(il_formula formula, il_formula key);
/* Without a literal that is subtracted at its end. */
il_formula il_formula_minuend(il_formula formula);

#endif
