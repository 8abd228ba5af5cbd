#include "dbm/shuffles.h"

#define RANK(mask, bit) ((uint64_t)__builtin_popcount((mask) & ((1U << (bit)) - 1)))
#define GATHER(mask, bit) ((((mask) >> (bit)) & 1U) * (uint64_t)(bit) << 8 * RANK(mask, bit))
#define SPREAD(mask, bit) (RANK(mask, bit) << 8 * (bit))

/* Bit 0 adds nothing to either. */
#define ENTRY(f, m) (f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | f(m, 7))
#define ENTRIES_4(f, m) ENTRY(f, m), ENTRY(f, (m) + 1), ENTRY(f, (m) + 2), ENTRY(f, (m) + 3)
#define ENTRIES_16(f, m)                                                                           \
    ENTRIES_4(f, m), ENTRIES_4(f, (m) + 4), ENTRIES_4(f, (m) + 8), ENTRIES_4(f, (m) + 12)
#define ENTRIES_64(f, m)                                                                           \
    ENTRIES_16(f, m), ENTRIES_16(f, (m) + 16), ENTRIES_16(f, (m) + 32), ENTRIES_16(f, (m) + 48)
#define ENTRIES(f) ENTRIES_64(f, 0U), ENTRIES_64(f, 64U), ENTRIES_64(f, 128U), ENTRIES_64(f, 192U)

const uint64_t shuffle_gather[256] = {ENTRIES(GATHER)};
const uint64_t shuffle_spread[256] = {ENTRIES(SPREAD)};
