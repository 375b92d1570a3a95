/* Makes a flow from others. Work is paid for from a budget, so that a query whose lineage grows
 * faster than its text becomes opaque and not slow. */
#ifndef IL_SQL_LINEAGE_BLEND_H
#define IL_SQL_LINEAGE_BLEND_H

#include "base/hash.h"
#include "sql/lineage.h"

typedef struct il_effort {
    il_arena *arena;
    bool digests;
    size_t budget;
    const char *opaque; /* once set, results mean nothing, and loops should end */
} il_effort;

/* Each returns whether to go on. */
bool il_spend(il_effort *effort, size_t amount);
bool il_give_up(il_effort *effort, const char *reason);

typedef struct il_blend {
    il_effort *effort;
    il_hash hash;
    il_flow flow;
} il_blend;

/* How to take the columns without a known name, when none has the name that is looked for. */
typedef enum il_likelihood {
    IL_UNLIKELY, /* they count in the digest, but are no origins */
    IL_POSSIBLE,
    IL_CERTAIN,
} il_likelihood;

il_blend il_blend_new(il_effort *effort);
const il_flow *il_blend_finish(il_blend *blend);

void il_blend_text(il_blend *blend, const char *text);
void il_blend_number(il_blend *blend, size_t number);
void il_blend_origin(il_blend *blend, il_origin origin);
/* Of unlisted columns, il_blend_add takes every one, and il_blend_pass keeps each apart. */
void il_blend_add(il_blend *blend, const il_flow *flow);
void il_blend_pass(il_blend *blend, const il_flow *flow);
/* Every column, with its name and position. */
void il_blend_columns(il_blend *blend, const il_rowset *rowset);
/* The column of this name, which it returns if it is listed. */
const il_attribute *il_blend_column(il_blend *blend, const il_rowset *rowset, const char *name,
                                    il_likelihood likelihood);

#endif
