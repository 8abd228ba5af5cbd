/* terms.h: terms over points, each kept once, and the permutations of the points that leave the
 * last term as it is. Terms are numbered as they are made, so each comes after its parts. */
#pragma once

#include "parallel/hash.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_TERM UINT32_MAX

struct terms;

struct terms *terms_new(void);
void terms_free(struct terms *terms);

size_t terms_count(const struct terms *terms);
/* The terms and all their parts: what one pass over them costs. */
size_t terms_size(const struct terms *terms);
/* The numbers of the terms that are points. */
const GArray *terms_points(const struct terms *terms);

/* A new point. It can only be exchanged with those of the same label. */
uint32_t terms_point(struct terms *terms, uint64_t label);
uint32_t terms_tuple(struct terms *terms, uint64_t label, const uint32_t *parts, size_t count);
/* The order of its parts does not count. They are sorted in place. */
uint32_t terms_bag(struct terms *terms, uint64_t label, uint32_t *parts, size_t count);

/* Colours are by term. This gives the points those of their labels, as a new array. */
uint64_t *terms_first_colours(const struct terms *terms);
/* Tells points apart by where they occur, which no permutation that keeps their colours changes. */
void terms_refine(const struct terms *terms, uint64_t *colours);

/* The proof; it compares terms, not hashes. `images` is by term, and must permute the points. Its
 * other entries are overwritten. */
bool terms_are_kept_by(const struct terms *terms, uint32_t *images);

static inline uint64_t colours_mixed(uint64_t first, uint64_t second)
{
    uint64_t mixed = (first * HASH_GOLDEN + second + HASH_PI);
    mixed = (mixed ^ mixed >> 32) * HASH_E;
    return mixed ^ mixed >> 29;
}
