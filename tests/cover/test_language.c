#include "tests/cover/session.h"

#include <string.h>

static void faults_are_findings_and_cover_nothing(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        3,
        "#include <assert.h>\nint f(int a) { int unset, row[2] = {0};\n"
        "if (a == 1) return unset;\nif (a == 2) return row[a];\nif (a == 3) return 1 / (a - 3);\n"
        "if (a == 4) for (;;) {}\nassert(a != 5);\nreturn 0; }\n",
        "");
    static const char *const kinds[] = {"uninitialised", "out of bounds", "division", "endless",
                                        "assertion"};
    assert_counts(report, 5, 0, 5);
    for (int i = 0; i < 5; i++) {
        const json_t *goal = goal_at(report, 3 + i, i < 4 ? "true" : "false");
        const json_t *finding =
            json_array_get(json_object_get(report, "findings"), count_member(goal, "finding") - 1);
        g_autofree char *call = g_strdup_printf("f(/* a */ %d)", i + 1);
        assert_contains(text_member(finding, "kind"), kinds[i]);
        assert_contains(text_member(finding, "inputs"), call);
        assert_true(json_is_true(json_object_get(finding, "confirmed")));
    }
}

/* Each of these branches can be taken, though by no test that foliot builds. */
static void what_only_the_world_outside_can_do_is_not_infeasible(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(3,
                   "#include <stdint.h>\nvolatile int port; int flag; void wait_for_irq(void);\n"
                   "int f(int *p, char *q) { static const char cell = 1;\n"
                   "int first = port;\nif (first != port) return 1;\n"
                   "flag = 0; wait_for_irq();\nif (flag) return 2;\n"
                   "*p = 0; *q = 1;\nif (*p == 256) return 3;\n"
                   "if (((uintptr_t)&cell >> 12) == 0x55555) return 4;\n"
                   "return 0; }\n",
                   "");
    assert_int_equal(count_member(report, "infeasible"), 0);
}

static void input_and_output_are_stubbed_and_strings_are_solved(void **state)
{
    (void)state;
    scratch_write("precious", "");
    const json_t *report =
        cover_code(0,
                   "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                   "int f(void) { char line[24]; FILE *in = fopen(\"settings\", \"r\");\n"
                   "if (!in || !fgets(line, sizeof line, in)) return -1;\n"
                   "if (strncmp(line, \"*/\\\"?\\?/\", 6) == 0 && atoi(line + 6) == 42) return "
                   "remove(\"precious\");\n"
                   "char *copy = strdup(line);\nif (!copy) return -2;\nfree(copy); return 0; }\n",
                   "");
    assert_counts(report, 10, 0, 0);
    run_expecting(0, "test -e precious");
}

static void pointers_lead_to_lists_ranges_callbacks_and_registers(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "#include <stdlib.h>\nstruct node { struct node *next; int (*visit)(int); };\n"
        "int f(void *context, const char *begin, const char *end) { struct node *list = context;\n"
        "if (*(volatile unsigned *)0x40021000 != 0x20) return 0;\n"
        "if (end - begin == 3 && begin[2] == 'x') return 1;\n"
        "if (list->next == list) return 2;\n"
        "if (list->next && list->next->visit(1) == 99) free(list->next);\nreturn 3; }\n",
        "");
    assert_counts(report, 12, 0, 0);
}

static void statics_are_reached_by_calls_and_bounded_by_invariants(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "int f(_Bool go) { static int n;\nif (go && ++n == 40) { n = 0; return 1; }\n"
                   "if (n > 40) return -1;\nreturn 0; }\n",
                   "");
    assert_counts(report, 5, 1, 0);
}

static void structs_floats_and_variadic_calls_pass_by_value(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "#include <math.h>\n#include <stdarg.h>\nstruct v { float x, y; }; struct w { "
                   "long a; char b; };\n"
                   "static double second(int n, ...) { va_list l; va_start(l, n); va_arg(l, int);\n"
                   "double d = va_arg(l, double); va_end(l); return d; }\n"
                   "struct w f(struct v v) { struct w w = {1, 0};\n"
                   "if (v.x > 0 && v.x + 1 == v.x) w.b = 1;\n"
                   "if (sin(second(2, 0, v.y)) > 0.9999) w.a = 2;\n"
                   "if (fabsf(v.y) < 0) w.a = 3;\nreturn w; }\n",
                   "");
    assert_counts(report, 7, 1, 0);
}

static void freestanding_code_and_sscanf_are_run(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "#include <stdio.h>\n#include <string.h>\ninline int twice(int v) { return 2 * v; }\n"
        "int f(const char *f) { short a; char word[4], copy[4];\n"
        "if (sscanf(f, \"x=%2hd, %3s\", &a, word) != 2) return -1;\n"
        "if (*(char *)memcpy(copy, word, 1) == 'q' && twice(a) == 34) return strcmp(word, "
        "\"zz\");\n"
        "return 0; }\n",
        "-- -ffreestanding");
    assert_counts(report, 6, 0, 0);
}

static void a_loop_of_any_length_is_proved_by_induction(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "int f(const int *v, unsigned long n) { unsigned long i = 0;\n"
                   "while (i < n && v[i] != 7) i++;\nif (i > n) return -1;\nreturn 0; }\n",
                   "");
    assert_string_equal(text_member(goal_at(report, 3, "true"), "status"), "infeasible");
}

static void a_stub_may_keep_pointers_and_call_the_files_back(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        3,
        "void wait_for_dma(void), start_dma(char *); static int busy, told, own;\n"
        "static void clear(void) { busy = 0; } void on_done(void) { clear(); }\n"
        "static void tell(void) { told = 1; } void (*hook)(void) = tell;\n"
        "int f(int *handle) { char buffer[2]; start_dma(buffer);\n"
        "*handle = 1; busy = 1; told = own = buffer[0] = 0; wait_for_dma();\n"
        "if (*handle == 2) return 1;\nif (buffer[0]) return 2;\nif (busy == 0) return 3;\n"
        "if (told) return 4;\nif (own) return 5;\nreturn 0; }\n",
        "");
    assert_counts(report, 5, 1, 4);
    assert_string_equal(text_member(goal_at(report, 10, "true"), "status"), "infeasible");
}

static void strtol_refuses_a_base_without_digits(void **state)
{
    (void)state;
    const json_t *report = cover_code(0,
                                      "#include <errno.h>\n#include <stdlib.h>\n"
                                      "int f(int base) { errno = 0; strtol(\"7\", 0, base);\nif "
                                      "(errno == EINVAL) return 1;\nreturn 0; }\n",
                                      "");
    assert_counts(report, 2, 0, 0);
}

static void a_stub_may_call_what_a_table_of_operations_holds(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        3,
        "struct ops { struct ops *next; int (*on_byte)(int); }; void start(const struct ops *);\n"
        "static int on_byte(int v) { return v > 5 ? v : 0; }\n"
        "int f(void) { static const struct ops ops = {0, on_byte}; start(&ops); return on_byte(1); "
        "}\n",
        "");
    assert_counts(report, 1, 0, 1);
}

static void an_array_of_another_file_needs_no_length(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "extern unsigned char flash[]; extern struct row { short a, b; } rows[];\n"
                   "int f(void) { return flash[30] == 7 && rows[2].b == -1; }\n",
                   "");
    assert_counts(report, 4, 0, 0);
    assert_int_equal(json_array_size(json_object_get(report, "findings")), 0);
}

static void atomic_scalars_are_inputs(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "#include <stdatomic.h>\nstruct ring { atomic_uint head; }; static atomic_bool ready;\n"
        "int f(struct ring *ring) { return ready && atomic_load(&ring->head) == 9; }\n",
        "");
    assert_counts(report, 4, 0, 0);
}

static void constructors_do_not_run_and_high_registers_are_mapped(void **state)
{
    (void)state;
    assert_counts(
        cover_code(
            0,
            "void hal_init(int*); static int up;\n"
            "__attribute__((constructor(101))) static void init(void) { *(volatile "
            "unsigned*)0x40021000 = 1; hal_init(&up); }\n"
            "static void __attribute__((__destructor__)) fini(void) { *(volatile "
            "unsigned*)0x40021000 = 0; }\n"
            "int f(void) { if (*(volatile unsigned*)0xE000E010 & 4) return up?1:2; return 0; }\n",
            ""),
        4, 0, 0);
}

static void types_without_a_name_are_inputs(void **state)
{
    (void)state;
    assert_counts(cover_code(0,
                             "typedef struct { int a; struct { short z; struct {char *s; } *deep; "
                             "} *in; } *handle;\n"
                             "static const struct { long k; int *p; } *cfg;\n"
                             "struct o { union { struct {int q; } *v; long w; }; };\n"
                             "struct {int r; } f(handle h, struct o o, enum {A, B} e) { "
                             "__typeof__(f(0, o, 0)) r = {0};\n"
                             "if (h->a == 1 && h->in->z == 2 && h->in->deep->s[1]=='x') r.r = 1;\n"
                             "if (cfg->k == 4 && *cfg->p == 5) r.r = 2; if (o.v->q == 8 && e == B) "
                             "r.r = 3; return r; }\n",
                             ""),
                  14, 0, 0);
}

static void flexible_and_variable_arrays_are_inputs(void **state)
{
    (void)state;
    assert_counts(
        cover_code(0,
                   "struct msg {long n; char t; unsigned char d[]; }; struct lst {int n; char "
                   "*v[]; }; struct z {int n; short d[0]; };\n"
                   "int f(struct msg*m, struct lst*l, struct z*z) { if (m->d[1] == 7 && m->d[20] "
                   "== 9 && l->v[1][0]=='a' && z->d[3] == 4) return 1; return 0; }\n",
                   ""),
        8, 0, 0);
    assert_counts(cover_code(0,
                             "int f(int n, int m[n][n], int (*row)[3]) { if (n == 2 && m[1][1] == "
                             "5 && row[1][2] == 6) return 1; return 0; }\n",
                             ""),
                  6, 0, 0);
}

static void a_finding_that_a_native_run_disproves_is_dropped(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        3,
        "#include <string.h>\nstatic int depth(int n) { return n ? 1 + depth(n - 1) : 0; }\n"
        "int f(char k) { char bytes[8] = {0}, unset[2];\nif (k == 1) return depth(2000);\nif (k == "
        "2) memcpy(bytes + 1, bytes, 4);\nif (k == 3) return unset[1];\nreturn 0; }\n",
        "--time-limit 8");
    const json_t *findings = json_object_get(report, "findings");
    assert_int_equal(json_array_size(findings), 2);
    assert_null(json_object_get(goal_at(report, 4, "true"), "finding"));
    for (int line = 5; line <= 6; line++) {
        const json_t *finding =
            json_array_get(findings, count_member(goal_at(report, line, "true"), "finding") - 1);
        assert_int_equal(count_member(finding, "line"), line);
        assert_int_equal(json_is_true(json_object_get(finding, "confirmed")), line == 5);
    }
}

static void a_stub_gets_no_null_where_its_declaration_forbids_one(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        3,
        "int length(const char *) __attribute__((nonnull));\n"
        "int f(const char *name, int k) {\nif (!name) k = 0;\nreturn length(name) + k; }\n",
        "");
    assert_counts(report, 1, 0, 1);
    assert_int_equal(count_member(goal_at(report, 3, "false"), "finding"), 1);
}

static void tests_link_with_the_compilers_own_library(void **state)
{
    (void)state;
    assert_counts(cover_code(0,
                             "int has_avx(void) { return __builtin_cpu_supports(\"avx\"); }\n"
                             "__int128 third(__int128 v) { return v / 3; }\nint f(int v) { return "
                             "v > 3 ? v : 0; }\n",
                             ""),
                  2, 0, 0);
}

static void runs_follow_longjmp(void **state)
{
    (void)state;
    const json_t *report = cover_code(0,
                                      "#include <setjmp.h>\nstatic jmp_buf out;\n"
                                      "static void check(int v) { if (v > 9) longjmp(out, v); }\n"
                                      "int f(int v) { switch (setjmp(out)) { case 0: break; case "
                                      "12: return 1; default: return 2; }\n"
                                      "check(v); return 0; }\n",
                                      "");
    assert_counts(report, 5, 0, 0);
}

static void models_of_the_c_library_give_what_it_gives(void **state)
{
    (void)state;
    const json_t *report = cover_code(
        0,
        "#define _GNU_SOURCE\n#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n"
        "struct r { int e[3]; double m[3], whole; long n[9]; char text[8]; };\n"
        "struct r f(void) { struct r r = {0}; char line[] = \"a,Bc,b\", *rest = line;\n"
        "r.m[0] = frexp(-0x1.8p-1060, r.e); r.m[1] = ldexpf(frexpf(48, r.e + 1), -3);\n"
        "r.m[2] = modf(-2.75, &r.whole); r.n[0] = lrint(2.5) * 10 + llround(2.5);\n"
        "r.n[1] = (char *)memrchr(line, ',', 6) - line; r.n[2] = (char *)memmem(line, 6, \",b\", "
        "2) - line;\n"
        "r.n[3] = strcasestr(line, \"bC\") - line; r.n[4] = strchrnul(line, 'x') - line;\n"
        "r.n[5] = (char *)memccpy(r.text, line, 'B', 6) - r.text; r.n[6] = stpcpy(r.text + 3, "
        "\"xy\") - r.text;\n"
        "strsep(&rest, \",\"); char *copy = strndup(strsep(&rest, \",\"), 1);\n"
        "if (copy) r.n[7] = copy[0] + copy[1] + *rest; free(copy); return r; }\n",
        "");
    assert_counts(report, 2, 0, 0);
    run_expecting(0, "! grep 'asserts nothing' out/tests.c && grep 'result.n.7., 164' out/tests.c");
}

static void a_stub_sets_the_numbers_in_a_struct_with_pointers(void **state)
{
    (void)state;
    assert_counts(
        cover_code(0,
                   "struct stream { char *next; struct { long total; unsigned done : 1; } out; };\n"
                   "void step(struct stream *);\nint f(void) { char c; struct stream s; s.next = "
                   "&c; step(&s);\n"
                   "return s.out.total == 70 && s.out.done; }\n",
                   ""),
        4, 0, 0);
}

static void a_handle_leads_to_what_the_code_casts_it_to(void **state)
{
    (void)state;
    assert_counts(cover_code(0,
                             "struct hidden; struct stream { struct hidden *state; };\n"
                             "struct state { const char *window; struct state *first; };\n"
                             "int f(struct stream *s, void *first) { struct state *state = (struct "
                             "state *)s->state, *other = first;\n"
                             "return state->window[2] == 'x' && other->first; }\n",
                             ""),
                  4, 0, 0);
}

static void constants_of_other_files_are_inputs(void **state)
{
    (void)state;
    assert_counts(
        cover_code(
            0,
            "extern const struct config { int gain; } config; extern const short *const classes;\n"
            "extern const unsigned char font[][4]; extern const char *const names[3];\n"
            "int f(void) { return config.gain == 5 && classes[2] == 6 && font[3][1] == 7 && "
            "*names[2] == 'x'; }\n",
            ""),
        8, 0, 0);
}

/* Firmware often brings its own versions of them, which the library's other functions ignore. */
static void the_code_may_define_names_of_the_library(void **state)
{
    (void)state;
    assert_counts(cover_code(0,
                             "unsigned long strlen(const char *);\n"
                             "unsigned long strnlen(const char *s, unsigned long n) { return 0; }\n"
                             "int f(const char *s) { if (strlen(s) > 5) return 1; return 0; }\n",
                             "--assume s"),
                  2, 0, 0);
    assert_counts(cover_code(0,
                             "static int strlen(int x) { if (x > 3) return 1; return 0; }\n"
                             "static int abort(int x) { if (x < -3) return 1; return 0; }\n"
                             "int f(int x) { return strlen(x) + abort(x); }\n",
                             ""),
                  4, 0, 0);
}

static void arithmetic_on_the_address_of_a_global_is_run_and_has_branches(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(3,
                   "#include <stdint.h>\nextern char first[], last[]; static char heap[64];\n"
                   "volatile uintptr_t dma;\nint f(int x) { dma = (uintptr_t)heap + 4;\n"
                   "if (x == 1) return 1;\n"
                   "if (x == 2 && (uintptr_t)last - (uintptr_t)first == 12345) return 2;\n"
                   "return x == 3 ? ((uintptr_t)heap & 0xFFF000) == 0x123000 ? 5 : 7 : 0; }\n",
                   "--time-limit 5");
    assert_int_equal(count_member(report, "branches"), 10);
    assert_int_equal(count_member(report, "infeasible"), 0);
    assert_string_equal(text_member(goal_at(report, 5, "true"), "status"), "covered");
}

static void the_callee_in_the_condition_is_blamed_before_those_on_the_way(void **state)
{
    (void)state;
    const json_t *report =
        cover_code(0,
                   "static int low_bits(int x) { return x & 7; }\n"
                   "static int is_even(int x) { return !(x & 1); }\n"
                   "int f(int x) { int y = low_bits(x); if (is_even(x)) return 0;\n"
                   "if (y > 7) return 1;\nreturn 2; }\n",
                   "");
    assert_string_equal(text_member(goal_at(report, 4, "true"), "callee"), "low_bits");
}

static void a_test_names_only_the_used_parts_of_a_huge_array(void **state)
{
    (void)state;
    assert_counts(cover_code(0,
                             "static struct { short a, b; } rows[1 << 22];\n"
                             "void f(void) { if (rows[70000].b == 256) rows[4194303].a = 512; }\n",
                             ""),
                  2, 0, 0);
    const char *tests = run_expecting(0, "cat out/tests.c")->out;
    assert_contains(tests, "rows[70000].b = 256;");
    assert_contains(tests, "assert_int_equal(rows[4194303].a, 512);");
    assert_int_equal(occurrences(tests, "rows["), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_findings_and_cover_nothing),
        cmocka_unit_test(the_code_may_define_names_of_the_library),
        cmocka_unit_test(arithmetic_on_the_address_of_a_global_is_run_and_has_branches),
        cmocka_unit_test(the_callee_in_the_condition_is_blamed_before_those_on_the_way),
        cmocka_unit_test(what_only_the_world_outside_can_do_is_not_infeasible),
        cmocka_unit_test(input_and_output_are_stubbed_and_strings_are_solved),
        cmocka_unit_test(pointers_lead_to_lists_ranges_callbacks_and_registers),
        cmocka_unit_test(statics_are_reached_by_calls_and_bounded_by_invariants),
        cmocka_unit_test(structs_floats_and_variadic_calls_pass_by_value),
        cmocka_unit_test(freestanding_code_and_sscanf_are_run),
        cmocka_unit_test(a_loop_of_any_length_is_proved_by_induction),
        cmocka_unit_test(a_stub_may_keep_pointers_and_call_the_files_back),
        cmocka_unit_test(strtol_refuses_a_base_without_digits),
        cmocka_unit_test(a_stub_may_call_what_a_table_of_operations_holds),
        cmocka_unit_test(an_array_of_another_file_needs_no_length),
        cmocka_unit_test(atomic_scalars_are_inputs),
        cmocka_unit_test(constructors_do_not_run_and_high_registers_are_mapped),
        cmocka_unit_test(types_without_a_name_are_inputs),
        cmocka_unit_test(flexible_and_variable_arrays_are_inputs),
        cmocka_unit_test(a_finding_that_a_native_run_disproves_is_dropped),
        cmocka_unit_test(a_stub_gets_no_null_where_its_declaration_forbids_one),
        cmocka_unit_test(tests_link_with_the_compilers_own_library),
        cmocka_unit_test(runs_follow_longjmp),
        cmocka_unit_test(models_of_the_c_library_give_what_it_gives),
        cmocka_unit_test(a_stub_sets_the_numbers_in_a_struct_with_pointers),
        cmocka_unit_test(a_handle_leads_to_what_the_code_casts_it_to),
        cmocka_unit_test(constants_of_other_files_are_inputs),
        cmocka_unit_test(a_test_names_only_the_used_parts_of_a_huge_array),
    };
    return cmocka_run_group_tests(tests, scratch_open, session_close);
}
