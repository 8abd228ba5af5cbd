/* machine.h: what this process may use of its machine, and what it has used.
 * `sharers` is the number of processes, this one included, that divide the resource. */
#pragma once

#include <stdint.h>

/* The processors in this process's affinity mask. */
unsigned machine_processors(void);

/* OMP_NUM_THREADS if it is set. Otherwise `processors`, cut down to a share of the cgroup's
 * processor quota. At least 1. */
unsigned machine_default_threads(unsigned processors, unsigned sharers);

/* Bytes: a share of what the machine and the cgroup have free, within `ulimit -v`. */
uint64_t machine_default_memory(unsigned sharers);

/* The bytes that `ulimit -v` lets this process map beyond what it has; huge without a limit. */
uint64_t machine_free_address_space(void);

uint64_t machine_resident_bytes(void);
uint64_t machine_resident_bytes_of(int process);
uint64_t machine_peak_bytes(void);

/* A monotonic clock. */
double machine_seconds(void);
/* Sets it back, so that the time which has just passed counts against no limit. Only while no other
 * thread reads it. */
void machine_discount(double seconds);
