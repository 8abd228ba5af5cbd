#include "parallel/cadence.h"

static const double DEFAULT_INTERVAL = 300, SHARE = 0.035;
/* For one thread. A small save mostly waits for the disk, so it says nothing of the rate. */
static const double GUESSED_SECONDS_PER_BYTE = 5e-9;
enum { LARGE_BYTES = 256 << 20 };

struct cadence cadence_start(double interval, double now)
{
    return (struct cadence){interval, .last_end = now};
}

bool cadence_is_due(const struct cadence *cadence, double now, uint64_t bytes, unsigned threads)
{
    double work = now - cadence->last_end;
    if (cadence->interval > 0 || work < DEFAULT_INTERVAL) {
        return cadence->interval > 0 && work >= cadence->interval;
    }
    double rate =
        cadence->seconds_per_byte > 0
            ? cadence->seconds_per_byte
            : GUESSED_SECONDS_PER_BYTE / (threads < MOST_WRITERS ? threads : MOST_WRITERS);
    return rate * (double)bytes <= SHARE * work && cadence->last_seconds <= SHARE * work;
}

void cadence_note_save(struct cadence *cadence, double now, uint64_t bytes, double seconds)
{
    cadence->last_end = now;
    cadence->last_seconds = seconds;
    if (bytes >= LARGE_BYTES) {
        cadence->seconds_per_byte = seconds / (double)bytes;
    }
}

double cadence_interval(const struct cadence *cadence)
{
    return cadence->interval > 0 ? cadence->interval : DEFAULT_INTERVAL;
}
