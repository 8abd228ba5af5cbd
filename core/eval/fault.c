#include "core/eval/fault.h"

#include "dbm/bound.h"

#include <inttypes.h>

bool fault_is_unsupported(const struct fault *fault)
{
    return fault->kind == FAULT_CLOCK_DECREASE || fault->kind == FAULT_CLOCK_RATE ||
           (fault->kind == FAULT_STATED && fault->origin->kind == EXPR_UNSUPPORTED);
}

struct span fault_position(const struct fault *fault, struct span otherwise)
{
    return fault->origin && fault->origin->where.source ? fault->origin->where : otherwise;
}

static void describe_range(const struct cell *cell, int64_t value, GString *out)
{
    if (cell_holds(cell, value)) {
        g_string_append_printf(out, "internal error: %s was thought never to be %" PRId64,
                               cell->name, value);
    } else {
        g_string_append_printf(out, "%" PRId64 " is out of range for %s, which is [%d,%d]", value,
                               cell->name, cell->min, cell->max);
    }
}

static void describe_index(const struct expr *element, int64_t index, GString *out)
{
    g_string_append_printf(out, "index %" PRId64 " is out of range [%d,%d]", index,
                           element->array.first, element->array.first + element->array.length - 1);
    struct span where = element->where;
    if (where.source) {
        g_autofree char *text =
            g_strndup(where.source->text + where.begin, where.end - where.begin);
        g_string_append_printf(out, " in %s", g_strdelimit(text, "\n\t", ' '));
    }
}

static void describe_arithmetic(const struct expr *origin, int64_t left, int64_t right,
                                GString *out)
{
    enum operation op = origin->kind == EXPR_UPDATE ? origin->update.op : origin->op;
    const char *cause = "32-bit overflow";
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && right == 0) {
        cause = "division by zero";
    } else if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) {
        cause = "shift count out of range [0,31]";
    } else if (op == OP_POWER && right < 0) {
        cause = "negative exponent";
    }
    g_string_append_printf(out, "%s in %" PRId64 " %s %" PRId64, cause, left, operation_symbol(op),
                           right);
}

static void describe_clock(enum fault_kind kind, const char *clock, int64_t value, GString *out)
{
    if (kind == FAULT_CLOCK_RATE) {
        g_string_append_printf(
            out, "clock %s has the rate %" PRId64 "; only the rates 0 and 1 can be checked", clock,
            value);
    } else if (kind == FAULT_CLOCK_DECREASE) {
        g_string_append_printf(out,
                               "clock %s is set to a clock minus %" PRId64
                               "; reachability is undecidable with such updates",
                               clock, -value);
    } else if (kind == FAULT_CLOCK_VALUE && value < 0) {
        g_string_append_printf(out, "clock %s is set to the negative value %" PRId64, clock, value);
    } else {
        g_string_append_printf(
            out, "clock %s is %s %" PRId64 ", but the limit is %d; use a coarser time unit", clock,
            kind == FAULT_CLOCK_VALUE ? "set to" : "compared with", value, DBM_MAX_CONSTANT);
    }
}

void fault_describe(const struct fault *fault, const struct network *network, GString *out)
{
    int64_t first = fault->values[0];
    int64_t second = fault->values[1];
    switch (fault->kind) {
    case FAULT_RANGE:
        describe_range(&network->cells[first], second, out);
        break;
    case FAULT_INDEX:
        describe_index(fault->origin, second, out);
        break;
    case FAULT_ARITHMETIC:
        describe_arithmetic(fault->origin, first, second, out);
        break;
    case FAULT_ENDLESS:
        g_string_append_printf(out, "the code has not ended after %d loop rounds and calls",
                               MACHINE_MAX_ROUNDS);
        break;
    case FAULT_ABANDONED:
        g_string_append(out, "the code was cut short");
        break;
    case FAULT_STATED:
        g_string_append(out, fault->origin->reason);
        break;
    case FAULT_STALE_META:
        g_string_append_printf(out, "the meta variable %s is read before it is written",
                               network->cells[first].name);
        break;
    case FAULT_NEW_DIFFERENCE:
        g_string_append_printf(out,
                               "internal error: %s - %s was never to be compared with %" PRId64,
                               network->clocks[first / NETWORK_MAX_CLOCKS].name,
                               network->clocks[first % NETWORK_MAX_CLOCKS].name, second);
        break;
    default:
        describe_clock(fault->kind, network->clocks[first].name, second, out);
    }
}
