/* blueprint.h: random specifications, their mutants, and what a concrete state of one can do.
 * Nothing here or in mock.c and witness.c uses zones or any other part of the program. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    BLUEPRINT_LOCATIONS = 64,
    BLUEPRINT_CLOCKS = 3,
    BLUEPRINT_EDGES = 8 * BLUEPRINT_LOCATIONS,
    BLUEPRINT_ATOMS = 2,
    INPUTS = 3, /* the first letters */
    OUTPUTS = 3,
    SILENT = INPUTS + OUTPUTS,
    UNIT = 3 << 14, /* in ticks, which in real time are microseconds */
};

extern const char *const letter_names[SILENT + 1];

/* Clocks count from 1, and clock 0 is zero. Without `clock` it is true. */
struct atom {
    int clock, minus, constant;
    bool is_lower, is_strict;
};

struct transition {
    int source, target, letter;
    struct atom guard[BLUEPRINT_ATOMS];
    unsigned resets; /* bit i for clock i */
};

/* Location 0 is the initial one. */
struct blueprint {
    int location_count, clock_count, edge_count, max_constant;
    struct atom invariants[BLUEPRINT_LOCATIONS];
    struct transition edges[BLUEPRINT_EDGES]; /* by source */
    int starts[BLUEPRINT_LOCATIONS + 1];      /* into them */
};

static inline const struct transition *first_edge(const struct blueprint *blueprint,
                                                  int64_t location)
{
    return blueprint->edges + blueprint->starts[location];
}

/* Small and arbitrary: silent cycles, diagonals, overlapping guards. */
struct blueprint blueprint_wild(GRand *random);
/* Like a controller: it waits for inputs, answers them by deadlines, and has timers that run out
 * silently. Some inputs have two outcomes. */
struct blueprint blueprint_controller(GRand *random, int location_count, int clock_count);
/* For TChecker; release it with g_free. */
char *blueprint_text(const struct blueprint *blueprint);

enum mutation {
    MUTATE_GUARD,
    MUTATE_DEADLINE,
    MUTATE_OUTPUT,
    MUTATE_RESET,
    MUTATE_SILENCE,
    MUTATIONS
};

/* False, with no change, if the place that was drawn does not suit the mutation. */
bool blueprint_mutate(struct blueprint *blueprint, enum mutation mutation, GRand *random);

struct point {
    int64_t location;
    int64_t clocks[BLUEPRINT_CLOCKS + 1];
};

/* Delays in ticks, both included. */
struct delays {
    int64_t from, to;
};

#define FOREVER (INT64_MAX / 4)

/* With `is_closed`, strict bounds count as weak ones. */
struct delays point_stay(const struct blueprint *blueprint, const struct point *point,
                         bool is_closed);
/* When the guard holds, and afterwards the target's invariant. The source's is not looked at. */
struct delays point_window(const struct blueprint *blueprint, const struct point *point,
                           const struct transition *edge, bool is_closed);
void point_wait(struct point *point, int64_t ticks);
void point_take(struct point *point, const struct transition *edge);

/* As an implementation, a blueprint ignores an input that it has no edge for, and lets time pass
 * if it can do nothing else. This gives when it can take an output or a silent edge. */
struct delays point_chance(const struct blueprint *blueprint, const struct point *point,
                           const struct transition *edge);
