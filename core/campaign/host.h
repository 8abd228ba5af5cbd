/* host.h: the jobs that run on this rank, each in a process that cannot outlive this one. */
#pragma once

#include "core/campaign/job.h"

/* A process with this in its environment is a job. It writes these bytes to its standard error
 * around saving and loading, whose time does not count. */
#define JOB_VARIABLE "FOLIOT_JOB"
enum { JOB_PAUSE_BEGINS = '\016', JOB_PAUSE_ENDS = '\017' };

/* All that a rank needs to run a job. */
struct order {
    uint32_t job;
    GStrv arguments, inputs;
    char *digest;
    struct job_limits limits;
};

struct order order_new(uint32_t number, const struct job *job, struct job_limits limits,
                       const char *folder);
GVariant *order_pack(const struct order *order);
struct order order_unpack(GVariant *packed);
void order_clear(struct order *order);
/* Gives it these threads unless it has its own, and at most these bytes. */
void order_confine(struct order *order, unsigned threads, uint64_t bytes);

/* These leave their arguments as they are. */
GVariant *outcome_pack(struct job_outcome outcome);
struct job_outcome outcome_unpack(GVariant *packed);

typedef void outcome_taker(void *context, uint32_t job, struct job_outcome outcome);

struct host;

struct host *host_new(outcome_taker *take, void *context);
/* It must be idle. */
void host_free(struct host *host);

/* Takes the order. Its outcome comes from a later host_wait. `sockets` are NULL, or a relay's if
 * this is the host's only job. */
void host_start(struct host *host, struct order order, const int *sockets);
/* Returns once a job has ended, or after about this long. */
void host_wait(struct host *host, int milliseconds);
/* Asks the running jobs to stop cleanly. */
void host_stop(struct host *host);
void host_kill(struct host *host);
