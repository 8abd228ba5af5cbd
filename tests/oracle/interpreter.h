/* interpreter.h: runs a toy's terms on one concrete state.
 *
 * As it goes, it records how far regions must tell clock values apart for the outcome to be the
 * same throughout the state's region. So no bound comes from an analysis of the text. */
#pragma once

#include "tests/oracle/toy.h"

enum {
    TICK_CLOCK = TOY_CLOCKS + 1, /* wraps at 1, to show that time diverges */
    DEADLINE_CLOCK,
    POINT_CLOCKS,
    TIME_UNIT = 16, /* leaves a gap between the fractions of any two clocks */
};

struct point {
    int locations[TOY_PROCESSES];
    int cells[TOY_CELLS];
    int clocks[POINT_CLOCKS]; /* in parts of TIME_UNIT */
};

/* Regions are exact for x - y from -of[x][y] to of[x][y]. It is symmetric, and -1 means never. */
struct ceilings {
    int of[POINT_CLOCKS][POINT_CLOCKS];
};

/* Where each clock's value comes from, over one step. */
struct lineage {
    uint8_t origin[TOY_CLOCKS + 1]; /* 0 for an integer */
    bool has_gained[TOY_CLOCKS + 1];
    bool is_assigned[TOY_CLOCKS + 1];
};

struct interpreter {
    const struct toy *toy;
    struct point point;
    struct lineage lineage;
    struct ceilings ceilings;
    bool ceilings_rose;
    bool has_faulted; /* the model has a run-time error */
    bool is_returning;
    int result;
    int scratch[TOY_SLOTS];
};

/* The value of an expression or a state formula without `deadlock`; or runs a statement. */
int interpret(struct interpreter *interpreter, const struct term *term);
/* The slot, clock or channel that an OP_NAME stands for. */
int interpret_address(struct interpreter *interpreter, const struct term *name);
void interpreter_raise_ceiling(struct interpreter *interpreter, int x, int y, int ceiling);

struct lineage lineage_unchanged(void);
