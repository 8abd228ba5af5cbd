/* From the loosest binding to the tightest: &&, !, comparisons, + -, * / %, unary minus.
 * So `!i == 2` means `!(i == 2)`, unlike in C. */
#include "core/lang/tchecker/reader.h"

/* The middle of `a < b < c` is used twice, so each chain nested there doubles the code. */
enum { MAX_INNER_CHAINS = 6 };

static struct term read_conjunction(struct reader *reader);

static struct term plain(struct reader *reader, const struct expr *value, uint32_t begin)
{
    return (struct term){.value = value, .where = scan_span_from(reader, begin)};
}

static const struct expr *zero(struct reader *reader)
{
    return expr_constant(reader->network, 0);
}

static const struct expr *term_truth(struct reader *reader, struct term term)
{
    if (term.clock || term.subtracted_clock) {
        reader_fail(reader, term.where, "a clock cannot be used as an integer or a condition");
    }
    return term.value;
}

const struct expr *term_offset(struct reader *reader, struct term term)
{
    if (term.value->traits & TRAIT_CLOCK_TEST) {
        reader_fail(reader, term.where,
                    "clocks can be compared only in the conjuncts of a guard or an invariant");
    }
    return term.value;
}

const struct expr *term_integer(struct reader *reader, struct term term)
{
    term_truth(reader, term);
    return term_offset(reader, term);
}

/* Accepts the first of `operations` whose symbol is at the cursor. */
static bool accept_operation(struct reader *reader, const enum operation *operations, size_t count,
                             enum operation *found)
{
    for (size_t i = 0; i < count; i++) {
        if (scan_accept(reader, operation_symbol(operations[i]))) {
            *found = operations[i];
            return true;
        }
    }
    return false;
}

struct place read_place(struct reader *reader)
{
    struct span name = scan_name(reader, "a variable, a number or '('");
    const struct variable *variable = variable_find(reader, reader->word->str);
    if (!variable) {
        reader_fail(reader, name, "variable '%s' is not declared", reader->word->str);
        return (struct place){.address = zero(reader), .where = name};
    }
    const struct expr *address = expr_cell(reader->network, variable->first_cell);
    if (scan_accept(reader, "[")) {
        const struct expr *index = term_integer(reader, read_sum(reader));
        scan_expect(reader, "]");
        struct array_shape shape = {.length = (int32_t)variable->cell_count, .stride = 1};
        address = EXPR_NEW(
            reader->network,
            (.kind = EXPR_ELEMENT, .array = shape, .where = scan_span_from(reader, name.begin)),
            address, index);
    } else if (variable->is_array) {
        reader_fail(reader, name, "'%s' is an array, and needs an index", variable->name);
    }
    return (struct place){address, variable->kind == VARIABLE_CLOCK,
                          scan_span_from(reader, name.begin)};
}

static struct term read_variable(struct reader *reader)
{
    struct place place = read_place(reader);
    const struct expr *content = expr_load(reader->network, place.address, place.where);
    return place.is_clock
               ? (struct term){.value = zero(reader), .clock = content, .where = place.where}
               : (struct term){.value = content, .where = place.where};
}

static struct term read_conditional(struct reader *reader, uint32_t begin)
{
    const struct expr *condition = read_condition(reader);
    scan_expect(reader, "then");
    const struct expr *then = term_integer(reader, read_sum(reader));
    scan_expect(reader, "else");
    const struct expr *otherwise = term_integer(reader, read_sum(reader));
    struct span where = scan_span_from(reader, begin);
    return plain(reader,
                 EXPR_NEW(reader->network, (.kind = EXPR_CONDITIONAL, .where = where), condition,
                          then, otherwise),
                 begin);
}

static struct term read_factor(struct reader *reader)
{
    uint32_t begin = reader->at;
    struct term term = plain(reader, zero(reader), begin);
    if (!reader_descend(reader)) {
        return term;
    }
    if (g_ascii_isdigit(scan_peek(reader))) {
        term.value = expr_constant(reader->network, scan_integer(reader, "a number"));
    } else if (scan_accept(reader, "-")) {
        const struct expr *operand = term_integer(reader, read_factor(reader));
        term.value = expr_binary(reader->network, OP_SUBTRACT, zero(reader), operand,
                                 scan_span_from(reader, begin));
    } else if (scan_accept(reader, "(")) {
        term =
            scan_accept(reader, "if") ? read_conditional(reader, begin) : read_conjunction(reader);
        scan_expect(reader, ")");
    } else {
        term = read_variable(reader);
    }
    reader_ascend(reader);
    term.where = scan_span_from(reader, begin);
    return term;
}

static struct term read_product(struct reader *reader)
{
    static const enum operation operations[] = {OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER};
    struct term product = read_factor(reader);
    enum operation op;
    while (accept_operation(reader, operations, G_N_ELEMENTS(operations), &op)) {
        const struct expr *left = term_integer(reader, product);
        const struct expr *right = term_integer(reader, read_factor(reader));
        product.where = scan_span_from(reader, product.where.begin);
        product.value = expr_binary(reader->network, op, left, right, product.where);
    }
    return product;
}

/* The clocks of `left + right` or `left - right`, with the value of `left`. */
static struct term join_clocks(struct reader *reader, struct term left, enum operation op,
                               struct term right)
{
    const struct expr *added = op == OP_ADD ? right.clock : right.subtracted_clock;
    const struct expr *subtracted = op == OP_ADD ? right.subtracted_clock : right.clock;
    left.where.end = right.where.end;
    if ((left.clock && added) || (left.subtracted_clock && subtracted)) {
        reader_fail(reader, left.where, "clocks can be combined only as a difference of two");
    }
    left.clock = added ? added : left.clock;
    left.subtracted_clock = subtracted ? subtracted : left.subtracted_clock;
    return left;
}

struct term read_sum(struct reader *reader)
{
    static const enum operation operations[] = {OP_ADD, OP_SUBTRACT};
    struct term sum = read_product(reader);
    enum operation op;
    while (accept_operation(reader, operations, G_N_ELEMENTS(operations), &op)) {
        const struct expr *left = term_offset(reader, sum);
        struct term right = read_product(reader);
        sum = join_clocks(reader, sum, op, right);
        sum.value = expr_binary(reader->network, op, left, term_offset(reader, right), sum.where);
    }
    return sum;
}

static const struct expr *compare(struct reader *reader, struct term left, enum operation op,
                                  struct term right)
{
    struct network *network = reader->network;
    const struct expr *left_value = term_offset(reader, left);
    const struct expr *right_value = term_offset(reader, right);
    struct term clocks = join_clocks(reader, left, OP_SUBTRACT, right);
    struct span where = clocks.where;
    if (!clocks.clock && !clocks.subtracted_clock) {
        return expr_binary(network, op, left_value, right_value, where);
    }
    if (op == OP_NOT_EQUAL) {
        reader_fail(reader, where, "a clock cannot be compared with '!='; use two edges");
    }
    if (!clocks.clock) {
        return EXPR_NEW(network,
                        (.kind = EXPR_CLOCK_TEST, .op = comparison_mirrored(op), .where = where),
                        clocks.subtracted_clock, zero(reader),
                        expr_binary(network, OP_SUBTRACT, left_value, right_value, where));
    }
    return EXPR_NEW(network, (.kind = EXPR_CLOCK_TEST, .op = op, .where = where), clocks.clock,
                    clocks.subtracted_clock ? clocks.subtracted_clock : zero(reader),
                    expr_binary(network, OP_SUBTRACT, right_value, left_value, where));
}

static bool accept_comparison(struct reader *reader, enum operation *op)
{
    static const enum operation operations[] = {OP_LESS_EQUAL, OP_LESS,  OP_GREATER_EQUAL,
                                                OP_GREATER,    OP_EQUAL, OP_NOT_EQUAL};
    return accept_operation(reader, operations, G_N_ELEMENTS(operations), op);
}

static bool is_rising(enum operation op)
{
    return op == OP_LESS || op == OP_LESS_EQUAL;
}

static struct term read_comparison(struct reader *reader)
{
    struct term left = read_sum(reader);
    enum operation first;
    if (!accept_comparison(reader, &first)) {
        return left;
    }
    size_t chains_before = reader->chained_comparisons;
    struct term middle = read_sum(reader);
    const struct expr *test = compare(reader, left, first, middle);
    enum operation second;
    if (accept_comparison(reader, &second)) {
        if (!is_rising(first) || !is_rising(second)) {
            reader_fail(reader, scan_span_from(reader, left.where.begin),
                        "only '<' and '<=' can be chained");
        }
        if (reader->chained_comparisons++ - chains_before > MAX_INNER_CHAINS) {
            reader_fail(reader, middle.where,
                        "the middle of this chain holds more than the limit of %d other chains",
                        MAX_INNER_CHAINS);
        }
        test = expr_and(reader->network, test, compare(reader, middle, second, read_sum(reader)));
    }
    return plain(reader, test, left.where.begin);
}

static struct term read_negation(struct reader *reader)
{
    uint32_t begin = reader->at;
    size_t negations = 0;
    while (scan_accept(reader, "!")) {
        negations++;
    }
    struct term term = read_comparison(reader);
    if (negations == 0) {
        return term;
    }
    const struct expr *operand = term_truth(reader, term);
    bool is_half_line = operand->kind == EXPR_CLOCK_TEST && operand->op != OP_EQUAL;
    if ((operand->traits & TRAIT_CLOCK_TEST) && !is_half_line) {
        reader_fail(reader, scan_span_from(reader, begin),
                    "the negation of this clock constraint is a disjunction; use two edges");
    }
    const struct expr *negated = expr_not(reader->network, operand);
    return plain(reader, negations % 2 ? negated : expr_not(reader->network, negated), begin);
}

static struct term read_conjunction(struct reader *reader)
{
    struct term first = read_negation(reader);
    if (!scan_sees(reader, "&&")) {
        return first;
    }
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    g_ptr_array_add(conjuncts, (void *)term_truth(reader, first));
    while (scan_accept(reader, "&&")) {
        g_ptr_array_add(conjuncts, (void *)term_truth(reader, read_negation(reader)));
    }
    return plain(reader, reader_join(reader, EXPR_AND, conjuncts), first.where.begin);
}

const struct expr *read_constraint(struct reader *reader)
{
    return term_truth(reader, read_conjunction(reader));
}

const struct expr *read_condition(struct reader *reader)
{
    return term_integer(reader, read_conjunction(reader));
}
