#include "core/cover/target.h"

enum { WORK_OF_A_TARGET = 8 };

const struct term *memory_allocate(struct memory *memory, const struct term *size, bool is_private)
{
    struct local local = {size, is_private};
    g_array_append_val(memory->locals, local);
    return term_constant(memory->terms, address_of(FIRST_LOCAL_OBJECT + memory->locals->len - 1),
                         64);
}

static const struct local *local_at(const struct memory *memory, uint32_t object)
{
    return object >= FIRST_LOCAL_OBJECT && object - FIRST_LOCAL_OBJECT < memory->locals->len
               ? &g_array_index(memory->locals, struct local, object - FIRST_LOCAL_OBJECT)
               : NULL;
}

static const struct target *add_target(struct memory *memory, const struct target *list,
                                       const struct term *condition, struct location location)
{
    struct terms *terms = memory->terms;
    struct target target = {condition, location, list};
    /* The lists can grow with the cube of a formula, which counts as cut once it is spent. */
    memory->origins.work += WORK_OF_A_TARGET;
    if (list && memory_is_spent(memory)) {
        return list;
    }
    if (list && list->location.root == location.root) {
        target.condition = term_binary(terms, OP_OR, condition, list->condition);
        target.location.offset =
            term_select(terms, condition, location.offset, list->location.offset);
        target.next = list->next;
    } else if (list) {
        target = (struct target){list->condition, list->location,
                                 add_target(memory, list->next, condition, location)};
    }
    return pool_copy(terms->pool, &target, sizeof target);
}

static struct location locate_constant(struct memory *memory, const struct term *address)
{
    struct terms *terms = memory->terms;
    struct places *places = memory->origins.settings.places;
    uint32_t object = address_object(address->value);
    uint64_t offset = (uint64_t)address_offset(address->value);
    if (object == 0 && address->value >= LOWEST_REGISTER && memory->origins.settings.is_shaped) {
        object = places_registers(places, address->value)->number;
        offset = address->value % REGISTER_PAGE;
        memory->origins.is_narrowed = true;
    } else if (object == 0 || (object >= places->by_number->len && !local_at(memory, object))) {
        return (struct location){0, address, term_constant(terms, 0, 64)};
    }
    return (struct location){object, term_constant(terms, address_of(object), 64),
                             term_constant(terms, offset, 64)};
}

const struct target *targets_of(struct memory *memory, const struct term *address)
{
    struct terms *terms = memory->terms;
    const struct target *list = g_hash_table_lookup(memory->targets, address);
    if (list) {
        return list;
    }
    if (address->operation.code == OP_OFFSET) {
        for (const struct target *base = targets_of(memory, address->a); base; base = base->next) {
            struct location moved = base->location;
            moved.offset = term_binary(terms, OP_ADD, moved.offset, address->b);
            list = add_target(memory, list, base->condition, moved);
        }
    } else if (address->operation.code == OP_SELECT) {
        for (unsigned side = 0; side < 2; side++) {
            const struct term *condition = side ? term_not(terms, address->a) : address->a;
            for (const struct target *one = targets_of(memory, side ? address->c : address->b); one;
                 one = one->next) {
                list =
                    add_target(memory, list, term_binary(terms, OP_AND, condition, one->condition),
                               one->location);
            }
        }
    } else {
        list = add_target(memory, NULL, terms->yes,
                          term_is_constant(address)
                              ? locate_constant(memory, address)
                              : (struct location){0, address, term_constant(terms, 0, 64)});
    }
    g_hash_table_insert(memory->targets, (void *)address, (void *)list);
    return list;
}

/* Whether a pointer of unknown origin may lead into the object. */
static bool is_exposed(const struct memory *memory, uint32_t object, bool to_outside)
{
    const struct places *places = memory->origins.settings.places;
    if (local_at(memory, object)) {
        return !to_outside && !local_at(memory, object)->is_private;
    }
    if (object >= places->program->object_count) {
        return object != places->arguments->number;
    }
    const struct object *global = &places->program->objects[object];
    return !global->is_private ||
           (global->is_at_file_scope && !global->is_internal && global->variable) ||
           global->is_foreign;
}

bool target_may_overlap(const struct memory *memory, struct location a, struct location b)
{
    if (a.object && b.object) {
        return a.object == b.object;
    }
    const struct term *unknown = a.object ? b.root : a.root;
    return !(a.object | b.object) ||
           is_exposed(memory, a.object | b.object, unknown && unknown->is_outside);
}

static const struct term *size_of(struct memory *memory, uint32_t object)
{
    const struct places *places = memory->origins.settings.places;
    const struct place *place = places_find(places, object);
    if (local_at(memory, object)) {
        return local_at(memory, object)->size;
    }
    if (place && place->kind != PLACE_GLOBAL) {
        return term_constant(memory->terms, place_limit(place), 64);
    }
    const struct object *global = &places->program->objects[object];
    return global->is_foreign || global->function ? NULL
                                                  : term_constant(memory->terms, global->size, 64);
}

void target_need_inside(struct memory *memory, const struct target *target, const struct term *size)
{
    struct terms *terms = memory->terms;
    struct location at = target->location;
    const struct term *room = at.object ? size_of(memory, at.object) : NULL;
    const struct term *fits = term_with(terms, OP_NE, at.root, 0);
    if (room) {
        fits = term_binary(
            terms, OP_AND, term_binary(terms, OP_ULE, size, room),
            term_binary(terms, OP_ULE, at.offset, term_binary(terms, OP_SUB, room, size)));
    }
    fits = term_binary(terms, OP_OR, fits, term_with(terms, OP_EQ, size, 0));
    memory->needs =
        term_binary(terms, OP_AND, memory->needs,
                    term_binary(terms, OP_OR, term_not(terms, target->condition), fits));
}

const struct term *memory_number(struct memory *memory, const struct term *address)
{
    struct terms *terms = memory->terms;
    const struct term *number = NULL;
    if (memory->origins.settings.is_shaped) {
        memory->origins.is_narrowed = true;
        return address;
    }
    for (const struct target *target = targets_of(memory, address); target; target = target->next) {
        const struct term *root = target->location.root;
        /* Whatever it is, it may also be a known object. */
        const struct term *start = term_is_constant(root) && !target->location.object
                                       ? root
                                       : g_hash_table_lookup(memory->numbers, root);
        if (!start) {
            start = term_variable(terms, 64, 0);
            g_hash_table_insert(memory->numbers, (void *)root, (void *)start);
        }
        const struct term *one = term_binary(terms, OP_ADD, start, target->location.offset);
        number = number ? term_select(terms, target->condition, one, number) : one;
    }
    return number;
}

const struct term *memory_pointer(struct memory *memory, const struct term *number)
{
    struct terms *terms = memory->terms;
    bool is_plain = term_is_constant(number) && address_is_plain(number->value);
    if (is_plain || memory->origins.settings.is_shaped) {
        memory->origins.is_narrowed |= !is_plain;
        return number;
    }
    const struct term *pointer = g_hash_table_lookup(memory->pointers, number);
    if (!pointer) {
        pointer = term_variable(terms, 64, 0);
        g_hash_table_insert(memory->pointers, (void *)number, (void *)pointer);
        g_hash_table_insert(memory->numbers, (void *)pointer, (void *)number);
    }
    return term_select(terms, term_with(terms, OP_EQ, number, 0), term_constant(terms, 0, 64),
                       pointer);
}

enum placing {
    PLACING_UNKNOWN, /* a pointer of unknown origin */
    PLACING_MARK,    /* NULL, or a number that is no address */
    PLACING_OWN,
    PLACING_FIXED,
    PLACING_FOREIGN, /* such as the end of a section */
};

static enum placing placing_of(const struct memory *memory, struct location at)
{
    const struct program *program = memory->origins.settings.places->program;
    if (!term_is_constant(at.root)) {
        return PLACING_UNKNOWN;
    }
    if (!at.object) {
        return at.root->value >= LOWEST_REGISTER && !address_object(at.root->value) ? PLACING_FIXED
                                                                                    : PLACING_MARK;
    }
    return at.object < program->object_count && program->objects[at.object].is_foreign
               ? PLACING_FOREIGN
               : PLACING_OWN;
}

/* An unknown pointer can stand in any relation to one object, but not to two whose places mean
 * something. */
static bool depends_on_layout(const struct memory *memory, bool is_equality, struct location a,
                              struct location b)
{
    enum placing least = MIN(placing_of(memory, a), placing_of(memory, b));
    enum placing most = MAX(placing_of(memory, a), placing_of(memory, b));
    if (least == PLACING_UNKNOWN) {
        return !is_equality && most >= PLACING_FIXED;
    }
    return a.object != b.object &&
           (!is_equality || (least >= PLACING_OWN && most >= PLACING_FIXED));
}

const struct term *memory_relate(struct memory *memory, struct operation operation,
                                 const struct term *a, const struct term *b)
{
    struct terms *terms = memory->terms;
    bool is_equality = operation.code == OP_EQ || operation.code == OP_NE;
    const struct term *result = term_apply(terms, operation, a, b);
    const struct term *is_open = terms->no;
    for (const struct target *x = targets_of(memory, a); x && !memory_is_spent(memory);
         x = x->next) {
        for (const struct target *y = targets_of(memory, b); y; y = y->next) {
            memory->origins.work++;
            if (depends_on_layout(memory, is_equality, x->location, y->location)) {
                is_open = term_binary(terms, OP_OR, is_open,
                                      term_binary(terms, OP_AND, x->condition, y->condition));
            }
        }
    }
    if (is_open == terms->no) {
        return result;
    }
    const struct term *first = memory_number(memory, a);
    return term_select(terms, is_open,
                       term_apply(terms, operation, first, memory_number(memory, b)), result);
}
