/* targets.h: the inputs that are fuzzed, each with the commands that read it. The commands run in a
 * folder where `examples` leads to the project's examples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_COMMANDS = 5 };

enum delivery { BY_NAME, AS_STANDARD_INPUT, AS_ARGUMENTS };

struct target {
    const char *name; /* also that of its folder in tests/fuzz/inputs */
    const char *file;
    const char
        *commands[MOST_COMMANDS]; /* after "foliot"; the rest need no run if the first gives 2 */
    /* Writes the input, if that takes more than its bytes. */
    void (*write)(const char *path, const void *bytes, size_t size);
    const char *stored; /* a folder of the project that is first copied to that of the file */
    enum delivery delivery;
};

/* Ends with one that has no name. */
extern const struct target targets[];

void target_write(const struct target *target, const char *folder, const void *bytes, size_t size);
