/* generator.h: what the tests of purposes and of edges share while a suite is made. */
#pragma once

#include "core/testgen/aim.h"
#include "core/testgen/generate.h"

struct generator {
    struct automaton *specification;
    const struct generation *settings;
    struct pace *pace;
    struct diag *diag;
    struct suite *suite;
    GHashTable *names; /* of the tests, in lower case, for file systems that ignore it */
};

bool generator_determinize(const struct generator *self, struct automaton *model,
                           struct determinized *result);
/* Aims at a sure acceptance if one can be reached. Gives whether any can; `aimed` is to be cleared
 * either way. */
bool generator_add_test(const struct generator *self, const struct determinized *determinized,
                        struct aim aim, struct suite_test test, struct aimed *aimed);

/* Adds a test for each edge that no other takes on its way. */
void generator_cover_edges(const struct generator *generator);
