/* dictionary.h: a lock-free numbering of byte strings, so that many states can share one copy.
 * Nothing is ever taken out. A string starts a word, and SIGNATURE_SLACK bytes after it are
 * readable. */
#pragma once

#include "parallel/table.h"

enum {
    DICTIONARY_NUMBER_BITS = 27,
    NO_NUMBER = 1 << DICTIONARY_NUMBER_BITS,
    /* The client may add this to a size. Strings with and without it are told apart. */
    SIZE_MARK = 1 << (SLOT_SHIFT - 1),
    FIRST_PAGE_BITS = 6,
    /* About what a string costs beside its bytes: a word of a page, and its part of the table. */
    DICTIONARY_OVERHEAD = 24,
};

struct string {
    const void *bytes;
    uint32_t size;
};

/* All zeros but for the table's `base` is empty. */
struct dictionary {
    struct table table; /* its references are the numbers, plus 1 */
    /* Each is twice as long as the one before, and holds reference | size for each number. */
    uint64_t *_Atomic pages[DICTIONARY_NUMBER_BITS + 1 - FIRST_PAGE_BITS];
    char apart[CACHE_LINE]; /* since the count changes, and the rest seldom does */
    _Atomic uint32_t count;
};

struct page_place {
    unsigned page;
    uint32_t index;
};

static inline struct page_place page_place(uint32_t number)
{
    uint32_t position = number + (1U << FIRST_PAGE_BITS);
    unsigned top = 31 ^ (unsigned)__builtin_clz(position);
    return (struct page_place){top - FIRST_PAGE_BITS, position ^ 1U << top};
}

static inline struct string dictionary_string(const struct dictionary *dictionary, uint32_t number)
{
    struct page_place place = page_place(number);
    uint64_t word =
        atomic_load_explicit(&dictionary->pages[place.page], memory_order_relaxed)[place.index];
    return (struct string){dictionary->table.base + (word >> SLOT_SHIFT),
                           word % (1U << SLOT_SHIFT)};
}

/* Sets `is_new` if the string had to be added. NO_NUMBER without memory, or once it is full. */
uint32_t dictionary_number(struct dictionary *dictionary, struct heap *heap, struct string string,
                           uint64_t hash, bool *is_new);
