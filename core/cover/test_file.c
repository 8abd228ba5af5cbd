#include "core/cover/test_file.h"

#include "core/cover/harness.h"
#include "core/cover/scene.h"
#include "core/lang/command_line.h"

#include <string.h>

static const char cmocka_includes[] = "\n#include <setjmp.h>\n#include <stdarg.h>\n#include "
                                      "<stddef.h>\n#include <stdint.h>\n\n#include <cmocka.h>\n";

static const char real_check[] =
    "\n/* Equal, or both NaN. */\n"
    "#define assert_same_real(actual, expected) assert_true(foliot_is_same(actual, expected))\n"
    "static int foliot_is_same(double a, double b)\n{\n    return a == b || (a != a && b != "
    "b);\n}\n";

static const char heap_copy[] = "\n/* For an input that the code frees. */\n"
                                "#define FOLIOT_ON_HEAP(...) \\\n"
                                "    __builtin_memcpy(__builtin_malloc(sizeof(__VA_ARGS__)), "
                                "__VA_ARGS__, sizeof(__VA_ARGS__))\n";

static const char register_map[] =
    "\n#include <sys/mman.h>\n\n"
    "/* Puts a page of zeros at a fixed address. 0x20 is MAP_ANONYMOUS, which strict C hides. */\n"
    "static void foliot_map_registers(uintptr_t foliot_page)\n{\n"
    "    if (mmap((void *)foliot_page, 4096, PROT_READ | PROT_WRITE,\n"
    "             MAP_PRIVATE | MAP_FIXED | 0x20, -1, 0) == MAP_FAILED)\n"
    "        _fail(__FILE__, __LINE__);\n}\n";

static const char isolation[] =
    "\n/* The code keeps state between calls, so each test gets a process of its own. It ends by "
    "exit,\n"
    " * so that gcov counts it. */\n"
    "int foliot_fork(void) __asm__(\"fork\");\n"
    "int foliot_wait(int *) __asm__(\"wait\");\n"
    "void foliot_exit(int) __asm__(\"exit\");\n"
    "int foliot_flush(void *) __asm__(\"fflush\");\n"
    "int foliot_setenv(const char *, const char *, int) __asm__(\"setenv\");\n\n"
    "static void foliot_isolate(void (*foliot_test)(void))\n{\n"
    "    int foliot_status = -1;\n"
    "    foliot_flush(NULL);\n"
    "    if (foliot_fork() == 0) {\n"
    "        foliot_setenv(\"CMOCKA_TEST_ABORT\", \"1\", 1);\n"
    "        foliot_test();\n"
    "        foliot_exit(0);\n"
    "    }\n"
    "    foliot_wait(&foliot_status);\n"
    "    if (foliot_status != 0)\n        _fail(__FILE__, __LINE__);\n}\n";

/* The start of a flag that gives a macro or a folder of headers; or NULL. */
static const char *known_flag(const char *flag)
{
    static const char *const names[] = {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter"};
    EACH_ITEM (name, names, G_N_ELEMENTS(names)) {
        if (g_str_has_prefix(flag, *name)) {
            return *name;
        }
    }
    return NULL;
}

static void write_word(GString *out, const char *prefix, const char *word)
{
    g_autofree char *quoted = command_line_quote(word);
    g_string_append_printf(out, " %s", prefix);
    write_commented(out, quoted);
}

static void write_macro(GString *out, const char *value, bool defines)
{
    g_auto(GStrv) parts = g_strsplit(value, "=", 2);
    if (parts[0]) {
        g_string_append_printf(out, "#undef %.*s\n", (int)strcspn(parts[0], "(\r\n"), parts[0]);
    }
    if (parts[0] && defines) {
        g_autofree char *line =
            g_strdup_printf("#define %s %s", parts[0], parts[1] ? parts[1] : "1");
        g_string_append_printf(out, "%.*s\n", (int)strcspn(line, "\r\n"), line);
    }
}

static void write_heading(GString *out, const struct unit *unit)
{
    const struct cover_options *options = unit->options;
    g_autoptr(GString) macros = g_string_new(NULL);
    g_string_append_printf(
        out,
        "/* " WRITTEN_BY ": %s tests of %s.\n"
        " * They assert what the code did when they were written, not what it should do.\n"
        " * Build: cc tests.c -lcmocka -lm",
        options->is_unit ? "unit" : "integration", unit->entry.name);
    for (size_t i = 0; i < options->flag_count; i++) {
        const char *flag = options->flags[i];
        const char *name = known_flag(flag);
        if (!name) {
            write_word(out, "", flag);
            continue;
        }
        const char *value = flag + strlen(name);
        value = *value || i + 1 == options->flag_count ? value : options->flags[++i];
        if (name[1] == 'D' || name[1] == 'U') {
            write_macro(macros, value, name[1] == 'D');
        } else {
            g_autofree char *folder = g_canonicalize_filename(value, NULL);
            write_word(out, name, folder);
        }
    }
    EACH_ITEM (assumption, options->assumptions, options->assumption_count) {
        g_string_append(out, "\n * Assumed: ");
        write_commented(out, *assumption);
    }
    g_string_append_printf(out, " */\n%s", macros->str);
}

static void write_goals(GString *out, const struct suite *suite, size_t number)
{
    enum { LINE_WIDTH = 80 };
    const struct test *test = &g_array_index(suite->tests, struct test, number - 1);
    const char *function = "";
    size_t line_start = 0;
    g_string_append(out, "\n/* Takes, by line and column:");
    for (size_t i = 0; i < suite->program->goal_count; i++) {
        const struct goal *goal = &suite->program->goals[i];
        if (suite->verdicts[i].test != number) {
            continue;
        }
        if (goal->function->name != function || out->len - line_start > LINE_WIDTH) {
            function = goal->function->name;
            line_start = out->len;
            g_string_append_printf(out, "\n *   %s:", goal->function->name);
        }
        g_string_append_printf(out, " %u:%u %s;", goal->position.line, goal->position.column,
                               goal->outcome);
    }
    if (test->asserts_nothing) {
        g_string_append(
            out,
            "\n * It asserts nothing, since its results depend on addresses or on the C library.");
    }
    if (test->unrealistic_stub) {
        g_string_append_printf(
            out, "\n * unrealistic_stub: the real %s cannot return what its stub does here.",
            test->unrealistic_stub);
    }
    g_string_append(out, " */\n");
}

static unsigned write_test(GString *out, struct suite *suite, size_t number)
{
    const char *name = suite->unit->entry.name;
    bool has_state = suite->program->has_state;
    write_goals(out, suite, number);
    g_string_append_printf(
        out,
        has_state ? "static void run_%s_%zu(void)\n{\n"
                  : "static void test_%s_%zu(void **foliot_state)\n{\n    (void)foliot_state;\n",
        name, number);
    struct test *test = &g_array_index(suite->tests, struct test, number - 1);
    if (!test->statements || test->asserts_nothing) {
        test->statements = scene_text(suite, test->input, !test->asserts_nothing, &test->needs);
    }
    g_string_append_printf(out, "%s}\n", test->statements);
    if (has_state) {
        g_string_append_printf(out,
                               "\nstatic void test_%s_%zu(void **foliot_state)\n{\n    "
                               "(void)foliot_state;\n    foliot_isolate(run_%s_%zu);\n}\n",
                               name, number, name, number);
    }
    return test->needs;
}

static void hide_name(GString *before, GString *after, const struct unit *unit, const char *name)
{
    if (g_hash_table_contains(unit->names, name)) {
        g_string_append_printf(before,
                               "#pragma push_macro(\"%s\")\n#undef %s\n#define %s cmocka_%s\n",
                               name, name, name, name);
        g_string_append_printf(after, "#pragma pop_macro(\"%s\")\n", name);
    }
}

/* The user's names keep their meaning, though cmocka's headers declare or define them too. */
static void write_cmocka_includes(GString *out, const struct unit *unit)
{
    static const char *const macros[] = {"fail",     "skip",      "mock",
                                         "run_test", "run_tests", "unit_test"};
    static const char *const functions[] = {"print_error", "print_message", "vprint_error",
                                            "vprint_message", "mock_assert"};
    /* Older firmware defines these in place of <stdint.h>. */
    static const char *const types[] = {"int8_t",  "int16_t",  "int32_t",  "int64_t",
                                        "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
    g_autoptr(GString) after = g_string_new(NULL);
    EACH_ITEM (name, macros, G_N_ELEMENTS(macros)) {
        if (g_hash_table_contains(unit->names, *name)) {
            g_string_append_printf(after, "#undef %s\n", *name);
        }
    }
    EACH_ITEM (name, functions, G_N_ELEMENTS(functions)) {
        hide_name(out, after, unit, *name);
    }
    bool has_stdint = g_hash_table_contains(unit->macros, "INTMAX_MAX");
    EACH_ITEM (name, types, has_stdint ? 0 : G_N_ELEMENTS(types)) {
        hide_name(out, after, unit, *name);
    }
    g_string_append_printf(out, "%s%s", cmocka_includes, after->str);
}

char *test_file_text(struct suite *suite, const char *folder, size_t replay_count)
{
    const struct unit *unit = suite->unit;
    g_autoptr(GString) tests = g_string_new(NULL);
    unsigned needs = 0;
    for (size_t i = 0; i < suite->tests->len; i++) {
        needs |= write_test(tests, suite, i + 1);
    }
    for (size_t i = 0; i < replay_count; i++) {
        const struct finding *finding = &g_array_index(suite->findings, struct finding, i);
        g_string_append_printf(tests, "\nstatic void test_%s_%zu(void **foliot_state)\n{\n%s}\n",
                               unit->entry.name, suite->tests->len + i + 1, finding->statements);
        needs |= finding->needs;
    }
    GString *out = g_string_new(NULL);
    write_heading(out, unit);
    harness_write_includes(out, unit, folder);
    harness_write_stubs(out, unit);
    write_cmocka_includes(out, unit);
    g_string_append(out, needs & NEEDS_REAL_CHECK ? real_check : "");
    g_string_append(out, needs & NEEDS_HEAP ? heap_copy : "");
    g_string_append(out, needs & NEEDS_REGISTERS ? register_map : "");
    g_string_append(out, suite->program->has_state && tests->len ? isolation : "");
    g_string_append_printf(out, "%s\nint main(void)\n{\n", tests->str);
    g_string_append(out, tests->len ? "    const struct CMUnitTest foliot_tests[] = {\n" : "");
    for (size_t i = 0; i < suite->tests->len + replay_count; i++) {
        g_string_append_printf(out, "        cmocka_unit_test(test_%s_%zu),\n", unit->entry.name,
                               i + 1);
    }
    g_string_append(
        out, tests->len
                 ? "    };\n    return cmocka_run_group_tests(foliot_tests, NULL, NULL) != 0;\n}\n"
                 : "    return 0;\n}\n");
    return g_string_free(out, FALSE);
}
