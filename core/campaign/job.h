/* job.h: one run of foliot in a campaign, which gives one row. Paths are relative to the working
 * folder, which is that of the campaign's file. Strings live in the plan's pool. */
#pragma once

#include "core/check/check.h"
#include "core/lang/model.h"

#include <jansson.h>

/* 0 where the campaign decides. */
struct job_limits {
    unsigned threads;
    double seconds;
    uint64_t bytes;
    double checkpoint_seconds;
};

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

/* Of a command's standard output. Unfinished if it was interrupted, and transient if there is no
 * document; then `excuse` is the reason. */
struct job_outcome outcome_of_output(const char *output, const char *excuse);
struct job_outcome outcome_new(enum standing standing, enum verdict verdict, const char *reason);
bool outcome_ended_by(const struct job_outcome *outcome, enum search_end end);
/* False if there is no such verdict. */
bool verdict_named(const char *name, enum verdict *verdict);
