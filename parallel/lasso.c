/* The attractor gives each kept vertex a signpost to each set: its successor on a short way there.
 * A walk that follows them to one set after the other must come round. A kept vertex's value is one
 * more than the number of its row of signposts. */
#include "parallel/lasso.h"

#include "parallel/graph_state.h"
#include "parallel/set_test.h"

#include <stdlib.h>

/* In a signpost, beside the successor's name. */
#define IS_IN_SET (UINT64_C(1) << 63)

struct guide {
    struct set_test test;
    struct graph *graph;
    struct transport *transport;
    size_t set_count; /* at least 1 */
    state_id only;    /* unless NO_STATE, the set is this vertex alone */
    uint64_t *signposts;
    size_t row_count;
    uint64_t earliness; /* the greatest of a kept vertex */
};

/* Larger for a vertex that was found earlier, and so is likely to be nearer the start. */
static uint64_t earliness_of(state_id vertex)
{
    return ~((vertex & REFERENCE_MASK) << RANK_BITS | vertex >> REFERENCE_BITS);
}

static state_id vertex_of(uint64_t earliness)
{
    return state_id_of(~earliness % (1 << RANK_BITS), ~earliness >> RANK_BITS);
}

static uint64_t most_of_ranks(const struct guide *self, uint64_t value)
{
    return over_ranks(self->transport, REDUCE_MAX, value);
}

static void assign_row(void *context, struct vertex *vertex, state_id name)
{
    struct guide *self = context;
    if (vertex->value.word) {
        vertex->value.word = ++self->row_count;
        self->earliness =
            earliness_of(name) > self->earliness ? earliness_of(name) : self->earliness;
    }
}

static uint64_t *signpost_of(const struct guide *self, const struct vertex *vertex, size_t set)
{
    return &self->signposts[(vertex->value.word - 1) * self->set_count + set];
}

static enum change seed_signpost(void *context, struct vertex *vertex, state_id name)
{
    const struct set_tester *tester = context;
    const struct guide *self = (const struct guide *)tester->test;
    if (!vertex->value.word) {
        return CHANGE_NONE;
    }
    bool is_in_set = self->only ? name == self->only : set_tester_accepts(tester, vertex);
    *signpost_of(self, vertex, self->test.set) = is_in_set ? IS_IN_SET : 0;
    return is_in_set ? CHANGE_MADE : CHANGE_NONE;
}

static enum change fold_signpost(void *context, struct vertex *vertex, const struct news *news)
{
    const struct guide *self = (const struct guide *)((const struct set_tester *)context)->test;
    uint64_t *signpost = vertex->value.word ? signpost_of(self, vertex, self->test.set) : NULL;
    if (!signpost || (*signpost & ~IS_IN_SET)) {
        return CHANGE_NONE;
    }
    *signpost |= news->from;
    return *signpost & IS_IN_SET ? CHANGE_NONE : CHANGE_MADE;
}

static enum search_end put_up_signposts(struct guide *self)
{
    struct attractor attractor = set_test_attractor(&self->test, seed_signpost, fold_signpost);
    enum search_end end = SEARCH_EXHAUSTED;
    for (size_t set = 0; set < self->set_count && end == SEARCH_EXHAUSTED; set++) {
        self->test.set = set;
        end = attractor_run(self->graph, &attractor).end;
    }
    return end;
}

static uint64_t read_signpost(const struct guide *self, state_id name, size_t set)
{
    unsigned owner = (unsigned)(name >> REFERENCE_BITS);
    uint64_t signpost = 0;
    if (owner == search_rank(self->graph->search)) {
        signpost =
            *signpost_of(self, vertex_at(&self->graph->vertices, name & REFERENCE_MASK), set);
    }
    if (self->transport) {
        self->transport->broadcast(self->transport, owner, &signpost, sizeof signpost);
    }
    return signpost;
}

struct place {
    state_id vertex;
    size_t set; /* that the walk is heading for */
};

static struct place step(const struct guide *self, struct place place)
{
    uint64_t signpost = read_signpost(self, place.vertex, place.set);
    for (bool has_wrapped = false; (signpost & IS_IN_SET) && !has_wrapped;) {
        place.set = (place.set + 1) % self->set_count;
        has_wrapped = place.set == 0;
        signpost = read_signpost(self, place.vertex, place.set);
    }
    return (struct place){signpost & ~IS_IN_SET, place.set};
}

struct circuit {
    struct place start;
    size_t length;
};

/* Brent's search for a cycle. */
static struct circuit walk(const struct guide *self, state_id from)
{
    struct circuit circuit = {{from, 0}, 1};
    struct place place = step(self, circuit.start);
    for (size_t most = 1; place.vertex != circuit.start.vertex || place.set != circuit.start.set;
         circuit.length++) {
        if (circuit.length == most) {
            circuit = (struct circuit){place, 0};
            most *= 2;
        }
        place = step(self, place);
    }
    return circuit;
}

/* The place on the circuit whose vertex was found first, among all or among those of set 0. */
static struct place earliest_on(const struct guide *self, struct circuit circuit, bool is_in_set)
{
    struct place best = {NO_STATE, 0};
    struct place place = circuit.start;
    for (size_t i = 0; i < circuit.length; i++, place = step(self, place)) {
        if ((!is_in_set || (read_signpost(self, place.vertex, 0) & IS_IN_SET)) &&
            (!best.vertex || earliness_of(place.vertex) > earliness_of(best.vertex))) {
            best = place;
        }
    }
    return best;
}

static enum search_end copy_lasso(const struct guide *self, struct circuit circuit,
                                  struct lasso *lasso)
{
    state_id *names = calloc(circuit.length, sizeof *names);
    if (most_of_ranks(self, !names) == 0 && names) {
        struct place place = earliest_on(self, circuit, false);
        for (size_t i = 0; i < circuit.length; i++) {
            place = step(self, place);
            names[i] = place.vertex;
        }
        lasso->stem = search_path_to(self->graph->search, place.vertex);
        lasso->loop = search_path_along(self->graph->search, names, circuit.length);
    }
    free(names);
    if (!lasso->stem.length || !lasso->loop.length) {
        lasso_free(lasso);
        return SEARCH_MEMORY_LIMIT;
    }
    return SEARCH_EXHAUSTED;
}

static enum search_end find_lasso(struct guide *self, struct lasso *lasso)
{
    enum search_end end = put_up_signposts(self);
    if (end != SEARCH_EXHAUSTED) {
        return end;
    }
    struct circuit circuit = walk(self, vertex_of(most_of_ranks(self, self->earliness)));
    if (self->set_count == 1) {
        /* Any cycle through one of its accepting vertices will do, so take a short one. */
        self->only = earliest_on(self, circuit, true).vertex;
        end = put_up_signposts(self);
        if (end != SEARCH_EXHAUSTED) {
            return end;
        }
        circuit = walk(self, self->only);
    }
    return copy_lasso(self, circuit, lasso);
}

enum search_end lasso_among_kept(struct graph *graph, const struct acceptance *acceptance,
                                 struct lasso *lasso)
{
    struct guide self = {{acceptance, 0},
                         graph,
                         graph->settings.transport,
                         .set_count = acceptance->set_count ? acceptance->set_count : 1};
    graph_each_vertex(graph, assign_row, &self);
    self.signposts = calloc(self.row_count + 1, self.set_count * sizeof *self.signposts);
    enum search_end end =
        most_of_ranks(&self, !self.signposts) ? SEARCH_MEMORY_LIMIT : find_lasso(&self, lasso);
    free(self.signposts);
    return end;
}
