#include "cluster/mpi/transport.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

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

static bool match_message(struct mpi_transport *network)
{
    int has_come = false;
    int size = 0;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, STATES_TAG, network->communicator, &has_come, &network->matched,
                &status);
    if (has_come) {
        MPI_Get_count(&status, MPI_BYTE, &size);
    }
    network->matched = has_come ? network->matched : MPI_MESSAGE_NULL;
    network->matched_size = (size_t)size;
    return has_come;
}

/* A long message arrives in parts, each of which needs a call on the sender's side too. */
static size_t receive(struct transport *self, void *bytes, size_t capacity)
{
    struct mpi_transport *network = network_of(self);
    int is_ready = 0;
    if (network->arrival == MPI_REQUEST_NULL) {
        if (network->matched == MPI_MESSAGE_NULL && !match_message(network)) {
            return 0;
        }
        if (network->matched_size > capacity) {
            return network->matched_size;
        }
        MPI_Imrecv(bytes, as_count(capacity), MPI_BYTE, &network->matched, &network->arrival);
    }
    MPI_Test(&network->arrival, &is_ready, MPI_STATUS_IGNORE);
    return is_ready ? network->matched_size : 0;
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

/* False if it gave up. */
static bool await_call(struct mpi_transport *network)
{
    int is_done = false;
    do {
        MPI_Test(&network->call, &is_done, MPI_STATUS_IGNORE);
    } while (!is_done && (!network->is_patient || network->is_patient(network->context)));
    return is_done;
}

static void reduce(struct transport *self, enum reduction how, uint64_t *values, size_t count)
{
    struct mpi_transport *network = network_of(self);
    MPI_Iallreduce(MPI_IN_PLACE, values, as_count(count), MPI_UINT64_T,
                   how == REDUCE_SUM ? MPI_SUM : MPI_MAX, network->communicator, &network->call);
    await_call(network);
}

static void broadcast(struct transport *self, unsigned root, void *bytes, size_t size)
{
    struct mpi_transport *network = network_of(self);
    MPI_Ibcast(bytes, as_count(size), MPI_BYTE, (int)root, network->communicator, &network->call);
    await_call(network);
}

static void trade(struct transport *self, size_t block_words, const uint64_t *out,
                  const int *out_lengths, uint64_t *in, int *in_lengths)
{
    struct mpi_transport *network = network_of(self);
    for (unsigned rank = 0; rank < self->size; rank++) {
        network->starts[rank] = as_count(rank * block_words);
    }
    MPI_Ialltoall(out_lengths, 1, MPI_INT, in_lengths, 1, MPI_INT, network->communicator,
                  &network->call);
    if (await_call(network)) {
        MPI_Ialltoallv(out, out_lengths, network->starts, MPI_UINT64_T, in, in_lengths,
                       network->starts, MPI_UINT64_T, network->communicator, &network->call);
        await_call(network);
    }
}

void *allocate_or_abort(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory) {
        abort();
    }
    return memory;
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
        .starts = allocate_or_abort(communicator_size(communicator) * sizeof(int)),
        .matched = MPI_MESSAGE_NULL,
        .arrival = MPI_REQUEST_NULL,
        .round = {MPI_REQUEST_NULL, MPI_REQUEST_NULL},
    };
    for (unsigned lane = 0; lane < TRANSPORT_LANES; lane++) {
        network->sends[lane] = MPI_REQUEST_NULL;
    }
}
