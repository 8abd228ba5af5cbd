/* graph_state.h: what a graph keeps between the runs that grow it and those that read it. */
#pragma once

#include "parallel/vertices.h"

/* A waiting item is a reference, with this bit if it is a vertex. */
#define ITEM_IS_VERTEX (UINT64_C(1) << REFERENCE_BITS)
enum { ITEM_LEVEL_SHIFT = REFERENCE_BITS + 1 };

/* One thread's part in growing a graph. */
struct grower {
    _Alignas(CACHE_LINE) bool source_is_vertex;
    uint64_t *postponed; /* level | waiting item */
    size_t postponed_count, postponed_capacity;
};

struct graph {
    struct graph_space space;
    struct search_settings settings;
    struct search *search;
    struct vertices vertices;

    double start, next_progress;
    struct search_statistics totals; /* of the runs that have ended */
    bool has_begun, is_growing, is_whole, allows_revisits;
    uint64_t quota;        /* expansions for each thread in this run */
    atomic_bool is_paused; /* on this rank */
    uint32_t attractions;  /* times VERTEX_RUN */

    struct grower growers[];
};

/* Makes every vertex count as not seeded. */
static inline void graph_begin_attraction(struct graph *graph)
{
    graph->attractions += VERTEX_RUN;
    graph->attractions += graph->attractions ? 0 : VERTEX_RUN; /* 0 is the stamp of a new vertex */
}

/* For one more run: the time that is left, and progress that speaks of the whole graph. */
struct search_settings graph_run_settings(struct graph *graph);
