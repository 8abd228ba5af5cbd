#include "core/semantics/delay.h"

#include "core/semantics/atoms.h"
#include "core/semantics/effect.h"

/* Makes the expander's step one that goes nowhere. */
static void stand_still(struct expander *expander)
{
    struct clock_step *step = &expander->step;
    expander->atoms.count = 0;
    begin_effect(expander);
    check_invariants(expander);
    expander->atoms.count = 0;
    step->ceilings = expander->ceilings.items;
    step->ceiling_count = expander->ceilings.count;
    step->delays =
        expander_may_delay(expander, expander->source, expander->pauses) == OUTCOME_TAKEN;
}

bool delay_survey(struct expander *expander, struct atom_stack *ceilings)
{
    const struct clock_step *step = &expander->step;
    stand_still(expander);
    ceilings->count = 0;
    for (uint32_t clock = 1; clock < expander->system->network->clock_count; clock++) {
        int32_t ceiling = expander->limits[clock]->ceiling;
        for (size_t i = 0; i < step->ceiling_count; i++) {
            if (atom_clock(step->ceilings[i]) == clock) {
                ceiling = MIN(ceiling, step->ceilings[i].bound);
            }
        }
        for (size_t i = 0; i < step->stopped_count; i++) {
            ceiling = step->stopped[i] == clock ? NO_CEILING : ceiling;
        }
        if (ceiling != NO_CEILING) {
            atoms_push(ceilings, clock_atom(clock, true, ceiling));
        }
    }
    return step->delays;
}

bool delay_after_test(struct expander *expander, struct clock_test test, uint32_t reset,
                      struct successor *out)
{
    const struct system *system = expander->system;
    stand_still(expander);
    if (!expander_require(expander, test)) {
        return false;
    }
    struct clock_step step = expander->step;
    step.guards = expander->atoms.items;
    step.guard_count = expander->atoms.count;
    step.assignments = &(struct clock_assignment){reset, 0, 0};
    step.assignment_count = reset != 0;
    step.copies = false;
    uint64_t *words = out->words;
    memcpy(words, expander->source, system->words * sizeof *words);
    words += system->words;
    for (size_t tag = system->key_words; tag < system->words; tag++) {
        *words++ = ~expander->source[tag];
    }
    size_t bytes = expander->stepper->step(expander->stepper, &step, words);
    *out = (struct successor){(uint32_t)(system_tag_bytes(system) + bytes), 0};
    return bytes != 0;
}
