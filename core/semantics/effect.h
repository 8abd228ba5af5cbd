/* effect.h: the inside of expander_apply, for the files that make successors. */
#pragma once

#include "core/semantics/invariants.h"

enum truth { TRUTH_NEVER, TRUTH_ALWAYS, TRUTH_DEPENDS };

/* Decides a test of the source's clocks, or gives the atom that it depends on. */
enum truth judge(const struct expander *expander, struct clock_test test, struct clock_atom *atom);

/* The test of the source that says the same as `test` does of the target. */
struct clock_test before_assignments(const struct expander *expander, struct clock_test test);

enum outcome effect_failed(struct expander *expander, const struct move *move, uint32_t process);

static inline struct field diagonal_side(const struct system *system, size_t diagonal)
{
    size_t bit = system->program->layout.first_spare_bit + diagonal;
    return (struct field){.index = (uint32_t)(bit / 64), .mask = 1, .shift = bit % 64};
}

/* Starts the target as a copy of the source. */
static inline void begin_effect(struct expander *self)
{
    copy_words(self->target, self->source, self->system->words);
    self->distance = 0;
    self->target_pauses = self->pauses;
    self->machine.assignment_count = 0;
    self->machine.copies = false;
    self->step.change_count = self->step.stopped_count = self->ceilings.count = 0;
}

static inline bool run_update(struct expander *self, entry_point code)
{
    return code == NO_CODE || machine_run(&self->machine, code, self->target) != MACHINE_FAULT;
}

static inline void note_clock_effects(struct expander *self, const struct move *move)
{
    struct clock_assignment *assignment =
        self->machine.assignments + self->machine.assignment_count;
    struct clock_limits *change = self->changes + self->step.change_count;
    size_t reset_count = move->reset_count;
    size_t change_count = move->change_count;
    const struct clock_assignment *resets = move->resets;
    const struct clock_limits *changes = move->changes;
    self->machine.assignment_count += reset_count;
    self->step.change_count += change_count;
    /* Most moves have at most one of each, so the first is copied without asking. */
    assignment[0] = resets[0];
    change[0] = changes[0];
    for (size_t i = 1; i < reset_count; i++) {
        assignment[i] = resets[i];
    }
    for (size_t i = 1; i < change_count; i++) {
        change[i] = changes[i];
    }
}

static inline enum outcome run_action(struct expander *self)
{
    const struct system *system = self->system;
    const struct move *const *parties = self->parties;
    size_t party_count = self->party_count;
    uint64_t *target = self->target;
    uint32_t any_shared = 0;
    begin_effect(self);
    if (!run_update(self, system->before_update)) {
        return effect_failed(self, parties[0], NO_PROCESS);
    }
    for (size_t i = 0; i < party_count; i++) {
        const struct move *move = parties[i];
        target[move->word] = (target[move->word] & move->kept_bits) | move->set_bits;
        self->distance += move->distance;
        self->target_pauses += move->pause_change;
        if (move->only_writes_bits) {
            continue;
        }
        any_shared |= move->shared_change_count;
        note_clock_effects(self, move);
        if (!run_update(self, move->update)) {
            return effect_failed(self, move, NO_PROCESS);
        }
    }
    if (!run_update(self, system->after_update)) {
        return effect_failed(self, parties[0], NO_PROCESS);
    }
    for (size_t i = 0; any_shared && i < party_count; i++) {
        for (size_t k = 0; k < parties[i]->shared_change_count; k++) {
            self->changes[self->step.change_count++] =
                expander_limits(self, parties[i]->shared_changes[k], target);
        }
    }
    return OUTCOME_TAKEN;
}

static inline __attribute__((always_inline)) enum outcome apply_action(struct expander *self)
{
    enum outcome outcome = run_action(self);
    /* Invariants belong to the target state, where no transient meta value is left. */
    self->machine.step++;
    return outcome == OUTCOME_TAKEN && self->system->watcher_count ? check_invariants(self)
                                                                   : outcome;
}
