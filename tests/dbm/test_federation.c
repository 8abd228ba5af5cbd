/* What each federation operation means, point by point. */
#include "tests/dbm/points.h"
#include "tests/dbm/support.h"

/* A federation, with the shapes that it was made from. */
struct operand {
    struct federation federation;
    struct shapes shapes;
};

static struct operand first, second;
static struct shapes result;

static void draw(struct stage *stage, struct operand *operand, size_t count)
{
    federation_release(&operand->federation);
    operand->shapes.count = count;
    for (size_t i = 0; i < count; i++) {
        do {
            operand->shapes.items[i] = random_zone(stage, stage->zones[1]);
        } while (operand->shapes.items[i].count < 2 && random_chance(90));
        federation_add(stage->space, &operand->federation, stage->zones[1]);
    }
}

static void draw_operands(struct stage *stage)
{
    draw(stage, &first, random_below(5));
    draw(stage, &second, random_below(5));
}

static int release_operands(void **state)
{
    (void)state;
    federation_release(&first.federation);
    federation_release(&second.federation);
    return 0;
}

/* Sets `result`, and checks that no zone includes another. */
static void observe(const struct stage *stage, const struct federation *federation)
{
    assert_in_range(federation->count, 0, MOST_SHAPES);
    assert_int_equal(federation_is_empty(federation), federation->count == 0);
    result.count = federation->count;
    for (size_t i = 0; i < federation->count; i++) {
        const struct zone *zone = federation_zone(stage->space, federation, i);
        result.items[i] = outcome(stage, true, zone);
        for (size_t k = 0; k < i; k++) {
            const struct zone *other = federation_zone(stage->space, federation, k);
            assert_int_equal(zone_relation(stage->space, zone, other), RELATION_NONE);
        }
    }
}

/* Which points the first federation must have now. */
enum { FIRST_ONLY = 1 << 1, SECOND_ONLY = 1 << 2, BOTH = 1 << 3 };

static void assert_points(const struct stage *stage, unsigned kept)
{
    observe(stage, &first.federation);
    EACH_POINT (stage, point) {
        unsigned kind = shapes_have(stage, &first.shapes, point) +
                        2 * shapes_have(stage, &second.shapes, point);
        assert_int_equal(shapes_have(stage, &result, point), kept >> kind & 1);
    }
}

static void copying_keeps_the_points(struct stage *stage)
{
    draw_operands(stage);
    federation_copy(stage->space, &first.federation, &second.federation);
    assert_points(stage, SECOND_ONLY | BOTH);
}

static void adding_says_whether_a_zone_was_there(struct stage *stage)
{
    draw(stage, &first, random_below(5));
    unsigned including = (1U << first.shapes.count) - 1;
    EACH_POINT (stage, point) {
        for (size_t i = 0; i < first.shapes.count; i++) {
            if (shape_has(stage, &stage->shapes[0], point) &&
                !shape_has(stage, &first.shapes.items[i], point)) {
                including &= ~(1U << i);
            }
        }
    }
    assert_int_equal(federation_add(stage->space, &first.federation, stage->zones[0]), !including);
}

static void union_has_the_points_of_either(struct stage *stage)
{
    draw_operands(stage);
    federation_unite(stage->space, &first.federation, &second.federation);
    assert_points(stage, FIRST_ONLY | SECOND_ONLY | BOTH);
}

static void intersection_has_the_points_of_both(struct stage *stage)
{
    draw_operands(stage);
    if (second.federation.count == 1) {
        federation_intersect_zone(stage->space, &first.federation,
                                  federation_zone(stage->space, &second.federation, 0));
    } else {
        federation_intersect(stage->space, &first.federation, &second.federation);
    }
    assert_points(stage, BOTH);
}

static void difference_has_the_points_of_the_first_only(struct stage *stage)
{
    draw_operands(stage);
    federation_subtract(stage->space, &first.federation, &second.federation);
    assert_points(stage, FIRST_ONLY);
}

/* However many entries its closure fills in. */
static void subtracting_a_half_space_leaves_one_piece(struct stage *stage)
{
    draw(stage, &first, 1);
    struct shape half = {1, {random_constraint(stage)}};
    if (zone_from_shape(stage, stage->zones[0], &half)) {
        federation_subtract_zone(stage->space, &first.federation, stage->zones[0]);
        assert_in_range(first.federation.count, 0, 1);
    }
}

/* Keeps the points of the first federation, in more zones. */
static void shatter(struct stage *stage)
{
    struct federation inside = {0};
    federation_copy(stage->space, &inside, &first.federation);
    federation_intersect_zone(stage->space, &inside, stage->zones[0]);
    federation_subtract_zone(stage->space, &first.federation, stage->zones[0]);
    federation_unite(stage->space, &first.federation, &inside);
    federation_release(&inside);
}

static void inclusion_ignores_how_a_set_is_cut(struct stage *stage)
{
    draw_operands(stage);
    shatter(stage);
    bool expected = true;
    EACH_POINT (stage, point) {
        expected &=
            !shapes_have(stage, &second.shapes, point) || shapes_have(stage, &first.shapes, point);
    }
    assert_int_equal(federation_includes(stage->space, &first.federation, &second.federation),
                     expected);
}

static void merging_keeps_the_points(struct stage *stage)
{
    draw_operands(stage);
    shatter(stage);
    federation_merge(stage->space, &first.federation);
    assert_points(stage, FIRST_ONLY | BOTH);
}

static void merging_mends_a_halved_zone(struct stage *stage)
{
    draw(stage, &first, 1);
    struct shape half = {1, {random_constraint(stage)}};
    if (zone_from_shape(stage, stage->zones[0], &half)) {
        shatter(stage);
    }
    federation_merge(stage->space, &first.federation);
    assert_int_equal(first.federation.count, 1);
}

/* `result` has the points that reach the first operand without touching the second. */
static void assert_predecessors(const struct stage *stage)
{
    int64_t longest = (stage->largest + 1) * stage->ticks;
    EACH_POINT (stage, point) {
        bool arrives = false;
        for (int64_t ticks = 0; ticks <= longest && !arrives; ticks++) {
            struct point later = delayed(stage, point, ticks);
            if (shapes_have(stage, &second.shapes, later)) {
                break;
            }
            arrives = shapes_have(stage, &first.shapes, later);
        }
        assert_int_equal(shapes_have(stage, &result, point), arrives);
    }
}

static void down_adds_the_past(struct stage *stage)
{
    draw(stage, &first, random_below(5));
    draw(stage, &second, 0);
    federation_down(stage->space, &first.federation);
    observe(stage, &first.federation);
    assert_predecessors(stage);
}

static void timed_predecessors_reach_good_before_bad(struct stage *stage)
{
    draw_operands(stage);
    struct federation safe = {0};
    federation_add(stage->space, &safe, stage->zones[0]);
    federation_timed_predecessors(stage->space, &safe, &first.federation, &second.federation);
    observe(stage, &safe);
    federation_release(&safe);
    assert_predecessors(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(copying_keeps_the_points),
        staged_test(adding_says_whether_a_zone_was_there),
        staged_test(union_has_the_points_of_either),
        staged_test(intersection_has_the_points_of_both),
        staged_test(difference_has_the_points_of_the_first_only),
        staged_test(subtracting_a_half_space_leaves_one_piece),
        staged_test(inclusion_ignores_how_a_set_is_cut),
        staged_test(merging_keeps_the_points),
        staged_test(merging_mends_a_halved_zone),
        staged_test(down_adds_the_past),
        staged_test(timed_predecessors_reach_good_before_bad),
    };
    return cmocka_run_group_tests(tests, NULL, release_operands);
}
