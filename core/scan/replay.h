/* replay.h: runs a script on the program itself, and says what it shows. */
#pragma once

#include "core/scan/script.h"
#include "core/scan/table.h"

enum showing {
    SHOWS_NOTHING,
    SHOWS_GOAL,     /* an observation that satisfies E<>, or violates A[] */
    SHOWS_LOOP,     /* an infinite run that satisfies E[], or violates A<> or --> */
    SHOWS_FAILURE,  /* a run-time error in the cone */
    SHOWS_TOO_LONG, /* it was given up */
};

struct replay {
    enum showing showing;
    uint32_t failure; /* an instruction */
    int64_t scans, time;
    uint64_t steps; /* instructions run */
    json_t *table;  /* NULL if it shows nothing or is too long; the caller's */
};

struct replay_effort {
    uint64_t max_steps;
    uint64_t steps_before_leaps; /* a longer row of idle scans is passed over, where that is sure */
};

/* A loop is closed once the cells that the view keeps come round. `view` may be NULL if the script
 * has no laps. */
struct replay replay_script(const struct cone *cone, const struct view *view,
                            const struct scan_question *question, const struct script *script,
                            struct replay_effort effort);
