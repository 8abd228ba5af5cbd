/* job.h: one run of foliot in a campaign, which gives one row. Paths are relative to the working
 * folder, which is that of the campaign's file. Strings live in the plan's pool. */
#pragma once

#include "core/campaign/outcome.h"
#include "core/lang/model.h"

/* 0 where the campaign decides. */
struct job_limits {
    unsigned threads;
    double seconds;
    uint64_t bytes;
    double checkpoint_seconds;
};

struct job {
    const char *command, *model;
    const char *query_option, *query; /* NULL if it asks nothing */
    const struct definition *definitions;
    size_t definition_count;
    const char *const *options; /* such as "--order=dfs"; ends with NULL */
    struct job_limits limits;
    enum verdict expect;
    bool is_distributed, has_no_checkpoint;
    bool is_reused; /* its outcome is from an earlier run */

    const char *const *inputs; /* the files that it reads; ends with NULL */
    const char *digest;        /* of their contents */
    const char *name;          /* the same for as long as the job is written the same */
    const char *key;           /* the name, the digest and foliot's version, hashed */
    const char *checkpoint;    /* like the key, but the same on any threads, ranks and version */

    struct job_outcome outcome;
};

/* NULL if one cannot be read. */
char *job_digest(const char *const *inputs);

/* Appends the arguments that say what it asks, starting with the command. */
void job_list_question(const struct job *job, GPtrArray *arguments);
/* Where it writes an automaton, within the campaign's folder; or NULL. */
char *job_output(const struct job *job);
/* The folder within the campaign's that has one for each job's `checkpoint`. */
#define CHECKPOINTS_FOLDER "checkpoints"
/* The whole command line after "foliot", for a run under these limits. */
GStrv job_arguments(const struct job *job, struct job_limits limits, const char *folder);
