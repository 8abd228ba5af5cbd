#include "core/ctl/ledger.h"

#include <stdlib.h>
#include <string.h>

enum { CLOCK_BITS = 14, CLOCK_MASK = (1 << CLOCK_BITS) - 1, BOUND_SHIFT = 2 * CLOCK_BITS };

_Static_assert(4 * NETWORK_MAX_CLOCKS <= 1 << CLOCK_BITS, "a word numbers clocks and watches");

/* One entry for all points, with the mark 0. It is shared, and has no capacity. */
static struct ledger *ledger_of_all(void)
{
    static union {
        struct ledger ledger;
        uint64_t room[2];
    } all = {.ledger.length = 1};
    return &all.ledger;
}

void ledger_release(struct ledger **ledger)
{
    if (*ledger != ledger_of_all()) {
        free(*ledger);
    }
    *ledger = NULL;
}

/* Adds words to the end and returns the first, or NULL. */
static uint64_t *extend(struct zone_space *space, struct ledger **ledger, size_t count)
{
    struct ledger *old = *ledger;
    size_t length = old ? old->length : 0;
    if (!old || length + count > old->capacity) {
        size_t capacity = length + length / 2 + count;
        struct ledger *grown =
            capacity <= UINT32_MAX ? malloc(sizeof *grown + capacity * sizeof *grown->words) : NULL;
        if (!grown) {
            space->fault = ZONE_FAULT_MEMORY;
            return NULL;
        }
        if (old) {
            memcpy(grown->words, old->words, length * sizeof *old->words);
        }
        ledger_release(ledger);
        grown->capacity = (uint32_t)capacity;
        *ledger = grown;
    }
    (*ledger)->length = (uint32_t)(length + count);
    return (*ledger)->words + length;
}

static uint64_t packed(struct zone_space *space, struct clock_test test)
{
    uint64_t word = (uint64_t)test.bound << BOUND_SHIFT | test.first << CLOCK_BITS | test.second;
    if ((int64_t)word >> BOUND_SHIFT != test.bound) {
        space->fault = ZONE_FAULT_OVERFLOW;
    }
    return word;
}

void ledger_add(struct zone_space *space, struct ledger **ledger, uint32_t mark,
                const struct clock_test *bounds, size_t count)
{
    if (!*ledger && count == 0 && mark == 0) {
        *ledger = ledger_of_all();
        return;
    }
    uint64_t *entry = extend(space, ledger, 1 + count);
    if (entry) {
        entry[0] = entry_head(mark, count);
        for (size_t i = 0; i < count; i++) {
            entry[1 + i] = packed(space, bounds[i]);
        }
    }
}

uint64_t *ledger_append(struct zone_space *space, struct ledger **ledger, const uint64_t *entries,
                        size_t length)
{
    uint64_t *copy = length ? extend(space, ledger, length) : NULL;
    return copy ? memcpy(copy, entries, length * sizeof *entries) : NULL;
}

void ledger_append_marked(struct zone_space *space, struct ledger **ledger, uint32_t mark,
                          const uint64_t *entries, size_t length)
{
    uint64_t *copy = ledger_append(space, ledger, entries, length);
    for (size_t i = 0; copy && i < length; i += entry_length(&copy[i])) {
        copy[i] = entry_head(mark, entry_bound_count(&copy[i]));
    }
}

size_t ledger_take(struct ledger **ledger, uint64_t *out, size_t room)
{
    struct ledger *self = *ledger;
    if (!self) {
        return 0;
    }
    size_t length = 0;
    while (length < self->length && length + entry_length(&self->words[length]) <= room) {
        length += entry_length(&self->words[length]);
    }
    memcpy(out, self->words, length * sizeof *out);
    if (length == self->length) {
        ledger_release(ledger);
    } else {
        self->length -= (uint32_t)length;
        memmove(self->words, self->words + length, self->length * sizeof *out);
    }
    return length;
}

bool entries_are_sound(const struct zone_space *space, const uint64_t *entries, size_t length)
{
    for (size_t at = 0; at < length; at += entry_length(&entries[at])) {
        if (entry_length(&entries[at]) >
            MIN(length - at, entry_greatest_length(space->dimension))) {
            return false;
        }
        for (size_t i = at + 1; i < at + entry_length(&entries[at]); i++) {
            if (MAX(entries[i] >> CLOCK_BITS & CLOCK_MASK, entries[i] & CLOCK_MASK) >=
                space->dimension) {
                return false;
            }
        }
    }
    return true;
}

bool entry_constrain(struct zone_space *space, const uint64_t *entry, struct zone *zone)
{
    bool is_left = true;
    for (size_t i = 1; is_left && i < entry_length(entry); i++) {
        is_left = zone_constrain(space, zone, entry[i] >> CLOCK_BITS & CLOCK_MASK,
                                 entry[i] & CLOCK_MASK, (int64_t)entry[i] >> BOUND_SHIFT);
    }
    return is_left;
}
