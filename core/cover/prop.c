#include "core/cover/prop.h"

#include <inttypes.h>
#include <string.h>

const char *prop_unique_name(struct scene *scene, const char *wish)
{
    const struct unit *unit = scene->suite->unit;
    const char *name = wish;
    for (unsigned i = 2; g_hash_table_contains(unit->names, name) || unit_stub(unit, name) ||
                         !g_hash_table_add(scene->names, (char *)name);
         i++) {
        name = pool_printf(scene->pool, "%s_%u", wish, i);
    }
    return name;
}

struct prop *prop_find(const struct scene *scene, uint32_t number)
{
    for (guint i = 0; i < scene->props->len; i++) {
        struct prop *prop = scene->props->pdata[i];
        if (prop->place->number == number) {
            return prop;
        }
    }
    return NULL;
}

static struct prop *add_prop(struct scene *scene, const struct place *place, const char *name)
{
    struct remains remains = machine_remains(scene->suite->machine, place);
    size_t size = MAX(remains.size, place->type->size);
    size = place->kind == PLACE_ARGUMENTS ? scene->run->calls_made * place->type->size : size;
    struct prop prop = {
        place,   name, pool_alloc(scene->pool, 2 * size + 1), size / place->type->size,
        remains, false};
    const uint8_t *given = input_bytes(scene->input, &scene->suite->places, place, size)->data;
    for (size_t i = 0; i < MIN(remains.size, size); i++) {
        prop.bytes[i] = remains.uses[i] & BYTE_READ ? given[i] : 0;
    }
    /* A string ends with NUL even if this run stops short of it. */
    prop.count += place->kind == PLACE_POINTEE && place->type->is_character && prop.bytes[size - 1];
    prop.is_array = place->kind != PLACE_GLOBAL &&
                    (prop.count > 1 || place->type->size == 1 || place->kind != PLACE_POINTEE ||
                     remains.is_freed || place->type->with_room);
    struct prop *kept = pool_copy(scene->pool, &prop, sizeof prop);
    g_ptr_array_add(scene->props, kept);
    return kept;
}

bool prop_is_address(const struct scene *scene, uint64_t bits)
{
    uint32_t object = address_object(bits);
    return object > 0 &&
           (object < scene->suite->places.by_number->len || object >= FIRST_LOCAL_OBJECT) &&
           (uint64_t)address_offset(bits) <= LARGEST_POINTEE;
}

static bool is_pointer_set(struct leaf_walk *walk, const struct leaf *leaf)
{
    const struct scene *scene = walk->context;
    return prop_is_address(scene, leaf_read(leaf, scene->bytes));
}

void prop_walk_value(struct scene *scene, const struct type *type, size_t offset, const char *path,
                     leaf_visitor *visit)
{
    type_walk(type, offset, path, &(struct leaf_walk){visit, is_pointer_set, .context = scene});
}

/* Such as "timer[2]" or "(*reg)". With `is_designator`, without the name. */
static const char *element_path(const struct scene *scene, const struct prop *prop, size_t index,
                                bool is_designator)
{
    if (prop->place->kind == PLACE_REGISTERS) {
        return pool_printf(scene->pool, "*(volatile unsigned *)0x%" PRIX64,
                           prop->place->offset + index * prop->place->type->size);
    }
    const char *name = is_designator ? "" : prop->name;
    return prop->is_array ? pool_printf(scene->pool, "%s[%zu]", name, index) : name;
}

void prop_walk(struct scene *scene, struct prop *prop, const uint8_t *bytes, bool as_designators,
               leaf_visitor *visit)
{
    scene->prop = prop;
    scene->bytes = bytes;
    size_t size = prop->place->type->size;
    bool is_initial = bytes == prop->bytes;
    struct leaf_walk walk = {visit, is_pointer_set, scene,
                             .mask = is_initial ? bytes : prop->remains.uses};
    for (size_t i = 0; i < (is_initial ? prop->count : prop->remains.size / size); i++) {
        type_walk(prop->place->type, i * size, element_path(scene, prop, i, as_designators), &walk);
    }
}

static const char *global_name(const struct scene *scene, const struct place *place)
{
    const struct variable *variable = scene->suite->program->objects[place->number].variable;
    return variable->twin ? variable->twin : variable->name;
}

/* Names what a pointer leads to after the last word of the path to it. */
static void discover(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    const struct place *place =
        leaf->type->kind == TYPE_POINTER
            ? places_find(&scene->suite->places, address_object(leaf_read(leaf, scene->bytes)))
            : NULL;
    if (!place || prop_find(scene, place->number)) {
        return;
    }
    const struct object *objects = scene->suite->program->objects;
    const char *word = strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
    word += g_str_has_prefix(word, TWIN_PREFIX) ? strlen(TWIN_PREFIX) : 0;
    word = pool_strndup(scene->pool, word, strcspn(word, "["));
    if (place->kind == PLACE_SCRIPT) {
        word = pool_printf(scene->pool, "%s_steps",
                           objects[place->parent->number].variable->script_of->name);
    }
    add_prop(scene, place,
             place->kind == PLACE_GLOBAL ? global_name(scene, place)
                                         : prop_unique_name(scene, word));
}

void prop_find_all(struct scene *scene)
{
    const struct places *places = &scene->suite->places;
    add_prop(scene, places->arguments, "");
    for (uint32_t i = 0; i < places->by_number->len; i++) {
        const struct place *place = places_find(places, i);
        if (place && !place->parent && place != places->arguments &&
            machine_remains(scene->suite->machine, place).size > 0) {
            add_prop(scene, place, place->kind == PLACE_GLOBAL ? global_name(scene, place) : "");
        }
    }
    for (guint i = 0; i < scene->props->len; i++) {
        struct prop *prop = scene->props->pdata[i];
        if (prop->place->type->has_pointers) {
            prop_walk(scene, prop, prop->bytes, false, discover);
        }
    }
}
