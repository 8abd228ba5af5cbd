/* dialogue.h: one run of an implementation, from its start to its end, followed by an estimate.
 * docs/conformance.md has the protocol. */
#pragma once

#include "core/testgen/black_box.h"
#include "core/testgen/planner.h"

/* In microseconds. Time is virtual if `unit` is 0. */
struct timekeeping {
    int64_t unit, tolerance;
    int64_t patience; /* for an answer that must come */
};

enum ending {
    ENDING_NONE,
    ENDING_FAULT,    /* the implementation did what the automaton does not allow */
    ENDING_EXIT,     /* which it may never do */
    ENDING_UNUSABLE, /* it cannot start, or has broken the protocol */
    ENDING_HANG,
    ENDING_STOP, /* the estimate is not well */
};

struct dialogue {
    struct black_box *box;
    struct timekeeping time;
    struct automaton *automaton;
    struct estimate *estimate;
    struct pace *pace;

    enum ending ending;
    GString *reason;  /* for the ending */
    GString *allowed; /* instead of a fault */
    GString *log;     /* after the end */
    GString *trace;   /* up to the last action */
    mpq_t pause;      /* since then */
    uint64_t actions;
    uint32_t last_letter;
    bool has_accepted; /* the client clears it */
    bool is_doubtful;  /* in real time, an input may have come where the automaton has none */
    bool is_cut_short; /* in real time, the estimate cannot go on, though nothing was wrong */

    bool is_running, is_ready;
    GString *line, *words; /* the last one read, and a copy that is cut up */
    mpq_t delay;
    /* In real time, by the box's clock: the estimate's instant, the last action's, and the last at
     * which nothing was there to read. */
    int64_t base, last_date, last_silence;
};

/* The first five members must be set, and the others zero. */
void dialogue_open(struct dialogue *dialogue);
void dialogue_close(struct dialogue *dialogue);

/* Starts the implementation, and the estimate, afresh. */
void dialogue_begin(struct dialogue *dialogue);
/* Takes one action or one delay; in real time, also the outputs that follow closely. */
void dialogue_play(struct dialogue *dialogue, struct move move);
struct leeway dialogue_leeway(const struct dialogue *dialogue);
/* Stops the implementation. */
void dialogue_end(struct dialogue *dialogue);
/* In the syntax of words.h. Release it with g_free. */
char *dialogue_trace(const struct dialogue *dialogue);
