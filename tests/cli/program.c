#include "tests/cli/program.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;
static struct run last;

static void forget_last_run(void)
{
    g_free(last.out);
    g_free(last.err);
    json_decref(last.json);
    last = (struct run){0};
}

static char *drain(int descriptor, GString *text)
{
    char chunk[4096];
    for (ssize_t length; (length = read(descriptor, chunk, sizeof chunk)) > 0;) {
        g_string_append_len(text, chunk, length);
    }
    close(descriptor);
    return g_string_free(text, FALSE);
}

/* Standard error is read last, so a command may not fill that pipe. */
static const struct run *run_shell(const char *command, int signal_number, int status)
{
    forget_last_run();
    GPid child = 0;
    int out = -1;
    int err = -1;
    assert_true(g_spawn_async_with_pipes(
        scratch, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL, &out, &err, NULL));
    char first = '\0';
    if (signal_number) {
        assert_int_equal(read(err, &first, 1), 1);
        assert_int_equal(kill(child, signal_number), 0);
    }
    last.out = drain(out, g_string_new(NULL));
    last.err = drain(err, g_string_new_len(&first, first != '\0'));
    last.json = json_loads(last.out, JSON_REJECT_DUPLICATES, NULL);
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    last.status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -WTERMSIG(outcome);
    /* A sanitizer's own status is 1, which could pass for "violated". */
    if (last.status != status || strstr(last.err, "Sanitizer")) {
        fprintf(stderr, "%s%s", last.out, last.err);
        fail_msg("'%s' gave status %d; expected %d", command, last.status, status);
    }
    return &last;
}

const struct run *run_expecting(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_shell(command, 0, status);
}

const struct run *run_interrupted(int signal_number, const char *command)
{
    g_autofree char *replacing_shell = g_strconcat("exec ", command, NULL);
    return run_shell(replacing_shell, signal_number, 3);
}

void scratch_write(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

const char *scratch_folder(void)
{
    return scratch;
}

int scratch_open(void **state)
{
    (void)state;
    scratch = g_dir_make_tmp("foliot-test-XXXXXX", NULL);
    g_autofree char *path = g_strconcat(FOLIOT_FOLDER ":", g_getenv("PATH"), NULL);
    g_autofree char *examples = g_canonicalize_filename("examples", NULL);
    g_autofree char *link = g_build_filename(scratch, "examples", NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", TRUE);
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", TRUE);
    /* With epoll, mpirun now and then warns of a closed descriptor as it ends. */
    g_setenv("EVENT_NOEPOLL", "1", TRUE);
    scratch_write("endless.tck", "system:endless{colour:red}\n"
                                 "event:e\n"
                                 "int:2:0:2000000000:0:n\n"
                                 "process:P\n"
                                 "location:P:a{initial: : labels:start}\n"
                                 "location:P:b{labels:never}\n"
                                 "edge:P:a:a:e{do: n[0] = n[0] + 1}\n"
                                 "edge:P:a:a:e{do: n[1] = n[1] + 1}\n"
                                 "edge:P:a:b:e{provided: n[0] % 2 + n[1] % 2 == 3}\n");
    return symlink(examples, link);
}

int scratch_close(void **state)
{
    (void)state;
    g_autofree char *quoted = g_shell_quote(scratch);
    run_expecting(0, "rm -r %s", quoted);
    forget_last_run();
    g_free(scratch);
    return 0;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("'%s' is missing from:\n%s", part, text);
    }
}

size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}

const char *text_member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

int64_t count_member(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

const char *verdicts(const struct run *run)
{
    static char joined[256];
    const json_t *results = json_object_get(run->json, "results");
    assert_non_null(results);
    joined[0] = '\0';
    for (size_t i = 0; i < json_array_size(results); i++) {
        g_strlcat(joined, i ? " " : "", sizeof joined);
        g_strlcat(joined, text_member(json_array_get(results, i), "verdict"), sizeof joined);
    }
    return joined;
}

void assert_page_passes(const char *page, const char *scenario)
{
    g_autofree char *browser = g_find_program_in_path("chromium");
    if (!browser) {
        skip();
    }
    g_autofree char *checks = NULL;
    assert_true(g_file_get_contents("tests/cli/report_checks.js", &checks, NULL, NULL));
    g_autofree char *script =
        g_strdup_printf("<script>%s\nrunChecks('%s');</script>", checks, scenario);
    scratch_write("checks.html", script);
    const struct run *run = run_expecting(
        0,
        "cat %s checks.html > driven.html && chromium --headless --disable-gpu --disable-quic "
        "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
        "%s --user-data-dir=profile --window-size=1400,900 --dump-dom \"file://$PWD/driven.html\" "
        "2> browser.log; rm -rf profile",
        page, geteuid() == 0 ? "--no-sandbox" : "");
    assert_contains(run->out, "<body>passed</body>");
}

/* With no owner, each process is idle, asking or waiting, but not all wait: 3^N - 1. An owner that
 * waits leaves the others those three: N 3^(N-1). One that is inside has outlasted all who were
 * asking: N 2^(N-1). For N = 8 that is 6560 + 17496 + 1024. */
void assert_fischer_is_right(const char *launcher, const char *options)
{
    const struct run *run = run_expecting(
        0, "%s foliot explore examples/fischer.xta -D N=8 --json %s", launcher, options);
    assert_int_equal(count_member(run->json, "discrete_states"), 25080);

    run = run_expecting(1,
                        "%s foliot check examples/fischer.xta examples/fischer.q -D N=7 --json %s "
                        "-q 'A[] exists (i : name_t) not P(i).waiting'",
                        launcher, options);
    assert_string_equal(verdicts(run), "violated satisfied satisfied satisfied");

    run = run_expecting(1,
                        "%s foliot check examples/fischer.xta -D N=5 --json %s "
                        "-q 'AG (EF P(1).cs)' -q 'AG (P(1).waiting imply (AX (EF P(1).x > 9)))' "
                        "-q 'P(1).asking and P(1).x >= 1 --> P(1).waiting within 1' "
                        "-q 'P(1).asking and P(1).x > 0 --> P(1).waiting within 1'",
                        launcher, options);
    assert_string_equal(verdicts(run), "satisfied satisfied satisfied violated");
}
