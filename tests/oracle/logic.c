#include "tests/oracle/logic.h"

void inquiry_begin(struct inquiry *inquiry, const struct regions *regions, bool non_zeno)
{
    *inquiry = (struct inquiry){.regions = regions,
                                .count = regions->graph.vertex_count,
                                .interpreter = {.toy = regions->toy, .ceilings = regions->ceilings},
                                .non_zeno = non_zeno};
}

int inquiry_value(struct inquiry *inquiry, const struct term *term, int region)
{
    inquiry->interpreter.point = regions_at(inquiry->regions, region)->point;
    return interpret(&inquiry->interpreter, term);
}

bool sets_meet(const bool *a, const bool *b, int count)
{
    for (int v = 0; v < count; v++) {
        if (a[v] && (!b || b[v])) {
            return true;
        }
    }
    return false;
}

static struct paths paths_in(const struct inquiry *inquiry, const bool *within, unsigned forbidden)
{
    return (struct paths){&inquiry->regions->graph, within, forbidden};
}

bool *inquiry_recurring(const struct inquiry *inquiry, const bool *within, unsigned forbidden,
                        unsigned required)
{
    bool *set = paths_cycles(paths_in(inquiry, within, forbidden), required);
    paths_spread_back(paths_in(inquiry, within, forbidden), set);
    return set;
}

/* Delays alone form a cycle only by passing unbounded time, so every infinite path is maximal. */
bool *inquiry_lasting(const struct inquiry *inquiry, const bool *within)
{
    if (inquiry->non_zeno) {
        return inquiry_recurring(inquiry, within, 0, MARK_TICK);
    }
    bool *set = paths_cycles(paths_in(inquiry, within, 0), 0);
    for (int r = 0; r < inquiry->count; r++) {
        set[r] |= within[r] && regions_at(inquiry->regions, r)->is_stuck;
    }
    paths_spread_back(paths_in(inquiry, within, 0), set);
    return set;
}

/* The operators below take over the sets that they are given. */

static bool *negation(const struct inquiry *inquiry, bool *set)
{
    for (int r = 0; r < inquiry->count; r++) {
        set[r] = !set[r];
    }
    return set;
}

static bool *disjunction(const struct inquiry *inquiry, bool *a, bool *b)
{
    for (int r = 0; r < inquiry->count; r++) {
        a[r] |= b[r];
    }
    g_free(b);
    return a;
}

static bool *exists_next(const struct inquiry *inquiry, bool *goal)
{
    const struct digraph *graph = &inquiry->regions->graph;
    bool *set = g_new0(bool, inquiry->count + 1);
    for (size_t a = 0; a < graph->arcs->len; a++) {
        const struct arc *arc = digraph_arc(graph, a);
        set[arc->from] |= (arc->marks & MARK_ACTION) && goal[arc->to];
    }
    paths_spread_back(paths_in(inquiry, NULL, MARK_ACTION), set);
    g_free(goal);
    return set;
}

static bool *exists_until(const struct inquiry *inquiry, bool *within, bool *goal)
{
    paths_spread_back(paths_in(inquiry, within, 0), goal);
    g_free(within);
    return goal;
}

static bool *exists_always(const struct inquiry *inquiry, bool *within)
{
    bool *set = inquiry_lasting(inquiry, within);
    g_free(within);
    return set;
}

static bool *failing(struct inquiry *inquiry, const struct term *formula)
{
    return negation(inquiry, inquiry_satisfying(inquiry, formula));
}

static bool *failing_until(struct inquiry *inquiry, const struct term *p, const struct term *q)
{
    bool *either =
        disjunction(inquiry, inquiry_satisfying(inquiry, p), inquiry_satisfying(inquiry, q));
    return disjunction(inquiry,
                       exists_until(inquiry, failing(inquiry, q), negation(inquiry, either)),
                       exists_always(inquiry, failing(inquiry, q)));
}

static bool *satisfying_temporal(struct inquiry *inquiry, const struct term *formula)
{
    const struct term *p = formula->operands[0], *q = formula->operands[1];
    switch (formula->op) {
    case OP_NOT:
        return failing(inquiry, p);
    case OP_AND:
        return negation(inquiry, disjunction(inquiry, failing(inquiry, p), failing(inquiry, q)));
    case OP_OR:
        return disjunction(inquiry, inquiry_satisfying(inquiry, p), inquiry_satisfying(inquiry, q));
    case OP_IMPLY:
        return disjunction(inquiry, failing(inquiry, p), inquiry_satisfying(inquiry, q));
    case OP_DEADLOCK:
        return negation(inquiry, exists_next(inquiry, inquiry_satisfying(inquiry, NULL)));
    case OP_EX:
        return exists_next(inquiry, inquiry_satisfying(inquiry, p));
    case OP_AX:
        return negation(inquiry, exists_next(inquiry, failing(inquiry, p)));
    case OP_EF:
        return exists_until(inquiry, NULL, inquiry_satisfying(inquiry, p));
    case OP_AG:
        return negation(inquiry, exists_until(inquiry, NULL, failing(inquiry, p)));
    case OP_EG:
        return exists_always(inquiry, inquiry_satisfying(inquiry, p));
    case OP_AF:
        return negation(inquiry, exists_always(inquiry, failing(inquiry, p)));
    case OP_EU:
        return exists_until(inquiry, inquiry_satisfying(inquiry, p),
                            inquiry_satisfying(inquiry, q));
    case OP_AU:
        return negation(inquiry, failing_until(inquiry, p, q));
    default:
        g_assert_not_reached();
    }
}

bool *inquiry_satisfying(struct inquiry *inquiry, const struct term *formula)
{
    if (formula && formula->is_temporal) {
        return satisfying_temporal(inquiry, formula);
    }
    bool *set = g_new0(bool, inquiry->count + 1);
    for (int r = 0; r < inquiry->count; r++) {
        set[r] = inquiry_value(inquiry, formula, r);
    }
    return set;
}
