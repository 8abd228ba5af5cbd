/* edge_names.h: names an edge by its process, its locations and its selection; and where several
 * share all those, by its place among them, counted from 1. */
#pragma once

#include "core/trace/trace.h"

struct edge_name {
    const char *process, *source, *target;
    const char *selection; /* may be NULL */
    size_t place;          /* 0 for the only one */
};

struct edge_names;

struct edge_names *edge_names_new(const struct network *network);
void edge_names_free(struct edge_names *names);

struct edge_name edge_names_get(const struct edge_names *names, struct party party);
bool edge_names_find(const struct edge_names *names, struct edge_name name, struct party *party);

/* False if there is none. The search starts at `*process` and goes round, so names that come in
 * the order of the processes are found at once. */
bool network_find_location(const struct network *network, const char *process_name,
                           const char *location_name, uint32_t *process, uint32_t *location);
