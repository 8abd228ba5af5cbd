/* What each zone operation means, point by point. */
#include "tests/dbm/points.h"
#include "tests/dbm/support.h"

static void zero_has_one_point_and_unbounded_all(struct stage *stage)
{
    zone_zero(stage->space, stage->zones[0]);
    zone_unbounded(stage->space, stage->zones[1]);
    struct shape zero = shape_of(stage, stage->zones[0]);
    struct shape unbounded = shape_of(stage, stage->zones[1]);
    EACH_POINT (stage, point) {
        assert_int_equal(shape_has(stage, &zero, point),
                         point.at[1] + point.at[2] + point.at[3] == 0);
        assert_true(shape_has(stage, &unbounded, point));
    }
}

static void closing_keeps_the_points(struct stage *stage)
{
    struct shape shape = random_shape(stage);
    struct shape closed =
        outcome(stage, zone_from_shape(stage, stage->zones[0], &shape), stage->zones[0]);
    EACH_POINT (stage, point) {
        assert_int_equal(shape_has(stage, &closed, point), shape_has(stage, &shape, point));
    }
}

static void assert_intersection(const struct stage *stage, bool has_points,
                                const struct shape *other)
{
    struct shape result = outcome(stage, has_points, stage->zones[0]);
    EACH_POINT (stage, point) {
        assert_int_equal(shape_has(stage, &result, point),
                         shape_has(stage, &stage->shapes[0], point) &&
                             shape_has(stage, other, point));
    }
}

static void constraining_keeps_the_points_that_satisfy(struct stage *stage)
{
    struct constraint constraint = random_constraint(stage);
    constraint.y = random_chance(5) ? constraint.x : constraint.y;
    bool has_points = zone_constrain(stage->space, stage->zones[0], stage->places[constraint.x],
                                     stage->places[constraint.y], scaled(stage, constraint.bound));
    assert_intersection(stage, has_points, &(struct shape){1, {constraint}});
}

static void intersection_has_the_points_of_both(struct stage *stage)
{
    bool has_points = zone_intersect(stage->space, stage->zones[0], stage->zones[1]);
    assert_intersection(stage, has_points, &stage->shapes[1]);
}

static void relation_compares_the_points(struct stage *stage)
{
    unsigned expected = RELATION_EQUAL;
    EACH_POINT (stage, point) {
        bool in_first = shape_has(stage, &stage->shapes[0], point);
        if (in_first != shape_has(stage, &stage->shapes[1], point)) {
            expected &= in_first ? RELATION_COVERS : RELATION_COVERED;
        }
    }
    assert_int_equal(zone_relation(stage->space, stage->zones[0], stage->zones[1]), expected);
    assert_int_equal(zone_includes(stage->space, stage->zones[0], stage->zones[1]),
                     (expected & RELATION_COVERS) != 0);
}

/* No face can be moved inwards without losing a point. */
static void hull_is_the_smallest_zone_with_both(struct stage *stage)
{
    zone_hull(stage->space, stage->zones[0], stage->zones[1]);
    struct shape hull = shape_of(stage, stage->zones[0]);
    unsigned needed = 0;
    EACH_POINT (stage, point) {
        if (shape_has(stage, &stage->shapes[0], point) ||
            shape_has(stage, &stage->shapes[1], point)) {
            assert_true(shape_has(stage, &hull, point));
            for (size_t i = 0; i < hull.count; i++) {
                hull.constraints[i].bound--;
                needed |= (unsigned)!shape_has(stage, &hull, point) << i;
                hull.constraints[i].bound++;
            }
        }
    }
    assert_int_equal(needed, (1U << hull.count) - 1);
}

/* The result has the points that reach the first shape by going one way in time. */
static void assert_delays(const struct stage *stage, int64_t direction)
{
    struct shape result = shape_of(stage, stage->zones[0]);
    EACH_POINT (stage, point) {
        bool reaches = false;
        for (int64_t ticks = 0; ticks <= stage->horizon && !reaches; ticks++) {
            reaches = shape_has(stage, &stage->shapes[0], delayed(stage, point, direction * ticks));
        }
        assert_int_equal(shape_has(stage, &result, point), reaches);
    }
}

static void up_adds_the_future(struct stage *stage)
{
    zone_up(stage->space, stage->zones[0]);
    assert_delays(stage, -1);
}

static void down_adds_the_past(struct stage *stage)
{
    zone_down(stage->space, stage->zones[0]);
    assert_delays(stage, 1);
}

static uint32_t random_clock(const struct stage *stage)
{
    return (uint32_t)(1 + random_below(stage->dimension - 1));
}

static struct clock_assignment random_assignment(const struct stage *stage,
                                                 struct clock_assignment *placed)
{
    struct clock_assignment assignment = {.clock = random_clock(stage)};
    assignment.source = random_chance(50) ? random_clock(stage) : 0;
    int64_t least = assignment.source || random_chance(10) ? -stage->largest : 0;
    assignment.value = (int32_t)random_between(least, stage->largest);
    *placed =
        (struct clock_assignment){stage->places[assignment.clock], stage->places[assignment.source],
                                  (int32_t)(assignment.value * stage->scale)};
    return assignment;
}

static struct point assigned(const struct stage *stage, struct point before,
                             const struct clock_assignment *assignments, size_t count)
{
    struct point after = before;
    for (size_t i = 0; i < count; i++) {
        after.at[assignments[i].clock] =
            before.at[assignments[i].source] + assignments[i].value * stage->ticks;
    }
    return after;
}

/* Whether the first shape has a point that differs only in `clock`, and that the assignment, if
 * there is one, takes to this point. */
static bool has_origin(const struct stage *stage, struct point point, size_t clock,
                       const struct clock_assignment *assignment)
{
    struct point origin = point;
    for (origin.at[clock] = 0; origin.at[clock] <= 2 * stage->horizon; origin.at[clock]++) {
        if ((!assignment || assigned(stage, origin, assignment, 1).at[clock] == point.at[clock]) &&
            shape_has(stage, &stage->shapes[0], origin)) {
            return true;
        }
    }
    return false;
}

static void a_freed_clock_takes_any_value(struct stage *stage)
{
    uint32_t clock = random_clock(stage);
    zone_free_clock(stage->space, stage->zones[0], stage->places[clock]);
    struct shape result = shape_of(stage, stage->zones[0]);
    EACH_POINT (stage, point) {
        assert_int_equal(shape_has(stage, &result, point), has_origin(stage, point, clock, NULL));
    }
}

static void assigning_moves_every_point(struct stage *stage)
{
    struct clock_assignment placed;
    struct clock_assignment assignment = random_assignment(stage, &placed);
    bool has_points = zone_assign(stage->space, stage->zones[0], &placed, 1);
    struct shape result = outcome(stage, has_points, stage->zones[0]);
    EACH_POINT (stage, point) {
        assert_int_equal(shape_has(stage, &result, point),
                         has_origin(stage, point, assignment.clock, &assignment));
    }
}

static void unassigning_gives_the_points_that_arrive(struct stage *stage)
{
    struct clock_assignment assignments[3];
    struct clock_assignment placed[3];
    size_t count = 1 + random_below(COUNT(assignments));
    for (size_t i = 0; i < count; i++) {
        assignments[i] = random_assignment(stage, &placed[i]);
    }
    bool has_points = zone_unassign(stage->space, stage->zones[0], placed, count);
    struct shape result = outcome(stage, has_points, stage->zones[0]);
    EACH_POINT (stage, point) {
        struct point after = assigned(stage, point, assignments, count);
        assert_int_equal(shape_has(stage, &result, point),
                         shape_has(stage, &stage->shapes[0], after));
    }
}

static void extrapolation_adds_only_equivalent_points(struct stage *stage)
{
    int32_t maxima[256] = {0};
    struct clock_limits limits[MODEL_DIMENSION];
    for (size_t x = 1; x < stage->dimension; x++) {
        int32_t maximum = (int32_t)random_between(NO_LIMIT, stage->largest);
        limits[x] = (struct clock_limits){.lower = maximum, .upper = maximum};
        maxima[stage->places[x]] = (int32_t)larger(NO_LIMIT, maximum * stage->scale);
    }
    zone_extrapolate(stage->space, stage->zones[0], maxima);
    struct shape result = shape_of(stage, stage->zones[0]);
    EACH_POINT (stage, point) {
        if (shape_has(stage, &stage->shapes[0], point)) {
            assert_true(shape_has(stage, &result, point));
        } else if (shape_has(stage, &result, point)) {
            assert_true(shape_simulates(stage, &stage->shapes[0], limits, point));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(zero_has_one_point_and_unbounded_all),
        staged_test(closing_keeps_the_points),
        staged_test(constraining_keeps_the_points_that_satisfy),
        staged_test(intersection_has_the_points_of_both),
        staged_test(relation_compares_the_points),
        staged_test(hull_is_the_smallest_zone_with_both),
        staged_test(up_adds_the_future),
        staged_test(down_adds_the_past),
        staged_test(a_freed_clock_takes_any_value),
        staged_test(assigning_moves_every_point),
        staged_test(unassigning_gives_the_points_that_arrive),
        staged_test(extrapolation_adds_only_equivalent_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
