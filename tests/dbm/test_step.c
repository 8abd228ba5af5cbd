/* Random runs of steps, each compared with the signature of the true successor zone. The stepper
 * sees only signatures, so capped and dead entries are carried from step to step. */
#include "dbm/order.h"
#include "dbm/step.h"
#include "tests/dbm/reference.h"
#include "tests/dbm/support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CLOCKS = 260, MOST_ITEMS = 4, FAVOURITES = 4, STEPS_IN_A_RUN = 40, UNWRITTEN = 0x5A };

struct features {
    bool copies, stopwatches;
};

struct run {
    struct features features;
    size_t clock_count, lane_bytes;
    int64_t largest;
    unsigned density; /* the percentage of limits that are present */
    uint32_t favourites[FAVOURITES];
    struct stepper *steppers[SIMD_COUNT];
    struct reference *zone, *next_zone;
    struct clock_limits limits[MOST_CLOCKS], next_limits[MOST_CLOCKS];
    char *expected, *actual;
};

struct random_step {
    struct clock_step step;
    struct clock_atom guards[MOST_ITEMS], ceilings[MOST_ITEMS];
    struct clock_assignment assignments[MOST_ITEMS];
    struct clock_limits changes[4 * MOST_ITEMS];
    uint32_t stopped[MOST_ITEMS];
};

/* A few clocks come up often, so that steps bear on each other however many clocks there are. */
static uint32_t random_clock(const struct run *run)
{
    return random_chance(60) ? run->favourites[random_below(FAVOURITES)]
                             : (uint32_t)random_between(1, (int64_t)run->clock_count - 1);
}

/* From 0 to `most`, and often at either end. */
static int32_t random_constant(int64_t most)
{
    int64_t offset = random_between(0, random_chance(50) ? smaller(most, 2) : most);
    return (int32_t)(random_chance(50) ? offset : most - offset);
}

static int32_t random_limit(const struct run *run, int64_t most)
{
    most = smaller(most, run->largest);
    if (most < 0 || !random_chance(run->density)) {
        return NO_LIMIT;
    }
    return random_chance(50) ? (int32_t)most : random_constant(most);
}

/* An atom within `limit`, often right at an end of the clock's range in the zone. */
static struct clock_atom random_atom(const struct run *run, uint32_t clock, bool is_upper,
                                     int32_t limit)
{
    int64_t constant = random_constant(limit);
    if (random_chance(50)) {
        int64_t end = random_chance(50) ? dbm_constant(AT(run->zone, clock, 0))
                                        : -dbm_constant(AT(run->zone, 0, clock));
        constant = larger(0, smaller(limit, end + random_between(-1, 1)));
    }
    bool is_weak = constant == 0 ? is_upper : random_chance(50);
    return clock_atom(clock, is_upper, 2 * (is_upper ? constant : -constant) + is_weak);
}

static uint32_t random_atoms(const struct run *run, const struct clock_limits *limits,
                             unsigned percent_upper, struct clock_atom *atoms)
{
    uint32_t count = 0;
    for (size_t tries = random_below(MOST_ITEMS + 1); tries > 0; tries--) {
        uint32_t clock = random_clock(run);
        bool is_upper = random_chance(percent_upper);
        int32_t limit = is_upper ? limits[clock].upper : limits[clock].lower;
        if (limit != NO_LIMIT) {
            atoms[count++] = random_atom(run, clock, is_upper, limit);
        }
    }
    return count;
}

static struct clock_limits random_limits(const struct run *run, uint32_t clock, int64_t most_lower,
                                         int64_t most_upper)
{
    struct clock_limits limits = {.clock = clock, .ceiling = NO_CEILING};
    limits.lower = random_limit(run, most_lower);
    limits.upper = random_limit(run, most_upper);
    if (limits.upper != NO_LIMIT && random_below(run->clock_count + 2) < 2) {
        limits.ceiling = random_atom(run, clock, true, limits.upper).bound;
    }
    return limits;
}

static bool constrain_all(struct reference *zone, const struct clock_atom *atoms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t clock = atom_clock(atoms[i]);
        bool is_upper = atom_is_upper(atoms[i]);
        if (!reference_constrain(zone, is_upper ? clock : 0, is_upper ? 0 : clock,
                                 atoms[i].bound)) {
            return false;
        }
    }
    return true;
}

static struct clock_assignment random_assignment(const struct run *run,
                                                 const struct reference *guarded)
{
    struct clock_assignment assignment = {.clock = random_clock(run)};
    if (run->features.copies && random_chance(50)) {
        assignment.source = random_clock(run);
    }
    if (random_chance(40)) {
        int64_t floor = -dbm_constant(AT(guarded, 0, assignment.source));
        assignment.value = floor > 0 && random_chance(50)
                               ? -random_constant(smaller(floor, run->largest))
                               : random_constant(run->largest);
    }
    return assignment;
}

/* Gives the clock new limits, as high as the contract allows or lower. */
static void change_limits(struct run *run, struct random_step *random, uint32_t clock)
{
    struct clock_assignment origin = {clock, clock, 0};
    for (size_t i = 0; i < random->step.assignment_count; i++) {
        origin = random->assignments[i].clock == clock ? random->assignments[i] : origin;
    }
    struct clock_limits source = run->limits[origin.source];
    int64_t rise = origin.source == 0 ? run->largest : origin.value;
    run->next_limits[clock] = random_limits(run, clock, source.lower + rise, source.upper + rise);
    random->changes[random->step.change_count++] = run->next_limits[clock];
}

static void choose_effects(struct run *run, struct random_step *random,
                           const struct reference *guarded)
{
    struct clock_step *step = &random->step;
    step->assignment_count = (uint32_t)random_below(MOST_ITEMS);
    for (size_t i = 0; i < step->assignment_count; i++) {
        random->assignments[i] = random_assignment(run, guarded);
        step->copies |= random->assignments[i].source != 0;
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        if (random->assignments[i].source != 0 || random_chance(70)) {
            change_limits(run, random, random->assignments[i].clock);
        }
    }
    while (step->change_count < COUNT(random->changes) && random_chance(25)) {
        change_limits(run, random, random_clock(run));
    }
    if (random_chance(25)) {
        step->ceiling_count = random_atoms(run, run->next_limits, 100, random->ceilings);
    }
    step->stopped_count = run->features.stopwatches ? (uint32_t)random_below(MOST_ITEMS) : 0;
    for (size_t i = 0; i < step->stopped_count; i++) {
        random->stopped[i] = random_clock(run);
    }
}

static bool require_ceilings(struct run *run, const struct clock_step *step)
{
    for (size_t x = 1; x < run->clock_count; x++) {
        int32_t ceiling = run->next_limits[x].ceiling;
        if (ceiling != NO_CEILING && !reference_constrain(run->next_zone, x, 0, ceiling)) {
            return false;
        }
    }
    return constrain_all(run->next_zone, step->ceilings, step->ceiling_count);
}

/* Takes `next_zone` from the guarded zone to the successor, and returns its signature's size. */
static size_t expect_successor(struct run *run, const struct clock_step *step)
{
    reference_assign(run->next_zone, step->assignments, step->assignment_count);
    if (!require_ceilings(run, step)) {
        return 0;
    }
    if (step->delays) {
        reference_up(run->next_zone, step->stopped, step->stopped_count);
        assert_true(require_ceilings(run, step));
    }
    return reference_signature(run->next_zone, run->next_limits, run->lane_bytes, run->expected);
}

static void check_admits(const struct run *run, const struct clock_step *step, bool is_admitted)
{
    EACH_SIMD (simd) {
        struct stepper *stepper = run->steppers[simd];
        assert_int_equal(stepper->admits(stepper, step->guards, step->guard_count), is_admitted);
        for (size_t i = 0; i < step->guard_count; i++) {
            struct clock_atom atom = step->guards[i];
            size_t clock = atom_clock(atom);
            dbm_bound opposite =
                atom_is_upper(atom) ? AT(run->zone, 0, clock) : AT(run->zone, clock, 0);
            assert_int_equal(stepper_admits(stepper, atom),
                             dbm_add(opposite, atom.bound) >= DBM_ZERO);
        }
    }
}

static void check_step(const struct run *run, const struct clock_step *step, size_t size)
{
    EACH_SIMD (simd) {
        struct stepper *stepper = run->steppers[simd];
        run->actual[size + SIGNATURE_SLACK] = UNWRITTEN;
        assert_int_equal(stepper->step(stepper, step, run->actual), size);
        assert_int_equal(run->actual[size + SIGNATURE_SLACK], UNWRITTEN);
        if (memcmp(run->actual, run->expected, size) != 0) {
            print_error("%s, %zu clocks, constants up to %" PRId64 "\n", simd_name(simd),
                        run->clock_count, run->largest);
            assert_memory_equal(run->actual, run->expected, size);
        }
    }
}

static void check_entries(const struct run *run, struct stepper *stepper, size_t size)
{
    size_t at = 0;
    for (uint32_t x = 0; x < run->clock_count; x++) {
        for (uint32_t y = 0; y < run->clock_count && run->limits[x].upper != NO_LIMIT; y++) {
            if (run->limits[y].lower != NO_LIMIT) {
                assert_int_equal(stepper->entry(stepper, y, x),
                                 lane_get(run->expected, run->lane_bytes, at++));
            }
        }
    }
    assert_int_equal(size, at * run->lane_bytes);
}

/* `expected` holds the signature, even if NULL stands for it. */
static void load(struct run *run, const void *signature)
{
    const struct clock_limits *limits[MOST_CLOCKS] = {NULL};
    for (size_t x = 1; x < run->clock_count; x++) {
        limits[x] = &run->limits[x];
    }
    EACH_SIMD (simd) {
        struct stepper *stepper = run->steppers[simd];
        check_entries(run, stepper, stepper->load(stepper, limits, signature));
    }
}

static void try_step(struct run *run)
{
    struct random_step random = {.step = {.guards = random.guards,
                                          .assignments = random.assignments,
                                          .changes = random.changes,
                                          .ceilings = random.ceilings,
                                          .stopped = random.stopped,
                                          .delays = random_chance(75)}};
    struct clock_step *step = &random.step;
    bool has_clocks = run->clock_count > 1;
    step->guard_count = has_clocks ? random_atoms(run, run->limits, 50, random.guards) : 0;
    reference_copy(run->next_zone, run->zone);
    bool is_admitted = constrain_all(run->next_zone, step->guards, step->guard_count);
    check_admits(run, step, is_admitted);

    memcpy(run->next_limits, run->limits, run->clock_count * sizeof *run->limits);
    if (has_clocks) {
        choose_effects(run, &random, is_admitted ? run->next_zone : run->zone);
    }
    size_t size = is_admitted ? expect_successor(run, step) : 0;
    check_step(run, step, size);
    if (size > 0 && random_chance(85)) {
        reference_copy(run->zone, run->next_zone);
        memcpy(run->limits, run->next_limits, run->clock_count * sizeof *run->limits);
        load(run, run->expected);
    }
}

static void take_run(struct run *run, int64_t largest)
{
    static const unsigned densities[] = {100, 100, 90, 60, 15};
    run->largest = random_chance(65) ? largest : random_between(0, 8);
    run->density = densities[random_below(COUNT(densities))];
    for (size_t i = 0; i < FAVOURITES; i++) {
        size_t last = run->clock_count - 1;
        run->favourites[i] = (uint32_t)(i == 0 ? last : 1 + random_below(last));
    }
    run->zone = reference_new(run->clock_count);
    for (uint32_t x = 1; x < run->clock_count; x++) {
        run->limits[x] = random_limits(run, x, largest, largest);
    }
    reference_signature(run->zone, run->limits, run->lane_bytes, run->expected);
    load(run, NULL);
    for (int i = 0; i < STEPS_IN_A_RUN; i++) {
        try_step(run);
    }
    free(run->zone);
}

static void take_runs(struct features features, size_t clock_count, int64_t largest)
{
    struct run run = {.features = features,
                      .clock_count = clock_count,
                      .lane_bytes = signature_lane_bytes(largest),
                      .next_zone = reference_new(clock_count)};
    size_t bytes = clock_count * clock_count * run.lane_bytes + SIGNATURE_SLACK;
    run.expected = allocate(bytes, 1);
    run.actual = allocate(bytes + 1, 1);
    EACH_SIMD (simd) {
        run.steppers[simd] = stepper_new(simd, run.lane_bytes, clock_count);
        assert_non_null(run.steppers[simd]);
    }
    for (size_t runs = 1 + 8000 / (40 + clock_count * clock_count); runs > 0; runs--) {
        take_run(&run, largest);
    }
    EACH_SIMD (simd) {
        free(run.steppers[simd]);
    }
    free(run.next_zone);
    free(run.expected);
    free(run.actual);
}

static const int64_t largest_constants[] = {62, 16382, DBM_MAX_CONSTANT};

static void take_runs_of_all_sizes(struct features features)
{
    static const size_t clock_counts[] = {1,  2,  3,  4,  5,  6,  7,  8,   9,   15, 16,
                                          17, 31, 32, 33, 63, 64, 65, 128, 129, 257};
    for (size_t i = 0; i < COUNT(clock_counts); i++) {
        for (size_t width = 0; width < COUNT(largest_constants); width++) {
            take_runs(features, clock_counts[i], largest_constants[width]);
        }
    }
}

static void lanes_are_the_narrowest_that_fit(void **state)
{
    (void)state;
    assert_int_equal(signature_lane_bytes(0), 1);
    assert_int_equal(signature_lane_bytes(62), 1);
    assert_int_equal(signature_lane_bytes(63), 2);
    assert_int_equal(signature_lane_bytes(16382), 2);
    assert_int_equal(signature_lane_bytes(16383), 4);
    assert_int_equal(signature_lane_bytes(DBM_MAX_CONSTANT), 4);
}

static void steps_give_the_true_signature(void **state)
{
    (void)state;
    take_runs_of_all_sizes((struct features){.copies = false});
}

static void copies_give_the_true_signature(void **state)
{
    (void)state;
    take_runs_of_all_sizes((struct features){.copies = true});
}

static void stopwatches_give_the_usual_over_approximation(void **state)
{
    (void)state;
    take_runs_of_all_sizes((struct features){.copies = true, .stopwatches = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_are_the_narrowest_that_fit),
        seeded_test(steps_give_the_true_signature),
        seeded_test(copies_give_the_true_signature),
        seeded_test(stopwatches_give_the_usual_over_approximation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
