#include "cluster/mpi/transport.h"

#include <assert.h>
#include <limits.h>

static struct mpi_transport *network_of(struct transport *transport)
{
    return (struct mpi_transport *)transport;
}

static int as_count(size_t size)
{
    assert(size <= INT_MAX);
    return (int)size;
}

/* The synchronous mode keeps a slow receiver's backlog out of MPI's unbounded queues. */
static void start_send(struct transport *self, unsigned lane, unsigned rank, const void *bytes,
                       size_t size)
{
    struct mpi_transport *network = network_of(self);
    MPI_Issend(bytes, as_count(size), MPI_BYTE, (int)rank, STATES_TAG, network->communicator,
               &network->sends[lane]);
}

static size_t finished_sends(struct transport *self, unsigned lanes[TRANSPORT_LANES])
{
    int count = 0;
    MPI_Testsome(TRANSPORT_LANES, network_of(self)->sends, &count, (int *)lanes,
                 MPI_STATUSES_IGNORE);
    return count == MPI_UNDEFINED ? 0 : (size_t)count;
}

/* A long message arrives in parts, each of which needs a call on the sender's side too. */
static size_t receive(struct transport *self, void *bytes, size_t capacity)
{
    struct mpi_transport *network = network_of(self);
    int is_ready = 0;
    if (network->arrival == MPI_REQUEST_NULL) {
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Improbe(MPI_ANY_SOURCE, STATES_TAG, network->communicator, &is_ready, &message,
                    MPI_STATUS_IGNORE);
        if (!is_ready) {
            return 0;
        }
        MPI_Imrecv(bytes, as_count(capacity), MPI_BYTE, &message, &network->arrival);
    }
    int size = 0;
    MPI_Status status;
    MPI_Test(&network->arrival, &is_ready, &status);
    if (is_ready) {
        MPI_Get_count(&status, MPI_BYTE, &size);
    }
    return (size_t)size;
}

static void start_round(struct transport *self, uint64_t *sums, size_t sum_count, uint64_t *maxima,
                        size_t maximum_count)
{
    struct mpi_transport *network = network_of(self);
    MPI_Iallreduce(MPI_IN_PLACE, sums, as_count(sum_count), MPI_UINT64_T, MPI_SUM,
                   network->communicator, &network->round[0]);
    MPI_Iallreduce(MPI_IN_PLACE, maxima, as_count(maximum_count), MPI_UINT64_T, MPI_MAX,
                   network->communicator, &network->round[1]);
}

static bool round_finished(struct transport *self)
{
    int finished = 0;
    MPI_Testall(2, network_of(self)->round, &finished, MPI_STATUSES_IGNORE);
    return finished;
}

static void reduce(struct transport *self, enum reduction how, uint64_t *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, as_count(count), MPI_UINT64_T,
                  how == REDUCE_SUM ? MPI_SUM : MPI_MAX, network_of(self)->communicator);
}

static void broadcast(struct transport *self, unsigned root, void *bytes, size_t size)
{
    MPI_Bcast(bytes, as_count(size), MPI_BYTE, (int)root, network_of(self)->communicator);
}

static void trade(struct transport *self, size_t block_words, const uint64_t *out,
                  const int *out_lengths, uint64_t *in, int *in_lengths)
{
    MPI_Comm communicator = network_of(self)->communicator;
    int starts[1 << RANK_BITS];
    for (unsigned rank = 0; rank < self->size; rank++) {
        starts[rank] = as_count(rank * block_words);
    }
    MPI_Alltoall(out_lengths, 1, MPI_INT, in_lengths, 1, MPI_INT, communicator);
    MPI_Alltoallv(out, out_lengths, starts, MPI_UINT64_T, in, in_lengths, starts, MPI_UINT64_T,
                  communicator);
}

unsigned communicator_rank(MPI_Comm communicator)
{
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    return (unsigned)rank;
}

unsigned communicator_size(MPI_Comm communicator)
{
    int size = 0;
    MPI_Comm_size(communicator, &size);
    return (unsigned)size;
}

void mpi_transport_init(struct mpi_transport *network, MPI_Comm communicator)
{
    *network = (struct mpi_transport){
        .transport = {.rank = communicator_rank(communicator),
                      .size = communicator_size(communicator),
                      .send = start_send,
                      .finished_sends = finished_sends,
                      .receive = receive,
                      .start_round = start_round,
                      .round_finished = round_finished,
                      .reduce = reduce,
                      .broadcast = broadcast,
                      .trade = trade},
        .communicator = communicator,
        .arrival = MPI_REQUEST_NULL,
        .round = {MPI_REQUEST_NULL, MPI_REQUEST_NULL},
    };
    for (unsigned lane = 0; lane < TRANSPORT_LANES; lane++) {
        network->sends[lane] = MPI_REQUEST_NULL;
    }
}
