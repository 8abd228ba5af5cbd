/* query.h: a question about a network, as its reader lowered it. */
#pragma once

#include "core/model/expr.h"

enum query_kind {
    QUERY_FORMULA,  /* `formula` holds initially: E<>, A[], E[], A<>, or nested CTL */
    QUERY_LEADS_TO, /* formula --> response, and with `deadline` within that time */
    QUERY_BUCHI,    /* some infinite run visits each of `terms` infinitely often */
    QUERY_SUP,      /* of `terms`, where `formula` holds */
    QUERY_INF,
    QUERY_BOUNDS,
    QUERY_UNSUPPORTED, /* statistical, a game, a chart */
    QUERY_ERROR,       /* it does not parse or type-check */
};

/* In a state formula, clock tests and `deadlock` stand only under EXPR_AND, EXPR_OR, EXPR_NOT and
 * the branches of EXPR_CONDITIONAL. So do temporal operators. Formulas write only locals. */
struct query {
    enum query_kind kind;
    const char *text; /* as written, on one line, without comments */
    struct span where;
    const struct expr *formula, *response;
    const struct expr *deadline; /* a constant, or NULL */
    const struct expr **terms;
    const char **term_texts;
    size_t term_count;
    const char *reason;      /* one line, if unsupported or an error */
    const char *diagnostics; /* its errors and warnings in full, or NULL */
};

struct pool;

/* Moves the messages into the query, which becomes a QUERY_ERROR if there is an error among them.
 */
void query_take_diagnostics(struct query *query, struct diag *diag, struct pool *pool);
