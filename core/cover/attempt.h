/* attempt.h: one kind of formula for one goal: encoded, solved, run, and refined. */
#pragma once

#include "core/cover/encode.h"
#include "core/cover/solver.h"
#include "core/cover/suite.h"

/* How far the attempts of one kind on one goal have come. */
struct progress {
    GHashTable *unfolded;
    unsigned loop_bound;
    double lightness;
    bool is_exhausted, has_cut_weight;
};

struct goal_progress {
    struct progress alone, proof, light, shaped;
    uint64_t steered_from; /* the distance of the nearest input then, plus 1 */
};

struct layers {
    struct suite *suite;
    const struct program *program;
    const struct cover_options *options;
    struct analysis *analysis;
    struct solver *solver;
    struct goal_progress *goals;
    uint64_t term_count; /* of all formulas so far */
    uint64_t
        fruitful_work; /* the work on formulas when that last paid, or was last matched by runs */
    unsigned round;
    double deadline;
    /* Light paths do not get through to its later goals in this round. */
    const struct function *too_heavy;
};

struct attempt {
    struct layers *layers;
    struct encoding_plan plan;
    struct progress *progress;
    struct verdict *verdict;
    struct encoding *encoding;
    bool has_unfolded_more;
    bool is_out_of_reach; /* the formula grew too large before it came to the goal */
    bool is_single;       /* nothing is refined but a thin slice */
    bool repairs;         /* a candidate that misses is steered */
};

size_t attempt_term_limit(const struct layers *layers);
/* The folded call that this term is a variable of, or NULL. */
const struct folded_call *attempt_source(const struct encoding *encoding, uint32_t number);
struct question attempt_question(const struct attempt *attempt, const struct term *formula,
                                 const GPtrArray *probes);
/* Steers an input turn by turn, for as long as each turn makes a run that is new. */
void attempt_steer(struct layers *layers, uint32_t goal, struct input *input, const char *layer);
/* Encodes and solves, unfolding further for as long as that is what stands in the way. */
void attempt_pursue(struct attempt *attempt);
