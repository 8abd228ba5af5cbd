/* random_code.h: seeded random C, and the branches that enumerating its inputs reaches. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { MOST_LINES = 1024 };

enum code_kind {
    CODE_PLAIN,    /* two bytes are all its inputs, so enumeration is complete */
    CODE_POINTERS, /* also two pointers, which may alias each other or a global */
    CODE_STATE,    /* also statics that last from call to call */
    CODE_KINDS,
};

/* Defines `subject`. Each condition stands on a line of its own, inside the macro T. */
char *random_code(guint32 seed, enum code_kind kind);

struct enumeration {
    /* By line and outcome: before any undefined behaviour; and in a run that has none. */
    bool is_reached[MOST_LINES][2], is_clean[MOST_LINES][2];
};

/* Runs subject.c of the scratch folder natively, under UBSan. */
void enumerate(enum code_kind kind, struct enumeration *found);
