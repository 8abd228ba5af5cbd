#include "core/write/returns.h"

static bool may_return(const struct expr *statement)
{
    for (size_t i = 0; statement->kind != EXPR_INLINED && i < statement->count; i++) {
        if (may_return(statement->operands[i])) {
            return true;
        }
    }
    return statement->kind == EXPR_RETURN;
}

static const struct expr *with_flag(struct draft *draft, const struct expr *statement,
                                    const struct expr *flag)
{
    if (!may_return(statement)) {
        return without_inlined_returns(draft, statement);
    }
    const struct expr *const *parts = statement->operands;
    const struct expr *goes_on = expr_not(draft->network, read_from(draft, flag));
    switch (statement->kind) {
    case EXPR_RETURN:
        return write_to(draft, flag, number(draft, 1));
    case EXPR_CONDITIONAL:
        return branch(draft, parts[0], with_flag(draft, parts[1], flag),
                      with_flag(draft, parts[2], flag));
    case EXPR_WHILE:
        return EXPR_NEW(draft->network, (.kind = EXPR_WHILE),
                        expr_and(draft->network, goes_on, parts[0]),
                        with_flag(draft, parts[1], flag));
    default: {
        g_autoptr(GPtrArray) block = g_ptr_array_new();
        bool is_certain = true;
        for (size_t i = 0; i < statement->count; i++) {
            const struct expr *part = with_flag(draft, parts[i], flag);
            part = is_certain ? part : branch(draft, goes_on, part, number(draft, 0));
            g_ptr_array_add(block, (void *)part);
            is_certain &= !may_return(parts[i]);
        }
        return all_of(draft, EXPR_SEQUENCE, block);
    }
    }
}

const struct expr *without_inlined_returns(struct draft *draft, const struct expr *statement)
{
    if (statement->kind != EXPR_INLINED) {
        return rewrite_operands(draft, statement, without_inlined_returns);
    }
    const struct expr *flag = draft_add_local(draft, "returned", INTERVAL_TRUTH);
    return in_turn(draft, write_to(draft, flag, number(draft, 0)),
                   with_flag(draft, statement->operands[0], flag));
}
