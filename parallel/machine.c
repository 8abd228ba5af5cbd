#include "parallel/machine.h"

#include <limits.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define UNLIMITED UINT64_MAX

enum { KIB = 1024 };

static uint64_t least(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The number after the first `label` that starts a line, past `skipped` other numbers.
 * UNLIMITED if the file has none there, as when it says "max" or "-1". */
static uint64_t read_number(const char *folder, const char *name, const char *label, int skipped)
{
    char line[PATH_MAX];
    if (snprintf(line, sizeof line, "%s/%s", folder, name) >= (int)sizeof line) {
        return UNLIMITED;
    }
    FILE *file = fopen(line, "re");
    if (!file) {
        return UNLIMITED;
    }
    uint64_t number = UNLIMITED;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            char *start = NULL;
            char *end = line + strlen(label);
            for (int i = 0; i <= skipped; i++) {
                start = end;
                number = strtoull(start, &end, 10);
            }
            number = end == start ? UNLIMITED : number;
            break;
        }
    }
    fclose(file);
    return number;
}

static uint64_t status_bytes(const char *process_folder, const char *label)
{
    uint64_t kib = read_number(process_folder, "status", label, 0);
    return kib == UNLIMITED ? 0 : kib * KIB;
}

static uint64_t own_status_bytes(const char *label)
{
    return status_bytes("/proc/self", label);
}

static bool list_has(char *list, const char *word)
{
    for (const char *item = strsep(&list, ","); item; item = strsep(&list, ",")) {
        if (strcmp(item, word) == 0) {
            return true;
        }
    }
    return false;
}

/* Reads what a cgroup's folder allows; the files of cgroup v2 are the `unified` ones. */
typedef uint64_t cgroup_reader(const char *folder, bool unified);

static uint64_t least_of_ancestors(const char *root, char *group, bool unified, cgroup_reader *read)
{
    uint64_t allowed = UNLIMITED;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", root, group) < PATH_MAX) {
            allowed = least(allowed, read(folder, unified));
        }
    }
    return allowed;
}

static uint64_t cgroup_allowance(const char *controller, cgroup_reader *read)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) {
        return UNLIMITED;
    }
    uint64_t allowed = UNLIMITED;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line; /* number:controllers:group */
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        bool unified = group && !*controllers;
        if (unified || (group && list_has(controllers, controller))) {
            const char *root = unified ? "" : controller;
            allowed = least(allowed, least_of_ancestors(root, group, unified, read));
        }
    }
    fclose(file);
    return allowed;
}

static uint64_t processor_quota(const char *folder, bool unified)
{
    uint64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", "", 0);
    if (quota == UNLIMITED) {
        return UNLIMITED;
    }
    uint64_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", "", unified);
    return period == UNLIMITED || !period ? UNLIMITED : (quota + period - 1) / period;
}

/* Cached files do not count as used, since the kernel drops them before it kills anything. */
static uint64_t memory_headroom(const char *folder, bool unified)
{
    uint64_t limit = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", "", 0);
    if (limit > INT64_MAX / 2) {
        return UNLIMITED;
    }
    uint64_t used = read_number(folder, "memory.stat", unified ? "anon " : "total_rss ", 0);
    return used == UNLIMITED ? limit : limit - least(used, limit);
}

unsigned machine_processors(void)
{
    /* Unlike the affinity mask, this is still right once OMP_PROC_BIND has pinned the thread. */
    return (unsigned)omp_get_num_procs();
}

unsigned machine_default_threads(unsigned processors, unsigned sharers)
{
    uint64_t threads = getenv("OMP_NUM_THREADS")
                           ? (uint64_t)omp_get_max_threads()
                           : least(processors, cgroup_allowance("cpu", processor_quota) / sharers);
    return threads ? (unsigned)least(threads, (uint64_t)omp_get_thread_limit()) : 1;
}

uint64_t machine_default_memory(unsigned sharers)
{
    uint64_t kib = read_number("/proc", "meminfo", "MemAvailable:", 0);
    uint64_t available = kib == UNLIMITED ? UNLIMITED : kib * KIB;
    uint64_t share = least(available, cgroup_allowance("memory", memory_headroom)) / sharers;
    /* The margin is for page tables, and for other programs to grow a little. */
    share -= share / 16;
    return machine_resident_bytes() + least(share, machine_free_address_space());
}

uint64_t machine_free_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return UNLIMITED;
    }
    return limit.rlim_cur - least(own_status_bytes("VmSize:"), limit.rlim_cur);
}

uint64_t machine_resident_bytes(void)
{
    return own_status_bytes("VmRSS:");
}

uint64_t machine_resident_bytes_of(int process)
{
    char folder[sizeof "/proc/-2147483648"];
    snprintf(folder, sizeof folder, "/proc/%d", process);
    return status_bytes(folder, "VmRSS:");
}

uint64_t machine_peak_bytes(void)
{
    /* getrusage would include the peak of the program that this one was forked from. */
    return own_status_bytes("VmHWM:");
}

static double discounted_seconds;

void machine_discount(double seconds)
{
    discounted_seconds += seconds;
}

double machine_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - discounted_seconds;
}
