/* planner.h: chooses the tester's next move from an estimate. */
#pragma once

#include "core/game/estimate.h"
#include "core/testgen/curiosity.h"
#include "core/testgen/ranks.h"

/* Wait this long from the estimate's instant; then, unless an output has come, send the input. */
struct move {
    uint32_t input; /* or NO_LETTER */
    int64_t numerator, denominator;
};

/* What real time needs. Zeroed, time is virtual. */
struct leeway {
    int64_t parts; /* of a unit of time, in which the others count */
    int64_t lead;  /* no input can be sent sooner */
    int64_t slack; /* an input may happen this much after its date */
};

struct planner {
    struct estimate *estimate;
    GRand *random;
    struct curiosity *curiosity;
    struct leeway leeway;
    unsigned patience; /* looks 4 to this power times as far ahead as the constants call for */
    GArray *choices;

    /* About the last plan. */
    uint32_t rank;    /* of the estimate, if it was a plan to advance */
    bool is_dead_end; /* no action is in sight */
    bool may_change;  /* though a silent edge may change that */
};

struct planner planner_open(struct estimate *estimate, uint64_t seed, const char *name);
void planner_close(struct planner *planner);

/* Any move that the automaton provides for. */
struct move planner_wander(struct planner *planner);
/* A move towards a lower rank, or with `may_detour` towards any. False if there is none. */
bool planner_advance(struct planner *planner, const struct ranks *ranks, bool may_detour,
                     struct move *move);
