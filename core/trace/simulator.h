/* simulator.h: a run that grows step by step, by choice or at random. */
#pragma once

#include "core/trace/outlook.h"

struct simulator {
    /* The run so far. Its final delay is the time waited since its last step. */
    struct trace *trace;
    struct interpreter *interpreter;
    struct outlook *outlook; /* made when it is asked for */
    GRand *random;
};

/* The functions that give a bool leave the run as it was if they fail, and append to `why`. */

struct simulator *simulator_new(const struct network *network, uint64_t seed);
void simulator_free(struct simulator *simulator);

/* Begins again, in the first legal combination of initial locations or in a random one. Nothing
 * else may be done unless this or simulator_load has succeeded. */
bool simulator_start(struct simulator *simulator, bool is_random, GString *why);
/* Goes on from the end of a copy of the trace. */
bool simulator_load(struct simulator *simulator, const struct trace *trace, GString *why);

const struct outlook *simulator_outlook(struct simulator *simulator);
bool simulator_wait(struct simulator *simulator, const mpq_t delay, GString *why);
bool simulator_take(struct simulator *simulator, const mpq_t delay, struct action action,
                    GString *why);
/* Undoes that many steps, each with its delay. Time waited since the last counts as one. */
void simulator_go_back(struct simulator *simulator, size_t count);

/* Takes a random step. If there is none, or it is a run-time error, gives false and sets the
 * trace's ending; the run then goes up to the instant of the error. */
bool simulator_step(struct simulator *simulator, GString *why);
