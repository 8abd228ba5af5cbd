/* algebra.h: the game's zones as numbers, with a cache of the operations on them. For one thread.
 *
 * A zone has the model's clocks and then the new ones. One that is about the new clocks alone
 * leaves the others free. Equal zones have equal numbers, which last until algebra_tidy.
 *
 * The values of a new clock are counted in units: unit 2c is the point c, and unit 2c + 1 the open
 * interval after it. So the units below `u` are those that satisfy `u` as an upper bound. */
#pragma once

#include "core/game/game.h"
#include "dbm/federation.h"

typedef uint32_t zone_id;
#define NO_ZONE ((zone_id)0) /* the empty one, which no operation takes */
#define ALL_UNITS INT32_MAX

struct units {
    int32_t from, to; /* `to` is not among them, and may be ALL_UNITS */
};

/* Before a unit of a new clock. */
struct cut {
    uint32_t clock;
    int32_t unit;
};

/* How well the new clocks follow the model's active ones, in counts of the latter. */
struct tracking {
    uint32_t unpinned : 10; /* at no fixed distance from any */
    uint32_t unequal : 10;  /* to each */
    uint32_t strayed : 10;  /* from the one with its own number */
};

enum operator_kind {
    OPERATOR_CONDITION = 1,
    OPERATOR_MEET,
    OPERATOR_INCLUDES,
    OPERATOR_BELOW,
    OPERATOR_FROM,
    OPERATOR_FUTURE,
    OPERATOR_ENTER,
    OPERATOR_LAND,
    OPERATOR_TRACKING,
    OPERATOR_CUTS,
    OPERATOR_ENCODE,
    OPERATOR_DECODE,
};

enum { OPERATOR_SHIFT = 28, MEMO_BITS = 15 };

struct memo {
    uint32_t first; /* with the operator above it */
    uint32_t second, third, result;
};

struct algebra {
    const struct game *game;
    struct zone_space *space;
    struct zone *zone, *other;
    uint32_t first_new; /* the number of new clock 0 */
    int32_t *maxima;
    bool *is_expired;
    GArray *cuts;
    void *encoding;
    struct catalogue zones, codes, cut_lists;
    struct memo *memos;

    /* A measure of time that repeats from run to run. */
    uint64_t work, next_poll;
    bool (*goes_on)(void *context);
    void *context;
    bool has_stopped;
};

void algebra_open(struct algebra *algebra, const struct game *game, bool (*goes_on)(void *context),
                  void *context);
void algebra_close(struct algebra *algebra);
/* Forgets all numbers if they take much memory. */
void algebra_tidy(struct algebra *algebra);
/* Once false it stays so, and results mean nothing. That includes a fault of the space. */
bool algebra_goes_on(struct algebra *algebra);

uint32_t algebra_compute(struct algebra *algebra, enum operator_kind kind, uint32_t first,
                         uint32_t second, uint32_t third);

static inline uint32_t algebra_apply(struct algebra *algebra, enum operator_kind kind,
                                     uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t tagged = (uint32_t)kind << OPERATOR_SHIFT | first;
    uint32_t hash = tagged * 0x9e3779b1U + second * 0x85ebca6bU + third * 0xc2b2ae35U;
    struct memo *memo = &algebra->memos[hash >> (32 - MEMO_BITS)];
    algebra->work++;
    if (memo->first != tagged || memo->second != second || memo->third != third) {
        *memo = (struct memo){tagged, second, third,
                              algebra_compute(algebra, kind, first, second, third)};
    }
    return memo->result;
}

/* Valid until the next operation. */
static inline const struct zone *algebra_zone(const struct algebra *algebra, zone_id zone)
{
    return (const struct zone *)(algebra->zones.bytes + (zone - 1) * algebra->space->zone_bytes);
}

zone_id algebra_zero(struct algebra *algebra);

/* May be NO_ZONE. */
static inline zone_id algebra_condition(struct algebra *algebra, uint32_t condition)
{
    return algebra_apply(algebra, OPERATOR_CONDITION, condition, 0, 0);
}

/* This one does take NO_ZONE. */
static inline zone_id algebra_meet(struct algebra *algebra, zone_id first, zone_id second)
{
    return first && second ? algebra_apply(algebra, OPERATOR_MEET, first, second, 0) : NO_ZONE;
}

static inline bool algebra_includes(struct algebra *algebra, zone_id outer, zone_id inner)
{
    return outer == inner || algebra_apply(algebra, OPERATOR_INCLUDES, outer, inner, 0);
}

/* The units of a new clock that the zone has. All that lie above the largest constant count as the
 * first of those. */
struct units algebra_span(const struct algebra *algebra, zone_id zone, uint32_t clock);
/* May be NO_ZONE. */
zone_id algebra_clip(struct algebra *algebra, zone_id zone, uint32_t clock, struct units units);

/* For a zone about the new clocks alone. */
static inline zone_id algebra_future(struct algebra *algebra, zone_id zone)
{
    return algebra_apply(algebra, OPERATOR_FUTURE, zone, 0, 0);
}

/* Adds the points that a delay, forwards or backwards, takes into that zone. */
void algebra_add_lines(struct algebra *algebra, struct federation *lines, zone_id zone);

/* What is kept of the new clocks, when these are reset in the zone. */
static inline zone_id algebra_enter(struct algebra *algebra, zone_id zone, clock_set resets)
{
    return algebra_apply(algebra, OPERATOR_ENTER, zone, resets, 0);
}

/* The relation that is kept after an effect and these resets. No delay leaves it. */
static inline zone_id algebra_land(struct algebra *algebra, zone_id zone, uint32_t effect,
                                   clock_set resets)
{
    return algebra_apply(algebra, OPERATOR_LAND, zone, effect, resets);
}

/* Of a relation that has landed with this effect. */
static inline struct tracking algebra_tracking(struct algebra *algebra, zone_id relation,
                                               uint32_t effect)
{
    union {
        uint32_t word;
        struct tracking tracking;
    } result = {algebra_apply(algebra, OPERATOR_TRACKING, relation, effect, 0)};
    return result.tracking;
}

/* The item of `cut_lists` whose cuts tell apart, as well as they can, where in the zone each of the
 * condition's tests holds. */
static inline uint32_t algebra_cuts(struct algebra *algebra, zone_id zone, uint32_t condition)
{
    return algebra_apply(algebra, OPERATOR_CUTS, zone, condition, 0);
}

/* The item of `codes` that means the zone on every thread and rank. */
static inline uint32_t algebra_encode(struct algebra *algebra, zone_id zone)
{
    return algebra_apply(algebra, OPERATOR_ENCODE, zone, 0, 0);
}

static inline zone_id algebra_decode(struct algebra *algebra, const void *bytes, size_t size)
{
    return algebra_apply(algebra, OPERATOR_DECODE, catalogue_add(&algebra->codes, bytes, size), 0,
                         0);
}
