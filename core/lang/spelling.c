#include "core/lang/spelling.h"

#include <stdbool.h>
#include <string.h>

enum { MAX_EDITS = 2, LETTERS_PER_EDIT = 3 };

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* An edit adds, drops or changes a letter, or swaps two. Letter case is free. */
static bool within_edits(const char *a, const char *b, size_t edits)
{
    for (; *a && same_letter(*a, *b); a++, b++) {
    }
    if (!*a || !*b) {
        return strnlen(*a ? a : b, edits + 1) <= edits;
    }
    if (edits == 0) {
        return false;
    }
    bool is_swap = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return within_edits(a + 1, b + 1, edits - 1) || within_edits(a + 1, b, edits - 1) ||
           within_edits(a, b + 1, edits - 1) || (is_swap && within_edits(a + 2, b + 2, edits - 1));
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    /* A short word is close to too many others. */
    size_t allowed =
        (strnlen(spelling->word, (size_t)LETTERS_PER_EDIT * MAX_EDITS) + 1) / LETTERS_PER_EDIT;
    for (size_t edits = 0; edits <= allowed && !(spelling->best && edits >= spelling->distance);
         edits++) {
        if (within_edits(spelling->word, candidate, edits)) {
            spelling->best = candidate;
            spelling->distance = edits;
        }
    }
}

const char *spelling_hint(const struct spelling *spelling, struct pool *pool)
{
    return spelling->best ? pool_printf(pool, "; did you mean '%s'?", spelling->best) : "";
}
