/* program.h: runs the built program as a user would, from a shell in a scratch folder.
 * There `foliot` is on the PATH, and `examples` leads to the project's examples. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <jansson.h>

/* Open MPI leaks. */
#define MPIRUN                                                                                     \
    "env LSAN_OPTIONS=detect_leaks=0 mpirun -q --oversubscribe --timeout 200 --mca "               \
    "odls_base_sigkill_timeout 0"

/* Lasts until the next run. */
struct run {
    int status;
    char *out, *err;
    json_t *json; /* NULL unless `out` is exactly one JSON document */
};

/* Group fixtures. The folder starts with endless.tck, which no search can finish: `-l never` asks
 * for an unreachable label. Reading it gives one warning. */
int scratch_open(void **state);
int scratch_close(void **state);
void scratch_write(const char *name, const char *text);
const char *scratch_folder(void);

/* Fails the test unless the command ends with `status`. */
const struct run *run_expecting(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sends the signal once something appears on standard error; the status must be 3. */
const struct run *run_interrupted(int signal_number, const char *command);

void assert_contains(const char *text, const char *part);
size_t occurrences(const char *text, const char *part);
/* Of "results", joined by spaces; lasts until the next call. */
const char *verdicts(const struct run *run);
const char *text_member(const json_t *object, const char *key);
int64_t count_member(const json_t *object, const char *key);

/* Drives the page in headless Chromium by a scenario of report_checks.js; skips without one. */
void assert_page_passes(const char *page, const char *scenario);

/* Explores and checks Fischer's protocol as "LAUNCHER foliot COMMAND ... OPTIONS". */
void assert_fischer_is_right(const char *launcher, const char *options);
