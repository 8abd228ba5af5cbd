#include "tests/dbm/support.h"

#include <stdlib.h>
#include <string.h>

static uint64_t counter;

int random_restart(void **state)
{
    (void)state;
    const char *seed = getenv("FOLIOT_TEST_SEED");
    counter = seed ? strtoull(seed, NULL, 0) : 1;
    counter = random_bits();
    return 0;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = counter += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

size_t random_below(size_t count)
{
    __extension__ typedef unsigned __int128 wide;
    return (size_t)((wide)random_bits() * count >> 64);
}

int64_t random_between(int64_t least, int64_t most)
{
    return least + (int64_t)random_below((size_t)(most - least + 1));
}

bool random_chance(unsigned percent)
{
    return random_below(100) < percent;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    assert_non_null(memory);
    return memory;
}

int64_t lane_get(const void *lanes, size_t lane_bytes, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)lanes + index * lane_bytes, lane_bytes);
    size_t unused = 64 - 8 * lane_bytes;
    return (int64_t)(bits << unused) >> unused;
}

void lane_set(void *lanes, size_t lane_bytes, size_t index, int64_t value)
{
    memcpy((char *)lanes + index * lane_bytes, &value, lane_bytes);
}

int64_t lane_largest(size_t lane_bytes)
{
    return INT64_MAX >> (64 - 8 * lane_bytes);
}
