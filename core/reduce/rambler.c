#include "core/reduce/rambler.h"

#include "core/eval/numbers.h"
#include "parallel/hash.h"

/* Clocks count ticks, and a strict bound is missed by one. Sums stay far below 2^63 in any walk
 * whose trace fits in memory, since a delay is at most 2^42. */
enum { TICK_BITS = 10, UNIT = 1 << TICK_BITS, LINGER_INTERVAL = 8 };
#define ENDLESS (INT64_MAX / 4)

/* Delays; empty if from > to. */
struct span_of_time {
    int64_t from, to;
};

/* A step that may be taken, with copies of what the expander will overwrite. */
struct choice {
    struct span_of_time window;
    uint64_t *target;
    GArray *parties, *assignments, *ceilings, *stopped;
    bool delays;
};

struct footstep {
    int64_t delay;
    uint32_t party_count;
};

struct rambler {
    struct stepper ray;
    struct expander *expander;
    struct gait gait;
    uint64_t random;

    int64_t *clocks, *next_clocks;
    bool *is_stopped;
    int32_t *opposites;
    struct span_of_time delays; /* the legal ones, of which some may have been let pass */

    uint32_t *candidates;
    struct choice choice;
    uint32_t choices; /* seen in this step */

    uint32_t *start;
    GArray *footsteps, *parties;
};

static uint64_t random_below(struct rambler *self, uint64_t count)
{
    self->random++;
    return (uint64_t)((__uint128_t)hash_key(&self->random, 1) * count >> 64);
}

/* The most ticks that the bound allows. */
static int64_t ticks_within(dbm_bound bound)
{
    return dbm_constant(bound) * UNIT - !dbm_is_weak(bound);
}

static void narrow(const struct rambler *self, struct span_of_time *window, struct clock_atom atom)
{
    int64_t value = self->clocks[atom_clock(atom)];
    int64_t slack = ticks_within(atom.bound) + (atom_is_upper(atom) ? -value : value);
    if (self->is_stopped[atom_clock(atom)]) {
        window->to = slack < 0 ? -1 : window->to;
    } else if (atom_is_upper(atom)) {
        window->to = MIN(window->to, slack);
    } else {
        window->from = MAX(window->from, -slack);
    }
}

static struct span_of_time window_of(const struct rambler *self, const struct clock_atom *atoms,
                                     size_t count)
{
    struct span_of_time window = self->delays;
    for (size_t i = 0; i < count; i++) {
        narrow(self, &window, atoms[i]);
    }
    return window;
}

/* The tightest bound with a whole constant that holds of this many ticks. */
static int32_t bound_above(int64_t ticks)
{
    int64_t bound = 2 * ((ticks + UNIT - 1) >> TICK_BITS) + ((ticks & (UNIT - 1)) == 0);
    return (int32_t)CLAMP(bound, -INT32_MAX, INT32_MAX);
}

/* The ray is kept up by `arrive`, and not by the expanders that share it. */
static size_t load(struct stepper *ray G_GNUC_UNUSED,
                   const struct clock_limits *const *limits G_GNUC_UNUSED,
                   const void *signature G_GNUC_UNUSED)
{
    return 0;
}

static bool admits(struct stepper *ray, const struct clock_atom *atoms, size_t count)
{
    struct span_of_time window = window_of((struct rambler *)ray, atoms, count);
    return window.from <= window.to;
}

static void refill(GArray *array, const void *items, size_t count)
{
    g_array_append_vals(g_array_set_size(array, 0), items, (guint)count);
}

/* Keeps each possible step with the same chance, and makes no successor. */
static size_t consider(struct stepper *ray, const struct clock_step *step, void *out G_GNUC_UNUSED)
{
    struct rambler *self = (struct rambler *)ray;
    struct expander *expander = self->expander;
    uint32_t height = expander->atoms.count;
    bool is_possible = expander_require_ceilings(expander);
    struct span_of_time window = window_of(self, expander->atoms.items, expander->atoms.count);
    expander->atoms.count = height;
    if (!is_possible || window.from > window.to || random_below(self, ++self->choices) != 0) {
        return 0;
    }
    struct choice *choice = &self->choice;
    choice->window = window;
    choice->delays = step->delays;
    copy_words(choice->target, expander->target, expander->system->words);
    refill(choice->parties, expander->parties, expander->party_count);
    refill(choice->assignments, step->assignments, step->assignment_count);
    refill(choice->ceilings, step->ceilings, step->ceiling_count);
    refill(choice->stopped, step->stopped, step->stopped_count);
    return 0;
}

void rambler_lend_ray(struct rambler *rambler, struct expander *expander)
{
    expander_borrow_stepper(expander, &rambler->ray);
}

struct rambler *rambler_new(const struct system *system, enum simd simd)
{
    size_t clock_count = system->network->clock_count;
    struct rambler *self = g_new(struct rambler, 1);
    int32_t *opposites = g_new(int32_t, 2 * clock_count);
    *self = (struct rambler){
        .ray = {.load = load, .admits = admits, .step = consider, .opposites = opposites},
        .expander = expander_new(system, simd),
        .clocks = g_new(int64_t, clock_count),
        .next_clocks = g_new(int64_t, clock_count),
        .is_stopped = g_new(bool, clock_count),
        .opposites = opposites,
        .candidates = g_new(uint32_t, system->trigger_count + 1),
        .choice = {.target = g_new(uint64_t, system->words),
                   .parties = g_array_new(FALSE, FALSE, sizeof(const struct move *)),
                   .assignments = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment)),
                   .ceilings = g_array_new(FALSE, FALSE, sizeof(struct clock_atom)),
                   .stopped = numbers_new()},
        .start = g_new(uint32_t, system->network->process_count),
        .footsteps = g_array_new(FALSE, FALSE, sizeof(struct footstep)),
        .parties = g_array_new(FALSE, FALSE, sizeof(struct party)),
    };
    rambler_lend_ray(self, self->expander);
    return self;
}

void rambler_free(struct rambler *rambler)
{
    GArray *arrays[] = {rambler->choice.parties,  rambler->choice.assignments,
                        rambler->choice.ceilings, rambler->choice.stopped,
                        rambler->footsteps,       rambler->parties};
    void *blocks[] = {rambler->clocks,    rambler->next_clocks, rambler->is_stopped,
                      rambler->opposites, rambler->candidates,  rambler->choice.target,
                      rambler->start};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        g_array_unref(arrays[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        g_free(blocks[i]);
    }
    expander_free(rambler->expander);
    g_free(rambler);
}

static void find_opposites(struct rambler *self)
{
    for (size_t clock = 1, count = self->expander->system->network->clock_count; clock < count;
         clock++) {
        int64_t value = self->clocks[clock];
        self->opposites[2 * clock] =
            bound_above(value + (self->is_stopped[clock] ? 0 : self->delays.to));
        self->opposites[2 * clock + 1] = bound_above(-value);
    }
}

static void move_clocks(struct rambler *self, int64_t delay)
{
    size_t count = self->expander->system->network->clock_count;
    const GArray *assignments = self->choice.assignments;
    for (size_t clock = 1; clock < count; clock++) {
        self->clocks[clock] += self->is_stopped[clock] ? 0 : delay;
    }
    for (size_t i = 0; i < assignments->len; i++) {
        struct clock_assignment set = g_array_index(assignments, struct clock_assignment, i);
        self->next_clocks[set.clock] = self->clocks[set.source] + (int64_t)set.value * UNIT;
    }
    for (size_t i = 0; i < assignments->len; i++) {
        uint32_t clock = g_array_index(assignments, struct clock_assignment, i).clock;
        self->clocks[clock] = self->next_clocks[clock];
    }
}

/* Makes the chosen step's target the state. */
static void arrive(struct rambler *self, int64_t delay)
{
    struct expander *expander = self->expander;
    const struct choice *choice = &self->choice;
    size_t count = expander->system->network->clock_count;
    move_clocks(self, delay);
    memset(self->is_stopped, 0, count * sizeof *self->is_stopped);
    for (size_t i = 0; i < choice->stopped->len; i++) {
        self->is_stopped[number_at(choice->stopped, i)] = true;
    }
    expander_load_words(expander, choice->target);
    self->delays = (struct span_of_time){0, choice->delays ? ENDLESS : 0};
    self->delays =
        window_of(self, (const struct clock_atom *)choice->ceilings->data, choice->ceilings->len);
    for (uint32_t clock = 1; choice->delays && clock < count; clock++) {
        if (expander->limits[clock]->ceiling != NO_CEILING) {
            narrow(self, &self->delays, clock_atom(clock, true, expander->limits[clock]->ceiling));
        }
    }
    find_opposites(self);
}

/* One trigger may have more actions than a walk should wait for. */
static bool has_seen_enough(struct batch *batch G_GNUC_UNUSED)
{
    return false;
}

/* Nothing is written to it. */
static struct batch idle_batch(struct rambler *self)
{
    char *room = (char *)self->choice.target;
    return (struct batch){room, room, batch_discard, has_seen_enough};
}

static enum stride stride_of(const struct rambler *self)
{
    return self->expander->failure.fault.kind != FAULT_NONE ? STRIDE_FAULT
           : self->choices                                  ? STRIDE_TAKEN
                                                            : STRIDE_STUCK;
}

enum stride rambler_start(struct rambler *rambler, uint64_t seed, struct gait gait)
{
    struct expander *expander = rambler->expander;
    const struct system *system = expander->system;
    struct batch batch = idle_batch(rambler);
    rambler->gait = gait;
    rambler->random = hash_key(&seed, 1);
    rambler->delays = (struct span_of_time){0, 0};
    rambler->choices = expander->party_count = expander->actions_tried = 0;
    memset(rambler->clocks, 0, system->network->clock_count * sizeof *rambler->clocks);
    memset(rambler->is_stopped, 0, system->network->clock_count * sizeof *rambler->is_stopped);
    g_array_set_size(rambler->footsteps, 0);
    g_array_set_size(rambler->parties, 0);
    find_opposites(rambler);
    expander_initial(expander, &batch);
    if (stride_of(rambler) != STRIDE_TAKEN) {
        return STRIDE_FAULT;
    }
    arrive(rambler, 0);
    for (size_t p = 0; p < system->network->process_count; p++) {
        rambler->start[p] = field_bits(&system->runners[p].location, expander->source);
    }
    return STRIDE_TAKEN;
}

static int64_t choose_delay(struct rambler *self, struct span_of_time window)
{
    if (window.to > ENDLESS / 2) {
        window.to = window.from + (self->expander->system->largest_constant + 1) * UNIT;
    }
    struct span_of_time whole = {(window.from + UNIT - 1) / UNIT, window.to / UNIT};
    bool is_whole = self->gait.prefers_whole && whole.from <= whole.to;
    window = is_whole ? whole : window;
    uint64_t percent = random_below(self, 100);
    int64_t delay = percent < self->gait.earliest ? window.from
                    : percent < self->gait.earliest + self->gait.latest
                        ? window.to
                        : window.from + (int64_t)random_below(self, window.to - window.from + 1);
    return is_whole ? delay * UNIT : delay;
}

/* Under priorities an action depends on all others. Else the first trigger that has one will do. */
static void choose_action(struct rambler *self)
{
    struct expander *expander = self->expander;
    struct batch batch = idle_batch(self);
    self->choices = expander->actions_tried = 0;
    if (expander->system->has_priorities) {
        expander_fire(expander, &batch);
        return;
    }
    size_t count = expander_sift(expander);
    memcpy(self->candidates, expander->candidates, count * sizeof *self->candidates);
    for (bool is_sound = true; is_sound && count && !self->choices; count--) {
        uint32_t *drawn = &self->candidates[random_below(self, count)];
        expander->candidates[0] = *drawn;
        expander->candidate_count = 1;
        *drawn = self->candidates[count - 1];
        is_sound = expander_fire(expander, &batch);
    }
}

enum stride rambler_step(struct rambler *rambler)
{
    if (rambler->gait.lingers && random_below(rambler, LINGER_INTERVAL) == 0) {
        rambler->delays.from = choose_delay(rambler, rambler->delays);
    }
    choose_action(rambler);
    enum stride stride = stride_of(rambler);
    if (stride != STRIDE_TAKEN) {
        return stride;
    }
    const GArray *moves = rambler->choice.parties;
    struct footstep footstep = {choose_delay(rambler, rambler->choice.window), moves->len};
    g_array_append_val(rambler->footsteps, footstep);
    for (size_t i = 0; i < moves->len; i++) {
        const struct move *move = g_array_index(moves, const struct move *, i);
        g_array_append_vals(rambler->parties, &(struct party){move->process, move->edge}, 1);
    }
    arrive(rambler, footstep.delay);
    return STRIDE_TAKEN;
}

const uint64_t *rambler_state(const struct rambler *rambler)
{
    return rambler->expander->source;
}

static void set_ticks(mpq_t time, int64_t ticks)
{
    mpq_set_si(time, ticks, UNIT);
    mpq_canonicalize(time);
}

struct trace *rambler_trace(const struct rambler *rambler, const struct atom_stack *atoms)
{
    const struct network *network = rambler->expander->system->network;
    struct trace *trace = trace_new(network);
    memcpy(trace->start, rambler->start, network->process_count * sizeof *trace->start);
    const struct party *parties = (const struct party *)rambler->parties->data;
    for (size_t i = 0; i < rambler->footsteps->len; i++) {
        struct footstep footstep = g_array_index(rambler->footsteps, struct footstep, i);
        set_ticks(trace->final_delay, footstep.delay);
        trace_append(trace, trace->final_delay, (struct action){parties, footstep.party_count});
        parties += footstep.party_count;
    }
    set_ticks(trace->final_delay,
              atoms ? window_of(rambler, atoms->items, atoms->count).from : rambler->delays.from);
    trace->ending = atoms ? ENDING_STATE : ENDING_DEADLOCK;
    return trace;
}
