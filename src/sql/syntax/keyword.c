#include "sql/syntax/keyword.h"

#include <pthread.h>
#include <string.h>

#include "base/map.h"

typedef struct keyword_row {
    const char *word;
    unsigned traits;
} keyword_row;

#define ROW(name, traits) {#name, traits},
static const keyword_row rows[] = {{"", 0}, IL_KEYWORDS(ROW)};
#undef ROW

static il_map by_word;

static void index_rows(void) {
    by_word = il_map_new(il_arena_new());
    for (size_t i = 1; i < IL_COUNT(rows); i++) il_map_put(&by_word, rows[i].word, &rows[i]);
}

il_keyword il_keyword_find(const il_dialect *dialect, const char *word, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char key[16];
    if (length < 2 || length >= sizeof key) return IL_NO_KEYWORD;
    pthread_once(&once, index_rows);
    memcpy(key, word, length);
    key[length] = '\0';
    const keyword_row *row = il_map_get(&by_word, key);
    if (!row || (row->traits & IL_OPTIONAL && !il_is_one_of(key, dialect->syntax.keywords)))
        return IL_NO_KEYWORD;
    return (il_keyword)(row - rows);
}

bool il_keyword_has(il_keyword keyword, unsigned traits) { return rows[keyword].traits & traits; }
