/* position.h: a state of Spoiler, and its bytes, which mean the same on every thread and rank. */
#pragma once

#include "core/game/algebra.h"

/* The model may be in the location, with its clocks and the new ones in the zone. */
struct configuration {
    uint32_t location;
    zone_id zone;
    /* The values of the new clocks at which it holds. Only silent edges make it less than all. */
    zone_id birth;
    bool is_sure; /* after every word that leads here, some run is */
};

struct position {
    uint32_t skeleton_location;
    zone_id entry; /* the new clocks as the last letter was read, and perhaps later */
    struct configuration *configurations;
    size_t count, capacity;
};

struct configuration *position_add(struct position *position);
void position_release(struct position *position);

/* Zeroed, it is empty. */
struct writing {
    uint8_t *bytes;
    size_t size, capacity;
    zone_id *zones; /* those that the present position has spelled out */
    size_t zone_count, zone_capacity;
};

void writing_release(struct writing *writing);

/* Puts the configurations in order, drops those that others stand for, and appends the bytes.
 * Births are left out. */
void position_write(struct algebra *algebra, struct position *position, struct writing *out);
/* Uses the zones of `scratch`. Each birth is the future of the entry. */
void position_read(struct algebra *algebra, struct position *position, const uint8_t *bytes,
                   size_t size, struct writing *scratch);
