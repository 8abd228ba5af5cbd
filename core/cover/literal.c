#include "core/cover/literal.h"

#include "core/cover/library.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *pointer_text(const struct scene *scene, const struct type *type,
                                uint64_t address)
{
    const struct function *function = program_function_at(scene->suite->program, address);
    const struct prop *prop = prop_find(scene, address_object(address));
    if (function) {
        return function->stub ? function->stub->signature.name
                              : function->name + (g_str_has_prefix(function->name, MODEL_PREFIX)
                                                      ? strlen(MODEL_PREFIX)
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

const char *literal_text(const struct scene *scene, const struct leaf *leaf)
{
    uint64_t bits = leaf_read(leaf, scene->bytes);
    if (leaf->type->kind == TYPE_POINTER) {
        return pointer_text(scene, leaf->type, bits);
    }
    return leaf->type->kind == TYPE_FLOAT ? real_text(scene, bits, (unsigned)leaf->width)
                                          : integer_text(scene, leaf, bits);
}
