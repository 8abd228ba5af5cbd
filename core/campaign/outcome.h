/* outcome.h: what has come of a job. */
#pragma once

#include "core/reach/verdict.h"

#include <glib.h>
#include <jansson.h>

/* How far a result can be trusted by a later run. The numbers are stored. */
enum standing {
    STANDING_UNFINISHED = 0, /* there is none */
    STANDING_TRANSIENT = 1,  /* it may be due to the machine, so the job is tried again */
    STANDING_LIMITED = 2,    /* it holds under the same limits */
    STANDING_DECIDED = 3,
};

struct job_outcome {
    enum standing standing;
    json_t *result; /* the members of the command's JSON; NULL if unfinished */
};

/* Of a command's standard output. Unfinished if it was interrupted, and transient if there is no
 * document; then `excuse` is the reason. */
struct job_outcome outcome_of_output(const char *output, const char *excuse);
struct job_outcome outcome_new(enum standing standing, enum verdict verdict, const char *reason);
bool outcome_ended_by(const struct job_outcome *outcome, enum search_end end);
/* False if there is no such verdict. */
bool verdict_named(const char *name, enum verdict *verdict);

/* These leave their arguments as they are. */
GVariant *outcome_pack(struct job_outcome outcome);
struct job_outcome outcome_unpack(GVariant *packed);
