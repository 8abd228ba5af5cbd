/* Runs the commands that the manual shows, a page at a time, and compares what they print. */
#include "tests/cli/program.h"

#include <string.h>

/* The names that stand for the reader's own files. */
#define FRESH_FOLDER                                                                               \
    "rm -rf page && mkdir page && cd page && cp -rL ../examples . && "                             \
    "ln -s \"$(dirname \"$(command -v foliot)\")\" build && cp examples/train-gate.xml model.xml " \
    "&& cp examples/plc/water.xml plant.xml "                                                      \
    "&& cp examples/fischer.xta model.xta && cp examples/fischer.q queries.q && "                  \
    "echo 'jobs: [{model: model.xml}]' > night.yaml"

#define RUNNABLE                                                                                   \
    "^(mpirun .* )?(build/)?(foliot|verifyta|tck-reach) |^(cc|cp|sed|cd) (?!.*pkg-config)"

static char *replaced(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* Times and counts vary, and with them the columns. */
static char *outline_of(const char *text)
{
    return replaced("[0-9][0-9.,e+-]*| +", text, "");
}

/* Gives the outline of its output, or NULL if it is not the program's business. */
static char *run_shown(const char *command)
{
    if (!g_regex_match_simple(RUNNABLE, command, 0, 0)) {
        return NULL;
    }
    g_autofree char *local = replaced("^mpirun .*? (?=(build/)?foliot )", command, MPIRUN " -n 2 ");
    const struct run *run =
        run_expecting(0, "cd page && { %s\n} 2>&1 < /dev/null; [ $? -le 1 ]", local);
    assert_null(strstr(run->out, "Sanitizer"));
    return outline_of(run->out);
}

/* Gives the number of commands that ran. */
static size_t follow_block(const char *kind, const char *block)
{
    bool shows_output = g_str_equal(kind, "console");
    g_autofree char *joined = replaced("\\\\\n", block, " ");
    g_auto(GStrv) lines = g_strsplit(joined, "\n", -1);
    g_autofree char *output = NULL;
    size_t count = 0;
    for (char **line = lines; *line; line++) {
        if (!shows_output || g_str_has_prefix(*line, "$ ")) {
            g_free(output);
            output = run_shown(*line + (shows_output ? strlen("$ ") : 0));
            count += output != NULL;
        } else if (output && !strstr(*line, "...")) {
            g_autofree char *shown = outline_of(*line);
            assert_contains(output, shown);
        }
    }
    return count;
}

static size_t follow_page(const char *path)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    run_expecting(0, FRESH_FOLDER);
    g_autoptr(GRegex) blocks =
        g_regex_new("^```(sh|console)\n(.*?)^```", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    size_t count = 0;
    for (g_regex_match(blocks, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *kind = g_match_info_fetch(match, 1);
        g_autofree char *block = g_match_info_fetch(match, 2);
        count += follow_block(kind, block);
    }
    return count;
}

static void the_commands_of_the_manual_work_as_shown(void **state)
{
    (void)state;
    assert_true(follow_page("README.md") > 0);
    g_autoptr(GDir) pages = g_dir_open("docs", 0, NULL);
    for (const char *name; (name = g_dir_read_name(pages));) {
        g_autofree char *path = g_build_filename("docs", name, NULL);
        if (g_str_has_suffix(name, ".md")) {
            follow_page(path);
        }
    }
}

int main(void)
{
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_commands_of_the_manual_work_as_shown)};
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
