#include "core/reach/walks.h"

#include "core/reach/answer.h"
#include "core/reduce/rambler.h"
#include "core/trace/replay.h"
#include "parallel/checkpoint.h"
#include "parallel/transport.h"

/* Walks go through the gaits in rounds. A round whose walks are four times as long comes half as
 * often, so short walks keep being tried while the longest get half of the steps. */
static const struct gait gaits[] = {
    {.earliest = 60, .latest = 40},
    {.earliest = 70, .latest = 30},
    {.earliest = 80, .latest = 20},
    {.earliest = 90, .latest = 10},
    {.earliest = 100},
    {.latest = 100},
    {.earliest = 10, .latest = 90},
    {.earliest = 20, .latest = 80},
    {.earliest = 30, .latest = 70},
    {.earliest = 40, .latest = 60},
    {.earliest = 40, .latest = 40},
};
enum { FIRST_LENGTH = 16, LENGTHS = 8 };
/* A walk's number is its serial on its hiker, counted from 1, then the rank, then the hiker. */
enum { HIKER_BITS = 14, SERIAL_SHIFT = HIKER_BITS + RANK_BITS };
/* Only a replay shows whether a stuck walk meets a goal with `deadlock`, and that costs much. */
enum { FREE_REPLAYS = 8, STEPS_FOR_A_REPLAY = 1 << 18 };
enum { STEPS_IN_A_LEG = 64 };

struct hiker {
    struct walks *walks;
    struct rambler *rambler;
    struct tester *tester;
    uint64_t number; /* of the present walk */
    size_t steps_left;
    uint64_t steps, vain_replays;
    struct trace *trace; /* of the last goal that was reached */
};

static bool asks_deadlock(const struct reach_question *question)
{
    return question->goal->traits & TRAIT_DEADLOCK;
}

static void hiker_free(struct hiker *hiker)
{
    if (hiker) {
        atomic_fetch_add(&hiker->walks->steps, hiker->steps);
        trace_free(hiker->trace);
        tester_free(hiker->tester);
        rambler_free(hiker->rambler);
        g_free(hiker);
    }
}

struct walks *walks_new(const struct system *system, const struct goal *const *goals,
                        struct reach_question *const *questions, size_t count,
                        const struct check_settings *settings)
{
    struct walks *walks = g_new(struct walks, 1);
    *walks = (struct walks){
        .system = system,
        .goals = goals,
        .questions = questions,
        .count = count,
        .index = goal_index_new(system, goals, count),
        .simd = settings->simd,
        .seed = settings->search.seed,
        .transport = settings->search.transport,
        .finders = g_new0(_Atomic uint64_t, count),
        .resting = g_async_queue_new_full((GDestroyNotify)hiker_free),
    };
    for (size_t i = 0; i < count; i++) {
        walks->seeks_deadlock |= asks_deadlock(questions[i]);
    }
    return walks;
}

void walks_free(struct walks *walks)
{
    if (walks) {
        g_async_queue_unref(walks->resting);
        g_free((void *)walks->finders);
        g_free(walks);
    }
}

struct hiker *hiker_new(struct walks *walks)
{
    struct hiker *self = g_new(struct hiker, 1);
    uint64_t rank = walks->transport ? walks->transport->rank : 0;
    *self = (struct hiker){
        walks, rambler_new(walks->system, walks->simd), tester_new(walks->system, walks->simd),
        .number = rank << HIKER_BITS | atomic_fetch_add(&walks->hikers, 1) % (1 << HIKER_BITS)};
    rambler_lend_ray(self->rambler, tester_expander(self->tester));
    return self;
}

void hiker_rest(struct hiker *hiker)
{
    if (hiker) {
        g_async_queue_push(hiker->walks->resting, hiker);
    }
}

struct hiker *hiker_resume(struct walks *walks)
{
    return g_async_queue_try_pop(walks->resting);
}

uint64_t hiker_steps(const struct hiker *hiker)
{
    return hiker->steps;
}

static enum stride begin_walk(struct hiker *self, uint64_t number)
{
    const struct walks *walks = self->walks;
    uint64_t serial = (number >> SERIAL_SHIFT) - 1;
    struct gait gait = gaits[serial % G_N_ELEMENTS(gaits)];
    gait.prefers_whole = serial % 2 == 0;
    gait.lingers = walks->seeks_deadlock && serial % 3 == 0;
    self->number = number;
    uint64_t round = serial / G_N_ELEMENTS(gaits) + 1;
    self->steps_left = (size_t)FIRST_LENGTH << 2 * __builtin_ctzll(round | 1 << (LENGTHS - 1));
    return rambler_start(self->rambler, IDENTITY_OF(walks->seed, number), gait);
}

static enum stride advance(struct hiker *self)
{
    self->steps++;
    enum stride stride = self->steps_left
                             ? rambler_step(self->rambler)
                             : begin_walk(self, self->number + ((uint64_t)1 << SERIAL_SHIFT));
    self->steps_left = stride == STRIDE_TAKEN ? self->steps_left - 1 : 0;
    return stride;
}

/* A walk ends where it seems to reach a goal, so that it can be repeated for that goal alone. */
static bool reaches(struct hiker *self, size_t goal, enum stride stride)
{
    const struct walks *walks = self->walks;
    const struct reach_question *question = walks->questions[goal];
    const struct atom_stack *atoms = NULL;
    if (question->gauge || stride != (asks_deadlock(question) ? STRIDE_STUCK : STRIDE_TAKEN)) {
        return false;
    }
    if (stride == STRIDE_TAKEN) {
        const uint64_t *state = rambler_state(self->rambler);
        tester_load(self->tester, state, state + walks->system->key_words);
        if (tester_test(self->tester, walks->goals[goal]) != OUTCOME_TAKEN) {
            return false;
        }
        atoms = tester_way(self->tester, OUTCOME_TAKEN).atoms;
    }
    self->steps_left = 0;
    if (self->vain_replays >= FREE_REPLAYS + self->steps / STEPS_FOR_A_REPLAY) {
        return false;
    }
    trace_free(self->trace);
    self->trace = rambler_trace(self->rambler, atoms);
    g_autofree char *fault = trace_replay(self->trace, question->goal);
    self->vain_replays += fault != NULL;
    return !fault;
}

size_t hiker_go(struct hiker *hiker, size_t steps, const uint64_t *open, uint32_t *reached)
{
    struct walks *walks = hiker->walks;
    size_t count = 0;
    for (size_t i = 0; i < steps && count == 0; i++) {
        enum stride stride = advance(hiker);
        size_t candidates =
            stride == STRIDE_FAULT
                ? 0
                : goal_index_list(walks->index, rambler_state(hiker->rambler), open, reached);
        for (size_t k = 0; k < candidates; k++) {
            uint32_t goal = reached[k];
            if (reaches(hiker, goal, stride)) {
                atomic_store(&walks->finders[goal], hiker->number);
                reached[count++] = goal;
            }
        }
    }
    return count;
}

struct trace *walks_witness(struct walks *walks, size_t goal)
{
    uint64_t number = over_ranks(walks->transport, REDUCE_MAX, atomic_load(&walks->finders[goal]));
    if (!number) {
        return NULL;
    }
    struct hiker *hiker = hiker_new(walks);
    hiker->number = number - ((uint64_t)1 << SERIAL_SHIFT);
    bool is_reached = false;
    do {
        is_reached = reaches(hiker, goal, advance(hiker));
    } while (hiker->steps_left);
    struct trace *trace = is_reached ? g_steal_pointer(&hiker->trace) : NULL;
    hiker_free(hiker);
    return trace;
}

/* The search shares out the work and keeps the limits. Its states are the legs of the journey, as a
 * binary tree, and testing one walks for a while. */
struct journey {
    struct walks *walks;
    uint64_t legs;
};

struct traveller {
    const struct journey *journey;
    struct hiker *hiker;
};

static void *open_traveller(void *shared)
{
    const struct journey *journey = shared;
    return g_memdup2(&(struct traveller){journey, hiker_new(journey->walks)},
                     sizeof(struct traveller));
}

static void close_traveller(void *context)
{
    hiker_free(((struct traveller *)context)->hiker);
    g_free(context);
}

static bool add_leg(struct batch *out, uint64_t leg)
{
    struct successor *state = batch_slot(out);
    *state = (struct successor){sizeof leg, 1};
    state->words[0] = leg;
    state->words[1] = 0;
    return batch_commit(out, 1);
}

static bool first_leg(void *context G_GNUC_UNUSED, struct batch *out)
{
    add_leg(out, 1);
    return true;
}

static bool next_legs(void *context, const uint64_t *key, const void *signature G_GNUC_UNUSED,
                      struct batch *out)
{
    if (2 * *key < ((struct traveller *)context)->journey->legs && add_leg(out, 2 * *key)) {
        add_leg(out, 2 * *key + 1);
    }
    return true;
}

static size_t walk_leg(void *context, const uint64_t *key G_GNUC_UNUSED,
                       const void *signature G_GNUC_UNUSED, bool is_new_key G_GNUC_UNUSED,
                       const uint64_t *open, uint32_t *reached)
{
    return hiker_go(((struct traveller *)context)->hiker, STEPS_IN_A_LEG, open, reached);
}

struct answer walks_run(struct walks *walks, uint64_t most_steps,
                        const struct search_settings *settings)
{
    struct space space = {
        .key_words = 1,
        .max_signature_bytes = sizeof(uint64_t),
        .order = signature_order(walks->simd, 1),
        .shared = &(struct journey){walks, most_steps / STEPS_IN_A_LEG},
        .open = open_traveller,
        .close = close_traveller,
        .initial = first_leg,
        .expand = next_legs,
        .goal_count = walks->count,
        .test = walk_leg,
    };
    for (size_t i = 0; i < walks->count; i++) {
        space.optional_goals += walks->questions[i]->is_optional;
    }
    struct search_settings unsaved = *settings;
    unsaved.identity = 0;
    unsaved.order = ORDER_BFS;
    unsaved.progress = NULL;
    struct search *search = search_run(&space, &unsaved);
    struct search_result result = *search_result(search);
    search_free(search);
    uint64_t steps = over_ranks(walks->transport, REDUCE_SUM, atomic_exchange(&walks->steps, 0));
    struct answer answer =
        result.end == SEARCH_EXHAUSTED || result.end == SEARCH_GOALS_REACHED
            ? answer_with_reason(
                  VERDICT_UNKNOWN,
                  "random walks found no witness, and cannot show that there is none")
            : answer_of_limit(result.end, settings);
    answer.statistics = (struct search_statistics){
        .explored = steps, .transitions = steps, .seconds = result.statistics.seconds};
    answer.techniques = TECHNIQUE_RANDOM_WALKS;
    return answer;
}
