#include "cli/interrupt.h"

#include "cli/status.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

/* timeout(1) signals the process and then its group, which is one request, not two. */
enum { ECHO_MILLISECONDS = 200 };

static atomic_int interrupted;
static atomic_llong first_milliseconds;

static void on_signal(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&first_milliseconds, &first, milliseconds) &&
        number == SIGINT && milliseconds - first > ECHO_MILLISECONDS) {
        _exit(STATUS_UNKNOWN);
    }
    atomic_store(&interrupted, number);
}

/* Unlike SIG_IGN, this is not passed on to a program under test. */
static void overlook(int number)
{
    (void)number;
}

const atomic_int *interrupt_listen(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    action.sa_handler = overlook;
    sigaction(SIGXFSZ, &action, NULL);
    return &interrupted;
}
