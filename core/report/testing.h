/* testing.h: the reports of `testgen` and `testrun`, under the conventions of report.h. */
#pragma once

#include "core/testgen/tester.h"

char *report_suite_text(const struct suite *suite, const char *folder, double seconds);
char *report_suite_json(const struct suite *suite, const char *folder, double seconds);
char *report_no_suite_json(const char *reason);

struct test_report {
    const char *name, *goal; /* the goal may be NULL */
    struct test_result result;
};

struct run_report {
    const char *source; /* the folder, or the specification */
    uint64_t seed;
    GArray *tests; /* struct test_report */
};

char *report_test_text(const struct test_report *test);
/* What follows the tests. */
char *report_tests_summary(const struct run_report *run);
char *report_tests_json(const struct run_report *run);
char *report_tests_junit(const struct run_report *run);
