/* symmetry.h: families of interchangeable members, found in a system and proved (Hendriks,
 * Behrmann, Larsen, Niebert and Vaandrager, 2003). A member is a process with all that goes with
 * it: other processes, cells, clocks, channels, and its identifier. */
#pragma once

#include "core/reduce/portrait.h"

/* The contents of one field go to another, or to itself. */
struct shift {
    struct field from, to;
    const uint32_t *contents; /* the new for each old; NULL if they stay */
};

struct renaming {
    uint32_t from, to;
};

/* A symmetry, by what it changes. */
struct permutation {
    struct shift *shifts;
    struct renaming *clocks, *points;
    size_t shift_count, clock_count, point_count;
};

#define NO_MEMBER UINT32_MAX

/* What some contents of a field say, in words that no symmetry changes. */
struct reading {
    uint32_t orbit;
    uint32_t member; /* whose identifier it is, or NO_MEMBER */
};

/* A field that tells members apart: it is one's own, or may hold one's identifier. */
struct feature {
    struct field field;
    uint32_t member; /* or NO_MEMBER */
    uint32_t orbit;
    const struct reading *readings; /* NULL for numbers */
};

struct family {
    size_t size;
    struct permutation *swaps; /* of the first member with each other one, by that one */
    struct feature *features;
    size_t feature_count;
    uint32_t *clocks; /* those of each member in turn, in matching order */
    size_t clocks_each;
    bool has_links; /* a member's own field may name another */
};

struct symmetry {
    const struct system *system;
    struct pool *pool;
    struct portrait portrait;
    struct family *families;
    size_t family_count;
    uint32_t *orbits; /* by term: the least point that a point can be exchanged with */
    uint64_t identity;
};

/* NULL if none is found. */
struct symmetry *symmetry_find(const struct system *system,
                               const struct observations *observations);
void symmetry_free(struct symmetry *symmetry);

/* The same process for all that can be exchanged with each other. */
uint32_t symmetry_process_orbit(const struct symmetry *symmetry, uint32_t process);
/* The natural logarithm of the number of permutations. `symmetry` may be NULL. */
double symmetry_weight(const struct symmetry *symmetry);

/* The images, by term, of the permutation that moves nothing, as a new array. */
uint32_t *symmetry_identity_images(const struct symmetry *symmetry);
/* `images` must be those of a symmetry. */
struct permutation symmetry_compile(const struct symmetry *symmetry, const uint32_t *images,
                                    struct pool *pool);
