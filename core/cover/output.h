/* output.h: the files that a run writes. A function that returns false has reported to `diag`. */
#pragma once

#include "core/cover/unit.h"

/* Makes the folder of the options, and checks that no file of the user's would be replaced there.
 * Its absolute path is in the unit's pool; NULL after reporting. */
const char *output_prepare(const struct unit *unit, struct diag *diag);
/* The copies of the files that have one; `keeps_callees` as for `harness_write_edited`. */
bool output_copies(const struct unit *unit, const char *folder, bool keeps_callees,
                   struct diag *diag);
/* Those, the tests and the listing. */
bool output_all(const struct unit *unit, const char *folder, const char *tests, const char *listing,
                struct diag *diag);
