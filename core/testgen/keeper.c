/* The tester has threads, so nothing here may allocate or take a lock. */
#include "core/testgen/keeper.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIST_BYTES = 4096, CANNOT_EXECUTE = 126 };

static void follow_parent(pid_t parent, int signal_number)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, signal_number);
    if (getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
}

/* Their own children then become the keeper's. Gives whether there was one. */
static bool kill_children(void)
{
    char list[LIST_BYTES];
    int file = open("/proc/thread-self/children", O_RDONLY);
    if (file < 0) {
        return false;
    }
    ssize_t length = read(file, list, sizeof list);
    close(file);
    bool has_killed = false;
    pid_t child = 0;
    for (ssize_t i = 0; i < length; i++) {
        if (list[i] != ' ') {
            child = 10 * child + (list[i] - '0');
            continue;
        }
        has_killed |= child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
        child = 0;
    }
    return has_killed;
}

/* Gives whether a child is left. */
static bool reap(pid_t program, atomic_int *program_status)
{
    int status = 0;
    pid_t child = waitpid(-1, &status, WNOHANG);
    for (; child > 0; child = waitpid(-1, &status, WNOHANG)) {
        if (child == program && *program_status == STILL_RUNNING) {
            *program_status = status;
        }
    }
    return child == 0;
}

static void keep(pid_t program, atomic_int *status, const sigset_t *signals)
{
    for (int request = 0; request != KEEPER_SWEEP && reap(program, status);) {
        request = sigwaitinfo(signals, NULL);
        /* Once it has been reaped, its number may be another process's. */
        if ((request == KEEPER_WARN || request == KEEPER_SWEEP) && *status == STILL_RUNNING) {
            kill(-program, request == KEEPER_WARN ? SIGTERM : SIGKILL);
        }
    }
    while (kill_children()) {
    }
}

void keeper_split(void *keeping)
{
    const struct keeping *self = keeping;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    follow_parent(self->tester, KEEPER_SWEEP);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t keeper = getpid();
    pid_t program = fork();
    if (program == 0) {
        follow_parent(keeper, SIGKILL);
        signal(SIGPIPE, SIG_DFL);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        return;
    }
    closefrom(0);
    if (program < 0) {
        *self->status = W_EXITCODE(CANNOT_EXECUTE, 0);
    } else {
        keep(program, self->status, &all);
    }
    _exit(EXIT_SUCCESS);
}
