/* What could be typed at a place. */
#ifndef IL_EDITOR_OFFERS_H
#define IL_EDITOR_OFFERS_H

#include "editor/symbols.h"

typedef struct il_offer {
    il_symbol_kind kind; /* none for a key's value */
    const char *label, *text;
    const char *detail, *description; /* or NULL */
} il_offer;

typedef struct il_offers {
    il_extent replaced; /* what has been typed of it */
    IL_VEC(il_offer) all;
} il_offers;

il_offers il_offers_at(il_inquiry *inquiry, const char *file, size_t offset);

#endif
