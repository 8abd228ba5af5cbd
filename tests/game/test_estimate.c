#include "tests/game/specimen.h"
#include "tests/game/subject.h"

enum { STEPS = 40, HORIZON = 3 * TICKS + 1 };

struct follower {
    struct specimen specimen;
    struct estimate *estimate;
    runs *model;
    mpq_t delay;
};

static void set_delay(struct follower *self, int ticks)
{
    mpq_set_si(self->delay, ticks, TICKS);
    mpq_canonicalize(self->delay);
}

static void replace_runs(struct follower *self, runs *model)
{
    g_hash_table_unref(self->model);
    self->model = model;
}

static bool some_window_contains(const GArray *windows, const mpq_t delay)
{
    bool contains = false;
    for (size_t i = 0; i < windows->len; i++) {
        contains |= window_contains(&g_array_index(windows, struct window, i), delay);
    }
    return contains;
}

static void assert_forecast_is_right(struct follower *self)
{
    struct forecast forecast;
    set_delay(self, HORIZON);
    estimate_forecast(self->estimate, self->delay, &forecast);
    runs *waited = g_hash_table_ref(self->model);
    for (int ticks = 0; ticks <= HORIZON; ticks++) {
        g_autoptr(GHashTable) now = waited;
        set_delay(self, ticks);
        assert_int_equal(window_contains(&forecast.delays, self->delay), runs_exist(now));
        for (int letter = 0; letter < SPECIMEN_LETTERS; letter++) {
            g_autoptr(GHashTable) after = runs_after_letter(&self->specimen, now, letter);
            assert_int_equal(some_window_contains(forecast.windows[letter], self->delay),
                             runs_exist(after));
        }
        waited = runs_after_delay(&self->specimen, now, 1);
    }
    g_hash_table_unref(waited);
    forecast_clear(&forecast);
}

static void take_step(struct follower *self, GRand *random)
{
    if (g_rand_boolean(random)) {
        int ticks = g_rand_int_range(random, 0, g_rand_int_range(random, 0, 20) ? 8 : 300);
        set_delay(self, ticks);
        replace_runs(self, runs_after_delay(&self->specimen, self->model, ticks));
        assert_int_equal(estimate_wait(self->estimate, self->delay), runs_exist(self->model));
    } else {
        int letter = g_rand_int_range(random, 0, SPECIMEN_LETTERS);
        replace_runs(self, runs_after_letter(&self->specimen, self->model, letter));
        assert_int_equal(estimate_take(self->estimate, (uint32_t)letter), runs_exist(self->model));
    }
    assert_int_equal(estimate_accepts(self->estimate), runs_accept(&self->specimen, self->model));
    assert_true(estimate_is_well(self->estimate));
    if (!runs_exist(self->model)) {
        estimate_restart(self->estimate);
        replace_runs(self, runs_start(&self->specimen));
    } else if (g_rand_int_range(random, 0, 4) == 0) {
        assert_forecast_is_right(self);
    }
}

static void estimates_agree_with_runs_by_regions(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < model_count(300); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct follower follower = {.specimen = specimen_draw(random, FAMILY_ANY)};
        g_autofree char *text = specimen_text(&follower.specimen);
        struct game_subject subject = subject_read(text, (struct roles){0});
        follower.estimate = estimate_new(subject.automaton, simd_best(), &subject.pace);
        follower.model = runs_start(&follower.specimen);
        mpq_init(follower.delay);
        for (int i = 0; i < STEPS; i++) {
            take_step(&follower, random);
        }
        mpq_clear(follower.delay);
        g_hash_table_unref(follower.model);
        estimate_free(follower.estimate);
        subject_free(&subject);
    }
}

static const char even_dates[] = "system:s\nevent:a\nevent:tau\nclock:1:x\nprocess:P\n"
                                 "location:P:l{initial:}\n"
                                 "edge:P:l:l:tau{provided:x==2 : do:x=0}\n"
                                 "edge:P:l:l:a{provided:x==0}\n";

static void a_huge_delay_skips_whole_periods(void **state)
{
    (void)state;
    struct game_subject subject = subject_read(even_dates, (struct roles){0});
    assert_true(accepts_word(subject.automaton, "1000000000000000000000000000000 a"));
    assert_false(accepts_word(subject.automaton, "1000000000000000000000000000001 a"));
    subject_free(&subject);
}

static void old_denominators_are_forgotten(void **state)
{
    (void)state;
    struct game_subject subject =
        subject_read("clock x; chan a; process P() { state s; init s;"
                     " trans s -> s { guard x < 1; sync a!; assign x = 0; }; } system P;",
                     (struct roles){0});
    g_autoptr(GString) word = g_string_new(NULL);
    for (int denominator = 2; denominator < 500; denominator++) {
        g_string_append_printf(word, "1/%d a ", denominator);
    }
    assert_true(accepts_word(subject.automaton, word->str));
    subject_free(&subject);
}

static void delays_with_many_digits_are_exact(void **state)
{
    (void)state;
    struct game_subject subject =
        subject_read("clock x; chan a, b; process P() { state s; init s; trans"
                     " s -> s { sync a!; }, s -> s { guard x == 2000; sync b!; assign x = 0; }; }"
                     "system P;",
                     (struct roles){0});
#define START "0.30000000000000000004 a 0 a 1999.6999999999999999999"
    assert_true(accepts_word(subject.automaton, START "6 b 1/3 a 5999/3 b 7"));
    assert_false(accepts_word(subject.automaton, START "5 b"));
    assert_false(accepts_word(subject.automaton, START "7 b"));
    assert_false(accepts_word(subject.automaton, START "6 b 1/3 a 6002/3 b"));
    subject_free(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_agree_with_runs_by_regions),
        cmocka_unit_test(a_huge_delay_skips_whole_periods),
        cmocka_unit_test(old_denominators_are_forgotten),
        cmocka_unit_test(delays_with_many_digits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
