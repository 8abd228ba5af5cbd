/* encode.h: the runs that take one goal, as guarded SSA constraints.
 * What is summarised allows too many runs, and what is cut too few: a formula proves a goal
 * infeasible only if nothing was cut. */
#pragma once

#include "core/cover/memory.h"

struct encoding_plan {
    struct memory_settings memory;
    uint32_t goal;
    const struct function *root; /* the driver, or else the goal's function on its own */
    unsigned call_count;         /* of the entry, in a row */
    unsigned loop_bound;
    bool cuts_loops; /* beyond the bound; otherwise the rest of a loop is summarised */
    /* If not 0: every call is unfolded, but of a callee's paths only those up to this multiple of
     * its model's light weight are kept. */
    double lightness;
    GHashTable *unfolded; /* the keys of the calls to unfold; NULL for all */
    bool stubs_callees;   /* calls in the entry may do anything */
    unsigned depth_limit;
    size_t term_limit;
    double deadline;
};

/* The label of a variable is this, or 1 + the index of its folded call, or 0. */
#define FROM_A_LOOP UINT64_MAX

struct folded_call {
    uint64_t key;
    const struct function *callee;
    const struct term *takes_goal; /* NULL unless the goal may be inside */
    bool can_unfold;
};

struct encoding {
    struct terms terms;
    struct memory *memory;
    const struct term *decisive; /* the goal's own condition, wherever it is met */
    const struct term *taken;    /* the branches lead to the goal */
    const struct term *reached;  /* and nothing on the way there is undefined */
    const struct term *clean;    /* nothing up to the end is undefined */
    GArray *folded;
    size_t unfolded_count;
    bool is_cut, is_too_large;
    bool has_hit_bound, has_cut_weight, has_blind_spot;
};

struct encoding *encode(const struct encoding_plan *plan);
void encoding_free(struct encoding *encoding);
