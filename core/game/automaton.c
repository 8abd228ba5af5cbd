#include "core/game/automaton.h"

#include "core/write/naming.h"

struct automaton *automaton_new(void)
{
    struct pool *pool = pool_new();
    struct automaton *automaton = POOL_NEW(pool, struct automaton, 1);
    automaton->pool = pool;
    automaton->time_unit = 1;
    *POOL_APPEND(pool, automaton->clocks, automaton->clock_count) = "0";
    return automaton;
}

void automaton_free(struct automaton *automaton)
{
    if (automaton && automaton->builder) {
        automaton->free_builder(automaton->builder);
    }
    if (automaton) {
        pool_free(automaton->pool);
    }
}

uint32_t automaton_add_location(struct automaton *automaton)
{
    struct flat_location *location = POOL_NEW(automaton->pool, struct flat_location, 1);
    *POOL_APPEND(automaton->pool, automaton->locations, automaton->location_count) = location;
    return (uint32_t)automaton->location_count - 1;
}

uint32_t automaton_find_letter(const struct automaton *automaton, const char *name)
{
    for (uint32_t i = 0; i < automaton->letter_count; i++) {
        if (g_str_equal(automaton->letters[i].name, name)) {
            return i;
        }
    }
    g_autoptr(GString) written = legal_name(name);
    for (uint32_t i = 0; i < automaton->letter_count; i++) {
        if (g_str_equal(automaton->letters[i].name, written->str)) {
            return i;
        }
    }
    return NO_LETTER;
}

size_t automaton_edge_count(const struct automaton *automaton)
{
    size_t count = 0;
    for (size_t i = 0; i < automaton->location_count; i++) {
        count += automaton->locations[i]->edge_count;
    }
    return count;
}

struct clock_assignment flat_edge_origin_of(const struct flat_edge *edge, uint32_t clock)
{
    for (size_t i = edge->assignment_count; i-- > 0;) {
        if (edge->assignments[i].clock == clock) {
            return edge->assignments[i];
        }
    }
    return (struct clock_assignment){clock, clock, 0};
}

struct clock_test flat_edge_test_before(const struct flat_edge *edge, struct clock_test test)
{
    return clock_test_through(test, flat_edge_origin_of(edge, test.first),
                              flat_edge_origin_of(edge, test.second));
}

struct conjunction conjunction_keep(struct pool *pool, const GArray *tests)
{
    size_t bytes = tests->len * sizeof(struct clock_test);
    return (struct conjunction){bytes ? pool_copy(pool, tests->data, bytes) : NULL, tests->len};
}

struct comparison conjunction_read(struct conjunction conjunction, size_t *next)
{
    struct clock_test test = conjunction.tests[(*next)++];
    bool is_weak = dbm_is_weak(test.bound);
    int32_t constant = (int32_t)dbm_constant(test.bound);
    struct comparison comparison = {test.first, test.second, is_weak ? OP_LESS_EQUAL : OP_LESS,
                                    constant};
    if (test.first == 0) {
        comparison =
            (struct comparison){test.second, 0, is_weak ? OP_GREATER_EQUAL : OP_GREATER, -constant};
    }
    const struct clock_test *other = &conjunction.tests[*next];
    if (is_weak && *next < conjunction.count && other->first == test.second &&
        other->second == test.first && other->bound == dbm_weak(-constant)) {
        comparison.op = OP_EQUAL;
        ++*next;
    }
    return comparison;
}

void conjunction_describe(const struct automaton *automaton, struct conjunction conjunction,
                          GString *out)
{
    g_string_append(out, conjunction.count ? "" : "true");
    for (size_t next = 0; next < conjunction.count;) {
        g_string_append(out, next ? " && " : "");
        struct comparison comparison = conjunction_read(conjunction, &next);
        g_string_append(out, automaton->clocks[comparison.first]);
        if (comparison.second) {
            g_string_append_printf(out, " - %s", automaton->clocks[comparison.second]);
        }
        g_string_append_printf(out, " %s %d", operation_symbol(comparison.op), comparison.constant);
    }
}
