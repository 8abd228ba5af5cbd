#include "parallel/engine.h"

#include "parallel/machine.h"

#include <float.h>
#include <time.h>

enum { SPINS = 200, NANOSECONDS_PER_PAUSE = 5000, LONGEST_SLEEP = 100 /* pauses */ };

static uint64_t read_count(const _Atomic uint64_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

/* One thread may show that it took a state before another shows that it made it. */
static uint64_t not_negative(uint64_t sum)
{
    return sum > INT64_MAX ? 0 : sum;
}

struct search_statistics search_local_statistics(const struct search *search)
{
    struct search_statistics sum = {.bytes = 8 * region_used(&search->region),
                                    .seconds = machine_seconds() - search->start};
    for (unsigned thread = 0; thread < search->settings.threads; thread++) {
        const struct tally *tally = &search->tallies[thread];
        sum.keys += read_count(&tally->keys);
        sum.stored += read_count(&tally->stored);
        sum.waiting += read_count(&tally->waiting);
        sum.explored += read_count(&tally->explored);
        sum.transitions += read_count(&tally->transitions);
    }
    sum.stored = not_negative(sum.stored);
    sum.waiting = not_negative(sum.waiting);
    return sum;
}

/* Sleeping beats yielding: on a loaded machine a yield gives away a whole time slice. */
void search_pause(unsigned *pauses)
{
    *pauses += *pauses < SPINS + LONGEST_SLEEP;
    if (*pauses > SPINS) {
        long nanoseconds = (long)(*pauses - SPINS) * NANOSECONDS_PER_PAUSE;
        nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
    }
}

void search_settings_spend(struct search_settings *settings, double seconds)
{
    if (settings->time_limit > 0) {
        double left = settings->time_limit - seconds;
        settings->time_limit = left > DBL_MIN ? left : DBL_MIN;
    }
}

enum search_end search_settings_halt(const struct search_settings *settings, double seconds)
{
    if (settings->interrupt && atomic_load_explicit(settings->interrupt, memory_order_relaxed)) {
        return SEARCH_INTERRUPTED;
    }
    return settings->time_limit > 0 && seconds >= settings->time_limit ? SEARCH_TIME_LIMIT
                                                                       : SEARCH_EXHAUSTED;
}
