#include "core/ctl/points.h"

#include "core/ctl/gist.h"

#include <stdlib.h>

static void free_points(void *points)
{
    federation_release(&((struct points *)points)->zones);
    g_free(points);
}

struct canvas canvas_new(const struct formula *formula, enum simd simd, size_t lane_bytes,
                         const struct outlines *outlines)
{
    size_t clock_count = formula->clock_count;
    struct zone_space *space = zone_space_new(simd, lane_bytes, clock_count);
    struct zone *zone = space ? zone_new(space) : NULL;
    g_assert(zone);
    struct scene *scene = scene_new(formula->system, simd, space, outlines);
    scene->formula = formula;
    return (struct canvas){.scene = scene,
                           .space = space,
                           .largest_constant = formula->largest_constant + 1,
                           .zone = zone,
                           .bounds = g_new(struct clock_test, clock_count * clock_count),
                           .sets = g_ptr_array_new_with_free_func(free_points)};
}

void canvas_free(struct canvas *canvas)
{
    g_ptr_array_unref(canvas->sets);
    free(canvas->zone);
    g_free(canvas->bounds);
    scene_free(canvas->scene);
}

struct points *points_new(struct canvas *canvas)
{
    if (canvas->height == canvas->sets->len) {
        g_ptr_array_add(canvas->sets, g_new0(struct points, 1));
    }
    struct points *points = canvas->sets->pdata[canvas->height++];
    points_set(points, false);
    return points;
}

static void assign(struct canvas *canvas, struct points *points, const struct points *other)
{
    points_set(points, other->is_all);
    if (!other->is_all) {
        federation_copy(canvas->space, &points->zones, &other->zones);
    }
}

struct points *points_copy(struct canvas *canvas, const struct points *points)
{
    struct points *copy = points_new(canvas);
    assign(canvas, copy, points);
    return copy;
}

/* Gives back the last set that was made, and puts its contents in place of those of `points`. */
static void replace_by_last(struct canvas *canvas, struct points *points)
{
    struct points *last = canvas->sets->pdata[--canvas->height];
    struct points old = *points;
    *points = *last;
    *last = old;
}

static const struct zone *domain(struct canvas *canvas)
{
    scene_survey(canvas->scene);
    return canvas->scene->domain;
}

static bool may_delay(struct canvas *canvas)
{
    scene_survey(canvas->scene);
    return canvas->scene->may_delay;
}

static struct zone *copy_of(struct canvas *canvas, const struct zone *zone)
{
    zone_copy(canvas->space, canvas->zone, zone);
    return canvas->zone;
}

struct federation *points_zones(struct canvas *canvas, struct points *points)
{
    if (points->is_all) {
        points_set(points, false);
        federation_add(canvas->space, &points->zones, domain(canvas));
    }
    return &points->zones;
}

/* Only zones whose hull is the domain can fill it. */
static bool fills_domain(struct canvas *canvas, const struct federation *zones)
{
    struct zone_space *space = canvas->space;
    const struct zone *whole = domain(canvas);
    struct zone *hull = copy_of(canvas, federation_zone(space, zones, 0));
    for (size_t i = 1; i < zones->count; i++) {
        zone_hull(space, hull, federation_zone(space, zones, i));
    }
    return zone_includes(space, hull, whole) && federation_includes_zone(space, zones, whole);
}

void points_tidy(struct canvas *canvas, struct points *points)
{
    if (points->is_all || points_are_none(points)) {
        return;
    }
    points->is_all = fills_domain(canvas, &points->zones);
    if (!points->is_all) {
        federation_merge(canvas->space, &points->zones);
    }
}

void points_constrain(struct canvas *canvas, struct points *points, struct clock_test test)
{
    struct zone_space *space = canvas->space;
    if (zone_get(space, domain(canvas), test.first, test.second) <= test.bound) {
        return;
    }
    if (zone_constrain(space, copy_of(canvas, domain(canvas)), test.first, test.second,
                       test.bound)) {
        federation_intersect_zone(space, points_zones(canvas, points), canvas->zone);
    } else {
        points_set(points, false);
    }
}

void points_unite(struct canvas *canvas, struct points *points, const struct points *other)
{
    points->is_all |= other->is_all;
    if (!points->is_all) {
        federation_unite(canvas->space, &points->zones, &other->zones);
    }
}

void points_intersect(struct canvas *canvas, struct points *points, const struct points *other)
{
    if (points->is_all) {
        assign(canvas, points, other);
    } else if (!other->is_all) {
        federation_intersect(canvas->space, &points->zones, &other->zones);
    }
}

void points_subtract(struct canvas *canvas, struct points *points, const struct points *other)
{
    if (other->is_all) {
        points_set(points, false);
    } else if (!points_are_none(other)) {
        federation_subtract(canvas->space, points_zones(canvas, points), &other->zones);
    }
}

void points_complement(struct canvas *canvas, struct points *points)
{
    struct points *rest = points_new(canvas);
    rest->is_all = true;
    points_subtract(canvas, rest, points);
    replace_by_last(canvas, points);
}

void points_before_restart(struct canvas *canvas, struct points *points, const struct term *restart)
{
    if (points->is_all) {
        return;
    }
    struct zone_space *space = canvas->space;
    struct points *before = points_new(canvas);
    for (size_t i = 0; i < points->zones.count; i++) {
        struct zone *zone = copy_of(canvas, federation_zone(space, &points->zones, i));
        if (zone_unassign(space, zone, restart->assignments, restart->assignment_count)) {
            federation_add(space, &before->zones, zone);
        }
    }
    replace_by_last(canvas, points);
    points_tidy(canvas, points);
}

void points_free_watches(struct canvas *canvas, struct points *points)
{
    struct zone_space *space = canvas->space;
    struct points *freed = points_new(canvas);
    freed->is_all = points->is_all;
    for (size_t i = 0; !points->is_all && i < points->zones.count; i++) {
        struct zone *zone = copy_of(canvas, federation_zone(space, &points->zones, i));
        for (size_t k = canvas->scene->system->network->clock_count; k < space->dimension; k++) {
            zone_free_clock(space, zone, k);
        }
        federation_add(space, &freed->zones, zone);
    }
    replace_by_last(canvas, points);
    points_tidy(canvas, points);
}

void points_before_delay(struct canvas *canvas, struct points *points, const struct points *barred)
{
    if (points->is_all || points_are_none(points) || barred->is_all || !may_delay(canvas)) {
        points_subtract(canvas, points, barred);
        return;
    }
    if (points_are_none(barred)) {
        federation_down(canvas->space, &points->zones);
        federation_intersect_zone(canvas->space, &points->zones, domain(canvas));
    } else {
        federation_timed_predecessors_in(canvas->space, &points_new(canvas)->zones, &points->zones,
                                         &barred->zones, domain(canvas));
        replace_by_last(canvas, points);
    }
}

void points_add_guard(struct canvas *canvas, struct points *points, const struct exit *exit)
{
    points->is_all |= exit->atom_count == 0;
    if (!points->is_all && scene_guard(canvas->scene, exit, copy_of(canvas, domain(canvas)))) {
        federation_add(canvas->space, &points->zones, canvas->zone);
    }
}

void points_add_before_exit(struct canvas *canvas, struct points *points, const struct exit *exit,
                            const struct points *after)
{
    if (after->is_all) {
        points_add_guard(canvas, points, exit);
        return;
    }
    for (size_t i = 0; !points->is_all && i < after->zones.count; i++) {
        struct zone *zone = copy_of(canvas, federation_zone(canvas->space, &after->zones, i));
        if (scene_before_exit(canvas->scene, exit, zone)) {
            federation_add(canvas->space, &points->zones, zone);
        }
    }
}

static struct points *with_action(struct canvas *canvas)
{
    struct scene *scene = canvas->scene;
    struct points *points = points_new(canvas);
    scene_list_exits(scene);
    for (size_t i = 0; i < scene->exit_count; i++) {
        points_add_guard(canvas, points, &scene->exits[i]);
    }
    return points;
}

struct points *points_live(struct canvas *canvas)
{
    struct scene *scene = canvas->scene;
    scene_list_exits(scene);
    for (size_t i = 0; i < scene->destination_count; i++) {
        if (scene->destinations[i].is_certain) {
            return points_copy(canvas, ALL_POINTS);
        }
    }
    struct points *points = with_action(canvas);
    points_before_delay(canvas, points, NO_POINTS);
    points_tidy(canvas, points);
    return points;
}

struct points *points_time_locked(struct canvas *canvas)
{
    const struct scene *scene = canvas->scene;
    const struct zone *whole = domain(canvas);
    struct points *points = points_new(canvas);
    points->is_all = !scene->may_delay;
    for (size_t clock = 1; scene->may_delay && clock < canvas->space->dimension; clock++) {
        int32_t ceiling = scene->limits[clock]->ceiling;
        if (ceiling != NO_CEILING && zone_constrain(canvas->space, copy_of(canvas, whole), 0, clock,
                                                    dbm_weak(-dbm_constant(ceiling)))) {
            federation_add(canvas->space, &points->zones, canvas->zone);
        }
    }
    if (!points_are_none(points)) {
        points_subtract(canvas, points, with_action(canvas));
        canvas->height--;
    }
    return points;
}

struct points *points_idle(struct canvas *canvas, const struct points *barred)
{
    if (!may_delay(canvas) || canvas->scene->ceiling_count) {
        return points_new(canvas);
    }
    struct points *points = points_copy(canvas, barred);
    points_before_delay(canvas, points, NO_POINTS);
    points_complement(canvas, points);
    return points;
}

bool points_hold_zero(struct canvas *canvas, const struct points *points)
{
    zone_zero(canvas->space, canvas->zone);
    return points->is_all || federation_includes_zone(canvas->space, &points->zones, canvas->zone);
}

static void add_entry(struct canvas *canvas, struct points *points, const uint64_t *entry,
                      bool is_foreign)
{
    points->is_all |= entry_bound_count(entry) == 0;
    if (points->is_all) {
        return;
    }
    if (is_foreign) {
        zone_unbounded(canvas->space, canvas->zone);
    } else {
        copy_of(canvas, domain(canvas));
    }
    if (entry_constrain(canvas->space, entry, canvas->zone)) {
        federation_add(canvas->space, &points->zones, canvas->zone);
    }
}

void points_read(struct canvas *canvas, struct points *points, const struct ledger *ledger)
{
    EACH_ENTRY (entry, ledger) {
        add_entry(canvas, points, entry, false);
    }
}

void points_read_foreign(struct canvas *canvas, struct points *points, const uint64_t *entry)
{
    add_entry(canvas, points, entry, true);
}

size_t canvas_find_bounds(struct canvas *canvas, const struct zone *zone)
{
    zone_unbounded(canvas->space, canvas->zone);
    return zone_gist(canvas->space, zone, canvas->zone, canvas->bounds);
}

/* Fixpoints end because sets are unions of regions. Large constants could spoil that outside the
 * domain, so a zone that has one keeps all its bounds. */
static size_t find_own_bounds(struct canvas *canvas, const struct zone *zone)
{
    size_t count = zone_gist(canvas->space, zone, copy_of(canvas, domain(canvas)), canvas->bounds);
    for (size_t i = 0; i < count; i++) {
        if (llabs(dbm_constant(canvas->bounds[i].bound)) > canvas->largest_constant) {
            return canvas_find_bounds(canvas, zone);
        }
    }
    return count;
}

static void write_with(struct canvas *canvas, const struct points *points, uint32_t mark,
                       struct ledger **ledger,
                       size_t (*find_bounds)(struct canvas *canvas, const struct zone *zone))
{
    struct zone_space *space = canvas->space;
    if (points->is_all) {
        ledger_add(space, ledger, mark, NULL, 0);
    }
    for (size_t i = 0; !points->is_all && i < points->zones.count; i++) {
        size_t count = find_bounds(canvas, federation_zone(space, &points->zones, i));
        ledger_add(space, ledger, mark, canvas->bounds, count);
    }
}

void points_write(struct canvas *canvas, const struct points *points, uint32_t mark,
                  struct ledger **ledger)
{
    write_with(canvas, points, mark, ledger, find_own_bounds);
}

void points_write_foreign(struct canvas *canvas, const struct points *points, uint32_t mark,
                          struct ledger **ledger)
{
    write_with(canvas, points, mark, ledger, canvas_find_bounds);
}
