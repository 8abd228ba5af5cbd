/* invariant.h: finds the ranges of one model, for analysis.c. */
#pragma once

#include "core/cover/analysis.h"

struct cell_range {
    struct range range; /* empty if the object is not followed */
    unsigned changes;
    bool is_read_as_number;
};

struct analysis {
    const struct program *program;
    struct pool *pool;
    enum granularity granularity;
    GHashTable **models;  /* for each function, by the call or the caller that they are for */
    GPtrArray **in_order; /* the same, as they were made */
    size_t model_count;   /* of callees, once equal ones are shared */
    struct model **wholes;
    struct cell_range *cells;
    GArray *thresholds; /* int64_t */
    bool *may_take;
    const bool *is_refuted; /* by goal; may be NULL */
    unsigned round;
    bool has_changed;
    double deadline;
};

struct range invariant_fitted(struct range range, unsigned width);
const void *invariant_key(enum granularity granularity, const struct function *caller,
                          const struct call *call);
struct model *invariant_new_model(struct analysis *analysis, const struct function *function);
bool invariant_same_context(const struct model *a, const struct model *b);
void invariant_find(struct analysis *analysis, struct model *model);
