/* pace.h: one set of limits, and one stream of progress, for a job of many searches and loops. */
#pragma once

#include "dbm/zone.h"
#include "parallel/search.h"

struct pace {
    struct search_settings settings;
    /* SEARCH_EXHAUSTED while all is well. SEARCH_FAULT means that numbers have overflowed. */
    enum search_end end;
    struct search_statistics done; /* by the searches that have ended */
    double start, next_progress, next_memory_check;
    size_t unpolled_bytes;
};

struct pace pace_start(const struct search_settings *settings);
double pace_seconds(const struct pace *pace);

/* For a loop outside a search. Reads the clock, and shows progress if that is due. */
bool pace_goes_on(struct pace *pace);
/* The first reason stands. */
void pace_stop(struct pace *pace, enum search_end why);
/* Stops if a space of zones has a fault. */
void pace_heed(struct pace *pace, enum zone_fault fault);

static inline bool pace_has_stopped(const struct pace *pace)
{
    return pace->end != SEARCH_EXHAUSTED;
}

/* Why it has stopped, without a line end. Release it with g_free. */
char *pace_stop_text(const struct pace *pace);

/* pace_goes_on for a tight loop, whose step works on about this many bytes. */
static inline bool pace_affords(struct pace *pace, size_t bytes)
{
    enum { BYTES_BETWEEN_POLLS = 1 << 18 };
    pace->unpolled_bytes += bytes;
    if (pace->unpolled_bytes < BYTES_BETWEEN_POLLS) {
        return !pace_has_stopped(pace);
    }
    pace->unpolled_bytes = 0;
    return pace_goes_on(pace);
}

/* Collective: stops every rank if one has stopped. True if none has. */
bool pace_agree(struct pace *pace);

/* For the next search. Unless it is shared, each rank runs it for itself on one thread. */
struct search_settings pace_settings(struct pace *pace, bool is_shared);
/* Adds the work of a search that has ended. */
void pace_count(struct pace *pace, struct search_statistics search);
