/* mock.h: an implementation that runs a blueprint and makes its choices at random. It speaks both
 * protocols, by a simulated clock. */
#pragma once

#include "core/testgen/black_box.h"
#include "tests/testgen/blueprint.h"

struct mock {
    struct black_box box;
    const struct blueprint *blueprint;
    GRand *random;
    bool is_spiteful; /* after an input that it has no edge for, it gives an output at once */
    /* In real time: how long a line may be on its way, and the tester be held up. */
    int64_t most_lag, most_stall;

    /* About the last run. */
    bool has_strayed; /* it has ignored an input, or let time pass where the blueprint cannot */
    GString *trace; /* at its true dates, as `foliot accepts` reads it, but with delays in a row */
    bool is_void;   /* its trace is not the one that the tester saw */

    struct point point;
    int64_t date, clock; /* the point's, and the tester's */
    int64_t due;         /* of the planned edge */
    const struct transition *planned;
    bool is_real, owes_output;
    GQueue to_tester, to_mock;
};

/* The caller sets the members up to `most_stall`, but for the first. */
void mock_open(struct mock *mock);
void mock_close(struct mock *mock);
