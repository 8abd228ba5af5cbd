/* What a signature means: covering is inclusion up to simulation, and nothing else is lost. */
#include "dbm/signature.h"
#include "tests/dbm/points.h"
#include "tests/dbm/support.h"
#include "tests/dbm/zones.h"

#include <stdlib.h>

enum { MOST_CLOCKS = 210, MOST_BYTES = 4 * MOST_CLOCKS * MOST_CLOCKS + SIGNATURE_SLACK };

struct limits {
    struct clock_limits clocks[MOST_CLOCKS];
    const struct clock_limits *pointers[MOST_CLOCKS];
    struct clock_limits model[MODEL_DIMENSION];
    size_t lane_bytes;
};

static char signatures[2][MOST_BYTES];

/* In the model's units, for all of the product's clocks. */
static void choose_limits(const struct stage *stage, struct limits *limits)
{
    limits->lane_bytes = signature_lane_bytes(stage->largest * stage->scale);
    limits->clocks[0] = (struct clock_limits){0};
    for (size_t x = 1; x < stage->space->dimension; x++) {
        int64_t lower = random_between(NO_LIMIT, stage->largest);
        int64_t upper = random_between(NO_LIMIT, stage->largest);
        limits->clocks[x].lower = (int32_t)larger(NO_LIMIT, lower * stage->scale);
        limits->clocks[x].upper = (int32_t)larger(NO_LIMIT, upper * stage->scale);
        limits->pointers[x] = &limits->clocks[x];
        for (size_t m = 1; m < stage->dimension; m++) {
            if (stage->places[m] == x) {
                limits->model[m].lower = (int32_t)lower;
                limits->model[m].upper = (int32_t)upper;
            }
        }
    }
}

static size_t sign(const struct stage *stage, const struct limits *limits, size_t which)
{
    return signature_from_zone(stage->space, stage->zones[which], limits->pointers,
                               limits->lane_bytes, signatures[which]);
}

static bool is_simulated(const struct stage *stage, const struct limits *limits,
                         const struct shape *shape, const struct shape *by)
{
    EACH_POINT (stage, point) {
        if (shape_has(stage, shape, point) && !shape_has(stage, by, point) &&
            !shape_simulates(stage, by, limits->model, point)) {
            return false;
        }
    }
    return true;
}

static void covering_is_simulation_of_every_point(struct stage *stage)
{
    struct limits limits;
    choose_limits(stage, &limits);
    const struct signature_order *order = signature_order(stage->simd, limits.lane_bytes);
    for (int pairs = 0; pairs < 8; pairs++) {
        stage->shapes[pairs % 2] = random_zone(stage, stage->zones[pairs % 2]);
        size_t size = sign(stage, &limits, 0);
        assert_int_equal(sign(stage, &limits, 1), size);
        bool is_covered = is_simulated(stage, &limits, &stage->shapes[0], &stage->shapes[1]);
        bool covers = is_simulated(stage, &limits, &stage->shapes[1], &stage->shapes[0]);
        assert_int_equal(order->compare(signatures[0], signatures[1], size),
                         (is_covered ? RELATION_COVERED : 0) | (covers ? RELATION_COVERS : 0));
    }
}

static void a_rebuilt_zone_adds_only_simulated_points(struct stage *stage)
{
    struct limits limits;
    choose_limits(stage, &limits);
    sign(stage, &limits, 0);
    signature_to_zone(stage->space, stage->zones[1], limits.pointers, limits.lane_bytes,
                      signatures[0]);
    struct shape rebuilt = shape_of(stage, stage->zones[1]);
    EACH_POINT (stage, point) {
        assert_true(!shape_has(stage, &stage->shapes[0], point) ||
                    shape_has(stage, &rebuilt, point));
    }
    assert_true(is_simulated(stage, &limits, &rebuilt, &stage->shapes[0]));
}

static void large_zones_keep_their_signature_when_rebuilt(struct stage *stage)
{
    struct limits limits;
    choose_limits(stage, &limits);
    struct zone_space *space = stage->space;
    struct reference *reference = reference_new(space->dimension);
    random_reference(reference, stage->largest * stage->scale);
    load_zone(space, stage->zones[0], reference);
    size_t size = reference_signature(reference, limits.clocks, limits.lane_bytes, signatures[1]);
    free(reference);
    assert_int_equal(sign(stage, &limits, 0), size);
    assert_memory_equal(signatures[0], signatures[1], size);

    signature_to_zone(space, stage->zones[1], limits.pointers, limits.lane_bytes, signatures[0]);
    assert_true(zone_includes(space, stage->zones[1], stage->zones[0]));
    assert_int_equal(sign(stage, &limits, 1), size);
    assert_memory_equal(signatures[0], signatures[1], size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(covering_is_simulation_of_every_point),
        staged_test(a_rebuilt_zone_adds_only_simulated_points),
        staged_test(large_zones_keep_their_signature_when_rebuilt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
