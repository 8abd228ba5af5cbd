#include "core/trace/loop.h"

#include <string.h>

/* A copy such as x = x + 1 can make a tested difference tighter with every round. */
enum { MAX_LATER_ROUNDS = 256, UNTESTED = -1 };

struct loop {
    struct interpreter *interpreter;
    size_t clock_count;
    uint64_t *words;
    mpq_t *clocks;
    struct clock_assignment *origins; /* of the present clocks in the first ones, apart from time */
    int64_t *limits;
    GArray *differences; /* struct clock_test, each true of the first clocks */
    bool has_stopped, has_grown;
};

/* The tightest bound that first - second satisfies. */
static void tightest_bound(mpq_t *clocks, uint32_t first, uint32_t second, mpz_t bound)
{
    mpq_t difference;
    mpq_init(difference);
    mpq_sub(difference, clocks[first], clocks[second]);
    mpz_cdiv_q(bound, mpq_numref(difference), mpq_denref(difference));
    mpz_mul_2exp(bound, bound, 1);
    mpz_add_ui(bound, bound, mpz_cmp_ui(mpq_denref(difference), 1) == 0);
    mpq_clear(difference);
}

static bool satisfies(mpq_t *clocks, struct clock_test test)
{
    mpz_t bound;
    mpz_init(bound);
    tightest_bound(clocks, test.first, test.second, bound);
    bool holds = mpz_cmp_si(bound, test.bound) <= 0;
    mpz_clear(bound);
    return holds;
}

/* Of the outcomes that bound one difference from one side, the tightest implies the others. */
static void note_difference(struct loop *self, struct clock_test test)
{
    test = satisfies(self->clocks, test) ? test : clock_test_negated(test);
    for (size_t i = 0; i < self->differences->len; i++) {
        struct clock_test *known = &g_array_index(self->differences, struct clock_test, i);
        if (known->first == test.first && known->second == test.second) {
            self->has_grown |= test.bound < known->bound;
            known->bound = MIN(known->bound, test.bound);
            return;
        }
    }
    g_array_append_val(self->differences, test);
    self->has_grown = true;
}

void loop_note_test(struct loop *loop, struct clock_test test)
{
    test = clock_test_through(test, loop->origins[test.first], loop->origins[test.second]);
    if (test.first == test.second) {
        return;
    }
    if (test.first && test.second) {
        note_difference(loop, test);
        return;
    }
    int64_t *limit = &loop->limits[test.first | test.second];
    int64_t constant = test.first ? dbm_constant(test.bound) : -dbm_constant(test.bound);
    loop->has_grown |= constant > *limit;
    *limit = MAX(*limit, constant);
}

static void watch_test(void *context, struct clock_test test)
{
    loop_note_test(context, test);
}

static void note_rates(struct loop *self)
{
    self->has_stopped |= !!memchr(self->interpreter->is_running + 1, false, self->clock_count - 1);
}

struct loop *loop_new(struct interpreter *interpreter)
{
    size_t count = interpreter->network->clock_count;
    struct loop *self = g_new(struct loop, 1);
    *self = (struct loop){
        .interpreter = interpreter,
        .clock_count = count,
        .words =
            g_memdup2(interpreter->words, interpreter->program->layout.words * sizeof(uint64_t)),
        .clocks = rationals_new(count),
        .origins = g_new(struct clock_assignment, count),
        .limits = g_new(int64_t, count),
        .differences = g_array_new(FALSE, FALSE, sizeof(struct clock_test)),
    };
    for (uint32_t i = 0; i < count; i++) {
        mpq_set(self->clocks[i], interpreter->clocks[i]);
        self->origins[i] = (struct clock_assignment){i, i, 0};
        self->limits[i] = UNTESTED;
    }
    note_rates(self);
    interpreter->watch = watch_test;
    interpreter->watch_context = self;
    return self;
}

void loop_free(struct loop *loop)
{
    if (loop) {
        loop->interpreter->watch = NULL;
        g_free(loop->words);
        rationals_free(loop->clocks, loop->clock_count);
        g_free(loop->origins);
        g_free(loop->limits);
        g_array_unref(loop->differences);
        g_free(loop);
    }
}

void loop_note_action(struct loop *loop)
{
    const struct machine *machine = &loop->interpreter->machine;
    g_autofree struct clock_assignment *before =
        g_memdup2(loop->origins, loop->clock_count * sizeof *before);
    for (size_t i = 0; i < machine->assignment_count; i++) {
        struct clock_assignment made = machine->assignments[i];
        int64_t offset = (int64_t)before[made.source].value + made.value;
        loop->origins[made.clock] = (struct clock_assignment){
            made.clock, before[made.source].source, (int32_t)MIN(offset, INT32_MAX)};
    }
    note_rates(loop);
}

/* The next round makes its tests on the clocks as this one leaves them, and so on. */
static bool count_later_rounds(struct loop *self)
{
    size_t rounds = 0;
    do {
        self->has_grown = false;
        for (uint32_t i = 1; i < self->clock_count; i++) {
            if (self->limits[i] != UNTESTED) {
                loop_note_test(self, (struct clock_test){i, 0, dbm_weak(self->limits[i])});
            }
        }
        for (size_t i = 0; i < self->differences->len; i++) {
            loop_note_test(self, g_array_index(self->differences, struct clock_test, i));
        }
    } while (self->has_grown && ++rounds < MAX_LATER_ROUNDS + self->clock_count);
    return !self->has_grown;
}

/* Whether first - second lies between the same whole numbers both times. */
static bool agree(const struct loop *self, uint32_t first, uint32_t second)
{
    mpz_t then;
    mpz_t now;
    mpz_inits(then, now, NULL);
    tightest_bound(self->clocks, first, second, then);
    tightest_bound(self->interpreter->clocks, first, second, now);
    bool is_same = mpz_cmp(then, now) == 0;
    mpz_clears(then, now, NULL);
    return is_same;
}

static bool is_past_limit(const struct loop *self, uint32_t clock)
{
    return clock && mpq_cmp_si(self->clocks[clock], self->limits[clock], 1) > 0 &&
           mpq_cmp_si(self->interpreter->clocks[clock], self->limits[clock], 1) > 0;
}

/* A clock on which the two states differ too much, or 0. */
static uint32_t find_differing_clock(struct loop *self)
{
    bool must_be_equal = self->has_stopped || !count_later_rounds(self);
    for (uint32_t i = 1; i < self->clock_count; i++) {
        if (must_be_equal && !mpq_equal(self->clocks[i], self->interpreter->clocks[i])) {
            return i;
        }
        for (uint32_t k = 0; k < i && !is_past_limit(self, i); k++) {
            if (!is_past_limit(self, k) && !agree(self, i, k)) {
                return i;
            }
        }
    }
    for (size_t i = 0; i < self->differences->len; i++) {
        const struct clock_test *test = &g_array_index(self->differences, struct clock_test, i);
        if (!satisfies(self->interpreter->clocks, *test)) {
            return test->first;
        }
    }
    return 0;
}

bool loop_closes(struct loop *loop, GString *why)
{
    const struct interpreter *interpreter = loop->interpreter;
    size_t key_bytes = interpreter->program->layout.key_words * sizeof *loop->words;
    if (memcmp(loop->words, interpreter->words, key_bytes) != 0) {
        if (why) {
            g_string_append(why, "the locations or variables differ from those at its start");
        }
        return false;
    }
    uint32_t clock = find_differing_clock(loop);
    if (clock && why) {
        g_string_append_printf(why, "the clocks are not equivalent to those at its start: %s was ",
                               interpreter->network->clocks[clock].name);
        rational_append(why, loop->clocks[clock]);
        g_string_append(why, " and is ");
        rational_append(why, interpreter->clocks[clock]);
    }
    return clock == 0;
}
