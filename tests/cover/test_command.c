#include "tests/cover/session.h"

#include <string.h>

static const char square[] = "static int square(int v) { return v * v; }\n"
                             "int f(int x, int y) {\n"
                             "  if (square(y) < 0) return -1;\n"
                             "  if (square(x) == 1369) return 1;\n"
                             "  return 0; }\n";

static void the_example_is_decided_and_gives_the_same_files_twice(void **state)
{
    (void)state;
    const char *command = "foliot cover examples/charger.c --function charger_step -o";
    assert_contains(run_expecting(0, "%s one", command)->out, "15 covered by");
    run_expecting(0, "%s two && cmp one/tests.c two/tests.c", command);
    run_expecting(0, "here=$PWD && cd / && cc -Wall -Wextra -Werror $here/one/tests.c -lcmocka -lm "
                     "-o $here/tests && $here/tests");
    assert_contains(run_expecting(0, "grep -A1 'millivolts > 5000' one/listing.txt")->out,
                    "^ true: infeasible");
}

static void under_mpirun_one_rank_does_the_job(void **state)
{
    (void)state;
    const struct run *run = run_expecting(
        0, MPIRUN " -n 2 foliot cover examples/charger.c --function charger_step -o ranks");
    assert_int_equal(occurrences(run->out, "16 branches"), 1);
}

static void integration_names_the_callee_whose_stub_alone_reaches_a_branch(void **state)
{
    (void)state;
    const json_t *report = cover_code(0, square, "");
    assert_counts(report, 3, 1, 0);
    assert_true(json_is_true(json_object_get(goal_at(report, 3, "true"), "stub_only")));
    assert_string_equal(text_member(goal_at(report, 3, "true"), "callee"), "square");
}

static void unit_mode_flags_a_stub_that_the_callee_cannot_match(void **state)
{
    (void)state;
    const json_t *report = cover_code(0, square, "--mode unit");
    assert_counts(report, 4, 0, 0);
    assert_true(json_is_true(json_object_get(goal_at(report, 3, "true"), "unrealistic_stub")));
    assert_null(json_object_get(goal_at(report, 4, "true"), "unrealistic_stub"));
    assert_contains(run_expecting(0, "sed -n 3p out/stubbed1_code.c")->out, "square(y) < 0");
}

static void assumptions_and_initial_globals_narrow_the_inputs(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "int mode = 2;\nint f(int x) {\nif (x < 0) return 1;\nif (mode == 3) return 2;\n"
                   "return x == 71234 ? 3 : 4; }\n",
                   "--assume 'x > 70000 /* big */' --globals initial");
    assert_counts(report, 4, 2, 0);
    assert_string_equal(
        json_string_value(json_array_get(json_object_get(report, "assumptions"), 0)),
        "x > 70000 /* big */");
}

static void files_with_clashing_names_and_flags_become_one_program(void **state)
{
    (void)state;
    scratch_write(
        "other.c",
        "#define STEP 2\nstruct box { char c; };\nstatic int count;\n"
        "static int twice(int v) { return v > LIMIT ? 0 : v * STEP; }\n"
        "int g(short v) { return twice(v) + (count & 1); }\nint main(void) { return 1; }\n");
    const json_t *report =
        cover_code(0,
                   "\xEF\xBB\xBF#define STEP 3\r\nstruct box { int v; };\r\nstatic float "
                   "count;\r\nint g(short);\r\n"
                   "static int twice(int v) { return v + STEP; }\r\n"
                   "int f(struct box b) { return g(b.v) == twice(8) && count > 1; }\r\n",
                   "other.c -- -DLIMIT=100");
    assert_counts(report, 6, 0, 0);
}

static void bad_input_gets_status_2_and_its_cause(void **state)
{
    (void)state;
    scratch_write("bad.c", "int f(void)\n{ return missing; }\n");
    scratch_write("good.c", "int f(int x) { return x; }\n");
    assert_contains(run_expecting(2, "foliot cover bad.c --function f -o no")->err,
                    "bad.c:2:10: error: use of undeclared identifier");
    assert_contains(run_expecting(2, "foliot cover good.c --function g -o no")->err,
                    "no function 'g'");
    scratch_write("pump.c", "int pump_step(int x) { return x; }\n");
    assert_contains(run_expecting(2, "foliot cover pump.c --function pump_stpe -o no")->err,
                    "did you mean 'pump_step'?");
    assert_contains(run_expecting(0, "foliot cover --help")->out, "Example: foliot cover ");
    assert_contains(run_expecting(2, "foliot cover absent.c --function f -o no")->err, "absent.c");
    assert_contains(
        run_expecting(2, "foliot cover good.c --function f -o no --assume 'y > 0'")->err,
        "--assume:1:1");
    assert_contains(run_expecting(2, "foliot cover good.c --function f -o no --models some")->err,
                    "callsite");
    assert_string_equal(
        run_expecting(2, "foliot cover good.c --functon f")->err,
        "foliot: error: '--functon' is not an option of cover; did you mean '--function'?\n");
    run_expecting(2, "foliot cover good.c -o no");
    run_expecting(0, "test ! -e no");
}

static void a_soft_limit_on_address_space_is_lifted_and_a_hard_one_refused(void **state)
{
    (void)state;
#ifdef SANITIZED /* which maps terabytes */
    skip();
#endif
    scratch_write("sign.c", "int f(int x) { if (x < 0) return -1; return 1; }\n");
    const char *command = "foliot cover sign.c --function f --json -o";
    for (const char *option = "vd"; *option; option++) {
        assert_counts(run_expecting(0, "ulimit -S -%c 4000000; %s soft", *option, command)->json, 2,
                      0, 0);
        /* On standard error, the sanitizer's name would count as its report. */
        g_autofree char *cause = g_strdup_printf("a hard `ulimit -%c`", *option);
        assert_contains(run_expecting(2, "ulimit -%c 4000000; %s hard 2>&1", *option, command)->out,
                        cause);
        run_expecting(0, "test ! -e hard");
    }
}

static void a_file_of_the_user_is_never_replaced(void **state)
{
    (void)state;
    scratch_write("tests.c", "int f(int x) { return x; }\n");
    scratch_write("good.c", "int f(int x) { return x; }\n");
    assert_contains(run_expecting(2, "foliot cover tests.c --function f -o .")->err,
                    "will not replace");
    run_expecting(2, "foliot cover good.c --function f -o .");
    run_expecting(0, "cmp tests.c good.c");
}

static void without_the_companion_the_command_says_what_to_install(void **state)
{
    (void)state;
    assert_contains(run_expecting(2, "cp \"$(command -v foliot)\" lone && ./lone cover a.c")->err,
                    "libz3-dev");
}

static void the_code_may_have_its_own_integer_types_and_the_names_of_cmocka(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "typedef unsigned long uint32_t; typedef char int8_t;\n#define uint16_t unsigned\n"
        "static int print_error, skip;\n"
        "int f(uint32_t x, int8_t y, uint16_t z) { return x == 3 && y && z && print_error == 4 && "
        "skip; }\n",
        "");
    assert_counts(report, 10, 0, 0);
}

static void two_copies_of_a_static_in_a_header_are_not_merged(void **state)
{
    (void)state;
    scratch_write("hits.h", "#pragma once\nstatic int hits; static const int one[] = {1};\n");
    scratch_write("first.c", "#include \"hits.h\"\nvoid g(void);\nint f(void) { hits = 0; g(); "
                             "return hits ? *one : 2; }\n");
    scratch_write("writes.c", "#include \"hits.h\"\nvoid g(void) { hits = 1; }\n");
    scratch_write("reads.c", "#include \"hits.h\"\nvoid g(void) { (void)*one; }\n");
    assert_contains(run_expecting(2, "foliot cover first.c writes.c --function f -o hits")->err,
                    "static variable 'hits'");
    run_expecting(0, "foliot cover first.c reads.c --function f -o hits");
    scratch_write(
        "next.h",
        "#pragma once\nstatic inline int next(void) { static int last; return ++last; }\n");
    scratch_write("first.c",
                  "#include \"next.h\"\nint g(void);\nint f(void) { return next() + g(); }\n");
    scratch_write("calls.c", "#include \"next.h\"\nint g(void) { return next(); }\n");
    scratch_write("idle.c", "#include \"next.h\"\nint g(void) { return 0; }\n");
    assert_contains(run_expecting(2, "foliot cover first.c calls.c --function f -o hits")->err,
                    "static variable 'last'");
    assert_string_equal(run_expecting(0, "foliot cover first.c idle.c --function f -o hits")->err,
                        "");
}

static void a_clashing_static_may_be_named_like_a_member(void **state)
{
    (void)state;
    scratch_write("s.h", "#pragma once\n"
                         "#include <stddef.h>\n"
                         "struct box {int count; int (*reset)(void); }; int g(struct box*);\n"
                         "#define COUNT_OF(b) ((b)->count)\n");
    scratch_write("other.c", "#include \"s.h\"\n"
                             "static float count; static int reset(void) { return 2; }\n"
                             "#define BUMP() (count+1)\n"
                             "int g(struct box*b) { struct box c = {.count = 1, .reset = reset}; "
                             "if (BUMP() > 4 && COUNT_OF(b) == 9 + offsetof(struct box, count)) "
                             "return c.count + c.reset(); return b->count; }\n");
    const char *code =
        "#include \"s.h\"\n"
        "static int count; static int reset(void) { return 1; }\n"
        "int f(struct box*b) { if (count == 2 && b->count == 3) return reset(); return g(b); }\n";
    assert_counts(cover_code(0, code, "other.c"), 8, 0, 0);
    assert_counts(cover_code(0, code, "other.c --mode unit"), 4, 0, 0);
}

static void a_static_that_a_macro_of_a_header_names_is_not_taken_from_another_file(void **state)
{
    (void)state;
    scratch_write("bump.h", "#pragma once\nstruct box { int n; };\n#define BUMP() (++n)\n");
    scratch_write(
        "one.c",
        "#include \"bump.h\"\nstatic int n; int g(void);\nint f(void) { return BUMP() + g(); }\n");
    scratch_write("two.c", "#include \"bump.h\"\nstatic int n;\nint g(void) { return BUMP(); }\n");
    assert_contains(run_expecting(2, "foliot cover one.c two.c --function f -o bump")->err,
                    "static 'n'");
}

static void a_weak_definition_gives_way_to_its_replacement(void **state)
{
    (void)state;
    const char *weak = "__attribute__((weak)) int limit = 1;\n__attribute__((weak)) int hook(int "
                       "x)\n{ return x & 1; }\n";
    const char *strong = "int limit = 5;\nint hook(int x) { return x; }\n";
    for (int is_weak_first = 0; is_weak_first < 2; is_weak_first++) {
        g_autofree char *code =
            g_strconcat(is_weak_first ? weak : strong,
                        "int f(int x) { return hook(x) == 7 && limit == 5; }\n", NULL);
        scratch_write("other.c", is_weak_first ? strong : weak);
        const json_t *report = cover_code(0, code, "other.c --globals initial");
        assert_counts(report, 3, 1, 0);
        assert_string_equal(text_member(goal_at(report, 3 + is_weak_first, "true"), "status"),
                            "covered");
    }
}

static void calls_with_equal_contexts_share_a_model(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "static int half(int v) { return v / 2; }\n"
        "int f(int a, int b) { return half(a) ^ half(b) ^ half(a & 7) ^ half(b & 7); }\n",
        "");
    assert_int_equal(count_member(report, "models"), 2);
}

static void the_tests_include_what_the_flags_do(void **state)
{
    (void)state;
    scratch_write("config.h", "#define LIMIT 9\n");
    assert_counts(
        cover_code(0, "int f(int file) { return lseek(file, 0, SEEK_END) > LIMIT ? file : 0; }\n",
                   "-- -include config.h -include unistd.h"),
        2, 0, 0);
}

static void a_library_may_have_inline_functions_and_macros_named_like_functions(void **state)
{
    (void)state;
    scratch_write(
        "library.h",
        "#pragma GCC system_header\nint g_str_equal(const void *, const void *), release(int);\n"
        "#define g_str_equal(a, b) ((a) == (b))\nstatic inline int drop(int n) { int left = "
        "release(n); return left; }\n");
    assert_counts(cover_code(0,
                             "#include \"library.h\"\nint f(int n) { return drop(n) == 3 && "
                             "(g_str_equal)(\"a\", \"b\"); }\n",
                             ""),
                  4, 0, 0);
}

static void the_flags_may_change_the_size_of_wide_characters(void **state)
{
    (void)state;
    assert_counts(cover_code(0, "int f(unsigned x) { if (x == 2) return 1; return 0; }\n",
                             "-- -fshort-wchar"),
                  2, 0, 0);
}

static void marks_stand_under_their_conditions_in_any_layout(void **state)
{
    (void)state;
    static const char *const variants[][3] = {
        {"\uFEFF", "\r\n", "\u00e9t\u00e9"}, {"", "\r", "\u6e29x"}, {"", "\n", "\xE9t\xE9"}};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(GString) code = g_string_new(variants[i][0]);
        g_string_append_printf(code,
                               "static int g(void) {\nreturn 1; }\nint f(int x) {\n"
                               "\t/*%s*/ if (x > 3) return g();\nreturn 0; }\n",
                               variants[i][2]);
        g_string_replace(code, "\n", variants[i][1], 0);
        assert_non_null(goal_at(cover_code(0, code->str, "--mode unit"), 4, "true"));
        /* Each comment is seven columns wide, and the mark is for the operator. */
        assert_contains(run_expecting(0, "cat out/listing.txt")->out,
                        "*/ if (x > 3) return g();\n"
                        "    + | \t              ^ true");
    }
}

static void the_stated_command_builds_the_tests_in_their_folder(void **state)
{
    (void)state;
    scratch_write("spaced.c", "#include <a.h>\n#include \"b.h\"\n#include <c.h>\n"
                              "int f(int x) { return x > A + B + C ? 1 : 2; }\n");
    run_expecting(0, "for x in a b c; do mkdir \"$x \u00e9\" && "
                     "echo \"#define $x 1\" | tr abc ABC > \"$x \u00e9/$x.h\"; done");
    run_expecting(
        0, "foliot cover spaced.c --function f -o spaced -- -I 'a \u00e9' -iquote 'b \u00e9' "
           "'-isystemc \u00e9' '-fdebug-prefix-map=old name=new'");
    run_expecting(0,
                  "cd spaced && sed -n 's/^ . Build: \\(.*\\) ..$/\\1/p' tests.c | sh && ./a.out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_flags_may_change_the_size_of_wide_characters),
        cmocka_unit_test(the_example_is_decided_and_gives_the_same_files_twice),
        cmocka_unit_test(under_mpirun_one_rank_does_the_job),
        cmocka_unit_test(integration_names_the_callee_whose_stub_alone_reaches_a_branch),
        cmocka_unit_test(unit_mode_flags_a_stub_that_the_callee_cannot_match),
        cmocka_unit_test(assumptions_and_initial_globals_narrow_the_inputs),
        cmocka_unit_test(files_with_clashing_names_and_flags_become_one_program),
        cmocka_unit_test(bad_input_gets_status_2_and_its_cause),
        cmocka_unit_test(a_soft_limit_on_address_space_is_lifted_and_a_hard_one_refused),
        cmocka_unit_test(a_file_of_the_user_is_never_replaced),
        cmocka_unit_test(without_the_companion_the_command_says_what_to_install),
        cmocka_unit_test(the_code_may_have_its_own_integer_types_and_the_names_of_cmocka),
        cmocka_unit_test(two_copies_of_a_static_in_a_header_are_not_merged),
        cmocka_unit_test(a_clashing_static_may_be_named_like_a_member),
        cmocka_unit_test(a_static_that_a_macro_of_a_header_names_is_not_taken_from_another_file),
        cmocka_unit_test(a_weak_definition_gives_way_to_its_replacement),
        cmocka_unit_test(calls_with_equal_contexts_share_a_model),
        cmocka_unit_test(the_tests_include_what_the_flags_do),
        cmocka_unit_test(a_library_may_have_inline_functions_and_macros_named_like_functions),
        cmocka_unit_test(marks_stand_under_their_conditions_in_any_layout),
        cmocka_unit_test(the_stated_command_builds_the_tests_in_their_folder),
    };
    return cmocka_run_group_tests(tests, scratch_open, session_close);
}
