/* trace.h: a concrete timed run, as exact delays and the edges taken. It stores no states;
 * core/trace/cursor.h walks through them. */
#pragma once

#include "core/model/network.h"
#include "core/trace/rational.h"

struct party {
    uint32_t process, edge;
};

/* The parties come in the order of their updates, so a sender is first. */
struct action {
    const struct party *parties;
    size_t party_count;
};

/* Wait, then act. */
struct trace_step {
    mpq_t delay;
    struct action action;
};

/* What follows the last step and the final delay. */
enum trace_ending {
    ENDING_STATE,     /* nothing: this state is what the trace shows */
    ENDING_DEADLOCK,  /* no action is possible, now or after any delay */
    ENDING_TIME_LOCK, /* neither an action nor a delay is possible */
    ENDING_IDLE,      /* time passes for ever */
    ENDING_LOOP,      /* the steps from `loop_start` on repeat for ever; the final delay is 0 */
    ENDING_ERROR,     /* a guard, an update or an invariant is at fault here */
};

struct trace {
    const struct network *network; /* must outlive the trace */
    struct pool *pool;
    uint32_t *start; /* the initial location of each process */
    struct trace_step *steps;
    size_t step_count;
    mpq_t final_delay;
    enum trace_ending ending;
    size_t loop_start;
    const char *remark; /* one line for the user, such as how short it is; or NULL */
};

/* Each process starts in its first initial location. */
struct trace *trace_new(const struct network *network);
void trace_free(struct trace *trace);
struct trace *trace_copy(const struct trace *trace);

/* Copies both arguments. */
void trace_append(struct trace *trace, const mpq_t delay, struct action action);
void trace_truncate(struct trace *trace, size_t step_count);
void trace_duration(const struct trace *trace, mpq_t duration);

/* Adds to the remark that a missed deadline begins after this many steps. */
void trace_remark_deadline(struct trace *trace, size_t step);

static inline bool trace_is_stuck(const struct trace *trace)
{
    return trace->ending == ENDING_DEADLOCK || trace->ending == ENDING_TIME_LOCK;
}

/* Appends, for example, "Train(1): Safe -> Appr, Gate: Free -> Occ (e = 1)". */
void action_describe(const struct network *network, struct action action, GString *out);
