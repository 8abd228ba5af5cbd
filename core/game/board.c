#include "core/game/board.h"

#include "core/eval/numbers.h"
#include "core/model/grouping.h"

struct arc {
    uint32_t source, target;
    const struct flat_edge *edge;
};

struct maker {
    struct board *board;
    const struct automaton *automaton;
    struct arc *arcs; /* by source */
    size_t arc_count;
    struct grouping arrivals;
    bool *is_useful; /* by location */
    int32_t *maxima; /* by location, then by clock */
    int32_t largest_value;
    struct catalogue diagonals;
    GArray *tests;
    GByteArray *bytes;
};

static int32_t *maxima_at(const struct maker *self, uint32_t location)
{
    return self->maxima + location * self->automaton->clock_count;
}

static void list_arcs(struct maker *self)
{
    const struct automaton *automaton = self->automaton;
    struct pool *pool = self->board->pool;
    self->arcs = POOL_NEW(pool, struct arc, automaton_edge_count(automaton) + 1);
    for (uint32_t source = 0; source < automaton->location_count; source++) {
        const struct flat_location *location = automaton->locations[source];
        for (size_t i = 0; i < location->edge_count; i++) {
            const struct flat_edge *edge = &location->edges[i];
            if (!edge->mishap && automaton->locations[edge->target]->is_built) {
                self->arcs[self->arc_count++] = (struct arc){source, edge->target, edge};
            }
        }
    }
    self->arrivals = grouping_new(pool, &self->arcs->target, sizeof *self->arcs, self->arc_count,
                                  automaton->location_count);
}

/* Carries a fact backwards until `pull` changes no source any more. */
static void propagate(struct maker *self, bool (*pull)(struct maker *self, const struct arc *arc))
{
    size_t count = self->automaton->location_count;
    uint32_t *stack = g_new(uint32_t, count + 1);
    bool *is_settled = g_new0(bool, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        stack[i] = i;
    }
    while (count) {
        uint32_t target = stack[--count];
        is_settled[target] = true;
        for (size_t i = self->arrivals.starts[target]; i < self->arrivals.starts[target + 1]; i++) {
            const struct arc *arc = &self->arcs[self->arrivals.items[i]];
            if (pull(self, arc) && is_settled[arc->source]) {
                is_settled[arc->source] = false;
                stack[count++] = arc->source;
            }
        }
    }
    g_free(stack);
    g_free(is_settled);
}

static bool pull_use(struct maker *self, const struct arc *arc)
{
    bool gains = self->is_useful[arc->target] && !self->is_useful[arc->source];
    self->is_useful[arc->source] |= gains;
    return gains;
}

static bool pull_maxima(struct maker *self, const struct arc *arc)
{
    const int32_t *after = maxima_at(self, arc->target);
    int32_t *before = maxima_at(self, arc->source);
    bool rises = false;
    for (uint32_t clock = 1; clock < self->automaton->clock_count; clock++) {
        struct clock_assignment origin = flat_edge_origin_of(arc->edge, clock);
        int32_t needed = MAX(after[clock] - origin.value, 0);
        if (origin.source && after[clock] != NO_LIMIT && needed > before[origin.source]) {
            before[origin.source] = needed;
            rises = true;
        }
    }
    return rises;
}

static void note_constant(struct board *board, int32_t constant)
{
    board->largest_constant = MAX(board->largest_constant, constant);
    board->common_divisor = (int32_t)common_divisor(board->common_divisor, constant);
}

static void note_tests(struct maker *self, uint32_t location, struct conjunction conjunction)
{
    int32_t *maxima = maxima_at(self, location);
    for (size_t i = 0; i < conjunction.count; i++) {
        struct clock_test test = conjunction.tests[i];
        int32_t constant = (int32_t)MIN(ABS(dbm_constant(test.bound)), DBM_MAX_CONSTANT);
        maxima[test.first] = MAX(maxima[test.first], constant);
        maxima[test.second] = MAX(maxima[test.second], constant);
        note_constant(self->board, constant);
        if (clock_test_is_diagonal(test)) {
            self->board->is_in_diagonal[test.first] = self->board->is_in_diagonal[test.second] =
                true;
            catalogue_add(&self->diagonals, &test, sizeof test);
        }
    }
}

static void note_assignments(struct maker *self, const struct flat_edge *edge)
{
    for (size_t i = 0; i < edge->assignment_count; i++) {
        self->largest_value = MAX(self->largest_value, edge->assignments[i].value);
        note_constant(self->board, edge->assignments[i].value);
    }
}

/* A difference outlasts its clocks' own tests, so those keep one maximum wherever they matter. */
static void level_diagonal_clocks(struct maker *self)
{
    int64_t largest = (int64_t)self->board->largest_constant + self->largest_value;
    for (uint32_t location = 0; location < self->automaton->location_count; location++) {
        int32_t *maxima = maxima_at(self, location);
        maxima[0] = 0;
        for (size_t clock = 1; clock < self->automaton->clock_count; clock++) {
            if (self->board->is_in_diagonal[clock] && maxima[clock] != NO_LIMIT) {
                maxima[clock] = (int32_t)MIN(largest, DBM_MAX_CONSTANT);
            }
        }
    }
}

static void find_maxima(struct maker *self)
{
    const struct automaton *automaton = self->automaton;
    size_t count = automaton->location_count * automaton->clock_count;
    self->maxima = POOL_NEW(self->board->pool, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        self->maxima[i] = NO_LIMIT;
    }
    for (uint32_t i = 0; i < automaton->location_count; i++) {
        note_tests(self, i, automaton->locations[i]->invariant);
    }
    for (const struct arc *arc = self->arcs; arc < self->arcs + self->arc_count; arc++) {
        note_tests(self, arc->source, arc->edge->guard);
        note_assignments(self, arc->edge);
    }
    propagate(self, pull_maxima);
    level_diagonal_clocks(self);
}

static uint32_t keep_condition(struct maker *self)
{
    return catalogue_add(&self->board->conditions, self->tests->data,
                         self->tests->len * sizeof(struct clock_test));
}

static void add_tests(struct maker *self, struct conjunction conjunction)
{
    g_array_append_vals(self->tests, conjunction.tests, conjunction.count);
}

/* Adds the tests that say before the edge what these say after it. */
static void add_tests_before(struct maker *self, const struct flat_edge *edge,
                             struct conjunction after)
{
    for (size_t i = 0; i < after.count; i++) {
        struct clock_test test = flat_edge_test_before(edge, after.tests[i]);
        if (test.first != test.second || test.bound < DBM_ZERO) {
            g_array_append_val(self->tests, test);
        }
    }
}

/* No later guard can see a difference, or which side of a silent guard the run entered on. */
static void add_hints(struct maker *self, const struct flat_edge *edge)
{
    const struct flat_location *target = self->automaton->locations[edge->target];
    const int32_t *maxima = maxima_at(self, edge->target);
    for (uint32_t i = 0; i < self->diagonals.count; i++) {
        const struct clock_test *test = catalogue_item(&self->diagonals, i);
        if (maxima[test->first] != NO_LIMIT && maxima[test->second] != NO_LIMIT &&
            !clock_test_is_diagonal(flat_edge_test_before(edge, *test))) {
            add_tests_before(self, edge, (struct conjunction){test, 1});
        }
    }
    for (size_t i = 0; i < target->edge_count; i++) {
        if (automaton_is_silent(self->automaton, target->edges[i].letter)) {
            add_tests_before(self, edge, target->edges[i].guard);
        }
    }
}

static uint32_t keep_effect(struct maker *self, const struct flat_edge *edge)
{
    const int32_t *maxima = maxima_at(self, edge->target);
    g_byte_array_set_size(self->bytes, 0);
    g_byte_array_append(self->bytes, (const guint8 *)maxima,
                        self->automaton->clock_count * sizeof *maxima);
    for (size_t i = 0; i < edge->assignment_count; i++) {
        if (maxima[edge->assignments[i].clock] != NO_LIMIT) {
            g_byte_array_append(self->bytes, (const guint8 *)&edge->assignments[i],
                                sizeof *edge->assignments);
        }
    }
    return catalogue_add(&self->board->effects, self->bytes->data, self->bytes->len);
}

struct effect board_effect(const struct board *board, uint32_t effect)
{
    size_t clock_count = board->automaton->clock_count;
    const int32_t *maxima = catalogue_item(&board->effects, effect);
    size_t bytes = catalogue_size(&board->effects, effect) - clock_count * sizeof *maxima;
    return (struct effect){maxima, (const struct clock_assignment *)(maxima + clock_count),
                           bytes / sizeof(struct clock_assignment)};
}

static struct board_edge prepare_edge(struct maker *self, struct conjunction source_invariant,
                                      const struct flat_edge *edge)
{
    struct board_edge prepared = {edge->letter, edge->target, .effect = keep_effect(self, edge),
                                  .mark = edge->mark};
    self->board->has_marks |= edge->mark != NO_MARK;
    g_array_set_size(self->tests, 0);
    add_tests(self, source_invariant);
    add_tests(self, edge->guard);
    add_tests_before(self, edge, self->automaton->locations[edge->target]->invariant);
    prepared.guard = keep_condition(self);
    add_hints(self, edge);
    prepared.hints = keep_condition(self);
    return prepared;
}

static int silent_first(const void *left, const void *right, void *automaton)
{
    uint32_t a = ((const struct board_edge *)left)->letter;
    uint32_t b = ((const struct board_edge *)right)->letter;
    int order = automaton_is_silent(automaton, b) - automaton_is_silent(automaton, a);
    return order ? order : (a > b) - (a < b);
}

static void prepare_locations(struct maker *self)
{
    struct board *board = self->board;
    const struct automaton *automaton = self->automaton;
    struct board_edge *end = POOL_NEW(board->pool, struct board_edge, self->arc_count + 1);
    const struct arc *arc = self->arcs;
    board->locations = POOL_NEW(board->pool, struct board_location, automaton->location_count);
    for (uint32_t i = 0; i < automaton->location_count; i++) {
        const struct flat_location *location = automaton->locations[i];
        struct board_edge *first = end;
        size_t silent_count = 0;
        for (; arc < self->arcs + self->arc_count && arc->source == i; arc++) {
            if (self->is_useful[arc->target]) {
                *end++ = prepare_edge(self, location->invariant, arc->edge);
                silent_count += automaton_is_silent(automaton, arc->edge->letter);
            }
        }
        g_qsort_with_data(first, (gint)(end - first), sizeof *first, silent_first,
                          (void *)automaton);
        g_array_set_size(self->tests, 0);
        add_tests(self, location->invariant);
        board->locations[i] = (struct board_location){first, first + silent_count, end,
                                                      keep_condition(self), location->is_accepting};
        board->has_silent_edges |= silent_count > 0;
        board->edge_count += (size_t)(end - first);
    }
}

static void prepare_starts(struct maker *self)
{
    struct board *board = self->board;
    for (size_t i = 0; i < self->automaton->initial_count; i++) {
        struct flat_edge start = {.target = self->automaton->initial[i], .letter = NO_LETTER};
        if (self->is_useful[start.target]) {
            *POOL_APPEND(board->pool, board->starts, board->start_count) =
                prepare_edge(self, (struct conjunction){0}, &start);
        }
    }
}

struct board *board_new(const struct automaton *automaton, bool is_for_language)
{
    struct pool *pool = pool_new();
    struct board *board = POOL_NEW(pool, struct board, 1);
    *board = (struct board){automaton, pool,
                            .is_in_diagonal = POOL_NEW(pool, bool, automaton->clock_count)};
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct clock_test));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct maker maker = {board, automaton, .tests = tests, .bytes = bytes,
                          .is_useful = POOL_NEW(pool, bool, automaton->location_count)};
    for (size_t i = 0; i < automaton->location_count; i++) {
        maker.is_useful[i] = !is_for_language || automaton->locations[i]->is_accepting;
    }
    list_arcs(&maker);
    propagate(&maker, pull_use);
    find_maxima(&maker);
    prepare_locations(&maker);
    prepare_starts(&maker);
    catalogue_release(&maker.diagonals);
    return board;
}

void board_free(struct board *board)
{
    catalogue_release(&board->conditions);
    catalogue_release(&board->effects);
    pool_free(board->pool);
}
