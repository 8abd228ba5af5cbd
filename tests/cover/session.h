/* session.h: runs `foliot cover` in the scratch folder of program.h. */
#pragma once

#include "tests/cli/program.h"

/* Covers `f` in the code, with more options, and builds and runs the tests as a user would.
 * The report lasts until the next call. */
const json_t *cover_code(int status, const char *code, const char *options);
/* The first goal on the line that has this outcome. */
const json_t *goal_at(const json_t *report, int line, const char *outcome);
void assert_counts(const json_t *report, int covered, int infeasible, int unknown);
/* Fixtures for a group. */
int session_close(void **state);
