/* outline_space.h: a system as a space whose states are outlines, after the usual tag. */
#pragma once

#include "core/reach/timed_space.h"

struct outline_space {
    struct space space;
    struct timed_space timed;
};

void outline_space_init(struct outline_space *outlines, const struct system *system,
                        enum simd simd);

/* Why a search of the space ended with SEARCH_FAULT. Collective. */
struct fault outline_space_fault(const struct outline_space *outlines, struct search *search);
