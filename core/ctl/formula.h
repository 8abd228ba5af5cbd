/* formula.h: a CTL formula in terms of the few operators that have an algorithm. */
#pragma once

#include "core/ctl/growth_claim.h"
#include "core/semantics/system.h"

enum term_kind {
    TERM_TRUE,
    TERM_CODE, /* a condition on variables, or one clock constraint */
    TERM_DEADLOCK,
    TERM_WATCH, /* `test`, which reads a watch */
    TERM_NOT,
    TERM_AND,
    TERM_OR,
    TERM_RESTART,      /* the operand holds after `assignments`, which set watches */
    TERM_SOME_WATCHES, /* the operand holds for some values of the watches */
    /* The rest are fixpoints, whose points are worked out for all states at once. */
    TERM_NEXT,      /* EX */
    TERM_UNTIL,     /* E(p U q), where q implies p */
    TERM_ALWAYS,    /* EG */
    TERM_DIVERGENT, /* the operand is an EG, and holds by a run whose time diverges */
    TERM_GAINFUL,   /* the operand is the EF of a reading, and holds after any number of gains */
};

struct term {
    enum term_kind kind;
    uint32_t number; /* of a TERM_CODE among the leaves, or of a fixpoint among those */
    entry_point code;
    struct clock_test test;
    const struct clock_assignment *assignments;
    size_t assignment_count;
    const struct term *enough; /* where the witness of an EG may stop; or NULL */
    const struct term **operands;
    size_t count;
};

/* Watches are clocks that only the formula reads. They are numbered after the system's. */
struct formula {
    struct system *system; /* whose pool holds the terms */
    struct network scratch;
    const struct term **terms; /* in the order of their making */
    size_t term_count;
    const struct expr **leaves;
    size_t leaf_count;
    uint32_t fixpoint_count;
    uint32_t clock_count;      /* with the watches */
    uint32_t divergence_watch; /* or 0 if Zeno runs are maximal too */
    /* For a claim of growth, by clock: watches that are assigned along with it, or 0. The second
     * is marked if a copy has added to a marked value. */
    uint32_t *shadows, *gains;
    const struct growth_claim *growth;
    int64_t largest_constant;
};

/* Appends the largest parts of a tree that hold no temporal operator. */
void formula_collect_atoms(const struct expr *tree, GPtrArray *atoms);

/* The system must observe the atoms of all trees that are added, and gets code for them. */
void formula_init(struct formula *formula, struct system *system, bool non_zeno);
const struct term *formula_add(struct formula *formula, const struct expr *tree);
const struct term *formula_add_deadline(struct formula *formula, const struct expr *trigger,
                                        const struct expr *response, int32_t deadline);
const struct term *formula_add_growth(struct formula *formula, const struct growth_claim *claim);

/* Of all the terms so far, for a checkpoint. The system's identity covers the leaves. */
uint64_t formula_identity(const struct formula *formula);

/* Appends what an assignment does to the watches. */
void formula_add_shadows(const struct formula *formula, struct clock_assignment made,
                         GArray *assignments);

/* The points from which a run can stay in `within` for this long, once the divergence watch has
 * been restarted. */
const struct term *formula_add_lasting(struct formula *formula, const struct term *within,
                                       int64_t duration);
/* The points from which a copy can add to a marked value, which then serves `after`. */
const struct term *formula_add_gain(struct formula *formula, const struct term *after);
const struct term *formula_add_difference(struct formula *formula, const struct term *whole,
                                          const struct term *part);

static inline bool term_is_fixpoint(const struct term *term)
{
    return term->kind >= TERM_NEXT;
}
