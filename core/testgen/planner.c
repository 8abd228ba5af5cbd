#include "core/testgen/planner.h"

enum {
    GRAINS = 8,             /* to a unit of time: an open end is approached within one */
    FINEST_SCALE = 1 << 16, /* beyond it no tick is halved, lest denominators grow for ever */
    REAL_REACH = 4, /* how many times further than the constants silent edges are followed */
    VIRTUAL_REACH = 4096,
    MOST_DOUBLINGS = 6, /* of a wait beyond the horizon */
    ENOUGH_STATES = 64,
    MERGE_REACH = 16,
};

/* The better ones come first. */
enum merit { MERIT_SAFE, MERIT_HOPEFUL, MERIT_DOUBTFUL };

struct choice {
    const void *key; /* an edge, or for mere silence a location */
    uint32_t letter; /* or NO_LETTER for silence */
    struct stretch window;
    enum merit merit;
    const struct flat_location *source;
};

struct view {
    struct planner *planner;
    struct vista vista;
    struct terrain *terrain;
    dbm_bound soonest; /* for an input */
    dbm_bound end;     /* of the delays that are allowed */
    dbm_bound danger;  /* from here on, an output may undo the progress */
    int64_t grain;     /* in readings, as in struct stretch */
};

struct planner planner_open(struct estimate *estimate, uint64_t seed, const char *name)
{
    guint32 words[] = {(guint32)seed, (guint32)(seed >> 32), g_str_hash(name)};
    GRand *random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words));
    return (struct planner){estimate, random, curiosity_new(random),
                            .choices = g_array_new(FALSE, FALSE, sizeof(struct choice))};
}

void planner_close(struct planner *planner)
{
    curiosity_free(planner->curiosity);
    g_rand_free(planner->random);
    g_array_unref(planner->choices);
}

static struct choice *choice_at(const struct view *self, size_t index)
{
    return &g_array_index(self->planner->choices, struct choice, index);
}

static enum letter_kind kind_of(const struct view *self, uint32_t letter)
{
    return letter == NO_LETTER ? LETTER_PLAIN : self->terrain->automaton->letters[letter].kind;
}

static struct view look(struct planner *planner)
{
    int64_t parts = planner->leeway.parts ? planner->leeway.parts : GRAINS;
    int64_t span = vista_span(estimate_look_ahead(planner->estimate, 0, parts));
    int64_t least = (span + (planner->leeway.lead + planner->leeway.slack) / parts)
                    << 2 * planner->patience;
    struct vista vista = estimate_look_far(
        planner->estimate, least, least * (planner->leeway.parts ? REAL_REACH : VIRTUAL_REACH),
        ENOUGH_STATES, parts);
    g_array_set_size(planner->choices, 0);
    return (struct view){planner,
                         vista,
                         vista.terrain,
                         2 * planner->leeway.lead * (vista.terrain->scale / parts),
                         spread_end(vista.terrain, vista.states),
                         DBM_INFINITY,
                         2 * MAX(vista.terrain->scale / GRAINS, 1)};
}

static bool has_deadline(const struct view *self)
{
    return self->end < dbm_weak(self->vista.horizon);
}

/* With the readings of the terrain's zone. The windows of one edge are joined, since their ends
 * mean nothing. */
static void add_choice(const struct view *self, size_t state, const struct flat_edge *edge)
{
    GArray *choices = self->planner->choices;
    struct choice choice = {edge, edge->letter, terrain_stretch(self->terrain, self->terrain->zone),
                            MERIT_HOPEFUL,
                            spread_location(self->terrain, self->vista.states, state)};
    for (guint i = choices->len; i-- > 0 && choices->len - i <= MERGE_REACH;) {
        struct stretch other = choice_at(self, i)->window;
        if (choice_at(self, i)->key == edge && other.from <= choice.window.to &&
            choice.window.from <= other.to) {
            choice.window = (struct stretch){MIN(other.from, choice.window.from),
                                             MAX(other.to, choice.window.to)};
            g_array_remove_index(choices, i);
        }
    }
    bool has_no_tick =
        dbm_is_weak(choice.window.from) && choice.window.to == choice.window.from + 1;
    if (!has_no_tick || self->terrain->scale <= FINEST_SCALE ||
        kind_of(self, edge->letter) != LETTER_INPUT) {
        g_array_append_val(choices, choice);
    }
}

/* In real time, all states must allow the input throughout the window in which it may happen. */
static void allow_for_leeway(const struct view *self, size_t index)
{
    struct leeway leeway = self->planner->leeway;
    struct choice choice = *choice_at(self, index);
    int64_t readings = 2 * (self->terrain->scale / leeway.parts);
    struct stretch in_reach = {self->soonest, DBM_INFINITY};
    g_autoptr(GArray) refusals = stretches_new();
    g_autoptr(GArray) windows = stretches_new();
    spread_refusals(self->terrain, self->vista.states, choice.letter, refusals);
    stretches_add(windows, choice.window);
    for (size_t i = 0; i < refusals->len; i++) {
        stretches_remove(windows, g_array_index(refusals, struct stretch, i));
    }
    choice_at(self, index)->window = stretch_meet(choice.window, in_reach);
    choice_at(self, index)->merit = MERIT_DOUBTFUL;
    for (size_t i = 0; i < windows->len; i++) {
        choice.window = stretch_meet(g_array_index(windows, struct stretch, i), in_reach);
        choice.window.to -= leeway.slack * readings;
        g_array_append_val(self->planner->choices, choice);
    }
}

static void allow_for_real_time(const struct view *self)
{
    for (size_t i = self->planner->leeway.parts ? self->planner->choices->len : 0; i-- > 0;) {
        if (kind_of(self, choice_at(self, i)->letter) == LETTER_INPUT) {
            allow_for_leeway(self, i);
        }
    }
    for (guint i = self->planner->choices->len; i-- > 0;) {
        if (stretch_is_empty(choice_at(self, i)->window)) {
            g_array_remove_index_fast(self->planner->choices, i);
        }
    }
}

static dbm_bound reading_at(const struct view *self, struct stretch window, enum moment moment)
{
    dbm_bound first = dbm_is_weak(window.from) ? window.from - 1 + self->grain : window.from;
    dbm_bound last = dbm_is_weak(window.to) ? window.to - 1 : window.to - self->grain;
    if (first > last) {
        dbm_bound middle = (window.from + window.to - 1) / 2;
        return dbm_is_weak(middle) && middle > window.from ? middle - 1 : middle;
    }
    int64_t places = (last - first) / self->grain + 1;
    int64_t place = (int64_t)(g_rand_double(self->planner->random) * (double)places);
    return moment < MOMENT_INSIDE   ? first
           : moment > MOMENT_INSIDE ? last
                                    : first + MIN(place, places - 1) * self->grain;
}

/* A wait that reaches the deadline goes past it, or silence would never be caught. */
static dbm_bound end_of_wait(const struct view *self, struct stretch window)
{
    dbm_bound overtime = self->planner->leeway.parts ? self->grain : 2 * self->terrain->scale;
    dbm_bound end = dbm_strict(dbm_constant(window.to));
    return has_deadline(self) && window.to >= self->end ? end + overtime : end ? end : self->grain;
}

/* Nothing is known of what lies beyond a horizon that was cut short, so any distance will do. */
static dbm_bound end_of_silence(const struct view *self, struct stretch window)
{
    if (!self->vista.is_cut_short || self->planner->leeway.parts) {
        return end_of_wait(self, window);
    }
    int64_t units = self->vista.horizon / self->terrain->scale
                    << g_rand_int_range(self->planner->random, 0, MOST_DOUBLINGS + 1);
    int64_t span = vista_span(self->vista);
    units = g_rand_boolean(self->planner->random)
                ? units
                : MAX(span - self->vista.horizon / self->terrain->scale / 2, 1);
    return dbm_strict(terrain_multiply(self->terrain, units, self->terrain->scale));
}

static struct move move_for(const struct view *self, const struct choice *choice,
                            enum moment moment)
{
    enum letter_kind kind = kind_of(self, choice->letter);
    dbm_bound reading = kind == LETTER_INPUT    ? reading_at(self, choice->window, moment)
                        : kind == LETTER_SILENT ? reading_at(self, choice->window, MOMENT_OPENING)
                        : kind == LETTER_OUTPUT ? end_of_wait(self, choice->window)
                                                : end_of_silence(self, choice->window);
    return (struct move){kind == LETTER_INPUT ? choice->letter : NO_LETTER, reading,
                         2 * self->terrain->scale};
}

/* An output has one moment, since it is not for the tester to choose. */
static bool has_moment(const struct view *self, const struct choice *choice, enum moment moment)
{
    if (kind_of(self, choice->letter) != LETTER_INPUT) {
        return moment == (choice->letter == NO_LETTER ? MOMENT_INSIDE : MOMENT_CLOSING);
    }
    return moment == MOMENT_INSIDE ||
           moment == (choice->window.from > self->soonest ? MOMENT_OPENING : MOMENT_AT_ONCE) ||
           moment == (choice->window.to < self->end ? MOMENT_CLOSING : MOMENT_AT_LAST);
}

static struct offer offer_of(const struct view *self, const struct choice *choice,
                             enum moment moment)
{
    struct offer offer = {choice->key, .moment = moment,
                          .is_output = kind_of(self, choice->letter) == LETTER_OUTPUT};
    if (choice->letter != NO_LETTER) {
        const struct flat_edge *edge = choice->key;
        offer.target = self->terrain->automaton->locations[edge->target];
        offer.is_idle = edge->assignment_count == 0 && offer.target == choice->source;
    }
    return offer;
}

/* There must be a choice. */
static struct move choose(const struct view *self)
{
    struct planner *planner = self->planner;
    const struct choice *best = choice_at(self, 0);
    enum moment best_moment = MOMENT_INSIDE;
    double least = G_MAXDOUBLE;
    for (size_t i = 0; i < planner->choices->len; i++) {
        const struct choice *choice = choice_at(self, i);
        for (enum moment moment = 0; moment < MOMENTS; moment++) {
            if (!has_moment(self, choice, moment)) {
                continue;
            }
            double cost = curiosity_appraise(planner->curiosity, offer_of(self, choice, moment));
            if (choice->merit < best->merit || (choice->merit == best->merit && cost < least)) {
                best = choice;
                best_moment = moment;
                least = cost;
            }
        }
    }
    curiosity_take(planner->curiosity, offer_of(self, best, best_moment));
    for (size_t i = 0; i < self->vista.states->count; i++) {
        curiosity_note_location(planner->curiosity,
                                spread_location(self->terrain, self->vista.states, i));
    }
    return move_for(self, best, best_moment);
}

/* Whether it takes no input and allows everything else for ever, so that there is nothing to learn.
 */
static bool is_beyond_judgement(const struct automaton *automaton, uint32_t number)
{
    const struct flat_location *location = automaton->locations[number];
    size_t outputs = 0;
    for (size_t i = 0; i < automaton->letter_count; i++) {
        outputs += automaton->letters[i].kind == LETTER_OUTPUT;
    }
    bool is = location->edge_count == outputs && location->invariant.count == 0;
    for (size_t i = 0; is && i < location->edge_count; i++) {
        const struct flat_edge *edge = &location->edges[i];
        is = edge->target == number && edge->guard.count == 0 &&
             automaton->letters[edge->letter].kind == LETTER_OUTPUT &&
             (i == 0 || edge->letter > edge[-1].letter);
    }
    return is;
}

static void list_actions(const struct view *self, size_t state)
{
    const struct spread *states = self->vista.states;
    const struct flat_location *location = spread_location(self->terrain, states, state);
    for (size_t n = 0; n < location->edge_count; n++) {
        const struct flat_edge *edge = &location->edges[n];
        if (kind_of(self, edge->letter) == LETTER_SILENT) {
            self->planner->may_change = true;
        } else if (spread_load(self->terrain, states, state) &&
                   terrain_enable(self->terrain, edge)) {
            add_choice(self, state, edge);
        }
    }
}

struct move planner_wander(struct planner *planner)
{
    struct view self = look(planner);
    struct choice silence = {NULL, NO_LETTER, {0, self.end}, .merit = MERIT_DOUBTFUL};
    planner->may_change = false;
    for (size_t i = 0; i < self.vista.states->count; i++) {
        silence.key =
            silence.key ? silence.key : spread_location(self.terrain, self.vista.states, i);
        if (!is_beyond_judgement(self.terrain->automaton, self.vista.states->states[i].location)) {
            list_actions(&self, i);
        }
    }
    allow_for_real_time(&self);
    planner->is_dead_end = planner->choices->len == 0;
    for (size_t i = 0; i < planner->choices->len; i++) {
        silence.merit = MIN(silence.merit, choice_at(&self, i)->merit);
    }
    g_array_append_val(planner->choices, silence);
    return choose(&self);
}

static uint32_t rank_now(const struct view *self, const struct ranks *ranks)
{
    const struct spread *states = self->vista.states;
    uint32_t rank = NO_RANK;
    for (size_t i = 0; i < states->count; i++) {
        const struct ladder *ladder = &ranks->ladders[states->states[i].location];
        for (size_t k = 0; k < ladder->count && ladder->rungs[k].rank < rank; k++) {
            if (spread_load(self->terrain, states, i) &&
                terrain_keep_within(self->terrain, stretch_closed(0, 0)) &&
                terrain_require(self->terrain, ladder->rungs[k].where)) {
                rank = ladder->rungs[k].rank;
            }
        }
    }
    return rank;
}

static void list_descents(struct view *self, size_t state, const struct flat_edge *edge,
                          const struct ladder *ladder, uint32_t rank)
{
    struct terrain *terrain = self->terrain;
    if (!spread_load(terrain, self->vista.states, state) || !terrain_take(terrain, edge)) {
        return;
    }
    g_autoptr(GArray) astray = stretches_new();
    stretches_add(astray, terrain_stretch(terrain, terrain->zone));
    zone_copy(terrain->space, terrain->wide, terrain->zone);
    for (size_t i = 0; i < ladder->count && ladder->rungs[i].rank < rank; i++) {
        zone_copy(terrain->space, terrain->zone, terrain->wide);
        if (terrain_require(terrain, ladder->rungs[i].where)) {
            stretches_remove(astray, terrain_stretch(terrain, terrain->zone));
            add_choice(self, state, edge);
        }
    }
    if (astray->len && kind_of(self, edge->letter) == LETTER_OUTPUT) {
        self->danger = MIN(self->danger, g_array_index(astray, struct stretch, 0).from);
    }
}

static void find_safe_choices(const struct view *self)
{
    for (size_t i = 0; i < self->planner->choices->len; i++) {
        struct choice *choice = choice_at(self, i);
        bool is_safe = kind_of(self, choice->letter) == LETTER_OUTPUT
                           ? has_deadline(self) && self->danger == DBM_INFINITY
                           : choice->window.from < self->danger;
        if (is_safe && choice->merit == MERIT_HOPEFUL) {
            choice->merit = MERIT_SAFE;
            choice->window.to = MIN(choice->window.to, self->danger);
        }
    }
}

/* Gives whether there is a choice. */
static bool list_below(struct view *self, const struct ranks *ranks, uint32_t rank)
{
    const struct spread *states = self->vista.states;
    for (size_t i = 0; i < states->count; i++) {
        const struct flat_location *location = spread_location(self->terrain, states, i);
        for (size_t k = 0; k < location->edge_count; k++) {
            list_descents(self, i, &location->edges[k], &ranks->ladders[location->edges[k].target],
                          rank);
        }
    }
    allow_for_real_time(self);
    if (rank != NO_RANK) {
        find_safe_choices(self);
    }
    return self->planner->choices->len > 0;
}

bool planner_advance(struct planner *planner, const struct ranks *ranks, bool may_detour,
                     struct move *move)
{
    struct view self = look(planner);
    planner->rank = rank_now(&self, ranks);
    if ((may_detour || !list_below(&self, ranks, planner->rank)) &&
        !list_below(&self, ranks, NO_RANK)) {
        return false;
    }
    *move = choose(&self);
    return true;
}
