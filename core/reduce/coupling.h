/* coupling.h: which processes can interfere with which edges, for stubborn sets. A set of
 * processes is `width` words of bits. */
#pragma once

#include "core/semantics/system.h"

/* What an edge does to a measure that can rise only so often while no time passes. */
enum advance {
    ADVANCE_BACK,
    ADVANCE_NONE,
    ADVANCE_ON,
    ADVANCE_SURELY, /* whatever the other parties do: it resets a clock that is above 0 */
};

struct edge_coupling {
    const uint64_t *enablers; /* who may make its guard true */
    const uint64_t *rivals;   /* those, its partners, and all that it may not commute with */
    enum advance advance;
    bool is_visible; /* to a goal */
};

struct site_coupling {
    /* Of the invariant and of the duty to receive, and the process itself. */
    const uint64_t *rivals;
    const uint32_t *edges;
    size_t edge_count;
    struct clock_atom *ceilings; /* the weak, constant ones */
    size_t ceiling_count;
};

struct process_coupling {
    struct site_coupling *sites;
    struct edge_coupling *edges;
};

struct coupling {
    size_t width;
    struct process_coupling *processes;
    /* If a goal asks for a deadlock, the processes with committed locations; else none. */
    const uint64_t *blockers;
};

struct symmetry;

/* NULL if stubborn sets are unsound or of no use, or the system is too large. `symmetry` is the one
 * that is used with them, or NULL. */
struct coupling *coupling_find(const struct system *system, const struct observations *observations,
                               const struct symmetry *symmetry, struct pool *pool);

static inline bool process_set_has(const uint64_t *set, uint32_t process)
{
    return set[process / 64] >> process % 64 & 1;
}

static inline void process_set_add(uint64_t *set, uint32_t process)
{
    set[process / 64] |= (uint64_t)1 << process % 64;
}

static inline void process_set_join(uint64_t *set, const uint64_t *other, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        set[i] |= other[i];
    }
}
