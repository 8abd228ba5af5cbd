/* analysis.h: interval analysis of the whole program, which gives each callee its models. What it
 * says holds for every run of the driver, up to its first undefined behaviour. */
#pragma once

#include "core/cover/options.h"
#include "core/cover/program.h"
#include "core/cover/range.h"

/* A function in the contexts of the calls that share it. */
struct model {
    const struct function *function;
    struct range *context; /* by parameter */
    struct range result;
    struct range *values; /* by register */
    bool *is_live;        /* by edge */
    double light_weight; /* paths up to it meet each objective of the callers that any path meets */
    unsigned changes, round;
    bool is_active;
};

struct analysis;

/* `is_refuted` tells by goal what has been proved infeasible; it may be NULL.
 * NULL if the deadline passes first. */
struct analysis *analysis_new(const struct program *program, enum granularity granularity,
                              const bool *is_refuted, double deadline);
void analysis_free(struct analysis *analysis);

bool analysis_may_take(const struct analysis *analysis, uint32_t goal);
/* NULL if no run makes this call. */
const struct model *analysis_model(const struct analysis *analysis, const struct function *caller,
                                   const struct call *call, const struct function *callee);
/* The function in all of its contexts, or NULL. */
const struct model *analysis_whole(const struct analysis *analysis,
                                   const struct function *function);
/* All that a scalar static ever holds; NULL if the object is no such thing. */
const struct range *analysis_cell(const struct analysis *analysis, uint32_t object, unsigned width);
/* The global that every address in the range is in, or 0. */
uint32_t analysis_object(const struct program *program, const struct range *addresses);
size_t analysis_model_count(const struct analysis *analysis);
/* What the function may return for any arguments. */
struct range analysis_any_result(const struct program *program, const struct function *function,
                                 double deadline);
