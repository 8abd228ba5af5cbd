/* ladder.h: random programs and queries, and their meaning by plain enumeration. Nothing here uses
 * the product. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { INPUTS = 2, COILS = 3, SIGNALS = INPUTS + COILS, MAX_RUNGS = 4 };

struct contact {
    int signal;
    bool is_negated;
};

enum block { NO_BLOCK, TON, TOF, TP, CTU, R_TRIG, F_TRIG, BLOCKS };
enum coil { PLAIN, NEGATED, SET, RESET, COIL_KINDS };

/* The power is that of the first two contacts in series, or of the third. */
struct rung {
    struct contact contacts[3], enable, reset;
    bool has_enable;
    enum block block;
    int preset;
    int least_time; /* if not 0, the coil takes ET >= this */
    enum coil coil;
    int target;
};

enum pattern { AS_IS, PREV, HELD, RECENT, PATTERNS };

struct predicate {
    struct contact
        contacts[2]; /* the pattern applies to the first, which is in series with the second */
    enum pattern pattern;
    int time;
    bool is_negated;
};

enum ask { POSSIBLY, ALWAYS, MAY_STAY, EVENTUALLY, LEADS_TO, WITHIN, ASKS };

struct ladder {
    struct rung rungs[MAX_RUNGS];
    int rung_count;
    int least_cycle, most_cycle;
    enum ask ask;
    struct predicate predicates[3]; /* the last is assumed, if anything is */
    bool has_assumption;
    int deadline;
};

struct ladder ladder_random(GRand *random);

/* Release these with g_free. */
char *ladder_as_text(const struct ladder *ladder, bool is_list);
char *ladder_as_xml(const struct ladder *ladder);
char *ladder_query(const struct ladder *ladder);
char *ladder_predicate(const struct predicate *predicate);

struct truth {
    bool is_satisfied;
    int scans; /* of the shortest trace to an observation, or 0 */
};

struct truth ladder_enumerate(const struct ladder *ladder);
