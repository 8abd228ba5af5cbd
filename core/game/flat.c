/* The concrete interpreter says what a discrete state can do. Instead of reading clock values, it
 * asks here how each test comes out, and every run of answers that it accepts is a guard. */
#include "core/game/flat.h"

#include "core/game/catalogue.h"
#include "core/reach/pace.h"
#include "core/semantics/system.h"
#include "core/trace/rules.h"
#include "dbm/zone.h"

/* Work on zones is cubic in the clocks, and no limit can end it within one operation. */
enum { MAX_CLOCKS = 500 };

struct builder {
    struct automaton *automaton;
    struct open_network open;
    struct system *system; /* for its limits of clocks */
    struct interpreter *interpreter;
    bool has_accepting;
    uint32_t urgency; /* the clock, or 0 */
    size_t state_bytes;
    struct catalogue states;     /* by location */
    struct catalogue candidates; /* arrays of struct party, for one location */
    GArray *edges;
    struct pace *pace; /* of the location that is being built */

    /* The answers so far, as the tests that hold, and the points that satisfy them. */
    GArray *tests;
    struct zone_space *space;
    struct zone *zone;
    GArray *choices; /* bool: the answers to give, after which each is true */
};

static bool assume(void *context G_GNUC_UNUSED, struct clock_test test G_GNUC_UNUSED)
{
    return true;
}

static bool record(void *context, struct clock_test test)
{
    struct builder *self = context;
    g_array_append_val(self->tests, test);
    return true;
}

static bool is_implied(const struct builder *self, struct clock_test test)
{
    return zone_get(self->space, self->zone, test.first, test.second) <= test.bound;
}

static bool choose(void *context, struct clock_test test)
{
    struct builder *self = context;
    if (is_implied(self, test) || is_implied(self, clock_test_negated(test))) {
        return is_implied(self, test);
    }
    if (self->tests->len == self->choices->len) {
        g_array_append_vals(self->choices, &(bool){true}, 1);
    }
    bool holds = g_array_index(self->choices, bool, self->tests->len);
    test = holds ? test : clock_test_negated(test);
    zone_constrain(self->space, self->zone, test.first, test.second, test.bound);
    record(self, test);
    return holds;
}

/* False after the last run of answers. */
static bool advance_choices(GArray *choices)
{
    while (choices->len && !g_array_index(choices, bool, choices->len - 1)) {
        g_array_set_size(choices, choices->len - 1);
    }
    if (choices->len) {
        g_array_index(choices, bool, choices->len - 1) = false;
    }
    return choices->len != 0;
}

static uint32_t location_of(struct builder *self, const uint64_t *words)
{
    uint32_t number = catalogue_add(&self->states, words, self->state_bytes);
    return number == self->automaton->location_count ? automaton_add_location(self->automaton)
                                                     : number;
}

static const struct mishap *mishap_at(const struct builder *self, struct party culprit)
{
    const struct network *network = self->open.network;
    const struct fault *fault = &self->interpreter->machine.fault;
    g_autoptr(GString) cause = g_string_new(NULL);
    fault_describe(fault, network, cause);
    if (culprit.edge == NO_EDGE) {
        g_string_append_printf(cause, ", in an invariant of %s",
                               network->processes[culprit.process].name);
    } else {
        g_string_append(cause, ", on the edge ");
        network_describe_edge(network, culprit.process, culprit.edge, cause);
    }
    struct mishap *mishap = POOL_NEW(self->automaton->pool, struct mishap, 1);
    mishap->cause = pool_strndup(self->automaton->pool, cause->str, cause->len);
    mishap->where = fault_position(
        fault, culprit.edge == NO_EDGE ? (struct span){0} : party_edge(network, culprit)->where);
    return mishap;
}

static struct action origin_of(const struct builder *self, struct action action)
{
    struct party *parties = POOL_NEW(self->automaton->pool, struct party, action.party_count);
    size_t count = 0;
    for (size_t i = 0; i < action.party_count; i++) {
        parties[count] = action.parties[i];
        count += action.parties[i].process != self->open.environment;
    }
    return (struct action){parties, count};
}

static void take_effect(struct builder *self, struct flat_edge *edge)
{
    const struct machine *machine = &self->interpreter->machine;
    size_t count = machine->assignment_count;
    struct clock_assignment *assignments =
        POOL_NEW(self->automaton->pool, struct clock_assignment, count + 1);
    for (size_t i = 0; i < count; i++) {
        assignments[i] = machine->assignments[i];
    }
    assignments[count].clock = self->urgency;
    edge->assignments = assignments;
    edge->assignment_count = count + (self->urgency != 0);
    edge->target = location_of(self, self->interpreter->target);
}

/* `name` is a channel or an event, or NO_EVENT. */
static void add_edges(struct builder *self, struct action action, size_t name)
{
    struct flat_edge model = {.letter = self->open.letters[MIN(name, self->open.unnamed)],
                              .origin = origin_of(self, action)};
    self->interpreter->decide = choose;
    g_array_set_size(self->choices, 0);
    do {
        zone_unbounded(self->space, self->zone);
        g_array_set_size(self->tests, 0);
        struct obstacle obstacle = rules_judge(self->interpreter, action);
        struct flat_edge edge = model;
        if (obstacle.kind == OBSTACLE_FAULT) {
            edge.mishap = mishap_at(self, obstacle.culprit);
        } else if (obstacle.kind) {
            continue;
        } else {
            take_effect(self, &edge);
        }
        edge.guard = conjunction_keep(self->automaton->pool, self->tests);
        g_array_append_val(self->edges, edge);
    } while (advance_choices(self->choices) && pace_affords(self->pace, self->space->zone_bytes));
}

static bool fills_vector(const struct builder *self, struct action action,
                         const struct sync_vector *vector)
{
    size_t filled = 0;
    for (const struct sync_party *wanted = vector->parties;
         wanted < vector->parties + vector->party_count; wanted++) {
        if (filled < action.party_count &&
            rules_fills(self->open.network, action.parties[filled], *wanted)) {
            filled++;
        } else if (!wanted->is_weak || rules_edge_for(self->interpreter, *wanted) != NO_EDGE) {
            return false;
        }
    }
    return filled == action.party_count;
}

/* It shows the first event of each vector that it fills, even if that party is absent. */
static void add_action(struct builder *self, struct action action)
{
    const struct network *network = self->open.network;
    const struct edge *first = party_edge(network, action.parties[0]);
    if (first->kind != EDGE_EVENT) {
        self->interpreter->decide = assume;
        int64_t channel = rules_channel(self->interpreter, action.parties[0]);
        add_edges(self, action, channel == NO_CHANNEL ? first->event : (size_t)channel);
        return;
    }
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        if (fills_vector(self, action, &network->sync_vectors[i])) {
            add_edges(self, action, network->sync_vectors[i].parties[0].event);
        }
    }
}

/* Lists the action, and those without some of the receivers from `next` on whose clock guards can
 * keep them out of a broadcast. */
static void list_candidates(struct builder *self, struct action action, size_t next)
{
    for (; next < action.party_count && !pace_has_stopped(self->pace); next++) {
        if (party_edge(self->open.network, action.parties[next])->guard->traits &
            TRAIT_CLOCK_TEST) {
            size_t count = action.party_count - 1;
            g_autofree struct party *rest = g_memdup2(action.parties, count * sizeof *rest);
            memcpy(rest + next, action.parties + next + 1, (count - next) * sizeof *rest);
            list_candidates(self, (struct action){rest, count}, next);
        }
    }
    size_t bytes = action.party_count * sizeof *action.parties;
    if (pace_affords(self->pace, bytes) &&
        (action.party_count > 1 || action.parties[0].process != self->open.environment)) {
        catalogue_add(&self->candidates, action.parties, bytes);
    }
}

static bool take_candidate(void *context, struct action action)
{
    struct builder *self = context;
    int64_t channel = rules_channel(self->interpreter, action.parties[0]);
    bool is_broadcast = channel != NO_CHANNEL && self->open.network->channels[channel].is_broadcast;
    list_candidates(self, action, is_broadcast ? 1 : action.party_count);
    return !pace_has_stopped(self->pace);
}

/* False if the pace has stopped. */
static bool find_edges(struct builder *self, struct flat_location *location)
{
    catalogue_empty(&self->candidates);
    g_array_set_size(self->edges, 0);
    self->interpreter->decide = assume;
    rules_each_candidate(self->interpreter, take_candidate, self);
    for (uint32_t i = 0;
         i < self->candidates.count && pace_affords(self->pace, self->space->zone_bytes); i++) {
        add_action(self,
                   (struct action){catalogue_item(&self->candidates, i),
                                   catalogue_size(&self->candidates, i) / sizeof(struct party)});
    }
    if (pace_has_stopped(self->pace)) {
        return false;
    }
    size_t bytes = self->edges->len * sizeof(struct flat_edge);
    location->edges = bytes ? pool_copy(self->automaton->pool, self->edges->data, bytes) : NULL;
    location->edge_count = self->edges->len;
    return true;
}

/* Whether time stands still. */
static bool find_invariant(struct builder *self, struct flat_location *location)
{
    self->interpreter->decide = assume;
    bool is_urgent = rules_find_urgency(self->interpreter).kind;
    g_array_set_size(self->tests, 0);
    self->interpreter->decide = record;
    interpreter_check_invariants(self->interpreter);
    if (is_urgent) {
        record(self, (struct clock_test){self->urgency, 0, DBM_ZERO});
    }
    location->invariant = conjunction_keep(self->automaton->pool, self->tests);
    return is_urgent;
}

static void find_maxima(struct builder *self, struct flat_location *location, bool is_urgent)
{
    const struct system *system = self->system;
    size_t clock_count = system->network->clock_count;
    uint64_t *state = g_new0(uint64_t, system->words);
    for (uint32_t p = 0; p < system->network->process_count; p++) {
        field_set_bits(&system->runners[p].location, state,
                       interpreter_location(self->interpreter, p, SIDE_SOURCE));
    }
    int32_t *maxima = POOL_NEW(self->automaton->pool, int32_t, clock_count + 1);
    for (size_t clock = 1; clock < clock_count; clock++) {
        struct clock_limits limits = subject_limits(&system->subjects[clock], state);
        maxima[clock] = MAX(limits.lower, limits.upper);
    }
    maxima[clock_count] = is_urgent ? 0 : NO_LIMIT;
    location->maxima = maxima;
    g_array_set_size(self->tests, 0);
    for (size_t i = 0; i < system->diagonals.pair_count; i++) {
        const struct clock_pair *pair = &system->diagonals.pairs[i];
        if (subject_limits(&system->subjects[clock_count + i], state).lower != NO_LIMIT) {
            g_array_append_vals(self->tests, system->diagonals.tests + pair->begin,
                                pair->end - pair->begin);
        }
    }
    g_free(state);
    location->diagonals = conjunction_keep(self->automaton->pool, self->tests);
}

bool location_has_label(const struct location *location, const char *label)
{
    bool has = false;
    for (size_t i = 0; i < location->label_count; i++) {
        has |= g_str_equal(location->labels[i], label);
    }
    return has;
}

/* UPPAAL has no labels, so there the name says it. */
static bool is_marked(const struct network *network, const struct location *location)
{
    return location_has_label(location, ACCEPTING_LABEL) ||
           (!network->event_count && (g_str_equal(location->name, ACCEPTING_LABEL) ||
                                      g_str_has_prefix(location->name, ACCEPTING_LABEL "_")));
}

static void read_sites(const struct builder *self, struct flat_location *location)
{
    g_autoptr(GString) name = g_string_new(NULL);
    location->is_accepting = !self->has_accepting;
    for (uint32_t p = 0; p < self->open.environment; p++) {
        const struct location *site = interpreter_site(self->interpreter, p, SIDE_SOURCE);
        g_string_append(g_string_append(name, p ? "," : ""), site->name);
        location->is_accepting |= is_marked(self->open.network, site);
    }
    location->name = pool_strndup(self->automaton->pool, name->str, name->len);
}

static void build(void *builder, uint32_t number, struct pace *pace)
{
    struct builder *self = builder;
    self->pace = pace;
    struct flat_location *location = self->automaton->locations[number];
    memcpy(self->interpreter->words, catalogue_item(&self->states, number), self->state_bytes);
    read_sites(self, location);
    find_maxima(self, location, find_invariant(self, location));
    location->is_built = find_edges(self, location);
}

static void free_builder(void *builder)
{
    struct builder *self = builder;
    system_free(self->system);
    interpreter_free(self->interpreter);
    catalogue_release(&self->states);
    catalogue_release(&self->candidates);
    g_array_unref(self->edges);
    g_array_unref(self->tests);
    g_array_unref(self->choices);
    free(self->zone);
    zone_space_free(self->space);
}

static void name_clocks(struct builder *self)
{
    const struct network *network = self->open.network;
    struct automaton *automaton = self->automaton;
    bool has_urgency = self->system->urgent_sender_count > 0;
    for (size_t p = 0; p < network->process_count; p++) {
        for (size_t i = 0; i < network->processes[p].location_count; i++) {
            has_urgency |= network->processes[p].locations[i].kind != LOCATION_NORMAL;
            self->has_accepting |= is_marked(network, &network->processes[p].locations[i]);
        }
    }
    self->urgency = has_urgency ? (uint32_t)network->clock_count : 0;
    for (size_t clock = 1; clock < network->clock_count + has_urgency; clock++) {
        *POOL_APPEND(automaton->pool, automaton->clocks, automaton->clock_count) =
            clock == self->urgency ? "urgency" : network->clocks[clock].name;
    }
}

/* Counts through the combinations of initial locations. False after the last. */
static bool advance_start(const struct network *network, uint32_t *sites)
{
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        while (++sites[p] < process->location_count) {
            if (process->locations[sites[p]].is_initial) {
                return true;
            }
        }
        sites[p] = process_first_initial(process);
    }
    return false;
}

/* For a fault of the model as a whole. */
static struct span first_position(const struct network *network)
{
    return network->processes[0].locations[0].where;
}

static bool find_starts(struct builder *self, struct diag *diag)
{
    enum { MAX_STARTS = 1 << 20 };
    const struct network *network = self->open.network;
    struct automaton *automaton = self->automaton;
    g_autofree uint32_t *sites = g_new(uint32_t, network->process_count);
    for (size_t p = 0; p < network->process_count; p++) {
        sites[p] = process_first_initial(&network->processes[p]);
    }
    for (size_t tried = 0; tried < MAX_STARTS; tried++) {
        struct obstacle obstacle = interpreter_start(self->interpreter, sites);
        if (obstacle.kind == OBSTACLE_FAULT) {
            const struct mishap *mishap = mishap_at(self, obstacle.culprit);
            return diag_error(diag, mishap->where, "%s", mishap->cause);
        }
        if (!obstacle.kind) {
            *POOL_APPEND(automaton->pool, automaton->initial, automaton->initial_count) =
                location_of(self, self->interpreter->words);
        }
        if (!advance_start(network, sites)) {
            return true;
        }
    }
    return diag_error(diag, first_position(network),
                      "the model has more than the limit of %d initial states", MAX_STARTS);
}

static bool open_builder(struct automaton *automaton, struct open_network open, struct diag *diag)
{
    struct system *system = system_new(open.network, &(struct observations){0});
    if (system->unsupported || system->has_stopwatches) {
        diag_error(diag, first_position(open.network), "the model is unsupported here: %s",
                   system->unsupported ? system->unsupported : "it has a stopwatch");
        system_free(system);
        return false;
    }
    struct builder *self = POOL_NEW(automaton->pool, struct builder, 1);
    *self = (struct builder){
        .automaton = automaton,
        .open = open,
        .system = system,
        .interpreter = interpreter_new(open.network),
        .edges = g_array_new(FALSE, FALSE, sizeof(struct flat_edge)),
        .tests = g_array_new(FALSE, FALSE, sizeof(struct clock_test)),
        .choices = g_array_new(FALSE, FALSE, sizeof(bool)),
        .space = zone_space_new(simd_best(), ZONE_WIDEST_LANE, open.network->clock_count)};
    g_assert(self->space);
    self->zone = zone_new(self->space);
    self->state_bytes = self->interpreter->program->layout.words * sizeof(uint64_t);
    self->interpreter->watch_context = self;
    automaton->time_unit = system->time_unit;
    automaton->builder = self;
    automaton->build = build;
    automaton->free_builder = free_builder;
    name_clocks(self);
    return find_starts(self, diag);
}

struct automaton *automaton_of_network(struct network *network, const struct roles *roles,
                                       struct diag *diag)
{
    if (network->clock_count - 1 > MAX_CLOCKS) {
        diag_error(diag, first_position(network),
                   "the model has %zu clocks, but this command has a limit of %d clocks",
                   network->clock_count - 1, MAX_CLOCKS);
        return NULL;
    }
    struct automaton *automaton = automaton_new();
    struct open_network open;
    if (alphabet_open(network, roles, automaton, &open, diag) &&
        open_builder(automaton, open, diag)) {
        return automaton;
    }
    automaton_free(automaton);
    return NULL;
}
