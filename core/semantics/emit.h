/* emit.h: from a worked-out action to its successor, for the files that make them. */
#pragma once

#include "core/semantics/expander.h"

/* Lists the candidates of the source, whose words must be in place, and gives how many pass their
 * gates. */
size_t expander_find_candidates(struct expander *expander);
/* Gives the stepper the zone of the source, whose words must be in place. */
void expander_load_zone(struct expander *expander, const void *zone);

/* Writes the successors through `count` candidates from `first` on. False on a fault, or if the
 * batch wants no more. */
bool expander_fire_some(struct expander *expander, size_t first, size_t count);

/* Needing no zone, hands over each `step` and `target` that expander_fire_some would try in some
 * zone. False if they depend on the zone, on a fault or on a long loop, or if `note` said so. */
bool expander_each_step(struct expander *expander, size_t first, size_t count, action_handler note);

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

static inline void flip_words(uint64_t *to, const uint64_t *from, const uint64_t *flips,
                              size_t count)
{
    to[0] = from[0] ^ flips[0];
    for (size_t i = 1; i < count; i++) {
        to[i] = from[i] ^ flips[i];
    }
}

/* `step` is NULL to keep the zone. The target is `state` with any `flips` made. False if the batch
 * wants no more. */
static inline __attribute__((always_inline)) bool
emit_successor(struct expander *self, const struct clock_step *step, const uint64_t *state,
               const uint64_t *flips, uint32_t level)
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
    if (flips) {
        flip_words(successor->words, state, flips, words);
    } else {
        copy_words(successor->words, state, words);
    }
    for (size_t tag = key_words; tag < words; tag++) {
        successor->words[words + tag - key_words] = ~successor->words[tag];
    }
    successor->signature_bytes = (uint32_t)(2 * (words - key_words) * sizeof *zone + bytes);
    successor->level = level;
    return batch_commit(self->out, key_words);
}
