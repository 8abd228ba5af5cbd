#include "tests/dbm/points.h"

#include "tests/dbm/reference.h"
#include "tests/dbm/support.h"

#include <stdlib.h>

enum { ROUNDS = 60 };

static void place_clocks(struct stage *stage, size_t clock_count)
{
    for (size_t x = 1; x < stage->dimension;) {
        size_t place = random_chance(20) ? clock_count - 1 : 1 + random_below(clock_count - 1);
        bool is_taken = false;
        for (size_t y = 1; y < x; y++) {
            is_taken |= stage->places[y] == place;
        }
        if (!is_taken) {
            stage->places[x++] = (uint32_t)place;
        }
    }
}

static struct stage random_stage(enum simd simd, size_t lane_bytes)
{
    int64_t clocks = random_chance(12) ? 3 : random_chance(10) ? 1 : 2;
    struct stage stage = {.dimension = clocks + 1, .ticks = 2 * (clocks + 1), .simd = simd};
    stage.largest = clocks < 3 ? 3 : random_between(1, 2);
    stage.horizon = (clocks * stage.largest + 1) * stage.ticks;
    int64_t clock_count = clocks + 1 + random_between(0, random_chance(3) ? 200 : 36);
    clock_count = random_chance(25) ? clocks + 1 : clock_count;
    place_clocks(&stage, (size_t)clock_count);
    stage.scale = DBM_MAX_CONSTANT / stage.largest >> (random_chance(50) ? 0 : random_below(29));
    while (zone_lane_bytes((size_t)clock_count, stage.scale * stage.largest) > lane_bytes) {
        stage.scale = stage.scale * 3 / 4;
    }
    stage.space = zone_space_new(simd, lane_bytes, (size_t)clock_count);
    assert_non_null(stage.space);
    for (size_t i = 0; i < COUNT(stage.shapes); i++) {
        stage.zones[i] = zone_new(stage.space);
        stage.shapes[i] = random_zone(&stage, stage.zones[i]);
    }
    return stage;
}

void on_every_build(void **state)
{
    const struct stage_check *test = *state;
    for (size_t round = 0; round < ROUNDS; round++) {
        EACH_SIMD (simd) {
            for (size_t lane_bytes = 2; lane_bytes <= ZONE_WIDEST_LANE; lane_bytes *= 2) {
                struct stage stage = random_stage(simd, lane_bytes);
                test->check(&stage);
                assert_int_equal(stage.space->fault, ZONE_FAULT_NONE);
                free(stage.zones[0]);
                free(stage.zones[1]);
                zone_space_free(stage.space);
            }
        }
    }
}

bool next_point(const struct stage *stage, struct point *point)
{
    for (size_t x = 1; x < stage->dimension; x++) {
        point->at[x] += 2;
        if (point->at[x] <= stage->horizon) {
            return true;
        }
        point->at[x] = 0;
    }
    return false;
}

struct point delayed(const struct stage *stage, struct point point, int64_t ticks)
{
    for (size_t x = 1; x < stage->dimension; x++) {
        point.at[x] += ticks;
    }
    return point;
}

static dbm_bound multiplied(dbm_bound bound, int64_t factor)
{
    return 2 * (bound >> 1) * factor + (bound & 1);
}

bool shape_has(const struct stage *stage, const struct shape *shape, struct point point)
{
    for (size_t i = 0; i < shape->count; i++) {
        const struct constraint *constraint = &shape->constraints[i];
        int64_t difference = point.at[constraint->x] - point.at[constraint->y];
        if (2 * difference >= multiplied(constraint->bound, stage->ticks)) {
            return false;
        }
    }
    return (point.at[1] | point.at[2] | point.at[3]) >= 0;
}

bool shapes_have(const struct stage *stage, const struct shapes *shapes, struct point point)
{
    for (size_t i = 0; i < shapes->count; i++) {
        if (shape_has(stage, &shapes->items[i], point)) {
            return true;
        }
    }
    return false;
}

/* The points that simulate this one form a box: a clock may be smaller while it stays above L, and
 * larger once it is above U. The reference says whether the box meets the shape. */
bool shape_simulates(const struct stage *stage, const struct shape *shape,
                     const struct clock_limits *limits, struct point point)
{
    struct reference *box = reference_new(stage->dimension);
    reference_unbounded(box);
    for (size_t x = 1; x < stage->dimension; x++) {
        int64_t lower = limits[x].lower * stage->ticks;
        AT(box, 0, x) = point.at[x] > lower ? smaller(-2 * lower, 1) : 1 - 2 * point.at[x];
        if (point.at[x] <= limits[x].upper * stage->ticks) {
            AT(box, x, 0) = 2 * point.at[x] + 1;
        }
    }
    for (size_t i = 0; i < shape->count; i++) {
        dbm_bound *entry = &AT(box, shape->constraints[i].x, shape->constraints[i].y);
        *entry = smaller(*entry, multiplied(shape->constraints[i].bound, stage->ticks));
    }
    bool meets = reference_close(box);
    free(box);
    return meets;
}

struct constraint random_constraint(const struct stage *stage)
{
    size_t x = random_below(stage->dimension);
    size_t y = (x + 1 + random_below(stage->dimension - 1)) % stage->dimension;
    int64_t constant = random_between(y == 0 ? 0 : -stage->largest, x == 0 ? 0 : stage->largest);
    return (struct constraint){x, y, 2 * constant + random_chance(50)};
}

struct shape random_shape(const struct stage *stage)
{
    struct shape shape = {0};
    for (size_t draws = random_below(2 * stage->dimension); draws > 0; draws--) {
        struct constraint constraint = random_constraint(stage);
        shape.constraints[shape.count++] = constraint;
        if (random_chance(15)) {
            shape.constraints[shape.count++] =
                (struct constraint){constraint.y, constraint.x, 2 - constraint.bound};
        }
    }
    return shape;
}

struct shape random_zone(const struct stage *stage, struct zone *zone)
{
    struct shape shape;
    do {
        shape = random_shape(stage);
    } while (!zone_from_shape(stage, zone, &shape));
    return shape;
}

dbm_bound scaled(const struct stage *stage, dbm_bound bound)
{
    return multiplied(bound, stage->scale);
}

bool zone_from_shape(const struct stage *stage, struct zone *zone, const struct shape *shape)
{
    zone_unbounded(stage->space, zone);
    for (size_t i = 0; i < shape->count; i++) {
        size_t x = stage->places[shape->constraints[i].x];
        size_t y = stage->places[shape->constraints[i].y];
        dbm_bound bound = scaled(stage, shape->constraints[i].bound);
        zone_set(stage->space, zone, x, y, smaller(bound, zone_get(stage->space, zone, x, y)));
    }
    return zone_close(stage->space, zone);
}

struct shape shape_of(const struct stage *stage, const struct zone *zone)
{
    struct shape shape = {0};
    for (size_t x = 0; x < stage->dimension; x++) {
        for (size_t y = 0; y < stage->dimension; y++) {
            dbm_bound bound = zone_get(stage->space, zone, stage->places[x], stage->places[y]);
            if (x != y && bound != DBM_INFINITY) {
                assert_int_equal((bound >> 1) % stage->scale, 0);
                shape.constraints[shape.count++] =
                    (struct constraint){x, y, (bound >> 1) / stage->scale * 2 + (bound & 1)};
            }
        }
    }
    return shape;
}

struct shape outcome(const struct stage *stage, bool has_points, const struct zone *zone)
{
    if (!has_points) {
        return (struct shape){1, {{0, 0, dbm_strict(0)}}};
    }
    struct shape shape = shape_of(stage, zone);
    const struct clock_limits none = {.lower = NO_LIMIT, .upper = NO_LIMIT};
    const struct clock_limits unlimited[MODEL_DIMENSION] = {none, none, none, none};
    assert_true(shape_simulates(stage, &shape, unlimited, (struct point){0}));
    return shape;
}
