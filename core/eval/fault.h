/* fault.h: why an evaluation stopped. */
#pragma once

#include "core/model/network.h"

/* Loop rounds and calls in one evaluation of a guard or an update. Each MACHINE_ROUND_LENGTH
 * instructions of a body count as one more, and so do MACHINE_ROUND_CELLS of a copy or comparison.
 */
enum { MACHINE_MAX_ROUNDS = 100 * 1000 * 1000, MACHINE_ROUND_LENGTH = 4, MACHINE_ROUND_CELLS = 2 };

enum fault_kind {
    FAULT_NONE,
    FAULT_RANGE,          /* cell, value */
    FAULT_INDEX,          /* the array's first cell, index */
    FAULT_ARITHMETIC,     /* left, right */
    FAULT_ENDLESS,        /* past MACHINE_MAX_ROUNDS */
    FAULT_ABANDONED,      /* the machine was told not to go on; no fault of the model */
    FAULT_STATED,         /* the origin gives the reason */
    FAULT_CLOCK_VALUE,    /* clock, value */
    FAULT_CLOCK_BOUND,    /* clock, bound */
    FAULT_CLOCK_DECREASE, /* clock, negative offset of a copy */
    FAULT_CLOCK_RATE,     /* clock, rate */
    FAULT_STALE_META,     /* cell: it was read in a step that had not written it */
    FAULT_NEW_DIFFERENCE, /* first * NETWORK_MAX_CLOCKS + second, bound; see struct program */
};

struct fault {
    enum fault_kind kind;
    const struct expr *origin; /* may be NULL */
    int64_t values[2];
};

/* Whether the model is legal, and only beyond what can be checked. */
bool fault_is_unsupported(const struct fault *fault);

void fault_describe(const struct fault *fault, const struct network *network, GString *out);

/* The failing node's position, if it has one. */
struct span fault_position(const struct fault *fault, struct span otherwise);
