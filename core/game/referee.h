/* referee.h: what the rules say of one state at a time, for one thread: whether it is bad, what
 * Spoiler can pick, and where Determinizator's answers lead. */
#pragma once

#include "core/game/cells.h"
#include "core/game/position.h"

/* An edge that is taken in Spoiler's move. */
struct firing {
    const struct board_edge *edge;
    zone_id zone;
    bool is_sure;
};

/* An edge of a configuration that can be taken at some time. */
struct prospect {
    const struct configuration *source;
    const struct board_edge *edge;
    zone_id guard;
};

/* From `birth` on, the model may have accepted or, if there is a mark, taken a silent edge with it.
 */
struct milestone {
    uint32_t mark;
    zone_id birth;
    bool is_sure;
};

struct referee;
/* Gives false to stop. */
typedef bool (*move_handler)(void *context, struct referee *referee);

struct referee {
    const struct game *game;
    struct algebra algebra;
    struct cutter cutter; /* its box is the move's guard */

    /* The state, closed under silent edges. Each zone lies within its birth. */
    struct position position;
    zone_id future;
    enum flaw flaw;   /* FLAW_INPUT shows only among the moves */
    uint32_t culprit; /* a location of the model that is not sure, if there is a flaw */
    bool is_accepting;
    GArray *milestones;               /* if the client sets it, it gets the state's */
    int32_t ceilings[MAX_NEW_CLOCKS]; /* the invariant, as the units that stay below */

    /* The move. */
    uint32_t letter;
    zone_id cell;
    struct firing *firings;
    size_t firing_count;

    move_handler handler;
    void *context;
    struct prospect *prospects;
    size_t prospect_count, prospect_capacity;
    const struct board_edge **cursors; /* by configuration */
    size_t cursor_capacity;
    struct federation lines;
    struct position successor;
    struct writing writing; /* the client empties it */
};

/* `goes_on` is asked now and then. The referee must not move. */
void referee_open(struct referee *referee, const struct game *game, bool (*goes_on)(void *context),
                  void *context);
void referee_close(struct referee *referee);

/* Appends the first state to `writing`. */
void referee_write_start(struct referee *referee);
/* False if the algebra has stopped. */
bool referee_load(struct referee *referee, const void *bytes, size_t size);
/* By letter, and then by box. False if the handler or the algebra stopped it. */
bool referee_each_move(struct referee *referee, move_handler handler, void *context);

/* The rest is for a handler. */

/* Whether every answer leads to a bad state, as far as a glance can tell. */
bool referee_move_is_fatal(const struct referee *referee);
/* Writes the answers that are worth trying, the most promising first, and gives their number. */
size_t referee_answers(struct referee *referee, clock_set answers[MAX_NEW_CLOCKS + 1]);
/* Appends the state that an answer leads to to `writing`. */
void referee_write_successor(struct referee *referee, clock_set answer);

/* For the referee's own files: closes the position, and judges it. */
bool referee_assess(struct referee *referee);
