#include "parallel/placement.h"

#include "parallel/machine.h"

#include <hwloc.h>
#include <limits.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>

/* No processor has more hardware threads to a core. */
enum { MAX_THREADS_PER_CORE = 8 };

struct placement {
    hwloc_topology_t topology; /* only of the allowed processors */
    unsigned count;
    hwloc_const_cpuset_t places[];
};

static hwloc_topology_t load_topology(unsigned long flags)
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0) {
        return NULL;
    }
    hwloc_topology_set_flags(topology, flags);
    if (hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        return NULL;
    }
    return topology;
}

/* Lists the first processor of every core, then the second, and so on. Returns the cores. */
static unsigned list_places(struct placement *placement, unsigned threads)
{
    hwloc_topology_t topology = placement->topology;
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    unsigned cores = hwloc_get_nbobjs_by_depth(topology, depth);
    for (unsigned sibling = 0; sibling < MAX_THREADS_PER_CORE; sibling++) {
        for (unsigned core = 0; core < cores && placement->count < threads; core++) {
            hwloc_const_cpuset_t within = hwloc_get_obj_by_depth(topology, depth, core)->cpuset;
            hwloc_obj_t processor =
                hwloc_get_obj_inside_cpuset_by_type(topology, within, HWLOC_OBJ_PU, sibling);
            if (processor) {
                placement->places[placement->count++] = processor->cpuset;
            }
        }
    }
    return cores;
}

struct placement *placement_plan(unsigned threads)
{
    unsigned processors = machine_processors();
    if (omp_get_proc_bind() != omp_proc_bind_false || getenv("OMP_PROC_BIND") ||
        threads > processors || threads * MAX_THREADS_PER_CORE < processors) {
        return NULL;
    }
    struct placement *placement =
        calloc(1, sizeof *placement + threads * sizeof(hwloc_const_cpuset_t));
    if (!placement) {
        return NULL;
    }
    placement->topology = load_topology(HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                        HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
    if (!placement->topology || list_places(placement, threads) > threads ||
        placement->count < threads) {
        placement_free(placement);
        return NULL;
    }
    return placement;
}

void placement_enter(const struct placement *placement, unsigned thread)
{
    if (placement) {
        hwloc_set_cpubind(placement->topology, placement->places[thread], HWLOC_CPUBIND_THREAD);
    }
}

void placement_leave(const struct placement *placement)
{
    if (placement) {
        hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(placement->topology);
        hwloc_set_cpubind(placement->topology, all, HWLOC_CPUBIND_THREAD);
    }
}

void placement_free(struct placement *placement)
{
    if (placement && placement->topology) {
        hwloc_topology_destroy(placement->topology);
    }
    free(placement);
}

void placement_take_share(unsigned share, unsigned shares)
{
    hwloc_topology_t topology = load_topology(0);
    if (!topology) {
        return;
    }
    hwloc_cpuset_t *parts = calloc(shares, sizeof(hwloc_cpuset_t));
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    if (parts && hwloc_distrib(topology, &root, 1, parts, shares, INT_MAX, 0) == 0) {
        hwloc_set_cpubind(topology, parts[share], HWLOC_CPUBIND_PROCESS);
        for (unsigned i = 0; i < shares; i++) {
            hwloc_bitmap_free(parts[i]);
        }
    }
    free(parts);
    hwloc_topology_destroy(topology);
}
