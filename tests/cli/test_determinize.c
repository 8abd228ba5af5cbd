/* The commands determinize and accepts. tests/game has the properties of their results. */
#include "tests/cli/program.h"

#define MODEM "examples/modem.tck"
#define MODEM_ANSWERS "yes\nno\nyes\nno\n"

/* The letter `length` from the end is an a, which takes 2^length locations. */
static void write_suffix(const char *name, int length)
{
    g_autoptr(GString) text = g_string_new("system:s\nevent:a\nevent:b\nclock:1:x\nprocess:P\n"
                                           "location:P:l0{initial:}\nedge:P:l0:l0:a{}\n"
                                           "edge:P:l0:l0:b{}\n");
    for (int i = 1; i <= length; i++) {
        g_string_append_printf(text, "location:P:l%d{%s}\nedge:P:l%d:l%d:a{}\n", i,
                               i == length ? "labels:accepting" : "", i - 1, i);
        if (i > 1) {
            g_string_append_printf(text, "edge:P:l%d:l%d:b{}\n", i - 1, i);
        }
    }
    scratch_write(name, text->str);
}

static bool is_exact(const struct run *run)
{
    return json_is_true(json_object_get(run->json, "exact"));
}

static void every_format_keeps_the_language(void **state)
{
    (void)state;
    static const char *const formats[] = {"tck", "xml", "xta"};
    assert_string_equal(run_expecting(0, "foliot accepts " MODEM " examples/modem.words")->out,
                        MODEM_ANSWERS);
    scratch_write("open.words", "1 dial\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_true(is_exact(run_expecting(
            0, "foliot determinize " MODEM " --max-constant 5 -o out.%s --json", formats[i])));
        assert_string_equal(
            run_expecting(0, "foliot accepts out.%s examples/modem.words", formats[i])->out,
            MODEM_ANSWERS);
        assert_string_equal(run_expecting(0, "foliot accepts out.%s open.words", formats[i])->out,
                            "no\n");
    }
    run_expecting(0, "foliot determinize " MODEM " -o out.svg && grep -q give_up out.svg");
    run_expecting(0, "foliot determinize " MODEM " -o out.dot && grep -q give_up out.dot");
}

static void a_loss_comes_with_a_play_and_a_word(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot determinize " MODEM " -o out.tck --json");
    assert_false(is_exact(run));
    assert_int_equal(count_member(run->json, "max_constant"), 3);
    assert_string_equal(
        text_member(json_array_get(json_object_get(run->json, "play"), 0), "action"), "dial");
    scratch_write("added.words", text_member(run->json, "added_word"));
    assert_string_equal(run_expecting(0, "foliot accepts out.tck added.words")->out, "yes\n");
    assert_string_equal(run_expecting(0, "foliot accepts " MODEM " added.words")->out, "no\n");
    assert_contains(run_expecting(0, "foliot determinize " MODEM " -o out.tck")->out,
                    "Spoiler wins");
}

static void the_search_finds_the_least_resources(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(0, "foliot determinize " MODEM " --search -o out.tck --json");
    assert_true(is_exact(run));
    assert_int_equal(count_member(run->json, "clocks"), 1);
    assert_int_equal(count_member(run->json, "max_constant"), 5);
}

static void an_empty_language_keeps_an_accepting_location(void **state)
{
    (void)state;
    scratch_write("never.tck", "system:s\nevent:a\nclock:1:x\nprocess:P\nlocation:P:p{initial:}\n"
                               "location:P:q{labels:accepting}\nedge:P:p:q:a{provided:x<0}\n");
    scratch_write("two.words", "\n0 a\n");
    assert_string_equal(
        run_expecting(0, "foliot determinize never.tck -o out.tck >log && foliot accepts out.tck "
                         "two.words")
            ->out,
        "no\nno\n");
}

static void actions_keep_their_names(void **state)
{
    (void)state;
    scratch_write("names.tck", "system:s\nevent:end\nevent:a.b\nprocess:P\nlocation:P:p{initial:}\n"
                               "edge:P:p:p:end{}\nedge:P:p:p:a.b{}\n");
    run_expecting(0, "foliot determinize names.tck -o out.tck");
    assert_string_equal(run_expecting(0, "grep ^event out.tck")->out, "event:end\nevent:a.b\n");
    scratch_write("names.xta",
                  "chan y, P; clock x; process A() { state s; init s; trans"
                  " s -> s { guard x > 1; sync y!; }, s -> s { sync P!; }; } system A;");
    scratch_write("names.words", "2 y 0 P\n");
    run_expecting(0, "foliot determinize names.xta -o out.xta");
    assert_string_equal(run_expecting(0, "foliot accepts out.xta names.words")->out, "yes\n");
}

static void a_renamed_action_gets_a_warning_and_takes_no_other_name(void **state)
{
    (void)state;
    static const char *const formats[] = {"tck", "xml", "xta"};
    scratch_write("twins.xta",
                  "chan go[1], go_0; process P() { state a, b; init a;"
                  "  trans a -> b { sync go_0!; }, b -> b { sync go[0]!; }; } system P;");
    scratch_write("twins.words", "0 go_0 0 go_0_\n0 go_0 0 go_0\n0 go_0_\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_contains(run_expecting(0, "foliot determinize twins.xta -o out.%s", formats[i])->err,
                        "'go[0]' becomes 'go_0_'");
        assert_string_equal(run_expecting(0, "foliot accepts out.%s twins.words", formats[i])->out,
                            "yes\nno\nno\n");
    }
    scratch_write("exit.tck",
                  "system:s\nevent:exit\nprocess:P\nlocation:P:l{initial:}\nedge:P:l:l:exit{}\n");
    assert_contains(run_expecting(0, "foliot determinize exit.tck -o out.xml")->err,
                    "'exit' is a reserved word");
}

static void a_skeleton_dictates_the_resets(void **state)
{
    (void)state;
    const char *start = "system:s\nevent:dial\nclock:1:t\nprocess:S\nlocation:S:s{initial:}\n";
    const char *command = "foliot determinize " MODEM " --max-constant 5 --skeleton s.tck -o "
                          "out.tck --json";
    g_autofree char *resetting = g_strconcat(start, "edge:S:s:s:dial{do:t=0}\n", NULL);
    g_autofree char *guarded = g_strconcat(start, "edge:S:s:s:dial{provided:t<1}\n", NULL);
    g_autofree char *twice = g_strconcat(resetting, "edge:S:s:s:dial{}\n", NULL);
    scratch_write("s.tck", resetting);
    assert_true(is_exact(run_expecting(0, "%s", command)));
    run_expecting(0, "grep -q 'do: t = 0' out.tck");
    scratch_write("s.tck", start);
    assert_false(is_exact(run_expecting(0, "%s", command)));
    scratch_write("s.tck", guarded);
    assert_contains(run_expecting(2, "%s", command)->err, "s.tck:6:1: error: a skeleton cannot");
    scratch_write("s.tck", twice);
    assert_contains(run_expecting(2, "%s", command)->err, "s.tck:7:1: error: a skeleton is det");
}

static void each_action_needs_one_direction(void **state)
{
    (void)state;
    const char *command = "foliot determinize " MODEM " --max-constant 5 -o out.tck --inputs dial";
    assert_contains(run_expecting(2, "%s --outputs connect", command)->err, "'give_up' must be");
    assert_contains(run_expecting(2, "%s --outputs connect,give_up,dial", command)->err,
                    "in both --inputs and --outputs");
    assert_contains(run_expecting(2, "%s --outputs conect,give_up", command)->err,
                    "did you mean 'connect'");
    assert_true(is_exact(run_expecting(0, "%s --outputs connect,give_up --json", command)));
    run_expecting(0, "grep -q 'invariant: y <= 5' out.tck");
}

static void words_are_read_as_people_write_them(void **state)
{
    (void)state;
    scratch_write("typed.words",
                  "\xEF\xBB\xBF  1\tdial  1.50 connect \r\n\r\n0 dial 5\r\n0 dial 6");
    assert_string_equal(
        run_expecting(0, "foliot accepts " MODEM " typed.words --hide give_up")->out,
        "yes\nyes\nyes\nyes\n");
    scratch_write("bad.words", "1 dial\n1 dial -2 connect\n");
    assert_contains(run_expecting(2, "foliot accepts " MODEM " bad.words")->err,
                    "bad.words:2:8: error: expected a delay");
    g_autofree char *odd = g_strdup_printf("1 dail\n1/1%0400d dial\n\n", 0);
    scratch_write("odd.words", odd);
    const struct run *run = run_expecting(3, "foliot accepts " MODEM " odd.words");
    assert_string_equal(run->out, "no\nunknown\nyes\n");
    assert_contains(run->err, "did you mean 'dial'");
    assert_contains(run->err, "odd.words:2: the times are too fine");
}

static void a_run_time_error_counts_only_if_it_is_reached(void **state)
{
    (void)state;
    scratch_write("count.xta", "int[0,1] n; chan a; process P() { state s; init s;"
                               " trans s -> s { sync a!; assign n++; }; } system P;");
    scratch_write("one.words", "1 a\n");
    scratch_write("two.words", "1 a 1 a\n");
    run_expecting(0, "foliot accepts count.xta one.words");
    assert_contains(run_expecting(2, "foliot accepts count.xta two.words")->err, "count.xta:1:");
    run_expecting(2, "foliot determinize count.xta -o count.tck");
    run_expecting(1, "test -e count.tck");
}

static void limits_and_signals_leave_no_file(void **state)
{
    (void)state;
    write_suffix("huge.tck", 40);
    const char *command = "foliot determinize huge.tck -o huge.xml";
    assert_contains(run_expecting(3, "%s --time-limit 0.2", command)->out, "time limit of 0.2 s");
    assert_contains(run_expecting(3, "%s --memory-limit 20M --json", command)->out, "memory limit");
    run_expecting(3, "timeout --preserve-status -s INT 1 %s", command);
    run_expecting(1, "test -e huge.xml");
}

/* The arena outgrows what one thread does by itself. */
static void the_result_does_not_depend_on_threads_or_ranks(void **state)
{
    (void)state;
    write_suffix("wide.tck", 16);
    const struct run *run =
        run_expecting(0, "foliot determinize wide.tck -o one.tck --threads 1 --json");
    assert_int_equal(count_member(run->json, "locations"), 1 << 16);
    run_expecting(0, MPIRUN " -n 2 foliot determinize wide.tck -o many.tck --threads 2");
    run_expecting(0, "cmp one.tck many.tck");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_keeps_the_language),
        cmocka_unit_test(a_loss_comes_with_a_play_and_a_word),
        cmocka_unit_test(the_search_finds_the_least_resources),
        cmocka_unit_test(an_empty_language_keeps_an_accepting_location),
        cmocka_unit_test(actions_keep_their_names),
        cmocka_unit_test(a_renamed_action_gets_a_warning_and_takes_no_other_name),
        cmocka_unit_test(a_skeleton_dictates_the_resets),
        cmocka_unit_test(each_action_needs_one_direction),
        cmocka_unit_test(words_are_read_as_people_write_them),
        cmocka_unit_test(a_run_time_error_counts_only_if_it_is_reached),
        cmocka_unit_test(limits_and_signals_leave_no_file),
        cmocka_unit_test(the_result_does_not_depend_on_threads_or_ranks),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
