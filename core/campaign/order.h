/* order.h: all that a rank needs to run a job. */
#pragma once

#include "core/campaign/job.h"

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
/* Replaces the outcome by an error if the inputs are no longer those that were planned. */
void order_vouch(const struct order *order, struct job_outcome *outcome);
