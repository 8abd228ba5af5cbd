/* The purposes "this edge is taken" share one determinization, in which the edges are marked. */
#include "core/game/catalogue.h"
#include "core/testgen/generator.h"
#include "core/testgen/survey.h"

#include <string.h>

/* An edge of the network. */
struct goal {
    struct party party;
    const char *name, *description;
    GArray *marks;   /* uint32_t: the actions that it takes part in */
    uint32_t depth;  /* the first location with one; they are numbered breadth first */
    uint32_t letter; /* of that one */
    bool is_settled;
};

struct coverage {
    const struct generator *generator;
    struct goal *goals;
    size_t goal_count, mark_count;
    bool *is_taken, *is_goal, *is_met; /* by mark */
    struct determinized determinized;
};

static void note_action(struct goal *goal, const struct flat_edge *edge, uint32_t source)
{
    if (goal->marks->len == 0) {
        goal->depth = source;
        goal->letter = edge->letter;
    }
    g_array_append_val(goal->marks, edge->mark);
}

static void mark_edges(struct coverage *self, const size_t *first_goals)
{
    struct automaton *specification = self->generator->specification;
    struct catalogue actions = {0};
    for (uint32_t i = 0; i < specification->location_count; i++) {
        struct flat_location *location = specification->locations[i];
        location->is_accepting = false;
        for (size_t n = 0; n < location->edge_count; n++) {
            struct flat_edge *edge = &location->edges[n];
            struct action action = edge->origin;
            uint32_t known = actions.count;
            edge->mark = 1 + catalogue_add(&actions, action.parties,
                                           action.party_count * sizeof *action.parties);
            for (size_t k = 0; actions.count > known && k < action.party_count; k++) {
                note_action(
                    &self->goals[first_goals[action.parties[k].process] + action.parties[k].edge],
                    edge, i);
            }
        }
    }
    self->mark_count = actions.count + 1;
    catalogue_release(&actions);
}

/* Edges mostly come in the order of their text, so lines are counted on from the last. */
struct line_counter {
    const struct source *source;
    struct anchor reached;
};

static uint32_t line_of(struct line_counter *counter, struct span where)
{
    struct source rest = {
        .text = where.source->text, .anchors = &counter->reached, .anchor_count = 1};
    if (where.source == counter->source && !where.source->anchor_count) {
        where.source = &rest;
    } else {
        counter->source = where.source;
    }
    counter->reached = span_position(where);
    return counter->reached.line;
}

static void describe_goal(const struct generator *generator, struct goal *goal,
                          struct line_counter *lines)
{
    const struct network *network = generator->settings->network;
    const struct process *process = &network->processes[goal->party.process];
    const struct edge *edge = &process->edges[goal->party.edge];
    const char *letter = goal->marks->len ? generator->specification->letters[goal->letter].name
                         : edge->event != NO_EVENT ? network->events[edge->event]
                                                   : NULL;
    g_autoptr(GString) text = g_string_new("edge ");
    network_describe_edge(network, goal->party.process, goal->party.edge, text);
    if (letter) {
        g_string_append_printf(text, " on %s", letter);
    }
    if (edge->where.source) {
        g_string_append_printf(text, ", line %u", line_of(lines, edge->where));
    }
    goal->description = pool_strdup(generator->suite->pool, text->str);
    goal->name = pool_printf(
        generator->suite->pool, "%s%s%s-%s-%s", network->process_count > 1 ? process->name : "",
        network->process_count > 1 ? "-" : "", process->locations[edge->source].name,
        letter ? letter : "", process->locations[edge->target].name);
}

static void list_goals(struct coverage *self, struct pool *pool)
{
    const struct network *network = self->generator->settings->network;
    size_t *first_goals = POOL_NEW(pool, size_t, network->process_count);
    for (uint32_t p = 0; p < network->process_count; p++) {
        first_goals[p] = self->goal_count;
        for (uint32_t i = 0; i < network->processes[p].edge_count; i++) {
            *POOL_APPEND(pool, self->goals, self->goal_count) =
                (struct goal){{p, i}, .marks = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        }
    }
    mark_edges(self, first_goals);
    struct line_counter lines = {0};
    for (size_t i = 0; i < self->goal_count; i++) {
        describe_goal(self->generator, &self->goals[i], &lines);
    }
    self->is_taken = POOL_NEW(pool, bool, self->mark_count);
    self->is_goal = POOL_NEW(pool, bool, self->mark_count);
    self->is_met = POOL_NEW(pool, bool, self->mark_count);
}

static bool has_any(const struct goal *goal, const bool *by_mark)
{
    bool has = false;
    for (size_t i = 0; i < goal->marks->len; i++) {
        has |= by_mark[g_array_index(goal->marks, uint32_t, i)];
    }
    return has;
}

static const bool *marks_of(const struct coverage *self, const struct goal *goal)
{
    memset(self->is_goal, 0, self->mark_count * sizeof *self->is_goal);
    for (size_t i = 0; i < goal->marks->len; i++) {
        self->is_goal[g_array_index(goal->marks, uint32_t, i)] = true;
    }
    return self->is_goal;
}

static void settle_on_the_way(const struct coverage *self, const struct aimed *aimed)
{
    struct suite *suite = self->generator->suite;
    memset(self->is_met, 0, self->mark_count * sizeof *self->is_met);
    aimed_finds_way(aimed, NULL, self->is_met);
    for (size_t n = 0; n < self->goal_count; n++) {
        struct goal *goal = &self->goals[n];
        if (!goal->is_settled && has_any(goal, self->is_met) &&
            !aimed_finds_way(aimed, marks_of(self, goal), NULL)) {
            goal->is_settled = true;
            names_add(suite->pool, &suite->tests[suite->test_count - 1].covers, goal->description);
        }
    }
}

static void cover_goal(const struct coverage *self, struct goal *goal)
{
    struct suite *suite = self->generator->suite;
    struct aimed aimed = {0};
    goal->is_settled = true;
    if (generator_add_test(self->generator, &self->determinized,
                           (struct aim){marks_of(self, goal), .goes_on = true},
                           (struct suite_test){goal->name, .goal = goal->description}, &aimed)) {
        settle_on_the_way(self, &aimed);
    } else {
        names_add(suite->pool, &suite->missed, goal->description);
    }
    aimed_clear(&aimed);
}

static int deepest_first(const void *left, const void *right)
{
    const struct goal *a = *(const struct goal *const *)left;
    const struct goal *b = *(const struct goal *const *)right;
    return a->depth != b->depth ? (a->depth < b->depth) - (a->depth > b->depth) : (a > b) - (a < b);
}

/* The test of a far edge takes many others on its way. */
static void cover_goals(struct coverage *self)
{
    const struct generator *generator = self->generator;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t n = 0; n < self->goal_count; n++) {
        struct goal *goal = &self->goals[n];
        goal->is_settled = !has_any(goal, self->is_taken);
        if (goal->is_settled) {
            names_add(generator->suite->pool, &generator->suite->unreachable, goal->description);
        }
        g_ptr_array_add(order, goal);
    }
    g_ptr_array_sort(order, deepest_first);
    for (size_t i = 0; i < order->len && pace_goes_on(generator->pace); i++) {
        struct goal *goal = order->pdata[i];
        if (!goal->is_settled) {
            cover_goal(self, goal);
        }
    }
}

void generator_cover_edges(const struct generator *generator)
{
    struct pool *pool = pool_new();
    struct coverage self = {.generator = generator};
    list_goals(&self, pool);
    survey_edges(generator->specification, generator->settings->simd, generator->pace,
                 self.is_taken);
    if (pace_agree(generator->pace) &&
        generator_determinize(generator, generator->specification, &self.determinized)) {
        cover_goals(&self);
    }
    determinized_clear(&self.determinized);
    for (size_t i = 0; i < self.goal_count; i++) {
        g_array_unref(self.goals[i].marks);
    }
    pool_free(pool);
}
