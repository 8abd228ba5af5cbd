/* interrupt.h: stopping a run by a signal. */
#pragma once

#include <stdatomic.h>

/* From now on SIGINT, SIGTERM and SIGUSR1 set the returned flag, and a second SIGINT exits.
 * A write past `ulimit -f` fails, like one to a full disk. */
const atomic_int *interrupt_listen(void);
