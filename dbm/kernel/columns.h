/* columns.h: the packed form of a signature, as part of the text of order.c.
 *
 * Clocks that were reset together, or a fixed time apart, have columns that differ by a constant.
 * A column is therefore kept as an offset and the number of a pattern, and each pattern once:
 *
 *   header, the bytes before the first column, offsets, pattern numbers, patterns */
#pragma once

#include "dbm/kernel/compare.h"

#include <string.h>

enum { MOST_PATTERNS = UINT8_MAX + 1 };

struct packed_header {
    uint16_t column_bytes, column_count, lead_bytes;
};

struct packed {
    size_t column_bytes, column_count, lead_bytes;
    char *lead;
    unaligned_lane *offsets;
    uint8_t *numbers;
    char *patterns;
};

INLINE struct packed packed_parts(const void *bytes)
{
    struct packed_header header;
    memcpy(&header, bytes, sizeof header);
    char *lead = (char *)bytes + sizeof header;
    char *offsets = lead + header.lead_bytes;
    char *numbers = offsets + (size_t)LANE_BYTES * header.column_count;
    return (struct packed){header.column_bytes,
                           header.column_count,
                           header.lead_bytes,
                           lead,
                           (unaligned_lane *)offsets,
                           (uint8_t *)numbers,
                           numbers + header.column_count};
}

INLINE const char *pattern_of(const struct packed *packed, size_t column)
{
    return packed->patterns + packed->numbers[column] * packed->column_bytes;
}

/* Writes whole vectors. */
INLINE void copy_shifted(char *to, const char *from, size_t bytes, vec offset)
{
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
        *(unaligned_vec *)(to + at) = vec_add(vec_load_beyond(from + at), offset);
    }
}

INLINE bool has_pattern(const char *column, const char *pattern, size_t bytes, vec offset)
{
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
        vec expected = vec_add(vec_load_beyond(pattern + at), offset);
        if (vec_byte_mask((vec)(vec_load_beyond(column + at) != expected)) &
            first_bits(bytes - at)) {
            return false;
        }
    }
    return true;
}

/* The same for columns with one pattern, and seldom for others. */
INLINE uint32_t fingerprint(const char *column, size_t bytes, vec minus_offset)
{
    size_t last = (bytes - 1) / VECTOR_BYTES * VECTOR_BYTES;
    word_vec sum = (word_vec)(vec_add(vec_load_beyond(column + last), minus_offset) &
                              first_lanes(bytes - last));
    for (size_t at = 0; at < last; at += VECTOR_BYTES) {
        sum += (sum << 1) + (word_vec)vec_add(vec_load_beyond(column + at), minus_offset);
    }
    uint64_t mixed = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < VECTOR_BYTES / sizeof mixed; i++) {
        mixed = (mixed + sum[i]) * 0x9e3779b97f4a7c15U;
    }
    return (uint32_t)(mixed >> 32);
}

struct patterns {
    size_t count;
    uint32_t fingerprints[MOST_PATTERNS + 1]; /* the last one is that of the column sought */
};

/* The newest pattern that fits, or their count if none does. */
INLINE size_t find_pattern(const struct packed *packed, const struct patterns *patterns,
                           const char *column, vec offset)
{
    for (size_t number = patterns->count; number-- > 0;) {
        if (patterns->fingerprints[number] == patterns->fingerprints[patterns->count] &&
            has_pattern(column, packed->patterns + number * packed->column_bytes,
                        packed->column_bytes, offset)) {
            return number;
        }
    }
    return patterns->count;
}

static size_t pack_columns(const void *signature, size_t bytes, size_t column_bytes, size_t most,
                           void *out)
{
    size_t column_count = bytes / column_bytes;
    struct packed_header header = {(uint16_t)column_bytes, (uint16_t)column_count,
                                   (uint16_t)(bytes % column_bytes)};
    size_t size = sizeof header + header.lead_bytes + (LANE_BYTES + 1) * column_count;
    if (column_bytes > UINT16_MAX || column_count > UINT16_MAX || size > most) {
        return 0;
    }
    struct packed packed = packed_parts(memcpy(out, &header, sizeof header));
    memcpy(packed.lead, signature, packed.lead_bytes);
    const char *column = (const char *)signature + packed.lead_bytes;
    struct patterns patterns;
    patterns.count = 0;
    for (size_t x = 0; x < column_count; x++, column += column_bytes) {
        lane offset = packed.offsets[x] = (lane)(*(const unaligned_lane *)column & ~1);
        vec minus_offset = vec_splat((lane)(0 - (unsigned_lane)offset));
        patterns.fingerprints[patterns.count] = fingerprint(column, column_bytes, minus_offset);
        size_t number = find_pattern(&packed, &patterns, column, vec_splat(offset));
        if (number == patterns.count) {
            if (++patterns.count > MOST_PATTERNS || size + column_bytes > most) {
                return 0;
            }
            copy_shifted((char *)out + size, column, column_bytes, minus_offset);
            size += column_bytes;
        }
        packed.numbers[x] = (uint8_t)number;
    }
    return size;
}

static size_t unpack_columns(const void *bytes, void *out)
{
    struct packed packed = packed_parts(bytes);
    copy_shifted(out, packed.lead, packed.lead_bytes, vec_splat(0));
    char *column = (char *)out + packed.lead_bytes;
    for (size_t x = 0; x < packed.column_count; x++, column += packed.column_bytes) {
        copy_shifted(column, pattern_of(&packed, x), packed.column_bytes,
                     vec_splat(packed.offsets[x]));
    }
    return (size_t)(column - (char *)out);
}

static enum relation compare_packed(const void *first, const void *second)
{
    struct packed packed = packed_parts(second);
    struct differences found = {0};
    if (packed.lead_bytes) {
        note_differences(&found, first, packed.lead, packed.lead_bytes, vec_splat(0));
    }
    size_t last = (packed.column_bytes - 1) / VECTOR_BYTES * VECTOR_BYTES;
    vec valid = first_lanes(packed.column_bytes - last);
    const char *column = (const char *)first + packed.lead_bytes;
    for (size_t x = 0; x < packed.column_count && !are_unrelated(found);
         x++, column += packed.column_bytes) {
        const char *pattern = pattern_of(&packed, x);
        vec offset = vec_splat(packed.offsets[x]);
        vec differing =
            (vec_load_beyond(column + last) ^ vec_add(vec_load_beyond(pattern + last), offset)) &
            valid;
        for (size_t at = 0; at < last; at += VECTOR_BYTES) {
            differing |=
                vec_load_beyond(column + at) ^ vec_add(vec_load_beyond(pattern + at), offset);
        }
        /* Most columns are equal, which is quicker to see. */
        if (vec_byte_mask((vec)(differing != 0))) {
            note_differences(&found, column, pattern, packed.column_bytes, offset);
        }
    }
    return relation_from(found);
}
