/* native.h: runs tests for real, under the sanitizers, in children in the scratch folder. */
#pragma once

#include "core/cover/program.h"
#include "core/cover/toolchain.h"

/* `text` is a cmocka program, and `rows` has a row of runtime/ending.h for each of its tests, which
 * the run fills in. False if it cannot be built. What the tools print is added to `messages`. */
bool native_run(struct build *build, const struct program *program, const char *text, char *rows,
                size_t size, GString *messages);
