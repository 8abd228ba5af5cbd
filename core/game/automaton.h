/* automaton.h: one flat timed automaton over letters, without variables or urgency. It is what the
 * game reads and what it makes, and what an estimate follows.
 *
 * Clock 0 is always zero. A run takes an edge if the guard holds and, after the assignments, the
 * target's invariant does. Everything is allocated in `pool`. */
#pragma once

#include "core/eval/machine.h"
#include "core/trace/trace.h"

#define ACCEPTING_LABEL "accepting"
#define NO_LETTER UINT32_MAX

enum letter_kind { LETTER_PLAIN, LETTER_INPUT, LETTER_OUTPUT, LETTER_SILENT };

struct letter {
    const char *name;
    enum letter_kind kind;
};

struct conjunction {
    const struct clock_test *tests;
    size_t count;
};

/* A run-time error of the model. */
struct mishap {
    const char *cause;
    struct span where;
};

#define NO_MARK 0

/* On an edge that the game made: the model may have taken an edge with this mark. */
struct feat {
    uint32_t mark, is_sure;
};

struct flat_edge {
    uint32_t target, letter;
    struct conjunction guard;
    const struct clock_assignment *assignments; /* made at once; the last of a clock counts */
    size_t assignment_count;
    struct action origin;        /* the network's edges, if it comes from one */
    const struct mishap *mishap; /* if not NULL, this happens instead, and there is no target */
    uint32_t mark;               /* a client's, to find the edge again in the game's result */
    uint32_t feat_count;
    const struct feat *feats;
};

/* In a location that the game made: once this holds, the model may have accepted or, if there is a
 * mark, taken a silent edge with it. */
struct acceptance {
    struct conjunction since; /* no delay makes it false again */
    bool is_sure;
    uint32_t mark;
};

struct flat_location {
    const char *name; /* may be NULL */
    bool is_built;    /* until then it has no edges, and perhaps nothing else */
    bool is_accepting;
    struct conjunction invariant;
    struct flat_edge *edges;
    size_t edge_count;

    /* For an estimate: by clock, the largest constant that matters from here on, or NO_LIMIT; and
     * the tests of two clocks that matter. */
    const int32_t *maxima;
    struct conjunction diagonals;

    const struct acceptance *acceptances;
    size_t acceptance_count;
};

struct pace;

struct automaton {
    struct pool *pool;
    const char **clocks;
    struct letter *letters;
    struct flat_location **locations;
    uint32_t *initial;
    size_t clock_count, letter_count, location_count, initial_count;
    int32_t time_unit; /* the shortest span above 0 that it measures, or 1 */

    /* If locations are built on demand, which only one thread may ask for. */
    void *builder;
    void (*build)(void *builder, uint32_t location, struct pace *pace);
    void (*free_builder)(void *builder);
};

/* It has the zero clock and nothing else. */
struct automaton *automaton_new(void);
void automaton_free(struct automaton *automaton);
/* Gives the number of a new location, which is not built yet. */
uint32_t automaton_add_location(struct automaton *automaton);

/* Builds the location first, if need be. That may add others. If the pace stops, the location may
 * stay unbuilt, with all but its edges. */
static inline const struct flat_location *automaton_location(struct automaton *automaton,
                                                             uint32_t number, struct pace *pace)
{
    if (!automaton->locations[number]->is_built) {
        automaton->build(automaton->builder, number, pace);
    }
    return automaton->locations[number];
}

static inline bool automaton_is_silent(const struct automaton *automaton, uint32_t letter)
{
    return automaton->letters[letter].kind == LETTER_SILENT;
}

/* By the name that the model has, or else by the one that a written model would. Or NO_LETTER. */
uint32_t automaton_find_letter(const struct automaton *automaton, const char *name);
size_t automaton_edge_count(const struct automaton *automaton);

/* The clock's value after the edge, in terms of the clocks before it. */
struct clock_assignment flat_edge_origin_of(const struct flat_edge *edge, uint32_t clock);
/* The test that says before the edge what this one says after it. */
struct clock_test flat_edge_test_before(const struct flat_edge *edge, struct clock_test test);

static inline bool clock_test_is_diagonal(struct clock_test test)
{
    return test.first && test.second;
}

/* A copy in the pool of an array of struct clock_test. */
struct conjunction conjunction_keep(struct pool *pool, const GArray *tests);
/* Appends, for example, "y1 > 2 && y2 == 3", or "true". */
void conjunction_describe(const struct automaton *automaton, struct conjunction conjunction,
                          GString *out);

/* A test as people write it: `first - second op constant`, where `first` is not the zero clock. */
struct comparison {
    uint32_t first, second;
    enum operation op;
    int32_t constant;
};

/* Reads the test at `*next`, or two that make an equality, and moves on. */
struct comparison conjunction_read(struct conjunction conjunction, size_t *next);
