/* memory_guard.h: searches keep to the memory limit by themselves. This keeps everything else to
 * it: readers, traces, writers and reports. */
#pragma once

#include "cli/console.h"

#include <stdint.h>

struct memory_guard {
    uint64_t most_bytes; /* resident */
    const char *file;    /* for the message; may be NULL */
    const struct console *console;
    bool prints_json; /* unless the document is out already */
    int status;
};

/* From now on the process ends with a message and that status if it grows past those bytes, or if
 * an allocation fails. Call it once. */
void memory_guard_start(struct memory_guard guard);
