#include "core/testgen/aim.h"

#include "core/game/alphabet.h"
#include "core/testgen/trim.h"

enum { USUAL_EDGES = 1500, GROWTH = 4 };

struct aiming {
    const struct automaton *determinized;
    struct aim aim;
    struct automaton *result;
    uint32_t *letters; /* by the determinized automaton's */
    uint32_t *twins;   /* by location; or 0 */
    uint32_t sink;     /* the one accepting location if the test does not go on; or 0 */
};

static void sort_letters(struct aiming *self)
{
    const struct automaton *from = self->determinized;
    struct automaton *to = self->result;
    self->letters = POOL_NEW(to->pool, uint32_t, from->letter_count);
    for (enum letter_kind kind = LETTER_INPUT; kind <= LETTER_OUTPUT; kind++) {
        for (size_t i = 0; i < from->letter_count; i++) {
            if (from->letters[i].kind == kind) {
                self->letters[i] = (uint32_t)to->letter_count;
                *POOL_APPEND(to->pool, to->letters, to->letter_count) = from->letters[i];
            }
        }
    }
    *POOL_APPEND(to->pool, to->letters, to->letter_count) =
        (struct letter){SILENT_NAME, LETTER_SILENT};
}

static bool counts(const struct aiming *self, uint32_t mark, bool is_sure)
{
    return self->aim.is_goal[mark] && (is_sure || !self->aim.needs_certainty);
}

static bool meets_goal(const struct aiming *self, const struct flat_edge *edge)
{
    const struct flat_location *target = self->determinized->locations[edge->target];
    bool meets = false;
    for (size_t i = 0; i < edge->feat_count; i++) {
        meets |= counts(self, edge->feats[i].mark, edge->feats[i].is_sure);
    }
    for (size_t i = 0; i < target->acceptance_count; i++) {
        const struct acceptance *acceptance = &target->acceptances[i];
        meets |=
            acceptance->since.count == 0 && counts(self, acceptance->mark, acceptance->is_sure);
    }
    return meets;
}

static uint32_t pass_for(struct aiming *self, uint32_t location)
{
    uint32_t *known = self->aim.goes_on ? &self->twins[location] : &self->sink;
    if (!*known) {
        *known = automaton_add_location(self->result);
        *self->result->locations[*known] =
            (struct flat_location){.is_built = true, .is_accepting = true};
    }
    return *known;
}

static void copy_location(struct aiming *self, uint32_t number)
{
    const struct flat_location *original = self->determinized->locations[number];
    struct flat_location *copy = self->result->locations[number];
    *copy = *original;
    copy->is_accepting = false;
    copy->edges = POOL_NEW(self->result->pool, struct flat_edge,
                           original->edge_count + original->acceptance_count);
    for (size_t i = 0; i < original->edge_count; i++) {
        struct flat_edge edge = original->edges[i];
        edge.letter = self->letters[edge.letter];
        edge.target = meets_goal(self, &edge) ? pass_for(self, edge.target) : edge.target;
        copy->edges[i] = edge;
    }
    for (size_t i = 0; i < original->acceptance_count; i++) {
        const struct acceptance *acceptance = &original->acceptances[i];
        if (counts(self, acceptance->mark, acceptance->is_sure)) {
            copy->edges[copy->edge_count++] =
                (struct flat_edge){pass_for(self, number), (uint32_t)self->result->letter_count - 1,
                                   .guard = acceptance->since};
        }
    }
    if (self->aim.goes_on) {
        copy->name = pool_printf(self->result->pool, "s%u", number);
    }
}

static void fill_twin(const struct aiming *self, uint32_t number)
{
    struct flat_location *twin = self->result->locations[self->twins[number]];
    *twin = *self->result->locations[number];
    twin->name = pool_printf(self->result->pool, "%s_%s", twin->name, PASS_LABEL);
    twin->is_accepting = true;
    twin->edge_count = self->determinized->locations[number]->edge_count;
}

static struct automaton *aimed_automaton(const struct automaton *determinized, struct aim aim)
{
    struct automaton *result = automaton_new();
    uint32_t count = (uint32_t)determinized->location_count;
    struct aiming self = {determinized, aim, result,
                          .twins = POOL_NEW(result->pool, uint32_t, count)};
    result->clocks = determinized->clocks;
    result->clock_count = determinized->clock_count;
    *POOL_APPEND(result->pool, result->initial, result->initial_count) = 0;
    sort_letters(&self);
    while (result->location_count < count) {
        automaton_add_location(result);
    }
    for (uint32_t i = 0; i < count; i++) {
        copy_location(&self, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (self.twins[i]) {
            fill_twin(&self, i);
        }
    }
    return result;
}

/* Clocks may bar the short ways, and then a larger part is tried. */
struct aimed aimed_new(const struct automaton *determinized, struct aim aim, enum simd simd,
                       struct pace *pace)
{
    struct aimed aimed = {.goes_on = aim.goes_on};
    bool is_partial = true;
    for (size_t most_edges = USUAL_EDGES; is_partial && !aimed.start; most_edges *= GROWTH) {
        aimed_clear(&aimed);
        aimed.automaton = aimed_automaton(determinized, aim);
        is_partial = aim.goes_on && automaton_trim(aimed.automaton, most_edges);
        aimed.ranks = ranks_new(aimed.automaton, CONTROL_ALL, simd, pace);
        aimed.start = ranks_at_start(aimed.ranks, aimed.automaton);
    }
    return aimed;
}

void aimed_clear(struct aimed *aimed)
{
    g_clear_pointer(&aimed->ranks, ranks_free);
    g_clear_pointer(&aimed->automaton, automaton_free);
}

/* Whether one of its own tests shows that the guard implies the other condition. */
static bool plainly_implies(struct conjunction guard, struct conjunction other)
{
    bool implies = true;
    for (size_t n = 0; implies && n < other.count; n++) {
        const struct clock_test *test = &other.tests[n];
        implies = false;
        for (size_t i = 0; i < guard.count; i++) {
            implies |= guard.tests[i].first == test->first &&
                       guard.tests[i].second == test->second && guard.tests[i].bound <= test->bound;
        }
    }
    return implies;
}

struct step {
    uint32_t source;
    const struct flat_edge *edge;
};

/* Gives whether the step, with the silent edges before it, surely takes a barred mark. */
static bool note_marks(const struct automaton *automaton, struct step step, const bool *is_barred,
                       bool *is_met)
{
    const struct flat_location *source = automaton->locations[step.source];
    bool is_any_barred = false;
    for (size_t i = 0; i < step.edge->feat_count + source->acceptance_count; i++) {
        struct feat feat = {0};
        if (i < step.edge->feat_count) {
            feat = step.edge->feats[i];
        } else {
            const struct acceptance *silent = &source->acceptances[i - step.edge->feat_count];
            feat = (struct feat){
                silent->mark, silent->is_sure && plainly_implies(step.edge->guard, silent->since)};
        }
        is_any_barred |= feat.is_sure && is_barred && is_barred[feat.mark];
        if (feat.is_sure && is_met) {
            is_met[feat.mark] = true;
        }
    }
    return is_any_barred;
}

bool aimed_finds_way(const struct aimed *aimed, const bool *is_barred, bool *is_met)
{
    const struct automaton *automaton = aimed->automaton;
    struct step *arrivals = g_new0(struct step, automaton->location_count);
    uint32_t *queue = g_new0(uint32_t, automaton->location_count);
    size_t count = 1;
    size_t next = 0;
    for (; next < count && !automaton->locations[queue[next]]->is_accepting; next++) {
        const struct flat_location *location = automaton->locations[queue[next]];
        for (size_t i = 0; i < location->edge_count; i++) {
            struct step step = {queue[next], &location->edges[i]};
            uint32_t target = step.edge->target;
            if (target != 0 && !arrivals[target].edge && aimed->ranks->ladders[target].count &&
                !note_marks(automaton, step, is_barred, NULL)) {
                arrivals[target] = step;
                queue[count++] = target;
            }
        }
    }
    for (uint32_t at = next < count ? queue[next] : 0; at != 0; at = arrivals[at].source) {
        note_marks(automaton, arrivals[at], NULL, is_met);
    }
    g_free(arrivals);
    g_free(queue);
    return next < count;
}
