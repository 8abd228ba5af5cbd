#include "core/cover/child.h"

#include "core/cover/clock.h"
#include "core/cover/items.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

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
    enum { LONGEST_PAUSE = 400 };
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
    g_autofree char *path = g_build_filename(scratch, "output-XXXXXX", NULL);
    return g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
}

/* What AddressSanitizer reserves, and hardly uses, counts towards both. */
static const struct {
    int resource;
    char option;
} MAPPING_LIMITS[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}};

bool child_may_be_sanitized(struct diag *diag)
{
    const rlim_t reserved_bytes = (rlim_t)21 << 40;
    EACH_ITEM (kind, MAPPING_LIMITS, G_N_ELEMENTS(MAPPING_LIMITS)) {
        struct rlimit limit;
        getrlimit(kind->resource, &limit);
        if (limit.rlim_max < reserved_bytes) {
            return diag_error(
                diag, (struct span){0},
                "tests are confirmed under AddressSanitizer, which cannot start under "
                "a hard `ulimit -%c`; use a soft limit (`ulimit -S -%c`) or a cgroup",
                kind->option, kind->option);
        }
    }
    return true;
}

/* Its resident memory is limited by ASAN_OPTIONS instead. */
static void limit_sanitized_child(void *unused)
{
    limit_child(unused);
    EACH_ITEM (kind, MAPPING_LIMITS, G_N_ELEMENTS(MAPPING_LIMITS)) {
        struct rlimit limit;
        getrlimit(kind->resource, &limit);
        setrlimit(kind->resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

static struct child spawn(const char *const *command, const char *folder, const char *scratch,
                          GSpawnChildSetupFunc set_limits)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, TRUE);
    /* With its gap open, AddressSanitizer lets tests map registers such as 0xE000E000. */
    environment = g_environ_setenv(environment, "ASAN_OPTIONS",
                                   "verify_asan_link_order=0:detect_leaks=0:symbolize=0:"
                                   "hard_rss_limit_mb=2048:detect_stack_use_after_return=1:"
                                   "protect_shadow_gap=0",
                                   TRUE);
    g_autoptr(GError) error = NULL;
    struct child child = {.input = -1, .log = open_log(scratch)};
    if (!g_spawn_async_with_pipes_and_fds(folder, command, (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                          set_limits, NULL, -1, child.log, child.log, NULL, NULL, 0,
                                          &child.id, &child.input, NULL, NULL, &error)) {
        child.id = -1;
        dprintf(child.log, "%s\n", error->message);
    }
    return child;
}

struct child child_start(const char *const *command, const char *folder, const char *scratch)
{
    return spawn(command, folder, scratch, limit_child);
}

bool child_finish(struct child *child, double deadline, GString *output)
{
    close(child->input);
    bool succeeded = child->id > 0 && child_wait(child->id, deadline);
    char part[BUFSIZ];
    ssize_t size = 0;
    for (off_t done = 0; (size = pread(child->log, part, sizeof part, done)) > 0; done += size) {
        g_string_append_len(output, part, size);
    }
    close(child->log);
    *child = (struct child){0};
    return succeeded;
}

bool child_run(const char *const *command, const char *scratch, double deadline, GString *output)
{
    struct child child = child_start(command, scratch, scratch);
    return child_finish(&child, deadline, output);
}

bool child_run_sanitized(const char *program, const char *scratch, double deadline, GString *output)
{
    struct child child =
        spawn((const char *[]){program, NULL}, scratch, scratch, limit_sanitized_child);
    return child_finish(&child, deadline, output);
}

bool child_call(bool (*work)(void *), void *data, const char *scratch, double deadline,
                GString *output)
{
    struct child child = {.input = -1, .log = open_log(scratch)};
    child.id = fork();
    if (child.id == 0) {
        limit_child(NULL);
        _exit(dup2(child.log, STDERR_FILENO) < 0 || chdir(scratch) != 0 || !work(data));
    }
    return child_finish(&child, deadline, output);
}
