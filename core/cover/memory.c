#include "core/cover/memory.h"

#include "core/cover/origin.h"

enum { WORK_OF_AN_OVERLAY = 16, WORK_OF_A_TARGET = 8 };

/* One of the objects that an address may be in. */
struct target {
    const struct term *condition;
    struct location location;
    const struct target *next;
};

enum write_kind { WRITE_VALUE, WRITE_COPY, WRITE_FILL, WRITE_UNKNOWN };

struct write {
    enum write_kind kind;
    const struct guard *guard;
    const struct term *condition;
    struct location location;        /* without a root, it is everywhere */
    const struct term *value, *size; /* for a copy, the value is the address of the source */
    bool is_aligned, is_pointer, spares_private;
    struct origin *unknown;
};

struct local {
    const struct term *size;
    bool is_private;
};

struct memory {
    struct terms *terms;
    struct origins origins;
    GArray *writes, *locals;
    GHashTable *targets, *numbers; /* by address */
    GHashTable *pointers;          /* by number */
    const struct term *needs;
};

struct reading {
    const struct guard *guard;
    unsigned size;
    bool is_aligned, is_pointer;
    bool is_number; /* unlike the other two, it also holds for each byte of the value */
};

struct memory *memory_new(struct terms *terms, struct memory_settings settings)
{
    struct memory *memory = g_new(struct memory, 1);
    *memory = (struct memory){terms,
                              origins_new(terms, settings),
                              g_array_new(FALSE, FALSE, sizeof(struct write)),
                              g_array_new(FALSE, FALSE, sizeof(struct local)),
                              g_hash_table_new(NULL, NULL),
                              g_hash_table_new(NULL, NULL),
                              g_hash_table_new(NULL, NULL),
                              terms->yes};
    return memory;
}

void memory_free(struct memory *memory)
{
    origins_clear(&memory->origins);
    g_array_unref(memory->writes);
    g_array_unref(memory->locals);
    g_hash_table_unref(memory->targets);
    g_hash_table_unref(memory->numbers);
    g_hash_table_unref(memory->pointers);
    g_free(memory);
}

const struct term *memory_take_needs(struct memory *memory)
{
    const struct term *needs =
        term_binary(memory->terms, OP_AND, memory->needs, memory->origins.facts);
    memory->needs = memory->origins.facts = memory->terms->yes;
    return needs;
}

bool memory_is_spent(const struct memory *memory)
{
    enum { WORK_OF_A_TERM = 32 };
    return memory->origins.work + (uint64_t)memory->terms->all->len * WORK_OF_A_TERM >
           memory->origins.settings.work_limit;
}

bool memory_is_narrowed(const struct memory *memory)
{
    return memory->origins.is_narrowed;
}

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

static const struct target *targets_of(struct memory *memory, const struct term *address)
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

static bool may_overlap(const struct memory *memory, struct location a, struct location b)
{
    if (a.object && b.object) {
        return a.object == b.object;
    }
    const struct term *unknown = a.object ? b.root : a.root;
    return !(a.object | b.object) ||
           is_exposed(memory, a.object | b.object, unknown && unknown->is_outside);
}

static bool is_null(struct location location)
{
    return !location.object && term_is_constant(location.root) && location.root->value == 0;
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
    return global->is_foreign ? NULL : term_constant(memory->terms, global->size, 64);
}

static void need_inside(struct memory *memory, const struct target *target, const struct term *size)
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

/* How far `at` lies behind the start of the write. */
static const struct term *distance_into(struct terms *terms, const struct write *write,
                                        struct location at)
{
    const struct term *within = term_binary(terms, OP_SUB, at.offset, write->location.offset);
    return at.root == write->location.root
               ? within
               : term_binary(terms, OP_ADD,
                             term_binary(terms, OP_SUB, at.root, write->location.root), within);
}

static const struct term *read_address(struct memory *memory, struct reading reading,
                                       const struct term *address, guint before);

static const struct term *value_as_read(struct memory *memory, struct reading reading,
                                        const struct write *write)
{
    return write->is_pointer && reading.is_number ? memory_number(memory, write->value)
                                                  : write->value;
}

/* The bytes that the write puts at this distance into it. */
static const struct term *written_at(struct memory *memory, struct reading reading, guint index,
                                     const struct term *distance)
{
    struct terms *terms = memory->terms;
    const struct write *write = &g_array_index(memory->writes, struct write, index);
    const struct term *value = value_as_read(memory, reading, write);
    if (write->kind == WRITE_COPY) {
        reading.is_aligned = false;
        return read_address(memory, reading, term_binary(terms, OP_OFFSET, value, distance), index);
    }
    if (write->kind == WRITE_FILL) {
        return term_with(terms, OP_MUL, term_resize(terms, value, reading.size * 8),
                         UINT64_MAX / UINT8_MAX);
    }
    if (term_is_constant(distance)) {
        return term_extract(terms, value, (unsigned)distance->value * 8, reading.size * 8);
    }
    const struct term *shift =
        term_with(terms, OP_SHL, term_resize(terms, distance, term_width(value)), 3);
    return term_resize(terms,
                       term_width(value) == 8 ? value : term_binary(terms, OP_LSHR, value, shift),
                       reading.size * 8);
}

/* What a read sees if the write has happened, given what it would see otherwise. With `older`
 * NULL, returns NULL unless the write surely hides all that is older. */
static const struct term *overlay(struct memory *memory, struct reading reading, struct location at,
                                  guint index, const struct term *older)
{
    struct terms *terms = memory->terms;
    const struct write *write = &g_array_index(memory->writes, struct write, index);
    if (write->kind == WRITE_UNKNOWN) {
        return origin_read(&memory->origins, write->unknown, at, reading.size, false);
    }
    const struct term *distance = distance_into(terms, write, at);
    if (term_is_constant(distance) && term_is_constant(write->size) &&
        distance->value < write->size->value &&
        distance->value + reading.size <= write->size->value) {
        return written_at(memory, reading, index, distance);
    }
    if (!older) {
        return NULL;
    }
    if (write->kind == WRITE_VALUE && write->is_aligned && reading.is_aligned &&
        write->size->value == reading.size) {
        const struct term *is_same =
            at.root == write->location.root
                ? term_binary(terms, OP_EQ, at.offset, write->location.offset)
                : term_with(terms, OP_EQ, distance, 0);
        return term_select(terms, is_same, value_as_read(memory, reading, write), older);
    }
    const struct term *value = NULL;
    bool is_touched = false;
    for (unsigned i = 0; i < reading.size; i++) {
        const struct term *place = term_with(terms, OP_ADD, distance, i);
        const struct term *is_inside = term_binary(terms, OP_ULT, place, write->size);
        const struct term *byte = term_extract(terms, older, i * 8, 8);
        if (is_inside != terms->no) {
            is_touched = true;
            byte = term_select(
                terms, is_inside,
                written_at(memory,
                           (struct reading){reading.guard, 1, true, false, reading.is_number},
                           index, place),
                byte);
        }
        value = value ? term_concat(terms, byte, value) : byte;
    }
    return is_touched ? value : older;
}

static bool is_apart(const struct write *write, struct location at, unsigned size)
{
    const struct term *start = write->location.offset;
    return write->kind != WRITE_UNKNOWN && write->location.root == at.root &&
           term_is_constant(start) && term_is_constant(at.offset) &&
           term_is_constant(write->size) && at.offset->value - start->value >= write->size->value &&
           start->value - at.offset->value >= size;
}

static const struct term *read_location(struct memory *memory, struct reading reading,
                                        struct location at, guint before)
{
    struct terms *terms = memory->terms;
    const struct program *program = memory->origins.settings.places->program;
    bool is_constant =
        at.object && at.object < program->object_count && program->objects[at.object].is_constant;
    if ((memory->origins.settings.is_blurred && !is_constant) || memory_is_spent(memory)) {
        return term_variable(terms, reading.size * 8, 0);
    }
    bool is_private = at.object < program->object_count && program->objects[at.object].is_private;
    g_autoptr(GArray) visible = g_array_new(FALSE, FALSE, sizeof(guint));
    const struct term *value = NULL;
    for (guint i = is_constant ? 0 : before; !value && i-- > 0;) {
        const struct write *write = &g_array_index(memory->writes, struct write, i);
        memory->origins.work++;
        if (may_overlap(memory, at, write->location) && !is_apart(write, at, reading.size) &&
            !(is_private && write->spares_private)) {
            bool is_sure = write->condition == terms->yes &&
                           guard_implies(reading.guard, write->guard) &&
                           (write->location.root == at.root || !write->location.root);
            value = is_sure ? overlay(memory, reading, at, i, NULL) : NULL;
            g_array_append_vals(visible, &i, !value);
        }
    }
    value = value ? value
                  : origin_read(&memory->origins, memory->origins.initial, at, reading.size,
                                reading.is_pointer);
    for (guint i = visible->len; i-- > 0;) {
        memory->origins.work += WORK_OF_AN_OVERLAY;
        guint index = g_array_index(visible, guint, i);
        const struct write *write = &g_array_index(memory->writes, struct write, index);
        const struct term *happened = term_binary(
            terms, OP_AND, write->condition,
            guard_beyond(terms, write->guard, guard_common(write->guard, reading.guard)));
        if (write->kind == WRITE_UNKNOWN && write->location.root &&
            write->location.root != at.root) {
            /* It may or may not be that object. */
            happened = term_binary(terms, OP_AND, happened, term_variable(terms, 1, 0));
        }
        value = term_select(terms, happened, overlay(memory, reading, at, index, value), value);
    }
    return value;
}

static const struct term *read_address(struct memory *memory, struct reading reading,
                                       const struct term *address, guint before)
{
    const struct term *value = NULL;
    for (const struct target *target = targets_of(memory, address); target; target = target->next) {
        if (!is_null(target->location) && target->condition != memory->terms->no) {
            const struct term *one = read_location(memory, reading, target->location, before);
            value = value ? term_select(memory->terms, target->condition, one, value) : one;
        }
    }
    return value ? value : term_constant(memory->terms, 0, reading.size * 8);
}

const struct term *memory_load(struct memory *memory, const struct guard *guard,
                               const struct term *address, const struct instruction *load)
{
    struct terms *terms = memory->terms;
    unsigned width = load->operation.width;
    struct reading reading = {guard, (width + 7) / 8, load->alignment * 8U >= width,
                              load->is_pointer, !load->is_pointer};
    if (load->is_volatile && !memory->origins.settings.is_shaped) {
        return term_variable(terms, width, 0);
    }
    memory->origins.is_narrowed |= load->is_volatile;
    for (const struct target *target = targets_of(memory, address); target; target = target->next) {
        need_inside(memory, target, term_constant(terms, reading.size, 64));
    }
    return term_resize(terms, read_address(memory, reading, address, memory->writes->len), width);
}

static void add_write(struct memory *memory, const struct term *address, struct write write)
{
    for (const struct target *target = targets_of(memory, address); target; target = target->next) {
        if (write.size) {
            need_inside(memory, target, write.size);
        }
        write.condition = target->condition;
        write.location = target->location;
        g_array_append_vals(memory->writes, &write, !is_null(write.location));
    }
}

void memory_store(struct memory *memory, const struct guard *guard, const struct term *address,
                  const struct term *value, const struct instruction *store)
{
    unsigned size = (term_width(value) + 7) / 8;
    add_write(
        memory, address,
        (struct write){WRITE_VALUE, guard, .value = term_resize(memory->terms, value, size * 8),
                       .size = term_constant(memory->terms, size, 64),
                       .is_aligned = store->alignment >= size, .is_pointer = store->is_pointer});
}

void memory_copy(struct memory *memory, const struct guard *guard, const struct term *address,
                 const struct term *source, const struct term *size)
{
    bool copies = term_width(source) == 64;
    source = copies ? source : term_resize(memory->terms, source, 8);
    size = term_resize(memory->terms, size, 64);
    for (const struct target *target = copies ? targets_of(memory, source) : NULL; target;
         target = target->next) {
        need_inside(memory, target, size);
    }
    add_write(
        memory, address,
        (struct write){copies ? WRITE_COPY : WRITE_FILL, guard, .value = source, .size = size});
}

void memory_forget(struct memory *memory, const struct guard *guard, const struct term *address,
                   uint64_t origin)
{
    struct write write = {WRITE_UNKNOWN, guard, memory->terms->yes,
                          .unknown = origin_new(&memory->origins, origin)};
    if (address) {
        add_write(memory, address, write);
    } else {
        g_array_append_val(memory->writes, write);
    }
}

void memory_forget_escaped(struct memory *memory, const struct guard *guard, uint64_t origin)
{
    memory_forget(memory, guard, NULL, origin);
    g_array_index(memory->writes, struct write, memory->writes->len - 1).spares_private = true;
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
    if (term_is_constant(number) || memory->origins.settings.is_shaped) {
        memory->origins.is_narrowed |= !term_is_constant(number);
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

static bool is_foreign(const struct memory *memory, uint32_t object)
{
    const struct program *program = memory->origins.settings.places->program;
    return object < program->object_count && program->objects[object].is_foreign;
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
            uint32_t first = x->location.object;
            uint32_t second = y->location.object;
            bool are_placed =
                term_is_constant(x->location.root) && term_is_constant(y->location.root);
            if (are_placed && first != second &&
                (!is_equality || (is_foreign(memory, first) && is_foreign(memory, second)))) {
                is_open = term_binary(terms, OP_OR, is_open,
                                      term_binary(terms, OP_AND, x->condition, y->condition));
            }
        }
    }
    if (is_open == terms->no || memory->origins.settings.is_shaped) {
        memory->origins.is_narrowed |= is_open != terms->no;
        return result;
    }
    return term_select(terms, is_open, term_variable(terms, operation.width, 0), result);
}

void memory_add_probes(const struct memory *memory, GPtrArray *probes)
{
    origins_add_probes(&memory->origins, probes);
}

void memory_decode(const struct memory *memory, const uint64_t *values, struct input *input)
{
    origins_decode(&memory->origins, values, input);
}
