/* The locations are a graph of the engine. Its attractor, on one thread, spreads the controllable
 * predecessors breadth first; between its runs, all plain predecessors are added at once. */
#include "core/testgen/ranks.h"

#include "parallel/attractor.h"

/* An edge, as it has heard of its target's rungs. */
struct lookout {
    size_t heard;
    struct federation astray; /* where an output leads to no rank */
};

struct station {
    struct lookout *lookouts;
    struct federation by_input, by_output; /* where one leads to a rank */
    GByteArray *zones;                     /* of the rungs */
    bool has_news;                         /* for its predecessors */
};

struct climb {
    const struct automaton *automaton;
    enum control control;
    struct pace *pace;
    struct guards guards;
    struct zone *zone;
    struct ranks *ranks;
    struct station *stations;
    struct federation good, bad, found;
    uint32_t rank, cooperations;
    uint32_t *last_sources; /* by location, plus 1, so that each pair is linked once */
};

/* Before an operation on a zone. */
static bool goes_on(const struct climb *self)
{
    return pace_affords(self->pace, self->guards.space->zone_bytes);
}

static bool leads_somewhere(const struct climb *self, const struct flat_edge *edge)
{
    return !edge->mishap && self->automaton->locations[edge->target]->is_built;
}

static bool is_uncontrolled(const struct climb *self, const struct flat_edge *edge)
{
    return self->control == CONTROL_INPUTS &&
           self->automaton->letters[edge->letter].kind == LETTER_OUTPUT;
}

static bool emit(struct batch *out, uint32_t location)
{
    *batch_slot(out) = (struct successor){0, 1};
    batch_slot(out)->words[0] = location;
    return batch_commit(out, 1);
}

static bool list_locations(void *climb, struct batch *out)
{
    const struct climb *self = climb;
    for (uint32_t i = 0; i < self->automaton->location_count && emit(out, i);) {
        i++;
    }
    return true;
}

static bool list_targets(void *climb, const uint64_t *key, const void *signature G_GNUC_UNUSED,
                         struct batch *out)
{
    const struct climb *self = climb;
    uint32_t source = (uint32_t)*key;
    const struct flat_location *location = self->automaton->locations[source];
    bool has_room = true;
    for (size_t i = 0; has_room && i < location->edge_count; i++) {
        const struct flat_edge *edge = &location->edges[i];
        if (leads_somewhere(self, edge) && self->last_sources[edge->target] != source + 1) {
            self->last_sources[edge->target] = source + 1;
            has_room = emit(out, edge->target);
        }
    }
    return true;
}

static void *share(void *climb)
{
    return climb;
}

static void keep(void *climb G_GNUC_UNUSED)
{
}

/* Gives the present rank to what is new among the zones of `found`. */
static bool add_rungs(struct climb *self, uint32_t number)
{
    struct zone_space *space = self->guards.space;
    struct ladder *ladder = &self->ranks->ladders[number];
    struct station *station = &self->stations[number];
    struct conjunction invariant = self->automaton->locations[number]->invariant;
    size_t count = ladder->count;
    if (self->found.count == 0 || !guards_load(&self->guards, invariant)) {
        return false;
    }
    federation_intersect_zone(space, &self->found, self->guards.zone);
    federation_merge(space, &self->found);
    for (size_t i = 0; i < self->found.count && goes_on(self); i++) {
        const struct zone *zone = federation_zone(space, &self->found, i);
        if (!federation_includes_zone(space, &ladder->all, zone)) {
            federation_add(space, &ladder->all, zone);
            g_byte_array_append(station->zones, (const guint8 *)zone, (guint)space->zone_bytes);
            *POOL_APPEND(self->ranks->pool, ladder->rungs, ladder->count) =
                (struct rung){guards_spell(&self->guards, zone, invariant, self->ranks->pool),
                              self->rank, self->cooperations};
        }
    }
    if (ladder->count > count) {
        federation_merge(space, &ladder->all);
        station->has_news = true;
    }
    return ladder->count > count;
}

/* Takes the new rungs of the targets back over the edges. Gives whether that found any point. */
static bool listen(struct climb *self, uint32_t number)
{
    struct zone_space *space = self->guards.space;
    const struct flat_location *location = self->automaton->locations[number];
    struct station *station = &self->stations[number];
    bool has_heard = false;
    for (size_t i = 0; i < location->edge_count; i++) {
        const struct flat_edge *edge = &location->edges[i];
        struct lookout *lookout = &station->lookouts[i];
        size_t count = leads_somewhere(self, edge) ? self->ranks->ladders[edge->target].count : 0;
        for (; lookout->heard < count && goes_on(self); lookout->heard++) {
            const guint8 *after = self->stations[edge->target].zones->data;
            if (guards_before(&self->guards, location, edge,
                              (const struct zone *)(after + lookout->heard * space->zone_bytes))) {
                federation_subtract_zone(space, &lookout->astray, self->guards.zone);
                federation_add(
                    space, is_uncontrolled(self, edge) ? &station->by_output : &station->by_input,
                    self->guards.zone);
                has_heard = true;
            }
        }
    }
    return has_heard;
}

static bool is_whole(struct climb *self, uint32_t number)
{
    return !guards_load(&self->guards, self->automaton->locations[number]->invariant) ||
           federation_includes_zone(self->guards.space, &self->ranks->ladders[number].all,
                                    self->guards.zone);
}

/* Under a deadline, some output comes. It is a good one if no other is ahead. */
static void add_forced_outputs(struct climb *self, const struct station *station)
{
    struct zone_space *space = self->guards.space;
    federation_copy(space, &self->found, &station->by_output);
    for (size_t i = 0; self->found.count && i < self->bad.count; i++) {
        zone_copy(space, self->zone, federation_zone(space, &self->bad, i));
        zone_down(space, self->zone);
        federation_subtract_zone(space, &self->found, self->zone);
    }
    federation_unite(space, &self->good, &self->found);
}

static void add_controllable(struct climb *self, uint32_t number)
{
    struct zone_space *space = self->guards.space;
    const struct flat_location *location = self->automaton->locations[number];
    const struct federation *ranked = &self->ranks->ladders[number].all;
    struct station *station = &self->stations[number];
    federation_clear(&self->bad);
    for (size_t i = 0; i < location->edge_count; i++) {
        federation_unite(space, &self->bad, &station->lookouts[i].astray);
    }
    federation_merge(space, &self->bad);
    federation_merge(space, &station->by_input);
    federation_copy(space, &self->good, &station->by_input);
    federation_unite(space, &self->good, ranked);
    if (location->invariant.count) {
        add_forced_outputs(self, station);
    }
    federation_subtract(space, &self->bad, ranked);
    federation_timed_predecessors(space, &self->found, &self->good, &self->bad);
    self->rank++;
    add_rungs(self, number);
}

static bool add_cooperative(struct climb *self)
{
    struct zone_space *space = self->guards.space;
    bool has_grown = false;
    self->rank++;
    self->cooperations++;
    for (uint32_t i = 0; i < self->automaton->location_count; i++) {
        struct station *station = &self->stations[i];
        federation_copy(space, &self->found, &station->by_input);
        federation_unite(space, &self->found, &station->by_output);
        federation_down(space, &self->found);
        has_grown |= add_rungs(self, i);
        /* All of them are ranked now. */
        federation_clear(&station->by_input);
        federation_clear(&station->by_output);
    }
    return has_grown;
}

static enum change seed(void *climb, struct vertex *vertex, state_id name G_GNUC_UNUSED)
{
    const struct climb *self = climb;
    return self->stations[vertex->words[0]].has_news ? CHANGE_MADE : CHANGE_NONE;
}

static enum change fold(void *climb G_GNUC_UNUSED, struct vertex *vertex G_GNUC_UNUSED,
                        const struct news *news G_GNUC_UNUSED)
{
    return CHANGE_MADE;
}

/* The work waits until here, to be done once for all the news of a location. */
static size_t take(void *climb, struct vertex *vertex, void *bytes, bool *has_more G_GNUC_UNUSED)
{
    struct climb *self = climb;
    uint32_t number = (uint32_t)vertex->words[0];
    struct station *station = &self->stations[number];
    if (!self->guards.space->fault && goes_on(self) && !is_whole(self, number) &&
        listen(self, number)) {
        add_controllable(self, number);
    }
    bool has_news = *(bool *)bytes = station->has_news;
    station->has_news = false;
    return has_news ? sizeof has_news : 0;
}

static void open_station(struct climb *self, uint32_t number)
{
    const struct flat_location *location = self->automaton->locations[number];
    struct station *station = &self->stations[number];
    station->zones = g_byte_array_new();
    station->lookouts = g_new0(struct lookout, location->edge_count);
    for (size_t i = 0; i < location->edge_count; i++) {
        const struct flat_edge *edge = &location->edges[i];
        if (leads_somewhere(self, edge) && is_uncontrolled(self, edge) && goes_on(self) &&
            guards_load(&self->guards, self->automaton->locations[edge->target]->invariant)) {
            zone_copy(self->guards.space, self->zone, self->guards.zone);
            if (guards_before(&self->guards, location, edge, self->zone)) {
                federation_add(self->guards.space, &station->lookouts[i].astray, self->guards.zone);
            }
        }
    }
    if (location->is_accepting && goes_on(self)) {
        zone_unbounded(self->guards.space, self->zone);
        federation_clear(&self->found);
        federation_add(self->guards.space, &self->found, self->zone);
        add_rungs(self, number);
    }
}

static void close_station(struct station *station, size_t edge_count)
{
    for (size_t i = 0; i < edge_count; i++) {
        federation_release(&station->lookouts[i].astray);
    }
    g_free(station->lookouts);
    federation_release(&station->by_input);
    federation_release(&station->by_output);
    g_byte_array_unref(station->zones);
}

static bool is_cancelled(const void *climb)
{
    return !pace_goes_on(((const struct climb *)climb)->pace);
}

static void solve(struct climb *self, enum simd simd)
{
    struct graph_space space = {{.key_words = 1,
                                 .order = signature_order(simd, 1),
                                 .shared = self,
                                 .open = share,
                                 .close = keep,
                                 .initial = list_locations,
                                 .expand = list_targets},
                                GRAPH_OF_STATES};
    struct search_settings settings = pace_settings(self->pace, false);
    settings.checkpoint = NULL;
    struct graph *graph = graph_new(&space, &settings);
    struct attractor attractor = {self, .seed = seed, .take = take, .max_news_bytes = sizeof(bool),
                                  .fold = fold};
    pace_stop(self->pace, graph_grow(graph, GRAPH_WHOLE)->end);
    for (bool has_grown = true; has_grown && pace_goes_on(self->pace);) {
        pace_stop(self->pace, attractor_run(graph, &attractor).end);
        has_grown = self->control == CONTROL_INPUTS && add_cooperative(self);
        pace_heed(self->pace, self->guards.space->fault);
    }
    graph_free(graph);
}

struct ranks *ranks_new(const struct automaton *automaton, enum control control, enum simd simd,
                        struct pace *pace)
{
    size_t count = automaton->location_count;
    struct pool *pool = pool_new();
    struct ranks *ranks = POOL_NEW(pool, struct ranks, 1);
    *ranks = (struct ranks){POOL_NEW(pool, struct ladder, count), count, pool};
    struct climb self = {automaton,
                         control,
                         pace,
                         guards_open(automaton->clock_count, simd),
                         .ranks = ranks,
                         .stations = g_new0(struct station, count),
                         .last_sources = g_new0(uint32_t, count)};
    self.zone = zone_new(self.guards.space);
    self.guards.space->is_cancelled = is_cancelled;
    self.guards.space->cancel_context = &self;
    for (uint32_t i = 0; i < count; i++) {
        open_station(&self, i);
    }
    solve(&self, simd);
    for (uint32_t i = 0; i < count; i++) {
        close_station(&self.stations[i], automaton->locations[i]->edge_count);
    }
    federation_release(&self.good);
    federation_release(&self.bad);
    federation_release(&self.found);
    free(self.zone);
    guards_close(&self.guards);
    g_free(self.stations);
    g_free(self.last_sources);
    return ranks;
}

void ranks_free(struct ranks *ranks)
{
    for (size_t i = 0; ranks && i < ranks->count; i++) {
        federation_release(&ranks->ladders[i].all);
    }
    if (ranks) {
        pool_free(ranks->pool);
    }
}

static bool holds_at_zero(struct conjunction conjunction)
{
    bool holds = true;
    for (size_t i = 0; i < conjunction.count; i++) {
        holds &= conjunction.tests[i].bound >= DBM_ZERO;
    }
    return holds;
}

const struct rung *ranks_at_start(const struct ranks *ranks, const struct automaton *automaton)
{
    const struct rung *lowest = NULL;
    for (size_t i = 0; i < automaton->initial_count; i++) {
        const struct ladder *ladder = &ranks->ladders[automaton->initial[i]];
        for (size_t k = 0; k < ladder->count; k++) {
            const struct rung *rung = &ladder->rungs[k];
            if (holds_at_zero(rung->where) && (!lowest || rung->rank < lowest->rank)) {
                lowest = rung;
            }
        }
    }
    return lowest;
}
