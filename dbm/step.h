/* step.h: successors computed from signature to signature, with no zone and no closure.
 *
 * Let Z[y][x] bound y - x in a closed zone, and let L and U be the largest constants that a clock
 * is compared with from below and from above before it is next set (0 for the zero clock). The
 * signature has a column for each x with a U, in clock order, and in it a lane for each y with an
 * L:
 *
 *     T[y][x] = min(Z[y][x], 2 L(y) + ((Z[0][x] + 1) & ~1))   if Z[0][x] >= 1 - 2 U(x)
 *             = the least lane value but one                  otherwise: the column is dead
 *
 * Z lies in aLU(Z') exactly when T <= T' in every lane (Herbreteau, Srivathsan and Walukiewicz,
 * 2012). A step gives exactly the signature of the true successor zone: docs/zones.md says
 * why capped entries may stand in for true ones, and why no lane overflows. */
#pragma once

#include "dbm/bound.h"
#include "dbm/simd.h"

#include <stddef.h>

enum { NO_LIMIT = -1, NO_CEILING = INT32_MAX };

/* What a discrete state says about a clock. */
struct clock_limits {
    uint32_t clock;
    int32_t lower, upper; /* L and U, or NO_LIMIT */
    int32_t ceiling;      /* the invariant's bound on clock - 0, or NO_CEILING */
};

/* `bound` limits clock - 0 if it is an upper one, and else 0 - clock. Its constant is within the
 * clock's U or L, and it is neither always true nor always false. */
struct clock_atom {
    uint32_t side; /* 2 * clock, plus 1 for an upper bound */
    int32_t bound;
};

static inline struct clock_atom clock_atom(uint32_t clock, bool is_upper, dbm_bound bound)
{
    return (struct clock_atom){2 * clock + is_upper, (int32_t)bound};
}

static inline uint32_t atom_clock(struct clock_atom atom)
{
    return atom.side / 2;
}

static inline bool atom_is_upper(struct clock_atom atom)
{
    return atom.side & 1;
}

static inline struct clock_atom atom_negated(struct clock_atom atom)
{
    return (struct clock_atom){atom.side ^ 1, (int32_t)dbm_negate(atom.bound)};
}

/* clock = source + value, where `source` is read before the step and the sum is not negative. */
struct clock_assignment {
    uint32_t clock, source;
    int32_t value;
};

/* Guard, assign, require the target's ceilings, and perhaps let time pass under them. A limit may
 * rise only on an assigned clock. A copy's limits are at most its source's plus the value. */
struct clock_step {
    const struct clock_atom *guards;
    const struct clock_assignment *assignments; /* the last one of a clock counts */
    const struct clock_limits *changes;         /* from the source's limits; likewise */
    const struct clock_atom *ceilings;          /* upper bounds beside those of the limits */
    const uint32_t *stopped;                    /* clocks that stand still; over-approximated */
    uint32_t guard_count, assignment_count, change_count, ceiling_count, stopped_count;
    bool copies; /* whether some assignment has a source other than 0 */
    bool delays;
};

/* Holds one source state, ready to take many steps from. For one thread. */
struct stepper {
    /* `limits` has an entry for each clock but 0. A NULL signature means all clocks at zero.
     * Returns the signature's size. */
    size_t (*load)(struct stepper *stepper, const struct clock_limits *const *limits,
                   const void *signature);
    /* Makes the source hold every point, until the next `load`. It is for `admits` alone. */
    void (*loosen)(struct stepper *stepper);
    /* Whether some point of the source satisfies all the atoms. */
    bool (*admits)(struct stepper *stepper, const struct clock_atom *atoms, size_t count);
    /* Writes the successor, and up to SIGNATURE_SLACK bytes more. Returns its size, or 0 if it is
     * empty. */
    size_t (*step)(struct stepper *stepper, const struct clock_step *step, void *out);
    /* The source's T[y][x], for a `y` with an L and an `x` with a U. */
    dbm_bound (*entry)(struct stepper *stepper, uint32_t y, uint32_t x);
    /* By an atom's side, the bound that it must not contradict. */
    const int32_t *opposites;
    /* Whether the last successor is the largest signature that its limits allow. */
    bool is_unconstrained;
};

static inline bool opposites_admit(const int32_t *opposites, struct clock_atom atom)
{
    return opposites[atom.side] > dbm_negate(atom.bound);
}

/* `admits` for a single atom. */
static inline bool stepper_admits(const struct stepper *stepper, struct clock_atom atom)
{
    return opposites_admit(stepper->opposites, atom);
}

/* The narrowest lanes for models whose constants, at most DBM_MAX_CONSTANT, go up to this one. */
size_t signature_lane_bytes(int64_t largest_constant);

/* `clock_count` includes the zero clock. NULL without memory. Release it with free. */
struct stepper *stepper_new(enum simd simd, size_t lane_bytes, size_t clock_count);
