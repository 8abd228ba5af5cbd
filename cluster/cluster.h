/* cluster.h: this process among the ranks of a job. Without a launcher such as mpirun or srun it
 * is rank 0 of 1, MPI is never loaded, and every call still works.
 *
 * Joining, leaving, sums, maxima and broadcasts are collective. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct cluster;
struct post;
struct transport;

/* A process with any of these in its environment is a rank. Ends with NULL. */
extern const char *const cluster_launcher_variables[];

/* Call once, before any other use of OpenMP: it may change the process's binding. On failure it
 * gives NULL, and why MPI cannot be started. */
struct cluster *cluster_join(const char **why_not);
/* Flush all output first: once any rank exits with a failure status, mpirun kills the rest. */
void cluster_leave(struct cluster *cluster);

unsigned cluster_rank(const struct cluster *cluster);
unsigned cluster_size(const struct cluster *cluster);
/* For search_settings; NULL if there is one rank. */
struct transport *cluster_transport(struct cluster *cluster);
/* Likewise NULL; see post.h. */
struct post *cluster_open_post(struct cluster *cluster);

/* This rank's share of its machine. */
unsigned cluster_default_threads(const struct cluster *cluster);
uint64_t cluster_default_memory(const struct cluster *cluster);

uint64_t cluster_sum(struct cluster *cluster, uint64_t value);
uint64_t cluster_max(struct cluster *cluster, uint64_t value);
/* `size` must be the same on every rank. */
void cluster_broadcast(struct cluster *cluster, unsigned root, void *bytes, size_t size);
