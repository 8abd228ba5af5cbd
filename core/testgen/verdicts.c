/* Completes an aimed automaton with Fail and Inconc, and keeps what a run of the test can reach. */
#include "core/testgen/aim.h"

#include "core/game/export.h"
#include "core/write/write.h"

enum sink { SINK_FAIL, SINK_INCONC, SINKS };

struct completion {
    const struct aimed *aimed;
    struct automaton *test;
    struct guards guards;
    struct federation pieces;
    /* By the aimed automaton's locations and then by sink: the test's location, plus 1. */
    uint32_t *numbers;
    GArray *origins; /* uint32_t, the other way round */
};

static uint32_t location_for(struct completion *self, uint32_t origin)
{
    if (!self->numbers[origin]) {
        self->numbers[origin] = 1 + automaton_add_location(self->test);
        g_array_append_val(self->origins, origin);
    }
    return self->numbers[origin] - 1;
}

static uint32_t origin_of_sink(const struct completion *self, enum sink sink)
{
    return (uint32_t)self->aimed->automaton->location_count + sink;
}

static void add_edge(struct completion *self, struct flat_location *source, struct flat_edge edge,
                     uint32_t origin)
{
    edge.target = location_for(self, origin);
    *POOL_APPEND(self->test->pool, source->edges, source->edge_count) = edge;
}

static void add_edge_on_pieces(struct completion *self, struct flat_location *source,
                               struct flat_edge edge, uint32_t origin)
{
    for (size_t i = 0; i < self->pieces.count; i++) {
        edge.guard =
            guards_spell(&self->guards, federation_zone(self->guards.space, &self->pieces, i),
                         source->invariant, self->test->pool);
        add_edge(self, source, edge, origin);
    }
}

/* An input is sent only where Pass stays within reach. An output is never restricted. */
static void add_restricted(struct completion *self, struct flat_location *source,
                           const struct flat_edge *edge)
{
    const struct federation *hopeful = &self->aimed->ranks->ladders[edge->target].all;
    if (self->test->letters[edge->letter].kind != LETTER_INPUT) {
        struct flat_edge lost = {.letter = edge->letter, .guard = edge->guard};
        add_edge(self, source, hopeful->count ? *edge : lost,
                 hopeful->count ? edge->target : origin_of_sink(self, SINK_INCONC));
        return;
    }
    federation_clear(&self->pieces);
    for (size_t i = 0; i < hopeful->count; i++) {
        if (guards_before(&self->guards, source, edge,
                          federation_zone(self->guards.space, hopeful, i))) {
            federation_add(self->guards.space, &self->pieces, self->guards.zone);
        }
    }
    guards_tidy(&self->guards, &self->pieces);
    add_edge_on_pieces(self, source, *edge, edge->target);
}

static int by_letter(const void *left, const void *right)
{
    uint32_t a = ((const struct flat_edge *)left)->letter;
    uint32_t b = ((const struct flat_edge *)right)->letter;
    return (a > b) - (a < b);
}

/* An output without any edge fails too. Spelling that out would take an edge for each pair of a
 * location and an output. */
static void fail_untimely_outputs(struct completion *self, struct flat_location *location,
                                  const struct flat_location *original)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof *original->edges);
    g_array_sort(g_array_append_vals(edges, original->edges, (guint)original->edge_count),
                 by_letter);
    for (size_t next = 0; next < edges->len;) {
        struct flat_location part = {.invariant = original->invariant,
                                     .edges = &g_array_index(edges, struct flat_edge, next)};
        uint32_t letter = part.edges->letter;
        for (; next < edges->len && part.edges[part.edge_count].letter == letter; next++) {
            part.edge_count++;
        }
        if (self->test->letters[letter].kind == LETTER_OUTPUT) {
            guards_find_rest(&self->guards, &part, letter, &self->pieces);
            add_edge_on_pieces(self, location, (struct flat_edge){.letter = letter},
                               origin_of_sink(self, SINK_FAIL));
        }
    }
}

static void complete(struct completion *self, struct flat_location *location, uint32_t origin)
{
    const struct flat_location *original = self->aimed->automaton->locations[origin];
    const struct federation *hopeful = &self->aimed->ranks->ladders[origin].all;
    location->invariant = original->invariant;
    for (size_t i = 0; i < original->edge_count; i++) {
        if (self->aimed->goes_on) {
            add_edge(self, location, original->edges[i], original->edges[i].target);
        } else {
            add_restricted(self, location, &original->edges[i]);
        }
    }
    fail_untimely_outputs(self, location, original);
    if (hopeful->count) {
        guards_find_rest(&self->guards, original, NO_LETTER, &self->pieces);
        federation_subtract(self->guards.space, &self->pieces, hopeful);
        guards_tidy(&self->guards, &self->pieces);
        add_edge_on_pieces(self, location,
                           (struct flat_edge){.letter = (uint32_t)self->test->letter_count - 1},
                           origin_of_sink(self, SINK_INCONC));
    }
}

static bool is_final(const struct completion *self, uint32_t origin)
{
    return origin >= origin_of_sink(self, 0) ||
           (!self->aimed->goes_on && self->aimed->automaton->locations[origin]->is_accepting);
}

/* In real time a verdict may hold of only some datings, which later outputs must not rule out. */
static void allow_all_outputs(struct completion *self, struct flat_location *location,
                              uint32_t origin)
{
    for (uint32_t letter = 0; letter < self->test->letter_count; letter++) {
        if (self->test->letters[letter].kind == LETTER_OUTPUT) {
            add_edge(self, location, (struct flat_edge){.letter = letter}, origin);
        }
    }
}

static void label(const struct completion *self, struct location *location, uint32_t origin)
{
    static const char *labels[] = {
        [SINK_FAIL] = FAIL_LABEL, [SINK_INCONC] = INCONC_LABEL, [SINKS] = PASS_LABEL};
    const struct aimed *aimed = self->aimed;
    size_t verdict = origin >= origin_of_sink(self, 0) ? origin - origin_of_sink(self, 0)
                     : aimed->automaton->locations[origin]->is_accepting ? SINKS
                                                                         : SINK_INCONC;
    location->labels = &labels[verdict];
    location->label_count =
        is_final(self, origin) || verdict == SINKS || !aimed->ranks->ladders[origin].count;
    if (is_final(self, origin)) {
        location->name = labels[verdict];
    } else if (aimed->automaton->locations[origin]->name) {
        location->name = aimed->automaton->locations[origin]->name;
    }
}

static void build(struct completion *self)
{
    struct automaton *test = self->test;
    *POOL_APPEND(test->pool, test->initial, test->initial_count) = location_for(self, 0);
    for (uint32_t i = 0; i < test->location_count; i++) {
        uint32_t origin = g_array_index(self->origins, uint32_t, i);
        /* So that none is added for want of one. The labels are replaced. */
        test->locations[i]->is_accepting = true;
        if (!is_final(self, origin)) {
            complete(self, test->locations[i], origin);
        } else if (!self->aimed->goes_on && origin != origin_of_sink(self, SINK_FAIL)) {
            allow_all_outputs(self, test->locations[i], origin);
        }
    }
}

char *aimed_text(const struct aimed *aimed, enum simd simd, struct diag *diag)
{
    const struct automaton *automaton = aimed->automaton;
    struct automaton *test = automaton_new();
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct completion self = {aimed, test, guards_open(automaton->clock_count, simd),
                              .numbers =
                                  POOL_NEW(test->pool, uint32_t, automaton->location_count + SINKS),
                              .origins = origins};
    test->clocks = automaton->clocks;
    test->clock_count = automaton->clock_count;
    test->letters = automaton->letters;
    test->letter_count = automaton->letter_count;
    build(&self);
    struct network *network = automaton_to_network(test, false, NULL);
    network->processes->name = "Test";
    for (uint32_t i = 0; i < origins->len; i++) {
        label(&self, &network->processes->locations[i], g_array_index(origins, uint32_t, i));
    }
    struct written_model written = {0};
    write_model(network, NULL, 0, FORMAT_TCHECKER, &written, diag);
    network_free(network);
    federation_release(&self.pieces);
    guards_close(&self.guards);
    automaton_free(test);
    return written.model;
}
