/* determinize.h: a deterministic automaton for a model, by the game of Bertrand, Stainer, Jeron and
 * Krichen. With a transport the call is collective, and gives the same result on every rank. */
#pragma once

#include "core/game/excess.h"

enum { DEFAULT_RESOURCE = -1 };

struct determinize_settings {
    /* Or DEFAULT_RESOURCE: the model's number of clocks, and its largest constant. */
    int32_t clock_count, max_constant;
    int32_t constant_factor; /* if not 0, the default constant is multiplied by it */
    /* Looks for the fewest clocks that win, and then for the least constant. Resources that are
     * given are the most that it may use. */
    bool seeks_least;
    enum method method;
    const struct skeleton *skeleton; /* or NULL to reset the clocks in turn */
    /* Preserves conformance, not the language. Each visible letter is then an input or an output.
     */
    bool is_directed;
    /* For a directed game that keeps acceptances: plays nothing past a small budget, and after a
     * loss gives a strategy_sketch. */
    bool is_hasty;
    bool keeps_acceptances; /* see struct acceptance; locations that differ in them stay apart */
    bool explains;          /* fills `excess`, for which the model must suit an estimate */
    enum simd simd;
};

struct determinized {
    /* It has the model's letters, no silent edge, and for each location and letter disjoint guards
     * without diagonals. Its locations are built, and it suits an estimate. */
    struct automaton *automaton;
    bool is_exact;
    bool is_complete;     /* false if a budget ended before the game was decided */
    uint32_t clock_count; /* the automaton may need fewer */
    int32_t max_constant;
    struct excess excess; /* if it is not exact */
};

/* False after reporting a run-time error of the model to `diag`, or if the pace has stopped. Call
 * determinized_clear either way. */
bool determinize(struct automaton *model, const struct determinize_settings *settings,
                 struct pace *pace, struct determinized *result, struct diag *diag);
void determinized_clear(struct determinized *result);
