#include "core/lang/uppaal/type.h"

const struct type type_void = {.kind = TYPE_VOID};
const struct type type_integer = {
    .kind = TYPE_INTEGER, .min = INT16_MIN, .max = INT16_MAX, .cells = 1};
const struct type type_boolean = {.kind = TYPE_BOOLEAN, .is_bounded = true, .max = 1, .cells = 1};
const struct type type_double = {.kind = TYPE_DOUBLE, .doubles = 1};
const struct type type_clock = {.kind = TYPE_CLOCK, .holds_handles = true, .cells = 1};
const struct type type_channel = {.kind = TYPE_CHANNEL, .holds_handles = true, .cells = 1};
const struct type type_clock_term = {.kind = TYPE_CLOCK_TERM};
const struct type type_rate = {.kind = TYPE_RATE};
const struct type type_constraint = {.kind = TYPE_CONSTRAINT};

bool types_match(const struct type *a, const struct type *b)
{
    if (a == b) {
        return true;
    }
    if (a->kind != b->kind || a->scalar_set != b->scalar_set || a->field_count != b->field_count) {
        return false;
    }
    if (a->kind == TYPE_ARRAY) {
        return a->min == b->min && a->max == b->max && types_match(a->element, b->element);
    }
    for (size_t i = 0; a->fields != b->fields && i < a->field_count; i++) {
        if (a->fields[i].name != b->fields[i].name ||
            !types_match(a->fields[i].type, b->fields[i].type)) {
            return false;
        }
    }
    return true;
}

const struct type *type_leaf(const struct type *type)
{
    while (type->kind == TYPE_ARRAY) {
        type = type->element;
    }
    return type;
}

static const struct {
    const char *one, *many;
} nouns[] = {
    [TYPE_VOID] = {"something without a value", NULL},
    [TYPE_INTEGER] = {"an integer", "integers"},
    [TYPE_BOOLEAN] = {"a Boolean", "Booleans"},
    [TYPE_SCALAR] = {"a scalar", "scalars"},
    [TYPE_DOUBLE] = {"a double", "doubles"},
    [TYPE_CLOCK] = {"a clock", "clocks"},
    [TYPE_CHANNEL] = {"a channel", "channels"},
    [TYPE_STRUCT] = {"a struct", "structs"},
    [TYPE_CLOCK_TERM] = {"an expression over clocks", NULL},
    [TYPE_RATE] = {"a clock rate", NULL},
    [TYPE_CONSTRAINT] = {"a clock constraint", NULL},
};

const char *type_describe(const struct type *type, struct pool *pool)
{
    if (type->kind != TYPE_ARRAY) {
        return nouns[type->kind].one;
    }
    g_autoptr(GString) shape = g_string_new(NULL);
    for (; type->kind == TYPE_ARRAY; type = type->element) {
        if (type->min == 0) {
            g_string_append_printf(shape, "[%d]", type->max + 1);
        } else {
            g_string_append_printf(shape, "[%d..%d]", type->min, type->max);
        }
    }
    return pool_printf(pool, "an array %s of %s", shape->str, nouns[type->kind].many);
}
