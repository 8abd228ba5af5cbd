/* TChecker keeps conditions and numbers apart, and has no "or". `if` bridges both gaps. */
#include "core/write/tchecker.h"

enum level { LEVEL_SUM, LEVEL_PRODUCT, LEVEL_ATOM };

static void print_term(struct printer *self, const struct expr *term, enum level least);

static void put(struct printer *self, const char *text)
{
    g_string_append(self->out, text);
}

static void print_place(struct printer *self, const struct expr *address)
{
    struct place place = place_of(self->draft, address);
    const struct expr *position = place_position(self->draft, place, false);
    if (place.array->element_names) {
        put(self, place.array->element_names[position->value]);
        return;
    }
    put(self, place.array->name.text);
    if (place.array->count > 1) {
        put(self, "[");
        print_term(self, position, LEVEL_SUM);
        put(self, "]");
    }
}

static void print_clock(struct printer *self, const struct expr *operand)
{
    print_place(self, handle_address(self->draft, operand, VARIABLE_CLOCK));
}

static void print_choice(struct printer *self, const struct expr *condition,
                         const struct expr *then, const struct expr *otherwise)
{
    put(self, "(if ");
    tchecker_print_condition(self, condition);
    put(self, " then ");
    print_term(self, then, LEVEL_SUM);
    put(self, " else ");
    print_term(self, otherwise, LEVEL_SUM);
    put(self, ")");
}

static void print_truth(struct printer *self, const struct expr *condition)
{
    struct draft *draft = self->draft;
    const struct expr *no = number(draft, 0);
    const struct expr *yes = number(draft, 1);
    if (condition->kind == EXPR_NOT) {
        print_choice(self, condition->operands[0], no, yes);
    } else if (condition->kind == EXPR_OR) {
        g_autoptr(GPtrArray) denials = g_ptr_array_new();
        for (size_t i = 0; i < condition->count; i++) {
            g_ptr_array_add(denials, (void *)expr_not(draft->network, condition->operands[i]));
        }
        print_choice(self, all_of(draft, EXPR_AND, denials), no, yes);
    } else {
        print_choice(self, condition, yes, no);
    }
}

static void print_arithmetic(struct printer *self, const struct expr *term, enum level least)
{
    enum level level = term->op == OP_ADD || term->op == OP_SUBTRACT ? LEVEL_SUM : LEVEL_PRODUCT;
    put(self, level < least ? "(" : "");
    print_term(self, term->operands[0], level);
    g_string_append_printf(self->out, " %s ", operation_symbol(term->op));
    print_term(self, term->operands[1], level + 1);
    put(self, level < least ? ")" : "");
}

static void print_term(struct printer *self, const struct expr *term, enum level least)
{
    if (!draft_step(self->draft)) {
        return;
    }
    if (term->kind == EXPR_AT) {
        refuse(self->draft, term->where, "only a query can test a location");
    } else if (expr_is_truth_value(term)) {
        print_truth(self, term);
    } else if (term->kind == EXPR_CONSTANT) {
        print_number(self->out, term->value);
    } else if (term->kind == EXPR_LOAD) {
        print_place(self, term->operands[0]);
    } else if (term->kind == EXPR_CONDITIONAL) {
        print_choice(self, term->operands[0], term->operands[1], term->operands[2]);
    } else {
        print_arithmetic(self, term, least);
    }
}

static void print_comparison(struct printer *self, enum operation op, const struct expr *right)
{
    g_string_append_printf(self->out, " %s ", operation_symbol(op));
    print_term(self, right, LEVEL_SUM);
}

void tchecker_print_condition(struct printer *self, const struct expr *condition)
{
    const struct expr *const *parts = condition->operands;
    if (condition->kind == EXPR_AND) {
        for (size_t i = 0; i < condition->count; i++) {
            put(self, i ? " && " : "");
            tchecker_print_condition(self, parts[i]);
        }
    } else if (condition->kind == EXPR_CLOCK_TEST) {
        print_clock(self, parts[0]);
        if (!expr_is(parts[1], 0)) {
            put(self, " - ");
            print_clock(self, parts[1]);
        }
        print_comparison(self, condition->op, parts[2]);
    } else if (condition->kind == EXPR_BINARY && operation_compares(condition->op)) {
        print_term(self, parts[0], LEVEL_SUM);
        print_comparison(self, condition->op, parts[1]);
    } else {
        bool is_denied = condition->kind == EXPR_NOT;
        print_term(self, is_denied ? parts[0] : condition, LEVEL_SUM);
        print_comparison(self, is_denied ? OP_EQUAL : OP_NOT_EQUAL, number(self->draft, 0));
    }
}

static void print_clock_assignment(struct printer *self, const struct expr *const *parts)
{
    bool is_copy = !expr_is(parts[1], 0);
    print_clock(self, parts[0]);
    put(self, " = ");
    if (!is_copy || !expr_is(parts[2], 0)) {
        print_term(self, parts[2], is_copy ? LEVEL_PRODUCT : LEVEL_SUM);
        put(self, is_copy ? " + " : "");
    }
    if (is_copy) {
        print_clock(self, parts[1]);
    }
}

static void print_compound(struct printer *self, const struct expr *statement)
{
    bool is_loop = statement->kind == EXPR_WHILE;
    put(self, is_loop ? "while " : "if ");
    tchecker_print_condition(self, statement->operands[0]);
    put(self, is_loop ? " do " : " then ");
    tchecker_print_statement(self, statement->operands[1]);
    if (!is_loop && !is_nothing(statement->operands[2])) {
        put(self, " else ");
        tchecker_print_statement(self, statement->operands[2]);
    }
    put(self, " end");
}

static void print_sequence(struct printer *self, const struct expr *sequence)
{
    const char *separator = "";
    for (size_t i = 0; i < sequence->count; i++) {
        if (!is_nothing(sequence->operands[i])) {
            put(self, separator);
            tchecker_print_statement(self, sequence->operands[i]);
            separator = "; ";
        }
    }
}

void tchecker_print_statement(struct printer *self, const struct expr *statement)
{
    const struct expr *const *parts = statement->operands;
    switch (draft_step(self->draft) ? statement->kind : EXPR_CONSTANT) {
    case EXPR_SEQUENCE:
        print_sequence(self, statement);
        break;
    case EXPR_STORE:
        print_place(self, parts[0]);
        put(self, " = ");
        print_term(self, parts[1], LEVEL_SUM);
        break;
    case EXPR_CLOCK_SET:
        print_clock_assignment(self, parts);
        break;
    case EXPR_CONDITIONAL:
    case EXPR_WHILE:
        print_compound(self, statement);
        break;
    default:
        put(self, "nop");
    }
}
