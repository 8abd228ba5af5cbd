/* points.h: sets of points within the domain of a scene's state. The empty set and the whole
 * cost no work on zones. The first set of a call is the one that changes. */
#pragma once

#include "core/ctl/ledger.h"
#include "core/ctl/scene.h"

struct points {
    bool is_all; /* and then `zones` means nothing; a whole set may also be spelled out */
    struct federation zones;
};

/* A scene, with scratch space for sets. For one thread. */
struct canvas {
    struct scene *scene;
    struct zone_space *space;
    struct zone *zone;
    GPtrArray *sets;
    size_t height; /* the sets in use; lower it again to give them back */
};

struct canvas canvas_new(const struct system *system, enum simd simd, size_t lane_bytes,
                         size_t clock_count, const struct search *outlines);
void canvas_free(struct canvas *canvas);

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

/* The points that are in the set once the clock is set to 0. */
void points_before_restart(struct canvas *canvas, struct points *points, uint32_t clock);
/* The points that can wait, without leaving `within`, until they are in the set. */
void points_before_delay(struct canvas *canvas, struct points *points, const struct points *within);

/* These add the points at which an exit is possible, and those from which it leads into a set of
 * its destination. */
void points_add_guard(struct canvas *canvas, struct points *points, const struct exit *exit);
void points_add_before_exit(struct canvas *canvas, struct points *points, const struct exit *exit,
                            const struct points *after);

/* These give new sets. The points at which no action is possible now or later; those that allow
 * neither an action nor a delay; and those that can wait for ever without leaving `within`. */
struct points *points_deadlocked(struct canvas *canvas);
struct points *points_time_locked(struct canvas *canvas);
struct points *points_idle(struct canvas *canvas, const struct points *within);

bool points_hold_zero(struct canvas *canvas, const struct points *points);

/* These add the points of entries, whatever their marks. The set may be one of another state. */
void points_read_entry(struct canvas *canvas, struct points *points, const uint64_t *entry);
void points_read(struct canvas *canvas, struct points *points, const struct ledger *ledger);
void points_write(struct canvas *canvas, const struct points *points, uint32_t mark,
                  struct ledger **ledger);
