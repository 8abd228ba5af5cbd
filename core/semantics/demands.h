/* demands.h: the inside of limits_find. */
#pragma once

#include "core/model/grouping.h"
#include "core/semantics/limits.h"

#define EVERYWHERE UINT32_MAX

struct place {
    uint32_t process, location;
};

struct process_facts {
    struct grouping arrivals;
    GPtrArray *assigned; /* by edge: the clocks that it always sets, or NULL */
    GHashTable *tables;  /* subject -> struct clock_limits by location */
    GArray *subjects;
};

struct analysis {
    const struct survey *survey;
    const struct diagonals *diagonals;
    struct pool *pool;
    struct limits *limits;
    struct process_facts *processes;
    struct clock_limits *highest; /* by subject, over all places */
    GArray *copies, *demands;
    struct varying_demands *varying; /* NULL if no bound varies */
    bool is_symmetric, changed;
};

static inline bool raise_to(struct clock_limits *limits, struct clock_limits wanted)
{
    bool rises = wanted.lower > limits->lower || wanted.upper > limits->upper;
    *limits = limits_joined(*limits, wanted);
    return rises;
}

struct clock_limits *limit_table_of(struct analysis *self, uint32_t process, uint32_t subject);
bool edge_always_sets(const struct analysis *self, uint32_t process, uint32_t edge,
                      uint32_t subject);

/* Completes a demand, and counts it for the whole network. False if it is for nothing. */
bool accept_demand(struct analysis *self, struct clock_limits *wanted);
/* Raises the limits at a place, and at all places that lead there without setting the subject. The
 * tables show it only once all demands are made. */
void demand_limits(struct analysis *self, struct place place, struct clock_limits wanted);

/* For bounds that count with their value: see varying.h. */
struct varying_demands *varying_demands_new(const struct analysis *analysis);
/* False if the test must count with the top of its range instead. */
bool demand_as_varying(struct analysis *self, struct place place, const struct clock_use *test,
                       struct clock_limits wanted);
/* Lists the bounds in the limits, and frees the rest. */
void varying_demands_finish(struct analysis *self);
