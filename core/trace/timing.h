/* timing.h: follows the clocks along a run whose times are not known yet, and collects what those
 * times must satisfy. */
#pragma once

#include "core/eval/machine.h"
#include "core/trace/schedule.h"

/* What a step does to the clocks, and what holds until the next. */
struct clock_effect {
    const struct clock_assignment *assignments; /* the last one of a clock counts */
    const struct clock_test *ceilings;          /* those that change; DBM_INFINITY lifts one */
    const uint32_t *stopped;
    size_t assignment_count, ceiling_count, stopped_count;
};

/* A conjunction of tests. */
struct clock_box {
    const struct clock_test *tests;
    size_t count;
};

struct timing;

struct timing *timing_new(size_t clock_count);
void timing_free(struct timing *timing);

void timing_set_manner(struct timing *timing, struct schedule_manner manner);

/* The number of the present instant. */
uint32_t timing_now(const struct timing *timing);
void timing_wait(struct timing *timing);
void timing_require(struct timing *timing, struct clock_test test);
void timing_apply(struct timing *timing, const struct clock_effect *effect);

/* The clocks at the last instant must lie in none of `avoided`, and if `wanted` is not NULL, in one
 * of those. Both hold struct clock_box. Fills `times` by instant. Call it only once. */
bool timing_solve(struct timing *timing, const GArray *avoided, const GArray *wanted, mpq_t *times);
