#include "core/testgen/generate.h"

#include "core/game/flat.h"
#include "core/game/spread.h"
#include "core/testgen/generator.h"
#include "core/testgen/purpose.h"
#include "core/write/naming.h"

#include <string.h>

enum { LONGEST_NAME = 100, USUAL_SPANS = 3 };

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

bool generator_determinize(const struct generator *self, struct automaton *model,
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
    return pool_strdup(self->suite->pool, name->str);
}

bool generator_add_test(const struct generator *self, const struct determinized *determinized,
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
    } else if (generator_determinize(self, product, &determinized) &&
               !generator_add_test(self, &determinized, (struct aim){.is_goal = &(bool){true}},
                                   test, &aimed)) {
        names_add(suite->pool, &suite->missed, test.goal);
    }
    aimed_clear(&aimed);
    determinized_clear(&determinized);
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
        g_ptr_array_add(products, purpose_product(self->specification, settings->network,
                                                  settings->purposes[i], settings->simd, self->pace,
                                                  self->diag));
    }
    if (self->diag->errors) {
        pace_stop(self->pace, SEARCH_FAULT);
    }
    for (size_t i = 0; i < settings->purpose_count && pace_agree(self->pace); i++) {
        serve_purpose(self, settings->purposes[i], products->pdata[i]);
    }
    if (settings->covers_edges && pace_agree(self->pace)) {
        generator_cover_edges(self);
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
