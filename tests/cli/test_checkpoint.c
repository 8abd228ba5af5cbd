#include "tests/cli/program.h"

#define SAVING " --json --checkpoint saved"
#define ENDLESS "foliot explore endless.tck" SAVING
#define AWAIT_SAVE "until [ -e saved/manifest ] || ! kill -0 $!; do sleep 0.01; done"
#define STORED "examples/../tests/cli/stored"
#define CONTENTS "(cd saved && ls -l --full-time && cat *) | cksum"

static bool has_resumed(const struct run *run)
{
    assert_true(json_is_boolean(json_object_get(run->json, "resumed")));
    return json_is_true(json_object_get(run->json, "resumed"));
}

/* Gives it ever longer slices of time, each in another setting, until it has its answers. */
static const struct run *run_in_slices(int status, const char *command)
{
    static const char *const settings[][2] = {
        {"", "--threads 1"},
        {MPIRUN " -n 3", "--threads 1 --simd portable"},
        {"", "--threads 3 --simd portable"},
        {MPIRUN " -n 2", "--threads 2"},
    };
    run_expecting(0, "rm -rf saved");
    for (unsigned slice = 0;; slice++) {
        const char *const *setting = settings[slice % G_N_ELEMENTS(settings)];
        const struct run *run = run_expecting(
            0,
            "%s %s" SAVING
            " %s --time-limit %g; status=$?; [ $status = 3 ] && echo again || [ $status = %d ]",
            setting[0], command, setting[1], 0.002 * (1 << slice), status);
        assert_string_equal(run->err, "");
        if (run->json) {
            assert_true(has_resumed(run));
            return run;
        }
    }
}

/* 3^N - 1 + N 3^(N-1) + N 2^(N-1), as in assert_fischer_is_right. */
static void an_exploration_resumes_on_other_ranks_threads_and_instructions(void **state)
{
    (void)state;
    const struct run *run = run_in_slices(0, "foliot explore examples/fischer.xta -D N=9");
    assert_int_equal(count_member(run->json, "discrete_states"), 19682 + 59049 + 2304);
    run = run_in_slices(0, "foliot explore examples/fischer.xta -D N=8 --order dfs");
    assert_int_equal(count_member(run->json, "discrete_states"), 25080);
}

static void every_kind_of_query_resumes_and_gives_its_trace(void **state)
{
    (void)state;
    const struct run *run = run_in_slices(
        1, "foliot check examples/fischer.xta -D N=7 --trace-file t.json "
           "-q 'A[] exists (i : name_t) not P(i).waiting' -q 'A[] not deadlock' "
           "-q 'sup{P(1).asking}: P(1).x' -q 'P(1).asking --> P(1).waiting' "
           "-q 'P(1).asking --> P(1).cs' -q 'AG (EF P(1).cs)' -q 'EF (AG not P(1).cs)'");
    assert_string_equal(verdicts(run),
                        "violated satisfied satisfied satisfied violated satisfied violated");
    assert_string_equal(
        text_member(json_array_get(json_object_get(run->json, "results"), 2), "value"), "<= 2");
    run = run_expecting(0, "foliot simulate examples/fischer.xta --replay t.json");
    assert_int_equal(occurrences(run->out, ": legal"), 2);
}

/* Every step of the way is a state that later ones cover, and the cycle is the last thing found. */
static void long_paths_and_cycles_are_whole_after_resuming(void **state)
{
    (void)state;
    scratch_write("grid.xta",
                  "clock x, y; int[0,200] a, b; process P() { state s { x <= 1 }, t; init s; trans"
                  " s -> s { guard a < 200; assign a++; }, s -> s { guard b < 200 && y >= 1; "
                  "assign b++, x = 0; },"
                  " s -> s { guard b < 200; assign b++, y = 0; },"
                  " s -> s { guard a + b == 400; assign b = 199; }; } system P;");
    const struct run *run =
        run_in_slices(1, "foliot check grid.xta --trace-file t.json -q 'A[] a + b < 400' "
                         "-q 'A<> a + b == 400 && P.t'");
    assert_string_equal(verdicts(run), "violated violated");
    run = run_expecting(0, "foliot simulate grid.xta --replay t.json");
    assert_contains(run->out, "legal, 400 steps");
    assert_int_equal(occurrences(run->out, ": legal"), 2);
}

/* An a comes 15 actions before the end, which takes 2^15 locations to tell.
 * The arena must outgrow the budget within which nothing is saved. */
static void a_determinization_resumes_to_the_same_automaton(void **state)
{
    (void)state;
    run_expecting(0, "cp " STORED "/suffix.tck .; foliot determinize suffix.tck -o whole.tck");
    const char *command = "foliot determinize suffix.tck -o sliced.tck" SAVING;
    run_expecting(
        3, "rm -rf saved; %s --checkpoint-every 0.01 & " AWAIT_SAVE "; kill -TERM $!; wait $!",
        command);
    const struct run *run = run_expecting(0, MPIRUN " -n 2 %s", command);
    assert_true(has_resumed(run));
    assert_true(json_is_true(json_object_get(run->json, "exact")));
    run_expecting(0, "cmp whole.tck sliced.tck");
}

static const struct run *resume_stored(int status, const char *name, const char *command)
{
    const struct run *run =
        run_expecting(status,
                      "rm -rf saved; cp -r " STORED "/%s saved; cp " STORED "/*.* .; "
                      "foliot %s" SAVING,
                      name, command);
    assert_true(has_resumed(run));
    return run;
}

/* An earlier build stopped each of these halfway. If this fails, users' checkpoints no longer open:
 * the change needs a new CHECKPOINT_VERSION and a migration, not new files here. */
static void the_checkpoints_of_format_1_resume(void **state)
{
    (void)state;
    const struct run *run = resume_stored(0, "1/explore", "explore fischer.xta -D N=7");
    assert_int_equal(count_member(run->json, "discrete_states"), 2186 + 5103 + 448);
    run = resume_stored(1, "1/answer",
                        "check fischer.xta -D N=6 --trace-file t.json "
                        "-q 'A[] not P(1).cs' -q 'P(1).asking --> P(1).waiting'");
    assert_string_equal(verdicts(run), "violated satisfied");
    assert_contains(run_expecting(0, "foliot simulate fischer.xta --replay t.json")->out,
                    ": legal");
    run = resume_stored(0, "1/ctl", "check fischer.xta -D N=6 -q 'AG (EF P(1).cs)'");
    assert_string_equal(verdicts(run), "satisfied");
    run =
        resume_stored(0, "1/cycles", "check fischer.xta -D N=5 -q 'P(1).asking --> P(1).waiting'");
    assert_string_equal(verdicts(run), "satisfied");
    run = resume_stored(0, "1/fixpoint",
                        "check fischer.xta -D N=5 --non-zeno "
                        "-q 'AG (P(1).asking imply AF P(1).waiting)'");
    assert_string_equal(verdicts(run), "satisfied");
    resume_stored(0, "1/determinize", "determinize suffix.tck -o resumed.tck");
    run_expecting(0, "foliot determinize suffix.tck -o whole.tck && cmp whole.tck resumed.tck");
}

static void assert_goes_on_from(const struct run *stopped, const char *launcher)
{
    int64_t explored = count_member(stopped->json, "explored");
    const struct run *run = run_expecting(3, "%s " ENDLESS " --time-limit 0.001", launcher);
    assert_true(has_resumed(run));
    assert_true(count_member(run->json, "explored") >= explored);
}

static void a_signal_saves_all_that_was_done(void **state)
{
    (void)state;
    const char *stop = " --checkpoint-every 0.1 & " AWAIT_SAVE "; kill -USR1 $!; wait $!";
    const struct run *run = run_expecting(3, "rm -rf saved; " ENDLESS "%s", stop);
    assert_false(has_resumed(run));
    assert_goes_on_from(run, "");

    run = run_expecting(3, "rm -rf saved; " MPIRUN " -n 2 " ENDLESS "%s", stop);
    assert_goes_on_from(run, MPIRUN " -n 3");
}

static void the_memory_limit_saves_all_that_was_done(void **state)
{
    (void)state;
    const struct run *run = run_expecting(3, "rm -rf saved; " ENDLESS " --memory-limit 100M");
    assert_contains(text_member(run->json, "reason"), "memory");
    assert_goes_on_from(run, "");

    /* Too little to load it in. */
    run_expecting(0, CONTENTS " > before");
    run = run_expecting(3, ENDLESS " --memory-limit 30M");
    assert_contains(text_member(run->json, "reason"), "memory");
    run_expecting(0, CONTENTS " | cmp - before");
}

static void finished_queries_are_not_asked_again(void **state)
{
    (void)state;
    const char *command =
        "foliot check endless.tck -q 'A[] n[0] < 3' -q 'P.b --> P.a'" SAVING " --time-limit 0.05";
    const struct run *run = run_expecting(3, "rm -rf saved; %s", command);
    json_auto_t *first = json_incref(json_array_get(json_object_get(run->json, "results"), 0));
    run = run_expecting(3, "%s", command);
    assert_string_equal(verdicts(run), "violated unknown");
    /* Even the seconds are the same. */
    assert_true(json_equal(first, json_array_get(json_object_get(run->json, "results"), 0)));
}

static void assert_refused(const char *command, const char *reason)
{
    run_expecting(0, CONTENTS " > before");
    const struct run *run = run_expecting(2, "%s", command);
    assert_int_equal(occurrences(run->err, "error:"), 1);
    assert_contains(text_member(run->json, "reason"), reason);
    run_expecting(0, CONTENTS " | cmp - before");
}

static void the_checkpoint_of_another_run_is_refused(void **state)
{
    (void)state;
#define FISCHER "foliot check examples/fischer.xta --reduce none --time-limit 0.01" SAVING
    run_expecting(3, "rm -rf saved; " FISCHER " -D N=14 -q 'A[] true'");
    assert_refused(ENDLESS, "another model");
    assert_refused(FISCHER " -D N=15 -q 'A[] true'", "other -D options");
    assert_refused(FISCHER " -D N=14 -q 'A[] owner < 99'", "other queries");
    assert_refused(FISCHER " -D N=14 -q 'A[] true' --order dfs", "other options");
    assert_refused(MPIRUN " -n 2 " FISCHER " -D N=14 -q 'A[] true' --non-zeno", "other options");
}

static void a_damaged_checkpoint_is_refused(void **state)
{
    (void)state;
    static const char *const harms[][2] = {
        {"truncate -s -1 $file", "corrupt"},
        {"truncate -s 0 $file", "corrupt"},
        {"echo >> $file", "corrupt"},
        {"printf FAULT | dd of=$file bs=1 seek=$(($(wc -c < $file) / 2)) conv=notrunc", "corrupt"},
        {"echo text | zstd > $file", "corrupt"},
    };
    static const char *const files[] = {"manifest", "*.states", "*.links"};
    run_expecting(3, "rm -rf saved whole; " ENDLESS " --threads 1 --time-limit 0.02");
    run_expecting(0, "mv saved whole");
    for (size_t i = 0; i < G_N_ELEMENTS(harms) * G_N_ELEMENTS(files); i++) {
        const char *const *harm = harms[i / G_N_ELEMENTS(files)];
        run_expecting(0, "rm -rf saved; cp -r whole saved; file=$(echo saved/%s); %s",
                      files[i % G_N_ELEMENTS(files)], harm[0]);
        assert_refused(ENDLESS, harm[1]);
    }
    run_expecting(0, "cp whole/* saved && cp saved/*.links saved/*.states");
    assert_refused(ENDLESS, "corrupt");
    run_expecting(0, "cp whole/* saved && rm saved/manifest");
    assert_refused(ENDLESS, "the manifest is missing");
    run_expecting(0, "cp whole/* saved && rm saved/*.states");
    assert_refused(MPIRUN " -n 3 " ENDLESS, "missing");
    run_expecting(0, "printf 'foliotcp\\2\\0\\0\\0\\0\\0\\0\\0' | zstd > saved/manifest");
    assert_refused(ENDLESS, "not version 1");
}

/* `ulimit -f` makes writes fail as a full disk does. */
static void a_failed_save_keeps_the_previous_one_and_the_search_goes_on(void **state)
{
    (void)state;
    const struct run *run = run_expecting(3, "rm -rf saved; " ENDLESS " --time-limit 0.1");
    int64_t explored = count_member(run->json, "explored");
    run_expecting(0, CONTENTS " > before");
    run = run_expecting(3, "ulimit -f 1; " ENDLESS " --time-limit 0.2 --checkpoint-every 0.05");
    assert_contains(run->err, "saved: warning: cannot save the checkpoint: File too large");
    assert_contains(text_member(run->json, "reason"), "time limit");
    assert_true(count_member(run->json, "explored") > explored);
    run_expecting(0, CONTENTS " | cmp - before");
}

static void a_folder_that_cannot_be_used_is_an_error_at_once(void **state)
{
    (void)state;
    assert_contains(run_expecting(2, ENDLESS " --checkpoint endless.tck")->err, "Not a directory");
    assert_contains(run_expecting(2, "foliot explore endless.tck --checkpoint-every 1")->err,
                    "needs");
    assert_contains(run_expecting(2, "mkdir -p saved; flock saved " ENDLESS)->err, "another run");
    const struct run *run =
        run_expecting(2, "rm -rf saved; mkdir other; cp endless.tck other; " MPIRUN " -n 1 " ENDLESS
                         " : -n 1 -wdir \"$PWD/other\" " ENDLESS);
    assert_contains(run->err, "all ranks share");
}

int main(void)
{
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exploration_resumes_on_other_ranks_threads_and_instructions),
        cmocka_unit_test(every_kind_of_query_resumes_and_gives_its_trace),
        cmocka_unit_test(long_paths_and_cycles_are_whole_after_resuming),
        cmocka_unit_test(a_determinization_resumes_to_the_same_automaton),
        cmocka_unit_test(the_checkpoints_of_format_1_resume),
        cmocka_unit_test(a_signal_saves_all_that_was_done),
        cmocka_unit_test(the_memory_limit_saves_all_that_was_done),
        cmocka_unit_test(finished_queries_are_not_asked_again),
        cmocka_unit_test(the_checkpoint_of_another_run_is_refused),
        cmocka_unit_test(a_damaged_checkpoint_is_refused),
        cmocka_unit_test(a_failed_save_keeps_the_previous_one_and_the_search_goes_on),
        cmocka_unit_test(a_folder_that_cannot_be_used_is_an_error_at_once),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
