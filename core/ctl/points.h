/* points.h: sets of points within the domain of a scene's state. The empty set and the whole
 * cost no work on zones. The first set of a call is the one that changes. */
#pragma once

#include "core/ctl/formula.h"
#include "core/ctl/ledger.h"
#include "core/ctl/scene.h"

struct points {
    bool is_all; /* and then `zones` means nothing; a whole set may also be spelled out */
    struct federation zones;
};

#define NO_POINTS (&(const struct points){.is_all = false})
#define ALL_POINTS (&(const struct points){.is_all = true})

/* A scene, with scratch space for sets. For one thread. */
struct canvas {
    struct scene *scene;
    struct zone_space *space;
    int64_t largest_constant;
    struct zone *zone;
    struct clock_test *bounds; /* after canvas_find_bounds */
    GPtrArray *sets;
    size_t height; /* the sets in use; lower it again to give them back */
};

struct canvas canvas_new(const struct formula *formula, enum simd simd, size_t lane_bytes,
                         const struct outlines *outlines);
void canvas_free(struct canvas *canvas);

/* The bounds that define a zone, and their number. */
size_t canvas_find_bounds(struct canvas *canvas, const struct zone *zone);

/* An empty set. */
struct points *points_new(struct canvas *canvas);
struct points *points_copy(struct canvas *canvas, const struct points *points);

static inline bool points_are_none(const struct points *points)
{
    return !points->is_all && federation_is_empty(&points->zones);
}

static inline void points_set(struct points *points, bool is_all)
{
    points->is_all = is_all;
    federation_clear(&points->zones);
}

/* Spells the set out. */
struct federation *points_zones(struct canvas *canvas, struct points *points);
/* Joins zones, and notices the whole. */
void points_tidy(struct canvas *canvas, struct points *points);

void points_constrain(struct canvas *canvas, struct points *points, struct clock_test test);
void points_unite(struct canvas *canvas, struct points *points, const struct points *other);
void points_intersect(struct canvas *canvas, struct points *points, const struct points *other);
void points_subtract(struct canvas *canvas, struct points *points, const struct points *other);
void points_complement(struct canvas *canvas, struct points *points);

/* The points that are in the set after the assignments of a TERM_RESTART. */
void points_before_restart(struct canvas *canvas, struct points *points,
                           const struct term *restart);
/* The points that are in the set for some values of the watches. */
void points_free_watches(struct canvas *canvas, struct points *points);
/* The points that can wait until they are in the set, and never touch `barred`. */
void points_before_delay(struct canvas *canvas, struct points *points, const struct points *barred);

/* These add the points at which an exit is possible, and those from which it leads into a set of
 * its destination. */
void points_add_guard(struct canvas *canvas, struct points *points, const struct exit *exit);
void points_add_before_exit(struct canvas *canvas, struct points *points, const struct exit *exit,
                            const struct points *after);

/* These give new sets. The points at which an action is possible now or later; those that allow
 * neither an action nor a delay; and those that can wait for ever and never touch `barred`. */
struct points *points_live(struct canvas *canvas);
struct points *points_time_locked(struct canvas *canvas);
struct points *points_idle(struct canvas *canvas, const struct points *barred);

bool points_hold_zero(struct canvas *canvas, const struct points *points);

/* Entries leave out the bounds of their state's domain. That keeps them short, and keeps those
 * bounds from cutting up the sets of other states. Reading adds to the set, whatever the marks. */
void points_read(struct canvas *canvas, struct points *points, const struct ledger *ledger);
void points_write(struct canvas *canvas, const struct points *points, uint32_t mark,
                  struct ledger **ledger);

/* The same for a set of another state, which is then right only within that one's domain. */
void points_read_foreign(struct canvas *canvas, struct points *points, const uint64_t *entry);
void points_write_foreign(struct canvas *canvas, const struct points *points, uint32_t mark,
                          struct ledger **ledger);
