/* attempts.h: a question is first tried on the cheapest system that may do, and asked again for as
 * long as an attempt shows that it needs more. */
#pragma once

#include "core/reach/verdict.h"
#include "core/semantics/lessons.h"

struct attempts {
    struct check_settings settings;   /* with the time that is left */
    struct search_statistics earlier; /* the cost of those before this one */
    struct lessons lessons;           /* for the system */
    bool must_repeat;                 /* an attempt may set it */
};

typedef struct answer (*attempt_function)(void *context, struct attempts *attempts);

/* Gives the last attempt's answer, with the cost of all and with `spent`, which counts against the
 * time limit. */
struct answer attempts_run(const struct network *network, const struct check_settings *settings,
                           struct search_statistics spent, attempt_function attempt, void *context);

/* Asks for another attempt if the lesson is new. True if there will be one, for whatever reason. */
bool attempts_learn(struct attempts *attempts, uint64_t lesson);
