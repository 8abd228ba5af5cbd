/* cone.h: the part of a circuit that some terms depend on, in this scan or through earlier ones. */
#pragma once

#include "core/scan/circuit.h"

#define NO_HORIZON INT64_MAX

enum { CONE_MAX_COMPARISONS = 1024 };

struct cone {
    struct circuit *circuit;
    bool *has_term;  /* by term */
    bool *has_cell;  /* by cell: its value at the beginning of a scan is read */
    bool *has_check; /* by instruction */
    /* Holds where one of those checks fails or a loop overruns, and the assumptions allow it. */
    uint32_t failure;
    uint32_t overrun;  /* the same for loops alone */
    char *unsupported; /* the first thing in it that is not understood; or NULL */

    /* By term: the number of a seam, where a view may cut the cone; or NO_CELL. Below the number
     * of cells, that is a BOOL variable with much logic behind it. From there on it counts the
     * comparisons of two wide values. */
    uint32_t *seams;

    struct range *term_ranges, *cell_ranges; /* over all runs */
    int64_t *horizons; /* by term: it does not matter which of the values from here up it has */
};

/* The assumptions count among the roots. */
struct cone *cone_new(struct circuit *circuit, const uint32_t *roots, size_t count);
void cone_free(struct cone *cone);

/* Whether some run-time error lies outside it. */
bool cone_omits_checks(const struct cone *cone);

/* Of a term that is no cell and is understood. */
struct range cone_term_range(const struct term *term, const struct range *ranges);

/* Equal for cones that compute the same from cells of the same names. */
uint64_t cone_digest(const struct cone *cone, const uint32_t *roots, size_t count);
