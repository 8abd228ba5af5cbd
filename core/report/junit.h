/* junit.h: one suite of results as JUnit XML. */
#pragma once

#include <glib.h>

enum junit_kind { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_KINDS };

struct junit_case {
    const char *group, *name;
    enum junit_kind kind;
    const char *message, *details; /* read only if it has not passed */
    const char *standard_error;    /* may be NULL */
    double seconds;
};

struct junit {
    GString *cases;
    size_t counts[JUNIT_KINDS], total;
    double seconds;
};

struct junit junit_begin(void);
void junit_add(struct junit *junit, struct junit_case result);
/* Ends the suite, and gives its document, to release with g_free. */
char *junit_finish(struct junit *junit, const char *name);
