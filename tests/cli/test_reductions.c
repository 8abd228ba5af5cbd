#include "tests/cli/program.h"

#define FISCHER "foliot check examples/fischer.xta "
#define EXCLUSION "-q 'A[] not (P(1).cs and P(2).cs)' "

static const char *const launchers[] = {"", MPIRUN " -n 2 "};

static void reductions_are_named_unless_they_are_off(void **state G_GNUC_UNUSED)
{
    assert_contains(run_expecting(0, FISCHER EXCLUSION "-D N=6")->out, "; with symmetry");
    assert_contains(run_expecting(0, FISCHER EXCLUSION "-D N=6 --json")->out, "\"symmetry\"");
    assert_contains(run_expecting(0, FISCHER EXCLUSION "-D N=6 --json --reduce none")->out,
                    "\"reductions\": []");
}

/* Unreduced, this would not fit in the memory. */
static void symmetry_works_on_threads_and_ranks(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        const struct run *run = run_expecting(
            0,
            "%s" FISCHER EXCLUSION "-q 'E<> P(1).cs and P(2).waiting' -D N=22 --threads 2 --json "
            "--memory-limit 1G --trace some --trace-file found.json",
            launchers[i]);
        assert_string_equal(verdicts(run), "satisfied satisfied");
        run_expecting(0, "foliot simulate examples/fischer.xta -D N=22 --replay found.json");
    }
}

static void walks_find_a_witness_but_prove_nothing(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        run_expecting(
            0, "%s" FISCHER "-q 'E<> P(2).cs' --order walk --trace some --trace-file walked.json",
            launchers[i]);
        run_expecting(0, "foliot simulate examples/fischer.xta --replay walked.json");
        run_expecting(3, "%s" FISCHER EXCLUSION "--order walk --time-limit 0.05", launchers[i]);
    }
}

/* 300 * 64 * 64 states, with a clock bound that varies. */
static const char cube[] =
    "int[0,299] i; int[0,63] j, k; int[1,9] n = 1; clock x; process P() { state a {x <= n}; init a;"
    "trans a -> a { guard i < 299; assign i++; }, a -> a { guard j < 63; assign j++; },"
    "a -> a { guard k < 63 && x == n; assign k++, n = k % 9 + 1, x = 0; }; } system P;"
    "progress { i; }";
#define CUBE "foliot check cube.xta --json --threads 2 -q 'A[] i + j + k <= 425' "

static void require_memory_to_be_freed(void)
{
#ifdef SANITIZED
    skip();
#endif
}

static void a_sweep_works_on_threads_and_ranks(void **state G_GNUC_UNUSED)
{
    require_memory_to_be_freed();
    scratch_write("cube.xta", cube);
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        const struct run *run = run_expecting(
            0, "%s" CUBE "-q 'E<> i + j + k == 425' --memory-limit 128M", launchers[i]);
        assert_string_equal(verdicts(run), "satisfied satisfied");
        assert_contains(run->out, "\"sweep line\"");
    }
}

/* 300 single states, over which the band widens, and then 100 layers of 25,600 each. */
#define TOWER(last_update)                                                                         \
    "int[0,399] i; int[0,159] j, k; meta int[0,1] m; process P() { state a; init a;"               \
    "trans a -> a { guard i < 399; assign i++; },"                                                 \
    "a -> a { guard i >= 300 && j < 159; assign j++; },"                                           \
    "a -> a { guard i >= 300 && k < 159; assign k++; },"                                           \
    "a -> a { guard i + j + k == 717; assign " last_update "; }; } system P; progress { i; }"
#define CLIMB "foliot check tower.xta --threads 2 -q 'A[] i + j + k <= 717' --memory-limit 48M"

static void a_band_that_proves_too_wide_is_narrowed(void **state G_GNUC_UNUSED)
{
    require_memory_to_be_freed();
    scratch_write("tower.xta", TOWER("j = 159"));
    assert_contains(run_expecting(0, CLIMB)->out, "sweep line");
}

static void a_meta_variable_that_a_sweep_finds_kept_needs_no_path(void **state G_GNUC_UNUSED)
{
    require_memory_to_be_freed();
    scratch_write("tower.xta", TOWER("j = 159 - m, m = 1"));
    assert_contains(run_expecting(0, CLIMB)->out, "sweep line");
}

static void an_error_whose_trace_does_not_fit_is_named(void **state G_GNUC_UNUSED)
{
    require_memory_to_be_freed();
    scratch_write("tower.xta", TOWER("j++"));
    assert_contains(run_expecting(3, CLIMB)->out, "160 is out of range for j");
}

/* The measure falls at every step of i, so the sweep remembers every state. */
static void a_sweep_that_needs_more_memory_than_a_search_gives_way(void **state G_GNUC_UNUSED)
{
    require_memory_to_be_freed();
    scratch_write("fall.xta", "int[0,15] i; int[0,259] j, k; process P() { state a; init a;"
                              "trans a -> a { guard i < 15; assign i++; },"
                              "a -> a { guard j < 259; assign j++; },"
                              "a -> a { guard k < 259; assign k++; }; } system P;"
                              "progress { -i; }");
    run_expecting(0, "foliot check fall.xta --threads 2 -q 'A[] i + j + k <= 533' "
                     "--memory-limit 90M");
}

static void varying_bounds_go_on_from_a_checkpoint(void **state G_GNUC_UNUSED)
{
    scratch_write("cube.xta", cube);
    run_expecting(3, CUBE "--checkpoint saved --time-limit 0.01");
    const struct run *run = run_expecting(0, CUBE "--checkpoint saved");
    assert_contains(run->out, "\"resumed\": true");
    assert_contains(run->out, "\"varying bounds\"");
    assert_contains(run->out, "\"stored\": 1228800");
}

int main(void)
{
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_are_named_unless_they_are_off),
        cmocka_unit_test(symmetry_works_on_threads_and_ranks),
        cmocka_unit_test(walks_find_a_witness_but_prove_nothing),
        cmocka_unit_test(a_sweep_works_on_threads_and_ranks),
        cmocka_unit_test(a_band_that_proves_too_wide_is_narrowed),
        cmocka_unit_test(a_meta_variable_that_a_sweep_finds_kept_needs_no_path),
        cmocka_unit_test(an_error_whose_trace_does_not_fit_is_named),
        cmocka_unit_test(a_sweep_that_needs_more_memory_than_a_search_gives_way),
        cmocka_unit_test(varying_bounds_go_on_from_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
