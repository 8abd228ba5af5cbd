/* samples.h: the oracle's random models as text, and what its region graph says of their traces. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { UNREACHABLE = INT_MAX / 4 };

/* Of the runs that decide an E<> or A[] query. */
struct optimum {
    char *query;
    int steps;
    int time; /* 2c for the time c, and 2c + 1 for one between c and c + 1 */
};

struct sample {
    char *text;
    const char *suffix;
    GArray *optima;
};

/* It has no run-time error. */
struct sample sample_with_optima(uint32_t seed);
/* It may have any fault, and has no optima. */
struct sample sample_of_any_kind(uint32_t seed);
void sample_clear(struct sample *sample);
