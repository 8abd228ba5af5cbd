#include "core/cover/type.h"

#include "core/cover/items.h"
#include "core/cover/operation.h"

#include <string.h>

const struct type type_byte = {TYPE_INTEGER, "unsigned char", "byte", .size = 1, .alignment = 1};
const struct type type_word = {TYPE_INTEGER, "unsigned", "word", .size = 4, .alignment = 4};
const struct type type_long = {TYPE_INTEGER, "long",         "long",
                               .size = 8,    .alignment = 8, .is_signed = true};
const struct type type_flag = {TYPE_BOOL, "_Bool", "flag", .size = 1, .alignment = 1};

static size_t bytes_spanned(const struct leaf *leaf)
{
    return (leaf->bit_offset % 8 + leaf->width + 7) / 8;
}

uint64_t leaf_read(const struct leaf *leaf, const uint8_t *bytes)
{
    unsigned __int128 word = 0;
    memcpy(&word, bytes + leaf->bit_offset / 8, bytes_spanned(leaf));
    return (uint64_t)(word >> leaf->bit_offset % 8) & bits_mask(leaf->width);
}

void leaf_write(const struct leaf *leaf, uint8_t *bytes, uint64_t value)
{
    unsigned __int128 word = 0;
    unsigned __int128 change = (value ^ leaf_read(leaf, bytes)) & bits_mask(leaf->width);
    memcpy(&word, bytes + leaf->bit_offset / 8, bytes_spanned(leaf));
    word ^= change << leaf->bit_offset % 8;
    memcpy(bytes + leaf->bit_offset / 8, &word, bytes_spanned(leaf));
}

static bool is_scalar(const struct type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_POINTER;
}

static struct leaf member_leaf(const struct leaf *whole, const struct member *member)
{
    return (struct leaf){member->type, whole->bit_offset + member->bit_offset,
                         member->bit_width ? member->bit_width : member->type->size * 8,
                         whole->is_constant || member->is_constant,
                         whole->is_in_union || whole->type->kind == TYPE_UNION};
}

static struct leaf element_leaf(const struct leaf *whole, size_t index)
{
    struct leaf element = *whole;
    element.type = whole->type->target;
    element.width = element.type->size * 8;
    element.bit_offset += index * element.width;
    return element;
}

static bool find_leaf(struct leaf whole, size_t bit, bool wants_pointer, uint32_t choice,
                      struct leaf *leaf)
{
    const struct type *type = whole.type;
    if (bit + 8 <= whole.bit_offset || bit >= whole.bit_offset + whole.width) {
        return false;
    }
    if (is_scalar(type)) {
        *leaf = whole;
        return !wants_pointer || type->kind == TYPE_POINTER;
    }
    if (type->kind == TYPE_ARRAY) {
        size_t index = (bit - whole.bit_offset) / 8 / type->target->size;
        return find_leaf(element_leaf(&whole, index), bit, wants_pointer, choice, leaf);
    }
    for (size_t i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[(i + choice) % type->member_count];
        if (find_leaf(member_leaf(&whole, member), bit, wants_pointer, choice / 3, leaf)) {
            return true;
        }
    }
    return false;
}

bool type_leaf_at(const struct type *type, size_t offset, bool wants_pointer, uint32_t choice,
                  struct leaf *leaf)
{
    size_t start = offset - offset % MAX(type->size, 1);
    struct leaf whole = {.type = type, .bit_offset = start * 8, .width = type->size * 8};
    return find_leaf(whole, offset * 8, wants_pointer, choice, leaf);
}

struct union_vote {
    struct leaf_walk *outer;
    size_t score;
};

static void vote(struct leaf_walk *walk, const struct leaf *leaf, const char *path)
{
    (void)path;
    enum { SET_POINTER_SCORE = 1 << 24 };
    struct union_vote *votes = walk->context;
    struct leaf_walk *outer = votes->outer;
    if (leaf->type->kind != TYPE_POINTER) {
        votes->score += leaf->width * 2 - (leaf->type->kind != TYPE_INTEGER);
    } else if (outer->is_pointer_set && outer->is_pointer_set(outer, leaf)) {
        votes->score += SET_POINTER_SCORE;
    }
}

static void walk_leaves(struct leaf whole, GString *path, struct leaf_walk *walk);

/* The member with a pointer in use, or else the one that spells the most bits. */
static const struct member *telling_member(const struct leaf *whole, GString *path,
                                           struct leaf_walk *walk)
{
    const struct member *best = whole->type->members;
    size_t best_score = 0;
    EACH_ITEM (member, whole->type->members, whole->type->member_count) {
        struct union_vote votes = {walk, 0};
        walk_leaves(member_leaf(whole, member), path, &(struct leaf_walk){vote, .context = &votes});
        if (votes.score > best_score) {
            best = member;
            best_score = votes.score;
        }
    }
    return best;
}

static void walk_leaves(struct leaf whole, GString *path, struct leaf_walk *walk)
{
    const struct type *type = whole.type;
    size_t length = path->len;
    if (is_scalar(type)) {
        walk->visit(walk, &whole, path->str);
        return;
    }
    if (type->kind == TYPE_ARRAY && (type->has_pointers || !walk->wants_pointers)) {
        const uint8_t *mask = walk->mask ? walk->mask + whole.bit_offset / 8 : NULL;
        for (size_t offset = 0; offset < type->size; offset++) {
            if (!mask || mask[offset]) {
                size_t index = offset / type->target->size;
                g_string_append_printf(path, "[%zu]", index);
                walk_leaves(element_leaf(&whole, index), path, walk);
                g_string_truncate(path, length);
                offset = (index + 1) * type->target->size - 1;
            }
        }
    }
    const struct member *only =
        type->kind == TYPE_UNION ? telling_member(&whole, path, walk) : NULL;
    EACH_ITEM (member, type->members, type->member_count) {
        if (!only || member == only) {
            g_string_append_printf(path, "%s%s", *member->name ? "." : "", member->name);
            walk_leaves(member_leaf(&whole, member), path, walk);
            g_string_truncate(path, length);
        }
    }
}

void type_walk(const struct type *type, size_t offset, const char *path, struct leaf_walk *walk)
{
    g_autoptr(GString) text = g_string_new(path);
    walk_leaves((struct leaf){.type = type, .bit_offset = offset * 8, .width = type->size * 8},
                text, walk);
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

void type_add_member(struct pool *pool, struct type *type, const char *name,
                     const struct type *member)
{
    const struct member *last = type->member_count ? &type->members[type->member_count - 1] : NULL;
    size_t offset = round_up(last ? last->bit_offset / 8 + last->type->size : 0, member->alignment);
    *POOL_APPEND(pool, type->members, type->member_count) =
        (struct member){.name = name, .type = member, .bit_offset = offset * 8};
    type->alignment = MAX(type->alignment, member->alignment);
    type->size = round_up(offset + member->size, type->alignment);
    type->has_pointers |= member->has_pointers;
}

const struct type *type_array(struct pool *pool, const struct type *element, size_t count)
{
    const char *length = pool_printf(pool, "[%zu]", count);
    struct type array = {TYPE_ARRAY,
                         element->spelling ? type_declare(pool, element->spelling, length) : NULL,
                         interned(pool_printf(pool, "%s%s", element->identity, length)),
                         .size = element->size * count,
                         .alignment = element->alignment,
                         .has_pointers = element->has_pointers,
                         .target = element};
    return pool_copy(pool, &array, sizeof array);
}

const char *type_declare(struct pool *pool, const char *spelling, const char *name)
{
    if (strpbrk(spelling, "([")) {
        return pool_printf(pool, "__typeof__(%s) %s", spelling, name);
    }
    return pool_printf(pool, "%s%s%s", spelling, g_str_has_suffix(spelling, "*") ? "" : " ", name);
}

static void name_members(struct pool *pool, const struct type *type, const char *value,
                         GHashTable *seen)
{
    EACH_ITEM (member, type->members, type->kind > TYPE_ARRAY ? type->member_count : 0) {
        if (*member->name) {
            type_name_parts(pool, member->type, pool_printf(pool, "%s.%s", value, member->name),
                            seen);
        } else {
            name_members(pool, member->type, value, seen);
        }
    }
}

void type_name_parts(struct pool *pool, const struct type *type, const char *value,
                     GHashTable *seen)
{
    if (type->kind < TYPE_POINTER || type->kind == TYPE_FUNCTION || !(type->spelling || value) ||
        !g_hash_table_add(seen, (void *)type)) {
        return;
    }
    if (type->spelling) {
        value = pool_printf(pool, "(*(%s)0)", type_declare(pool, type->spelling, "*"));
    } else {
        /* The comma drops `const`. */
        ((struct type *)type)->spelling = pool_printf(
            pool, type->kind == TYPE_ARRAY ? "__typeof__(%s)" : "__typeof__((void)0, %s)", value);
    }
    if (type->target) {
        type_name_parts(pool, type->target, pool_printf(pool, "%s[0]", value), seen);
    }
    name_members(pool, type, value, seen);
}
