/* local_space.h: a timed space in local time. It must have timelines among its reductions. */
#pragma once

#include "core/reach/timed_space.h"

struct local_space {
    struct space space;
    struct signature_order order;
    const struct timed_space *timed;
};

void local_space_init(struct local_space *local, const struct timed_space *timed);

/* Whether the first states show that local time spares enough of them to pay for their cost. It is
 * collective, and its answer is the same in every run. */
bool local_time_pays(const struct timed_space *timed, const struct search_settings *settings);

/* Makes a path to the goal one of the system's. False on an internal error. */
bool local_space_lift(const struct timed_space *timed, const struct goal *goal,
                      struct search_path *path);
