/* verdict.h: how a query is asked, and what comes back. */
#pragma once

#include "core/model/query.h"
#include "core/reduce/techniques.h"
#include "core/trace/trace.h"
#include "parallel/search.h"

enum trace_wish {
    TRACE_DEFAULT, /* only for a counter-example, a deadlock or a run-time error */
    TRACE_SOME,    /* for a witness too */
    TRACE_SHORTEST,
    TRACE_FASTEST,
};

struct check_settings {
    struct search_settings search; /* the time limit holds for each query */
    enum simd simd;
    enum trace_wish trace;
    bool non_zeno;    /* only runs whose time diverges are maximal or accepting */
    unsigned forgone; /* the techniques that must not be used */
    bool only_walks;  /* random walks take the place of the search for a goal */
};

enum verdict {
    VERDICT_SATISFIED,
    VERDICT_VIOLATED,
    VERDICT_UNKNOWN,
    VERDICT_UNSUPPORTED,
    VERDICT_ERROR,
};

struct answer {
    enum verdict verdict;
    unsigned techniques; /* those that had an effect */
    char *reason;        /* one line; NULL where the verdict says it all */
    char *diagnostics;   /* an error in full, for standard error; or NULL */
    /* Of a satisfied sup, inf or bounds, which is violated if no state has its predicate. Terms are
     * joined by ", ". An integer is "5", and a clock "<= 5", "< 5", "unbounded", ">= 5" or "> 5".
     * Bounds are maximal intervals: "[0,2] (3,inf)", or for an integer "[0,2] [5,5]". */
    char *value;
    struct search_statistics statistics;
    struct trace *trace; /* it has been replayed; or NULL */
};

const char *verdict_name(enum verdict verdict);
void answer_clear(struct answer *answer);
