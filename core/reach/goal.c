#include "core/reach/goal_tree.h"

enum { CLOCK_TRAITS = TRAIT_CLOCK_TEST | TRAIT_DEADLOCK };

struct goal_builder {
    struct system *system;
    struct network scratch;
};

static struct goal *compile(struct goal_builder *self, const struct expr *formula);

static bool may_fail(const struct expr *formula)
{
    bool may = (formula->traits & TRAIT_EFFECT) || formula->kind == EXPR_ELEMENT ||
               formula->kind == EXPR_UNSUPPORTED ||
               (formula->kind == EXPR_BINARY && !operation_compares(formula->op));
    for (size_t i = 0; !may && i < formula->count; i++) {
        may = may_fail(formula->operands[i]);
    }
    return may;
}

static void compile_list(struct goal_builder *self, const struct expr *list, struct goal *goal)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(GPtrArray) discrete = g_ptr_array_new();
    expr_flatten(list, list->kind, operands);
    goal->kind = list->kind == EXPR_AND ? GOAL_ALL : GOAL_ANY;
    for (size_t i = 0; i < operands->len; i++) {
        const struct expr *operand = operands->pdata[i];
        /* What stands before an operand may be there to guard it. */
        if ((operand->traits & CLOCK_TRAITS) || (goal->part_count && may_fail(operand))) {
            struct goal *part = compile(self, operand);
            *POOL_APPEND(self->system->pool, goal->parts, goal->part_count) = part;
        } else {
            g_ptr_array_add(discrete, (void *)operand);
        }
    }
    goal->code = program_add(self->system->program,
                             expr_list(&self->scratch, list->kind,
                                       (const struct expr *const *)discrete->pdata, discrete->len));
}

/* The same formula with a list on top, or NULL if it is a list or a leaf already. */
static const struct expr *as_list(struct network *scratch, const struct expr *formula)
{
    if (formula->kind == EXPR_CLOCK_TEST && formula->op == OP_NOT_EQUAL) {
        struct expr below = *formula;
        struct expr above = *formula;
        below.op = OP_LESS;
        above.op = OP_GREATER;
        return expr_or(scratch, expr_make(scratch, &below, formula->operands, formula->count),
                       expr_make(scratch, &above, formula->operands, formula->count));
    }
    bool negates = formula->kind == EXPR_NOT;
    const struct expr *choice = negates ? formula->operands[0] : formula;
    if (choice->kind != EXPR_CONDITIONAL) {
        return NULL;
    }
    const struct expr *const *parts = choice->operands;
    const struct expr *then = negates ? expr_not(scratch, parts[1]) : parts[1];
    const struct expr *otherwise = negates ? expr_not(scratch, parts[2]) : parts[2];
    return expr_or(scratch, expr_and(scratch, parts[0], then),
                   expr_and(scratch, expr_not(scratch, parts[0]), otherwise));
}

static struct goal *compile(struct goal_builder *self, const struct expr *formula)
{
    bool reads_clocks = formula->traits & CLOCK_TRAITS;
    const struct expr *rewritten = reads_clocks ? as_list(&self->scratch, formula) : NULL;
    if (rewritten) {
        return compile(self, rewritten);
    }
    struct goal *goal = POOL_NEW(self->system->pool, struct goal, 1);
    int zone_traits = self->system->overstates_deadlock ? TRAIT_CLOCK_TEST : CLOCK_TRAITS;
    goal->reads_signature = (formula->traits & zone_traits) || system_tag_bytes(self->system) > 0;
    if (!reads_clocks || formula->kind == EXPR_CLOCK_TEST) {
        goal->code = program_add(self->system->program, formula);
    } else if (formula->kind == EXPR_AND || formula->kind == EXPR_OR) {
        compile_list(self, formula, goal);
    } else {
        bool negates = formula->kind == EXPR_NOT;
        g_assert((negates ? formula->operands[0] : formula)->kind == EXPR_DEADLOCK);
        goal->kind = negates ? GOAL_LIVE : GOAL_DEADLOCKED;
    }
    return goal;
}

static struct goal_need need_of_value(const struct program *program, const struct expr *subject,
                                      const struct expr *value)
{
    if (subject->kind != EXPR_LOAD || subject->operands[0]->kind != EXPR_CELL ||
        value->kind != EXPR_CONSTANT ||
        program->network->cells[subject->operands[0]->value].kind != CELL_STATE) {
        return (struct goal_need){0};
    }
    const struct field *field = &program->layout.cells[subject->operands[0]->value];
    return (struct goal_need){field, (uint32_t)value->value - (uint32_t)field->low};
}

/* For the formula to have the value `holds`. Of several needs, that of the widest field. */
static struct goal_need need_of(const struct program *program, const struct expr *formula,
                                bool holds)
{
    const struct expr *const *operands = formula->operands;
    struct goal_need need = {0};
    if (formula->kind == EXPR_NOT) {
        need = need_of(program, operands[0], !holds);
    } else if (formula->kind == EXPR_AT && holds) {
        need = (struct goal_need){&program->layout.locations[formula->at.process],
                                  formula->at.location};
    } else if (formula->kind == EXPR_BINARY && formula->op == (holds ? OP_EQUAL : OP_NOT_EQUAL)) {
        bool is_mirrored = operands[0]->kind == EXPR_CONSTANT;
        need = need_of_value(program, operands[is_mirrored], operands[!is_mirrored]);
    } else if (formula->kind == (holds ? EXPR_AND : EXPR_OR)) {
        for (size_t i = 0; i < formula->count && (i == 0 || !may_fail(operands[i - 1])); i++) {
            struct goal_need other = need_of(program, operands[i], holds);
            if (other.field && (!need.field || other.field->span > need.field->span)) {
                need = other;
            }
        }
    }
    return need;
}

const struct goal *goal_new(struct system *system, const struct expr *formula)
{
    return goal_with_reader(system, formula, NULL);
}

const struct goal *goal_with_reader(struct system *system, const struct expr *formula,
                                    struct reader *reader)
{
    struct goal_builder self = {system, *system->network};
    self.scratch.pool = system->pool;
    struct goal *goal = compile(&self, formula);
    goal->reader = reader;
    goal->need = need_of(system->program, formula, true);
    goal->reads_signature |= reader && reader->reads_clocks;
    return goal;
}

bool goal_reads_signature(const struct goal *goal)
{
    return goal->reads_signature;
}

struct goal_need goal_need(const struct goal *goal)
{
    return goal->need;
}
