#include "parallel/dictionary.h"

#include <string.h>

/* One more than the number, or 0. The probe is left at its slot. */
static inline __attribute__((always_inline)) uint64_t
find(const struct dictionary *dictionary, struct string string, uint64_t hash, struct probe *probe)
{
    *probe = table_probe(&dictionary->table, hash);
    do {
        uint64_t found = probe_match(probe, hash);
        if (!found) {
            break;
        }
        struct string other = dictionary_string(dictionary, (uint32_t)found - 1);
        if (other.size == string.size &&
            memcmp(other.bytes, string.bytes, string.size % SIZE_MARK) == 0) {
            return found;
        }
    } while (probe_step(probe));
    return 0;
}

/* NULL without memory. */
static uint64_t *open_page(struct dictionary *dictionary, struct heap *heap, unsigned page)
{
    uint64_t *words = atomic_load_explicit(&dictionary->pages[page], memory_order_acquire);
    size_t length = (size_t)1 << (page + FIRST_PAGE_BITS);
    uint64_t *fresh = words ? NULL : arena_allocate(&heap->arena, length);
    if (fresh && atomic_compare_exchange_strong(&dictionary->pages[page], &words, fresh)) {
        return fresh;
    }
    if (fresh) {
        arena_release(&heap->arena, fresh, length);
    }
    return words;
}

/* Gives the copy a number that no other thread knows yet. */
static uint32_t enter(struct dictionary *dictionary, struct heap *heap, const uint64_t *copy,
                      uint32_t size)
{
    if (atomic_load_explicit(&dictionary->count, memory_order_relaxed) >= NO_NUMBER) {
        return NO_NUMBER;
    }
    uint32_t number = atomic_fetch_add_explicit(&dictionary->count, 1, memory_order_relaxed);
    struct page_place place = page_place(number);
    uint64_t *page = number < NO_NUMBER ? open_page(dictionary, heap, place.page) : NULL;
    if (!page) {
        return NO_NUMBER;
    }
    page[place.index] = (uint64_t)(copy - dictionary->table.base) << SLOT_SHIFT | size;
    return number;
}

static __attribute__((noinline)) uint32_t add(struct dictionary *dictionary, struct heap *heap,
                                              struct string string, uint64_t hash)
{
    size_t words = words_for(string.size % SIZE_MARK);
    uint64_t *copy = arena_allocate(&heap->arena, words);
    if (!copy) {
        return NO_NUMBER;
    }
    memcpy(copy, string.bytes, string.size % SIZE_MARK);
    uint32_t number = enter(dictionary, heap, copy, string.size);
    uint64_t rival = 0;
    enum claim claim = number == NO_NUMBER ? CLAIM_NO_MEMORY : CLAIM_LOST;
    while (claim == CLAIM_LOST) {
        struct probe probe;
        rival = find(dictionary, string, hash, &probe);
        claim = rival ? CLAIM_NEEDLESS
                      : table_claim(&dictionary->table, heap, &probe, hash, 0, number + 1);
    }
    if (claim == CLAIM_WON) {
        return number;
    }
    arena_release(&heap->arena, copy, words);
    return rival ? (uint32_t)rival - 1 : NO_NUMBER;
}

uint32_t dictionary_number(struct dictionary *dictionary, struct heap *heap, struct string string,
                           uint64_t hash, bool *is_new)
{
    struct probe probe;
    uint64_t found = find(dictionary, string, hash, &probe);
    *is_new = !found;
    return found ? (uint32_t)found - 1 : add(dictionary, heap, string, hash);
}
