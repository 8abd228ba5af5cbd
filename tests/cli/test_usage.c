#include "tests/cli/program.h"

#include <string.h>

static void assert_refused(const char *arguments, const char *cause)
{
    const struct run *run = run_expecting(2, "foliot %s", arguments);
    assert_contains(run->err, cause);
    assert_string_equal(run->out, "");
}

static void help_shows_each_command_with_an_example(void **state)
{
    (void)state;
    static const char *const commands[] = {"check", "explore", "lint"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *example = g_strconcat("foliot ", commands[i], " ", NULL);
        assert_contains(run_expecting(0, "foliot --help")->out, example);
        assert_contains(run_expecting(0, "foliot %s --help", commands[i])->out, "Example: foliot");
        assert_contains(run_expecting(0, "foliot help %s", commands[i])->out, "--memory-limit");
    }
    assert_string_equal(run_expecting(0, "foliot --version")->out, "foliot " FOLIOT_VERSION "\n");
}

static void a_mistyped_command_gets_a_suggestion(void **state)
{
    (void)state;
    assert_refused("chekc m.xml", "'foliot check'");
    assert_refused("EXPLORE m.xml", "'foliot explore'");
    assert_refused("verify m.xml", "'foliot check'");
    assert_refused("verifyat m.xml", "'foliot verifyta'");
    assert_refused("--verison", "'foliot --version'");
    assert_refused("model.xml", "'foliot --help'");
    assert_refused("", "Usage:");
}

static void bad_usage_names_its_cause(void **state)
{
    (void)state;
    assert_refused("check", "no model");
    assert_refused("check a b c", "unexpected argument 'c'");
    assert_refused("explore a b", "unexpected argument 'b'");
    assert_refused("check m --colour", "--colour");
    assert_refused("check m --threads", "--threads");
    assert_refused("explore m --only 1", "--only");
    assert_refused("lint m --no-queries -q x", "--no-queries");
}

static void malformed_values_are_refused(void **state)
{
    (void)state;
    static const char *const options[] = {
        "--threads 0",
        "--threads -1",
        "--threads 2x",
        "--threads 99999999999",
        "--time-limit 0",
        "--time-limit nan",
        "--time-limit 1,5",
        "--time-limit 5m",
        "--memory-limit 4X",
        "--memory-limit -1G",
        "--memory-limit G",
        "--memory-limit 1e30T",
        "--only 0",
        "--only 1,,2",
        "--only ''",
        "--order up",
        "--simd neon",
        "--reduce all",
        "--seed x",
        "-D N",
        "-D =1",
        "-D N=",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        assert_contains(
            run_expecting(2, "foliot check examples/train-gate.xml %s", options[i])->err,
            " takes ");
    }
}

static void values_may_be_spelt_in_the_usual_ways(void **state)
{
    (void)state;
    const struct run *run = run_expecting(
        0, "foliot explore --json -DN=2 --threads=3 --memory-limit 1.5GiB --memory-limit 900mb "
           "--time-limit 60s --reduce none --simd auto -- examples/fischer.xta");
    assert_int_equal(count_member(run->json, "threads"), 3);
    /* 3^N - 1 + N 3^(N-1) + N 2^(N-1) */
    assert_int_equal(count_member(run->json, "discrete_states"), 8 + 6 + 4);
}

static void a_mistyped_option_gets_a_suggestion(void **state)
{
    (void)state;
    assert_refused("check m --time-limt 3", "did you mean '--time-limit'?");
    assert_refused("explore --thraeds=2 m", "did you mean '--threads'?");
    assert_refused("explore m --zzzzzz", "'foliot explore --help'");
}

static void a_misused_option_gets_one_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"check m -query 'E<> true'",
         "'-query' is not an option of check; did you mean '--query'?"},
        {"check m -thraeds 2", "'-thraeds' is not an option of check; did you mean '--threads'?"},
        {"check m -trace=some", "'-trace' is not an option of check; did you mean '--trace'?"},
        {"check m --tra some", "did you mean '--trace' or '--trace-file'?"},
        {"check m -hx", "'-x' is not an option of check; try 'foliot check --help'"},
        {"check m --=", "'--' is not an option of check; try"},
        {"check m --json=yes", "--json takes no value"},
        {"check m --threads", "--threads needs a value: N"},
        {"check m -q", "--query needs a value: QUERY"},
        {"check -q -query -- -json", "-json: error: cannot read the file"},
        {"lint m --thraeds 2", "try 'foliot lint --help'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct run *run = run_expecting(2, "foliot %s", cases[i][0]);
        assert_contains(run->err, cases[i][1]);
        assert_int_equal(occurrences(run->err, "\n"), 1);
    }
}

static void a_command_ignores_the_common_options_that_it_does_not_list(void **state)
{
    (void)state;
    static const char *const commands[] = {"lint examples/fischer.xta",
                                           "convert examples/fischer.xta -o f.xml",
                                           "simulate examples/fischer.xta --steps 1",
                                           "accepts examples/modem.tck examples/modem.words"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        run_expecting(0,
                      "foliot %s --checkpoint idle --checkpoint-every 1 --threads 2 --reduce none "
                      "--order walk --stats --seed 1 --simd auto --time-limit 600 --memory-limit "
                      "4G && test ! -e idle",
                      commands[i]);
        assert_contains(run_expecting(0, "foliot %s --stats", commands[i])->out, "  reading ");
        assert_null(strstr(run_expecting(0, "foliot %s --help", commands[i])->out, "--checkpoint"));
        assert_contains(run_expecting(2, "foliot %s --threads 0", commands[i])->err, " takes ");
    }
    assert_refused("testgen m --checkpoint saved", "is not an option of");
    const char *help = run_expecting(0, "foliot check --help")->out;
    assert_contains(strstr(help, "--query"), "--pou");
    assert_contains(help, "1  a query is violated");
}

static void two_outputs_never_share_a_file(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "check endless.tck -l never --report same --trace-file same",
        "check endless.tck -l never --report here/same --trace-file ./same",
        "check endless.tck -l never --report to-same --trace-file \"$PWD/same\"",
        "check endless.tck -l never --report same --checkpoint same",
        "explore endless.tck --trace-file same --checkpoint same/",
        "determinize examples/modem.tck -o same --checkpoint same",
        "convert examples/modem.tck -o shown.tck --json > shown.tck",
        "testrun suite --junit shown.tck -- true > shown.tck",
    };
    run_expecting(0, "ln -s . here && ln -s same to-same");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_refused(commands[i], "would both be written here");
    }
    run_expecting(0, "test ! -e same && foliot check examples/train-gate.xml --report one "
                     "--trace-file other > log 2>&1 && test -s one -a -s other");
    scratch_write("lamp.st", "PROGRAM Main VAR_INPUT a : BOOL; END_VAR END_PROGRAM");
    assert_contains(run_expecting(2, "foliot check lamp.st --cycle 1s -q 'A[] a' -q 'A[] not a' "
                                     "--trace-file t.csv --report t-2.csv")
                        ->err,
                    "t-2.csv: error: cannot write a scan table");
}

static void an_output_may_be_a_stream(void **state)
{
    (void)state;
    const char *check = "foliot check examples/fischer.xta -q 'E<> P(1).cs'";
    run_expecting(0, "%s --trace-file /dev/null --report /dev/null > /dev/null", check);
    run_expecting(0, "%s --trace-file file.json > verdict", check);
    run_expecting(0, "%s --trace-file /dev/fd/3 3>&1 > /dev/null | cmp - file.json", check);
    run_expecting(0, "%s --trace-file /dev/stdout > both", check);
    run_expecting(0, "head -1 both | grep -q '^1. E<>' && sed -n '/^{/,$p' both | cmp - file.json");
    assert_contains(
        run_expecting(0, "foliot tck-reach -C concrete -o /dev/stdout -l moving examples/press.tck")
            ->out,
        "digraph run");
}

static void a_file_is_replaced_whole_and_stays_private(void **state)
{
    (void)state;
    const char *check = "foliot check examples/train-gate.xml --report private/r.html > /dev/null";
    run_expecting(0, "mkdir private && echo old > private/r.html && chmod 600 private/r.html");
    assert_contains(run_expecting(2, "ulimit -f 8; %s", check)->err, "File too large");
    assert_string_equal(run_expecting(0, "ls private; cat private/*")->out, "r.html\nold\n");
    assert_string_equal(run_expecting(0, "%s && stat -c %%a private/r.html", check)->out, "600\n");
}

static void lost_output_is_not_success(void **state)
{
    (void)state;
    assert_refused("check examples/train-gate.xml > /dev/full", "cannot write");
    assert_refused("explore examples/press.tck --json > /dev/full", "cannot write");
    assert_refused("check --help > /dev/full", "cannot write");
}

static void files_that_are_not_models_are_named(void **state)
{
    (void)state;
    run_expecting(0, "mkdir folder.tck; : > empty.tck; printf 'PK\\3\\4\\0\\0' > binary.tck");
    assert_refused("lint missing.tck", "missing.tck: error: cannot read the file: No such file");
    assert_refused("lint folder.tck", "Is a directory");
    assert_refused("lint binary.tck", "not a text file");
    run_expecting(0, "iconv -f UTF-8 -t UTF-16LE examples/train-gate.xml > unmarked.xml");
    assert_refused("lint unmarked.xml", "save it as UTF-8");
    assert_refused("lint empty.tck", "empty.tck:");
    assert_refused("lint /dev/zero", "larger than the limit");
    assert_refused("check examples/fischer.xta missing.q", "missing.q: error:");
}

static void too_many_small_things_are_refused_before_they_fill_the_memory(void **state)
{
    (void)state;
    run_expecting(0, "head -c 4200000 /dev/zero | tr '\\0' ';' > a.xta; "
                     "yes 'E<> true' | head -n 1000001 > a.q; "
                     "{ echo '<nta><a><a><a><a>'; yes '<a/>' | head -n 1000000; } > a.xml");
    assert_refused("lint a.xta", "limit of 4194304 words");
    assert_refused("lint examples/fischer.xta a.q", "a.q: error: the file has more than the limit");
    assert_refused("lint a.xml", "limit of 1000000 elements");
}

static void a_file_that_cannot_be_written_is_refused_before_the_search(void **state)
{
    (void)state;
    assert_refused("check endless.tck -l never --trace-file missing/t.json",
                   "cannot write the file");
    assert_refused("check endless.tck -l never --report missing/r.html", "cannot write the file");
    assert_refused("explore endless.tck --trace-file endless.tck", "one of the inputs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_shows_each_command_with_an_example),
        cmocka_unit_test(a_mistyped_command_gets_a_suggestion),
        cmocka_unit_test(bad_usage_names_its_cause),
        cmocka_unit_test(malformed_values_are_refused),
        cmocka_unit_test(values_may_be_spelt_in_the_usual_ways),
        cmocka_unit_test(a_mistyped_option_gets_a_suggestion),
        cmocka_unit_test(a_misused_option_gets_one_line),
        cmocka_unit_test(a_command_ignores_the_common_options_that_it_does_not_list),
        cmocka_unit_test(two_outputs_never_share_a_file),
        cmocka_unit_test(an_output_may_be_a_stream),
        cmocka_unit_test(a_file_is_replaced_whole_and_stays_private),
        cmocka_unit_test(lost_output_is_not_success),
        cmocka_unit_test(files_that_are_not_models_are_named),
        cmocka_unit_test(too_many_small_things_are_refused_before_they_fill_the_memory),
        cmocka_unit_test(a_file_that_cannot_be_written_is_refused_before_the_search),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
