#include "cluster/job.h"

#include "cluster/mpi/post.h"
#include "cluster/mpi/transport.h"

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

const struct job foliot_job = {start, finish, group_on_machine, mpi_post_open};
