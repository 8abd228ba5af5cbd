/* schedule.h: finds times for a rising sequence of instants, of which instant 0 is at time 0. */
#pragma once

#include "dbm/bound.h"

#include <glib.h>
#include <gmp.h>

struct time_term {
    uint32_t instant;
    int32_t factor;
};

/* The sum of some terms is within the bound. Their factors add up to 0, none is 0, and their
 * instants rise. */
struct time_constraint {
    uint32_t first_term, term_count;
    dbm_bound bound;
};

/* For differences. */
struct schedule_manner {
    bool is_fine; /* a strict bound is missed by so little that no number of them adds up to 1 */
    bool may_give_up; /* where the work would grow much faster than the instants */
};

struct schedule {
    size_t instant_count;
    GArray *terms;
    GArray *constraints; /* a client may drop the last ones */
    struct schedule_manner manner;
};

struct schedule schedule_new(void);
void schedule_free(struct schedule *schedule);

/* Sorts and merges the terms, whose factors must add up to 0. */
struct time_constraint schedule_phrase(struct schedule *schedule, GArray *terms, dbm_bound bound);

static inline const struct time_term *schedule_terms(const struct schedule *schedule,
                                                     struct time_constraint constraint)
{
    return &g_array_index(schedule->terms, struct time_term, constraint.first_term);
}

static inline struct time_constraint schedule_constraint(const struct schedule *schedule,
                                                         size_t index)
{
    return g_array_index(schedule->constraints, struct time_constraint, index);
}

bool schedule_holds(const struct schedule *schedule, struct time_constraint constraint,
                    mpq_t *times);

/* Fills `times`, by instant, with early and simple numbers. False if there are none; with other
 * constraints than differences, also if they are too hard to find. */
bool schedule_solve(const struct schedule *schedule, mpq_t *times);

/* The two ways to do that. The first takes only differences of two instants. */
bool schedule_solve_differences(const struct schedule *schedule, mpq_t *times);
bool schedule_solve_sums(const struct schedule *schedule, mpq_t *times);
