#include "tests/cli/program.h"

#define CAMPAIGN "foliot campaign c.yaml -o out --json"
#define MUTEX "'A[] not (P(1).cs and P(2).cs)'"

static const struct run *start_afresh(int status, const char *file, const char *command)
{
    scratch_write("c.yaml", file);
    return run_expecting(status, "rm -rf out && %s", command);
}

static const json_t *row(const struct run *run, size_t index)
{
    const json_t *result = json_array_get(json_object_get(run->json, "results"), index);
    assert_non_null(result);
    return result;
}

static void assert_work(const struct run *run, int ran, int reused)
{
    assert_int_equal(count_member(run->json, "ran"), ran);
    assert_int_equal(count_member(run->json, "reused"), reused);
}

static void every_combination_of_model_constants_and_query_is_a_row(void **state)
{
    (void)state;
    const struct run *run = start_afresh(1,
                                         "defaults: {time-limit: 600, memory-limit: 1G}\n"
                                         "jobs:\n"
                                         "  - model: examples/fis*.xta\n"
                                         "    queries: [" MUTEX ", 'E<> P(1).cs']\n"
                                         "    define: {N: [2, 3], PATIENCE: [1, 2]}\n"
                                         "  - model: examples/train-gate.xml\n"
                                         "  - {model: examples/press.tck, labels: [moving]}\n"
                                         "  - model: examples/fischer.xta\n"
                                         "    command: explore\n"
                                         "    define: {N: 5}\n",
                                         CAMPAIGN);
    assert_string_equal(verdicts(run), "violated satisfied satisfied satisfied "
                                       "violated satisfied satisfied satisfied "
                                       "satisfied satisfied satisfied satisfied satisfied");
    assert_work(run, 13, 0);
    assert_string_equal(text_member(row(run, 5), "model"), "examples/fischer.xta");
    assert_string_equal(text_member(row(run, 5), "query"), "E<> P(1).cs");
    assert_int_equal(count_member(json_object_get(row(run, 5), "define"), "N"), 3);
    assert_int_equal(count_member(json_object_get(row(run, 5), "define"), "PATIENCE"), 1);
    assert_non_null(json_object_get(row(run, 0), "trace"));
    assert_int_equal(count_member(row(run, 12), "discrete_states"), 727);
}

static void paths_are_relative_to_the_file(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot campaign examples/campaign.yaml -o example");
    assert_contains(run->out, "0 failed, 0 unfinished");
    run_expecting(0, "test -s example/report.html");
}

static void only_what_has_changed_is_done_again(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta a.xta && cp a.xta b.xta && cp examples/fischer.q .");
    const char *file = "jobs: [{model: [a.xta, b.xta], query-file: fischer.q}]";
    assert_work(start_afresh(0, file, CAMPAIGN), 6, 0);
    assert_work(run_expecting(0, "touch a.xta && " CAMPAIGN), 0, 6);
    assert_work(run_expecting(0, "echo 'E<> P(2).cs' >> fischer.q && " CAMPAIGN), 2, 6);
    assert_work(run_expecting(0, CAMPAIGN " --time-limit 100"), 0, 8);
    const struct run *run =
        run_expecting(1, "sed -i 's/PATIENCE = WRITE_TIME/PATIENCE = 0/' b.xta && " CAMPAIGN);
    assert_work(run, 4, 4);
    assert_string_equal(text_member(row(run, 4), "change"), "verdict");
    assert_string_equal(text_member(row(run, 4), "earlier"), "satisfied");

    run = run_expecting(0, "cp a.xta b.xta && foliot campaign c.yaml -o new --json --compare out");
    assert_string_equal(text_member(row(run, 4), "earlier"), "violated");
    assert_work(run_expecting(0, CAMPAIGN), 0, 8);
}

static void a_job_that_reached_its_limit_is_redone_under_another(void **state)
{
    (void)state;
    const char *file = "jobs: [{model: endless.tck, labels: never}]";
    assert_string_equal(verdicts(start_afresh(3, file, CAMPAIGN " --time-limit 0.05")), "unknown");
    assert_work(run_expecting(3, CAMPAIGN " --time-limit 0.05"), 0, 1);
    assert_work(run_expecting(3, CAMPAIGN " --time-limit 0.1"), 1, 0);
}

static void a_verdict_holds_under_a_limit_that_was_once_too_low(void **state)
{
    (void)state;
    const char *file = "jobs: [{model: examples/fischer.xta, command: explore, define: {N: 9}}]";
    assert_string_equal(verdicts(start_afresh(3, file, CAMPAIGN " --time-limit 0.001")), "unknown");
    assert_work(run_expecting(0, CAMPAIGN), 1, 0);
    assert_work(run_expecting(0, CAMPAIGN " --time-limit 0.001"), 0, 1);
}

static void a_job_goes_on_from_its_checkpoint(void **state)
{
    (void)state;
    const char *file = "defaults: {model: endless.tck, command: explore}\n"
                       "jobs: [{}, {checkpoint: false}]";
    const struct run *run = start_afresh(3, file, CAMPAIGN " --time-limit 0.3");
    int64_t explored = count_member(row(run, 0), "explored");
    run = run_expecting(3, CAMPAIGN " --time-limit 0.01");
    assert_true(json_is_true(json_object_get(row(run, 0), "resumed")));
    assert_true(count_member(row(run, 0), "explored") >= explored);
    assert_null(json_object_get(row(run, 1), "resumed"));

    scratch_write("c.yaml", "defaults: {model: endless.tck, command: explore}\n"
                            "jobs: [{threads: 2, simd: portable, distributed: true},"
                            " {checkpoint: false}]");
    run = run_expecting(3, CAMPAIGN " --time-limit 0.01");
    assert_work(run, 1, 1);
    assert_true(count_member(row(run, 0), "explored") >= explored);
    assert_true(json_is_true(json_object_get(row(run, 0), "resumed")));

    run = run_expecting(2, "truncate -s 9 out/checkpoints/*/manifest && " CAMPAIGN
                           " --time-limit 0.02");
    assert_contains(text_member(row(run, 0), "reason"), "damaged");
    assert_work(run_expecting(2, CAMPAIGN " --time-limit 0.02"), 1, 1);
    assert_work(run_expecting(3, "rm -r out/checkpoints && " CAMPAIGN " --time-limit 0.02"), 1, 1);
}

static void a_checkpoint_is_kept_until_its_job_has_a_verdict(void **state)
{
    (void)state;
    const char *file = "jobs: [{model: examples/fischer.xta, command: explore, define: {N: 10}}]";
    start_afresh(3, file, CAMPAIGN " --time-limit 0.002");
    scratch_write("c.yaml", "jobs: [{model: examples/train-gate.xml}]");
    assert_contains(run_expecting(0, CAMPAIGN)->err, "changed or are gone: 1");
    scratch_write("c.yaml", file);
    const struct run *run = run_expecting(0, CAMPAIGN " && rmdir out/checkpoints");
    assert_true(json_is_true(json_object_get(row(run, 0), "resumed")));
}

static void a_determinization_is_done_again_if_its_automaton_has_gone(void **state)
{
    (void)state;
    scratch_write("fork.tck", "system:s\nevent:a\nclock:1:x\nprocess:P\nlocation:P:p{initial:}\n"
                              "location:P:q{labels:accepting}\nedge:P:p:p:a{do:x=0}\n"
                              "edge:P:p:q:a{provided:x==1}\n");
    const struct run *run = start_afresh(0,
                                         "defaults: {clocks: 1, non-zeno: true}\n"
                                         "jobs: [{model: fork.tck, command: determinize}]",
                                         CAMPAIGN);
    assert_true(json_is_true(json_object_get(row(run, 0), "exact")));
    g_autofree char *output = g_strdup(text_member(row(run, 0), "output"));
    assert_work(run_expecting(0, CAMPAIGN), 0, 1);
    assert_work(run_expecting(0, "rm out/%s && " CAMPAIGN, output), 1, 0);

    /* An automaton that cannot be written costs neither the checkpoint nor the next try. */
    run = run_expecting(2, "rm -r out/automata && touch out/automata && " CAMPAIGN);
    g_autofree char *by_hand = g_strdup(text_member(row(run, 0), "command_line"));
    assert_contains(run_expecting(0, "%s", by_hand)->out, "exact, with 1 clock");
    run_expecting(0, "ls -d out/checkpoints/* && rm out/automata");
    assert_work(run_expecting(0, CAMPAIGN), 1, 0);
}

static void the_status_follows_the_expectations(void **state)
{
    (void)state;
    start_afresh(0,
                 "defaults: {model: examples/fischer.xta, non-zeno: yes}\n"
                 "jobs:\n"
                 "- {queries: ['E<> false', 'E<> true'], expect: [violated, satisfied]}\n"
                 "- {queries: 'E<> nonsense', expect: error}\n"
                 "- {command: explore}\n",
                 CAMPAIGN);
    const struct run *run = start_afresh(
        1, "jobs: [{model: examples/fischer.xta, queries: E<> P(1).cs, expect: violated}]",
        CAMPAIGN);
    assert_non_null(json_object_get(row(run, 0), "trace"));
}

static void a_faulty_file_is_refused_at_the_fault_before_anything_runs(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "c.yaml:1:1: error: a campaign must be"},
        {"job: []", "c.yaml:1:1: error: a campaign has"},
        {"jobs: []", "c.yaml:1:7: error: 'jobs' must be a list"},
        {"jobs:\n\t- model: a", "c.yaml:2:1: error: this is not YAML"},
        {"jobs:\n- queries: [A[] true]", "c.yaml:2:14: error: this is not YAML"},
        {"jobs:\n- expect: error", "c.yaml:2:3: error: this job has no 'model'"},
        {"# é\njobs: [{model: é.xta}]", "c.yaml:2:16: error: cannot read 'é.xta': No such"},
        {"jobs: [{model: examples}]", "not a regular file"},
        {"jobs: [{model: '*.none'}]", "no file matches"},
        {"jobs: [{model: endless.tck, model: b}]", "c.yaml:1:29: error: 'model' is given twice"},
        {"jobs: [{model: endless.tck, time_limit: 1}]", "did you mean 'time-limit'?"},
        {"jobs: [{model: endless.tck, memory-limit: lots}]", "c.yaml:1:43: error: 'memory-limit'"},
        {"jobs: [{model: endless.tck, expect: true}]", "'expect' takes"},
        {"jobs: [{model: endless.tck, expect: [error, error]}]", "'expect' lists 2"},
        {"jobs: [{model: endless.tck, define: {N: []}}]", "the list of 'N' is empty"},
        {"jobs: [{model: endless.tck, define: N=3}]", "'define' must be"},
        {"jobs: [{model: endless.tck, command: lint}]", "not 'lint'"},
        {"jobs: [{model: endless.tck, command: explore, labels: a}]", "only for the command"},
        {"jobs: [{model: endless.tck, labels: a, queries: b}]", "cannot have both"},
        {"jobs: [{model: endless.tck, report: a.html}]", "cannot set 'report'"},
        {"jobs: [{model: endless.tck, distributed: maybe}]", "true or false"},
        {"jobs:\n- model: endless.tck\n  queries:\n  - sup: n", "c.yaml:4:5: error: a query must"},
        {"jobs:\n- model: endless.tck\n  queries: !P.a --> P.b", "as a tag"},
        {"jobs: &a [*a]", "a job must be"},
        {"jobs: [{model: endless.tck}]\n---\njobs: []", "one YAML document"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested too deeply"},
        {"jobs: [{model: endless.tck, define: {a: &v [0,1,2,3,4,5,6,7,8,9],\n"
         "  b: *v, c: *v, d: *v, e: *v, f: *v}}]",
         "at most 200000 jobs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(start_afresh(2, cases[i][0], CAMPAIGN)->err, cases[i][1]);
        run_expecting(0, "test ! -e out");
    }
    const char *two_faults = "defaults: {order: up}\njobs: [{model: a}, {model: endless.tck}]";
    assert_int_equal(occurrences(start_afresh(2, two_faults, CAMPAIGN)->err, "error:"), 2);
}

static void a_file_from_windows_reads_the_same(void **state)
{
    (void)state;
    const char *file = "\xEF\xBB\xBFjobs:\r\n\r\n- model: examples/train-gate.xml\r\n";
    assert_work(start_afresh(0, file, CAMPAIGN), 3, 0);
}

static void a_broken_or_oversized_model_costs_one_row(void **state)
{
    (void)state;
    scratch_write("broken.xta", "process {");
    const struct run *run =
        start_afresh(2,
                     "jobs:\n"
                     "- model: broken.xta\n"
                     "- {model: endless.tck, command: explore, memory-limit: 40M}\n"
                     "- {model: examples/fischer.xta, queries: " MUTEX "}\n",
                     CAMPAIGN);
    assert_string_equal(verdicts(run), "error unknown satisfied");
    assert_contains(text_member(row(run, 0), "reason"), "broken.xta:1:9");
    assert_contains(text_member(row(run, 1), "reason"), "memory limit");
}

/* The shell waits until the campaign that it started last has a job, and calls that $job. */
#define AWAIT_JOB "until job=$(cat /proc/$!/task/$!/children) && [ -n \"$job\" ]; do :; done; "

static void a_crash_costs_one_row_and_is_tried_again(void **state)
{
    (void)state;
    const struct run *run =
        start_afresh(2,
                     "jobs:\n"
                     "- {model: endless.tck, command: explore, time-limit: 1}\n"
                     "- {model: examples/fischer.xta, queries: " MUTEX "}\n",
                     "{ " CAMPAIGN " -j 1 & " AWAIT_JOB "sleep 0.1; kill -KILL $job; wait $!; }");
    assert_string_equal(verdicts(run), "error satisfied");
    assert_contains(text_member(row(run, 0), "reason"), "crashed (Killed)");
    assert_work(run_expecting(3, CAMPAIGN), 1, 1);
}

static void a_second_campaign_is_refused_and_a_signal_leaves_jobs_unfinished(void **state)
{
    (void)state;
    const struct run *run =
        start_afresh(3, "jobs: [{model: [endless.tck, endless.tck], command: explore}]",
                     "{ " CAMPAIGN " -j 1 & " AWAIT_JOB CAMPAIGN " > second.json; "
                     "kill -TERM $!; wait $!; }");
    assert_contains(run->err, "another campaign is running");
    assert_int_equal(count_member(run->json, "unfinished"), 2);
    assert_work(run, 0, 0);
}

static void a_model_that_is_edited_meanwhile_gets_no_verdict(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta edited.xta");
    const struct run *run = start_afresh(
        2, "jobs: [{model: endless.tck, command: explore}, {model: edited.xta, command: explore}]",
        "{ " CAMPAIGN " -j 1 & " AWAIT_JOB "echo >> edited.xta; kill -TERM $job; wait $!; }");
    assert_string_equal(verdicts(run), "unknown error");
}

static void a_job_that_outgrows_its_share_gets_all_the_memory(void **state)
{
    (void)state;
    const char *file = "jobs: [{model: examples/fischer.xta, command: explore, define: {N: 9}}]";
    assert_work(start_afresh(0, file, CAMPAIGN " --jobs 1000 --total-memory 2G"), 1, 0);
}

static void foreign_results_are_left_alone(void **state)
{
    (void)state;
    start_afresh(0, "jobs: [{model: examples/press.tck, command: explore}]", CAMPAIGN);
    /* The last byte of the header's user_version. */
    run_expecting(0, "printf '\\7' | dd of=out/results.sqlite bs=1 seek=63 conv=notrunc && "
                     "cp out/results.sqlite before");
    assert_contains(run_expecting(2, CAMPAIGN)->err, "format version 7");
    run_expecting(0, "cmp before out/results.sqlite && cp c.yaml out/results.sqlite");
    assert_contains(run_expecting(2, CAMPAIGN)->err, "not a database");
}

static void the_exports_keep_the_users_text_as_text(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta '=a\"<b,.xta'");
    start_afresh(1,
                 "jobs: [{model: '=a*.xta', queries: ['E<> P(1).cs && false', 'E<> true'], "
                 "define: {N: 2}}]",
                 CAMPAIGN);
    const struct run *run = run_expecting(
        0, "python3 -c \"import csv, json, xml.etree.ElementTree as X\n"
           "for r in csv.DictReader(open('out/results.csv', newline='')):\n"
           "    print(r['model'], r['verdict'], r['define.N'])\n"
           "suite = X.parse('out/junit.xml').find('testsuite')\n"
           "print(suite.get('tests'), suite.get('failures'), suite[0].get('classname'))\n"
           "print(suite[0].get('name'), suite[0][0].tag)\n"
           "print(json.load(open('out/results.json'))['failed'])\"");
    assert_string_equal(run->out, "'=a\"<b,.xta violated 2\n"
                                  "'=a\"<b,.xta satisfied 2\n"
                                  "2 1 =a\"<b,.xta\n"
                                  "E<> P(1).cs && false  N=2 failure\n"
                                  "1\n");
}

static void characters_that_xml_lacks_leave_it_well_formed(void **state)
{
    (void)state;
    start_afresh(0,
                 "jobs: [{model: examples/fischer.xta, "
                 "queries: \"E<> true /*\\x01\\uFFFE\\uFFFF*/\"}]",
                 CAMPAIGN);
    const struct run *run = run_expecting(
        0, "python3 -c \"import xml.etree.ElementTree as X\n"
           "print(ascii(X.parse('out/junit.xml').find('.//testcase').get('name')))\"");
    assert_string_equal(run->out, "'E<> true /* \\ufffd\\ufffd*/'\n");
}

static void the_page_shows_failures_changes_and_plots(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta '<img src=x>.xta'");
    start_afresh(0,
                 "jobs:\n"
                 "- {model: examples/fischer.xta, command: explore, define: {N: [1, 2, 3, 5]}}\n"
                 "- {model: <img src=x>.xta, queries: " MUTEX ", define: {N: [2, 3, 4]}}\n",
                 CAMPAIGN);
    run_expecting(1, "sed -i 's/PATIENCE = WRITE_TIME/PATIENCE = 0/' '<img src=x>.xta' && "
                     "sed -i 's/3, 5/3, 10/' c.yaml && " CAMPAIGN);
    assert_page_passes("out/report.html", "campaign");
}

static void only_a_failure_of_a_plc_program_shows_its_scans(void **state)
{
    (void)state;
    scratch_write("count.st", "PROGRAM p VAR n : INT; END_VAR n := n + 1; END_PROGRAM");
    const struct run *run =
        start_afresh(1,
                     "defaults: {model: count.st, cycle: 10ms, queries: 'A[] n < 2'}\n"
                     "jobs: [{expect: satisfied}, {expect: violated}]\n",
                     CAMPAIGN);
    assert_non_null(json_object_get(row(run, 0), "scan_table"));
    assert_null(json_object_get(row(run, 1), "scan_table"));
    assert_page_passes("out/report.html", "scans");
}

static void ranks_share_the_jobs_and_join_in_the_distributed_ones(void **state)
{
    (void)state;
    const char *file = "defaults: {model: examples/fischer.xta}\n"
                       "jobs:\n"
                       "- {command: explore, define: {N: 8}, distributed: true}\n"
                       "- {queries: " MUTEX ", define: {PATIENCE: 0}, distributed: true}\n"
                       "- {queries: " MUTEX ", define: {N: [2, 3, 4, 5, 6, 7]}}\n";
    const struct run *run = start_afresh(1, file, MPIRUN " -n 3 " CAMPAIGN);
    assert_string_equal(verdicts(run), "satisfied violated satisfied satisfied satisfied "
                                       "satisfied satisfied satisfied");
    assert_int_equal(count_member(row(run, 0), "discrete_states"), 25080);
    assert_int_equal(count_member(row(run, 0), "ranks"), 3);
    assert_int_equal(count_member(row(run, 2), "ranks"), 1);
    assert_work(run_expecting(1, CAMPAIGN), 0, 8);

    run = start_afresh(2, "jobs: [{model: absent.xta}]", MPIRUN " -n 3 " CAMPAIGN);
    assert_int_equal(occurrences(run->err, "error:"), 1);
}

#define AWAIT_PARTS                                                                                \
    "until ls out/checkpoints/*/*.links > /dev/null 2>&1 || ! kill -0 $!; do sleep 0.01; done; "

static void a_crash_in_a_distributed_job_costs_one_row(void **state)
{
    (void)state;
    const char *file = "defaults: {distributed: true, checkpoint-every: 0.05}\n"
                       "jobs:\n"
                       "- {model: endless.tck, command: explore}\n"
                       "- {model: examples/fischer.xta, command: explore, define: {N: 8}}\n";
    for (int victim = 1; victim <= 3; victim += 2) {
        g_autofree char *command =
            g_strdup_printf("{ " MPIRUN " -n 3 " CAMPAIGN " & " AWAIT_PARTS
                            "rank=$(cat /proc/$!/task/*/children | cut -d ' ' -f %d); "
                            "kill -KILL $(cat /proc/$rank/task/$rank/children); wait $!; }",
                            victim);
        const struct run *run = start_afresh(2, file, command);
        assert_string_equal(verdicts(run), "error satisfied");
        assert_contains(text_member(row(run, 0), "reason"), "the job crashed (Killed)");
        assert_int_equal(count_member(row(run, 1), "discrete_states"), 25080);
    }
}

static void a_distributed_job_stops_on_a_signal_and_resumes(void **state)
{
    (void)state;
    const struct run *run =
        start_afresh(3, "jobs: [{model: endless.tck, command: explore, distributed: true}]",
                     "{ " MPIRUN " -n 2 " CAMPAIGN " --checkpoint-every 0.05 & " AWAIT_PARTS
                     "kill -USR1 $!; wait $!; }");
    assert_int_equal(count_member(run->json, "unfinished"), 1);
    run = run_expecting(3, MPIRUN " -n 3 " CAMPAIGN " --time-limit 0.01");
    assert_true(json_is_true(json_object_get(row(run, 0), "resumed")));
}

static void a_distributed_job_keeps_to_the_ranks_capacity(void **state)
{
    (void)state;
    const char *command = MPIRUN " -n 2 " CAMPAIGN " --total-memory 60M --jobs 3";
    const struct run *run = start_afresh(
        3, "jobs: [{model: endless.tck, command: explore, distributed: true}]", command);
    assert_contains(text_member(row(run, 0), "reason"), "memory limit");
    assert_work(run_expecting(3, "%s", command), 1, 0);
}

static void sigusr1_stops_the_jobs_of_all_ranks(void **state)
{
    (void)state;
    const struct run *run = start_afresh(
        3, "jobs: [{model: [endless.tck, endless.tck, endless.tck], command: explore}]",
        "{ " MPIRUN " -n 2 " CAMPAIGN " -j 1 & "
        "until [ -e out/results.sqlite-wal ]; do sleep 0.05; done; kill -USR1 $!; wait $!; }");
    assert_int_equal(count_member(run->json, "unfinished"), 3);
}

int main(void)
{
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_of_model_constants_and_query_is_a_row),
        cmocka_unit_test(paths_are_relative_to_the_file),
        cmocka_unit_test(only_what_has_changed_is_done_again),
        cmocka_unit_test(a_job_that_reached_its_limit_is_redone_under_another),
        cmocka_unit_test(a_verdict_holds_under_a_limit_that_was_once_too_low),
        cmocka_unit_test(a_job_goes_on_from_its_checkpoint),
        cmocka_unit_test(a_checkpoint_is_kept_until_its_job_has_a_verdict),
        cmocka_unit_test(a_determinization_is_done_again_if_its_automaton_has_gone),
        cmocka_unit_test(the_status_follows_the_expectations),
        cmocka_unit_test(a_faulty_file_is_refused_at_the_fault_before_anything_runs),
        cmocka_unit_test(a_file_from_windows_reads_the_same),
        cmocka_unit_test(a_broken_or_oversized_model_costs_one_row),
        cmocka_unit_test(a_crash_costs_one_row_and_is_tried_again),
        cmocka_unit_test(a_second_campaign_is_refused_and_a_signal_leaves_jobs_unfinished),
        cmocka_unit_test(a_model_that_is_edited_meanwhile_gets_no_verdict),
        cmocka_unit_test(a_job_that_outgrows_its_share_gets_all_the_memory),
        cmocka_unit_test(foreign_results_are_left_alone),
        cmocka_unit_test(the_exports_keep_the_users_text_as_text),
        cmocka_unit_test(characters_that_xml_lacks_leave_it_well_formed),
        cmocka_unit_test(the_page_shows_failures_changes_and_plots),
        cmocka_unit_test(only_a_failure_of_a_plc_program_shows_its_scans),
        cmocka_unit_test(ranks_share_the_jobs_and_join_in_the_distributed_ones),
        cmocka_unit_test(a_crash_in_a_distributed_job_costs_one_row),
        cmocka_unit_test(a_distributed_job_stops_on_a_signal_and_resumes),
        cmocka_unit_test(a_distributed_job_keeps_to_the_ranks_capacity),
        cmocka_unit_test(sigusr1_stops_the_jobs_of_all_ranks),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
