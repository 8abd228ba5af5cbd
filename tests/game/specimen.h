/* specimen.h: small random automata, and their exact runs on words, by regions. Nothing here uses
 * zones or any other part of the program. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SPECIMEN_LOCATIONS = 4,
    SPECIMEN_CLOCKS = 2,
    SPECIMEN_EDGES = 9,
    SPECIMEN_LETTERS = 2, /* "a" and "b", which come first among the events */
    SPECIMEN_SILENT = SPECIMEN_LETTERS,
    TICKS = 4, /* to a unit of time; a word waits for whole ticks */
};

enum sign { SIGN_LESS, SIGN_AT_MOST, SIGN_EQUAL, SIGN_AT_LEAST, SIGN_GREATER, SIGNS };

/* Clocks count from 1, and 0 stands for none. A test without `clock` is true. */
struct specimen_test {
    int clock, minus, constant;
    enum sign sign;
};

struct specimen_edge {
    int source, target, letter;
    struct specimen_test guard[2];
    unsigned resets; /* bit i for clock i + 1 */
};

struct specimen {
    int location_count, clock_count, edge_count, max_constant;
    struct {
        bool is_initial, is_accepting, is_urgent;
        struct specimen_test invariant;
    } locations[SPECIMEN_LOCATIONS];
    struct specimen_edge edges[SPECIMEN_EDGES];
};

enum family {
    FAMILY_PLAIN, /* without silent edges, diagonals or urgency, like those after the next */
    FAMILY_ANY,
    FAMILY_DETERMINISTIC,
    FAMILY_EVENT_RECORDING,
    FAMILY_INTEGER_RESET,
    FAMILY_NON_ZENO, /* letters are at least one unit apart */
};

struct specimen specimen_draw(GRand *random, enum family family);
/* For TChecker; release it with g_free. */
char *specimen_text(const struct specimen *specimen);

/* The states after some word, as a set to release with g_hash_table_unref. */
typedef GHashTable runs;

runs *runs_start(const struct specimen *specimen);
runs *runs_after_delay(const struct specimen *specimen, runs *before, int ticks);
runs *runs_after_letter(const struct specimen *specimen, runs *before, int letter);
bool runs_accept(const struct specimen *specimen, runs *set);

static inline bool runs_exist(runs *set)
{
    return g_hash_table_size(set) > 0;
}
