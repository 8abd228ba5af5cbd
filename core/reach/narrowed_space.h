/* narrowed_space.h: a part of a timed space, in which to look for a better witness. */
#pragma once

#include "core/reach/timed_space.h"

#define NO_STEP_LIMIT SIZE_MAX

struct narrowing {
    /* No state is further from the start. Covering respects that: a state stands in only for those
     * that are no nearer. */
    size_t max_steps;
    const struct goal *horizon; /* only states that reach it are expanded; may be NULL */
    GPtrArray *rejected;        /* struct successor: these reach no goal; may be NULL */
    uint64_t max_expansions;    /* for each thread, or 0 for no limit */
};

struct narrowed_space {
    struct space space;
    const struct timed_space *timed;
    struct narrowing narrowing;
    size_t prefix_bytes; /* that signatures have before the timed space's part */
};

void narrowed_space_init(struct narrowed_space *narrowed, const struct timed_space *timed,
                         struct narrowing narrowing);

/* Makes it a path of the timed space. */
void narrowed_space_widen(const struct narrowed_space *narrowed, struct search_path *path);
