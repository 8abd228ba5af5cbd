#include "core/reach/pace.h"

#include "core/reach/answer.h"
#include "parallel/machine.h"
#include "parallel/transport.h"

#include <stddef.h>

static const double POLL_SECONDS = 0.02;

struct pace pace_start(const struct search_settings *settings)
{
    return (struct pace){.settings = *settings,
                         .start = machine_seconds(),
                         .next_progress = settings->progress_interval,
                         .next_memory_check = POLL_SECONDS};
}

double pace_seconds(const struct pace *pace)
{
    return machine_seconds() - pace->start;
}

static struct search_statistics totals_with(const struct pace *pace,
                                            struct search_statistics search)
{
    search.stored += pace->done.stored;
    search.explored += pace->done.explored;
    search.transitions += pace->done.transitions;
    search.seconds = pace_seconds(pace);
    return search;
}

static void show_progress(void *context, const struct search_statistics *search)
{
    struct pace *pace = context;
    const struct search_settings *settings = &pace->settings;
    struct search_statistics totals = totals_with(pace, *search);
    if (settings->progress && totals.seconds >= pace->next_progress &&
        (!settings->transport || settings->transport->rank == 0)) {
        settings->progress(settings->progress_context, &totals);
        pace->next_progress = totals.seconds + settings->progress_interval;
    }
}

void pace_stop(struct pace *pace, enum search_end why)
{
    pace->end = pace_has_stopped(pace) ? pace->end : why;
}

void pace_heed(struct pace *pace, enum zone_fault fault)
{
    if (fault) {
        pace_stop(pace, fault == ZONE_FAULT_OVERFLOW ? SEARCH_FAULT : SEARCH_MEMORY_LIMIT);
    }
}

bool pace_goes_on(struct pace *pace)
{
    double seconds = pace_seconds(pace);
    pace_stop(pace, search_settings_halt(&pace->settings, seconds));
    if (seconds >= pace->next_memory_check) {
        uint64_t bytes = machine_resident_bytes();
        pace->next_memory_check = seconds + POLL_SECONDS;
        if (pace->settings.memory_limit && bytes > pace->settings.memory_limit) {
            pace_stop(pace, SEARCH_MEMORY_LIMIT);
        }
        show_progress(pace, &(struct search_statistics){.bytes = bytes});
    }
    return !pace_has_stopped(pace);
}

bool pace_agree(struct pace *pace)
{
    struct transport *transport = pace->settings.transport;
    pace->end = (enum search_end)over_ranks(transport, REDUCE_MAX, pace->end);
    return !pace_has_stopped(pace);
}

struct search_settings pace_settings(struct pace *pace, bool is_shared)
{
    struct search_settings settings = pace->settings;
    search_settings_spend(&settings, pace_seconds(pace));
    settings.progress = show_progress;
    settings.progress_context = pace;
    settings.progress_interval = POLL_SECONDS;
    if (!is_shared) {
        settings.transport = NULL;
        settings.threads = 1;
    }
    return settings;
}

void pace_count(struct pace *pace, struct search_statistics search)
{
    uint64_t most_bytes = search.bytes > pace->done.bytes ? search.bytes : pace->done.bytes;
    pace->done = totals_with(pace, search);
    pace->done.bytes = most_bytes;
}

char *pace_stop_text(const struct pace *pace)
{
    return pace->end == SEARCH_FAULT
               ? g_strdup("the times are too fine or too large for exact 64-bit arithmetic")
               : answer_of_limit(pace->end, &pace->settings).reason;
}
