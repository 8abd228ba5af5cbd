/* replay.h: checks a trace on the concrete interpreter. */
#pragma once

#include "core/trace/interpreter.h"

/* Like interpreter_delay and interpreter_take, but they append the obstacle to `why`. */
bool replay_delay(struct interpreter *interpreter, const mpq_t delay, GString *why);
bool replay_action(struct interpreter *interpreter, struct action action, GString *why);

/* Checks the start, every step, and the ending. Gives NULL, or one line that names the first fault,
 * to release with g_free. `goal`, which may be NULL, must hold in the last state. */
char *trace_replay(const struct trace *trace, const struct expr *goal);

/* Puts the interpreter in the trace's last state, with the same checks but that of the goal. */
char *trace_replay_on(struct interpreter *interpreter, const struct trace *trace);

/* For a legal trace that ends with `rounds` rounds of `round_length` steps: cuts it down to a lasso
 * whose loop is some of those rounds. `tests` (struct clock_test) are made in them too. False if
 * there is none. */
bool trace_close_loop(struct trace *trace, size_t rounds, size_t round_length, const GArray *tests);
