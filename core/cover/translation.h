/* translation.h: terms as Z3's, for solver.c. */
#pragma once

#include "core/cover/solver.h"

#include <z3.h>

/* A term of one bit is a truth value; a float is kept as one for as long as possible. */
struct form {
    Z3_ast bits, real;
};

struct translation {
    Z3_context z3;
    const struct question *question;
    struct form *forms;
    Z3_ast_vector links; /* what defines the extra variables */
    bool has_floats;
};

/* Fills in the forms of the term and of all that it depends on. */
void translation_add(struct translation *t, const struct term *root);
/* Values follow from those of the variables. Those outside the formula keep their samples. */
void translation_read_probes(struct translation *t, Z3_model model, uint64_t *values);
