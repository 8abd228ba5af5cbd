#include "tests/oracle/digraph.h"

#include <string.h>

enum { NONE = -1 };

static int *new_numbers(int count)
{
    int *numbers = g_new(int, count + 1);
    memset(numbers, NONE, (count + 1) * sizeof(int));
    return numbers;
}

struct digraph digraph_new(void)
{
    return (struct digraph){.arcs = g_array_new(false, false, sizeof(struct arc))};
}

void digraph_add(struct digraph *graph, int from, int to, unsigned marks)
{
    struct arc arc = {from, to, marks, NONE, NONE};
    g_array_append_val(graph->arcs, arc);
}

void digraph_finish(struct digraph *graph, int vertex_count)
{
    graph->vertex_count = vertex_count;
    graph->first_out = new_numbers(vertex_count);
    graph->first_in = new_numbers(vertex_count);
    for (int a = 0; a < (int)graph->arcs->len; a++) {
        struct arc *arc = digraph_arc(graph, a);
        arc->next_out = graph->first_out[arc->from];
        arc->next_in = graph->first_in[arc->to];
        graph->first_out[arc->from] = graph->first_in[arc->to] = a;
    }
}

void digraph_clear(struct digraph *graph)
{
    g_array_unref(graph->arcs);
    g_free(graph->first_out);
    g_free(graph->first_in);
}

static bool may_take(const struct paths *paths, const struct arc *arc)
{
    return !(arc->marks & paths->forbidden) && (!paths->within || paths->within[arc->from]);
}

/* Gives the colour of `root` to it and to every uncoloured vertex with a path to it. */
static void flood_back(const struct paths *paths, int root, int *colours, int *stack)
{
    if (colours[root] != NONE) {
        return;
    }
    int height = 0;
    colours[root] = stack[height++] = root;
    while (height > 0) {
        for (int a = paths->graph->first_in[stack[--height]]; a != NONE;) {
            const struct arc *arc = digraph_arc(paths->graph, a);
            if (colours[arc->from] == NONE && may_take(paths, arc)) {
                colours[arc->from] = root;
                stack[height++] = arc->from;
            }
            a = arc->next_in;
        }
    }
}

void paths_spread_back(struct paths paths, bool *set)
{
    int count = paths.graph->vertex_count;
    int *colours = new_numbers(count);
    int *stack = new_numbers(count);
    for (int v = 0; v < count; v++) {
        if (set[v]) {
            flood_back(&paths, v, colours, stack);
        }
    }
    for (int v = 0; v < count; v++) {
        set[v] = colours[v] != NONE;
    }
    g_free(colours);
    g_free(stack);
}

/* The vertices in the order in which a depth-first search leaves them. */
static int *postorder(const struct paths *paths, int *stack)
{
    int count = paths->graph->vertex_count, finished = 0;
    int *order = new_numbers(count);
    int *cursors = g_memdup2(paths->graph->first_out, (count + 1) * sizeof(int));
    bool *seen = g_new0(bool, count + 1);
    for (int root = 0; root < count; root++) {
        int height = !seen[root];
        stack[0] = root;
        while (height > 0) {
            int v = stack[height - 1];
            seen[v] = true;
            if (cursors[v] == NONE) {
                order[finished++] = stack[--height];
                continue;
            }
            const struct arc *arc = digraph_arc(paths->graph, cursors[v]);
            cursors[v] = arc->next_out;
            if (!seen[arc->to] && may_take(paths, arc)) {
                stack[height++] = arc->to;
            }
        }
    }
    g_free(cursors);
    g_free(seen);
    return order;
}

/* Colours the strongly connected components, by Kosaraju's method. */
static int *find_components(struct paths paths)
{
    int count = paths.graph->vertex_count;
    int *stack = new_numbers(count);
    int *order = postorder(&paths, stack);
    int *components = new_numbers(count);
    for (int i = count - 1; i >= 0; i--) {
        flood_back(&paths, order[i], components, stack);
    }
    g_free(order);
    g_free(stack);
    return components;
}

bool *paths_cycles(struct paths paths, unsigned required)
{
    int count = paths.graph->vertex_count;
    int *components = find_components(paths);
    unsigned *inner_marks = g_new0(unsigned, count + 1);
    for (size_t a = 0; a < paths.graph->arcs->len; a++) {
        const struct arc *arc = digraph_arc(paths.graph, a);
        if (components[arc->from] == components[arc->to] && may_take(&paths, arc)) {
            inner_marks[components[arc->from]] |= arc->marks;
        }
    }
    bool *cyclic = g_new(bool, count + 1);
    for (int v = 0; v < count; v++) {
        unsigned marks = inner_marks[components[v]];
        cyclic[v] = marks && (marks & required) == required;
    }
    g_free(components);
    g_free(inner_marks);
    return cyclic;
}
