/* ages.h: zones over the running clocks of a view. All bounds are whole and weak, and only the
 * whole points of a zone count. The calls follow dbm/zone.h. */
#pragma once

#include "core/scan/view.h"
#include "dbm/zone.h"

#define NO_END INT64_MAX

/* For one thread. */
struct zone_spaces {
    enum simd simd;
    size_t count;
    struct zone_space **by_dimension;
};

/* Which clocks run in some key. */
struct running {
    struct zone_space *space;
    uint32_t *index; /* by clock: its row, or 0 */
    uint32_t *clock; /* by row */
};

struct zone_spaces zone_spaces_new(const struct view *view, enum simd simd);
void zone_spaces_clear(struct zone_spaces *spaces);

struct running running_new(const struct view *view);
void running_clear(struct running *running);
void running_load(struct running *running, const struct view *view, struct zone_spaces *spaces,
                  const uint64_t *key);

/* A buffer for any zone of the view. Release it with g_aligned_free. */
struct zone *ages_new(struct zone_spaces *spaces);

/* These two take and give NO_END for no upper bound. */
struct range ages_range(const struct zone_space *space, const struct zone *zone, size_t row);
void ages_delay(struct zone_space *space, struct zone *zone, struct range delay);
bool ages_confine(struct zone_space *space, struct zone *zone, size_t row, struct range range);

/* Adds points that act like some point of the zone. */
void ages_widen(const struct view *view, const struct running *running, struct zone *zone);

size_t ages_signature_bytes(size_t dimension);
/* False if a bound does not fit. */
bool ages_encode(const struct zone_space *space, const struct zone *zone, void *signature);
void ages_decode(struct zone_space *space, struct zone *zone, const void *signature);
