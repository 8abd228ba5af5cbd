/* Random operations on large zones, in all builds at once, against the scalar reference. Constants
 * are chosen to strain each lane width in turn: a build must be exact or report an overflow. */
#include "tests/dbm/support.h"
#include "tests/dbm/zones.h"

#include <stdlib.h>

enum { MOST_CLOCKS = 201, MOST_BUILDS = 3 * SIMD_COUNT, OPERATIONS_IN_A_WALK = 14 };

enum kind {
    CLOSE,
    CONSTRAIN,
    INTERSECT,
    HULL,
    UP,
    DOWN,
    FREE_CLOCK,
    ASSIGN,
    UNASSIGN,
    EXTRAPOLATE,
    KIND_COUNT
};

struct operation {
    enum kind kind;
    size_t x, y, clock;
    dbm_bound bound;
    struct clock_assignment assignments[3];
    size_t assignment_count;
    int32_t maxima[MOST_CLOCKS];
};

struct build {
    struct zone_space *space;
    struct zone *zone, *other;
};

struct walk {
    size_t dimension, build_count;
    int64_t largest;
    struct reference *zone, *other, *next;
    struct build builds[MOST_BUILDS];
};

static uint32_t random_clock(const struct walk *walk)
{
    return (uint32_t)(1 + random_below(walk->dimension - 1));
}

/* Often right at an end of the range that x - y has. */
static dbm_bound random_bound(const struct walk *walk, size_t x, size_t y)
{
    dbm_bound end = random_chance(50) ? AT(walk->zone, x, y) : -AT(walk->zone, y, x);
    if (llabs(end) == DBM_INFINITY || random_chance(30)) {
        return random_between(-2 * walk->largest, 2 * walk->largest + 1);
    }
    return end + random_between(-3, 3);
}

static void choose(const struct walk *walk, struct operation *operation)
{
    operation->kind = (enum kind)random_below(walk->dimension > 1 ? KIND_COUNT : FREE_CLOCK);
    operation->x = random_below(walk->dimension);
    operation->y = random_below(walk->dimension);
    operation->bound = random_bound(walk, operation->x, operation->y);
    operation->clock = random_clock(walk);
    operation->assignment_count = 1 + random_below(COUNT(operation->assignments));
    for (size_t i = 0; i < operation->assignment_count; i++) {
        uint32_t source = random_chance(25) ? random_clock(walk) : 0;
        int64_t value = random_between(source ? -walk->largest : 0, walk->largest);
        operation->assignments[i] =
            (struct clock_assignment){random_clock(walk), source, (int32_t)value};
    }
    for (size_t x = 1; x < walk->dimension; x++) {
        operation->maxima[x] = random_chance(5) ? NO_LIMIT : (int32_t)random_below(walk->largest);
    }
}

static bool apply(const struct build *build, const struct operation *operation)
{
    struct zone_space *space = build->space;
    struct zone *zone = build->zone;
    switch (operation->kind) {
    case CLOSE:
        return zone_close(space, zone);
    case CONSTRAIN:
        return zone_constrain(space, zone, operation->x, operation->y, operation->bound);
    case INTERSECT:
        return zone_intersect(space, zone, build->other);
    case ASSIGN:
        return zone_assign(space, zone, operation->assignments, operation->assignment_count);
    case UNASSIGN:
        return zone_unassign(space, zone, operation->assignments, operation->assignment_count);
    case HULL:
        zone_hull(space, zone, build->other);
        break;
    case UP:
        zone_up(space, zone);
        break;
    case DOWN:
        zone_down(space, zone);
        break;
    case FREE_CLOCK:
        zone_free_clock(space, zone, operation->clock);
        break;
    default:
        zone_extrapolate(space, zone, operation->maxima);
    }
    return true;
}

static struct clock_assignment origin_of(const struct operation *operation, size_t clock)
{
    struct clock_assignment origin = {(uint32_t)clock, (uint32_t)clock, 0};
    for (size_t i = 0; i < operation->assignment_count; i++) {
        origin = operation->assignments[i].clock == clock ? operation->assignments[i] : origin;
    }
    return origin;
}

static bool expect_image(struct reference *zone, const struct operation *operation)
{
    for (size_t x = 1; x < zone->dimension; x++) {
        struct clock_assignment origin = origin_of(operation, x);
        if (!reference_constrain(zone, 0, origin.source, dbm_weak(origin.value))) {
            return false;
        }
    }
    reference_assign(zone, operation->assignments, operation->assignment_count);
    return true;
}

/* Substitutes the assignments into every constraint. */
static void expect_origins(const struct walk *walk, const struct operation *operation)
{
    reference_unbounded(walk->next);
    for (size_t x = 0; x < walk->dimension; x++) {
        for (size_t y = 0; y < walk->dimension; y++) {
            struct clock_assignment left = origin_of(operation, x);
            struct clock_assignment right = origin_of(operation, y);
            dbm_bound *entry = &AT(walk->next, left.source, right.source);
            if (AT(walk->zone, x, y) != DBM_INFINITY) {
                int64_t shift = (int64_t)right.value - left.value;
                *entry = smaller(*entry, AT(walk->zone, x, y) + 2 * shift);
            }
        }
    }
}

static dbm_bound extrapolated(const int32_t *maxima, size_t x, size_t y, dbm_bound bound)
{
    if (maxima[x] == NO_LIMIT || maxima[y] == NO_LIMIT) {
        return x == 0 ? DBM_ZERO : DBM_INFINITY;
    }
    return bound > dbm_weak(maxima[x]) ? DBM_INFINITY : larger(bound, dbm_strict(-maxima[y]));
}

/* An entry off the diagonal, by the operation's definition and before closing. */
static dbm_bound expect_entry(const struct walk *walk, const struct operation *operation, size_t x,
                              size_t y)
{
    dbm_bound bound = AT(walk->zone, x, y);
    switch (operation->kind) {
    case INTERSECT:
        return smaller(bound, AT(walk->other, x, y));
    case HULL:
        return larger(bound, AT(walk->other, x, y));
    case UP:
        return y == 0 ? DBM_INFINITY : bound;
    case DOWN:
        return x == 0 ? DBM_ZERO : bound;
    case FREE_CLOCK:
        if (x == operation->clock || y == operation->clock) {
            return x == 0 ? DBM_ZERO : DBM_INFINITY;
        }
        return bound;
    case EXTRAPOLATE:
        return extrapolated(operation->maxima, x, y, bound);
    default:
        return bound;
    }
}

static bool expect(const struct walk *walk, const struct operation *operation)
{
    reference_copy(walk->next, walk->zone);
    if (operation->kind == CONSTRAIN) {
        return reference_constrain(walk->next, operation->x, operation->y, operation->bound);
    }
    if (operation->kind == ASSIGN) {
        return expect_image(walk->next, operation);
    }
    for (size_t x = 0; x < walk->dimension; x++) {
        for (size_t y = 0; y < walk->dimension; y++) {
            AT(walk->next, x, y) = x == y ? DBM_ZERO : expect_entry(walk, operation, x, y);
        }
    }
    if (operation->kind == UNASSIGN) {
        expect_origins(walk, operation);
    }
    return reference_close(walk->next);
}

/* Drops entries and tightens a few, which may make a negative cycle. */
static void unclose(struct walk *walk)
{
    for (size_t count = walk->dimension * walk->dimension; count > 0; count--) {
        size_t x = random_below(walk->dimension);
        size_t y = random_below(walk->dimension);
        if (x != y && count <= 2) {
            AT(walk->zone, x, y) = smaller(AT(walk->zone, x, y), random_bound(walk, x, y));
        } else if (x != y && x != 0) {
            AT(walk->zone, x, y) = DBM_INFINITY;
        }
    }
}

static void check_relation(const struct walk *walk, const struct build *build)
{
    unsigned expected = RELATION_EQUAL;
    for (size_t i = 0; i < walk->dimension * walk->dimension; i++) {
        expected &= walk->next->bounds[i] > walk->other->bounds[i] ? RELATION_COVERS : ~0U;
        expected &= walk->next->bounds[i] < walk->other->bounds[i] ? RELATION_COVERED : ~0U;
    }
    assert_int_equal(zone_relation(build->space, build->zone, build->other), expected);
    assert_int_equal(zone_includes(build->space, build->other, build->zone),
                     (expected & RELATION_COVERED) != 0);
}

static void check_build(const struct walk *walk, const struct build *build,
                        const struct operation *operation, bool has_points)
{
    struct zone_space *space = build->space;
    space->fault = ZONE_FAULT_NONE;
    load_zone(space, build->zone, walk->zone);
    load_zone(space, build->other, walk->other);
    bool reported = apply(build, operation);
    if (space->fault) {
        assert_int_equal(space->fault, ZONE_FAULT_OVERFLOW);
        assert_true(space->lane_bytes < ZONE_WIDEST_LANE &&
                    space->lane_bytes <= zone_lane_bytes(walk->dimension, 4 * walk->largest));
        return;
    }
    assert_int_equal(reported, has_points);
    if (has_points) {
        assert_zone_equal(space, build->zone, walk->next);
        check_relation(walk, build);
    }
}

static void take_walk(struct walk *walk)
{
    static const int64_t largest[] = {3, 100, 4000, 8191, 16383, 1 << 28, DBM_MAX_CONSTANT};
    walk->largest = largest[random_below(COUNT(largest))];
    random_reference(walk->zone, walk->largest);
    random_reference(walk->other, walk->largest);
    for (int i = 0; i < OPERATIONS_IN_A_WALK; i++) {
        struct operation operation = {0};
        choose(walk, &operation);
        if (operation.kind == CLOSE) {
            unclose(walk);
        }
        bool has_points = expect(walk, &operation);
        for (size_t b = 0; b < walk->build_count; b++) {
            check_build(walk, &walk->builds[b], &operation, has_points);
        }
        if (has_points) {
            reference_copy(random_chance(25) ? walk->other : walk->zone, walk->next);
        }
        if (operation.kind == CLOSE) {
            reference_copy(walk->zone, has_points ? walk->next : walk->other);
        }
    }
}

/* Every build that can hold the zone gives the bytes of the first, and reads them back. */
static void check_encoding(struct walk *walk)
{
    static const int64_t largest[] = {0, 20, 62, 63, 64, 16383, 16384, DBM_MAX_CONSTANT};
    random_reference(walk->zone, largest[random_below(COUNT(largest))]);
    const struct build *widest = &walk->builds[walk->build_count - 1];
    char *expected = allocate(zone_encoding_limit(widest->space), 1);
    load_zone(widest->space, widest->zone, walk->zone);
    size_t size = zone_encode(widest->space, widest->zone, expected);
    for (size_t b = 0; b < walk->build_count; b++) {
        const struct build *build = &walk->builds[b];
        build->space->fault = ZONE_FAULT_NONE;
        assert_int_equal(zone_decode(build->space, build->other, expected), size);
        if (!build->space->fault) {
            assert_zone_equal(build->space, build->other, walk->zone);
            char *bytes = allocate(zone_encoding_limit(build->space), 1);
            assert_int_equal(zone_encode(build->space, build->other, bytes), size);
            assert_memory_equal(bytes, expected, size);
            free(bytes);
        }
    }
    assert_int_equal(widest->space->fault, ZONE_FAULT_NONE);
    free(expected);
}

static void repeat_in_dimension(size_t dimension, void (*check)(struct walk *))
{
    struct walk walk = {.dimension = dimension,
                        .zone = reference_new(dimension),
                        .other = reference_new(dimension),
                        .next = reference_new(dimension)};
    EACH_SIMD (simd) {
        for (size_t lane_bytes = 2; lane_bytes <= ZONE_WIDEST_LANE; lane_bytes *= 2) {
            struct zone_space *space = zone_space_new(simd, lane_bytes, dimension);
            assert_non_null(space);
            walk.builds[walk.build_count++] =
                (struct build){space, zone_new(space), zone_new(space)};
        }
    }
    for (size_t rounds = 1 + 20000 / (40 + dimension * dimension); rounds > 0; rounds--) {
        check(&walk);
    }
    for (size_t b = 0; b < walk.build_count; b++) {
        free(walk.builds[b].zone);
        free(walk.builds[b].other);
        zone_space_free(walk.builds[b].space);
    }
    free(walk.zone);
    free(walk.other);
    free(walk.next);
}

static void repeat_in_all_dimensions(void (*check)(struct walk *))
{
    static const size_t dimensions[] = {1,  2,  3,  4,  5,  7,  8,  9,   13,         16,
                                        17, 25, 32, 33, 49, 64, 65, 100, MOST_CLOCKS};
    for (size_t i = 0; i < COUNT(dimensions); i++) {
        repeat_in_dimension(dimensions[i], check);
    }
}

static void operations_are_exact_or_report_an_overflow(void **state)
{
    (void)state;
    repeat_in_all_dimensions(take_walk);
}

static void the_byte_form_is_the_same_in_every_build(void **state)
{
    (void)state;
    repeat_in_all_dimensions(check_encoding);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        seeded_test(operations_are_exact_or_report_an_overflow),
        seeded_test(the_byte_form_is_the_same_in_every_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
