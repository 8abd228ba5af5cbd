#include "core/cover/child.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_FILE "output"

_Atomic double clock_skipped_to;

double clock_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

bool clock_is_past(double deadline)
{
    return deadline <= clock_skipped_to || deadline <= clock_now();
}

char *scratch_new(struct diag *diag)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("foliot-cover-XXXXXX", &error);
    if (!folder) {
        diag_error(diag, (struct span){0}, "cannot make a scratch folder: %s", error->message);
    }
    return folder ? realpath(folder, NULL) : NULL;
}

bool scratch_put(const char *path, const char *bytes, size_t size)
{
    /* In this mode GLib 2.74 does not shorten a file that exists. */
    remove(path);
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0700,
                                    NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void scratch_remove(char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    if (folder) {
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    free(folder);
}

bool child_wait(int child, double deadline)
{
    enum { LONGEST_PAUSE = 2000 };
    int status = 0;
    for (gulong pause = 100; waitpid(child, &status, WNOHANG) == 0; pause += pause / 4) {
        if (clock_is_past(deadline)) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return false;
        }
        pause = MIN(pause, LONGEST_PAUSE);
        g_usleep(pause);
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void limit_child(void *unused)
{
    (void)unused;
    const rlim_t file_bytes = 1 << 28;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_bytes, file_bytes});
}

static int open_log(const char *scratch)
{
    g_autofree char *path = g_build_filename(scratch, LOG_FILE, NULL);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static bool finish(int child, const char *scratch, double deadline, GString *output)
{
    g_autofree char *path = g_build_filename(scratch, LOG_FILE, NULL);
    g_autofree char *printed = NULL;
    bool succeeded = child_wait(child, deadline);
    if (g_file_get_contents(path, &printed, NULL, NULL)) {
        g_string_append(output, printed);
    }
    return succeeded;
}

bool child_run(const char *const *command, const char *folder, const char *scratch, double deadline,
               GString *output)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, TRUE);
    /* With its gap open, AddressSanitizer lets tests map registers such as 0xE000E000. */
    environment = g_environ_setenv(environment, "ASAN_OPTIONS",
                                   "verify_asan_link_order=0:detect_leaks=0:symbolize=0:hard_rss_"
                                   "limit_mb=2048:detect_stack_use_after_return=1:"
                                   "protect_shadow_gap=0",
                                   TRUE);
    g_autoptr(GError) error = NULL;
    int log = open_log(scratch);
    GPid child = 0;
    if (!g_spawn_async_with_fds(folder, (char **)command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                limit_child, NULL, &child, -1, log, log, &error)) {
        g_string_append(output, error->message);
    }
    close(log);
    return !error && finish(child, scratch, deadline, output);
}

bool child_call(bool (*work)(void *), void *data, const char *scratch, double deadline,
                GString *output)
{
    int log = open_log(scratch);
    pid_t child = fork();
    if (child == 0) {
        limit_child(NULL);
        _exit(dup2(log, STDERR_FILENO) < 0 || chdir(scratch) != 0 || !work(data));
    }
    close(log);
    return child > 0 && finish(child, scratch, deadline, output);
}
