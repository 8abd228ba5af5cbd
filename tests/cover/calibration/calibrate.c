/* Fits the weights of weight.c to what Z3 spends on the formulas of some subjects:
 *     cover_calibrate FILE.c...
 * Each file defines a function of its own name. Every goal's formula is solved at several bounds,
 * and the solver's effort is explained as a sum over the operations in it. */
#include "core/cover/encode.h"
#include "core/cover/lower.h"
#include "core/cover/solver.h"
#include "core/cover/weight.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FIXED_COST = OPERATION_CLASSES, COLUMNS, MOST_EFFORT = 6000000, TERM_LIMIT = 8000 };

struct sample {
    double counts[COLUMNS];
    double effort;
};

static void measure(struct solver *solver, const struct encoding_plan *plan, GArray *samples)
{
    struct encoding *encoding = encode(plan);
    g_autofree bool *cone = terms_cone(&encoding->terms, encoding->reached);
    struct sample sample = {.counts[FIXED_COST] = 1};
    for (guint i = 0; i < encoding->terms.all->len; i++) {
        const struct term *term = encoding->terms.all->pdata[i];
        if (cone[i] && term->a) {
            sample.counts[operation_class(term->operation, term_is_constant(term->b))]++;
        }
    }
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    struct question question = {&encoding->terms, encoding->reached, probes, .effort = MOST_EFFORT,
                                .deadline = G_MAXDOUBLE};
    uint64_t before = solver_effort(solver);
    uint64_t no_values = 0;
    if (!encoding->is_too_large && !term_is_constant(encoding->reached)) {
        solver_ask(solver, &question, &no_values);
        sample.effort = (double)(solver_effort(solver) - before);
        g_array_append_val(samples, sample);
    }
    encoding_free(encoding);
}

static void measure_goals(const struct program *program, const struct unit *unit, GArray *samples)
{
    enum { LONGEST_LOOP = 4, DEEPEST_CALL = 2 };
    struct places places = places_new(program, unit);
    struct solver *solver = solver_new();
    for (uint32_t goal = 0; goal < program->goal_count; goal++) {
        struct encoding_plan plan = {{.places = &places},      goal,
                                     program->driver,          1,
                                     1 + goal % LONGEST_LOOP,  .depth_limit = DEEPEST_CALL,
                                     .term_limit = TERM_LIMIT, .deadline = G_MAXDOUBLE};
        measure(solver, &plan, samples);
    }
    solver_free(solver);
    places_clear(&places);
}

static bool measure_file(const char *path, const char *scratch, GArray *samples, struct diag *diag)
{
    struct pool *pool = pool_new();
    g_autofree char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    struct cover_options options = {&path, .file_count = 1, .function = name};
    struct build build = {&options, scratch, LLVMContextCreate(), .deadline = G_MAXDOUBLE};
    struct unit *unit = unit_read(pool, &options, diag);
    const struct program *program = unit ? lower_unit(&build, unit, false, diag) : NULL;
    if (program) {
        measure_goals(program, unit, samples);
    }
    LLVMContextDispose(build.context);
    unit_close(unit);
    pool_free(pool);
    return program != NULL;
}

static double predicted(const struct sample *sample, const double *costs)
{
    double sum = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        sum += sample->counts[i] * costs[i];
    }
    return sum;
}

/* Efforts span orders of magnitude, so the fit is that of a gamma regression, which weighs relative
 * errors. Its multiplicative steps keep each cost positive. */
static void fit(const GArray *samples, double *costs)
{
    enum { STEPS = 5000 };
    for (size_t step = 0; step < (size_t)STEPS * COLUMNS; step++) {
        size_t column = step % COLUMNS;
        double seen = 0;
        double expected = 0;
        EACH_IN (struct sample, sample, samples) {
            double effort = predicted(sample, costs);
            seen += sample->counts[column] * sample->effort / (effort * effort);
            expected += sample->counts[column] / effort;
        }
        costs[column] *= expected > 0 ? sqrt(seen / expected) : 1;
    }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"move",   "add",       "scale",         "multiply",
                                        "divide", "float add", "float multiply"};
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    struct diag diag = {0};
    char *scratch = scratch_new(&diag);
    bool is_read = scratch != NULL;
    for (int i = 1; i < argc && is_read; i++) {
        is_read = measure_file(argv[i], scratch, samples, &diag);
    }
    scratch_remove(scratch);
    if (!is_read) {
        fputs(diag.text->str, stderr);
        diag_clear(&diag);
        return 2;
    }
    double costs[COLUMNS];
    EACH_ITEM (cost, costs, COLUMNS) {
        *cost = 1;
    }
    fit(samples, costs);
    printf("| Operation | Formulas, of %u | Effort | Weight |\n| --- | --- | --- | --- |\n",
           samples->len);
    for (size_t i = 0; i < OPERATION_CLASSES; i++) {
        size_t count = 0;
        EACH_IN (struct sample, sample, samples) {
            count += sample->counts[i] > 0;
        }
        printf("| %s | %zu | %.0f | %.1f |\n", names[i], count, costs[i],
               costs[i] / costs[CLASS_ADD]);
    }
    return 0;
}
