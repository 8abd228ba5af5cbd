/* Measures conformance testing on seeded random specifications. docs/conformance.md has the method.
 *
 *   bench_conformance soundness [COUNT [FIRST_SEED]]              by default 1,000
 *   bench_conformance power [COUNT [FIRST_SEED [LOCATIONS]]]      by default 100, of 5 to 12
 * locations bench_conformance suite [COUNT [FIRST_SEED [LOCATIONS]]]      by default 20, of 50
 * locations bench_conformance estimate [COUNT [FIRST_SEED [LOCATIONS]]]   by default 5, of 50
 * locations bench_conformance print COUNT SEED LOCATIONS                  the specifications of the
 * last two */
#include "parallel/machine.h"
#include "tests/testgen/exercise.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MUTANTS_OF_A_KIND = 4, SOUNDNESS_STEPS = 200, EVENTS = 1000 * 1000, TENTHS = 10 };

struct job {
    uint32_t count, seed;
    int locations;
};

static bool measure_soundness(struct job job)
{
    struct soundness counts = {0};
    for (uint32_t i = 0; i < job.count; i++) {
        try_soundness(job.seed + i, SOUNDNESS_STEPS, &counts);
    }
    printf("%" PRIu64 " specifications (%" PRIu64 " not exact), %" PRIu64 " tests, %" PRIu64
           " steps: %" PRIu64 " false failures; %" PRIu64 " fair, %" PRIu64 " void\n",
           counts.specifications, counts.inexact, counts.tests, counts.steps, counts.false_failures,
           counts.fair_failures, counts.void_runs);
    return counts.false_failures == 0;
}

static void print_kills(const char *name, uint64_t mutants, uint64_t off_line, uint64_t on_line)
{
    double percent = 100.0 / (double)MAX(mutants, 1);
    printf("%-9s %5" PRIu64 " mutants, killed off-line %5" PRIu64 " (%5.1f%%), on-line %5" PRIu64
           " (%5.1f%%)\n",
           name, mutants, off_line, (double)off_line * percent, on_line, (double)on_line * percent);
}

static bool measure_power(struct job job)
{
    static const char *const names[] = {"guard", "deadline", "output", "reset", "silence"};
    struct power counts = {0};
    for (uint32_t seed = job.seed; seed < job.seed + job.count; seed++) {
        try_power(seed, job.locations ? job.locations : 5 + (int)(seed % 8), MUTANTS_OF_A_KIND,
                  &counts);
    }
    printf("%" PRIu64 " specifications (%" PRIu64 " not exact); %" PRIu64
           " mutants without a proof are left out\n",
           counts.specifications, counts.inexact, counts.unproved);
    for (int i = 0; i < MUTATIONS; i++) {
        print_kills(names[i], counts.mutants[i], counts.off_line[i], counts.on_line[i]);
    }
    print_kills("all", power_sum(counts.mutants), power_sum(counts.off_line),
                power_sum(counts.on_line));
    return true;
}

static int least_first(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts them. */
static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, least_first);
    return values[count / 2];
}

static char *controller_text(struct job job, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct blueprint blueprint = blueprint_controller(random, job.locations, BLUEPRINT_CLOCKS);
    return blueprint_text(&blueprint);
}

static bool measure_suites(struct job job)
{
    g_autofree double *seconds = g_new(double, job.count);
    for (uint32_t i = 0; i < job.count; i++) {
        g_autofree char *text = controller_text(job, job.seed + i);
        struct exercise exercise;
        exercise_open(&exercise, text, NULL, USUAL_GENERATION);
        seconds[i] = exercise.seconds;
        printf("seed %u: %zu edges, %zu tests, %s, %.2f s\n", job.seed + i,
               exercise.model->network->processes->edge_count,
               exercise.suite ? exercise.suite->test_count : 0,
               exercise.is_exact ? "exact" : "not exact", seconds[i]);
        exercise_close(&exercise);
    }
    double median = median_of(seconds, job.count);
    printf("median %.2f s, most %.2f s\n", median, seconds[job.count - 1]);
    return true;
}

/* The next action of a random run, as the planner would have it come: at the ends of a window, or
 * inside. False at a dead end. */
static bool draw_event(struct estimate *estimate, GRand *random, mpq_t delay, uint32_t *letter)
{
    enum { HORIZON = 8, PARTS = 16 };
    struct vista vista = estimate_look_ahead(estimate, HORIZON, PARTS);
    int options = 0;
    for (size_t i = 0; i < vista.states->count; i++) {
        const struct flat_location *location = spread_location(vista.terrain, vista.states, i);
        for (size_t n = 0; n < location->edge_count; n++) {
            const struct flat_edge *edge = &location->edges[n];
            if (edge->letter == SILENT || !spread_load(vista.terrain, vista.states, i) ||
                !terrain_enable(vista.terrain, edge)) {
                continue;
            }
            struct stretch window = terrain_stretch(vista.terrain, vista.terrain->zone);
            int64_t first = (window.from + 1) / 2;
            int64_t last = (window.to - 1) / 2;
            if (first <= last && g_rand_int_range(random, 0, ++options) == 0) {
                mpq_set_si(delay, g_rand_int_range(random, (gint32)first, (gint32)last + 1),
                           (unsigned long)vista.terrain->scale);
                *letter = edge->letter;
            }
        }
    }
    mpq_canonicalize(delay);
    return options > 0;
}

static bool follow_events(struct estimate *estimate, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *seconds = g_new0(double, EVENTS / TENTHS);
    mpq_t delay;
    mpq_init(delay);
    bool is_alive = true;
    for (int tenth = 0; is_alive && tenth < TENTHS; tenth++) {
        size_t most_zones = 0;
        for (size_t i = 0; is_alive && i < EVENTS / TENTHS; i++) {
            uint32_t letter = NO_LETTER;
            is_alive = draw_event(estimate, random, delay, &letter);
            double start = machine_seconds();
            is_alive =
                is_alive && estimate_wait(estimate, delay) && estimate_take(estimate, letter);
            seconds[i] = machine_seconds() - start;
            most_zones = MAX(most_zones, estimate_size(estimate));
        }
        double median = median_of(seconds, EVENTS / TENTHS);
        if (tenth == 0 || tenth == TENTHS - 1) {
            printf("%s tenth: median %.2f us, at most %zu zones, %" PRIu64 " kB resident%s",
                   tenth ? "last" : "first", 1e6 * median, most_zones,
                   machine_resident_bytes() >> 10, tenth ? "\n" : "; ");
        }
    }
    mpq_clear(delay);
    return is_alive && estimate_is_well(estimate);
}

static bool measure_estimates(struct job job)
{
    bool is_well = true;
    for (uint32_t seed = job.seed; is_well && seed < job.seed + job.count; seed++) {
        g_autofree char *text = controller_text(job, seed);
        struct exercise exercise;
        exercise_open(&exercise, text, NULL, (struct generation){0});
        struct estimate *estimate =
            estimate_new(exercise.specification, simd_best(), &exercise.pace);
        printf("seed %u: ", seed);
        is_well = follow_events(estimate, seed);
        estimate_free(estimate);
        exercise_close(&exercise);
    }
    return is_well;
}

static bool print_specifications(struct job job)
{
    for (uint32_t i = 0; i < job.count; i++) {
        g_autofree char *text = controller_text(job, job.seed + i);
        fputs(text, stdout);
    }
    return true;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(struct job job);
        struct job usual;
    } kinds[] = {{"soundness", measure_soundness, {1000, 0, 0}},
                 {"power", measure_power, {100, 0, 0}},
                 {"suite", measure_suites, {20, 0, 50}},
                 {"estimate", measure_estimates, {5, 0, 50}},
                 {"print", print_specifications, {1, 0, 50}}};
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(kinds); i++) {
        struct job job = kinds[i].usual;
        job.count = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : job.count;
        job.seed = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : job.seed;
        job.locations = argc > 4 ? (int)CLAMP(strtol(argv[4], NULL, 10), 2, BLUEPRINT_LOCATIONS)
                                 : job.locations;
        if (g_str_equal(argv[1], kinds[i].name) && job.count > 0) {
            return kinds[i].run(job) ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fputs("usage: bench_conformance soundness|power|suite|estimate|print [COUNT [FIRST_SEED "
          "[LOCATIONS]]]\n",
          stderr);
    return EXIT_FAILURE;
}
