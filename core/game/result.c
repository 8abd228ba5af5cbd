/* A strategy's table as an automaton. */
#include "core/game/strategy.h"

void strategy_box_tests(const struct strategy *strategy, const struct units *box, GArray *tests)
{
    for (uint32_t clock = 1; clock <= strategy->clock_count; clock++) {
        struct units units = box[clock - 1];
        /* "y == 0" reads better than "y <= 0". */
        if (units.from > 0 || units.to == DBM_ZERO) {
            g_array_append_vals(tests, &(struct clock_test){0, clock, dbm_negate(units.from)}, 1);
        }
        if (units.to != ALL_UNITS) {
            g_array_append_vals(tests, &(struct clock_test){clock, 0, units.to}, 1);
        }
    }
}

/* Edges with equal boxes and resets share their guards and assignments. */
struct converter {
    const struct strategy *strategy;
    struct pool *pool;
    GArray *tests;
    struct catalogue shapes;
    GArray *models; /* struct flat_edge, by shape */
};

static struct flat_edge model_edge(struct converter *self, const struct row *row)
{
    struct clock_assignment *resets =
        POOL_NEW(self->pool, struct clock_assignment, __builtin_popcount(row->resets));
    struct flat_edge edge = {.assignments = resets};
    for (clock_set rest = row->resets; rest; rest &= rest - 1) {
        resets[edge.assignment_count++].clock = 1 + (uint32_t)__builtin_ctz(rest);
    }
    g_array_set_size(self->tests, 0);
    strategy_box_tests(self->strategy, row->box, self->tests);
    edge.guard = conjunction_keep(self->pool, self->tests);
    return edge;
}

static struct flat_edge edge_of(struct converter *self, const struct row *row)
{
    uint32_t shape =
        catalogue_add(&self->shapes, &row->resets,
                      strategy_row_bytes(self->strategy) - offsetof(struct row, resets));
    if (shape == self->models->len) {
        struct flat_edge model = model_edge(self, row);
        g_array_append_val(self->models, model);
    }
    struct flat_edge edge = g_array_index(self->models, struct flat_edge, shape);
    edge.letter = row->letter;
    edge.target = row->target;
    if (row->feats) {
        const struct catalogue *lists = &self->strategy->feat_lists;
        size_t bytes = catalogue_size(lists, row->feats - 1);
        edge.feats = pool_copy(self->pool, catalogue_item(lists, row->feats - 1), bytes);
        edge.feat_count = (uint32_t)(bytes / sizeof *edge.feats);
    }
    return edge;
}

static void read_nature(struct converter *self, uint32_t number, struct flat_location *location)
{
    const struct strategy *strategy = self->strategy;
    const struct nature *nature = strategy_nature(strategy, number);
    const int32_t *next = nature->ceilings;
    const int32_t *end = (const int32_t *)nature + strategy_nature_size(strategy, number) / 4;
    location->is_accepting = nature->is_accepting;
    g_array_set_size(self->tests, 0);
    for (uint32_t clock = 1; clock <= strategy->clock_count; clock++, next++) {
        if (*next != ALL_UNITS) {
            g_array_append_vals(self->tests, &(struct clock_test){clock, 0, *next}, 1);
        }
    }
    location->invariant = conjunction_keep(self->pool, self->tests);
    struct acceptance *acceptances = NULL;
    while (next < end) {
        uint32_t mark = (uint32_t)*next++;
        bool is_sure = *next++;
        g_array_set_size(self->tests, 0);
        for (int32_t count = *next++; count > 0; count--, next += 3) {
            struct clock_test test = {(uint32_t)next[0], (uint32_t)next[1], next[2]};
            g_array_append_val(self->tests, test);
        }
        *POOL_APPEND(self->pool, acceptances, location->acceptance_count) =
            (struct acceptance){conjunction_keep(self->pool, self->tests), is_sure, mark};
    }
    location->acceptances = acceptances;
}

static void name_things(struct automaton *automaton, const struct game *game)
{
    const struct automaton *model = game->board->automaton;
    struct pool *pool = automaton->pool;
    for (uint32_t i = 0; i < game->clock_count; i++) {
        *POOL_APPEND(pool, automaton->clocks, automaton->clock_count) =
            game->skeleton && game->skeleton->clocks ? pool_strdup(pool, game->skeleton->clocks[i])
            : game->clock_count == 1                 ? "y"
                                                     : pool_printf(pool, "y%u", i + 1);
    }
    for (size_t i = 0; i < model->letter_count; i++) {
        *POOL_APPEND(pool, automaton->letters, automaton->letter_count) =
            (struct letter){pool_strdup(pool, model->letters[i].name), model->letters[i].kind};
    }
}

struct automaton *strategy_automaton(const struct strategy *strategy, const struct game *game)
{
    struct automaton *automaton = automaton_new();
    struct pool *pool = automaton->pool;
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct clock_test));
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(struct flat_edge));
    struct converter converter = {strategy, pool, tests, .models = models};
    struct flat_edge *edges = POOL_NEW(pool, struct flat_edge, strategy->rows->len);
    int32_t *maxima = POOL_NEW(pool, int32_t, game->clock_count + 1);
    name_things(automaton, game);
    for (size_t clock = 1; clock <= game->clock_count; clock++) {
        maxima[clock] = game->max_constant;
    }
    for (size_t i = 0; i < strategy->rows->len; i++) {
        edges[i] = edge_of(&converter, strategy_row(strategy, i));
    }
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        uint32_t number = automaton_add_location(automaton);
        uint32_t first = strategy_first_row(strategy, i);
        *automaton->locations[number] =
            (struct flat_location){.is_built = true,
                                   .edges = edges + first,
                                   .edge_count = strategy_first_row(strategy, i + 1) - first,
                                   .maxima = maxima};
        read_nature(&converter, i, automaton->locations[number]);
    }
    *POOL_APPEND(pool, automaton->initial, automaton->initial_count) = 0;
    catalogue_release(&converter.shapes);
    return automaton;
}
