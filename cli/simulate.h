/* simulate.h: the parts of `foliot simulate`. */
#pragma once

#include "cli/session.h"
#include "core/trace/simulator.h"

/* Reads commands from standard input until it ends. The status is an error if input that is not a
 * terminal held a command that failed. */
enum status simulate_dialogue(struct session *session, struct simulator *simulator);

/* Takes random steps, up to a deadlock or a signal. False on a run-time error. */
bool simulate_steps(const struct session *session, struct simulator *simulator, size_t count,
                    GString *why);
