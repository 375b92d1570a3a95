#include "base/suggest.h"

#include <string.h>

#include "base/text.h"

enum { LONGEST_NAME = 128 };

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

static bool same(char left, char right) { return il_ascii_lower(left) == il_ascii_lower(right); }

/* Edit distance in which swapping two neighbours is one edit. */
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns) {
    size_t table[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= columns; j++) table[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3], *two_above = table[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !same(left[i - 1], right[j - 1]));
            if (i > 1 && j > 1 && same(left[i - 1], right[j - 2]) &&
                same(left[i - 2], right[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

void il_suggest(il_suggestion *suggestion, const char *candidate) {
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    size_t allowed = suggestion->best ? suggestion->distance : 1 + typed_length / 4;
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME) return;
    if (length > typed_length + allowed || typed_length > length + allowed) return;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (suggestion->best ? distance >= allowed : distance > allowed) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

il_status il_hint_suggestion(il_error *err, const il_suggestion *suggestion) {
    return suggestion->best ? il_hint(err, "did you mean \"%s\"?", suggestion->best) : err->status;
}
