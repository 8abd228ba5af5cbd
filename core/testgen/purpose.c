#include "core/testgen/purpose.h"

#include "core/game/catalogue.h"
#include "core/game/flat.h"
#include "core/lang/model.h"
#include "core/lang/spelling.h"
#include "core/testgen/guards.h"
#include "core/trace/interpreter.h"
#include "core/write/naming.h"

enum { MOST_LOCATIONS = 1 << 20 };

struct pair {
    uint32_t specification, purpose;
};

struct product {
    const struct automaton *specification;
    const struct network *observed; /* the specification's */
    struct automaton *purpose, *result;
    const struct model *file;
    struct pace *pace;
    struct diag *diag;
    uint32_t *clocks;  /* by the purpose's: the result's */
    uint32_t *letters; /* by the specification's: the purpose's, or NO_LETTER */
    struct catalogue pairs;
    struct guards guards; /* over the purpose's clocks */
    struct federation rest;
};

static bool is_purpose(const struct model *file, struct diag *diag)
{
    const struct process *process = file->network->processes;
    if (file->network->process_count != 1 || file->network->channel_count) {
        return diag_file_error(diag, file->path, "a purpose is one process in TChecker's language");
    }
    bool has_goal = false;
    for (size_t i = 0; i < process->location_count; i++) {
        const struct location *location = &process->locations[i];
        if (!expr_is(location->invariant, 1) || location->kind != LOCATION_NORMAL) {
            return diag_error(diag, location->where,
                              "a purpose cannot keep time from passing; use guards instead");
        }
        has_goal |= location_has_label(location, ACCEPTING_LABEL);
    }
    return has_goal ||
           diag_file_error(diag, file->path, "no location of the purpose has the label '%s'",
                           ACCEPTING_LABEL);
}

/* By the name that it has, or else by the one that a written model would. Or 0. */
static uint32_t find_clock(const struct network *network, const char *name)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i < network->clock_count; i++) {
        g_autoptr(GString) written = legal_name(network->clocks[i].name);
        if (g_str_equal(network->clocks[i].name, name) ||
            (!found && g_str_equal(written->str, name))) {
            found = i;
        }
    }
    return found;
}

/* One that is taken for the purpose's own, though it was meant to be observed, would pass
 * unnoticed. */
static void warn_of_local_twin(const struct product *self, const char *name)
{
    g_autofree char *suffix = g_strconcat(".", name, NULL);
    for (size_t i = 1; i < self->observed->clock_count; i++) {
        const char *twin = self->observed->clocks[i].name;
        if (g_str_has_suffix(twin, suffix)) {
            g_autoptr(GString) written = legal_name(twin);
            diag_warning(self->diag, (struct span){0},
                         "the clock '%s' of %s is the purpose's own; to observe '%s', name it '%s'",
                         name, self->file->path, twin, strchr(twin, '(') ? written->str : twin);
            return;
        }
    }
}

static void match_clocks(struct product *self)
{
    struct automaton *result = self->result;
    for (size_t i = 1; i < self->specification->clock_count; i++) {
        *POOL_APPEND(result->pool, result->clocks, result->clock_count) =
            self->specification->clocks[i];
    }
    self->clocks = POOL_NEW(result->pool, uint32_t, self->purpose->clock_count);
    for (size_t i = 1; i < self->purpose->clock_count; i++) {
        const char *name = self->purpose->clocks[i];
        self->clocks[i] = find_clock(self->observed, name);
        if (!self->clocks[i]) {
            warn_of_local_twin(self, name);
            self->clocks[i] = (uint32_t)result->clock_count;
            *POOL_APPEND(result->pool, result->clocks, result->clock_count) =
                pool_strdup(result->pool, name);
        }
    }
}

static uint32_t find_letter(const struct automaton *specification, const char *name)
{
    uint32_t found = automaton_find_letter(specification, name);
    for (uint32_t i = 0; found == NO_LETTER && i < specification->letter_count; i++) {
        g_autoptr(GString) written = legal_name(specification->letters[i].name);
        found = g_str_equal(written->str, name) ? i : NO_LETTER;
    }
    return found;
}

static bool match_letters(struct product *self)
{
    const struct automaton *specification = self->specification;
    const struct network *network = self->file->network;
    self->letters = POOL_NEW(self->result->pool, uint32_t, specification->letter_count);
    memset(self->letters, 0xff, specification->letter_count * sizeof *self->letters);
    for (size_t i = 0; i < network->processes->edge_count; i++) {
        const struct edge *edge = &network->processes->edges[i];
        const char *name = edge->event == NO_EVENT ? SILENT_NAME : network->events[edge->event];
        uint32_t letter = find_letter(specification, name);
        if (letter == NO_LETTER) {
            struct spelling spelling = {.word = name};
            for (size_t k = 0; k < specification->letter_count; k++) {
                spelling_offer(&spelling, specification->letters[k].name);
            }
            return diag_error(self->diag, edge->where, "the specification has no action '%s'%s",
                              name, spelling_hint(&spelling, network->pool));
        }
        self->letters[letter] = automaton_find_letter(self->purpose, name);
    }
    return true;
}

static bool is_harmless(const struct product *self, const struct flat_edge *edge)
{
    if (edge->mishap) {
        return diag_error(self->diag, edge->mishap->where, "%s", edge->mishap->cause);
    }
    for (size_t i = 0; i < edge->assignment_count; i++) {
        uint32_t clock = edge->assignments[i].clock;
        if (self->clocks[clock] < self->specification->clock_count) {
            return diag_error(self->diag,
                              party_edge(self->file->network, edge->origin.parties[0])->where,
                              "a purpose cannot set '%s', which is a clock of the specification",
                              self->purpose->clocks[clock]);
        }
    }
    return true;
}

static bool build_purpose(const struct product *self)
{
    for (uint32_t i = 0; i < self->purpose->location_count; i++) {
        const struct flat_location *location = automaton_location(self->purpose, i, self->pace);
        if (!location->is_built) {
            return false;
        }
        if (i == MOST_LOCATIONS) {
            return diag_file_error(self->diag, self->file->path,
                                   "the purpose has more than the limit of %d discrete states",
                                   MOST_LOCATIONS);
        }
        for (size_t k = 0; k < location->edge_count; k++) {
            if (!is_harmless(self, &location->edges[k])) {
                return false;
            }
        }
    }
    return true;
}

static uint32_t location_of(struct product *self, struct pair pair)
{
    uint32_t number = catalogue_add(&self->pairs, &pair, sizeof pair);
    return number == self->result->location_count ? automaton_add_location(self->result) : number;
}

static void add_edge(struct product *self, struct flat_location *source,
                     const struct flat_edge *shown, const struct flat_edge *watching)
{
    struct pool *pool = self->result->pool;
    struct flat_edge edge = {location_of(self, (struct pair){shown->target, watching->target}),
                             .letter = shown->letter};
    struct clock_test *tests =
        POOL_NEW(pool, struct clock_test, shown->guard.count + watching->guard.count);
    struct clock_assignment *assignments = POOL_NEW(
        pool, struct clock_assignment, shown->assignment_count + watching->assignment_count);
    for (size_t i = 0; i < shown->guard.count; i++) {
        tests[edge.guard.count++] = shown->guard.tests[i];
    }
    for (size_t i = 0; i < watching->guard.count; i++) {
        struct clock_test test = watching->guard.tests[i];
        tests[edge.guard.count++] =
            (struct clock_test){self->clocks[test.first], self->clocks[test.second], test.bound};
    }
    for (size_t i = 0; i < shown->assignment_count; i++) {
        assignments[edge.assignment_count++] = shown->assignments[i];
    }
    for (size_t i = 0; i < watching->assignment_count; i++) {
        struct clock_assignment own = watching->assignments[i];
        assignments[edge.assignment_count++] =
            (struct clock_assignment){self->clocks[own.clock], self->clocks[own.source], own.value};
    }
    edge.guard.tests = tests;
    edge.assignments = assignments;
    *POOL_APPEND(pool, source->edges, source->edge_count) = edge;
}

/* Where it has no edge, the purpose stays put. Once it accepts, it always does. */
static void watch_edge(struct product *self, struct flat_location *source,
                       const struct flat_edge *shown, uint32_t number)
{
    const struct flat_location *watcher = self->purpose->locations[number];
    uint32_t letter = watcher->is_accepting ? NO_LETTER : self->letters[shown->letter];
    for (size_t i = 0; i < watcher->edge_count; i++) {
        if (watcher->edges[i].letter == letter) {
            add_edge(self, source, shown, &watcher->edges[i]);
        }
    }
    guards_find_rest(&self->guards, watcher, letter, &self->rest);
    for (size_t i = 0; i < self->rest.count; i++) {
        const struct zone *zone = federation_zone(self->guards.space, &self->rest, i);
        add_edge(self, source, shown,
                 &(struct flat_edge){number, .guard = guards_spell(&self->guards, zone,
                                                                   (struct conjunction){0},
                                                                   self->purpose->pool)});
    }
}

static void build_location(struct product *self, uint32_t number)
{
    struct pair pair = *(const struct pair *)catalogue_item(&self->pairs, number);
    const struct flat_location *original = self->specification->locations[pair.specification];
    struct flat_location *location = self->result->locations[number];
    *location = (struct flat_location){original->name, true,
                                       self->purpose->locations[pair.purpose]->is_accepting,
                                       .invariant = original->invariant};
    for (size_t i = 0;
         i < original->edge_count && pace_affords(self->pace, self->guards.space->zone_bytes);
         i++) {
        const struct flat_edge *edge = &original->edges[i];
        if (!edge->mishap && self->specification->locations[edge->target]->is_built) {
            watch_edge(self, location, edge, pair.purpose);
        }
    }
}

static bool multiply(struct product *self, enum simd simd)
{
    const struct automaton *specification = self->specification;
    struct automaton *result = self->result;
    match_clocks(self);
    if (!match_letters(self) || !build_purpose(self)) {
        return false;
    }
    result->letters = specification->letters;
    result->letter_count = specification->letter_count;
    for (size_t i = 0; i < specification->initial_count * self->purpose->initial_count; i++) {
        struct pair pair = {specification->initial[i % specification->initial_count],
                            self->purpose->initial[i / specification->initial_count]};
        *POOL_APPEND(result->pool, result->initial, result->initial_count) =
            location_of(self, pair);
    }
    self->guards = guards_open(self->purpose->clock_count, simd);
    uint32_t built = 0;
    for (; built < result->location_count && built < MOST_LOCATIONS; built++) {
        build_location(self, built);
    }
    federation_release(&self->rest);
    guards_close(&self->guards);
    catalogue_release(&self->pairs);
    if (pace_has_stopped(self->pace)) {
        return false;
    }
    return built == result->location_count ||
           diag_file_error(self->diag, self->file->path,
                           "with this purpose, there are more than the limit of %d discrete states",
                           MOST_LOCATIONS);
}

struct automaton *purpose_product(const struct automaton *specification,
                                  const struct network *network, const char *path, enum simd simd,
                                  struct pace *pace, struct diag *diag)
{
    struct model *file = model_read(path, NULL, 0, diag);
    struct product self = {specification, network,      .result = automaton_new(),
                           .file = file,  .pace = pace, .diag = diag};
    if (file && is_purpose(file, diag)) {
        self.purpose = automaton_of_network(file->network, &(struct roles){0}, diag);
    }
    if (!self.purpose || !multiply(&self, simd)) {
        g_clear_pointer(&self.result, automaton_free);
    }
    automaton_free(self.purpose);
    model_free(file);
    return self.result;
}
