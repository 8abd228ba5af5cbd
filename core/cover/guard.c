#include "core/cover/guard.h"

const struct guard *guard_root(struct terms *terms)
{
    return pool_copy(terms->pool, &(struct guard){NULL, terms->yes, terms->yes, 1, 0},
                     sizeof(struct guard));
}

const struct guard *guard_under(struct terms *terms, const struct guard *parent,
                                const struct term *condition, uint64_t share)
{
    struct guard guard = {parent, condition, term_binary(terms, OP_AND, parent->whole, condition),
                          share, parent->depth + 1};
    return pool_copy(terms->pool, &guard, sizeof guard);
}

const struct guard *guard_common(const struct guard *a, const struct guard *b)
{
    while (a != b) {
        const struct guard **deeper = a->depth > b->depth ? &a : &b;
        *deeper = (*deeper)->parent;
    }
    return a;
}

const struct term *guard_beyond(struct terms *terms, const struct guard *guard,
                                const struct guard *ancestor)
{
    enum { LONGEST_CHAIN = 8 };
    /* Under the ancestor the whole guard says the same, and it is already built. */
    if (guard->depth - ancestor->depth > LONGEST_CHAIN) {
        return guard->whole;
    }
    return guard == ancestor
               ? terms->yes
               : term_binary(terms, OP_AND, guard_beyond(terms, guard->parent, ancestor),
                             guard->own);
}

bool guard_implies(const struct guard *guard, const struct guard *other)
{
    while (guard->depth > other->depth) {
        guard = guard->parent;
    }
    return guard == other;
}
