#include "core/cover/input.h"

#include <string.h>

static guint hash_place(const void *key)
{
    const struct place *place = key;
    return (place->parent ? place->parent->number : 0) * 65599U + (guint)place->offset;
}

static gboolean is_same_place(const void *a, const void *b)
{
    const struct place *first = a;
    const struct place *second = b;
    return first->parent == second->parent && first->offset == second->offset &&
           first->type == second->type;
}

static const struct place *intern_place(struct places *places, struct place wanted)
{
    struct place *place = g_hash_table_lookup(places->made, &wanted);
    if (!place) {
        wanted.number = places->by_number->len;
        place = pool_copy(places->program->pool, &wanted, sizeof wanted);
        g_hash_table_add(places->made, place);
        g_ptr_array_add(places->by_number, place);
    }
    return place;
}

struct places places_new(const struct program *program, const struct unit *unit)
{
    struct places places = {program, g_ptr_array_new(), g_hash_table_new(hash_place, is_same_place),
                            NULL};
    for (uint32_t i = 0; i < program->object_count; i++) {
        const struct variable *variable = program->objects[i].variable;
        struct place global = {PLACE_GLOBAL, i, .type = variable ? variable->type : NULL};
        g_ptr_array_add(places.by_number,
                        variable ? pool_copy(program->pool, &global, sizeof global) : NULL);
    }
    places.arguments =
        intern_place(&places, (struct place){PLACE_ARGUMENTS, .type = &unit->arguments});
    return places;
}

void places_clear(struct places *places)
{
    g_ptr_array_unref(places->by_number);
    g_hash_table_unref(places->made);
}

const struct place *places_find(const struct places *places, uint32_t number)
{
    return number < places->by_number->len ? places->by_number->pdata[number] : NULL;
}

const struct place *places_registers(struct places *places, uint64_t address)
{
    return intern_place(places, (struct place){PLACE_REGISTERS, .type = &type_word,
                                               .offset = address - address % REGISTER_PAGE});
}

static void add_choice(GArray *choices, uint64_t address)
{
    g_array_append_val(choices, address);
}

static void add_functions(const struct program *program, const struct type *type, GArray *choices)
{
    for (int wants_stub = 1; wants_stub >= 0; wants_stub--) {
        EACH_ITEM (each, program->functions, program->function_count) {
            const struct function *function = *each;
            bool is_stub = function->stub && function->stub->kind == STUB_CALLBACK;
            if (function->is_address_taken && function->identity == type->identity &&
                is_stub == wants_stub) {
                add_choice(choices, address_of(function->object));
            }
        }
    }
    add_choice(choices, 0);
}

static const struct type *element_for(const struct type *pointer)
{
    const struct type *target = pointer->target;
    target = target->with_room ? target->with_room : target;
    return target->kind == TYPE_OPAQUE || !target->spelling ? &type_byte : target;
}

void places_choices(struct places *places, const struct place *place, const struct leaf *pointer,
                    GArray *choices)
{
    enum { DEEPEST_DEFAULT = 6 };
    if (pointer->type->target->kind == TYPE_FUNCTION) {
        add_functions(places->program, pointer->type->target, choices);
        return;
    }
    const struct type *element = element_for(pointer->type);
    bool is_script =
        place->kind == PLACE_GLOBAL && places->program->objects[place->number].variable->script_of;
    bool prefers_null = false;
    unsigned depth = 0;
    for (const struct place *above = place; above; above = above->parent) {
        prefers_null |= above->type->identity == element->identity || ++depth > DEEPEST_DEFAULT;
    }
    if (prefers_null || places->by_number->len + 1 >= FIRST_LOCAL_OBJECT) {
        add_choice(choices, 0);
    }
    if (places->by_number->len + 1 < FIRST_LOCAL_OBJECT) {
        struct place fresh = {is_script ? PLACE_SCRIPT : PLACE_POINTEE, 0, element, place,
                              pointer->bit_offset / 8};
        add_choice(choices, address_of(intern_place(places, fresh)->number));
    }
    if (!prefers_null && !is_script) {
        add_choice(choices, 0);
    }
}

bool place_suits(const struct place *place, const struct type *pointer)
{
    const struct type *type = place->type->kind == TYPE_ARRAY && place->kind == PLACE_GLOBAL
                                  ? place->type->target
                                  : place->type;
    return (place->kind == PLACE_POINTEE || place->kind == PLACE_GLOBAL) && type->identity &&
           pointer->target->kind != TYPE_FUNCTION &&
           type->identity == element_for(pointer)->identity;
}

size_t place_limit(const struct place *place)
{
    switch (place->kind) {
    case PLACE_ARGUMENTS:
        return MOST_CALLS * place->type->size;
    case PLACE_GLOBAL:
        return place->type->size;
    case PLACE_REGISTERS:
        return REGISTER_PAGE;
    default:
        return place->type->with_room
                   ? place->type->size
                   : MAX(LARGEST_POINTEE / place->type->size, 1) * place->type->size;
    }
}

static void clear_contents(void *contents)
{
    g_byte_array_unref(((struct contents *)contents)->bytes);
}

struct input *input_new(void)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){g_array_new(FALSE, FALSE, sizeof(struct contents)), 1,
                            .cells = g_array_new(FALSE, FALSE, sizeof(struct cell))};
    g_array_set_clear_func(input->contents, clear_contents);
    return input;
}

struct input *input_copy(const struct input *input)
{
    struct input *copy = input_new();
    copy->call_count = input->call_count;
    copy->comparison_count = input->comparison_count;
    memcpy(copy->compared, input->compared, sizeof copy->compared);
    g_array_append_vals(copy->cells, input->cells->data, input->cells->len);
    EACH_IN (struct contents, contents, input->contents) {
        struct contents twin = {
            contents->place,
            g_byte_array_append(g_byte_array_new(), contents->bytes->data, contents->bytes->len)};
        g_array_append_val(copy->contents, twin);
    }
    return copy;
}

void input_free(struct input *input)
{
    if (input) {
        g_array_unref(input->contents);
        g_array_unref(input->cells);
        g_free(input);
    }
}

struct filling {
    struct places *places;
    const struct contents *contents;
};

/* A global keeps a function from its initialiser; other addresses there have no name. */
static void set_default(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    (void)path;
    const struct filling *filling = walk->context;
    uint8_t *bytes = filling->contents->bytes->data;
    if (leaf->type->kind == TYPE_POINTER &&
        !program_function_at(filling->places->program, leaf_read(leaf, bytes))) {
        g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        places_choices(filling->places, filling->contents->place, leaf, choices);
        leaf_write(leaf, bytes, g_array_index(choices, uint64_t, 0));
    }
}

static struct contents *contents_of(struct input *input, const struct place *place)
{
    EACH_IN (struct contents, contents, input->contents) {
        if (contents->place == place) {
            return contents;
        }
    }
    struct contents fresh = {place, g_byte_array_new()};
    g_array_append_val(input->contents, fresh);
    return &g_array_index(input->contents, struct contents, input->contents->len - 1);
}

GByteArray *input_bytes(struct input *input, struct places *places, const struct place *place,
                        size_t size)
{
    struct contents *contents = contents_of(input, place);
    GByteArray *bytes = contents->bytes;
    const struct type *type = place->type;
    while (bytes->len < MAX(size, 1)) {
        size_t start = bytes->len;
        g_byte_array_set_size(bytes, (guint)(start + type->size));
        memset(bytes->data + start, 0, type->size);
        if (place->kind == PLACE_GLOBAL) {
            const struct object *object = &places->program->objects[place->number];
            memcpy(bytes->data, object->bytes, MIN(object->size, type->size));
        }
        if (type->has_pointers) {
            struct filling filling = {places, contents};
            type_walk(
                type, start, "",
                &(struct leaf_walk){set_default, .context = &filling, .wants_pointers = true});
        }
    }
    return bytes;
}

uint8_t *input_bytes_for(struct input *input, struct places *places, const struct place *place,
                         const struct leaf *leaf)
{
    return input_bytes(input, places, place, (leaf->bit_offset + leaf->width + 7) / 8)->data;
}
