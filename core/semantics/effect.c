/* What an action does to the discrete state, and what it asks of the clocks. */
#include "core/semantics/effect.h"
#include "core/semantics/atoms.h"

bool expander_admits(struct expander *expander)
{
    if (expander->atoms.count == 0) {
        return true;
    }
    if (expander->note_step) {
        expander->needs_zone = true;
        return false;
    }
    return expander->stepper->admits(expander->stepper, expander->atoms.items,
                                     expander->atoms.count) &&
           (!expander->sieve || expander->sieve(expander));
}

bool expander_require(struct expander *expander, struct clock_test test)
{
    struct clock_atom atom;
    enum truth truth = judge(expander, test, &atom);
    if (truth == TRUTH_DEPENDS) {
        atoms_push(&expander->atoms, atom);
        return opposites_admit(expander->opposites, atom);
    }
    return truth == TRUTH_ALWAYS;
}

enum truth judge(const struct expander *expander, struct clock_test test, struct clock_atom *atom)
{
    if (test.first && test.second && test.first != test.second) {
        bool is_negated = false;
        size_t number = diagonals_lookup(&expander->system->diagonals, test, &is_negated);
        struct field side = diagonal_side(expander->system, number);
        return field_bits(&side, expander->source) != is_negated ? TRUTH_ALWAYS : TRUTH_NEVER;
    }
    bool holds_at_zero = test.bound >= DBM_ZERO;
    bool is_upper = test.first != 0;
    if (test.first == test.second || holds_at_zero != is_upper) {
        return holds_at_zero ? TRUTH_ALWAYS : TRUTH_NEVER;
    }
    *atom = clock_atom(test.first | test.second, is_upper, test.bound);
    return TRUTH_DEPENDS;
}

struct clock_test before_assignments(const struct expander *expander, struct clock_test test)
{
    struct clock_assignment first = machine_assignment_of(&expander->machine, test.first);
    struct clock_assignment second = machine_assignment_of(&expander->machine, test.second);
    return clock_test_through(test, first, second);
}

__attribute__((cold)) enum outcome expander_fail(struct expander *expander, const struct move *move,
                                                 uint32_t process)
{
    if (expander->is_lenient) {
        return OUTCOME_IMPOSSIBLE;
    }
    expander->failure = (struct failure){expander->machine.fault, move, process};
    expander->failure_atoms.count = 0;
    for (size_t i = 0; i < expander->atoms.count; i++) {
        atoms_push(&expander->failure_atoms, expander->atoms.items[i]);
    }
    return OUTCOME_FAULT;
}

/* Code that no point of the zone reaches cannot be at fault. */
__attribute__((cold)) enum outcome effect_failed(struct expander *expander, const struct move *move,
                                                 uint32_t process)
{
    return expander_admits(expander) ? expander_fail(expander, move, process) : OUTCOME_IMPOSSIBLE;
}

enum outcome expander_apply(struct expander *expander)
{
    return apply_action(expander);
}

static bool require_ceiling(struct expander *self, uint32_t clock, int32_t ceiling)
{
    return ceiling == NO_CEILING ||
           expander_require(self, before_assignments(self, (struct clock_test){clock, 0, ceiling}));
}

bool expander_require_ceilings(struct expander *expander)
{
    const struct machine *machine = &expander->machine;
    bool holds = true;
    for (size_t i = 0; holds && i < expander->step.change_count; i++) {
        holds = require_ceiling(expander, expander->changes[i].clock, expander->changes[i].ceiling);
    }
    for (size_t i = 0; holds && i < machine->assignment_count; i++) {
        uint32_t clock = machine->assignments[i].clock;
        const struct subject *subject = &expander->system->subjects[clock];
        holds = require_ceiling(expander, clock, subject_limits(subject, expander->target).ceiling);
    }
    for (size_t i = 0; holds && i < expander->ceilings.count; i++) {
        struct clock_atom ceiling = expander->ceilings.items[i];
        holds = require_ceiling(expander, atom_clock(ceiling), ceiling.bound);
    }
    return holds;
}
