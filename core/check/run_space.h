/* run_space.h: the states of the runs that a liveness query seeks, as a space for a graph.
 *
 * States on the way to such a run are covered as usual. Those on it are vertices. The search stops
 * with SEARCH_FAULT at a vertex where the run can end, as it does at a fault. */
#pragma once

#include "core/check/runs.h"
#include "core/reach/timed_space.h"
#include "core/semantics/ends.h"
#include "core/trace/plan.h"
#include "parallel/cycles.h"

/* An action ticks if it comes `period` or more after the last tick. Time diverges exactly on the
 * runs that can tick for ever (Tripakis, Yovine and Bouajjani, 2005). */
struct ticks {
    uint32_t clock; /* 0 if there are none */
    int32_t period;
};

static inline struct clock_test ticks_test(struct ticks ticks)
{
    return (struct clock_test){0, ticks.clock, dbm_weak(-ticks.period)};
}

struct run_space {
    struct timed_space timed; /* without goals; a reduction counts only if it has a symmetry */
    const struct run_question *question;
    const struct goal *entry, *stay;
    const struct goal **recurring;
    enum time_locks time_locks;
    struct ticks ticks;
    /* Plans close sooner without the ticks, but then lack the guards that a tick made needless. */
    bool plans_ticks;
};

void run_space_init(struct run_space *runs, struct system *system,
                    const struct run_question *question, enum time_locks time_locks,
                    struct ticks ticks, enum simd simd);
struct graph_space run_space_graph(struct run_space *runs);
/* With `non_zeno` a cycle must also hold a tick or, if there are none, a state where time may pass.
 */
struct acceptance run_space_acceptance(struct run_space *runs, bool non_zeno);

/* Why the search stopped at the end of a path: a run's end, a predicate that fails, or with
 * neither, a fault of the model. */
struct run_stop {
    enum run_end end;
    const struct goal *failed;
};

struct run_stop run_space_stop(struct run_space *runs, const struct search_path *path);

/* Plans a path from an initial state. The plan ends right after its last step. */
struct plan *run_space_plan(struct run_space *runs, const struct search_path *path);
/* Plans one more round of a loop, starting from its last vertex. */
void run_space_plan_loop(struct run_space *runs, struct plan *plan, const struct search_path *loop);
