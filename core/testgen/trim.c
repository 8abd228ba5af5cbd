#include "core/testgen/trim.h"

#include "core/model/grouping.h"

enum { FAR = INT32_MAX / 2, LEAST_DETOUR = 2 };

struct link {
    uint32_t ends[2];
};

enum { SOURCE, TARGET };

struct map {
    struct pool *pool;
    size_t location_count, link_count;
    struct link *links;
};

/* Lowers each distance to that of a neighbour, plus 1, going from this end of the links. */
static void spread_distances(const struct map *map, int from, uint32_t *distances)
{
    struct grouping leaving = grouping_new(map->pool, &map->links->ends[from], sizeof *map->links,
                                           map->link_count, map->location_count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < map->location_count; i++) {
        if (distances[i] < FAR) {
            g_array_append_val(queue, i);
        }
    }
    for (size_t next = 0; next < queue->len; next++) {
        uint32_t here = g_array_index(queue, uint32_t, next);
        for (size_t i = leaving.starts[here]; i < leaving.starts[here + 1]; i++) {
            uint32_t there = map->links[leaving.items[i]].ends[!from];
            if (distances[here] + 1 < distances[there]) {
                distances[there] = distances[here] + 1;
                g_array_append_val(queue, there);
            }
        }
    }
}

/* By location: the length of the shortest run that has both it and acceptance, in either order. */
static uint32_t *measure_runs(const struct automaton *automaton, struct pool *pool)
{
    size_t count = automaton->location_count;
    struct map map = {pool, count,
                      .links = POOL_NEW(pool, struct link, automaton_edge_count(automaton) + 1)};
    uint32_t *from_start = POOL_NEW(pool, uint32_t, count);
    uint32_t *to_goal = POOL_NEW(pool, uint32_t, count);
    uint32_t *lengths = POOL_NEW(pool, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct flat_location *location = automaton->locations[i];
        for (size_t k = 0; k < location->edge_count; k++) {
            map.links[map.link_count++] = (struct link){{i, location->edges[k].target}};
        }
        from_start[i] = i ? FAR : 0;
        to_goal[i] = location->is_accepting ? 0 : FAR;
    }
    spread_distances(&map, SOURCE, from_start);
    spread_distances(&map, TARGET, to_goal);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = automaton->locations[i]->is_accepting ? from_start[i] : FAR;
    }
    spread_distances(&map, SOURCE, lengths);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = MIN(lengths[i], from_start[i] + to_goal[i]);
    }
    return lengths;
}

/* FAR if all that lies on some such run fits. */
static uint32_t longest_that_fits(const struct automaton *automaton, const uint32_t *lengths,
                                  size_t most_edges, struct pool *pool)
{
    size_t count = 2 * automaton->location_count;
    size_t *edges = POOL_NEW(pool, size_t, count); /* by length */
    for (size_t i = 0; i < automaton->location_count; i++) {
        if (lengths[i] < FAR) {
            edges[lengths[i]] += automaton->locations[i]->edge_count;
        }
    }
    size_t total = 0;
    for (uint32_t length = 0; length < count; length++) {
        total += edges[length];
        if (total > most_edges && edges[length] && length > lengths[0] + LEAST_DETOUR) {
            return length - 1;
        }
    }
    return FAR;
}

static uint32_t add_the_unknown(struct automaton *automaton)
{
    uint32_t number = automaton_add_location(automaton);
    struct flat_location *unknown = automaton->locations[number];
    *unknown = (struct flat_location){"unknown", .is_built = true};
    for (uint32_t i = 0; i < automaton->letter_count; i++) {
        if (automaton->letters[i].kind == LETTER_OUTPUT) {
            *POOL_APPEND(automaton->pool, unknown->edges, unknown->edge_count) =
                (struct flat_edge){number, .letter = i};
        }
    }
    return number;
}

static void cut(struct automaton *automaton, const uint32_t *lengths, uint32_t longest)
{
    uint32_t unknown = add_the_unknown(automaton);
    for (uint32_t i = 0; i < unknown; i++) {
        struct flat_location *location = automaton->locations[i];
        const struct flat_edge *edges = location->edges;
        size_t count = lengths[i] <= longest ? location->edge_count : 0;
        location->edges = POOL_NEW(automaton->pool, struct flat_edge, count);
        location->edge_count = 0;
        location->is_accepting &= lengths[i] <= longest;
        for (size_t k = 0; k < count; k++) {
            struct flat_edge edge = edges[k];
            edge.target = lengths[edge.target] <= longest ? edge.target : unknown;
            if (edge.target != unknown || automaton->letters[edge.letter].kind == LETTER_OUTPUT) {
                location->edges[location->edge_count++] = edge;
            }
        }
    }
}

bool automaton_trim(struct automaton *automaton, size_t most_edges)
{
    if (automaton_edge_count(automaton) <= most_edges) {
        return false;
    }
    struct pool *pool = pool_new();
    const uint32_t *lengths = measure_runs(automaton, pool);
    uint32_t longest = longest_that_fits(automaton, lengths, most_edges, pool);
    cut(automaton, lengths, MIN(longest, FAR - 1));
    pool_free(pool);
    return longest < FAR;
}
