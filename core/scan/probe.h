/* probe.h: one search of a view, by the one engine. With a transport it is collective. */
#pragma once

#include "core/scan/strider.h"
#include "parallel/search.h"

struct probe {
    enum search_end end; /* SEARCH_EXHAUSTED unless it was cut short */
    struct search_statistics statistics;
    enum finding finding; /* FOUND_GOAL also stands for an infinite run */
    uint32_t wanted;
    /* To the goal or the failure. The last `lap_length` of them form a loop. */
    struct stride *strides;
    size_t stride_count, lap_length;
};

/* The strides come from `pool`. */
struct probe probe_view(const struct view *view, enum simd simd,
                        const struct search_settings *settings, struct pool *pool);
