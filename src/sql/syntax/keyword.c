#include "sql/syntax/keyword.h"

#include <pthread.h>
#include <string.h>

#define TRAITS(name, traits) traits,
const uint16_t il_keyword_traits[] = {0, IL_KEYWORDS(TRAITS)};
#undef TRAITS

enum { LONGEST = 15, SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS };

#define WORD(name, traits) #name,
static const char words[][LONGEST + 1] = {"", IL_KEYWORDS(WORD)};
#undef WORD

/* Every word of every query is looked up, so this has a table of its own and not an il_map. */
static uint8_t slots[SLOTS];
_Static_assert(IL_COUNT(words) <= UINT8_MAX + 1, "a keyword is kept in a byte");

/* Without the bit that tells a letter's cases apart. */
static unsigned caseless(char character) { return (uint8_t)character & ~0x20U; }

static size_t first_slot(const char *word, size_t length) {
    const uint32_t mixed = caseless(word[0]) | caseless(word[1]) << 8 |
                           caseless(word[length - 1]) << 16 | (uint32_t)length << 24;
    return (mixed * 2654435761U) >> (32 - SLOT_BITS);
}

static void fill_slots(void) {
    for (size_t i = 1; i < IL_COUNT(words); i++) {
        size_t at = first_slot(words[i], strlen(words[i]));
        while (slots[at]) at = (at + 1) % SLOTS;
        slots[at] = (uint8_t)i;
    }
}

static bool spells(const char *word, size_t length, const char *keyword) {
    for (size_t i = 0; i < length; i++)
        if (il_ascii_lower(word[i]) != il_ascii_lower(keyword[i])) return false;
    return !keyword[length];
}

il_keyword il_keyword_find(const il_dialect *dialect, const char *word, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (length < 2 || length > LONGEST) return IL_NO_KEYWORD;
    pthread_once(&once, fill_slots);
    size_t at = first_slot(word, length);
    while (slots[at] && !spells(word, length, words[slots[at]])) at = (at + 1) % SLOTS;
    const il_keyword found = slots[at];
    const bool is_foreign =
        il_keyword_has(found, IL_OPTIONAL) && !il_is_one_of(words[found], dialect->syntax.keywords);
    return is_foreign ? IL_NO_KEYWORD : found;
}
