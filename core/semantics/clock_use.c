#include "core/semantics/clock_use.h"

#include "core/eval/numbers.h"
#include "dbm/bound.h"

/* A divisor of every value of the tree, such as 1000 for `1000 * n`; 0 if all are 0. */
static int64_t stride_of(const struct expr *tree)
{
    if (tree->kind == EXPR_CONSTANT) {
        return ABS((int64_t)tree->value);
    }
    if (tree->kind == EXPR_BINARY && tree->op == OP_MULTIPLY) {
        int64_t product = stride_of(tree->operands[0]) * stride_of(tree->operands[1]);
        return product <= INT32_MAX ? product : 1;
    }
    bool adds = tree->kind == EXPR_BINARY && (tree->op == OP_ADD || tree->op == OP_SUBTRACT);
    if (adds || tree->kind == EXPR_CONDITIONAL) {
        return (int64_t)common_divisor(stride_of(tree->operands[tree->count - 2]),
                                       stride_of(tree->operands[tree->count - 1]));
    }
    return 1;
}

static void add_uses(struct ranges *ranges, const struct expr *node, GArray *uses)
{
    g_autoptr(GArray) firsts = ranges_handles(ranges, node->operands[0]);
    g_autoptr(GArray) seconds = ranges_handles(ranges, node->operands[1]);
    /* Larger values are run-time errors. */
    struct interval values = ranges_of(ranges, node->operands[2]);
    values.low = CLAMP(values.low, -DBM_MAX_CONSTANT, DBM_MAX_CONSTANT);
    values.high = CLAMP(values.high, -DBM_MAX_CONSTANT, DBM_MAX_CONSTANT);
    int64_t stride = stride_of(node->operands[2]);
    stride += stride == 0;
    values.low -= values.low % stride;
    for (size_t i = 0; i < firsts->len; i++) {
        for (size_t k = 0; k < seconds->len; k++) {
            struct clock_use use = {
                number_at(firsts, i), number_at(seconds, k), node->op, values, stride, node};
            g_array_append_val(uses, use);
        }
    }
}

void clock_uses_tested(struct ranges *ranges, const struct expr *tree, GArray *uses)
{
    if (tree->kind == EXPR_CLOCK_TEST) {
        add_uses(ranges, tree, uses);
    }
    for (size_t i = 0; i < tree->count && (tree->traits & TRAIT_CLOCK_TEST); i++) {
        clock_uses_tested(ranges, tree->operands[i], uses);
    }
}

static void find_assignments(struct ranges *ranges, const struct expr *tree, GArray *uses,
                             GPtrArray *called)
{
    if (tree->kind == EXPR_CLOCK_SET) {
        add_uses(ranges, tree, uses);
    }
    if (tree->kind == EXPR_CALL &&
        !g_ptr_array_find(called, GUINT_TO_POINTER(tree->function), NULL)) {
        g_ptr_array_add(called, GUINT_TO_POINTER(tree->function));
    }
    for (size_t i = 0; i < tree->count && (tree->traits & TRAIT_EFFECT); i++) {
        find_assignments(ranges, tree->operands[i], uses, called);
    }
}

void clock_uses_assigned(const struct network *network, struct ranges *ranges,
                         const struct expr *tree, GArray *uses)
{
    if (!tree || !(tree->traits & TRAIT_EFFECT)) {
        return;
    }
    g_autoptr(GPtrArray) called = g_ptr_array_new();
    find_assignments(ranges, tree, uses, called);
    for (size_t i = 0; i < called->len; i++) {
        const struct function *function = &network->functions[GPOINTER_TO_UINT(called->pdata[i])];
        find_assignments(ranges, function->body, uses, called);
    }
}

void clock_uses_stopped(struct ranges *ranges, const struct expr *invariant, GArray *uses)
{
    if (invariant->kind == EXPR_CLOCK_RATE &&
        !interval_is(ranges_of(ranges, invariant->operands[1]), 1)) {
        g_autoptr(GArray) clocks = ranges_handles(ranges, invariant->operands[0]);
        for (size_t i = 0; i < clocks->len; i++) {
            struct clock_use use = {.first = number_at(clocks, i)};
            g_array_append_val(uses, use);
        }
    }
    for (size_t i = 0; i < invariant->count && (invariant->traits & TRAIT_CLOCK_RATE); i++) {
        clock_uses_stopped(ranges, invariant->operands[i], uses);
    }
}
