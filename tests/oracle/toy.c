#include "tests/oracle/toy.h"

struct toy *toy_new(void)
{
    struct toy *toy = g_new0(struct toy, 1);
    toy->time_scale = 1;
    toy->allocations = g_ptr_array_new_with_free_func(g_free);
    return toy;
}

void toy_free(struct toy *toy)
{
    g_ptr_array_unref(toy->allocations);
    g_free(toy);
}

static void *keep(struct toy *toy, const void *bytes, size_t size)
{
    void *copy = g_memdup2(bytes, size);
    g_ptr_array_add(toy->allocations, copy);
    return copy;
}

static void place(struct symbol *symbol, char letter, int first, int *count, int limit)
{
    symbol->address = first + *count;
    g_snprintf(symbol->name, sizeof symbol->name, "%c%d", letter, *count);
    *count += toy_extent(symbol);
    g_assert(*count <= limit);
}

const struct symbol *toy_declare(struct toy *toy, struct symbol symbol)
{
    if (symbol.storage != STORAGE_STATE) {
        place(&symbol, 'k', TOY_CELLS, &toy->scratch_count, TOY_SLOTS - TOY_CELLS);
    } else if (symbol.sort == SORT_INTEGER) {
        place(&symbol, 'n', 0, &toy->cell_count, TOY_CELLS);
    } else if (symbol.sort == SORT_CLOCK) {
        place(&symbol, 'x', 1, &toy->clock_count, TOY_CLOCKS);
    } else {
        place(&symbol, 'c', 0, &toy->channel_count, TOY_CHANNELS);
    }
    const struct symbol *kept = keep(toy, &symbol, sizeof symbol);
    if (symbol.storage == STORAGE_STATE || symbol.storage == STORAGE_META) {
        g_assert(toy->symbol_count < TOY_SYMBOLS);
        toy->symbols[toy->symbol_count++] = kept;
    }
    return kept;
}

static void set_range(struct term *term, int64_t low, int64_t high)
{
    term->low = low;
    term->high = high;
}

static void set_binary_range(struct term *term, const struct term *a, const struct term *b)
{
    switch (term->op) {
    case OP_ADD:
        set_range(term, a->low + b->low, a->high + b->high);
        break;
    case OP_SUBTRACT:
        set_range(term, a->low - b->high, a->high - b->low);
        break;
    case OP_MULTIPLY: {
        int64_t most = MAX(-a->low, a->high) * MAX(-b->low, b->high);
        set_range(term, a->low < 0 || b->low < 0 ? -most : 0, most);
        break;
    }
    case OP_DIVIDE:
        set_range(term, a->low / b->value, a->high / b->value);
        break;
    case OP_REMAINDER:
        set_range(term, a->low < 0 ? 1 - b->value : 0, b->value - 1);
        break;
    case OP_MINIMUM:
        set_range(term, MIN(a->low, b->low), MIN(a->high, b->high));
        break;
    default:
        set_range(term, MAX(a->low, b->low), MAX(a->high, b->high));
    }
}

static void infer_range(struct term *term)
{
    const struct term *a = term->operands[0], *b = term->operands[1], *c = term->operands[2];
    const struct symbol *symbol = term->function ? term->function->result : term->symbol;
    if (term->op == OP_CONSTANT) {
        set_range(term, term->value, term->value);
    } else if (symbol && symbol->is_counter) {
        set_range(term, INT16_MIN, INT16_MAX);
    } else if (symbol && (term->op == OP_NAME || term->op == OP_CALL)) {
        set_range(term, symbol->min, symbol->max);
    } else if (term->op >= OP_ADD && term->op <= OP_MAXIMUM) {
        g_assert(a && b);
        set_binary_range(term, a, b);
    } else if (term->op == OP_CHOOSE) {
        g_assert(b && c);
        set_range(term, MIN(b->low, c->low), MAX(b->high, c->high));
    } else if (term->op == OP_SUM) {
        g_assert(symbol && a);
        int64_t count = symbol->max - symbol->min + 1;
        set_range(term, count * a->low, count * a->high);
    } else {
        set_range(term, 0, 1);
    }
}

const struct term *toy_term(struct toy *toy, struct term term)
{
    infer_range(&term);
    term.is_temporal = term.op >= OP_DEADLOCK;
    for (int i = 0; i < TOY_OPERANDS; i++) {
        term.is_temporal |= term.operands[i] && term.operands[i]->is_temporal;
    }
    return keep(toy, &term, sizeof term);
}

const struct term *toy_constant(struct toy *toy, int value)
{
    return toy_term(toy, (struct term){.op = OP_CONSTANT, .value = value});
}

const struct term *toy_name(struct toy *toy, const struct symbol *symbol, const struct term *index)
{
    return toy_term(toy, (struct term){.op = OP_NAME, .symbol = symbol, .operands = {index}});
}

const struct term *toy_at(struct toy *toy, int process, int location)
{
    return toy_term(toy, (struct term){.op = OP_AT, .process = process, .value = location});
}

const struct term *toy_unary(struct toy *toy, enum op op, const struct term *a)
{
    return toy_ternary(toy, op, a, NULL, NULL);
}

const struct term *toy_binary(struct toy *toy, enum op op, const struct term *a,
                              const struct term *b)
{
    return toy_ternary(toy, op, a, b, NULL);
}

const struct term *toy_ternary(struct toy *toy, enum op op, const struct term *a,
                               const struct term *b, const struct term *c)
{
    return toy_term(toy, (struct term){.op = op, .operands = {a, b, c}});
}

const struct term *toy_join(struct toy *toy, enum op op, const struct term *a, const struct term *b)
{
    if (a && b) {
        return toy_binary(toy, op, a, b);
    }
    return a ? a : b;
}

const struct term *toy_clock_test(struct toy *toy, const struct term *clock,
                                  const struct term *subtracted, enum op relation,
                                  const struct term *bound)
{
    return toy_term(toy, (struct term){.op = OP_CLOCK_TEST,
                                       .relation = relation,
                                       .operands = {clock, subtracted, bound}});
}

const struct toy_party *toy_find_party(const struct toy *toy, int process, int event,
                                       bool must_be_weak)
{
    for (int v = 0; v < toy->vector_count; v++) {
        for (int i = 0; i < toy->vectors[v].party_count; i++) {
            const struct toy_party *party = &toy->vectors[v].parties[i];
            if (party->process == process && party->event == event &&
                (party->is_weak || !must_be_weak)) {
                return party;
            }
        }
    }
    return NULL;
}
