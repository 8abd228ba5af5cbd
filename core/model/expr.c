#include "core/model/expr.h"

#include "core/model/network.h"

#include <string.h>

static uint8_t own_traits(enum expr_kind kind)
{
    switch (kind) {
    case EXPR_CALL:
    case EXPR_STORE:
    case EXPR_UPDATE:
    case EXPR_COPY:
    case EXPR_FOR_EACH:
    case EXPR_RETURN:
    case EXPR_ASSERT:
    case EXPR_CLOCK_SET:
        return TRAIT_EFFECT;
    case EXPR_CLOCK_TEST:
        return TRAIT_CLOCK_TEST;
    case EXPR_CLOCK_RATE:
        return TRAIT_CLOCK_RATE;
    case EXPR_DEADLOCK:
        return TRAIT_DEADLOCK;
    case EXPR_TEMPORAL:
        return TRAIT_TEMPORAL;
    default:
        return 0;
    }
}

static const struct expr *allocate(struct network *network, const struct expr *model,
                                   const struct expr *const *operands, size_t count)
{
    struct expr *expr = pool_alloc(network->pool, sizeof *expr + count * sizeof(void *));
    *expr = *model;
    expr->count = (uint32_t)count;
    expr->traits = own_traits(model->kind);
    unsigned depth = 0;
    for (size_t i = 0; i < count; i++) {
        expr->operands[i] = operands[i];
        expr->traits |= operands[i]->traits;
        depth = MAX(depth, operands[i]->depth);
    }
    expr->depth = (uint16_t)MIN(depth + 1, UINT16_MAX);
    return expr;
}

static bool have_equal_members(const struct expr *first, const struct expr *second)
{
    switch (first->kind) {
    case EXPR_ELEMENT:
        return memcmp(&first->array, &second->array, sizeof first->array) == 0;
    case EXPR_UPDATE:
        return first->update.op == second->update.op &&
               first->update.gives_old == second->update.gives_old;
    case EXPR_AT:
        return first->at.process == second->at.process && first->at.location == second->at.location;
    case EXPR_UNSUPPORTED:
    case EXPR_ASSERT:
        return g_strcmp0(first->reason, second->reason) == 0;
    default:
        return first->value == second->value; /* all other members are of its size */
    }
}

bool expr_equal(const struct expr *first, const struct expr *second)
{
    bool is_equal = first->kind == second->kind && first->count == second->count &&
                    have_equal_members(first, second);
    for (size_t i = 0; is_equal && first != second && i < first->count; i++) {
        is_equal = expr_equal(first->operands[i], second->operands[i]);
    }
    return is_equal;
}

bool expr_is_truth_value(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_BINARY:
        return operation_compares(expr->op);
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_SAME:
    case EXPR_AT:
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_RATE:
    case EXPR_DEADLOCK:
    case EXPR_TEMPORAL:
        return true;
    default:
        return false;
    }
}

/* Short lists are spliced into their parent. Long ones are not, or chains would be quadratic. */
enum { SPLICE_LIMIT = 32 };

static void splice(GPtrArray *kept, enum expr_kind kind, const struct expr *operand)
{
    if (operand->kind == kind && operand->count <= SPLICE_LIMIT) {
        for (size_t i = 0; i < operand->count; i++) {
            g_ptr_array_add(kept, (void *)operand->operands[i]);
        }
    } else {
        g_ptr_array_add(kept, (void *)operand);
    }
}

static const struct expr *fold_junction(struct network *network, const struct expr *model,
                                        const struct expr *const *operands, size_t count)
{
    bool decisive = model->kind == EXPR_OR;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (operands[i]->kind != EXPR_CONSTANT) {
            splice(kept, model->kind, operands[i]);
        } else if ((operands[i]->value != 0) == decisive) {
            /* What came before still runs, since it may fail. */
            if (kept->len == 0) {
                return expr_constant(network, decisive);
            }
            g_ptr_array_add(kept, (void *)operands[i]);
            break;
        }
    }
    const struct expr *const *rest = (const struct expr *const *)kept->pdata;
    if (kept->len == 0) {
        return expr_constant(network, !decisive);
    }
    if (kept->len == 1 && expr_is_truth_value(rest[0])) {
        return rest[0];
    }
    return allocate(network, model, rest, kept->len);
}

static const struct expr *fold_sequence(struct network *network, const struct expr *model,
                                        const struct expr *const *operands, size_t count)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (operands[i]->kind != EXPR_CONSTANT || i + 1 == count) {
            splice(kept, EXPR_SEQUENCE, operands[i]);
        }
    }
    const struct expr *const *rest = (const struct expr *const *)kept->pdata;
    if (kept->len <= 1) {
        return kept->len ? rest[0] : expr_constant(network, 0);
    }
    return allocate(network, model, rest, kept->len);
}

static const struct expr *fold_not(struct network *network, const struct expr *operand)
{
    if (operand->kind == EXPR_CONSTANT) {
        return expr_constant(network, !operand->value);
    }
    if (operand->kind == EXPR_NOT && expr_is_truth_value(operand->operands[0])) {
        return operand->operands[0];
    }
    struct expr negated = *operand;
    if ((operand->kind == EXPR_BINARY && operation_compares(operand->op)) ||
        operand->kind == EXPR_CLOCK_TEST) {
        negated.op = comparison_negated(operand->op);
        return allocate(network, &negated, operand->operands, operand->count);
    }
    if ((operand->kind == EXPR_AND || operand->kind == EXPR_OR) &&
        (operand->traits & (TRAIT_CLOCK_TEST | TRAIT_DEADLOCK))) {
        const struct expr **parts = POOL_NEW(network->pool, const struct expr *, operand->count);
        for (size_t i = 0; i < operand->count; i++) {
            parts[i] = expr_not(network, operand->operands[i]);
        }
        negated.kind = operand->kind == EXPR_AND ? EXPR_OR : EXPR_AND;
        return fold_junction(network, &negated, parts, operand->count);
    }
    return NULL;
}

static const struct expr *fold_binary(struct network *network, enum operation op,
                                      const struct expr *left, const struct expr *right)
{
    int32_t result = 0;
    if (left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT &&
        arithmetic_apply(op, left->value, right->value, &result)) {
        return expr_constant(network, result);
    }
    if (op == OP_ADD && expr_is(left, 0)) {
        return right;
    }
    return (op == OP_ADD || op == OP_SUBTRACT) && expr_is(right, 0) ? left : NULL;
}

static const struct expr *shifted(struct network *network, const struct expr *address,
                                  int32_t cells)
{
    if (cells == 0) {
        return address;
    }
    if (address->kind == EXPR_CELL) {
        return expr_cell(network, (uint32_t)(address->value + cells));
    }
    return allocate(network, &(struct expr){.kind = EXPR_FIELD, .value = cells}, &address, 1);
}

static const struct expr *fold_element(struct network *network, struct array_shape array,
                                       const struct expr *base, const struct expr *index)
{
    if (index->kind != EXPR_CONSTANT) {
        return NULL;
    }
    int64_t position = (int64_t)index->value - array.first;
    bool inside = position >= 0 && position < array.length;
    return inside ? shifted(network, base, (int32_t)position * array.stride) : NULL;
}

/* NULL if the node stays as it is. */
static const struct expr *fold(struct network *network, const struct expr *model,
                               const struct expr *const *operands, size_t count)
{
    switch (model->kind) {
    case EXPR_LOAD:
        if (operands[0]->kind == EXPR_CELL &&
            network->cells[operands[0]->value].kind == CELL_CONSTANT) {
            return expr_constant(network, network->cells[operands[0]->value].initial);
        }
        return NULL;
    case EXPR_BINARY:
        return fold_binary(network, model->op, operands[0], operands[1]);
    case EXPR_NOT:
        return fold_not(network, operands[0]);
    case EXPR_AND:
    case EXPR_OR:
        return fold_junction(network, model, operands, count);
    case EXPR_CONDITIONAL:
        return operands[0]->kind == EXPR_CONSTANT ? operands[operands[0]->value ? 1 : 2] : NULL;
    case EXPR_ELEMENT:
        return fold_element(network, model->array, operands[0], operands[1]);
    case EXPR_FIELD:
        return shifted(network, operands[0], model->value);
    case EXPR_SEQUENCE:
        return fold_sequence(network, model, operands, count);
    default:
        return NULL;
    }
}

const struct expr *expr_make(struct network *network, const struct expr *model,
                             const struct expr *const *operands, size_t count)
{
    const struct expr *folded = fold(network, model, operands, count);
    return folded ? folded : allocate(network, model, operands, count);
}

const struct expr *expr_with_operands(struct network *network, const struct expr *expr,
                                      const struct expr *const *operands)
{
    bool same = !expr->count || !memcmp(operands, expr->operands, expr->count * sizeof(void *));
    return same ? expr : expr_make(network, expr, operands, expr->count);
}

const struct expr *expr_constant(struct network *network, int32_t value)
{
    static const struct expr zero = {.kind = EXPR_CONSTANT, .depth = 1, .value = 0};
    static const struct expr one = {.kind = EXPR_CONSTANT, .depth = 1, .value = 1};
    if (value == 0 || value == 1) {
        return value ? &one : &zero;
    }
    return allocate(network, &(struct expr){.kind = EXPR_CONSTANT, .value = value}, NULL, 0);
}

const struct expr *expr_cell(struct network *network, uint32_t cell)
{
    return allocate(network, &(struct expr){.kind = EXPR_CELL, .value = (int32_t)cell}, NULL, 0);
}

const struct expr *expr_load(struct network *network, const struct expr *address, struct span where)
{
    return EXPR_NEW(network, (.kind = EXPR_LOAD, .where = where), address);
}

const struct expr *expr_binary(struct network *network, enum operation op, const struct expr *left,
                               const struct expr *right, struct span where)
{
    return EXPR_NEW(network, (.kind = EXPR_BINARY, .op = op, .where = where), left, right);
}

const struct expr *expr_not(struct network *network, const struct expr *operand)
{
    return EXPR_NEW(network, (.kind = EXPR_NOT, .where = operand->where), operand);
}

const struct expr *expr_and(struct network *network, const struct expr *left,
                            const struct expr *right)
{
    return EXPR_NEW(network, (.kind = EXPR_AND), left, right);
}

const struct expr *expr_or(struct network *network, const struct expr *left,
                           const struct expr *right)
{
    return EXPR_NEW(network, (.kind = EXPR_OR), left, right);
}

const struct expr *expr_list(struct network *network, enum expr_kind kind,
                             const struct expr *const *operands, size_t count)
{
    return expr_make(network, &(struct expr){.kind = kind}, operands, count);
}

const struct expr *expr_at(struct network *network, uint32_t process, uint32_t location)
{
    return allocate(network, &(struct expr){.kind = EXPR_AT, .at = {process, location}}, NULL, 0);
}

const struct expr *expr_clock_bound(struct network *network, uint32_t clock, enum operation op,
                                    int32_t constant)
{
    return EXPR_NEW(network, (.kind = EXPR_CLOCK_TEST, .op = op),
                    expr_constant(network, (int32_t)clock), expr_constant(network, 0),
                    expr_constant(network, constant));
}

const struct expr *expr_temporal(struct network *network, enum temporal kind,
                                 const struct expr *operand)
{
    return EXPR_NEW(network, (.kind = EXPR_TEMPORAL, .temporal = kind), operand);
}

void expr_flatten(const struct expr *tree, enum expr_kind kind, GPtrArray *parts)
{
    if (tree->kind != kind) {
        g_ptr_array_add(parts, (void *)tree);
        return;
    }
    for (size_t i = 0; i < tree->count; i++) {
        expr_flatten(tree->operands[i], kind, parts);
    }
}
