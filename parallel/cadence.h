/* cadence.h: when to save. Without an interval from the user, a save also waits until it would be a
 * small share of the work since the last one. `bytes` are those that this rank's searches take. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The threads of a rank that write at once. */
enum { MOST_WRITERS = 32 };

struct cadence {
    double interval; /* or 0 */
    double last_end, last_seconds;
    double seconds_per_byte; /* 0 until a large save has been timed */
};

struct cadence cadence_start(double interval, double now);
bool cadence_is_due(const struct cadence *cadence, double now, uint64_t bytes, unsigned threads);
void cadence_note_save(struct cadence *cadence, double now, uint64_t bytes, double seconds);
/* The least seconds of work between two saves. */
double cadence_interval(const struct cadence *cadence);
