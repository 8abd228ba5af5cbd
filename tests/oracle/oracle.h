/* oracle.h: answers questions about a toy from its whole region graph. */
#pragma once

#include "tests/oracle/regions.h"
#include "tests/oracle/ruling.h"

struct oracle {
    struct regions *regions;
    struct regions *ticking; /* with TICK_CLOCK; NULL if that makes too many */
    GArray *starts;
    int limit;
};

/* NULL if the toy has a run-time error, no initial state or more than `limit` regions; a question
 * may take several times as many. No answer depends on `least_ceiling`, that of every clock. */
struct oracle *oracle_new(const struct toy *toy, int least_ceiling, int limit);
void oracle_free(struct oracle *oracle);

/* With several initial states, a formula that starts with E must hold in one, any other in all. */
struct ruling oracle_rule(const struct oracle *oracle, const struct question *question);
