#include "core/cover/memory.h"

#include "core/cover/target.h"

enum { WORK_OF_AN_OVERLAY = 16 };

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

static bool is_null(struct location location)
{
    return !location.object && term_is_constant(location.root) && location.root->value == 0;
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
        if (target_may_overlap(memory, at, write->location) && !is_apart(write, at, reading.size) &&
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
        target_need_inside(memory, target, term_constant(terms, reading.size, 64));
    }
    return term_resize(terms, read_address(memory, reading, address, memory->writes->len), width);
}

static void add_write(struct memory *memory, const struct term *address, struct write write)
{
    for (const struct target *target = targets_of(memory, address); target; target = target->next) {
        if (write.size) {
            target_need_inside(memory, target, write.size);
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
        target_need_inside(memory, target, size);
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

void memory_add_probes(const struct memory *memory, GPtrArray *probes)
{
    origins_add_probes(&memory->origins, probes);
}

void memory_decode(const struct memory *memory, const uint64_t *values, struct input *input)
{
    origins_decode(&memory->origins, values, input);
}
