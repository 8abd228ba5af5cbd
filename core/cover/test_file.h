/* test_file.h: the text of tests.c, and the native run that confirms it. */
#pragma once

#include "core/cover/suite.h"
#include "core/cover/toolchain.h"

/* `folder` is the absolute one that it will stand in. */
char *test_file_text(struct suite *suite, const char *folder);
/* Builds and runs the tests under the sanitizers. Drops those that fail, and covers the goals that
 * the others take. If they cannot be built, all are dropped and `diag` gets a warning. */
void test_file_confirm(struct suite *suite, const struct build *build, struct diag *diag);
/* The name of a goal's or a finding's file, as the user gave it if they did. */
const char *shown_file(const struct unit *unit, struct position position);
