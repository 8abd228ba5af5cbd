/* Time stops on a wall: where a clock is at a weak ceiling, or everywhere if it may not pass at
 * all. Usually one action is possible all over a wall, whatever the zone. Only the other walls are
 * searched for a deadlock. */
#include "core/semantics/ends.h"

#include "core/semantics/atoms.h"
#include "core/semantics/deadlock.h"
#include "core/semantics/delay.h"

struct end_finder {
    struct expander *expander;
    enum time_locks time_locks;
    struct deadlock_finder *deadlocks;
    struct atom_stack ceilings;
    struct atom_stack walls; /* as ceilings; that of clock 0 is everywhere */
};

struct end_finder *end_finder_new(struct expander *expander, enum time_locks time_locks,
                                  enum simd simd)
{
    struct end_finder *finder = g_new(struct end_finder, 1);
    *finder = (struct end_finder){
        expander, time_locks,
        .deadlocks = time_locks == TIME_LOCKS_DECIDED ? deadlock_finder_new(expander, simd) : NULL};
    return finder;
}

void end_finder_free(struct end_finder *finder)
{
    deadlock_finder_free(finder->deadlocks);
    g_free(finder->ceilings.items);
    g_free(finder->walls.items);
    g_free(finder);
}

static bool holds_on_wall(const struct end_finder *self, struct clock_atom atom,
                          struct clock_atom wall)
{
    if (!atom_is_upper(atom)) {
        return atom_clock(atom) == atom_clock(wall) &&
               atom.bound >= dbm_weak(-dbm_constant(wall.bound));
    }
    for (size_t i = 0; i < self->ceilings.count; i++) {
        if (self->ceilings.items[i].side == atom.side) {
            return self->ceilings.items[i].bound <= atom.bound;
        }
    }
    return false;
}

static bool serves_wall(const struct end_finder *self, struct clock_atom wall)
{
    const struct atom_stack *atoms = &self->expander->atoms;
    size_t i = 0;
    while (i < atoms->count && holds_on_wall(self, atoms->items[i], wall)) {
        i++;
    }
    return i == atoms->count;
}

static bool serves_a_wall(const struct end_finder *self)
{
    for (size_t i = 0; i < self->walls.count; i++) {
        if (serves_wall(self, self->walls.items[i])) {
            return true;
        }
    }
    return false;
}

static bool drop_served_walls(struct expander *expander)
{
    struct end_finder *self = expander->context;
    struct atom_stack *walls = &self->walls;
    uint32_t height = expander->atoms.count;
    if (serves_a_wall(self) && expander_apply(expander) == OUTCOME_TAKEN &&
        expander_require_ceilings(expander)) {
        for (size_t i = walls->count; i-- > 0;) {
            if (serves_wall(self, walls->items[i])) {
                walls->items[i] = walls->items[--walls->count];
            }
        }
    }
    expander->atoms.count = height;
    return walls->count > 0;
}

static bool is_locked_on(struct end_finder *self, struct clock_atom wall)
{
    struct expander *expander = self->expander;
    struct clock_test reached = {0, atom_clock(wall), dbm_weak(-dbm_constant(wall.bound))};
    expander->atoms.count = 0;
    return expander_require(expander, reached) &&
           deadlock_finder_test(self->deadlocks, true) == OUTCOME_TAKEN;
}

static enum run_end find_time_lock(struct end_finder *self)
{
    struct expander *expander = self->expander;
    expander->context = self;
    expander_each_action(expander, drop_served_walls);
    if (self->walls.count && self->time_locks == TIME_LOCKS_SUSPECTED) {
        return END_IN_DOUBT;
    }
    for (size_t i = 0; i < self->walls.count; i++) {
        if (is_locked_on(self, self->walls.items[i])) {
            return END_TIME_LOCK;
        }
    }
    return END_NONE;
}

enum run_end end_finder_test(struct end_finder *finder)
{
    struct expander *expander = finder->expander;
    bool delays = delay_survey(expander, &finder->ceilings);
    if (delays && finder->ceilings.count == 0) {
        return END_IDLE;
    }
    finder->walls.count = 0;
    for (size_t i = 0; delays && i < finder->ceilings.count; i++) {
        if (dbm_is_weak(finder->ceilings.items[i].bound)) {
            atoms_push(&finder->walls, finder->ceilings.items[i]);
        }
    }
    if (!delays) {
        atoms_push(&finder->walls, clock_atom(0, true, DBM_ZERO));
    }
    if (finder->time_locks == TIME_LOCKS_IGNORED || finder->walls.count == 0) {
        return END_NONE;
    }
    /* What fails now is blocked by a priority, and so no fault of the model. */
    expander->is_lenient = true;
    enum run_end end = find_time_lock(finder);
    expander->is_lenient = false;
    return end;
}
