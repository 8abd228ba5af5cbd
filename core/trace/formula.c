#include "core/trace/formula.h"

#include "core/trace/outlook.h"

static enum evaluation negated(enum evaluation value)
{
    return value == EVALUATION_FAULT ? value : value == EVALUATION_FALSE;
}

static enum evaluation evaluate_list(struct interpreter *interpreter, const struct expr *list)
{
    enum evaluation decisive = list->kind == EXPR_OR ? EVALUATION_TRUE : EVALUATION_FALSE;
    enum evaluation result = negated(decisive);
    for (size_t i = 0; result != decisive && i < list->count; i++) {
        enum evaluation operand = formula_evaluate(interpreter, list->operands[i]);
        result = operand == negated(decisive) ? result : operand;
    }
    return result;
}

static enum evaluation evaluate_choice(struct interpreter *interpreter, const struct expr *choice)
{
    enum evaluation condition = formula_evaluate(interpreter, choice->operands[0]);
    if (condition == EVALUATION_FAULT) {
        return condition;
    }
    return formula_evaluate(interpreter, choice->operands[condition == EVALUATION_TRUE ? 1 : 2]);
}

static enum evaluation evaluate_deadlock(struct interpreter *interpreter)
{
    struct outlook *outlook = outlook_new(interpreter);
    bool is_deadlock = outlook_is_deadlock(outlook);
    outlook_free(outlook);
    return is_deadlock ? EVALUATION_TRUE : EVALUATION_FALSE;
}

enum evaluation formula_evaluate(struct interpreter *interpreter, const struct expr *formula)
{
    if (!(formula->traits & (TRAIT_CLOCK_TEST | TRAIT_DEADLOCK))) {
        return interpreter_evaluate(interpreter, formula, SIDE_SOURCE);
    }
    switch (formula->kind) {
    case EXPR_AND:
    case EXPR_OR:
        return evaluate_list(interpreter, formula);
    case EXPR_NOT:
        return negated(formula_evaluate(interpreter, formula->operands[0]));
    case EXPR_CONDITIONAL:
        return evaluate_choice(interpreter, formula);
    case EXPR_DEADLOCK:
        return evaluate_deadlock(interpreter);
    default: {
        /* The evaluator lists the tests of `!=` as those of `==`. */
        enum evaluation value = interpreter_evaluate(interpreter, formula, SIDE_SOURCE);
        return formula->op == OP_NOT_EQUAL ? negated(value) : value;
    }
    }
}
