#include "core/lang/uppaal/lower.h"

static struct type *copy_type(struct lowering *lowering, const struct type *type)
{
    return pool_copy(lowering->pool, type, sizeof *type);
}

static void check_size(struct lowering *lowering, struct span where, uint64_t size, uint32_t depth)
{
    check_limit(lowering, where, size, NETWORK_MAX_CELLS, "values in one variable");
    check_limit(lowering, where, depth, MAX_NESTING, "levels of nested types");
}

static const struct type *lower_struct(struct lowering *lowering, const struct type_syntax *syntax)
{
    struct type *type = copy_type(lowering, &(struct type){.kind = TYPE_STRUCT});
    struct field *fields = NULL;
    for (const struct declaration *field = syntax->fields; field; field = field->next) {
        const struct type *part = lower_declared_type(lowering, field);
        *POOL_APPEND(lowering->pool, fields, type->field_count) =
            (struct field){field->name, part, type->cells, type->doubles};
        type->cells += part->cells;
        type->doubles += part->doubles;
        type->depth = MAX(type->depth, part->depth + 1);
        type->holds_handles |= part->holds_handles;
        check_size(lowering, field->where, type->cells + type->doubles, type->depth);
    }
    type->fields = fields;
    /* Declaring the names finds any that is used twice. */
    struct scope_mark mark = scope_enter(lowering->scope);
    for (const struct declaration *field = syntax->fields; field; field = field->next) {
        declare(lowering, field, SYMBOL_TYPE);
    }
    scope_leave(lowering->scope, mark);
    return type;
}

static int32_t lower_size(struct lowering *lowering, struct node *node, const char *what)
{
    int32_t size = lower_constant(lowering, node, what);
    if (size < 1) {
        reject_value(lowering, node->where, "%s must be at least 1, but is %d", what, size);
    }
    return size;
}

static const struct type *lower_unqualified(struct lowering *lowering,
                                            const struct type_syntax *syntax)
{
    struct type range = {.kind = TYPE_INTEGER, .is_bounded = true, .cells = 1};
    switch (syntax->kind) {
    case SYNTAX_RANGE:
        range.min = lower_constant(lowering, syntax->low, "the bound of a range");
        range.max = lower_constant(lowering, syntax->high, "the bound of a range");
        return copy_type(lowering, &range);
    case SYNTAX_SCALAR:
        range.kind = TYPE_SCALAR;
        range.max = lower_size(lowering, syntax->high, "the size of a scalar set") - 1;
        range.scalar_set = syntax;
        return copy_type(lowering, &range);
    case SYNTAX_STRUCT:
        return lower_struct(lowering, syntax);
    default: {
        const struct symbol *symbol = look_up(lowering, syntax->name, syntax->where, "type");
        if (symbol->kind != SYMBOL_TYPE) {
            reject(lowering, syntax->where, "'%s' is not a type", syntax->name->text);
        }
        return symbol->value.type;
    }
    }
}

static const struct type *qualify(struct lowering *lowering, const struct type *base,
                                  const struct type_syntax *syntax)
{
    struct qualifiers added = syntax->qualifiers;
    struct type *type = copy_type(lowering, base);
    if (base->kind == TYPE_ARRAY) {
        type->element = qualify(lowering, base->element, syntax);
        type->cells = (uint32_t)type_length(type) * type->element->cells;
        type->doubles = (uint32_t)type_length(type) * type->element->doubles;
        type->holds_handles = type->element->holds_handles;
    } else if ((added.is_urgent || added.is_broadcast) && base->kind != TYPE_CHANNEL) {
        reject(lowering, syntax->where, "only a channel can be urgent or broadcast");
    } else if (added.is_hybrid && base->kind != TYPE_CLOCK) {
        reject(lowering, syntax->where, "only a clock can be hybrid");
    } else if ((added.is_const || added.is_meta) && base->holds_handles &&
               base->kind != TYPE_STRUCT) {
        reject(lowering, syntax->where, "a clock or a channel cannot be const or meta");
    } else if (added.is_hybrid) {
        *type = type_double;
    }
    type->qualifiers.is_const |= added.is_const;
    type->qualifiers.is_meta |= added.is_meta;
    type->qualifiers.is_urgent |= added.is_urgent;
    type->qualifiers.is_broadcast |= added.is_broadcast;
    type->qualifiers.is_hybrid |= added.is_hybrid;
    return type;
}

static const struct type *lower_type(struct lowering *lowering, const struct type_syntax *syntax)
{
    count_step(lowering, syntax->where);
    const struct type *type = lower_unqualified(lowering, syntax);
    struct qualifiers added = syntax->qualifiers;
    bool is_qualified =
        added.is_const || added.is_meta || added.is_urgent || added.is_broadcast || added.is_hybrid;
    return is_qualified ? qualify(lowering, type, syntax) : type;
}

static void require_range(struct lowering *lowering, const struct type *type, struct span where)
{
    if (!type_is_discrete(type)) {
        reject(lowering, where, "expected a range of integers or a scalar set, but this is %s",
               type_describe(type, lowering->pool));
    }
}

static struct type lower_indices(struct lowering *lowering, struct node *dimension)
{
    const struct symbol *symbol = dimension->kind == NODE_NAME ? dimension->name->binding : NULL;
    if (dimension->kind != NODE_TYPE && !(symbol && symbol->kind == SYMBOL_TYPE)) {
        return (struct type){.max = lower_size(lowering, dimension, "the size of an array") - 1};
    }
    const struct type *range = symbol ? symbol->value.type : lower_type(lowering, dimension->type);
    require_range(lowering, range, dimension->where);
    if (type_length(range) == 0) {
        reject_value(lowering, dimension->where, "the array's range %d..%d is empty", range->min,
                     range->max);
    }
    return (struct type){.min = range->min, .max = range->max, .scalar_set = range->scalar_set};
}

static const struct type *add_dimensions(struct lowering *lowering, const struct type *leaf,
                                         struct node *dimension)
{
    if (!dimension) {
        return leaf;
    }
    struct type array = lower_indices(lowering, dimension);
    const struct type *element = add_dimensions(lowering, leaf, dimension->next);
    uint64_t length = (uint64_t)type_length(&array);
    array.kind = TYPE_ARRAY;
    array.element = element;
    array.qualifiers = element->qualifiers;
    array.holds_handles = element->holds_handles;
    array.depth = element->depth + 1;
    check_size(lowering, dimension->where, length * (element->cells + element->doubles),
               array.depth);
    array.cells = (uint32_t)length * element->cells;
    array.doubles = (uint32_t)length * element->doubles;
    return copy_type(lowering, &array);
}

const struct type *lower_declared_type(struct lowering *lowering,
                                       const struct declaration *declaration)
{
    struct type_syntax *syntax = declaration->type;
    if (!declaration->shares_type) {
        syntax->lowered = lower_type(lowering, syntax);
    }
    if (syntax->lowered->kind == TYPE_VOID && declaration->kind != DECLARE_FUNCTION) {
        reject(lowering, syntax->where, "only a function can be void");
    }
    return add_dimensions(lowering, syntax->lowered, declaration->dimensions);
}

const struct type *lower_range(struct lowering *lowering, const struct declaration *binder)
{
    const struct type *type = lower_declared_type(lowering, binder);
    require_range(lowering, type, binder->type->where);
    return type;
}
