#include "core/cover/scene.h"

#include "core/cover/harness.h"
#include "core/cover/literal.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_CHECKS = 48, LINE_WIDTH = 96 };

static void add_entry(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    struct scene *scene = walk->context;
    bool is_later = leaf->type->kind == TYPE_POINTER && scene->prop->place->kind != PLACE_ARGUMENTS;
    if (leaf_read(leaf, scene->bytes) != 0 && !is_later && literal_text(scene, leaf)) {
        g_ptr_array_add(scene->entries,
                        pool_printf(scene->pool, "%s = %s", path, literal_text(scene, leaf)));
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
            g_ptr_array_add(scene->entries, (char *)literal_text(scene, &leaf));
        }
        return prop->is_array ? braces(scene) : g_ptr_array_steal_index(scene->entries, 0);
    }
    prop_walk(scene, prop, prop->bytes, true, add_entry);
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
                           : literal_text(scene, leaf);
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
        prop_walk(scene, prop, prop->bytes, false, assign);
    }
}

static void write_check(struct scene *scene, const struct leaf *leaf, const char *actual)
{
    const char *expected = literal_text(scene, leaf);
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
                          prop_is_address(scene, leaf_read(&word, scene->bytes));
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
            prop_walk_value(scene, member->type, offset, "", add_entry);
            value =
                pool_printf(scene->pool, "(%s)%s", entry->parameters[i].spelling, braces(scene));
        } else {
            value = literal_text(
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
        const char *name = prop_unique_name(scene, "result");
        g_string_append_printf(scene->out, "    %s = %s;\n",
                               type_declare(scene->pool,
                                            type->spelling ? entry->result_spelling : "__auto_type",
                                            name),
                               text);
        prop_walk_value(scene, type, call * type->size, name, check_result);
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
            prop_walk(scene, prop, prop->remains.bytes, false, check_written);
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
    prop_find_all(&scene);
    write_set_up(&scene);
    write_calls(&scene);
    write_effects(&scene);
    pool_free(scene.pool);
    *needs = scene.needs;
    return pool_strndup(suite->program->pool, out->str, out->len);
}
