#include "core/scan/probe.h"

#include "parallel/cycles.h"

/* A graph is searched for a cycle each time it has grown so many times over. */
enum { GROWTH = 4, FIRST_EXPANSIONS = 64 };

struct probing {
    struct strider *strider;
    struct pool *pool;
    struct probe result;
    const struct successor *reached;
};

static struct stride *add_stride(struct probing *self)
{
    return POOL_APPEND(self->pool, self->result.strides, self->result.stride_count);
}

static void follow(struct probing *self, const struct search_path *path)
{
    for (size_t i = 0; i < path->length; i++) {
        if (self->reached) {
            strider_explain(self->strider, self->reached, path->states[i], self->pool,
                            add_stride(self));
        }
        self->reached = path->states[i];
    }
}

static void examine(struct probing *self, struct search *search, state_id state)
{
    struct search_path path = search_path_to(search, state);
    self->result.end = path.length ? SEARCH_EXHAUSTED : SEARCH_MEMORY_LIMIT;
    if (path.length) {
        follow(self, &path);
        self->result.finding = strider_examine(self->strider, self->reached, self->pool,
                                               add_stride(self), &self->result.wanted);
    }
    search_path_free(&path);
}

static void seek_goal(struct probing *self, const struct space *space,
                      const struct search_settings *settings)
{
    struct search_settings frugal = *settings;
    frugal.starts_on_one_rank = !settings->eager_team;
    struct search *search = search_run(space, &frugal);
    const struct search_result *result = search_result(search);
    self->result.end = result->end;
    self->result.statistics = result->statistics;
    if (result->goals[0].state != NO_STATE) {
        examine(self, search, result->goals[0].state);
    } else if (result->end == SEARCH_FAULT) {
        examine(self, search, result->fault);
    }
    search_free(search);
}

static void *open_nothing(void *shared)
{
    return shared;
}

static void close_nothing(void *worker G_GNUC_UNUSED)
{
}

static void seek_loop(struct probing *self, const struct space *space,
                      const struct search_settings *settings)
{
    struct graph_space graph_space = {*space, GRAPH_OF_MARKED_STATES};
    struct graph *graph = graph_new(&graph_space, settings);
    struct acceptance any_cycle = {.open = open_nothing, .close = close_nothing};
    struct lasso lasso = {0};
    struct probe *probe = &self->result;
    while (!probe->end && !probe->finding && !lasso.loop.length && !graph_is_whole(graph)) {
        const struct search_result *result =
            graph_grow(graph, MAX((GROWTH - 1) * probe->statistics.explored, FIRST_EXPANSIONS));
        probe->statistics = result->statistics;
        if (result->end == SEARCH_FAULT) {
            examine(self, graph_search(graph), result->fault);
        } else {
            probe->end = result->end ? result->end : cycles_find(graph, &any_cycle, &lasso);
        }
    }
    if (lasso.loop.length) {
        follow(self, &lasso.stem);
        follow(self, &lasso.loop);
        probe->finding = FOUND_GOAL;
        probe->lap_length = lasso.loop.length;
    }
    lasso_free(&lasso);
    graph_free(graph);
}

struct probe probe_view(const struct view *view, enum simd simd,
                        const struct search_settings *settings, struct pool *pool)
{
    struct scan_space space;
    scan_space_init(&space, view, simd);
    struct probing self = {strider_new(view, simd), .pool = pool};
    (view->is_endless ? seek_loop : seek_goal)(&self, &space.space, settings);
    strider_free(self.strider);
    return self.result;
}
