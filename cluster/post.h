/* post.h: letters of any bytes between the ranks of a launched job, beside the search's traffic.
 * Those from one rank to another arrive in order. They move only during these calls. */
#pragma once

#include <stddef.h>

struct post {
    /* Copies the bytes, of which there must be some, and does not wait. */
    void (*send)(struct post *self, unsigned rank, const void *bytes, size_t size);
    /* A letter from any rank, to release with free; or NULL if none has come. */
    void *(*receive)(struct post *self, size_t *size);
    /* Waits until every letter from here has been taken. */
    void (*close)(struct post *self);
};
