/* job.h: what the MPI module offers. It is loaded only under a launcher, so that other runs start
 * sooner, take less memory and work on machines that lack Open MPI. */
#pragma once

#include "cluster/post.h"
#include "parallel/transport.h"

/* A rank's position in a group. */
struct membership {
    unsigned index, count;
};

struct job {
    /* NULL if threads may not take turns at MPI, or if there are too many ranks. */
    struct transport *(*start)(void);
    void (*finish)(void);
    /* Collective: this rank among those of its machine that give the same colour. */
    struct membership (*group_on_machine)(int colour);
    struct post *(*open_post)(void);
    /* Collective: another transport among all ranks. Its blocking calls keep asking `is_patient`,
     * and give up if not. Then it must neither be used again nor closed. */
    struct transport *(*open_transport)(bool (*is_patient)(void *context), void *context);
    void (*close_transport)(struct transport *transport);
};

/* The one name that the module exports. */
extern __attribute__((visibility("default"))) const struct job foliot_job;
