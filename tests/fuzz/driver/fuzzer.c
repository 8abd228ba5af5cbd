/* libFuzzer's side of tests/fuzz/run: runs the commands of the target FOLIOT_FUZZ_TARGET within
 * this process, in the working folder. */
#include "cli/session.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t size); // NOLINT(readability-identifier-naming)

static const struct target *chosen_target(void)
{
    const struct target *target = targets;
    while (target->name && g_strcmp0(target->name, g_getenv("FOLIOT_FUZZ_TARGET")) != 0) {
        target++;
    }
    if (!target->name) {
        g_error("FOLIOT_FUZZ_TARGET names no target");
    }
    return target;
}

static enum status run(const struct target *target, const char *command)
{
    static const atomic_int no_interrupt;
    g_autofree char *more = NULL;
    if (target->delivery == AS_ARGUMENTS) {
        g_file_get_contents(target->file, &more, NULL, NULL);
    } else if (target->delivery == AS_STANDARD_INPUT && !freopen(target->file, "r", stdin)) {
        g_error("cannot open %s", target->file);
    }
    g_autofree char *line = g_strjoin(" ", command, more, NULL);
    int count = 0;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, &count, &words, NULL)) {
        return STATUS_ERROR;
    }
    /* Parsing replaces the first. */
    g_autofree char **arguments = g_memdup2(words, (count + 1) * sizeof *words);
    struct session session = {.cluster = cluster_join(&(const char *){NULL}),
                              .console.is_open = true,
                              .interrupt = &no_interrupt};
    enum status status = session_run(&session, count, arguments);
    cluster_leave(session.cluster);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t size) // NOLINT(readability-identifier-naming)
{
    const struct target *target = chosen_target();
    target_write(target, ".", bytes, size);
    for (size_t i = 0; i < MOST_COMMANDS && target->commands[i]; i++) {
        if (run(target, target->commands[i]) == STATUS_ERROR && i == 0 &&
            target->delivery == BY_NAME) {
            break;
        }
    }
    return 0;
}
