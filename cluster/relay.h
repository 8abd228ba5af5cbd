/* relay.h: lends this rank to a child process. The children of all ranks then form a job of their
 * own, whose traffic their parents carry. So a child may crash without ending the launched job,
 * which no process that MPI knows may do. */
#pragma once

#include "cluster/cluster.h"

#include <stdbool.h>

/* A child with this in its environment joins through the descriptors from RELAY_FIRST_SOCKET on. */
#define RELAY_VARIABLE "FOLIOT_RELAYED"
enum { RELAY_FIRST_SOCKET = 3, RELAY_SOCKETS = 2 };

struct relay;

/* Collective, with several ranks. `sockets` are for the child: close them once it has them. They
 * are -1 if none could be made, and then it is as if the child had left at once. */
struct relay *relay_open(struct cluster *cluster, int sockets[RELAY_SOCKETS]);

/* Carries the child's traffic until it has left, or until `goes_on` is false, which is asked all
 * the time. True if it left in good order. */
bool relay_serve(struct relay *relay, bool (*goes_on)(void *context), void *context);

/* A child that is still there then ends as soon as it needs the relay. */
void relay_hang_up(struct relay *relay);

/* Collective, after hanging up; `was_orderly` must be the same on all ranks. */
void relay_close(struct relay *relay, bool was_orderly);
