/* post.h: letters of any bytes between the ranks of a launched job, beside the search's traffic.
 * Those from one rank to another arrive in order. They move only during these calls. */
#pragma once

#include <stddef.h>

struct post;

struct post *post_open(void);
/* Waits until every letter from here has been taken. `post` may be NULL. */
void post_close(struct post *post);

/* Copies the bytes, of which there must be some, and does not wait. */
void post_send(struct post *post, unsigned rank, const void *bytes, size_t size);
/* A letter from any rank, to release with free; or NULL if none has come. */
void *post_receive(struct post *post, size_t *size);
