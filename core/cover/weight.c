#include "core/cover/weight.h"

#include <math.h>

enum { TYPICAL_ITERATIONS = 8 };

enum operation_class operation_class(struct operation operation, bool has_constant)
{
    switch (operation.code) {
    case OP_ZEXT:
    case OP_SEXT:
    case OP_EXTRACT:
    case OP_CONCAT:
    case OP_FNEG:
    case OP_FABS:
    case OP_GOAL:
    case OP_CHECK:
        return CLASS_MOVE;
    case OP_MUL:
    case OP_SMUL_WRAPS:
    case OP_UMUL_WRAPS:
        return has_constant ? CLASS_SCALE : CLASS_MULTIPLY;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        return CLASS_DIVIDE;
    case OP_FMUL:
    case OP_FDIV:
    case OP_MATH:
        return CLASS_FLOAT_MULTIPLY;
    default:
        return opcode_gives_float(operation.code)            ? CLASS_FLOAT_ADD
               : operation.width == 1 && operation.from == 1 ? CLASS_MOVE
                                                             : CLASS_ADD;
    }
}

/* In additions. */
static double operation_weight(struct operation operation, bool has_constant)
{
    /* From tests/cover/calibration. */
    static const double weights[OPERATION_CLASSES] = {
        [CLASS_ADD] = 1,      [CLASS_SCALE] = 15,     [CLASS_MULTIPLY] = 1600,
        [CLASS_DIVIDE] = 150, [CLASS_FLOAT_ADD] = 70, [CLASS_FLOAT_MULTIPLY] = 1250};
    return weights[operation_class(operation, has_constant)];
}

static double block_weight(const struct function *function, const struct block *block)
{
    double weight = 1;
    EACH_ITEM (instruction, block->instructions, block->instruction_count) {
        double heaviest = operation_weight(instruction->operation,
                                           function->registers[instruction->a].is_constant ||
                                               function->registers[instruction->b].is_constant);
        for (size_t i = 0;
             instruction->operation.code == OP_CALL && i < instruction->call->target_count; i++) {
            weight_find(instruction->call->targets[i]);
            heaviest = MAX(heaviest, instruction->call->targets[i]->weight);
        }
        weight += heaviest;
    }
    for (const struct loop *loop = block->loop; loop; loop = loop->parent) {
        weight *= TYPICAL_ITERATIONS;
    }
    return weight;
}

void weight_find(struct function *function)
{
    enum { RECURSION_WEIGHT = 1000 };
    if (function->weight > 0) {
        return;
    }
    function->weight = RECURSION_WEIGHT;
    size_t count = function->block_count;
    g_autofree double *own = ZEROED(double, count);
    g_autofree double *before = ZEROED(double, count);
    g_autofree double *after = ZEROED(double, count);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += own[i] = block_weight(function, &function->blocks[i]);
        before[i] = i == 0 ? 0 : INFINITY;
        after[i] = function->blocks[i].returns ? own[i] : INFINITY;
    }
    for (int pass = 0; pass < TYPICAL_ITERATIONS; pass++) {
        for (size_t i = count; i-- > 0;) {
            EACH_ITEM (edge, function->blocks[i].edges, function->blocks[i].edge_count) {
                after[i] = MIN(after[i], own[i] + after[edge->target]);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        EACH_ITEM (edge, function->blocks[i].edges, function->blocks[i].edge_count) {
            before[edge->target] = MIN(before[edge->target], before[i] + own[i]);
            edge->weight = before[i] + own[i] + after[edge->target];
        }
    }
    function->weight = total;
}
