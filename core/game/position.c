/* The bytes are numbers of seven bits a byte: the skeleton's location, the entry, and for each
 * configuration the rise of its location with two flags, then its zone unless that is the last
 * one's. A zone is its place among those spelled out so far; a new one goes on with size and code.
 */
#include "core/game/position.h"

#include <stdlib.h>
#include <string.h>

enum { IS_SURE = 1, REPEATS_ZONE = 2, FLAG_COUNT = 2, LONGEST_NUMBER = 10, SHORT_LIST = 32 };

struct configuration *position_add(struct position *position)
{
    if (position->count == position->capacity) {
        position->capacity = 2 * position->capacity + 1;
        position->configurations =
            g_renew(struct configuration, position->configurations, position->capacity);
    }
    return &position->configurations[position->count++];
}

void position_release(struct position *position)
{
    g_free(position->configurations);
}

void writing_release(struct writing *writing)
{
    g_free(writing->bytes);
    g_free(writing->zones);
}

static int compare_codes(struct algebra *algebra, zone_id left, zone_id right)
{
    const struct catalogue *codes = &algebra->codes;
    uint32_t a = algebra_encode(algebra, left);
    uint32_t b = algebra_encode(algebra, right);
    /* Codes of unequal sizes differ in their first byte. */
    return memcmp(catalogue_item(codes, a), catalogue_item(codes, b),
                  MIN(catalogue_size(codes, a), catalogue_size(codes, b)));
}

static inline int compare(const void *left, const void *right, void *algebra)
{
    const struct configuration *a = left;
    const struct configuration *b = right;
    if (a->location != b->location) {
        return a->location < b->location ? -1 : 1;
    }
    return a->zone == b->zone ? b->is_sure - a->is_sure : compare_codes(algebra, a->zone, b->zone);
}

static void sort(struct algebra *algebra, struct position *position)
{
    struct configuration *all = position->configurations;
    if (position->count > SHORT_LIST) {
        qsort_r(all, position->count, sizeof *all, compare, algebra);
        return;
    }
    /* They mostly come in order already. */
    for (size_t i = 1; i < position->count; i++) {
        struct configuration moved = all[i];
        size_t at = i;
        for (; at > 0 && compare(&moved, &all[at - 1], algebra) < 0; at--) {
            all[at] = all[at - 1];
        }
        all[at] = moved;
    }
}

static bool is_inside_another(struct algebra *algebra, const struct position *position,
                              size_t first, const struct configuration *inner)
{
    for (const struct configuration *outer = position->configurations + first;
         outer < position->configurations + position->count && outer->location == inner->location;
         outer++) {
        if (outer->zone != inner->zone && outer->is_sure >= inner->is_sure &&
            algebra_includes(algebra, outer->zone, inner->zone)) {
            return true;
        }
    }
    return false;
}

static inline void make_room(struct writing *out, size_t size)
{
    if (out->size + size > out->capacity) {
        out->capacity = 2 * (out->size + size);
        out->bytes = g_realloc(out->bytes, out->capacity);
    }
}

static inline void write_number(struct writing *out, uint64_t number)
{
    make_room(out, LONGEST_NUMBER);
    for (; number >> 7; number >>= 7) {
        out->bytes[out->size++] = (uint8_t)(number | 0x80);
    }
    out->bytes[out->size++] = (uint8_t)number;
}

static inline uint64_t read_number(const uint8_t **next)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80)) {
            return number;
        }
    }
}

static void note_zone(struct writing *writing, zone_id zone)
{
    if (writing->zone_count == writing->zone_capacity) {
        writing->zone_capacity = 2 * writing->zone_capacity + 1;
        writing->zones = g_renew(zone_id, writing->zones, writing->zone_capacity);
    }
    writing->zones[writing->zone_count++] = zone;
}

static void write_zone(struct algebra *algebra, struct writing *out, zone_id zone)
{
    size_t place = 0;
    while (place < out->zone_count && out->zones[place] != zone) {
        place++;
    }
    write_number(out, place);
    if (place == out->zone_count) {
        uint32_t code = algebra_encode(algebra, zone);
        size_t size = catalogue_size(&algebra->codes, code);
        note_zone(out, zone);
        write_number(out, size);
        make_room(out, size);
        memcpy(out->bytes + out->size, catalogue_item(&algebra->codes, code), size);
        out->size += size;
    }
}

static zone_id read_zone(struct algebra *algebra, const uint8_t **next, struct writing *scratch)
{
    size_t place = read_number(next);
    if (place == scratch->zone_count) {
        size_t size = read_number(next);
        note_zone(scratch, algebra_decode(algebra, *next, size));
        *next += size;
    }
    return scratch->zones[place];
}

void position_write(struct algebra *algebra, struct position *position, struct writing *out)
{
    const struct configuration *all = position->configurations;
    struct configuration last = {.zone = position->entry};
    bool is_frugal = game_is_frugal(algebra->game);
    sort(algebra, position);
    out->zone_count = 0;
    write_number(out, position->skeleton_location);
    write_zone(algebra, out, position->entry);
    for (size_t i = 0, first = 0; i < position->count; i++) {
        first = all[first].location == all[i].location ? first : i;
        if ((i > first && all[i - 1].zone == all[i].zone) ||
            ((!all[i].is_sure || is_frugal) &&
             is_inside_another(algebra, position, first, &all[i]))) {
            continue;
        }
        bool repeats = all[i].zone == last.zone;
        write_number(out, (uint64_t)(all[i].location - last.location) << FLAG_COUNT |
                              (repeats ? REPEATS_ZONE : 0) | (all[i].is_sure ? IS_SURE : 0));
        if (!repeats) {
            write_zone(algebra, out, all[i].zone);
        }
        last = all[i];
    }
}

void position_read(struct algebra *algebra, struct position *position, const uint8_t *bytes,
                   size_t size, struct writing *scratch)
{
    const uint8_t *next = bytes;
    scratch->zone_count = position->count = 0;
    position->skeleton_location = (uint32_t)read_number(&next);
    position->entry = read_zone(algebra, &next, scratch);
    struct configuration last = {.zone = position->entry,
                                 .birth = algebra_future(algebra, position->entry)};
    while (next < bytes + size) {
        uint64_t head = read_number(&next);
        last.location += (uint32_t)(head >> FLAG_COUNT);
        last.is_sure = head & IS_SURE;
        last.zone = head & REPEATS_ZONE ? last.zone : read_zone(algebra, &next, scratch);
        *position_add(position) = last;
    }
}
