/* tester.h: runs one test against an implementation, which it starts afresh whenever the run at
 * hand can show nothing more. It is not collective. */
#pragma once

#include "core/testgen/dialogue.h"
#include "core/testgen/script.h"

#define USUAL_COUNT UINT64_MAX
enum { USUAL_STEPS = 1000, USUAL_PATIENCE = 10 * G_USEC_PER_SEC };

struct trial {
    struct black_box *box;
    struct timekeeping time;
    uint64_t seed, steps;
    /* Or USUAL_COUNT. How often an off-line test is to reach Pass, and the most restarts. */
    uint64_t laps, restarts;
    enum simd simd;
    struct pace *pace;
};

enum test_verdict { TEST_PASS, TEST_FAIL, TEST_INCONC };

/* Why no later test should be tried. */
enum trouble { TROUBLE_NONE, TROUBLE_ERROR, TROUBLE_NO_ANSWER };

/* Strings may be NULL. */
struct test_result {
    enum test_verdict verdict;
    enum trouble trouble;
    char *reason;
    char *trace, *allowed, *log; /* of the run that decided */
    const struct mishap *mishap; /* a run-time error of the automaton */
    uint64_t steps, starts, passes;
    double seconds;
};

/* The name goes into the seed, so that a test does the same whichever others are run. */
struct test_result test_off_line(const struct script *script, const struct suite_test *test,
                                 const struct trial *trial);
struct test_result test_on_line(struct automaton *specification, const struct trial *trial);
void test_result_clear(struct test_result *result);

#define ON_LINE_NAME "online"
