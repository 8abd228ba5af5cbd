/* packing.h: which job starts next, and on which rank. Jobs go in their order, but a later one
 * may fill a gap that the earlier ones do not fit. */
#pragma once

#include "core/campaign/plan.h"

/* What a rank has for jobs. */
struct capacity {
    unsigned cores;
    uint64_t bytes;
};

struct placing {
    uint32_t job;
    unsigned rank;
    struct job_limits limits; /* none is left open but the time */
};

struct packing;

struct packing *packing_new(const struct plan *plan, const struct capacity *ranks, unsigned count);
void packing_free(struct packing *self);

void packing_add(struct packing *self, uint32_t job);
size_t packing_running(const struct packing *self);

/* False if nothing fits now. Something always does when nothing runs. */
bool packing_next(struct packing *self, struct placing *placing);

enum shortage {
    SHORTAGE_NONE,
    SHORTAGE_RETRIED, /* it had only a share of a rank, and now waits for a whole one */
    SHORTAGE_MACHINE, /* no rank has what it was allowed */
};

/* The job has ended. If it ran out of memory, tells whether that was not at its own limit. */
enum shortage packing_release(struct packing *self, uint32_t job, bool ran_out_of_memory);
