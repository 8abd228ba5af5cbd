/* script.h: a test of a suite, read back to be run. */
#pragma once

#include "core/lang/model.h"
#include "core/testgen/ranks.h"
#include "core/testgen/suite.h"

struct script {
    struct model *file;
    /* It suits an estimate, accepts at Pass, and has no edge where the verdict is Fail. Its letters
     * have the specification's names. */
    struct automaton *automaton;
    struct ranks *ranks;
};

/* False after reporting to `diag`, or if the pace has stopped. Call script_clear either way. */
bool script_read(struct script *script, const char *folder, const struct suite *suite,
                 const struct suite_test *test, enum simd simd, struct pace *pace,
                 struct diag *diag);
void script_clear(struct script *script);
