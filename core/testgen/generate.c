/* The purposes "this edge is taken" share one determinization, in which the edges are marked. */
#include "core/testgen/generate.h"

#include "core/game/flat.h"
#include "core/game/spread.h"
#include "core/testgen/aim.h"
#include "core/testgen/purpose.h"
#include "core/testgen/survey.h"
#include "core/write/naming.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 100, USUAL_SPANS = 3 };

struct generator {
    struct automaton *specification;
    const struct generation *settings;
    struct pace *pace;
    struct diag *diag;
    struct suite *suite;
    GHashTable *names; /* of the tests, in lower case, for file systems that ignore it */
};

static bool is_testable(const struct automaton *specification, struct diag *diag)
{
    bool has_action = false;
    for (size_t i = 0; i < specification->letter_count; i++) {
        enum letter_kind kind = specification->letters[i].kind;
        has_action |= kind == LETTER_INPUT || kind == LETTER_OUTPUT;
    }
    if (specification->initial_count == 0) {
        return diag_error(diag, (struct span){0}, "the specification has no initial state");
    }
    return has_action ||
           diag_error(diag, (struct span){0}, "the specification has no input and no output");
}

struct automaton *specification_of(struct network *network, struct roles roles, struct diag *diag)
{
    roles.needs_directions = true;
    struct automaton *specification = automaton_of_network(network, &roles, diag);
    if (specification && !is_testable(specification, diag)) {
        g_clear_pointer(&specification, automaton_free);
    }
    return specification;
}

static bool has_lasting_deadline(const struct flat_location *location)
{
    bool has = false;
    for (size_t i = 0; i < location->invariant.count; i++) {
        has |= location->invariant.tests[i].bound > DBM_ZERO;
    }
    return has;
}

static bool is_silent_step(const struct automaton *automaton, const struct flat_edge *edge)
{
    return !edge->mishap && automaton_is_silent(automaton, edge->letter);
}

/* No new clock sees a silent reset, so it must measure several of the model's spans in a row. This
 * gives how many, by the longest chain of silent edges that is not on a cycle or after one. */
static int32_t spans_in_a_row(const struct automaton *automaton)
{
    size_t count = automaton->location_count;
    uint32_t *arrivals = g_new0(uint32_t, count);
    uint32_t *order = g_new0(uint32_t, count + 1);
    int32_t *spans = g_new0(int32_t, count); /* before the location */
    int32_t most = 1;
    for (size_t i = 0; i < count; i++) {
        const struct flat_location *location = automaton->locations[i];
        for (size_t n = 0; n < location->edge_count; n++) {
            const struct flat_edge *edge = &location->edges[n];
            arrivals[edge->target] += is_silent_step(automaton, edge);
            most = is_silent_step(automaton, edge) && edge->assignment_count ? USUAL_SPANS : most;
        }
    }
    size_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[listed] = i;
        listed += arrivals[i] == 0;
    }
    for (size_t next = 0; next < listed; next++) {
        const struct flat_location *location = automaton->locations[order[next]];
        most = MAX(most, spans[order[next]] + 1);
        for (size_t n = 0; n < location->edge_count; n++) {
            const struct flat_edge *edge = &location->edges[n];
            if (is_silent_step(automaton, edge)) {
                int32_t after =
                    spans[order[next]] + (edge->assignment_count && has_lasting_deadline(location));
                spans[edge->target] = MAX(spans[edge->target], after);
                order[listed] = edge->target;
                listed += --arrivals[edge->target] == 0;
            }
        }
    }
    g_free(arrivals);
    g_free(order);
    g_free(spans);
    return most;
}

static bool determinize_well(const struct generator *self, struct automaton *model,
                             struct determinized *result)
{
    const struct generation *given = self->settings;
    struct determinize_settings settings = {
        given->clock_count,        given->max_constant,
        .is_directed = true,       .is_hasty = !given->is_patient,
        .keeps_acceptances = true, .simd = given->simd};
    settings.constant_factor = spans_in_a_row(model);
    return determinize(model, &settings, self->pace, result, self->diag);
}

static const char *claim_name(const struct generator *self, const char *wish)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(wish, "-", -1);
    for (char **word = words; *word; word++) {
        g_autoptr(GString) legal = legal_name(*word);
        g_string_append_printf(name, "%s%s", word == words ? "" : "-", legal->str);
    }
    size_t length = g_string_truncate(name, LONGEST_NAME)->len;
    for (unsigned number = 2; !g_hash_table_add(self->names, g_ascii_strdown(name->str, -1));
         number++) {
        g_string_append_printf(g_string_truncate(name, length), "-%u", number);
    }
    return pool_printf(self->suite->pool, "%s", name->str);
}

/* Aims at a sure acceptance if one can be reached. Gives whether any can; `aimed` is to be cleared
 * either way. */
static bool add_test(const struct generator *self, const struct determinized *determinized,
                     struct aim aim, struct suite_test test, struct aimed *aimed)
{
    struct suite *suite = self->suite;
    aim.needs_certainty = true;
    *aimed = aimed_new(determinized->automaton, aim, self->settings->simd, self->pace);
    if (!aimed->start) {
        aim.needs_certainty = false;
        aimed_clear(aimed);
        *aimed = aimed_new(determinized->automaton, aim, self->settings->simd, self->pace);
    }
    g_autofree char *text = aimed->start && pace_goes_on(self->pace)
                                ? aimed_text(aimed, self->settings->simd, self->diag)
                                : NULL;
    if (text) {
        g_autoptr(GString) head = g_string_new("# A test by foliot. Its goal: ");
        append_comment(head, test.goal);
        test.name = claim_name(self, test.name);
        test.text = pool_printf(suite->pool, "%s%s", head->str, text);
        test.is_approximate = !aim.needs_certainty;
        test.is_exact = determinized->is_exact && aim.needs_certainty;
        test.goes_on = aim.goes_on;
        *POOL_APPEND(suite->pool, suite->tests, suite->test_count) = test;
    }
    return text != NULL;
}

static bool can_accept(const struct generator *self, const struct automaton *product)
{
    struct ranks *ranks = ranks_new(product, CONTROL_ALL, self->settings->simd, self->pace);
    bool can = ranks_at_start(ranks, product) != NULL;
    ranks_free(ranks);
    return can;
}

static char *stem_of(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) {
        *dot = '\0';
    }
    return name;
}

static void serve_purpose(const struct generator *self, const char *path, struct automaton *product)
{
    struct suite *suite = self->suite;
    g_autofree char *stem = stem_of(path);
    g_autofree char *file = g_filename_display_basename(path);
    struct suite_test test = {stem, .goal = pool_printf(suite->pool, PURPOSE_PREFIX "%s", file)};
    struct determinized determinized = {0};
    struct aimed aimed = {0};
    bool is_reachable = can_accept(self, product);
    if (!pace_agree(self->pace) || !is_reachable) {
        names_add(suite->pool, &suite->unreachable, test.goal);
    } else if (determinize_well(self, product, &determinized) &&
               !add_test(self, &determinized, (struct aim){.is_goal = &(bool){true}}, test,
                         &aimed)) {
        names_add(suite->pool, &suite->missed, test.goal);
    }
    aimed_clear(&aimed);
    determinized_clear(&determinized);
}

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
    goal->description = pool_printf(generator->suite->pool, "%s", text->str);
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
    if (add_test(self->generator, &self->determinized,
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

static void cover_edges(const struct generator *generator)
{
    struct pool *pool = pool_new();
    struct coverage self = {.generator = generator};
    list_goals(&self, pool);
    survey_edges(generator->specification, generator->settings->simd, generator->pace,
                 self.is_taken);
    if (pace_agree(generator->pace) &&
        determinize_well(generator, generator->specification, &self.determinized)) {
        cover_goals(&self);
    }
    determinized_clear(&self.determinized);
    for (size_t i = 0; i < self.goal_count; i++) {
        g_array_unref(self.goals[i].marks);
    }
    pool_free(pool);
}

static void list_actions(const struct automaton *specification, struct suite *suite)
{
    for (size_t i = 0; i < specification->letter_count; i++) {
        struct letter letter = specification->letters[i];
        if (letter.kind == LETTER_INPUT || letter.kind == LETTER_OUTPUT) {
            names_add(suite->pool, letter.kind == LETTER_INPUT ? &suite->inputs : &suite->outputs,
                      letter.name);
        }
    }
}

/* All purposes are read first, so that a mistake in the last shows at once. */
static bool serve_all(const struct generator *self)
{
    const struct generation *settings = self->settings;
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func((GDestroyNotify)automaton_free);
    for (size_t i = 0; i < settings->purpose_count && !self->diag->errors; i++) {
        g_ptr_array_add(products,
                        purpose_product(self->specification, settings->network,
                                        settings->purposes[i], settings->simd, self->diag));
    }
    if (self->diag->errors) {
        pace_stop(self->pace, SEARCH_FAULT);
    }
    for (size_t i = 0; i < settings->purpose_count && pace_agree(self->pace); i++) {
        serve_purpose(self, settings->purposes[i], products->pdata[i]);
    }
    if (settings->covers_edges && pace_agree(self->pace)) {
        cover_edges(self);
    }
    return pace_agree(self->pace) && !self->diag->errors;
}

struct suite *suite_generate(struct automaton *specification, const struct generation *generation,
                             struct pace *pace, struct diag *diag)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct generator self = {specification, generation, pace, diag, suite_new(), names};
    list_actions(specification, self.suite);
    automaton_build_reachable(specification, generation->simd, pace, diag);
    if (!serve_all(&self)) {
        g_clear_pointer(&self.suite, suite_free);
    }
    return self.suite;
}
