/* reduction.h: the reductions that are sound for a system and what is asked of it, as one layer
 * over its successors. docs/reductions.md has the conditions and the arguments. */
#pragma once

#include "core/reduce/techniques.h"
#include "core/semantics/memo.h"
#include "parallel/search.h"

/* It is shared by all threads. A part that is not used is NULL. */
struct reductions {
    const struct system *system;
    struct pool *pool;
    struct symmetry *symmetry;
    const struct lifetimes *lifetimes;
    const struct coupling *coupling; /* for stubborn sets, which do not keep distances */
    /* For local time, which takes the place of this layer and of all but `lifetimes`. */
    const struct timelines *timelines;
    /* The progress measure for a sweep, which changes no state; or NO_CODE. */
    entry_point measure;
    bool sweeps_at_once; /* not only once the states take much memory */
    /* The techniques that have changed something, once all reducers are freed. */
    atomic_uint *effective;
};

/* Tries the techniques in `allowed`. */
struct reductions reduction_new(const struct system *system,
                                const struct observations *observations, unsigned allowed);
void reduction_clear(struct reductions *reduction);

unsigned reduction_techniques(const struct reductions *reduction);
/* The system's own if nothing is reduced. */
uint64_t reduction_identity(const struct reductions *reduction);

/* Makes reduced successors, for one thread. */
struct reducer;

struct reducer *reducer_new(const struct reductions *reduction, struct expander *expander,
                            struct memo *memo);
void reducer_free(struct reducer *reducer);

/* As in struct space. */
bool reducer_initial(struct reducer *reducer, struct batch *out);
bool reducer_expand(struct reducer *reducer, const uint64_t *key, const void *signature,
                    struct batch *out);

/* Makes a state that was not written through the reducer its representative. */
void reducer_normalise(struct reducer *reducer, struct successor *state);

/* How many successors it has sorted since the last call. */
size_t reducer_take_sorted(struct reducer *reducer);

struct lifting {
    /* Less than the path's if a state on the way has a run-time error that the search did not meet
     * first, or else on an internal error. */
    size_t length;
    bool ends_in_fault; /* the last of those states cannot be expanded */
};

/* Turns a path of reduced states into one of the system's, with the same goals and errors. */
struct lifting reduction_lift(const struct reductions *reduction, enum simd simd,
                              struct search_path *path);
