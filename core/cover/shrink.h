/* shrink.h: makes the tests few and their values small. */
#pragma once

#include "core/cover/range.h"
#include "core/cover/suite.h"

/* `real_results` has, for each stub of the unit, what the real callee may return, or an empty
 * range. Past the deadline, tests are still dropped, but no longer simplified. */
void shrink_suite(struct suite *suite, const struct range *real_results, double deadline);
