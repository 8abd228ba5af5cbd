/* joint.h: one job on all ranks. Each starts a process for it, and lends that its place. */
#pragma once

#include "core/campaign/dealing.h"
#include "core/campaign/host.h"

/* Collective; takes the order. The outcome is the first rank's, and unfinished on the others. */
struct job_outcome joint_run(const struct seat *seat, const struct dealer *dealer,
                             struct order order);
