/* cluster_state.h: what a process knows of its job. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/job.h"

struct cluster {
    unsigned local_ranks;        /* on this machine */
    unsigned processors;         /* this rank's share */
    const struct job *job;       /* NULL unless a launcher started it */
    struct transport *transport; /* NULL unless a launcher or a relay did */
};

/* The child's side of relay.h. Joining gives why it failed, or NULL. */
const char *relayed_join(struct cluster *cluster);
void relayed_leave(void);
