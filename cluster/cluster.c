#include "cluster/cluster.h"

#include "cluster/mpi_transport.h"
#include "parallel/machine.h"
#include "parallel/placement.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct cluster {
    bool launched;
    unsigned local_ranks; /* on this machine */
    unsigned processors;  /* this rank's share */
    struct mpi_transport network;
};

static bool any_is_set(const char *const *names)
{
    while (*names && !getenv(*names)) {
        names++;
    }
    return *names != NULL;
}

/* Slurm's own variables prove nothing: plain batch scripts have them too. */
const char *const cluster_launcher_variables[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK",
                                                  NULL};

/* Whether Open MPI bound this rank without being asked to. */
static bool bound_by_default(void)
{
    static const char *const requests[] = {
        "OMPI_MCA_hwloc_base_binding_policy",
        "OMPI_MCA_hwloc_base_cpu_list",
        "OMPI_MCA_hwloc_base_cpu_set",
        "OMPI_MCA_rmaps_base_cpus_per_rank",
        "OMPI_MCA_rmaps_rank_file_path",
        "OMPI_MCA_orte_rankfile",
        NULL,
    };
    const char *mapping = getenv("OMPI_MCA_rmaps_base_mapping_policy");
    return getenv("OMPI_MCA_orte_bound_at_launch") && !any_is_set(requests) &&
           !(mapping && strcasestr(mapping, "pe="));
}

static cpu_set_t own_mask(void)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    sched_getaffinity(0, sizeof mask, &mask);
    return mask;
}

/* Divides the processors among the ranks of `machine` that have the same mask as this one. */
static unsigned share_of_mask(MPI_Comm machine)
{
    cpu_set_t mask = own_mask();
    int first = 0;
    while (first < CPU_SETSIZE && !CPU_ISSET(first, &mask)) {
        first++;
    }
    MPI_Comm sharers = MPI_COMM_NULL;
    MPI_Comm_split(machine, first * CPU_SETSIZE + CPU_COUNT(&mask), 0, &sharers);
    unsigned count = communicator_size(sharers);
    unsigned index = communicator_rank(sharers);
    MPI_Comm_free(&sharers);
    return (machine_processors() + count - 1 - index) / count;
}

static void share_machine(struct cluster *cluster)
{
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    cluster->local_ranks = communicator_size(machine);
    if (bound_by_default()) {
        placement_take_share(communicator_rank(machine), cluster->local_ranks);
    }
    cluster->processors = share_of_mask(machine);
    MPI_Comm_free(&machine);
}

struct cluster *cluster_join(void)
{
    struct cluster *cluster = malloc(sizeof *cluster);
    if (!cluster) {
        return NULL;
    }
    *cluster =
        (struct cluster){.launched = any_is_set(cluster_launcher_variables), .local_ranks = 1};
    if (!cluster->launched) {
        cluster->network.transport.size = 1;
        cluster->processors = machine_processors();
        return cluster;
    }
    int granted = MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    if (granted < MPI_THREAD_SERIALIZED || communicator_size(MPI_COMM_WORLD) > 1U << RANK_BITS) {
        MPI_Finalize();
        free(cluster);
        return NULL;
    }
    mpi_transport_init(&cluster->network, MPI_COMM_WORLD);
    share_machine(cluster);
    return cluster;
}

void cluster_leave(struct cluster *cluster)
{
    if (cluster->launched) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
    free(cluster);
}

unsigned cluster_rank(const struct cluster *cluster)
{
    return cluster->network.transport.rank;
}

unsigned cluster_size(const struct cluster *cluster)
{
    return cluster->network.transport.size;
}

struct transport *cluster_transport(struct cluster *cluster)
{
    return cluster_size(cluster) > 1 ? &cluster->network.transport : NULL;
}

unsigned cluster_default_threads(const struct cluster *cluster)
{
    return machine_default_threads(cluster->processors, cluster->local_ranks);
}

uint64_t cluster_default_memory(const struct cluster *cluster)
{
    return machine_default_memory(cluster->local_ranks);
}

static uint64_t reduce(struct cluster *cluster, enum reduction how, uint64_t value)
{
    struct transport *transport = cluster_transport(cluster);
    if (transport) {
        transport->reduce(transport, how, &value, 1);
    }
    return value;
}

uint64_t cluster_sum(struct cluster *cluster, uint64_t value)
{
    return reduce(cluster, REDUCE_SUM, value);
}

uint64_t cluster_max(struct cluster *cluster, uint64_t value)
{
    return reduce(cluster, REDUCE_MAX, value);
}

void cluster_broadcast(struct cluster *cluster, unsigned root, void *bytes, size_t size)
{
    struct transport *transport = cluster_transport(cluster);
    if (transport) {
        transport->broadcast(transport, root, bytes, size);
    }
}
