/* Takes the place of cmocka's runner when tests are confirmed. Each test gets a process and a row
 * of the file "taken": a byte of `enum ending`, then a byte for each goal. */
#include "core/cover/runtime/ending.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_A_TEST = 5 };

static unsigned char *row;

void foliot_goal(uint32_t goal, bool outcome);
void foliot_case(uint32_t goal, bool outcome) __attribute__((alias("foliot_goal")));

void foliot_goal(uint32_t goal, bool outcome)
{
    if (row) {
        row[1 + goal + !outcome] = 1;
    }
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

int _cmocka_run_group_tests(const char *group_name, const struct CMUnitTest *const tests,
                            const size_t num_tests, CMFixtureFunction group_setup,
                            CMFixtureFunction group_teardown)
{
    (void)group_name, (void)group_setup, (void)group_teardown;
    int file = open("taken", O_RDWR);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    unsigned char *rows = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (size_t i = 0; i < num_tests && rows != MAP_FAILED; i++) {
        row = rows + i * (size / num_tests);
        if (fork() == 0) {
            void *state = NULL;
            alarm(SECONDS_FOR_A_TEST);
            tests[i].test_func(&state);
            row[0] |= ENDING_CLEAN;
            _exit(0);
        }
        wait(NULL);
    }
    return rows == MAP_FAILED;
}
/* NOLINTEND(bugprone-reserved-identifier) */
