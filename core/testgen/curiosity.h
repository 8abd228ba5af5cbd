/* curiosity.h: what a tester has tried, and so what it should try next.
 *
 * A choice costs more each time that it is taken, and less if it leads to a location where cheap
 * ones were last seen. So the tester drifts to what it knows least (after Korf's LRTA*, 1990). */
#pragma once

#include "core/game/automaton.h"

/* Where in its window a choice is taken. Timing faults live where a guard opens or closes. */
enum moment {
    MOMENT_AT_ONCE,
    MOMENT_OPENING,
    MOMENT_INSIDE,
    MOMENT_CLOSING,
    MOMENT_AT_LAST,
    MOMENTS
};

struct offer {
    const void *key;                    /* an edge, or for mere silence a location */
    const struct flat_location *target; /* NULL for silence */
    enum moment moment;
    bool is_output;
    bool is_idle; /* it changes nothing */
};

struct curiosity;

/* The generator must outlive it. */
struct curiosity *curiosity_new(GRand *random);
void curiosity_free(struct curiosity *curiosity);

/* A plan appraises all offers, takes one, and then says where it was. Chance is part of the cost.
 */
double curiosity_appraise(struct curiosity *curiosity, struct offer offer);
void curiosity_take(struct curiosity *curiosity, struct offer offer);
void curiosity_note_location(struct curiosity *curiosity, const struct flat_location *location);

void curiosity_restart(struct curiosity *curiosity);
/* Whether the start of this run had something that has not come back, and is less known than all
 * that is at hand. */
bool curiosity_misses_start(const struct curiosity *curiosity);
