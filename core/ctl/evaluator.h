/* evaluator.h: the points of one vertex at which a term holds, once its fixpoints are known. */
#pragma once

#include "core/ctl/formula.h"
#include "core/ctl/points.h"
#include "parallel/graph.h"

struct solution {
    /* By vertex: where the term holds, or for a TERM_ALWAYS where it fails. */
    struct ledger **sets;
    /* As in struct fixpoint, once a trace needs it. The journal owns both. */
    struct ledger **history;
    const struct term *equivalent; /* instead, for a TERM_DIVERGENT or TERM_GAINFUL */
};

/* Why results are void. Each is 0 if all is well, and the greatest counts. */
enum trouble {
    TROUBLE_ZONES,  /* an enum zone_fault */
    TROUBLE_LEAF,   /* one more than the number of a leaf whose code failed */
    TROUBLE_LESSON, /* what that fault teaches; see core/semantics/lessons.h */
    TROUBLE_RAGGED, /* 1 if the patience has run out */
    TROUBLES
};

/* What the threads of one rank share. */
struct findings {
    struct formula *formula;
    const struct outlines *outlines;
    enum simd simd;
    size_t lane_bytes;
    _Atomic int64_t patience; /* how many more zones may be added to large federations */
    const struct search_settings *limits;
    double start;      /* of their time limit */
    bool is_in_series; /* so a limit should wait until that is saved */
    size_t vertex_count;
    GArray *solutions; /* by the number of a fixpoint */
    _Atomic uint64_t troubles[TROUBLES];
};

static inline struct solution *findings_solution(const struct findings *findings,
                                                 const struct term *term)
{
    return &g_array_index(findings->solutions, struct solution, term->number);
}

/* A vertex's value is its number on its rank, above flags for the fixpoint that is under way. */
enum { VERTEX_FLAG_BITS = 8 };

static inline size_t vertex_number(const struct vertex *vertex)
{
    return vertex->value.word >> VERTEX_FLAG_BITS;
}

/* For one thread. */
struct evaluator {
    struct findings *findings;
    struct canvas canvas;
    size_t vertex;
    bool has_failed;
};

struct evaluator evaluator_new(struct findings *findings);
void evaluator_free(struct evaluator *evaluator);

/* Also gives back all sets. False if no run gets there, and nothing can be evaluated. */
bool evaluator_enter(struct evaluator *evaluator, const struct vertex *vertex);
/* A new set of the canvas: where the term has this value. Complements are costly, so they are
 * taken only of the innermost terms. */
struct points *evaluate_term(struct evaluator *evaluator, const struct term *term, bool holds);
/* Notes a fault of the zones too. */
bool evaluator_is_troubled(struct evaluator *evaluator);
