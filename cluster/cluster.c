#include "cluster/cluster_state.h"

#include "cluster/relay.h"
#include "parallel/machine.h"
#include "parallel/placement.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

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

/* Divides the processors among the ranks of this machine that have the same mask as this one. */
static unsigned share_of_mask(const struct job *job)
{
    cpu_set_t mask = own_mask();
    int first = 0;
    while (first < CPU_SETSIZE && !CPU_ISSET(first, &mask)) {
        first++;
    }
    struct membership sharers = job->group_on_machine(first * CPU_SETSIZE + CPU_COUNT(&mask));
    return (machine_processors() + sharers.count - 1 - sharers.index) / sharers.count;
}

/* Returns why not, or NULL. */
static const char *join_job(struct cluster *cluster)
{
    /* Open MPI's own modules expect to find its names. */
    void *module = dlopen(MPI_MODULE, RTLD_LAZY | RTLD_GLOBAL);
    cluster->job = module ? dlsym(module, "foliot_job") : NULL;
    if (!cluster->job) {
        return dlerror();
    }
    cluster->transport = cluster->job->start();
    if (!cluster->transport) {
        return "it has no support for threads, or there are more than 16,384 ranks";
    }
    struct membership machine = cluster->job->group_on_machine(0);
    cluster->local_ranks = machine.count;
    if (bound_by_default()) {
        placement_take_share(machine.index, machine.count);
    }
    cluster->processors = share_of_mask(cluster->job);
    return NULL;
}

/* A rank must not count this early: LLVM's OpenMP keeps the count from before a wider binding. */
static const char *stay_alone(struct cluster *cluster)
{
    cluster->processors = machine_processors();
    return NULL;
}

struct cluster *cluster_join(const char **why_not)
{
    struct cluster *cluster = malloc(sizeof *cluster);
    *why_not = "there is no memory";
    if (cluster) {
        *cluster = (struct cluster){.local_ranks = 1};
        *why_not = getenv(RELAY_VARIABLE)                   ? relayed_join(cluster)
                   : any_is_set(cluster_launcher_variables) ? join_job(cluster)
                                                            : stay_alone(cluster);
    }
    if (*why_not) {
        free(cluster);
        return NULL;
    }
    return cluster;
}

void cluster_leave(struct cluster *cluster)
{
    if (cluster->job) {
        cluster->job->finish();
    } else if (cluster->transport) {
        relayed_leave();
    }
    free(cluster);
}

unsigned cluster_rank(const struct cluster *cluster)
{
    return cluster->transport ? cluster->transport->rank : 0;
}

unsigned cluster_size(const struct cluster *cluster)
{
    return cluster->transport ? cluster->transport->size : 1;
}

struct transport *cluster_transport(struct cluster *cluster)
{
    return cluster_size(cluster) > 1 ? cluster->transport : NULL;
}

struct post *cluster_open_post(struct cluster *cluster)
{
    return cluster_size(cluster) > 1 ? cluster->job->open_post() : NULL;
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
    return over_ranks(cluster_transport(cluster), how, value);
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
