/* estimate.h: exactly the states that an automaton can be in after the delays and letters so far.
 *
 * Nothing is rounded. Work ends early if the pace stops, as it does with SEARCH_FAULT when the
 * dates are too fine for 64 bits, or at a mishap. So CHECK estimate_is_well BEFORE BELIEVING A
 * RESULT. The automaton must have the `maxima` and `diagonals` of its locations. */
#pragma once

#include "core/game/spread.h"
#include "core/trace/outlook.h"

struct estimate;

/* Of the empty trace. The automaton and the pace must outlive it. */
struct estimate *estimate_new(struct automaton *automaton, enum simd simd, struct pace *pace);
void estimate_free(struct estimate *estimate);
/* Goes back to the empty trace, and forgets a mishap. */
void estimate_restart(struct estimate *estimate);
/* Keeps one copy of the states, and goes back to it. */
void estimate_remember(struct estimate *estimate);
void estimate_recall(struct estimate *estimate);

bool estimate_is_well(struct estimate *estimate);
/* The run-time error that some run of the trace meets, or NULL. */
const struct mishap *estimate_mishap(const struct estimate *estimate);
/* In zones. */
size_t estimate_size(const struct estimate *estimate);

/* These two give false if no state is left. The letter is a visible one. */
bool estimate_wait(struct estimate *estimate, const mpq_t delay);
bool estimate_take(struct estimate *estimate, uint32_t letter);

/* Whether delays and silent edges can lead to an accepting location. */
bool estimate_accepts(struct estimate *estimate);

/* Whether some state is in one now. */
bool estimate_is_accepting(const struct estimate *estimate);

/* The states that delays and silent edges lead to, with the delay on the stopwatch. It lasts until
 * the next call on the estimate. */
struct vista {
    struct terrain *terrain;
    const struct spread *states;
    int64_t horizon;   /* in ticks */
    bool is_cut_short; /* there is more to see, but silent edges make too many states */
};

/* In units of time: a delay that takes the clocks of these states past their constants. */
int64_t vista_span(struct vista vista);

/* The estimate keeps its states. A unit of time then has a multiple of `parts` ticks. */
struct vista estimate_look_ahead(struct estimate *estimate, int64_t units, int64_t parts);

/* The same up to the deadline if there is one; or else for `least` units and, within `most`, until
 * silent edges bring nothing new. */
struct vista estimate_look_far(struct estimate *estimate, int64_t least, int64_t most,
                               size_t enough_states, int64_t parts);

/* What may come next, after a delay of at most some horizon. */
struct forecast {
    struct window delays; /* from 0; it ends at the horizon at the latest */
    GArray **windows;     /* by letter: struct window, disjoint and rising */
    size_t letter_count;
};

/* The estimate must not be empty. It keeps its states. */
void estimate_forecast(struct estimate *estimate, const mpq_t horizon, struct forecast *forecast);
void forecast_clear(struct forecast *forecast);
