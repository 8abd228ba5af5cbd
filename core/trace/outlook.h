/* outlook.h: what can happen from the interpreter's state, now or after a delay. */
#pragma once

#include "core/trace/interpreter.h"

/* An interval of delays. */
struct window {
    mpq_t from, to;
    bool excludes_from, excludes_to, is_endless;
};

bool window_contains(const struct window *window, const mpq_t delay);
/* The least whole number in it, or else the fraction of the least denominator. */
void window_simplest(const struct window *window, mpq_t delay);
/* Appends, for example, "2", "[0, 5/2)" or "(1, inf)". */
void window_describe(const struct window *window, GString *out);

/* An action has one option for each interval in which it is possible. */
struct option {
    struct action action;
    struct window window;
    bool is_error; /* trying it is a run-time error */
};

struct outlook {
    struct window delays; /* the legal ones */
    GPtrArray *options;   /* struct option, earliest first */
};

struct outlook *outlook_new(struct interpreter *interpreter);
void outlook_free(struct outlook *outlook);
bool outlook_is_deadlock(const struct outlook *outlook);

struct sweeper {
    void (*visit)(void *context);
    void (*refuse)(void *context, struct obstacle limit); /* at the first illegal instant, if any */
    void *context;
};

/* Visits the present instant, and enough later ones to meet all that the visitor can tell apart
 * within the legal delays. Leaves the state as it was. */
void outlook_sweep(struct interpreter *interpreter, struct sweeper sweeper);
