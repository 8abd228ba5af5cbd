/* plan.h: a campaign's file, expanded into jobs. docs/campaigns.md gives the format. */
#pragma once

#include "core/campaign/job.h"
#include "core/lang/spelling.h"

enum { PLAN_MAX_JOBS = 200 * 1000 };

enum option_fit { OPTION_UNKNOWN, OPTION_MALFORMED, OPTION_IS_SWITCH, OPTION_FITS };

struct option_trial {
    const char *command, *name, *value;
    struct job_limits *limits; /* gets the value, if it is one of them */
    struct spelling *spelling; /* is offered the command's options */
    const char *expected;      /* set for a malformed value */
};

/* A key of a job that is not the campaign's own is a long option of the job's command. */
typedef enum option_fit (*option_judge)(struct option_trial *trial);

struct plan {
    struct pool *pool;
    struct job *jobs;
    size_t count;
};

/* Checks the whole file, and that those it names can be read. False after reporting to `diag`.
 * Start with only `pool` set. `limits` hold where the file gives none. */
bool plan_read(struct plan *plan, const struct source *source, struct job_limits limits,
               option_judge judge, struct diag *diag);
void plan_clear(struct plan *plan);
