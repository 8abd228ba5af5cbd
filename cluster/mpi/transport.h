/* transport.h: the search's transport over an MPI communicator. MPI's default handler ends the
 * job on any error, so no status is checked. */
#pragma once

#include "parallel/transport.h"

#include <mpi.h>

enum { STATES_TAG = 1, LETTERS_TAG };

struct mpi_transport {
    struct transport transport;
    MPI_Comm communicator;
    MPI_Request sends[TRANSPORT_LANES];
    MPI_Message matched; /* and not yet being received, for lack of room */
    size_t matched_size;
    MPI_Request arrival;
    MPI_Request round[2];              /* the sums and the maxima */
    MPI_Request call;                  /* a blocking one */
    int *starts;                       /* of the blocks of a trade, by rank */
    bool (*is_patient)(void *context); /* see job.h; or NULL */
    void *context;
};

void mpi_transport_init(struct mpi_transport *network, MPI_Comm communicator);

/* Zeros. A rank that went on without them would leave the others waiting for ever. */
void *allocate_or_abort(size_t bytes);

unsigned communicator_rank(MPI_Comm communicator);
unsigned communicator_size(MPI_Comm communicator);
