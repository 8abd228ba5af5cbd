/* notebook.h: steps that were worked out without a zone, written down to be taken from any. */
#pragma once

#include "core/semantics/emit.h"
#include "parallel/region.h"

/* It is followed by its steps. */
struct record {
    uint32_t step_count;
    bool needs_zone; /* then it has no steps */
};

/* It is followed by the bits in which target and source differ, and then by the lists of `clocks`.
 */
struct noted_step {
    struct clock_step clocks;
    uint32_t words_to_next;
    uint16_t level;
    bool keeps_zone;
    uint64_t flips[];
};

/* Records lie one after another. The owner may write words between them, or start again. */
struct notebook {
    uint64_t *words;
    size_t used, capacity;
    struct record *open; /* the one being made */
};

/* Writes down the steps through some of the source's candidates. There must be a word left. */
const struct record *notebook_record(struct notebook *notebook, struct expander *expander,
                                     size_t first, size_t count);

static inline bool may_hold(const struct stepper *stepper, const struct clock_step *step)
{
    for (size_t i = 0; i < step->guard_count; i++) {
        if (!stepper_admits(stepper, step->guards[i])) {
            return false;
        }
    }
    return true;
}

/* Takes the steps from the expander's source. False if the batch wants no more. */
static inline __attribute__((always_inline)) bool record_replay(const struct record *record,
                                                                struct expander *expander)
{
    const uint64_t *next = (const uint64_t *)(record + 1);
    for (size_t left = record->step_count; left > 0; left--) {
        const struct noted_step *step = (const struct noted_step *)next;
        next += step->words_to_next;
        if (may_hold(expander->stepper, &step->clocks) &&
            !emit_successor(expander, step->keeps_zone ? NULL : &step->clocks, expander->source,
                            step->flips, step->level)) {
            return false;
        }
    }
    return true;
}
