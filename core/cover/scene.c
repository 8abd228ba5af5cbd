#include "core/cover/scene.h"

#include "core/cover/harness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_CHECKS = 48, LINE_WIDTH = 96 };

/* A place as the test has it. */
struct prop {
    const struct place *place;
    const char *name;
    uint8_t *bytes; /* initial; what the run does not read is zero */
    size_t count;   /* of elements */
    struct remains remains;
    bool is_array;
};

struct scene {
    struct suite *suite;
    struct pool *pool;
    struct input *input;
    const struct run *run;
    GPtrArray *props;
    GHashTable *names;
    GString *out;
    unsigned needs, check_count;
    bool has_checks;
    /* Of the walk in progress: */
    struct prop *prop;
    const uint8_t *bytes, *undefined;
    size_t size; /* of those, where they are checked */
    GPtrArray *entries;
};

static const char *unique_name(struct scene *scene, const char *wish)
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

static struct prop *find_prop(const struct scene *scene, uint32_t number)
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

static bool is_address(const struct scene *scene, uint64_t bits)
{
    uint32_t object = address_object(bits);
    return object > 0 &&
           (object < scene->suite->places.by_number->len || object >= FIRST_LOCAL_OBJECT) &&
           (uint64_t)address_offset(bits) <= LARGEST_POINTEE;
}

static bool is_pointer_set(struct leaf_walk *walk, const struct leaf *leaf)
{
    const struct scene *scene = walk->context;
    return is_address(scene, leaf_read(leaf, scene->bytes));
}

static void walk_value(struct scene *scene, const struct type *type, size_t offset,
                       const char *path,
                       void (*visit)(struct leaf_walk *, const struct leaf *, const char *))
{
    type_walk(type, offset, path, &(struct leaf_walk){visit, is_pointer_set, scene});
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

static void walk_prop(struct scene *scene, struct prop *prop, const uint8_t *bytes,
                      bool as_designators,
                      void (*visit)(struct leaf_walk *, const struct leaf *, const char *))
{
    scene->prop = prop;
    scene->bytes = bytes;
    size_t size = prop->place->type->size;
    for (size_t i = 0; i < (bytes == prop->bytes ? prop->count : prop->remains.size / size); i++) {
        walk_value(scene, prop->place->type, i * size, element_path(scene, prop, i, as_designators),
                   visit);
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
    if (!place || find_prop(scene, place->number)) {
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
             place->kind == PLACE_GLOBAL ? global_name(scene, place) : unique_name(scene, word));
}

static void find_props(struct scene *scene)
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
            walk_prop(scene, prop, prop->bytes, false, discover);
        }
    }
}

static const char *pointer_text(const struct scene *scene, const struct type *type,
                                uint64_t address)
{
    const struct function *function = program_function_at(scene->suite->program, address);
    const struct prop *prop = find_prop(scene, address_object(address));
    if (function) {
        return function->stub ? function->stub->signature.name
                              : function->name + (g_str_has_prefix(function->name, "foliot_model_")
                                                      ? strlen("foliot_model_")
                                                      : 0);
    }
    if (!prop || prop->place->kind == PLACE_ARGUMENTS) {
        return address ? NULL : "NULL";
    }
    const struct type *element = prop->place->type;
    bool is_exact = !type->needs_cast && element->identity == type->target->identity &&
                    !strstr(element->spelling ? element->spelling : "", "volatile");
    int64_t offset = address_offset(address);
    if (offset < 0 || (size_t)offset > prop->count * element->size) {
        /* The code has stepped out of the object, which the test itself must not. */
        return NULL;
    }
    const char *start = pool_printf(scene->pool, "%s%s", prop->is_array ? "" : "&", prop->name);
    if (offset % (int64_t)element->size != 0 || (offset && element->with_room)) {
        return pool_printf(scene->pool, "(void *)((char *)%s + %" PRId64 ")", start, offset);
    }
    start = offset ? pool_printf(scene->pool, "(%s + %" PRId64 ")", start,
                                 offset / (int64_t)element->size)
                   : start;
    return is_exact ? start : pool_printf(scene->pool, "(void *)%s", start);
}

static const char *real_text(const struct scene *scene, uint64_t bits, unsigned width)
{
    double real = bits_to_real(bits, width);
    const char *suffix = width == 32 ? "f" : "";
    const char *sign = signbit(real) ? "-" : "";
    if (isnan(real)) {
        unsigned quiet = width == 32 ? 22 : 51;
        uint64_t payload = bits & bits_mask(quiet);
        return pool_printf(scene->pool, "%s__builtin_nan%s%s(\"%#.0" PRIx64 "\")", sign,
                           bits >> quiet & 1 ? "" : "s", suffix, payload);
    }
    if (isinf(real)) {
        return pool_printf(scene->pool, "%s__builtin_inf%s()", sign, suffix);
    }
    return fabs(real) < 1e6 && real == round(real)
               ? pool_printf(scene->pool, "%.1f%s", real, suffix)
               : pool_printf(scene->pool, "%a%s /* %g */", real, suffix, real);
}

static const char *integer_text(const struct scene *scene, const struct leaf *leaf, uint64_t bits)
{
    const struct type *type = leaf->type;
    int64_t whole = type->is_signed ? bits_signed(bits, (unsigned)leaf->width) : (int64_t)bits;
    EACH_ITEM (constant, type->members, type->member_count) {
        if ((int64_t)constant->bit_offset == whole &&
            g_hash_table_contains(scene->suite->unit->names, constant->name)) {
            return constant->name;
        }
    }
    if (type->is_character && g_ascii_isprint(bits) && bits != '\'' && bits != '\\') {
        return pool_printf(scene->pool, "'%c'", (char)bits);
    }
    if (!type->is_signed && bits > UINT16_MAX) {
        return pool_printf(scene->pool, "0x%" PRIX64 "u", bits);
    }
    return whole == INT64_MIN ? "(-9223372036854775807 - 1)"
                              : pool_printf(scene->pool, "%" PRId64, whole);
}

/* NULL for a pointer to something that the test cannot name. */
static const char *leaf_text(const struct scene *scene, const struct leaf *leaf)
{
    uint64_t bits = leaf_read(leaf, scene->bytes);
    if (leaf->type->kind == TYPE_POINTER) {
        return pointer_text(scene, leaf->type, bits);
    }
    return leaf->type->kind == TYPE_FLOAT ? real_text(scene, bits, (unsigned)leaf->width)
                                          : integer_text(scene, leaf, bits);
}

static void add_entry(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    bool is_later = leaf->type->kind == TYPE_POINTER && scene->prop->place->kind != PLACE_ARGUMENTS;
    if (leaf_read(leaf, scene->bytes) != 0 && !is_later && leaf_text(scene, leaf)) {
        g_ptr_array_add(scene->entries,
                        pool_printf(scene->pool, "%s = %s", path, leaf_text(scene, leaf)));
    }
}

static const char *braces(struct scene *scene)
{
    g_autoptr(GString) text = g_string_new("{");
    size_t line_start = 0;
    for (guint i = 0; i < scene->entries->len; i++) {
        const char *entry = scene->entries->pdata[i];
        bool wraps =
            text->len - line_start + strlen(entry) > LINE_WIDTH - (line_start ? 0 : LINE_WIDTH / 3);
        line_start = wraps ? text->len : line_start;
        g_string_append_printf(text, "%s%s%s", i ? "," : "",
                               wraps ? "\n        "
                               : i   ? " "
                                     : "",
                               entry);
    }
    g_string_append(text, scene->entries->len ? "}" : "0}");
    g_ptr_array_set_size(scene->entries, 0);
    return pool_strndup(scene->pool, text->str, text->len);
}

static const char *initialiser(struct scene *scene, struct prop *prop)
{
    const struct type *type = prop->place->type;
    size_t length = prop->count * type->size;
    while (length > 0 && !prop->bytes[length - 1]) {
        length--;
    }
    if (type->is_character) {
        g_autoptr(GString) text = g_string_new(NULL);
        write_quoted(text, (const char *)prop->bytes, length);
        return pool_printf(scene->pool, prop->remains.is_freed ? "{%s}" : "%s", text->str);
    }
    scene->bytes = prop->bytes;
    if (type->kind < TYPE_POINTER && length <= LINE_WIDTH * type->size) {
        for (size_t offset = 0; offset < MAX(length, 1); offset += type->size) {
            struct leaf leaf = {type, offset * 8, .width = type->size * 8};
            g_ptr_array_add(scene->entries, (char *)leaf_text(scene, &leaf));
        }
        return prop->is_array ? braces(scene) : g_ptr_array_steal_index(scene->entries, 0);
    }
    walk_prop(scene, prop, prop->bytes, true, add_entry);
    return braces(scene);
}

static void declare(struct scene *scene, struct prop *prop)
{
    const struct type *type = prop->place->type;
    if (type->with_room) {
        const char *pointer =
            type_declare(scene->pool, type->spelling, pool_printf(scene->pool, "*%s", prop->name));
        g_string_append_printf(
            scene->out, "    %s = __builtin_memset(__builtin_%s(%zu), 0, %zu);\n", pointer,
            prop->remains.is_freed ? "malloc" : "alloca", type->size, type->size);
        return;
    }
    const char *value = initialiser(scene, prop);
    const char *alignment = type == &type_byte ? "_Alignas(16) " : "";
    if (prop->remains.is_freed) {
        scene->needs |= NEEDS_HEAP;
        g_string_append_printf(
            scene->out, "    %s = FOLIOT_ON_HEAP((%s)%s);\n",
            type_declare(scene->pool, type->spelling, pool_printf(scene->pool, "*%s", prop->name)),
            type_declare(scene->pool, type->spelling,
                         pool_printf(scene->pool, "[%zu]", prop->count)),
            value);
        return;
    }
    const char *name =
        prop->is_array ? pool_printf(scene->pool, "%s[%zu]", prop->name, prop->count) : prop->name;
    g_string_append_printf(scene->out, "    %s%s = %s;\n", alignment,
                           type_declare(scene->pool, type->spelling, name), value);
}

static void assign(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    bool is_whole =
        leaf->type == scene->prop->place->type && scene->prop->place->kind == PLACE_GLOBAL;
    bool is_declared = scene->prop->place->parent && !scene->prop->place->type->with_room &&
                       leaf->type->kind != TYPE_POINTER;
    const char *text = is_declared || (!is_whole && leaf_read(leaf, scene->bytes) == 0)
                           ? NULL
                           : leaf_text(scene, leaf);
    if (text && leaf->is_constant && leaf->type->spelling && leaf->width == leaf->type->size * 8) {
        g_string_append_printf(scene->out, "    *(%s)&%s = %s;\n",
                               type_declare(scene->pool, leaf->type->spelling, "*"), path, text);
    } else if (text && !leaf->is_constant) {
        g_string_append_printf(scene->out, "    %s = %s;\n", path, text);
    }
}

static void write_set_up(struct scene *scene)
{
    for (guint i = scene->props->len; i-- > 1;) {
        struct prop *prop = scene->props->pdata[i];
        if (prop->place->parent) {
            declare(scene, prop);
        }
    }
    for (guint i = 1; i < scene->props->len; i++) {
        struct prop *prop = scene->props->pdata[i];
        if (prop->place->kind == PLACE_REGISTERS) {
            scene->needs |= NEEDS_REGISTERS;
            g_string_append_printf(scene->out, "    foliot_map_registers(0x%" PRIX64 ");\n",
                                   prop->place->offset);
        } else if (prop->place->kind == PLACE_GLOBAL && prop->place->type->kind > TYPE_POINTER) {
            g_string_append_printf(scene->out, "    __builtin_memset((void *)&%s, 0, sizeof %s);\n",
                                   prop->name, prop->name);
        }
        walk_prop(scene, prop, prop->bytes, false, assign);
    }
}

static void write_check(struct scene *scene, const struct leaf *leaf, const char *actual)
{
    const char *expected = leaf_text(scene, leaf);
    if (leaf->type->kind == TYPE_FLOAT) {
        scene->needs |= NEEDS_REAL_CHECK;
        g_string_append_printf(scene->out, "    assert_same_real(%s, %s);\n", actual, expected);
    } else if (leaf->type->kind != TYPE_POINTER) {
        g_string_append_printf(scene->out, "    assert_int_equal(%s, %s);\n", actual, expected);
    } else if (expected && strcmp(expected, "NULL") != 0) {
        g_string_append_printf(scene->out, "    assert_ptr_equal(%s, %s);\n", actual, expected);
    } else {
        g_string_append_printf(scene->out, "    assert_%snull(%s);\n", expected ? "" : "non_",
                               actual);
    }
}

/* What looks like an address of the machine would be another number in a native run. */
static bool is_checkable(const struct scene *scene, const struct leaf *leaf)
{
    struct leaf word = {.bit_offset = leaf->bit_offset / 64 * 64, .width = 64};
    bool may_be_address = leaf->type->kind != TYPE_POINTER &&
                          word.bit_offset / 8 + sizeof(uint64_t) <= scene->size &&
                          is_address(scene, leaf_read(&word, scene->bytes));
    return leaf_read(leaf, scene->undefined) == 0 && !may_be_address;
}

static void check_result(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    if (is_checkable(scene, leaf) && scene->check_count++ < MOST_CHECKS) {
        write_check(scene, leaf, path);
    }
}

static void check_written(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    if (scene->prop->remains.uses[leaf->bit_offset / 8] &
        scene->prop->remains.uses[(leaf->bit_offset + leaf->width - 1) / 8] & BYTE_WRITTEN) {
        check_result(walk, leaf, path);
    }
}

static const char *call_text(struct scene *scene, size_t call)
{
    struct prop *arguments = scene->props->pdata[0];
    const struct signature *entry = &scene->suite->unit->entry;
    const char *list = "";
    scene->prop = arguments;
    scene->bytes = arguments->bytes;
    for (size_t i = 0; i < entry->parameter_count; i++) {
        const struct member *member = &arguments->place->type->members[i];
        size_t offset = call * arguments->place->type->size + member->bit_offset / 8;
        const char *value = NULL;
        if (member->type->kind > TYPE_POINTER || member->type->kind == TYPE_OPAQUE) {
            walk_value(scene, member->type, offset, "", add_entry);
            value =
                pool_printf(scene->pool, "(%s)%s", entry->parameters[i].spelling, braces(scene));
        } else {
            value = leaf_text(
                scene, &(struct leaf){member->type, offset * 8, .width = member->type->size * 8});
        }
        value = value ? value : "NULL";
        bool says_name = g_str_has_prefix(value + (*value == '&'), member->name);
        list = pool_printf(scene->pool, "%s%s%s%s", list, i ? ", " : "",
                           says_name ? "" : pool_printf(scene->pool, "/* %s */ ", member->name),
                           value);
    }
    return pool_printf(scene->pool, "%s(%s)", entry->name, list);
}

static void write_call(struct scene *scene, size_t call)
{
    const struct signature *entry = &scene->suite->unit->entry;
    const struct type *type = entry->result;
    const char *text = call_text(scene, call);
    scene->bytes = scene->run->results->data;
    scene->undefined = scene->run->undefined_results->data;
    scene->size = scene->run->results->len;
    struct leaf whole = {type, call * type->size * 8, .width = type->size * 8};
    if (!scene->has_checks || type->kind == TYPE_OPAQUE ||
        (type->kind <= TYPE_POINTER && !is_checkable(scene, &whole))) {
        g_string_append_printf(scene->out, "    %s;\n", text);
    } else if (type->kind <= TYPE_POINTER) {
        write_check(scene, &whole, text);
    } else {
        const char *name = unique_name(scene, "result");
        g_string_append_printf(scene->out, "    %s = %s;\n",
                               type_declare(scene->pool,
                                            type->spelling ? entry->result_spelling : "__auto_type",
                                            name),
                               text);
        walk_value(scene, type, call * type->size, name, check_result);
    }
}

/* Calls in a row that read the same become a loop. */
static void write_calls(struct scene *scene)
{
    g_autoptr(GString) last = g_string_new(NULL);
    g_autoptr(GString) next = g_string_new(NULL);
    GString *out = scene->out;
    scene->out = next;
    for (size_t call = 0, repeats = 0; call <= scene->run->calls_made; call++, repeats++) {
        g_string_truncate(next, 0);
        if (call < scene->run->calls_made) {
            write_call(scene, call);
        }
        if (!g_string_equal(last, next)) {
            if (repeats > 1) {
                g_string_append_printf(
                    out, "    for (int foliot_turn = 0; foliot_turn < %zu; foliot_turn++)\n    ",
                    repeats);
            }
            g_string_append(out, last->str);
            g_string_assign(last, next->str);
            repeats = 0;
        }
    }
    scene->out = out;
}

static void write_effects(struct scene *scene)
{
    for (guint i = 1; i < scene->props->len && scene->has_checks; i++) {
        struct prop *prop = scene->props->pdata[i];
        bool is_script = prop->place->kind == PLACE_GLOBAL &&
                         scene->suite->program->objects[prop->place->number].is_internal;
        scene->undefined = prop->remains.undefined;
        scene->size = prop->remains.size;
        if (!prop->remains.is_freed && !is_script) {
            walk_prop(scene, prop, prop->remains.bytes, false, check_written);
        }
    }
}

const char *scene_text(struct suite *suite, struct input *input, bool has_checks, unsigned *needs)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) props = g_ptr_array_new();
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct scene scene = {suite,
                          pool_new(),
                          input,
                          machine_run(suite->machine, input, LONGEST_RUN),
                          props,
                          names,
                          out,
                          .has_checks = has_checks,
                          .entries = entries};
    find_props(&scene);
    write_set_up(&scene);
    write_calls(&scene);
    write_effects(&scene);
    pool_free(scene.pool);
    *needs = scene.needs;
    return pool_strndup(suite->program->pool, out->str, out->len);
}
