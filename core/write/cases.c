#include "core/write/cases.h"

enum { MAX_CASES = 4096 };

static void add_cases(struct draft *draft, GPtrArray *cases, const struct expr *before,
                      const struct expr *condition)
{
    g_autoptr(GPtrArray) own = cases_of(draft, condition);
    for (size_t i = 0; i < own->len && draft_step(draft); i++) {
        const struct expr *joined = expr_and(draft->network, before, own->pdata[i]);
        if (!expr_is(joined, 0)) {
            g_ptr_array_add(cases, (void *)joined);
        }
    }
    if (cases->len > MAX_CASES) {
        refuse(draft, draft->where, "this condition falls into more than %d cases", MAX_CASES);
    }
}

static GPtrArray *cases_of_conjunction(struct draft *draft, const struct expr *conjunction)
{
    GPtrArray *cases = cases_of(draft, conjunction->operands[0]);
    for (size_t i = 1; i < conjunction->count; i++) {
        g_autoptr(GPtrArray) earlier = cases;
        cases = g_ptr_array_new();
        for (size_t k = 0; k < earlier->len; k++) {
            add_cases(draft, cases, earlier->pdata[k], conjunction->operands[i]);
        }
    }
    return cases;
}

GPtrArray *cases_of(struct draft *draft, const struct expr *condition)
{
    struct network *network = draft->network;
    const struct expr *const *parts = condition->operands;
    enum expr_kind kind =
        is_timed(condition) && draft_step(draft) ? condition->kind : EXPR_CONSTANT;
    if (kind == EXPR_AND) {
        return cases_of_conjunction(draft, condition);
    }
    GPtrArray *cases = g_ptr_array_new();
    const struct expr *before = number(draft, 1);
    if (kind == EXPR_OR) {
        /* An operand may only be safe to evaluate once those before it are false. */
        for (size_t i = 0; i < condition->count; i++) {
            add_cases(draft, cases, before, parts[i]);
            if (!is_timed(parts[i])) {
                before = expr_and(network, before, expr_not(network, parts[i]));
            }
        }
    } else if (kind == EXPR_CONDITIONAL) {
        add_cases(draft, cases, parts[0], parts[1]);
        add_cases(draft, cases, expr_not(network, parts[0]), parts[2]);
    } else if (kind == EXPR_NOT) {
        const struct expr *choice = parts[0];
        add_cases(draft, cases, before,
                  branch(draft, choice->operands[0], expr_not(network, choice->operands[1]),
                         expr_not(network, choice->operands[2])));
    } else if (kind == EXPR_CLOCK_TEST && condition->op == OP_NOT_EQUAL) {
        static const enum operation sides[] = {OP_LESS, OP_GREATER};
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            struct expr model = {.kind = EXPR_CLOCK_TEST, .op = sides[i]};
            g_ptr_array_add(cases, (void *)expr_make(network, &model, parts, condition->count));
        }
    } else {
        g_ptr_array_add(cases, (void *)condition);
    }
    return cases;
}

bool is_single_case(const struct expr *condition)
{
    bool is_single = !is_timed(condition) || condition->kind == EXPR_AND ||
                     (condition->kind == EXPR_CLOCK_TEST && condition->op != OP_NOT_EQUAL);
    for (size_t i = 0; is_single && condition->kind == EXPR_AND && i < condition->count; i++) {
        is_single = is_single_case(condition->operands[i]);
    }
    return is_single;
}

void add_edge_cases(struct draft *draft, struct process *process, struct edge edge,
                    const struct expr *guard)
{
    g_autoptr(GPtrArray) cases = cases_of(draft, guard);
    for (size_t i = 0; i < cases->len; i++) {
        edge.guard = cases->pdata[i];
        *POOL_APPEND(draft->pool, process->edges, process->edge_count) = edge;
    }
    if (process->edge_count > NETWORK_MAX_EDGES) {
        refuse(draft, edge.where, "it needs more than the limit of %d edges", NETWORK_MAX_EDGES);
    }
}

void split_channel_choice(struct draft *draft, struct process *process, struct edge edge,
                          edge_adder *add)
{
    const struct expr *choice = edge.channel;
    if (!choice || choice->kind != EXPR_CONDITIONAL) {
        add(draft, process, edge);
        return;
    }
    const struct expr *tests[] = {choice->operands[0],
                                  expr_not(draft->network, choice->operands[0])};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        struct edge part = edge;
        part.guard = expr_and(draft->network, edge.guard, tests[i]);
        part.channel = choice->operands[i + 1];
        split_channel_choice(draft, process, part, add);
    }
}

struct process take_edges(struct process *process)
{
    struct process before = *process;
    process->edges = NULL;
    process->edge_count = 0;
    return before;
}
