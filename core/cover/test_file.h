/* test_file.h: the text of tests.c. */
#pragma once

#include "core/cover/suite.h"

/* `folder` is the absolute one that it will stand in. After the tests come the runs of the first
 * `replay_count` findings, which are meant to fail. */
char *test_file_text(struct suite *suite, const char *folder, size_t replay_count);
