/* dealing.h: runs jobs on all ranks. The first deals them out, and hosts some like the others. */
#pragma once

#include "cluster/cluster.h"
#include "core/campaign/packing.h"

/* The first rank's side. */
struct dealer {
    const struct plan *plan;
    const char *folder;
    void *context;
    void (*ended)(void *context, uint32_t job, struct job_outcome outcome);
    /* Called every so often. False stops the dealing, as an interrupt does. */
    bool (*goes_on)(void *context, size_t running);
};

/* Every rank's side. */
struct seat {
    struct cluster *cluster;
    struct capacity capacity;
    const atomic_int *interrupt;
};

/* Both are collective. `dealer` is NULL on all ranks but the first; `jobs` holds uint32_t. */

/* Each job gets a process on one rank. False if it was stopped. */
bool deal_apart(const struct seat *seat, const struct dealer *dealer, const GArray *jobs);
/* Each job in turn gets all ranks. */
void deal_together(const struct seat *seat, const struct dealer *dealer, const GArray *jobs);
