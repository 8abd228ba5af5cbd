/* A stored zone is closed under legal delays, so a point can wait for an action exactly when it
 * lies in the past of the zone's part where that action is possible. Usually one action serves the
 * whole zone, which the signature shows directly. Only otherwise are zones rebuilt and subtracted.
 */
#include "core/semantics/deadlock.h"

#include "core/semantics/atoms.h"
#include "core/semantics/delay.h"
#include "core/semantics/zones.h"

#include <stdlib.h>

/* A whole invariant can break into far more pieces than a real zone. Past this many for each
 * action, it stays in doubt. */
enum { INVARIANT_PIECES = 16 };

struct deadlock_finder {
    struct expander *expander;
    struct atom_stack wanted;   /* the caller's atoms */
    struct atom_stack ceilings; /* of the source, if deadlock is overstated */
    struct boxes possible;
    bool delays, is_all_live;
    enum simd simd;
    struct zone_space *space;
    struct zone *whole, *part;
    struct federation remaining;
    const struct zone *found; /* by the last test; NULL if it needed no zones */
};

static void open_space(struct deadlock_finder *self, struct zone_space *space)
{
    self->space = space;
    self->whole = space ? zone_new(space) : NULL;
    self->part = space ? zone_new(space) : NULL;
    if (!self->whole || !self->part) {
        g_error("no memory for a zone");
    }
}

static void close_space(struct deadlock_finder *self)
{
    federation_release(&self->remaining);
    free(self->whole);
    free(self->part);
    zone_space_free(self->space);
}

struct deadlock_finder *deadlock_finder_new(struct expander *expander, enum simd simd)
{
    struct deadlock_finder *finder = g_new0(struct deadlock_finder, 1);
    finder->expander = expander;
    finder->simd = simd;
    finder->possible = boxes_new();
    open_space(finder, system_zone_space(expander->system, simd));
    return finder;
}

void deadlock_finder_free(struct deadlock_finder *finder)
{
    if (finder) {
        close_space(finder);
        boxes_free(&finder->possible);
        g_free(finder->wanted.items);
        g_free(finder->ceilings.items);
        g_free(finder);
    }
}

/* Whether every point can wait for a lower bound before it meets an upper bound of the zone. */
static bool all_can_await(const struct expander *expander, struct clock_atom atom)
{
    struct stepper *stepper = expander->stepper;
    for (uint32_t y = 1; y < expander->system->network->clock_count; y++) {
        int32_t limit = expander->limits[y]->lower;
        if (limit == NO_LIMIT) {
            continue;
        }
        dbm_bound upper = stepper->entry(stepper, y, 0);
        if (upper <= dbm_weak(limit) &&
            stepper->entry(stepper, y, atom_clock(atom)) > dbm_add(upper, atom.bound)) {
            return false;
        }
    }
    return true;
}

/* Whether every point under the ceilings satisfies the atom, or can wait until it does. */
static bool invariant_serves(const struct deadlock_finder *self, struct clock_atom atom)
{
    bool is_implied = false;
    bool can_wait = self->delays;
    for (size_t i = 0; i < self->ceilings.count; i++) {
        struct clock_atom ceiling = self->ceilings.items[i];
        is_implied |= ceiling.side == atom.side && ceiling.bound <= atom.bound;
        can_wait &=
            atom_clock(ceiling) == atom_clock(atom) && ceiling.bound > dbm_negate(atom.bound);
    }
    return atom_is_upper(atom) ? is_implied : can_wait;
}

static bool zone_serves(const struct deadlock_finder *self, struct clock_atom atom)
{
    return !stepper_admits(self->expander->stepper, atom_negated(atom)) ||
           (!atom_is_upper(atom) && self->delays && all_can_await(self->expander, atom));
}

static bool serves_whole_zone(const struct deadlock_finder *self)
{
    const struct expander *expander = self->expander;
    for (size_t i = 0; i < expander->atoms.count; i++) {
        struct clock_atom atom = expander->atoms.items[i];
        if (!(expander->system->overstates_deadlock ? invariant_serves(self, atom)
                                                    : zone_serves(self, atom))) {
            return false;
        }
    }
    return true;
}

static bool note_action(struct expander *expander)
{
    struct deadlock_finder *self = expander->context;
    uint32_t height = expander->atoms.count;
    enum outcome outcome = expander_apply(expander);
    if (outcome == OUTCOME_TAKEN && expander_require_ceilings(expander)) {
        self->is_all_live = serves_whole_zone(self);
        if (!self->is_all_live) {
            boxes_add(&self->possible, &expander->atoms, 0);
        }
    }
    expander->atoms.count = height;
    return outcome != OUTCOME_FAULT && !self->is_all_live;
}

/* Fills `part` with the points that can wait for one action. False if there are none. */
static bool find_served(struct deadlock_finder *self, size_t action)
{
    struct atom_stack *atoms = &self->expander->atoms;
    atoms->count = 0;
    boxes_push(&self->possible, action, atoms);
    zone_copy(self->space, self->part, self->whole);
    if (!zone_constrain_by_atoms(self->space, self->part, atoms->items, atoms->count)) {
        return false;
    }
    if (self->delays) {
        zone_down(self->space, self->part);
    }
    return true;
}

static bool test_in_space(struct deadlock_finder *self, bool wants_deadlocked)
{
    struct zone_space *space = self->space;
    const struct expander *expander = self->expander;
    if (expander->system->overstates_deadlock) {
        zone_unbounded(space, self->whole);
        zone_constrain_by_atoms(space, self->whole, self->ceilings.items, self->ceilings.count);
    } else {
        signature_to_zone(space, self->whole, expander->limits, expander->system->lane_bytes,
                          expander->zone);
    }
    federation_clear(&self->remaining);
    zone_copy(space, self->part, self->whole);
    if (zone_constrain_by_atoms(space, self->part, self->wanted.items, self->wanted.count)) {
        federation_add(space, &self->remaining, self->part);
    }
    size_t most_pieces = expander->system->overstates_deadlock
                             ? INVARIANT_PIECES * (size_t)self->possible.ends->len
                             : SIZE_MAX;
    for (size_t i = 0; i < self->possible.ends->len && !federation_is_empty(&self->remaining) &&
                       self->remaining.count <= most_pieces;
         i++) {
        if (!find_served(self, i)) {
            continue;
        }
        if (wants_deadlocked) {
            federation_subtract_zone(space, &self->remaining, self->part);
        } else if (zone_intersect(space, self->part, federation_zone(space, &self->remaining, 0))) {
            self->found = self->part;
            break;
        }
    }
    if (wants_deadlocked && !federation_is_empty(&self->remaining)) {
        self->found = federation_zone(space, &self->remaining, 0);
    }
    return self->found != NULL;
}

static bool test_with_zones(struct deadlock_finder *self, bool wants_deadlocked)
{
    bool is_found = test_in_space(self, wants_deadlocked);
    if (self->space->fault == ZONE_FAULT_OVERFLOW) {
        self->found = NULL;
        close_space(self);
        open_space(self, zone_space_new(self->simd, ZONE_WIDEST_LANE,
                                        self->expander->system->network->clock_count));
        is_found = test_in_space(self, wants_deadlocked);
    }
    if (self->space->fault != ZONE_FAULT_NONE) {
        g_error("no memory for a federation");
    }
    return is_found;
}

static void swap_atoms(struct deadlock_finder *self)
{
    struct atom_stack other = self->wanted;
    self->wanted = self->expander->atoms;
    self->expander->atoms = other;
}

static enum outcome test(struct deadlock_finder *self, bool wants_deadlocked)
{
    struct expander *expander = self->expander;
    enum outcome delay = expander_may_delay(expander, expander->source, expander->pauses);
    /* Time does not move all clocks alike under stopwatches, so no point may count on waiting. */
    self->delays = delay == OUTCOME_TAKEN && !expander->system->has_stopwatches;
    self->is_all_live = false;
    self->found = NULL;
    boxes_truncate(&self->possible, 0);
    expander->context = self;
    expander->atoms.count = 0;
    if (delay == OUTCOME_FAULT ||
        (!expander_each_action(expander, note_action) && !self->is_all_live)) {
        return OUTCOME_FAULT;
    }
    bool is_found = !wants_deadlocked;
    if (!self->is_all_live && (wants_deadlocked || !expander->system->has_stopwatches)) {
        is_found =
            self->possible.ends->len ? test_with_zones(self, wants_deadlocked) : wants_deadlocked;
    }
    return is_found ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
}

/* Tests the whole invariant. A fault there may be out of reach, so it only leaves the doubt. */
static enum outcome test_invariant(struct deadlock_finder *self, bool wants_deadlocked)
{
    struct expander *expander = self->expander;
    struct stepper *stepper = expander->stepper;
    if (!wants_deadlocked) {
        return OUTCOME_TAKEN;
    }
    delay_survey(expander, &self->ceilings);
    stepper->loosen(stepper);
    enum outcome outcome = test(self, true);
    stepper->load(stepper, expander->limits, expander->zone);
    return outcome == OUTCOME_IMPOSSIBLE ? outcome : OUTCOME_TAKEN;
}

enum outcome deadlock_finder_test(struct deadlock_finder *finder, bool wants_deadlocked)
{
    swap_atoms(finder);
    enum outcome outcome = finder->expander->system->overstates_deadlock
                               ? test_invariant(finder, wants_deadlocked)
                               : test(finder, wants_deadlocked);
    swap_atoms(finder);
    return outcome;
}

bool deadlock_finder_admits(const struct deadlock_finder *finder, struct clock_test test)
{
    return !finder->found ||
           zone_get(finder->space, finder->found, test.second, test.first) > dbm_negate(test.bound);
}
