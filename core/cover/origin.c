#include "core/cover/origin.h"

#include <string.h>

enum { LARGEST_TABLE = 1 << 13, MOST_UNRELATED_BYTES = 48, MOST_ALIASES = 4, POINTER_SLOTS = 32 };

struct seen_byte {
    struct location at;
    const struct term *value;
};

struct origin {
    uint64_t label;
    struct seen_byte *bytes;
    size_t byte_count;
};

struct input_part {
    const struct place *place;
    const struct term *offset, *value;
    bool is_pointer;
};

struct origin *origin_new(struct origins *origins, uint64_t label)
{
    return pool_copy(origins->terms->pool, &(struct origin){.label = label}, sizeof(struct origin));
}

struct origins origins_new(struct terms *terms, struct memory_settings settings)
{
    struct origins origins = {terms,
                              settings,
                              NULL,
                              g_array_new(FALSE, FALSE, sizeof(struct input_part)),
                              g_ptr_array_new(),
                              terms->yes,
                              false,
                              0};
    origins.initial = origin_new(&origins, 0);
    for (uint32_t i = 0; i < settings.places->program->object_count; i++) {
        if (places_find(settings.places, i)) {
            g_ptr_array_add(origins.pointees, (void *)places_find(settings.places, i));
        }
    }
    return origins;
}

void origins_clear(struct origins *origins)
{
    g_array_unref(origins->inputs);
    g_ptr_array_unref(origins->pointees);
}

/* Chooses by the bits of the offset from `bit` down, among the entries from `start` on. */
static const struct term *look_up(struct terms *terms, const struct object *table,
                                  const struct term *offset, unsigned size, size_t start, int bit)
{
    if (start + size > table->size) {
        return NULL;
    }
    if (bit < 0) {
        uint64_t value = 0;
        memcpy(&value, table->bytes + start, size);
        return term_constant(terms, value, size * 8);
    }
    const struct term *is_set = term_extract(terms, offset, (unsigned)bit, 1);
    const struct term *low =
        is_set == terms->yes ? NULL : look_up(terms, table, offset, size, start, bit - 1);
    const struct term *high = is_set == terms->no ? NULL
                                                  : look_up(terms, table, offset, size,
                                                            start + ((size_t)1 << bit), bit - 1);
    return low && high ? term_select(terms, is_set, high, low) : low ? low : high;
}

/* A byte equals any earlier one at the same address. Leaving such a link out only allows more. */
static const struct term *linked_byte(struct terms *terms, const struct origin *origin,
                                      size_t count, struct location at, const struct term *fresh)
{
    const struct term *value = fresh;
    for (size_t i = count; i-- > 0;) {
        const struct seen_byte *seen = &origin->bytes[i];
        if (term_is_constant(at.offset) && term_is_constant(seen->at.offset) && at.object) {
            continue;
        }
        if (seen->at.root == at.root) {
            value = term_select(terms, term_binary(terms, OP_EQ, at.offset, seen->at.offset),
                                seen->value, value);
        } else if (!at.object && !seen->at.object && count <= MOST_UNRELATED_BYTES) {
            const struct term *is_same =
                term_binary(terms, OP_EQ, term_binary(terms, OP_ADD, at.root, at.offset),
                            term_binary(terms, OP_ADD, seen->at.root, seen->at.offset));
            value = term_select(terms, is_same, seen->value, value);
        }
    }
    return value;
}

static const struct term *seen_at(const struct origin *origin, struct location at)
{
    EACH_ITEM (seen, origin->bytes, origin->byte_count) {
        if (seen->at.root == at.root && seen->at.offset == at.offset) {
            return seen->value;
        }
    }
    return NULL;
}

static uint64_t guiding_value(struct origins *origins, const struct place *place, uint64_t offset,
                              unsigned size)
{
    uint64_t value = 0;
    if (place && origins->settings.guide && offset < place_limit(place) &&
        offset + size <= place_limit(place)) {
        memcpy(&value,
               input_bytes(origins->settings.guide, origins->settings.places, place, offset + size)
                       ->data +
                   offset,
               size);
    }
    return value;
}

static const struct term *read_unknown(struct origins *origins, struct origin *origin,
                                       struct location at, unsigned size, const struct place *place)
{
    struct terms *terms = origins->terms;
    size_t count = origin->byte_count;
    struct term *fresh = term_variable(terms, size * 8, origin->label);
    fresh->sample = guiding_value(origins, place, at.offset->sample, size);
    origins->work += count * size;
    const struct term *value = NULL;
    for (unsigned i = 0; i < size; i++) {
        struct location here = {at.object, at.root, term_with(terms, OP_ADD, at.offset, i)};
        const struct term *byte = seen_at(origin, here);
        if (!byte) {
            byte = linked_byte(terms, origin, count, here, term_extract(terms, fresh, i * 8, 8));
            *POOL_APPEND(terms->pool, origin->bytes, origin->byte_count) =
                (struct seen_byte){here, byte};
            struct input_part part = {place, here.offset, byte, false};
            g_array_append_vals(origins->inputs, &part, place != NULL);
        }
        value = value ? term_concat(terms, byte, value) : byte;
    }
    return value;
}

static const struct term *choose_pointer(struct origins *origins, const struct place *place,
                                         const struct leaf *leaf)
{
    struct terms *terms = origins->terms;
    const struct term *offset = term_constant(terms, leaf->bit_offset / 8, 64);
    EACH_IN (struct input_part, part, origins->inputs) {
        if (part->place == place && part->offset == offset && part->is_pointer) {
            return part->value;
        }
    }
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    places_choices(origins->settings.places, place, leaf, choices);
    const struct term *value = term_constant(terms, g_array_index(choices, uint64_t, 0), 64);
    unsigned aliases = origins->settings.has_aliases ? MOST_ALIASES : 0;
    for (guint i = 0; i < origins->pointees->len && aliases > 0; i++) {
        const struct place *other = origins->pointees->pdata[i];
        if (place_suits(other, leaf->type)) {
            const struct term *inside = other->type->size == 1
                                            ? term_resize(terms, term_variable(terms, 4, 0), 64)
                                            : term_constant(terms, 0, 64);
            value = term_select(terms, term_variable(terms, 1, 0),
                                term_binary(terms, OP_OFFSET,
                                            term_constant(terms, address_of(other->number), 64),
                                            inside),
                                value);
            aliases--;
        }
    }
    for (guint i = 0; i < choices->len; i++) {
        uint64_t address = g_array_index(choices, uint64_t, i);
        value = i == 0 ? value
                       : term_select(terms, term_variable(terms, 1, 0),
                                     term_constant(terms, address, 64), value);
        if (places_find(origins->settings.places, address_object(address))) {
            g_ptr_array_add(origins->pointees,
                            (void *)places_find(origins->settings.places, address_object(address)));
        }
    }
    struct input_part part = {place, offset, value, true};
    g_array_append_val(origins->inputs, part);
    return value;
}

static const struct term *read_pointer(struct origins *origins, const struct place *place,
                                       const struct term *offset)
{
    struct terms *terms = origins->terms;
    const struct term *value = term_constant(terms, 0, 64);
    uint64_t first = offset->range.low - offset->range.low % sizeof(void *);
    origins->is_narrowed = true;
    for (uint64_t i = 0; i < POINTER_SLOTS && first < place_limit(place);
         i++, first += sizeof(void *)) {
        struct leaf leaf;
        if (range_holds(&offset->range, first) &&
            type_leaf_at(place->type, first, true, 0, &leaf)) {
            value = term_select(terms, term_with(terms, OP_EQ, offset, first),
                                choose_pointer(origins, place, &leaf), value);
        }
    }
    return value;
}

const struct term *origin_read(struct origins *origins, struct origin *origin, struct location at,
                               unsigned size, bool is_pointer)
{
    struct terms *terms = origins->terms;
    const struct program *program = origins->settings.places->program;
    bool is_shaped = origins->settings.is_shaped;
    bool is_initial = origin == origins->initial;
    const struct place *place =
        is_initial ? places_find(origins->settings.places, at.object) : NULL;
    const struct object *global =
        at.object && at.object < program->object_count ? &program->objects[at.object] : NULL;
    if (is_initial && is_shaped && at.object >= FIRST_LOCAL_OBJECT) {
        origins->is_narrowed = true;
        return term_constant(terms, 0, size * 8);
    }
    if (place && is_shaped && is_pointer) {
        return origins->settings.guide
                   ? term_constant(terms, guiding_value(origins, place, at.offset->sample, size),
                                   64)
                   : read_pointer(origins, place, at.offset);
    }
    if (global && !global->variable && (object_is_fixed(global) || (is_initial && is_shaped)) &&
        (term_is_constant(at.offset) || global->size <= LARGEST_TABLE)) {
        origins->is_narrowed |= !object_is_fixed(global);
        const struct term *entry =
            look_up(terms, global, at.offset, size, 0, (int)g_bit_storage(global->size) - 1);
        return entry ? entry : term_constant(terms, 0, size * 8);
    }
    const struct term *value = read_unknown(origins, origin, at, size, place);
    const struct range *cell = global && origins->settings.analysis
                                   ? analysis_cell(origins->settings.analysis, at.object, size * 8)
                                   : NULL;
    if (cell) {
        origins->facts =
            term_binary(terms, OP_AND, origins->facts, term_within(terms, value, cell));
    }
    if (is_initial && is_pointer && !term_is_constant(value)) {
        ((struct term *)value)->is_outside = true;
    }
    return value;
}

void origins_add_probes(const struct origins *origins, GPtrArray *probes)
{
    EACH_IN (struct input_part, part, origins->inputs) {
        g_ptr_array_add(probes, (void *)part->offset);
        g_ptr_array_add(probes, (void *)part->value);
    }
}

void origins_decode(const struct origins *origins, const uint64_t *values, struct input *input)
{
    EACH_IN (struct input_part, part, origins->inputs) {
        uint64_t offset = *values++;
        uint64_t value = *values++;
        size_t size = term_width(part->value) / 8;
        struct leaf leaf;
        if (offset <= place_limit(part->place) - size &&
            (part->is_pointer || !type_leaf_at(part->place->type, offset, true, 0, &leaf) ||
             leaf.is_in_union)) {
            memcpy(input_bytes(input, origins->settings.places, part->place, offset + size)->data +
                       offset,
                   &value, size);
        }
    }
}
