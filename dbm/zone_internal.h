/* zone_internal.h: the parts of a zone space that only dbm/ sees.
 *
 * Rows are padded to whole vectors, and zones to ZONE_ALIGNMENT, with infinite lanes. */
#pragma once

#include "dbm/federation.h"

/* Takes a zone apart around `other`. */
struct zone_cutter {
    const struct zone *other;
    const struct zone *common; /* the intersection of the two */
    size_t row, column;        /* where the search for faces goes on */
};

/* As the functions of the same names in zone.h, unless they say more. */
struct zone_kernels {
    size_t vector_bytes;
    void (*unbounded)(const struct zone_space *, struct zone *);
    void (*zero)(const struct zone_space *, struct zone *);
    bool (*close)(struct zone_space *, struct zone *);
    bool (*constrain)(struct zone_space *, struct zone *, size_t x, size_t y, dbm_bound);
    bool (*intersect)(struct zone_space *, struct zone *, const struct zone *other);
    void (*hull)(const struct zone_space *, struct zone *, const struct zone *other);
    enum relation (*relation)(const struct zone_space *, const struct zone *first,
                              const struct zone *second);
    bool (*includes)(const struct zone_space *, const struct zone *outer, const struct zone *inner);
    void (*up)(const struct zone_space *, struct zone *);
    void (*down)(const struct zone_space *, struct zone *);
    void (*free_clock)(const struct zone_space *, struct zone *, size_t clock);
    void (*reset)(struct zone_space *, struct zone *, size_t clock, int64_t value);
    void (*extrapolate)(struct zone_space *, struct zone *, const int32_t *maxima);
    /* Moves the cutter on to a bound of `other` that is worth a cut. False if none is left. */
    bool (*find_face)(const struct zone_space *, const struct zone *, struct zone_cutter *);
};

/* Each user has its own, so that one may call another. */
enum spare_zone {
    SPARE_ORIGINAL, /* zone.c and the kernels, which call no other user */
    SPARE_COMMON,
    SPARE_PIECE,
    SPARE_HULL,
    SPARE_GOOD_PAST,
    SPARE_BAD_PAST,
    SPARE_ZONES
};

enum spare_federation {
    SPARE_PIECES,
    SPARE_UNCOVERED,
    SPARE_SAFE,
    SPARE_AVOIDING,
    SPARE_EARLY,
    SPARE_FEDERATIONS
};

struct zone_scratch {
    struct zone *zones[SPARE_ZONES];
    struct federation federations[SPARE_FEDERATIONS];
    struct clock_assignment origins[];
};
