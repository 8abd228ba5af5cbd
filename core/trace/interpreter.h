/* interpreter.h: the concrete semantics, at one state with exact clock values. It follows the rules
 * of the language straight from the network form, and shares only the evaluator with the symbolic
 * engine, so that it can check that engine's answers. */
#pragma once

#include "core/eval/machine.h"
#include "core/model/grouping.h"
#include "core/trace/trace.h"

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_FAULT,       /* a run-time error, which is in the machine */
    OBSTACLE_NOT_INITIAL, /* the process cannot start in its location */
    OBSTACLE_ELSEWHERE,   /* the edge does not leave its process's location */
    OBSTACLE_GUARD,
    OBSTACLE_MISMATCH, /* the edges do not form an action */
    OBSTACLE_LEFT_OUT, /* the edge should have joined */
    OBSTACLE_COMMITTED,
    OBSTACLE_PRIORITY,       /* the edge starts a higher action */
    OBSTACLE_INVARIANT,      /* of the process, in the target */
    OBSTACLE_EXPIRY,         /* the process's invariant ends before the delay does */
    OBSTACLE_URGENT_PROCESS, /* it is in an urgent or committed location */
    OBSTACLE_URGENT_CHANNEL, /* the edge can send on one */
};

/* Why something cannot happen. It can be described until the interpreter is next used. */
struct obstacle {
    enum obstacle_kind kind;
    struct party culprit; /* the edge is NO_EDGE where only a process is meant */
};

#define NO_EDGE UINT32_MAX
#define NO_OBSTACLE ((struct obstacle){OBSTACLE_NONE, {0, NO_EDGE}})

struct process_list {
    uint32_t *items; /* in rising order */
    size_t count;
};

struct interpreter {
    const struct network *network;
    struct pool *pool;
    struct program *program;
    GHashTable *entry_points; /* by tree, each compiled on first use */
    struct machine machine;
    struct grouping *departures; /* by process */
    /* So that a step need not look at every process: those that have an invariant, and those that
     * may stop time by a location or an urgent channel. */
    struct process_list bounded, hurried;
    int64_t highest_rank;

    uint64_t *words;
    mpq_t *clocks;
    mpq_t time;
    bool *is_running; /* by clock */

    /* Where the last action that was tried leads, with the machine's assignments. */
    uint64_t *target;
    bool *will_run;

    /* Reads the clocks as they will be an infinitesimal delay from now. */
    bool is_just_after;
    /* Told each test that is decided, in terms of the present clocks; may be NULL. */
    void (*watch)(void *context, struct clock_test test);
    /* Asked how each test comes out, in place of the clocks; may be NULL. */
    bool (*decide)(void *context, struct clock_test test);
    void *watch_context; /* for both */
    mpq_t difference;    /* what the last test compared with its constant */
};

struct interpreter *interpreter_new(const struct network *network);
void interpreter_free(struct interpreter *interpreter);

/* Each of these changes the state if it meets no obstacle. After an OBSTACLE_EXPIRY the time has
 * passed all the same. */
struct obstacle interpreter_start(struct interpreter *interpreter, const uint32_t *locations);
struct obstacle interpreter_delay(struct interpreter *interpreter, const mpq_t delay);
struct obstacle interpreter_take(struct interpreter *interpreter, struct action action);

/* Moves the clocks by any amount, without a check. */
void interpreter_shift(struct interpreter *interpreter, const mpq_t delay);
/* Whether the invariants hold now. */
struct obstacle interpreter_check_invariants(struct interpreter *interpreter);
/* Runs the action's updates into the target, and checks the invariants there. */
struct obstacle interpreter_apply(struct interpreter *interpreter, struct action action);
/* Makes the target the state. */
void interpreter_enter(struct interpreter *interpreter);

enum side { SIDE_SOURCE, SIDE_TARGET };
enum evaluation { EVALUATION_FALSE, EVALUATION_TRUE, EVALUATION_FAULT };

/* Runs a tree without deciding its clock tests. Gives its value, or MACHINE_FAULT. */
int64_t interpreter_run(struct interpreter *interpreter, const struct expr *tree, enum side side);
/* For a guard, an invariant or a part of one. Code behind a failing clock test is not at fault. */
enum evaluation interpreter_evaluate(struct interpreter *interpreter, const struct expr *tree,
                                     enum side side);
void interpreter_read_clock(const struct interpreter *interpreter, uint32_t clock, enum side side,
                            mpq_t value);

static inline uint64_t *interpreter_words(const struct interpreter *interpreter, enum side side)
{
    return side == SIDE_SOURCE ? interpreter->words : interpreter->target;
}

static inline uint32_t interpreter_location(const struct interpreter *interpreter, uint32_t process,
                                            enum side side)
{
    return field_bits(&interpreter->program->layout.locations[process],
                      interpreter_words(interpreter, side));
}

static inline const struct location *interpreter_site(const struct interpreter *interpreter,
                                                      uint32_t process, enum side side)
{
    return &interpreter->network->processes[process]
                .locations[interpreter_location(interpreter, process, side)];
}

static inline const struct edge *party_edge(const struct network *network, struct party party)
{
    return &network->processes[party.process].edges[party.edge];
}

/* The numbers of the edges that leave a process's location. */
struct departures {
    const uint32_t *edges;
    size_t count;
};

struct departures interpreter_departures(const struct interpreter *interpreter, uint32_t process,
                                         enum side side);
