#include "tests/game/specimen.h"

#include <string.h>

static int below(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count);
}

static struct specimen_test draw_test(GRand *random, const struct specimen *self)
{
    return (struct specimen_test){1 + below(random, self->clock_count), 0,
                                  below(random, self->max_constant + 1), below(random, SIGNS)};
}

static void draw_locations(GRand *random, struct specimen *self, enum family family)
{
    for (int i = 0; i < self->location_count; i++) {
        self->locations[i].is_initial =
            i == 0 || (family != FAMILY_DETERMINISTIC && below(random, 8) == 0);
        self->locations[i].is_accepting = i == self->location_count - 1 || below(random, 4) == 0;
        self->locations[i].is_urgent = family == FAMILY_ANY && below(random, 12) == 0;
        if (below(random, 4) == 0) {
            self->locations[i].invariant = draw_test(random, self);
            self->locations[i].invariant.sign = below(random, 2) ? SIGN_AT_MOST : SIGN_LESS;
        }
    }
}

/* Edges of one source and letter take opposite sides of one test. */
static bool is_made_deterministic(const struct specimen *self, struct specimen_edge *edge)
{
    int namesakes = 0;
    for (const struct specimen_edge *other = self->edges; other < edge; other++) {
        if (other->source == edge->source && other->letter == edge->letter) {
            edge->guard[0] = other->guard[0];
            edge->guard[0].sign = other->guard[0].sign == SIGN_LESS ? SIGN_AT_LEAST : SIGN_GREATER;
            namesakes++;
        }
    }
    if (namesakes == 0) {
        edge->guard[0] = (struct specimen_test){1, 0, edge->guard[0].constant, edge->target % 2};
    }
    return namesakes < 2;
}

static bool draw_edge(GRand *random, const struct specimen *self, enum family family,
                      struct specimen_edge *edge)
{
    *edge = (struct specimen_edge){below(random, self->location_count),
                                   below(random, self->location_count),
                                   below(random, SPECIMEN_LETTERS), .resets = 0};
    for (int clock = 0; clock < self->clock_count; clock++) {
        edge->resets |= (unsigned)(below(random, 3) == 0) << clock;
    }
    for (int i = below(random, 3); i-- > 0;) {
        edge->guard[i] = draw_test(random, self);
    }
    if (family == FAMILY_ANY && below(random, 5) == 0) {
        edge->letter = SPECIMEN_SILENT;
    }
    if (family == FAMILY_ANY && self->clock_count == 2 && edge->guard[0].clock &&
        below(random, 5) == 0) {
        edge->guard[0].minus = 3 - edge->guard[0].clock;
    }
    if (family == FAMILY_EVENT_RECORDING) {
        edge->resets = 1U << edge->letter;
    } else if (family == FAMILY_INTEGER_RESET && edge->resets) {
        edge->guard[0] = draw_test(random, self);
        edge->guard[0].sign = SIGN_EQUAL;
    } else if (family == FAMILY_NON_ZENO) {
        edge->guard[1] = (struct specimen_test){2, 0, 1, SIGN_AT_LEAST};
        edge->resets |= 2;
    }
    return family != FAMILY_DETERMINISTIC || is_made_deterministic(self, edge);
}

struct specimen specimen_draw(GRand *random, enum family family)
{
    struct specimen self = {.location_count = 2 + below(random, SPECIMEN_LOCATIONS - 1)};
    bool needs_two = family == FAMILY_EVENT_RECORDING || family == FAMILY_NON_ZENO;
    self.clock_count = needs_two ? 2 : 1 + below(random, SPECIMEN_CLOCKS);
    self.max_constant = 1 + below(random, family == FAMILY_NON_ZENO ? 2 : 3);
    draw_locations(random, &self, family);
    for (int i = 4 + below(random, SPECIMEN_EDGES - 3); i > 0; i--) {
        self.edge_count += draw_edge(random, &self, family, &self.edges[self.edge_count]);
    }
    return self;
}

static void append_test(GString *out, struct specimen_test test)
{
    static const char *const signs[] = {"<", "<=", "==", ">=", ">"};
    if (!test.clock) {
        g_string_append(out, "0<1");
        return;
    }
    g_string_append_printf(out, "x%d", test.clock);
    if (test.minus) {
        g_string_append_printf(out, "-x%d", test.minus);
    }
    g_string_append_printf(out, "%s%d", signs[test.sign], test.constant);
}

char *specimen_text(const struct specimen *specimen)
{
    static const char *const events[] = {"a", "b", "tau"};
    GString *out = g_string_new("system:s\nevent:a\nevent:b\nevent:tau\nprocess:P\n");
    for (int i = 1; i <= specimen->clock_count; i++) {
        g_string_append_printf(out, "clock:1:x%d\n", i);
    }
    for (int i = 0; i < specimen->location_count; i++) {
        g_string_append_printf(out, "location:P:l%d{%s%s%sinvariant:", i,
                               specimen->locations[i].is_initial ? "initial: : " : "",
                               specimen->locations[i].is_urgent ? "urgent: : " : "",
                               specimen->locations[i].is_accepting ? "labels:accepting : " : "");
        append_test(out, specimen->locations[i].invariant);
        g_string_append(out, "}\n");
    }
    for (int i = 0; i < specimen->edge_count; i++) {
        const struct specimen_edge *edge = &specimen->edges[i];
        g_string_append_printf(out, "edge:P:l%d:l%d:%s{provided:", edge->source, edge->target,
                               events[edge->letter]);
        append_test(out, edge->guard[0]);
        append_test(g_string_append(out, "&&"), edge->guard[1]);
        g_string_append_printf(out, " : do:nop%s%s}\n", edge->resets & 1 ? ";x1=0" : "",
                               edge->resets & 2 ? ";x2=0" : "");
    }
    return g_string_free(out, FALSE);
}

/* A state stands for its region, on a grid of ticks. A tick has GRAINS grains, and the fractions
 * that clocks have of it are 0, 2, 4 and so on, in their order. Value 0 is the fraction of the
 * date.
 */
enum { VALUES = SPECIMEN_CLOCKS + 1, GRAINS = 2 * VALUES + 2, UNIT = GRAINS * TICKS };

struct state {
    uint8_t location;
    uint8_t values[VALUES];
};

static bool holds(struct specimen_test test, struct state state)
{
    int excess = state.values[test.clock] - (test.minus ? state.values[test.minus] : 0) -
                 test.constant * UNIT;
    const bool truths[] = {excess<0, excess <= 0, excess == 0, excess >= 0, excess> 0};
    return !test.clock || truths[test.sign];
}

/* No test can tell how wide a gap is, between clocks or above 0, once it passes every constant. */
static void close_gaps(const struct specimen *self, int *values)
{
    int wide = self->max_constant * UNIT + GRAINS;
    int low = values[1] < values[2] ? 1 : 2;
    for (; values[low] > wide; values[2] -= GRAINS) {
        values[1] -= GRAINS;
    }
    while (values[3 - low] - values[low] > wide) {
        values[3 - low] -= GRAINS;
    }
}

static struct state normal_form(const struct specimen *self, int location, int *values)
{
    struct state state = {.location = (uint8_t)location};
    unsigned fractions = 1;
    values[0] %= GRAINS;
    values[2] = self->clock_count == 2 ? values[2] : values[1];
    close_gaps(self, values);
    for (int i = 0; i < VALUES; i++) {
        fractions |= 1U << values[i] % GRAINS;
    }
    for (int i = 0; i < VALUES; i++) {
        int fraction = values[i] % GRAINS;
        state.values[i] = (uint8_t)(values[i] - fraction +
                                    2 * __builtin_popcount(fractions & ((1U << fraction) - 1)));
    }
    return state;
}

static struct state next_region(const struct specimen *self, struct state state)
{
    int largest = 0;
    bool is_on_grid = false;
    for (int i = 0; i < VALUES; i++) {
        largest = MAX(largest, state.values[i] % GRAINS);
        is_on_grid |= state.values[i] % GRAINS == 0;
    }
    int values[VALUES];
    for (int i = 0; i < VALUES; i++) {
        values[i] = state.values[i] + (is_on_grid ? 1 : GRAINS - largest);
    }
    return normal_form(self, state.location, values);
}

/* A set, and those of its states that have not been looked at. */
struct closure {
    runs *set;
    GArray *fresh;
};

static struct closure closure_new(void)
{
    return (struct closure){g_hash_table_new(NULL, NULL),
                            g_array_new(FALSE, FALSE, sizeof(struct state))};
}

static void add(const struct specimen *self, struct closure *to, struct state state)
{
    uint32_t word = 0;
    memcpy(&word, &state, sizeof state);
    if (holds(self->locations[state.location].invariant, state) &&
        g_hash_table_add(to->set, GUINT_TO_POINTER(word))) {
        g_array_append_val(to->fresh, state);
    }
}

static GArray *states_of(runs *set)
{
    GArray *states = g_array_new(FALSE, FALSE, sizeof(struct state));
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (void *key = NULL; g_hash_table_iter_next(&each, &key, NULL);) {
        g_array_append_vals(states, &(uint32_t){GPOINTER_TO_UINT(key)}, 1);
    }
    return states;
}

static void add_targets(const struct specimen *self, struct closure *to, struct state state,
                        int letter)
{
    for (const struct specimen_edge *edge = self->edges; edge < self->edges + self->edge_count;
         edge++) {
        if (edge->source == state.location && edge->letter == letter &&
            holds(edge->guard[0], state) && holds(edge->guard[1], state)) {
            int values[] = {state.values[0], edge->resets & 1 ? 0 : state.values[1],
                            edge->resets & 2 ? 0 : state.values[2]};
            add(self, to, normal_form(self, edge->target, values));
        }
    }
}

/* Under silent edges and, with `at_tick`, under delays; a state in which they reach the next tick
 * goes there. */
static runs *close_set(const struct specimen *self, struct closure *closure,
                       struct closure *at_tick)
{
    for (size_t i = 0; i < closure->fresh->len; i++) {
        struct state state = g_array_index(closure->fresh, struct state, i);
        add_targets(self, closure, state, SPECIMEN_SILENT);
        if (at_tick && !self->locations[state.location].is_urgent) {
            struct state later = next_region(self, state);
            add(self, later.values[0] == 0 ? at_tick : closure, later);
        }
    }
    g_array_unref(closure->fresh);
    return closure->set;
}

static struct closure closure_of(const struct specimen *self, runs *set)
{
    struct closure closure = closure_new();
    g_autoptr(GArray) states = states_of(set);
    for (size_t i = 0; i < states->len; i++) {
        add(self, &closure, g_array_index(states, struct state, i));
    }
    return closure;
}

runs *runs_start(const struct specimen *specimen)
{
    struct closure start = closure_new();
    for (int i = 0; i < specimen->location_count; i++) {
        if (specimen->locations[i].is_initial) {
            add(specimen, &start, (struct state){.location = (uint8_t)i});
        }
    }
    return close_set(specimen, &start, NULL);
}

runs *runs_after_delay(const struct specimen *specimen, runs *before, int ticks)
{
    struct closure now = closure_of(specimen, before);
    for (int i = 0; i < ticks; i++) {
        struct closure next = closure_new();
        g_hash_table_unref(close_set(specimen, &now, &next));
        now = next;
    }
    return close_set(specimen, &now, NULL);
}

runs *runs_after_letter(const struct specimen *specimen, runs *before, int letter)
{
    struct closure after = closure_new();
    g_autoptr(GArray) states = states_of(before);
    for (size_t i = 0; i < states->len; i++) {
        add_targets(specimen, &after, g_array_index(states, struct state, i), letter);
    }
    return close_set(specimen, &after, NULL);
}

bool runs_accept(const struct specimen *specimen, runs *set)
{
    struct closure future = closure_of(specimen, set);
    g_autoptr(GHashTable) all = close_set(specimen, &future, &future);
    g_autoptr(GArray) states = states_of(all);
    bool accepts = false;
    for (size_t i = 0; i < states->len; i++) {
        accepts |=
            specimen->locations[g_array_index(states, struct state, i).location].is_accepting;
    }
    return accepts;
}
