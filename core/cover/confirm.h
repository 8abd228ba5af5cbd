/* confirm.h: what the machine has found counts only once a native run agrees. */
#pragma once

#include "core/cover/suite.h"
#include "core/cover/toolchain.h"

/* Drops the tests that fail, and covers the goals that the others take. If they cannot be built,
 * all are dropped and `diag` gets a warning. Drops the findings that a native run disproves. */
void confirm_suite(struct suite *suite, struct build *build, struct diag *diag);
