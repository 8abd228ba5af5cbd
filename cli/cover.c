/* `foliot cover` is a program of its own, since loading LLVM would slow every other command. */
#include "cli/command.h"
#include "core/cover/example.h"
#include "core/model/pool.h"

#include <errno.h>
#include <unistd.h>

static void run_companion(int argc, char **argv, struct diag *diag)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *companion = g_build_filename(folder, "foliot-cover", NULL);
    g_autofree char **arguments = SCRATCH_NEW(char *, argc + 1);
    arguments[0] = companion;
    for (int i = 1; i < argc; i++) {
        arguments[i] = argv[i];
    }
    execv(companion, arguments);
    diag_error(diag, (struct span){0},
               "cannot run %s: %s; install clang, llvm-dev, libclang-dev, libclang-rt-dev, "
               "libz3-dev and libcmocka-dev, then build foliot again",
               companion, g_strerror(errno));
}

const struct command cover_command = {
    .name = "cover",
    .summary = "Write branch-covering tests for a C function.",
    .example = COVER_EXAMPLE,
    .hand_over = run_companion,
};
