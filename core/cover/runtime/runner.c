/* The program that confirms tests. It loads them as a library, which links far sooner than a
 * program would, and takes the place of cmocka's runner: each test gets a process and a row of
 * ending.h. */
#include "core/cover/runtime/ending.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_A_TEST = 5, MICROSECONDS_IN_DOUBT = 100000 };

static unsigned char *row;

void foliot_goal(uint32_t goal, bool outcome);
void foliot_case(uint32_t goal, bool outcome) __attribute__((alias("foliot_goal")));
void foliot_check(uint32_t fault, bool holds);

void foliot_goal(uint32_t goal, bool outcome)
{
    row[1 + goal + !outcome] = 1;
}

void foliot_check(uint32_t fault, bool holds)
{
    (void)fault;
    if (!holds) {
        abort();
    }
}

static void run_limited(const struct CMUnitTest *test)
{
    void *state = NULL;
    /* Unlike a timer, the limit also binds a process that the test forks. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS_FOR_A_TEST, SECONDS_FOR_A_TEST});
    if (row[0] & ENDING_DOUBTED) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MICROSECONDS_IN_DOUBT},
                  NULL);
    }
    test->test_func(&state);
    row[0] |= ENDING_CLEAN;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are cmocka's. */
void _assert_true(const LargestIntegralType result, const char *const expression,
                  const char *const file, const int line)
{
    (void)expression, (void)file, (void)line;
    row[0] |= result ? 0 : ENDING_UNEXPECTED;
}

void _assert_int_equal(const LargestIntegralType a, const LargestIntegralType b,
                       const char *const file, const int line)
{
    _assert_true(a == b, "", file, line);
}

void _fail(const char *const file, const int line)
{
    (void)file, (void)line;
    abort();
}

int _cmocka_run_group_tests(const char *group_name, const struct CMUnitTest *const tests,
                            const size_t num_tests, CMFixtureFunction group_setup,
                            CMFixtureFunction group_teardown)
{
    (void)group_name, (void)group_setup, (void)group_teardown;
    int file = open(ROWS_FILE, O_RDWR);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    unsigned char *rows = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (size_t i = 0; i < num_tests && rows != MAP_FAILED; i++) {
        row = rows + i * (size / num_tests);
        pid_t child = fork();
        if (child == 0) {
            run_limited(&tests[i]);
            _exit(0);
        }
        int status = 0;
        if (child > 0 && waitpid(child, &status, 0) == child && !(row[0] & ENDING_CLEAN)) {
            bool is_late = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
            row[0] |= is_late ? ENDING_LATE : ENDING_EARLY;
            /* A trap of UndefinedBehaviorSanitizer prints nothing by itself. */
            fprintf(stderr, "%s: %s\n", tests[i].name,
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "ended early");
        }
    }
    return rows == MAP_FAILED;
}
/* NOLINTEND(bugprone-reserved-identifier) */

int main(void)
{
    void *tests = dlopen(TESTS_LIBRARY, RTLD_NOW);
    int (*run)(void) = tests ? (int (*)(void))dlsym(tests, "main") : NULL;
    if (!run) {
        fprintf(stderr, "%s\n", dlerror());
    }
    _exit(run ? run() : 1);
}
