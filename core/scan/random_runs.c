#include "core/scan/random_runs.h"

/* Short runs come first, since they make better traces. */
enum { FIRST_PASSAGES = 8, MAX_PASSAGES = 256, RUNS_OF_ONE_LENGTH = 24, FEW = 4 };

static const struct replay_effort effort = {4000000, 200000};
#define MAX_STEPS 40000000

struct rambling {
    const struct scan_program *program;
    GRand *random;
    GArray *inputs, *waits, *constants;
};

static size_t below(const struct rambling *self, size_t count)
{
    return (size_t)g_rand_int_range(self->random, 0, (gint32)count);
}

static void survey(struct rambling *self, const struct cone *cone)
{
    const struct terms *terms = &cone->circuit->terms;
    for (uint32_t i = 0; i < terms->count; i++) {
        const struct term *term = &terms->items[i];
        if (cone->has_term[i] && term->kind == TERM_CONSTANT && term->value < INT64_MAX &&
            term->value > INT64_MIN) {
            g_array_append_val(self->constants, term->value);
        } else if (cone->has_term[i] && term->kind == TERM_CELL) {
            enum scan_cell_kind kind = self->program->cells[term->value].kind;
            int64_t scans = cone->horizons[i] / self->program->cycle.high + 1;
            g_array_append_vals(self->inputs, &term->value, kind == SCAN_INPUT);
            g_array_append_vals(self->waits, &scans,
                                kind == SCAN_AGE && cone->horizons[i] <= UINT32_MAX);
        }
    }
}

static int64_t pick(const struct rambling *self, const GArray *values)
{
    return g_array_index(values, int64_t, below(self, values->len));
}

/* A number is taken next to one that the program names. */
static struct leaf choose(const struct rambling *self, int64_t cell)
{
    const struct scan_cell *about = &self->program->cells[cell];
    int64_t value = about->form == FORM_BOOL ? 0 : pick(self, self->constants);
    value += (int64_t)below(self, about->form == FORM_BOOL ? 2 : 3) - (about->form != FORM_BOOL);
    value = CLAMP(value, about->range.low, about->range.high);
    return (struct leaf){.cell = (uint32_t)cell, {value, value}};
}

static struct passage invent(const struct rambling *self, bool is_first, struct pool *pool)
{
    size_t all = self->inputs->len;
    size_t count = is_first ? all : MIN(all, 1 + below(self, FEW + all / FEW));
    struct leaf *choices = POOL_NEW(pool, struct leaf, count);
    for (size_t i = 0; i < count; i++) {
        choices[i] = choose(self, is_first ? g_array_index(self->inputs, int64_t, i)
                                           : pick(self, self->inputs));
    }
    int64_t repeats = self->waits->len && below(self, FEW) == 0 ? pick(self, self->waits) : 0;
    int64_t delay = self->program->cycle.high;
    return (struct passage){choices, count, is_first ? 0 : delay, repeats, repeats * delay};
}

struct replay try_random_runs(const struct cone *cone, const struct scan_question *question,
                              uint64_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) constants = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct rambling self = {cone->circuit->program, random, inputs, waits, constants};
    survey(&self, cone);
    struct replay replay = {.showing = SHOWS_NOTHING};
    size_t length = FIRST_PASSAGES;
    for (uint64_t runs = 1, steps = 0; !replay.table && steps < MAX_STEPS; runs++) {
        struct pool *pool = pool_new();
        struct script script = {POOL_NEW(pool, struct passage, length), .count = length};
        for (size_t i = 0; i < length; i++) {
            script.passages[i] = invent(&self, i == 0, pool);
        }
        replay = replay_script(cone, NULL, question, &script, effort);
        steps += replay.steps + FEW * (self.program->cell_count + length * (inputs->len + FEW));
        length *= runs % RUNS_OF_ONE_LENGTH == 0 && length < MAX_PASSAGES ? 2 : 1;
        pool_free(pool);
    }
    return replay;
}
