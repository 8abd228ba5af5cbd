/* emit.h: from an action that has been worked out to its successor, for the files that make them.
 */
#pragma once

#include "core/semantics/expander.h"

/* Gives the stepper the zone of the source, whose words must be in place. */
void expander_load_zone(struct expander *expander, const void *zone);

/* A step that does nothing to the clocks keeps the zone, if time has already passed in it. */
static inline bool step_keeps_zone(const struct expander *self)
{
    const struct clock_step *step = &self->step;
    return (step->guard_count | step->assignment_count | step->change_count |
            step->ceiling_count) == 0 &&
           (!step->delays || (self->pauses == 0 && self->system->has_fixed_delays));
}

static inline uint32_t step_level(const struct expander *self)
{
    return CLAMP(self->distance, 1, LEVEL_MAX_DISTANCE);
}

/* `step` is NULL to keep the zone. False if the batch wants no more. */
static inline __attribute__((always_inline)) bool emit_successor(struct expander *self,
                                                                 const struct clock_step *step,
                                                                 const uint64_t *target,
                                                                 uint32_t level)
{
    size_t key_words = self->system->key_words;
    size_t words = self->system->words;
    struct successor *successor = batch_slot(self->out);
    uint64_t *zone = successor->words + 2 * words - key_words;
    size_t bytes = self->zone_bytes;
    if (step) {
        bytes = self->stepper->step(self->stepper, step, zone);
        level += self->stepper->is_unconstrained ? LEVEL_GREATEST : 0;
        if (bytes == 0) {
            return true;
        }
    } else {
        copy_words(zone, self->zone, (bytes + sizeof *zone - 1) / sizeof *zone);
        level += LEVEL_GREATEST_IF_SOURCE_IS;
    }
    copy_words(successor->words, target, words);
    for (size_t tag = key_words; tag < words; tag++) {
        successor->words[words + tag - key_words] = ~target[tag];
    }
    successor->signature_bytes = (uint32_t)(2 * (words - key_words) * sizeof *zone + bytes);
    successor->level = level;
    return batch_commit(self->out, key_words);
}
