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
    MPI_Request arrival;
    MPI_Request round[2]; /* the sums and the maxima */
};

void mpi_transport_init(struct mpi_transport *network, MPI_Comm communicator);

unsigned communicator_rank(MPI_Comm communicator);
unsigned communicator_size(MPI_Comm communicator);
