/* burst.h: takes an estimate through actions whose dates are known only within windows. */
#pragma once

#include "core/game/estimate.h"

struct sighting {
    uint32_t letter;
    int64_t from, to; /* both included */
};

/* All that has happened since the estimate's instant, from which its times count. The outputs came
 * in their order, and the input anywhere among them that the windows allow. */
struct burst {
    int64_t parts;         /* of a unit of time; the times count in these */
    int64_t latest_start;  /* above 0 if the estimate's own instant may be as late as this */
    struct sighting input; /* with NO_LETTER if there was none */
    const struct sighting *outputs;
    size_t output_count;
    int64_t end; /* no window ends later */
    /* If not, more outputs may have followed, and the estimate is of no further use. */
    bool is_whole;
};

struct dating {
    bool exists;           /* whether some dating is a trace */
    bool meets_acceptance; /* on the way */
    bool is_doubtful;      /* some state in the input's window has no edge for it */
    /* How far some dating goes. The estimate remembers the states just after that. */
    size_t output_count;
    bool has_input;
};

/* Leaves the states at the end of all the datings that are traces. */
struct dating estimate_follow(struct estimate *estimate, const struct burst *burst);
