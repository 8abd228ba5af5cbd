/* host.h: the jobs that run on this rank, each in a process that cannot outlive this one. */
#pragma once

#include "core/campaign/order.h"

/* A process with this in its environment is a job. It writes these bytes to its standard error
 * around saving and loading, whose time does not count. */
#define JOB_VARIABLE "FOLIOT_JOB"
enum { JOB_PAUSE_BEGINS = '\016', JOB_PAUSE_ENDS = '\017' };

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
