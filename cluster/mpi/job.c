#include "cluster/job.h"

#include "cluster/mpi/post.h"
#include "cluster/mpi/transport.h"

#include <stdlib.h>

static struct transport *start(void)
{
    static struct mpi_transport world;
    int granted = MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    if (granted < MPI_THREAD_SERIALIZED || communicator_size(MPI_COMM_WORLD) > 1U << RANK_BITS) {
        MPI_Finalize();
        return NULL;
    }
    mpi_transport_init(&world, MPI_COMM_WORLD);
    return &world.transport;
}

static void finish(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

static struct membership group_on_machine(int colour)
{
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_split(machine, colour, 0, &group);
    struct membership membership = {communicator_rank(group), communicator_size(group)};
    MPI_Comm_free(&group);
    MPI_Comm_free(&machine);
    return membership;
}

static struct transport *open_transport(bool (*is_patient)(void *context), void *context)
{
    struct mpi_transport *network = allocate_or_abort(sizeof *network);
    MPI_Comm communicator = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
    mpi_transport_init(network, communicator);
    network->is_patient = is_patient;
    network->context = context;
    return &network->transport;
}

static void close_transport(struct transport *transport)
{
    struct mpi_transport *network = (struct mpi_transport *)transport;
    MPI_Waitall(TRANSPORT_LANES, network->sends, MPI_STATUSES_IGNORE);
    MPI_Comm_free(&network->communicator);
    free(network->starts);
    free(network);
}

const struct job foliot_job = {start,         finish,         group_on_machine,
                               mpi_post_open, open_transport, close_transport};
