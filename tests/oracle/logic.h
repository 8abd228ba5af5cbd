/* logic.h: the regions in which a formula holds. Sets are as in digraph.h. */
#pragma once

#include "tests/oracle/regions.h"

/* What it finds counts only if the interpreter's ceilings have not risen above the graph's. */
struct inquiry {
    const struct regions *regions;
    int count; /* of the regions */
    struct interpreter interpreter;
    bool non_zeno; /* needs a graph with ticks */
};

void inquiry_begin(struct inquiry *inquiry, const struct regions *regions, bool non_zeno);
int inquiry_value(struct inquiry *inquiry, const struct term *term, int region);
bool *inquiry_satisfying(struct inquiry *inquiry, const struct term *formula);
/* The regions with a maximal run that stays `within`. */
bool *inquiry_lasting(const struct inquiry *inquiry, const bool *within);
/* The regions with an infinite path that has each `required` mark infinitely often. */
bool *inquiry_recurring(const struct inquiry *inquiry, const bool *within, unsigned forbidden,
                        unsigned required);

/* Whether one of the first `count` vertices is in both sets. */
bool sets_meet(const bool *a, const bool *b, int count);
