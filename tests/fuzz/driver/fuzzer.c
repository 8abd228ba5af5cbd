/* libFuzzer's side of tests/fuzz/run: runs the commands of the target FOLIOT_FUZZ_TARGET within
 * this process, in the working folder. */
#include "cli/session.h"
#include "tests/fuzz/targets.h"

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

static enum status run(const char *command)
{
    static const atomic_int no_interrupt;
    int count = 0;
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(command, &count, &words, NULL);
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
        if (run(target->commands[i]) == STATUS_ERROR && i == 0) {
            break;
        }
    }
    return 0;
}
