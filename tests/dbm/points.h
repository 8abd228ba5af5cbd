/* points.h: the naive model. A set is a test on points of up to three clocks, tried on a grid that
 * meets every region. The product gets the same clocks scattered among free ones, and the same
 * constants multiplied, so that small sets reach long rows and wide lanes. */
#pragma once

#include "dbm/federation.h"

enum { MODEL_DIMENSION = 4, MOST_SHAPES = 200 };

/* In ticks, of which the grid takes every second, so that there is a tick between any two points.
 */
struct point {
    int64_t at[MODEL_DIMENSION];
};

/* A conjunction, neither closed nor known to have a point. */
struct shape {
    size_t count;
    struct constraint {
        size_t x, y;
        dbm_bound bound;
    } constraints[MODEL_DIMENSION * MODEL_DIMENSION];
};

struct shapes {
    size_t count;
    struct shape items[MOST_SHAPES];
};

struct stage {
    size_t dimension;                 /* of the model */
    int64_t largest;                  /* constant of the model */
    int64_t ticks;                    /* in a unit of time */
    int64_t horizon;                  /* the grid's extent in ticks, beyond any sum of constants */
    int64_t scale;                    /* from the model's constants to the product's */
    uint32_t places[MODEL_DIMENSION]; /* the product's clock for each of the model's */
    enum simd simd;
    struct zone_space *space;
    struct zone *zones[2];
    struct shape shapes[2]; /* random ones, with points, that the zones start as */
};

/* A test that runs `check` on random stages of each instruction set and lane width, and expects no
 * fault. */
struct stage_check {
    void (*check)(struct stage *stage);
};
void on_every_build(void **state);
#define staged_test(check)                                                                         \
    {                                                                                              \
#check, on_every_build, random_restart, NULL, &(struct stage_check)                        \
        {                                                                                          \
            check                                                                                  \
        }                                                                                          \
    }

/* Starts from a zeroed point. False after the last. */
bool next_point(const struct stage *stage, struct point *point);
#define EACH_POINT(stage, point) /* NOLINTNEXTLINE */                                              \
    for (struct point point = {0}, *more = &point; more;                                           \
         more = next_point(stage, more) ? more : NULL)

struct point delayed(const struct stage *stage, struct point point, int64_t ticks);

/* False for a point with a negative clock. */
bool shape_has(const struct stage *stage, const struct shape *shape, struct point point);
bool shapes_have(const struct stage *stage, const struct shapes *shapes, struct point point);

/* Whether some point of the shape can do whatever this one can, under the limits of each clock. */
bool shape_simulates(const struct stage *stage, const struct shape *shape,
                     const struct clock_limits *limits, struct point point);

struct constraint random_constraint(const struct stage *stage);
struct shape random_shape(const struct stage *stage);
/* Draws shapes until one has a point, and puts that into the zone. */
struct shape random_zone(const struct stage *stage, struct zone *zone);

dbm_bound scaled(const struct stage *stage, dbm_bound bound);
/* Writes the constraints into the zone and closes it. */
bool zone_from_shape(const struct stage *stage, struct zone *zone, const struct shape *shape);
/* What the zone says of the model's clocks. */
struct shape shape_of(const struct stage *stage, const struct zone *zone);
/* The same, or a shape with no point if the operation that made the zone says so. */
struct shape outcome(const struct stage *stage, bool has_points, const struct zone *zone);
