#include "tests/cli/program.h"

#include <signal.h>
#include <string.h>

#define COFFEE "examples/coffee/machine.xta"
#define LATE_BUTTON "examples/coffee/late_button.tck"
#define STORED "examples/../tests/testgen/stored/1"
#define TEA "tea.tck --inputs coin --outputs tea,milk"

/* It answers `ready`, and `waited` until it has had a coin. The first argument is a command that
 * then answers each wait. */
static const char tea_script[] = "while read -r verb rest; do case $verb$paid$rest in\n"
                                 "  init*) echo ready ;;\n"
                                 "  input*) paid=! ;;\n"
                                 "  wait![1-9]*) paid=; eval \"$1\" ;;\n"
                                 "  wait*) echo waited ;;\n"
                                 "  quit*) exit ;;\n"
                                 "esac; done\n";

static int prepare(void **state)
{
    int status = scratch_open(state);
    scratch_write("tea.tck",
                  "system:tea\nevent:coin\nevent:tea\nevent:milk\nclock:1:x\nprocess:P\n"
                  "location:P:idle{initial:}\nlocation:P:busy{invariant:x<=3}\n"
                  "edge:P:idle:busy:coin{do:x=0}\nedge:P:busy:idle:tea{provided:x>=2}\n");
    scratch_write("tea.sh", tea_script);
    run_expecting(0, "cc -o machine examples/coffee/machine.c && foliot testgen " TEA " -o tea");
    return status;
}

static const json_t *first_test(const struct run *run)
{
    return json_array_get(json_object_get(run->json, "tests"), 0);
}

static void the_example_passes_and_its_bug_is_caught(void **state)
{
    (void)state;
    run_expecting(0, "foliot testgen " COFFEE " -o edges");
    run_expecting(0, "foliot testgen " COFFEE " --purpose " LATE_BUTTON " -o late");
    static const char *const sources[] = {"edges", "late", ("--online " COFFEE)};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        assert_contains(run_expecting(0, "foliot testrun %s -- ./machine", sources[i])->out,
                        " 0 failed, 0 inconclusive; seed 0");
        const json_t *test =
            first_test(run_expecting(1, "foliot testrun %s --json -- ./machine --bug", sources[i]));
        assert_string_equal(text_member(test, "verdict"), "fail");
        assert_true(g_str_has_suffix(text_member(test, "trace"), " button 6 coffee"));
        assert_string_equal(text_member(test, "allowed"), "coffee in [3, 5]; silence up to 5");
    }
}

static void a_failing_trace_is_rejected_only_at_its_end(void **state)
{
    (void)state;
    const char *trace = text_member(first_test(run_expecting(1, "foliot testrun --online " COFFEE
                                                                " --json -- ./machine --bug")),
                                    "trace");
    g_autofree char *words =
        g_strdup_printf("%s\n%.*s\n", trace, (int)(strlen(trace) - strlen("6 coffee")), trace);
    scratch_write("failure.words", words);
    assert_string_equal(run_expecting(0, "foliot accepts " COFFEE " failure.words")->out,
                        "no\nyes\n");
}

static void a_seed_repeats_a_test_even_alone(void **state)
{
    (void)state;
    run_expecting(0, "foliot testgen " COFFEE " -o again");
    const struct run *run =
        run_expecting(1, "foliot testrun again --seed 7 --json -- ./machine --bug");
    const json_t *second = json_array_get(json_object_get(run->json, "tests"), 1);
    g_autofree char *name = g_strdup(text_member(second, "name"));
    g_autofree char *trace = g_strdup(text_member(second, "trace"));
    assert_int_equal(count_member(run->json, "seed"), 7);
    run =
        run_expecting(1, "foliot testrun again --seed 7 --only %s --json -- ./machine --bug", name);
    assert_string_equal(text_member(first_test(run), "trace"), trace);
    run =
        run_expecting(1, "foliot testrun again --seed 8 --only %s --json -- ./machine --bug", name);
    assert_string_not_equal(text_member(first_test(run), "trace"), trace);
}

static void each_answer_gets_its_verdict(void **state)
{
    (void)state;
    static const struct {
        const char *answer;
        int status;
        const char *text;
    } cases[] = {
        {"echo output tea 5/2", 0, "1 passed"},
        {"echo output tea 3.0", 0, "1 passed"},
        {"printf \"\\n# steam\\r\\n  output   tea 2\\r\\n\"", 0, "1 passed"},
        {"echo output tea 25e-01", 0, "1 passed"},
        {"echo output tea .25E+1", 0, "1 passed"},
        {"echo output tea .5", 1, "the output tea, 1/2 after coin, is too early"},
        {"echo output tea 2e", 2, "a delay from 0 to"},
        {"echo output tea 1.99", 1, "the output tea, 199/100 after coin, is too early"},
        {"echo output tea 3.01", 1, "is too late"},
        {"echo output milk 2", 1, "the output milk, 2 after coin, is not allowed"},
        {"echo output coin 2", 1, "is unknown"},
        {"echo output soup 2", 1, "is unknown"},
        {"echo waited", 1, "allowed: tea in [2, 3]; silence up to 3"},
        {"echo out of water >&2; exit 4", 1, "stderr: out of water"},
        {"exit 0", 1, "exited with status 0 before the end of the test"},
        {"kill -TERM $$", 1, "was ended by signal 15"},
        {"exec >&-; sleep 100", 1, "closed its input or its output"},
        {"echo output tea 1000000", 2, "a delay from 0 to"},
        {"echo output tea -1", 2, "a delay from 0 to"},
        {"echo output tea", 2, "'output tea', but 'waited' or 'output NAME DELAY' was expected"},
        {"printf \"\\033\\377\\n\"", 2, "wrote '\\u001b"},
        {"echo output thé 2", 1, "the output thé, 2 after coin, is unknown"},
        {"cat /dev/zero", 2, "longer than the limit"},
        {"echo output tea 2.00000000000000000000001", 3, "too fine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int is_on_line = 0; is_on_line < 2; is_on_line++) {
            assert_contains(run_expecting(cases[i].status,
                                          "foliot testrun %s --steps 20 -- sh tea.sh '%s'",
                                          is_on_line ? "--online " TEA : "tea", cases[i].answer)
                                ->out,
                            cases[i].text);
        }
    }
}

/* A killed process may linger as a zombie if nothing adopts and reaps it. */
#define ALL_HAVE_ENDED                                                                             \
    "sleep 0.1; for p in $(cat pids); do ! grep -qs '^State:.[^Z]' /proc/$p/status || exit 1; "    \
    "done"

static void a_hang_or_a_flood_is_ended_with_its_children(void **state)
{
    (void)state;
    static const char *const habits[] = {"trap \"\" TERM; sleep 100", "yes \"# noise\"",
                                         "yes noise >&2"};
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
        const struct run *run = run_expecting(3,
                                              "foliot testrun tea --timeout 300ms --json -- sh "
                                              "tea.sh 'sleep 100 & echo $$ $! >pids; %s'",
                                              habits[i]);
        assert_string_equal(text_member(first_test(run), "verdict"), "inconc");
        assert_contains(text_member(run->json, "error"), "has not answered");
        run_expecting(0, ALL_HAVE_ENDED);
    }
    assert_contains(
        run_expecting(1, "foliot testrun tea -- sh -c 'echo ready; yes output tea 0'")->out,
        "is not allowed");
    assert_contains(
        run_expecting(1,
                      "foliot testrun tea --real-time 10ms -- sh -c 'echo ready; yes output tea'")
            ->out,
        "the output tea");
}

/* Helpers in another session and in another group, and an orphan. */
#define STRAYS                                                                                     \
    "setsid sleep 100 & echo $! >pids; timeout 100 sleep 100 & echo $! >>pids; "                   \
    "(sleep 100 & echo $! >>pids); sleep 0.1; "

static void helpers_that_leave_the_group_are_ended_too(void **state)
{
    (void)state;
    run_expecting(0, "foliot testrun tea --steps 5 -- sh -c '" STRAYS
                     "exec sh tea.sh \"echo output tea 2\"'");
    run_expecting(0, ALL_HAVE_ENDED);
}

static void a_tester_that_is_killed_leaves_nothing_behind(void **state)
{
    (void)state;
    run_expecting(0, "foliot testrun tea -- sh -c '" STRAYS "echo $$ >>pids; : >begun; wait' & "
                     "until [ -e begun ]; do sleep 0.05; done; kill -KILL $!");
    run_expecting(
        0,
        "for p in $(cat pids); do timeout 20 tail -s 0.05 --pid $p -f /dev/null || exit 1; done");
}

static void a_signal_ends_the_implementation(void **state)
{
    (void)state;
    scratch_write("locked.xta", "chan a; clock x; process P() { state s { x <= 1 }; init s; trans "
                                "s -> s { sync a?; }; } system P;");
    const struct run *run = run_interrupted(
        SIGTERM, "foliot testrun --online locked.xta -- sh -c 'echo $$ >pids; exec sleep 100'");
    assert_contains(run->err, "locked.xta:1:");
    assert_contains(run->err, "no implementation conforms there");
    run_expecting(0, ALL_HAVE_ENDED);
}

static void a_signal_to_the_whole_job_is_no_failure(void **state)
{
    (void)state;
    assert_contains(
        run_expecting(
            3, "sh -c 'exec foliot testrun tea -- sh tea.sh \"sleep 0.02; kill -TERM $$ \\$\\$\"'")
            ->out,
        "interrupted");
}

static void a_command_that_cannot_start_is_an_error(void **state)
{
    (void)state;
    assert_contains(run_expecting(2, "foliot testrun tea -- ./absent")->err, "cannot start");
    assert_contains(run_expecting(2, "foliot testrun tea -- sh -c ./absent")->err, "status 127");
    assert_contains(run_expecting(2, "foliot testrun tea -- echo hello")->err,
                    "'ready' was expected");
    assert_contains(run_expecting(1, "foliot testrun tea -- true")->out, "before it was ready");
    assert_contains(
        run_expecting(3, "foliot testrun tea --timeout 100ms -- sh -c 'cat >/dev/null'")->out,
        "has not answered 'init' within 0.1 s; is its output flushed?");
}

static void misuse_is_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"testrun tea", "command after '--'"},
        {"testrun -- true", "either the folder"},
        {"testrun tea --online tea.tck -- true", "either the folder"},
        {"testrun tea.tck -- true", "not a folder"},
        {"testrun . -- true", "manifest.json"},
        {"testrun tea --inputs coin -- true", "only with --online"},
        {"testrun tea --tolerance 1ms -- true", "needs --real-time"},
        {"testrun tea --real-time 10 -- true", "such as 10ms"},
        {"testrun tea --only busy-tea-idel -- true", "did you mean 'busy-tea-idle'"},
        {"testrun tea --junit absent/out.xml -- true", "cannot write"},
        {"testrun --online tea.tck -- true", "must be in one of --inputs"},
        {"testgen " TEA, "-o DIR"},
        {"testgen " TEA " -o tea.sh", "not a folder"},
        {"testgen " TEA " -o x --coverage states", "takes edges"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(run_expecting(2, "foliot %s", cases[i][0])->err, cases[i][1]);
    }
}

static const struct run *generate_for(int status, const char *rest)
{
    g_autofree char *purpose = g_strconcat(
        "system:goal\nevent:tea\nevent:tee\nclock:1:x\nprocess:G\nlocation:G:a{initial:}\n", rest,
        NULL);
    scratch_write("goal.tck", purpose);
    return run_expecting(status,
                         "rm -rf aimed; foliot testgen " TEA " --purpose goal.tck -o aimed");
}

#define ACCEPTING "location:G:b{labels:accepting}\n"

static void a_purpose_may_only_watch(void **state)
{
    (void)state;
    assert_contains(generate_for(2, ACCEPTING "edge:G:a:b:tea{do:x=0}\n")->err,
                    "goal.tck:8:1: error: a purpose cannot set 'x'");
    assert_contains(generate_for(2, ACCEPTING "edge:G:a:b:tee{}\n")->err, "did you mean 'tea'");
    assert_contains(generate_for(2, "location:G:b{}\n")->err, "the label 'accepting'");
    assert_contains(generate_for(2, "location:G:b{labels:accepting : invariant:x<1}\n")->err,
                    "keep time from passing");
    assert_contains(generate_for(1, ACCEPTING "edge:G:a:b:tea{provided:x<2}\n")->out,
                    "unreachable: purpose goal.tck");
    run_expecting(1, "test -e aimed");
}

static void junit_has_a_case_for_each_verdict(void **state)
{
    (void)state;
    generate_for(0, ACCEPTING "edge:G:a:b:tea{provided:x==3}\n");
#define JUNIT(answer)                                                                              \
    "foliot testrun aimed --steps 30 --junit out.xml -- sh tea.sh '" answer                        \
    "' >/dev/null; cat out.xml"
    assert_contains(run_expecting(0, JUNIT("echo output tea 3"))->out,
                    "tests=\"1\" failures=\"0\" errors=\"0\" skipped=\"0\"");
    assert_contains(run_expecting(0, JUNIT("echo output tea 2"))->out, "<skipped message=");
    const struct run *run = run_expecting(0, JUNIT("echo \"<&>\" >&2; echo output \"<b>\" 2"));
    assert_contains(run->out, "<failure message=\"the output &lt;b&gt;");
    assert_contains(run->out, "<system-err>&lt;&amp;&gt;");
    assert_contains(run_expecting(0, JUNIT("echo what"))->out, "<error message=");
}

static void junit_never_replaces_what_the_run_reads(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"tea --junit tea/manifest.json", "part of the suite"},
        {"tea --junit ./tea/../tea/busy-tea-idle.tck", "part of the suite"},
        {"tea --junit ./tea.sh", "one of the inputs"},
        {"tea --junit tea", "not a regular file"},
        {"--online " TEA " --junit tea.tck", "one of the inputs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct run *run = run_expecting(2, "foliot testrun %s -- sh tea.sh", cases[i][0]);
        assert_contains(run->err, cases[i][1]);
        assert_string_equal(run->out, "");
    }
}

static void unreachable_edges_are_listed(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(0, "(cat tea.tck; echo 'edge:P:busy:idle:milk{provided:x>3}') >more.tck; "
                         "foliot testgen more.tck --inputs coin --outputs tea,milk -o more --json");
    assert_int_equal(json_array_size(json_object_get(run->json, "tests")), 1);
    assert_string_equal(
        json_string_value(json_array_get(json_object_get(first_test(run), "covers"), 0)),
        "edge P: idle -> busy on coin, line 9");
    assert_string_equal(
        json_string_value(json_array_get(json_object_get(run->json, "unreachable"), 0)),
        "edge P: busy -> idle on milk, line 11");
}

static void a_run_time_error_of_the_specification_is_reported(void **state)
{
    (void)state;
    scratch_write("full.xta", "chan a; int[0,3] n; process P() { state s; init s; trans s -> s { "
                              "sync a?; assign n++; }; } system P;");
    assert_contains(run_expecting(2, "foliot testgen full.xta -o overflow")->err, "full.xta:1:");
    assert_contains(run_expecting(2, "foliot testrun --online full.xta -- sh tea.sh")->err,
                    "full.xta:1:");
}

/* The script's argument is how long its tea takes. */
static void a_deadline_behind_many_silent_edges_is_tested(void **state)
{
    (void)state;
    scratch_write(
        "slow.xta",
        "chan coin, tea; clock x; int[0,200] n; process P() { state idle, busy { x <= 1 }; init "
        "idle; trans"
        " idle -> busy { sync coin?; assign x = 0, n = 1; }, busy -> busy { guard x == 1 && n < "
        "200; assign x = 0, n++; },"
        " busy -> idle { guard x == 1 && n == 200; sync tea!; assign n = 0; }; } system P;");
    scratch_write(
        "slow.sh",
        "read -r l; echo ready; while read -r verb rest; do\n"
        "  if [ $verb = input ]; then left=$(($1 * 8)); elif [ $verb != wait ]; then exit\n"
        "  elif [ \"$left\" ] && [ $left -le $((8 * $rest)) ]; then echo output tea $left/8; "
        "left=\n"
        "  else left=${left:+$((left - 8 * $rest))}; echo waited; fi; done\n");
    run_expecting(0, "foliot testgen slow.xta -o slow");
    for (int is_on_line = 0; is_on_line < 2; is_on_line++) {
        const char *source = is_on_line ? "--online slow.xta" : "slow";
        run_expecting(0, "foliot testrun %s --steps 100 -- sh slow.sh 200", source);
        assert_contains(run_expecting(1, "foliot testrun %s -- sh slow.sh 201", source)->out,
                        "allowed: tea at 200; silence up to 200");
    }
}

static void a_test_has_no_edge_for_an_output_that_is_never_allowed(void **state)
{
    (void)state;
    enum { PAIRS = 30 };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "clock x; chan i[%d], o[%d]; int n;", PAIRS, PAIRS);
    g_string_append_printf(
        text,
        "process P() { state idle, busy { x <= 3 }; init idle; trans"
        " idle -> busy { select k : int[0, %d]; sync i[k]?; assign n = k, x = 0; },"
        " busy -> idle { guard x >= 1; sync o[n]!; assign n = 0; }; } system P;",
        PAIRS - 1);
    scratch_write("wide.xta", text->str);
    run_expecting(0, "foliot testgen wide.xta -o wide");
    /* Each response may come too early, and that is all. */
    run_expecting(0, "test $(cat wide/busy-*.tck | grep -c '^edge:.*:fail:') = %d", PAIRS);
    assert_contains(run_expecting(1, "foliot testrun wide -- sh tea.sh 'echo output o[0] 2'")->out,
                    "is not allowed");
}

static void tests_are_models(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot convert tea/busy-tea-idle.tck -o test.dot && "
                                             "foliot check tea/busy-tea-idle.tck -l pass -l fail");
    assert_string_equal(run->err, "");
}

static void the_protocol_has_the_specifications_names(void **state)
{
    (void)state;
    scratch_write("names.xta", "chan go[2], go_1, event; process P() { state s, t, u; urgent t, u; "
                               "init s; trans s -> t { sync go[1]?; },"
                               " t -> u { sync go_1!; }, u -> s { sync event!; }; } system P;");
    scratch_write("names.sh",
                  "read -r l; echo ready; while read -r verb rest; do\n"
                  "  if [ \"$verb $rest\" = 'input go[1]' ]; then set -- go_1 event\n"
                  "  elif [ \"$1\" ]; then echo output $1 0; shift; else echo waited; fi; done\n");
    assert_contains(
        run_expecting(
            0,
            "foliot testgen names.xta -o names && foliot testrun names --steps 30 -- sh names.sh")
            ->out,
        "1 passed");
}

static void a_new_suite_replaces_only_the_old_ones_own_files(void **state)
{
    (void)state;
    run_expecting(0,
                  "foliot testgen " COFFEE
                  " -o kept && cd kept && echo mine >notes.txt && echo mine >busy-tea-idle.tck && "
                  "echo '# edited' >>brewing-coffee-idle.tck");
    assert_contains(run_expecting(0, "foliot testrun kept --steps 9 -- ./machine")->err,
                    "has changed since testgen wrote it");
    const char *files = "brewing-coffee-idle.tck\nbusy-tea-idle.2.tck\nbusy-tea-idle.tck\nmanifest."
                        "json\nnotes.txt\nmine\n";
    for (int i = 0; i < 2; i++) {
        assert_string_equal(
            run_expecting(0, "foliot testgen " TEA
                             " -o kept >/dev/null; LC_ALL=C ls -A kept; cat kept/busy-tea-idle.tck")
                ->out,
            files);
    }
    run_expecting(0, "foliot testrun kept --steps 9 -- sh tea.sh 'echo output tea 2'");
    assert_contains(run_expecting(2,
                                  "mkdir app && echo '{}' >app/manifest.json && foliot testgen " TEA
                                  " -o app")
                        ->err,
                    "will not be replaced");
    assert_string_equal(run_expecting(0, "cat app/*")->out, "{}\n");
}

static void a_full_disk_leaves_the_old_suite(void **state)
{
    (void)state;
    run_expecting(2,
                  "cp -r tea full; trap '' XFSZ; ulimit -f 1; foliot testgen " COFFEE " -o full");
    run_expecting(0, "diff -r tea full");
    run_expecting(2, "trap '' XFSZ; ulimit -f 1; foliot testgen " COFFEE " -o none");
    run_expecting(1, "test -e none");
}

static void a_suite_of_version_1_still_runs(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot testrun " STORED " -- ./machine");
    assert_contains(run->out, "4 passed, 0 failed");
    assert_string_equal(run->err, "");
    assert_contains(run_expecting(1, "foliot testrun " STORED " -- ./machine --bug")->out,
                    "0 passed, 4 failed");
    run = run_expecting(
        0, "cp -r " STORED
           " crlf && sed -i 's/$/\\r/' crlf/* && foliot testrun crlf --steps 50 -- ./machine");
    assert_string_equal(run->err, "");
    assert_contains(run_expecting(2, "sed -i 's/\"version\": 1/\"version\": 2/' "
                                     "crlf/manifest.json; foliot testrun crlf -- ./machine")
                        ->err,
                    "has version 2");
}

/* The tolerance is wide enough for a busy machine. */
static void real_time_runs_a_real_process(void **state)
{
    (void)state;
    scratch_write("echo.xta",
                  "chan ping, pong; clock x; process P() { state s, t { x <= 2 }; init s; trans"
                  " s -> t { sync ping?; assign x = 0; }, t -> s { sync pong!; }; } system P;");
#define REAL "foliot testrun --online echo.xta --real-time 100ms --tolerance 100ms -- sh -c "
    const struct run *run =
        run_expecting(1, REAL "'read -r l; echo $l >&2; echo ready; cat >/dev/null'");
    assert_contains(run->out, "a deadline was missed");
    assert_contains(run->out, "allowed: pong in [0, 2]; silence up to 2");
    assert_contains(run->out, "stderr: init real 100000");
}

static void a_tight_default_tolerance_gets_a_warning(void **state)
{
    (void)state;
    assert_contains(run_expecting(1, "foliot testrun tea --real-time 1ms -- true")->err,
                    "the tolerance is only 0.1 ms");
    assert_string_equal(
        run_expecting(1, "foliot testrun tea --real-time 1ms --tolerance 100us -- true")->err, "");
}

/* With this seed the tester waits for the late window in one go. */
static void comments_do_not_blur_the_date_of_an_output(void **state)
{
    (void)state;
    scratch_write(
        "gap.xta",
        "chan o; clock x; process P() { state s { x <= 100 }, t; init s; trans"
        " s -> t { guard x < 1; sync o!; }, s -> t { guard x > 99; sync o!; }; } system P;");
    scratch_write("chatty.sh", "echo ready; (while echo '# alive'; do sleep 0.01; done) &\n"
                               "sleep 1.5; echo output o; wait\n");
    assert_contains(run_expecting(1, "foliot testrun --online gap.xta --seed 2 --real-time 200ms "
                                     "--tolerance 400ms -- sh chatty.sh")
                        ->out,
                    "is not allowed then");
}

static void ranks_make_the_same_suite_and_start_one_implementation(void **state)
{
    (void)state;
    run_expecting(0, MPIRUN " -n 2 foliot testgen " TEA " -o shared && diff -r tea shared");
    const struct run *run =
        run_expecting(0, MPIRUN " -n 2 foliot testrun --online " COFFEE
                                " -- sh -c 'echo start >>starts; exec ./machine'; cat starts");
    assert_int_equal(occurrences(run->out, "1 passed"), 1);
    assert_int_equal(occurrences(run->out, "start"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_passes_and_its_bug_is_caught),
        cmocka_unit_test(a_failing_trace_is_rejected_only_at_its_end),
        cmocka_unit_test(a_seed_repeats_a_test_even_alone),
        cmocka_unit_test(each_answer_gets_its_verdict),
        cmocka_unit_test(a_hang_or_a_flood_is_ended_with_its_children),
        cmocka_unit_test(helpers_that_leave_the_group_are_ended_too),
        cmocka_unit_test(a_tester_that_is_killed_leaves_nothing_behind),
        cmocka_unit_test(a_signal_ends_the_implementation),
        cmocka_unit_test(a_signal_to_the_whole_job_is_no_failure),
        cmocka_unit_test(a_command_that_cannot_start_is_an_error),
        cmocka_unit_test(misuse_is_explained),
        cmocka_unit_test(a_purpose_may_only_watch),
        cmocka_unit_test(junit_has_a_case_for_each_verdict),
        cmocka_unit_test(junit_never_replaces_what_the_run_reads),
        cmocka_unit_test(unreachable_edges_are_listed),
        cmocka_unit_test(a_run_time_error_of_the_specification_is_reported),
        cmocka_unit_test(a_deadline_behind_many_silent_edges_is_tested),
        cmocka_unit_test(a_test_has_no_edge_for_an_output_that_is_never_allowed),
        cmocka_unit_test(tests_are_models),
        cmocka_unit_test(the_protocol_has_the_specifications_names),
        cmocka_unit_test(a_new_suite_replaces_only_the_old_ones_own_files),
        cmocka_unit_test(a_full_disk_leaves_the_old_suite),
        cmocka_unit_test(a_suite_of_version_1_still_runs),
        cmocka_unit_test(real_time_runs_a_real_process),
        cmocka_unit_test(a_tight_default_tolerance_gets_a_warning),
        cmocka_unit_test(comments_do_not_blur_the_date_of_an_output),
        cmocka_unit_test(ranks_make_the_same_suite_and_start_one_implementation),
    };
    return cmocka_run_group_tests(tests, prepare, scratch_close);
}
