/* walker.h: follows a run forwards with an exact zone, and writes what it does into a plan. Each
 * move narrows the zone to the points that can make it. */
#pragma once

#include "core/ctl/formula.h"
#include "core/ctl/points.h"
#include "core/trace/plan.h"

struct walker {
    struct canvas canvas; /* its scene is in the present state */
    struct zone *zone;    /* at the present instant */
    struct zone *trial;   /* these two are scratch space */
    /* All that the plan allows, which may be more than `zone`. Exits must be right for it. */
    struct zone *planned;
    int32_t *maxima;
    struct plan *plan;
    uint32_t divergence_watch;
    GHashTable *states; /* those that have been marked */
    GHashTable *marks;  /* by state and zone */
};

/* `start` is a number among the initial states. */
struct walker walker_new(const struct formula *formula, enum simd simd, size_t start);
void walker_free(struct walker *walker);

void walker_restart_watch(struct walker *walker, uint32_t watch);

/* Each of these does nothing and gives false if no point of the zone can. Be in a set now; wait
 * until it is in one; wait, and take an action into a set of the destination. Waiting never
 * touches `barred`. */
bool walker_be_in(struct walker *walker, struct points *points);
bool walker_wait_for(struct walker *walker, const struct points *goal, const struct points *barred);
bool walker_move_to(struct walker *walker, uint32_t destination, const struct points *goal,
                    const struct points *barred);

/* Call it right after an action. If an earlier call met an equivalent state and zone, the plan
 * loops from there, and it gives true. Of the watches only one counts, if `watched` tests it. */
bool walker_close_loop(struct walker *walker, const struct clock_test *watched);
bool walker_has_marked(const struct walker *walker, uint32_t destination);
