/* dead_variables.h: the variables of a state that nothing will read before it writes them. A
 * variable is live if some process, from where it is, may read it before writing it. */
#pragma once

#include "core/semantics/system.h"

/* What one process needs of one word of the state. */
struct interest {
    struct field location;
    uint32_t word;
    const uint64_t *by_location;
};

struct lifetimes {
    size_t key_words, words;
    uint64_t *always; /* all bits but those of variables that are dead somewhere */
    struct interest *interests;
    size_t interest_count;
    uint64_t identity;
};

/* NULL if no variable is ever dead, or the system is too large. */
struct lifetimes *lifetimes_find(const struct system *system,
                                 const struct observations *observations, struct pool *pool);

/* Fills `live` with the bits of the state that count, and clears the others. True if any was set.
 */
static inline bool lifetimes_forget(const struct lifetimes *lifetimes, uint64_t *state,
                                    uint64_t *live)
{
    copy_words(live, lifetimes->always, lifetimes->words);
    for (size_t i = 0; i < lifetimes->interest_count; i++) {
        const struct interest *interest = &lifetimes->interests[i];
        live[interest->word] |= interest->by_location[field_bits(&interest->location, state)];
    }
    uint64_t forgotten = 0;
    for (size_t i = 0; i < lifetimes->key_words; i++) {
        forgotten |= state[i] & ~live[i];
        state[i] &= live[i];
    }
    return forgotten != 0;
}
