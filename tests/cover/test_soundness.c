/* In each program some run of a larger one makes the conditions true that are marked "yes". */
#include "tests/cover/session.h"

#include <string.h>

static void assert_not_refuted(const char *code, const char *options)
{
    scratch_write("code.c", code);
    const struct run *run = run_expecting(
        0, "foliot cover %s code.c --function f -o out --json --time-limit 1.5; test $? != 2",
        options);
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    assert_null(strstr(run->err, "proved infeasible"));
    for (int i = 0; lines[i]; i++) {
        if (strstr(lines[i], "/* yes */")) {
            assert_string_not_equal(text_member(goal_at(run->json, i + 1, "true"), "status"),
                                    "infeasible");
        }
    }
}

static void a_function_may_be_entered_through_a_pointer_or_an_alias(void **state)
{
    (void)state;
    assert_not_refuted("static int helper(int x) {\n"
                       "if (x > 5) return 1; /* yes */\n"
                       "return 0; }\n"
                       "static int (*hook)(int);\n"
                       "void init(void) { hook = helper; }\n"
                       "int f(void) { return helper(1) + hook(10); }\n",
                       "");
    assert_not_refuted("static int helper(int x) {\n"
                       "if (x > 5) return 1; /* yes */\n"
                       "return 0; }\n"
                       "static int other(int x) { return helper(x); }\n"
                       "static int (*hook)(int);\n"
                       "void init(void) { hook = other; }\n"
                       "int f(void) { return helper(1) + hook(10); }\n",
                       "");
    assert_not_refuted("int real(int x) {\n"
                       "if (x > 5) return 1; /* yes */\n"
                       "return 0; }\n"
                       "int other(int) __attribute__((alias(\"real\")));\n"
                       "int f(void) { return real(1) + other(10); }\n",
                       "");
    assert_not_refuted(
        "struct a { struct b *b; int (*on)(int); }; struct b { struct a a; };\n"
        "struct a *first; void start(const struct b *);\n"
        "static int on(int v) {\n"
        "if (v > 5) return 1; /* yes */\n"
        "return 0; }\n"
        "int f(struct a *a) { static const struct b b = {{0, on}}; start(&b); return on(1); }\n",
        "");
}

static void a_stub_may_reenter_a_function_and_change_its_statics(void **state)
{
    (void)state;
    assert_not_refuted("_Noreturn void raise_error(void);\nint f(void) { static _Bool has_failed;\n"
                       "if (has_failed) return 1; /* yes */\nhas_failed = 1; raise_error(); }\n",
                       "");
    assert_not_refuted("void ext(void);\n"
                       "int level(int set) { static int s; if(set) s = set; return s; }\n"
                       "int f(void) { ext();\n"
                       "if (level(0) == 5) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("struct ops { void(*go)(void); }; void run(const struct ops*); int seen;\n"
                       "static void tick(void); static const struct ops ops = { tick};\n"
                       "static void tick(void) { static _Bool in;\n"
                       "if (in) { seen = 1; return; } /* yes */\n"
                       "in = 1; run(&ops); in = 0; }\n"
                       "void f(void) { tick(); }\n",
                       "");
}

static void other_code_may_have_set_what_is_no_input(void **state)
{
    (void)state;
    assert_not_refuted("double _Complex z; int named __asm__(\"other_name\");\n"
                       "static int *const p = (int[]) {0}; void set(int v) { *p = v; }\n"
                       "int f(void) { int *q = p;\n"
                       "if (__real__ z > 1) return 1; /* yes */\n"
                       "if (named == 3) return 2; /* yes */\n"
                       "if (*q == 3) return 3; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("int *f(void) { static int s;\n"
                       "if (s == 3) return 0; /* yes */\n"
                       "return &s; }\n",
                       "");
    assert_not_refuted("int mode = 2; static int table[2];\n"
                       "__attribute__((constructor)) static void init(void) { table[1] = 5; }\n"
                       "int f(int*p) { *p = 3;\n"
                       "if (mode == 3) return 1; /* yes */\n"
                       "if (table[1] == 5) return 2; /* yes */\n"
                       "return 0; }\n",
                       "--globals initial");
}

static void the_linker_places_objects_as_it_likes(void **state)
{
    (void)state;
    assert_not_refuted("char a[4], b[4];\n"
                       "static int below(char*p, char*q) { return p < q; }\n"
                       "int f(int k) {\n"
                       "if (below(a, b)) k = 1; /* yes */\n"
                       "if (below(b, a)) k = 2; /* yes */\n"
                       "return k; }\n",
                       "");
    assert_not_refuted("extern int _sbss[], _ebss[];\n"
                       "int f(int k) { for (int *p = _sbss; p != _ebss; p++) *p = 0;\n"
                       "if (k == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted(
        "extern void hook(void) __attribute__((weak)); extern int opt __attribute__((weak));\n"
        "static int g(int k) { if (hook) hook(); else\n"
        "if (k == 3) return 1; /* yes */\n"
        "return 0; }\n"
        "int f(int k) { int *p = &opt;\n"
        "if (p) return g(k);\n"
        "if (k == 4) return 2; /* yes */\n"
        "return 0; }\n",
        "");
}

static void addresses_are_any_numbers(void **state)
{
    (void)state;
    assert_not_refuted("#include <stdint.h>\n"
                       "int f(void) { char buf[8] = {0}; uintptr_t a = (uintptr_t)buf;\n"
                       "if (!(a & 1)) return 0;\n"
                       "*(char*)(a + 1) = 7;\n"
                       "if (buf[1] == 7) return 1; /* yes */\n"
                       "return 2; }\n",
                       "");
    assert_not_refuted("static char g[4];\n"
                       "int f(void) { union {char*p; unsigned long n; } u; u.p = g;\n"
                       "if (u.n & 0xff0) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void idioms_that_real_code_gets_away_with_end_no_run(void **state)
{
    (void)state;
    assert_not_refuted("static char buf[8];\n"
                       "static int fits(char*p, unsigned n, unsigned k) { if (p + n > buf + 8) {\n"
                       "if (k*k == 1522756u && k < 2000) return 2; /* yes */\n"
                       "return 1; } return 0; }\n"
                       "int f(unsigned char n, unsigned k) { return fits(buf, n, k); }\n",
                       "");
    assert_not_refuted("int f(int k) { int spare; (void)spare;\n"
                       "if (k == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void other_threads_write_while_this_one_waits(void **state)
{
    (void)state;
    assert_not_refuted("#include <semaphore.h>\n"
                       "#include <stdatomic.h>\n"
                       "sem_t s; int ready, data; atomic_int flag;\n"
                       "int f(void) { ready = 0; sem_wait(&s);\n"
                       "if (ready) return 1; /* yes */\n"
                       "data = 0; atomic_store(&flag, 0); while(!atomic_load(&flag)) {}\n"
                       "if (data) return 2; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void variadic_arguments_and_rounding_modes_are_not_assumed_away(void **state)
{
    (void)state;
    assert_not_refuted(
        "#include <stdarg.h>\n"
        "int f(int n, ...) { va_list l; va_start(l, n); int v = va_arg(l, int); va_end(l);\n"
        "if (v == 3) return 1; /* yes */\n"
        "return 0; }\n",
        "");
    assert_not_refuted("#include <stdarg.h>\n"
                       "struct big {long a, b, c; };\n"
                       "static long third(int n, ...) { va_list l; va_start(l, n); struct big v = "
                       "va_arg(l, struct big); va_end(l); return v.c; }\n"
                       "int f(long k) { struct big b = {0, 0, k};\n"
                       "if (third(1, b) == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("#include <fenv.h>\n"
                       "int f(void) { float one = 1, tiny = 1e-20f; fesetround(FE_UPWARD);\n"
                       "if (one + tiny > 1) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void a_read_of_a_local_after_its_scope_covers_nothing(void **state)
{
    (void)state;
    assert_counts(
        cover_code(3, "int f(int k) { int *p; { int x = k; p = &x; } return *p == 3 ? k : 2; }\n",
                   "2>warning"),
        0, 0, 2);
}

static void symbols_and_fixed_addresses_lie_in_any_order(void **state)
{
    (void)state;
    assert_not_refuted("extern char start[], end[];\n"
                       "int f(char *p) { if (p >= end) return 0;\n"
                       "if (p >= start) return 1; /* yes */\n"
                       "return 2; }\n",
                       "");
    assert_not_refuted("extern char vectors[]; static char heap[64];\n"
                       "int f(char *p) {\n"
                       "if (vectors == (char *)0x08000000) return 1; /* yes */\n"
                       "if (p < heap) return 0;\n"
                       "if (p < (char *)0x20010000) return 2; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void the_c_library_writes_where_it_has_no_plain_pointer(void **state)
{
    (void)state;
    assert_not_refuted("#include <time.h>\n"
                       "int f(time_t a, time_t b) { struct tm *t = gmtime(&a); int year = "
                       "t->tm_year; gmtime(&b);\n"
                       "if (t->tm_year != year) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted(
        "#include <sys/wait.h>\n"
        "#include <unistd.h>\n"
        "int f(int *shared) { *shared = 0; if (fork() == 0) { *shared = 1; _exit(0); } wait(0);\n"
        "if (*shared) return 1; /* yes */\n"
        "return 0; }\n",
        "");
    assert_not_refuted("#include <stdio.h>\n"
                       "int f(void) { int n = 0; printf(\"abc%n\", &n);\n"
                       "if (n == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void a_function_may_be_handed_over_under_another_type(void **state)
{
    (void)state;
    assert_not_refuted("void set_option(int, ...);\n"
                       "static int on(int v) {\n"
                       "if (v > 5) return 1; /* yes */\n"
                       "return 0; }\n"
                       "int f(void) { set_option(1, on); return on(1); }\n",
                       "");
    assert_not_refuted("void set_vector(unsigned long);\n"
                       "static int on(int v) {\n"
                       "if (v > 5) return 1; /* yes */\n"
                       "return 0; }\n"
                       "int f(void) { set_vector((unsigned long)on); return on(1); }\n",
                       "");
    assert_not_refuted(
        "struct ops { int (*on)(int); }; void start(const void *);\n"
        "static int on(int v) {\n"
        "if (v > 5) return 1; /* yes */\n"
        "return 0; }\n"
        "int f(void) { static const struct ops ops = {on}; start(&ops); return on(1); }\n",
        "");
}

static void the_entry_may_be_called_again_before_it_returns(void **state)
{
    (void)state;
    assert_not_refuted("void notify(void);\n"
                       "int f(void) { static _Bool busy;\n"
                       "if (busy) return 1; /* yes */\n"
                       "busy = 1; notify(); busy = 0; return 0; }\n",
                       "");
    assert_not_refuted("#include <pthread.h>\n"
                       "static pthread_mutex_t m; static pthread_cond_t c; static unsigned turn;\n"
                       "int f(int is_last) { unsigned mine = turn; if (is_last) { turn++; return "
                       "0; } sched_yield(); pthread_testcancel();\n"
                       "if (turn != mine) return 1; /* yes */\n"
                       "return 2; }\n",
                       "");
}

static void a_static_starts_as_any_calls_or_a_reset_leave_it(void **state)
{
    (void)state;
    assert_not_refuted("int level(int set) { static int s; if (set) s = set; return s; }\n"
                       "int f(void) {\n"
                       "if (level(0) == 5) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted(
        "int f(void) { static unsigned cause __attribute__((section(\".noinit\")));\n"
        "if (cause == 7) return 1; /* yes */\n"
        "cause = 1; return 0; }\n",
        "");
    assert_counts(
        cover_code(0,
                   "int level(int set) { static int s; s = set ? set & 7 : s; return s; }\n"
                   "int f(int set) { return level(set) > 7 ? set : 0; }\n",
                   ""),
        3, 1, 0);
}

static void a_macro_of_one_file_proves_nothing_of_another(void **state)
{
    (void)state;
    scratch_write("small.h", "#define LIMIT 5\n");
    scratch_write("first.c", "#include \"small.h\"\nint g(void) { return LIMIT; }\n");
    assert_not_refuted("#ifndef LIMIT\n"
                       "#define LIMIT 100\n"
                       "#endif\n"
                       "int f(unsigned x) {\n"
                       "if (x % LIMIT == 50) return 1; /* yes */\n"
                       "return 0; }\n",
                       "first.c");
}

static void any_number_or_function_may_be_an_address_in_memory(void **state)
{
    (void)state;
    assert_not_refuted("int f(unsigned x) { *(volatile unsigned *)0x10000000000 = x;\n"
                       "if (x == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("static unsigned *at(unsigned long a) { return (unsigned *)a; }\n"
                       "int f(unsigned x) { *at(0x20000000000) = x;\n"
                       "if (x == 3) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("void reset(void) {}\nint f(void) {\n"
                       "if (*(const unsigned char *)reset == 0x55) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void code_in_rom_or_in_a_plug_in_may_call_the_files(void **state)
{
    (void)state;
    assert_not_refuted("int level(int set) { static int s; if (set) s = set; return s; }\n"
                       "int f(void) { level(1); ((void (*)(void))0x8001000)();\n"
                       "if (level(0) == 5) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("#include <dlfcn.h>\nstatic int count; void enrol(void) { count++; }\n"
                       "int f(const char *path) { count = 0; dlopen(path, RTLD_NOW);\n"
                       "if (count) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void a_stubbed_callee_may_give_the_address_of_a_static(void **state)
{
    (void)state;
    assert_not_refuted("static int x; static int *get(void) { return &x; }\n"
                       "int f(void) { int *p = get(); x = 0; *p = 1;\n"
                       "if (x) return 1; /* yes */\n"
                       "return 0; }\n",
                       "--mode unit --globals initial");
}

static void pointers_nans_and_wide_characters_keep_their_bits(void **state)
{
    (void)state;
    assert_not_refuted("#include <stdarg.h>\nstatic int x;\n"
                       "static unsigned long word(int n, ...) { va_list a; va_start(a, n);\n"
                       "unsigned long w = va_arg(a, unsigned long); va_end(a); return w; }\n"
                       "int f(void) {\n"
                       "if (word(1, &x) & 8) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted(
        "int f(void) { union { float r; unsigned u; } n; n.r = __builtin_nansf(\"\");\n"
        "if (n.u == 0x7FA00000) return 1; /* yes */\n"
        "return 0; }\n",
        "");
    assert_not_refuted("#include <stdio.h>\n#include <wchar.h>\n"
                       "int f(void) { wchar_t w[4] = {0}; sscanf(\"ab\", \"%ls\", w);\n"
                       "if (w[1] == L'b') return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

static void two_copies_of_a_volatile_struct_may_differ(void **state)
{
    (void)state;
    assert_not_refuted("struct pair { int a, b; };\nvolatile struct pair port;\n"
                       "static int first(struct pair p) { return p.a; }\n"
                       "int f(void) { int before = first(port);\n"
                       "if (first(port) != before) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
    assert_not_refuted("struct port { int id; struct { volatile int level[2]; } in; } port;\n"
                       "int f(void) { struct port before = port, after = port;\n"
                       "if (*(int *)&before.in != *(int *)&after.in) return 1; /* yes */\n"
                       "return 0; }\n",
                       "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_may_be_entered_through_a_pointer_or_an_alias),
        cmocka_unit_test(a_stub_may_reenter_a_function_and_change_its_statics),
        cmocka_unit_test(other_code_may_have_set_what_is_no_input),
        cmocka_unit_test(the_linker_places_objects_as_it_likes),
        cmocka_unit_test(addresses_are_any_numbers),
        cmocka_unit_test(idioms_that_real_code_gets_away_with_end_no_run),
        cmocka_unit_test(other_threads_write_while_this_one_waits),
        cmocka_unit_test(variadic_arguments_and_rounding_modes_are_not_assumed_away),
        cmocka_unit_test(a_read_of_a_local_after_its_scope_covers_nothing),
        cmocka_unit_test(symbols_and_fixed_addresses_lie_in_any_order),
        cmocka_unit_test(the_c_library_writes_where_it_has_no_plain_pointer),
        cmocka_unit_test(a_function_may_be_handed_over_under_another_type),
        cmocka_unit_test(the_entry_may_be_called_again_before_it_returns),
        cmocka_unit_test(a_static_starts_as_any_calls_or_a_reset_leave_it),
        cmocka_unit_test(a_macro_of_one_file_proves_nothing_of_another),
        cmocka_unit_test(any_number_or_function_may_be_an_address_in_memory),
        cmocka_unit_test(code_in_rom_or_in_a_plug_in_may_call_the_files),
        cmocka_unit_test(a_stubbed_callee_may_give_the_address_of_a_static),
        cmocka_unit_test(pointers_nans_and_wide_characters_keep_their_bits),
        cmocka_unit_test(two_copies_of_a_volatile_struct_may_differ),
    };
    return cmocka_run_group_tests(tests, scratch_open, session_close);
}
