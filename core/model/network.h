/* network.h: the one form that every input language is lowered to.
 *
 * It is flat: each process is its own automaton, with its parameters folded in and each `select`
 * unrolled. Everything is allocated in `pool`, and the arrays grow by POOL_APPEND. */
#pragma once

#include "core/model/expr.h"
#include "core/model/pool.h"
#include "core/model/sketch.h"

/* Limits that every reader enforces. */
enum {
    NETWORK_MAX_CELLS = 1 << 22,
    NETWORK_MAX_CLOCKS = 4096,
    NETWORK_MAX_PROCESSES = 1 << 16,
    NETWORK_MAX_EDGES = 1 << 22, /* over all processes */
    NETWORK_MAX_BYTES = 1 << 30, /* of the pool */
};

enum cell_kind {
    CELL_STATE,
    CELL_META,      /* a variable that does not count as part of the discrete state */
    CELL_CONSTANT,  /* also the cells that hold the numbers of clocks and channels */
    CELL_LOCAL,     /* of a function or an update; nothing recurses, so it has one fixed address */
    CELL_REFERENCE, /* a parameter that holds an address; only EXPR_REFERENCE reads it */
};

struct cell {
    const char *name; /* as a query would write it: "P(1).queue[2].length" */
    int32_t min, max;
    int32_t initial; /* a local has none: code must store to it before reading it */
    enum cell_kind kind;
    bool is_boolean; /* shown as true or false */
};

static inline bool cell_holds(const struct cell *cell, int64_t value)
{
    return value >= cell->min && value <= cell->max;
}

static inline bool cell_is_variable(const struct cell *cell)
{
    return cell->kind == CELL_STATE || cell->kind == CELL_META;
}

enum variable_kind { VARIABLE_DATA, VARIABLE_CLOCK, VARIABLE_CHANNEL };

/* A declared name outside functions and the run of cells that it covers. */
struct variable {
    const char *name;
    enum variable_kind kind; /* a struct is data, whatever it holds */
    uint32_t first_cell, cell_count;
    bool is_array;
};

struct clock {
    const char *name;
};

struct channel {
    const char *name;
    bool is_broadcast, is_urgent;
    int32_t priority; /* higher wins; 0 is that of internal edges and unlisted channels */
};

struct function {
    const char *name;
    uint32_t *parameters; /* cells: CELL_LOCAL by value, CELL_REFERENCE by address */
    size_t parameter_count;
    bool has_result;
    uint32_t result;         /* a CELL_LOCAL that EXPR_RETURN stores to, for its range */
    const struct expr *body; /* calls only earlier functions */
    struct span where;
};

enum location_kind { LOCATION_NORMAL, LOCATION_URGENT, LOCATION_COMMITTED };

struct location {
    const char *name;
    enum location_kind kind;
    bool is_initial;
    const struct expr *invariant; /* shaped like a guard, and may hold clock rates */
    const char **labels;
    size_t label_count;
    struct span where;
};

enum edge_kind {
    EDGE_INTERNAL,
    EDGE_SEND,    /* on `channel` */
    EDGE_RECEIVE, /* on `channel` */
    EDGE_EVENT,   /* fires only within a sync_vector that names this process and `event` */
};

struct edge {
    uint32_t source, target;
    enum edge_kind kind;
    const struct expr *channel; /* gives a channel's number; NULL unless sending or receiving */
    uint32_t event;             /* NO_EVENT if it has none; an internal edge may have one */
    /* Convex: clock tests (never `!=`) stand under EXPR_AND, under an EXPR_OR of which no other
     * operand has one, or in the branches of an EXPR_CONDITIONAL. Writes only locals. */
    const struct expr *guard;
    const struct expr *update;
    const char *selection; /* such as "i = 2, j = 0", or NULL */
    /* In the process's sketch, if it has one. They differ on a way through a branchpoint. */
    uint32_t first_arrow, last_arrow;
    struct span where;
};

#define NO_EVENT UINT32_MAX

struct process {
    const char *name;
    int32_t priority; /* higher wins */
    struct location *locations;
    size_t location_count;
    struct edge *edges;
    size_t edge_count;
    const struct sketch *sketch; /* may be NULL */
};

/* A weak party takes part exactly when its location has an edge with the event. */
struct sync_party {
    uint32_t process, event;
    bool is_weak;
};

struct sync_vector {
    struct sync_party *parties; /* in the order of their updates, which need not be by process */
    size_t party_count;
};

struct network {
    struct pool *pool;
    struct cell *cells;
    struct variable *variables;
    struct clock *clocks; /* clocks[0] is the zero clock */
    struct channel *channels;
    struct function *functions;
    struct process *processes; /* in the order in which receivers update */
    const char **events;
    struct sync_vector *sync_vectors;
    size_t cell_count, variable_count, clock_count, channel_count, function_count, process_count,
        event_count, sync_vector_count;
    const struct expr *before_update, *after_update; /* run around each step's updates, or NULL */
    /* A number that the author claims seldom falls along a run; or NULL. It has no effect. */
    const struct expr *progress;
    /* Why no query on this model can be answered, though it is well formed; or NULL. */
    const char *unsupported;
};

struct network *network_new(void);
void network_free(struct network *network);

/* Returns the new cell's number. */
uint32_t network_add_cell(struct network *network, struct cell cell);
/* These add the constant cell that holds the new clock's or channel's number, and return it. */
uint32_t network_add_clock(struct network *network, const char *name);
uint32_t network_add_channel(struct network *network, struct channel channel);

uint32_t process_first_initial(const struct process *process);

/* Appends, for example, "Train(1): Safe -> Appr (i = 2)". */
void network_describe_edge(const struct network *network, uint32_t process, uint32_t edge,
                           GString *out);
