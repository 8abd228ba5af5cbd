/* keeper.h: a process between the tester and a program. It inherits all that the program leaves
 * behind, in whichever group or session, and ends it when it is told to or when the tester dies. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

enum {
    KEEPER_WARN = SIGTERM, /* passed on to the program's group */
    KEEPER_SWEEP = SIGHUP, /* it kills everything, and then exits */
    STILL_RUNNING = -1,
};

struct keeping {
    pid_t tester;
    atomic_int *status; /* in shared memory: gets the program's, as from waitpid */
};

/* Takes a struct keeping, between fork and exec. The caller becomes the keeper, and the call
 * returns in its child, which leads a new process group. A keeper exits once it has no child. */
void keeper_split(void *keeping);
