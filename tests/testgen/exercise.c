#include "tests/testgen/exercise.h"

#include "core/game/words.h"
#include "tests/testgen/witness.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

enum { TOLERANCE = UNIT / 10, WITNESS_NODES = 10000, MOST_DRAWS = 100 };

static char *write_file(const struct exercise *self, const char *name, const char *text)
{
    char *path = g_build_filename(self->folder, name, NULL);
    if (!g_file_set_contents(path, text, -1, NULL)) {
        g_error("cannot write %s", path);
    }
    return path;
}

static void require(bool holds, struct diag *diag)
{
    if (!holds) {
        g_error("%s", diag->text ? diag->text->str : "a limit was reached");
    }
}

static void read_back(struct exercise *self, struct diag *diag)
{
    self->suite = suite_read(self->folder, diag);
    require(self->suite, diag);
    self->scripts = g_new0(struct script, self->suite->test_count);
    for (size_t i = 0; i < self->suite->test_count; i++) {
        self->is_exact &= self->suite->tests[i].is_exact;
    }
}

const struct script *exercise_script(struct exercise *exercise, size_t number)
{
    struct diag diag = {0};
    struct script *script = &exercise->scripts[number];
    require(script->ranks ||
                script_read(script, exercise->folder, exercise->suite,
                            &exercise->suite->tests[number], simd_best(), &exercise->pace, &diag),
            &diag);
    diag_clear(&diag);
    return script;
}

void exercise_open(struct exercise *exercise, const char *text, const char *purpose,
                   struct generation generation)
{
    struct diag diag = {0};
    struct roles roles = {.inputs = (const char *const[]){"a", "b", "c", NULL},
                          .outputs = (const char *const[]){"p", "q", "r", NULL}};
    *exercise =
        (struct exercise){g_dir_make_tmp("foliot-XXXXXX", NULL),
                          pace_start(&(struct search_settings){.threads = 1}), .is_exact = true};
    g_autofree char *path = write_file(exercise, "specification.tck", text);
    g_autofree char *purpose_path = purpose ? write_file(exercise, "goal.tck", purpose) : NULL;
    exercise->model = model_read(path, NULL, 0, &diag);
    require(exercise->model, &diag);
    exercise->specification = specification_of(exercise->model->network, roles, &diag);
    require(exercise->specification, &diag);
    generation.network = exercise->model->network;
    generation.purposes = (const char *const *)&purpose_path;
    generation.purpose_count = purpose != NULL;
    generation.simd = simd_best();
    struct suite *suite =
        suite_generate(exercise->specification, &generation, &exercise->pace, &diag);
    require(suite && (!suite->test_count || suite_write(suite, exercise->folder, &diag)), &diag);
    exercise->seconds = pace_seconds(&exercise->pace);
    if (suite && suite->test_count) {
        read_back(exercise, &diag);
    }
    suite_free(suite);
    diag_clear(&diag);
}

static size_t test_count(const struct exercise *self)
{
    return self->suite ? self->suite->test_count : 0;
}

void exercise_close(struct exercise *exercise)
{
    for (size_t i = 0; i < test_count(exercise); i++) {
        script_clear(&exercise->scripts[i]);
    }
    g_free(exercise->scripts);
    suite_free(exercise->suite);
    automaton_free(exercise->specification);
    model_free(exercise->model);
    g_autoptr(GDir) folder = g_dir_open(exercise->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(exercise->folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(exercise->folder);
    g_free(exercise->folder);
}

struct trial exercise_trial(struct exercise *exercise, struct mock *mock, uint64_t seed)
{
    mock_open(mock);
    return (struct trial){&mock->box,  {.patience = USUAL_PATIENCE},
                          seed,        USUAL_STEPS,
                          USUAL_COUNT, USUAL_COUNT,
                          simd_best(), &exercise->pace};
}

/* The on-line test comes after those of the suite. */
static struct test_result run_numbered(struct exercise *self, size_t number,
                                       const struct trial *trial)
{
    return number < test_count(self)
               ? test_off_line(exercise_script(self, number), &self->suite->tests[number], trial)
               : test_on_line(self->specification, trial);
}

/* Whether the specification has the trace up to an output or a delay, and not with it. */
static bool shows_fault(struct exercise *self, const char *trace)
{
    g_auto(GStrv) words = g_strsplit(trace, " ", -1);
    struct estimate *estimate = estimate_new(self->specification, simd_best(), &self->pace);
    bool is_trace = true;
    bool is_input = false;
    mpq_t delay;
    mpq_init(delay);
    for (char **word = words; is_trace && *word; word++) {
        uint32_t letter = automaton_find_letter(self->specification, *word);
        is_input = letter < INPUTS;
        is_trace = rational_parse(delay, *word) ? estimate_wait(estimate, delay)
                                                : estimate_take(estimate, letter);
    }
    mpq_clear(delay);
    estimate_free(estimate);
    return !is_trace && !is_input;
}

/* It does not conform if it ignores an input that another of its runs would have taken, or if the
 * blueprint blocks time. Then its true trace must show the fault. */
static void try_mock(struct exercise *self, struct mock *mock, const struct trial *trial,
                     struct soundness *counts)
{
    for (size_t i = 0; i <= test_count(self); i++) {
        struct test_result result = run_numbered(self, i, trial);
        counts->tests++;
        counts->steps += result.steps;
        if (result.verdict == TEST_FAIL && mock->is_void) {
            counts->void_runs++;
        } else if (result.verdict == TEST_FAIL && mock->has_strayed &&
                   shows_fault(self, mock->trace->str)) {
            counts->fair_failures++;
        } else if (result.verdict == TEST_FAIL || result.trouble) {
            counts->false_failures++;
            fprintf(stderr, "seed %" G_GUINT64_FORMAT ", test %zu: %s\nallowed: %s\ntrace: %s\n%s",
                    trial->seed, i, result.reason, result.allowed ? result.allowed : "",
                    result.trace, self->model->text);
        }
        test_result_clear(&result);
    }
}

/* An output, or a silent edge, while the first clock is low and an input is not long ago. */
static char *wild_purpose(GRand *random)
{
    static const char *const actions[] = {"p", "q", "tau"};
    return g_strdup_printf(
        "system:goal\nevent:a\nevent:p\nevent:q\nevent:tau\nclock:1:x1\nclock:1:own\nprocess:Goal\n"
        "location:Goal:first{initial:}\nlocation:Goal:second{}\nlocation:Goal:done{labels:"
        "accepting}\n"
        "edge:Goal:first:second:a{do:own=0}\nedge:Goal:first:first:a{}\n"
        "edge:Goal:second:done:%s{provided:x1<=%d&&own<%d}\n",
        actions[g_rand_int_range(random, 0, G_N_ELEMENTS(actions))], g_rand_int_range(random, 1, 4),
        g_rand_int_range(random, 1, 4));
}

void try_soundness(uint32_t seed, uint64_t steps, struct soundness *counts)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct blueprint blueprint = blueprint_wild(random);
    g_autofree char *text = blueprint_text(&blueprint);
    g_autofree char *purpose = seed % 2 ? wild_purpose(random) : NULL;
    struct generation generation = USUAL_GENERATION;
    if (seed % 3 == 0) {
        generation.clock_count = generation.max_constant = 1;
    }
    struct exercise exercise;
    exercise_open(&exercise, text, purpose, generation);
    bool stalls = g_rand_boolean(random);
    struct mock mock = {.blueprint = &blueprint,
                        random,
                        true,
                        TOLERANCE / (1 + stalls),
                        stalls ? 3 * TOLERANCE : 0};
    struct trial trial = exercise_trial(&exercise, &mock, seed);
    trial.steps = steps;
    try_mock(&exercise, &mock, &trial, counts);
    trial.steps = steps / 4;
    trial.time.unit = UNIT;
    trial.time.tolerance = TOLERANCE;
    try_mock(&exercise, &mock, &trial, counts);
    mock_close(&mock);
    counts->specifications++;
    counts->inexact += !exercise.is_exact;
    exercise_close(&exercise);
}

static bool fails_one_of(struct exercise *self, size_t first, size_t end,
                         const struct blueprint *blueprint, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct mock mock = {.blueprint = blueprint, random};
    struct trial trial = exercise_trial(self, &mock, 0);
    bool fails = false;
    for (size_t i = first; !fails && i < end; i++) {
        struct test_result result = run_numbered(self, i, &trial);
        fails = result.verdict == TEST_FAIL;
        test_result_clear(&result);
    }
    mock_close(&mock);
    return fails;
}

static void try_mutant(struct exercise *self, const struct blueprint *original,
                       enum mutation mutation, GRand *random, struct power *counts)
{
    struct blueprint mutant = *original;
    int draws = 0;
    while (draws < MOST_DRAWS && !blueprint_mutate(&mutant, mutation, random)) {
        draws++;
    }
    if (draws == MOST_DRAWS || !witness_exists(original, &mutant, WITNESS_NODES)) {
        counts->unproved += draws < MOST_DRAWS;
        return;
    }
    size_t count = test_count(self);
    counts->mutants[mutation]++;
    counts->off_line[mutation] += fails_one_of(self, 0, count, &mutant, g_rand_int(random));
    counts->on_line[mutation] += fails_one_of(self, count, count + 1, &mutant, g_rand_int(random));
}

/* A controller that does not conform to itself, since it ignores inputs, would make kills cheap. */
void try_power(uint32_t seed, int location_count, int mutants, struct power *counts)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct blueprint blueprint;
    do {
        blueprint =
            blueprint_controller(random, location_count, 1 + (int)(seed % BLUEPRINT_CLOCKS));
    } while (witness_exists(&blueprint, &blueprint, WITNESS_NODES));
    g_autofree char *text = blueprint_text(&blueprint);
    struct exercise exercise;
    exercise_open(&exercise, text, NULL, USUAL_GENERATION);
    if (!fails_one_of(&exercise, 0, test_count(&exercise) + 1, &blueprint, seed)) {
        counts->specifications++;
        counts->inexact += !exercise.is_exact;
        for (int i = 0; i < mutants * MUTATIONS; i++) {
            try_mutant(&exercise, &blueprint, (enum mutation)(i % MUTATIONS), random, counts);
        }
    }
    exercise_close(&exercise);
}

uint64_t power_sum(const uint64_t *by_mutation)
{
    uint64_t sum = 0;
    for (int i = 0; i < MUTATIONS; i++) {
        sum += by_mutation[i];
    }
    return sum;
}
