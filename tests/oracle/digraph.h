/* digraph.h: a finite graph whose arcs carry marks, one bit each.
 * A set of vertices is an array of bool from g_malloc, and NULL stands for all of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct arc {
    int from, to;
    unsigned marks; /* at least one */
    int next_out, next_in;
};

struct digraph {
    GArray *arcs;
    int vertex_count;
    int *first_out, *first_in;
};

struct digraph digraph_new(void);
void digraph_add(struct digraph *graph, int from, int to, unsigned marks);
/* Call it once, after the last arc is added and before any question. */
void digraph_finish(struct digraph *graph, int vertex_count);
void digraph_clear(struct digraph *graph);

static inline struct arc *digraph_arc(const struct digraph *graph, size_t number)
{
    return &g_array_index(graph->arcs, struct arc, number);
}

/* The paths that stay `within` a set and take no arc with a `forbidden` mark. */
struct paths {
    const struct digraph *graph;
    const bool *within;
    unsigned forbidden;
};

/* Adds to `set` every vertex with a path to it. The path's last vertex need not be `within`. */
void paths_spread_back(struct paths paths, bool *set);
/* The vertices on a cycle that has all the `required` marks. */
bool *paths_cycles(struct paths paths, unsigned required);
