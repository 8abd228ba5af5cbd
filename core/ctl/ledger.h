/* ledger.h: a list of marked zones, as they are stored and sent.
 *
 * An entry is a word with its mark and its length, then a word for each of some bounds. It does not
 * depend on the lanes. An entry without bounds stands for all points. NULL is an empty ledger. A
 * lack of memory sets the space's fault. */
#pragma once

#include "core/eval/machine.h"
#include "dbm/zone.h"

struct ledger {
    uint32_t length, capacity; /* in words */
    uint64_t words[];
};

/* Leaves it empty. */
void ledger_release(struct ledger **ledger);

void ledger_add(struct zone_space *space, struct ledger **ledger, uint32_t mark,
                const struct clock_test *bounds, size_t count);
/* These append the entries in `length` words. The first gives their copy, or NULL. */
uint64_t *ledger_append(struct zone_space *space, struct ledger **ledger, const uint64_t *entries,
                        size_t length);
void ledger_append_marked(struct zone_space *space, struct ledger **ledger, uint32_t mark,
                          const uint64_t *entries, size_t length);
/* Moves as many of the first entries as fit to `out`, and returns their length. */
size_t ledger_take(struct ledger **ledger, uint64_t *out, size_t room);

static inline uint64_t entry_head(uint32_t mark, size_t bound_count)
{
    return (uint64_t)mark << 32 | bound_count;
}

static inline uint32_t entry_mark(const uint64_t *entry)
{
    return (uint32_t)(*entry >> 32);
}

static inline size_t entry_bound_count(const uint64_t *entry)
{
    return (uint32_t)*entry;
}

static inline size_t entry_length(const uint64_t *entry)
{
    return 1 + entry_bound_count(entry);
}

static inline size_t entry_greatest_length(size_t clock_count)
{
    return 1 + clock_count * clock_count;
}

/* Whether words from a file are whole entries, over the clocks of the space. */
bool entries_are_sound(const struct zone_space *space, const uint64_t *entries, size_t length);

/* False if nothing is left of the zone. */
bool entry_constrain(struct zone_space *space, const uint64_t *entry, struct zone *zone);

#define EACH_ENTRY(entry, ledger)                                                                  \
    for (const uint64_t *(entry) = (ledger) ? (ledger)->words : NULL;                              \
         (entry) && (entry) < (ledger)->words + (ledger)->length; (entry) += entry_length(entry))
