/* plan.h: turns a symbolic run into a concrete trace. A plan lists, in order, the actions, the
 * places where time may pass, and what the clocks must satisfy in between. Invariants and urgency
 * are taken care of. For a path of the search:
 *
 *     plan_step(plan, NULL, states[0]);
 *     for each later state: plan_wait(plan); plan_step(plan, states[i - 1], states[i]);
 *     plan_wait(plan);
 *     trace = plan_solve(plan, network, ENDING_STATE, NULL, &why);
 */
#pragma once

#include "core/semantics/expander.h"
#include "core/trace/trace.h"

struct plan;

struct plan *plan_new(const struct system *system, enum simd simd);
void plan_free(struct plan *plan);

/* Takes, at this instant, an action that leads from one stored state to the other. The first call
 * has no `from`, and picks the initial state. Bytes that follow the system's signature are ignored.
 * If there is no such action, plan_solve fails. */
void plan_step(struct plan *plan, const struct successor *from, const struct successor *to);

/* The same for a client that finds the action itself: takes the one whose successor `to` the
 * expander has just written, as seen from the `drain` of a batch that has room for only one. */
void plan_take(struct plan *plan, const struct expander *expander, const struct successor *to);

/* Lets any legal delay pass. Several in a row make one delay of the trace, with instants inside. */
void plan_wait(struct plan *plan);

/* A watch is a clock that only the plan has, numbered after the system's. */
void plan_restart_watch(struct plan *plan, uint32_t watch);

/* The test must hold at this instant. */
void plan_require(struct plan *plan, struct clock_test test);
void plan_require_atoms(struct plan *plan, const struct atom_stack *atoms);

/* Some action must be possible, at this last instant or after a delay. */
void plan_require_action(struct plan *plan);

/* The run-time error that ends the expansion of the last state must arise at this instant. */
void plan_require_failure(struct plan *plan);

/* For ENDING_LOOP: all that is planned from here on repeats. Call it right after a step, and end
 * the plan with a step into the same state. The trace may unroll the loop until its clocks close.
 */
void plan_begin_loop(struct plan *plan);

/* The same in hindsight, for one of the places that were marked. */
struct plan_mark {
    size_t events, steps, tests;
};

struct plan_mark plan_mark(const struct plan *plan);
void plan_begin_loop_at(struct plan *plan, struct plan_mark mark);

/* For a client with something else to try: a loop is not unrolled far, and delays that are hard
 * to find are given up. */
void plan_make_tentative(struct plan *plan);

/* Finds simple delays, such that the last instant is as `ending` says, and replays the trace on
 * `network`, which is the system's but may lack clocks that only observe. `goal`, if not NULL, must
 * hold at the end. Else gives NULL and a reason to release with g_free: without stopwatches, that
 * is an internal error. */
struct trace *plan_solve(struct plan *plan, const struct network *network, enum trace_ending ending,
                         const struct expr *goal, char **why);
