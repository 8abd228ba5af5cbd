/* script.h: a run as the inputs and delays of its scans. */
#pragma once

#include "core/scan/strider.h"

/* A scan, and more with the same inputs. */
struct passage {
    const struct leaf *choices; /* a cell that is no input must happen to be in its range */
    size_t choice_count;
    int64_t delay;   /* before its first scan */
    int64_t repeats; /* further scans, which take `span` in all */
    int64_t span;
};

struct script {
    struct passage *passages;
    size_t count;
    /* From this passage on come laps of a loop; `lap_length` is 0 if there is none. */
    size_t first_lap, lap_length;
    /* By cell, or NULL: a replay marks those that were not in the range of their choice. */
    bool *is_refuted;
};

/* Finds the earliest times for the strides, of which the last `lap_length` are taken `laps` times.
 * False if there are none. */
bool script_schedule(const struct view *view, const struct stride *strides, size_t count,
                     size_t lap_length, size_t laps, struct pool *pool, struct script *script);
