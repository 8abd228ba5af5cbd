#include "core/semantics/identity.h"

#include "parallel/checkpoint.h"

#include <string.h>

/* The numbers of cells and functions depend on which queries have been specialised before. */
static uint64_t own_identity(const struct network *network, const struct expr *tree)
{
    switch (tree->kind) {
    case EXPR_CONSTANT:
    case EXPR_FIELD:
        return (uint64_t)tree->value;
    case EXPR_BINARY:
    case EXPR_CLOCK_TEST:
        return tree->op;
    case EXPR_AT:
        return IDENTITY_OF(tree->at.process, tree->at.location);
    case EXPR_CELL: {
        const char *name = network->cells[tree->value].name;
        return name ? XXH3_64bits(name, strlen(name)) : 0;
    }
    default:
        return 0;
    }
}

static uint64_t tree_identity(const struct network *network, const struct expr *tree)
{
    uint64_t identity = tree ? IDENTITY_OF(tree->kind, own_identity(network, tree)) : 0;
    for (size_t i = 0; tree && i < tree->count; i++) {
        identity = IDENTITY_OF(identity, tree_identity(network, tree->operands[i]));
    }
    return identity;
}

static uint64_t field_identity(const struct field *field)
{
    return IDENTITY_OF(field->index, field->shift, field->mask, (uint64_t)field->low);
}

static uint64_t layout_identity(const struct system *system)
{
    uint64_t identity = IDENTITY_OF(system->key_words, system->words, system->lane_bytes,
                                    system->network->clock_count);
    for (size_t i = 0; i < system->network->cell_count; i++) {
        const struct field *field = &system->program->layout.cells[i];
        if (cell_is_variable(&system->network->cells[i]) && field->kind == FIELD_PACKED) {
            identity = IDENTITY_OF(identity, field_identity(field));
        }
    }
    for (size_t i = 0; i < system->network->process_count; i++) {
        identity = IDENTITY_OF(identity, field_identity(&system->program->layout.locations[i]));
    }
    for (size_t i = 0; i < system->diagonals.count; i++) {
        struct clock_test test = system->diagonals.tests[i];
        identity = IDENTITY_OF(identity, test.first, test.second, (uint64_t)test.bound);
    }
    return identity;
}

/* A signature means nothing without the limits that it was made under. */
static uint64_t limits_identity(const struct network *network, const struct limits *limits)
{
    size_t size = sizeof(struct clock_limits);
    uint64_t sum = XXH3_64bits(limits->everywhere, limits->subject_count * size);
    for (size_t i = 0; i < limits->table_count; i++) {
        const struct limit_table *table = &limits->tables[i];
        size_t locations = network->processes[table->process].location_count;
        sum += IDENTITY_OF(table->process, XXH3_64bits(table->by_location, locations * size));
    }
    for (size_t i = 0; i < limits->bound_count; i++) {
        const struct varying_bound *bound = &limits->bounds[i];
        size_t locations = network->processes[bound->process].location_count;
        sum +=
            IDENTITY_OF(bound->process, bound->clock, (uint64_t)bound->top,
                        tree_identity(network, bound->tree), XXH3_64bits(bound->sides, locations));
    }
    return sum;
}

static uint64_t lessons_identity(const struct network *network, const struct lessons *lessons)
{
    uint64_t identity = 0;
    for (size_t i = 0; i < network->cell_count; i++) {
        if (network->cells[i].kind == CELL_META) {
            identity = IDENTITY_OF(identity, lessons->kept_meta[i]);
        }
    }
    for (size_t i = 0; i < lessons->differences->len; i++) {
        const struct clock_use *use = clock_use_at(lessons->differences, i);
        identity = IDENTITY_OF(identity, use->first, use->second, (uint64_t)use->values.low,
                               (uint64_t)use->values.high);
    }
    return identity;
}

uint64_t system_identity(const struct system *system, const struct limits *limits,
                         const struct observations *observations)
{
    const struct network *network = system->network;
    uint64_t identity = IDENTITY_OF(
        layout_identity(system), limits_identity(network, limits), observations->needs_equivalence,
        observations->may_overstate_deadlock, tree_identity(network, network->before_update),
        tree_identity(network, network->after_update),
        observations->lessons ? lessons_identity(network, observations->lessons) : 0);
    for (size_t i = 0; i < observations->goal_count; i++) {
        identity = IDENTITY_OF(identity, tree_identity(network, observations->goals[i]));
    }
    return identity;
}
