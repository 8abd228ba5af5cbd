/* cells.h: cuts a zone about the new clocks into boxes, first by clock 0, then by clock 1, and so
 * on. A box reaches as far beyond the zone as it can, so that its guard is short. */
#pragma once

#include "core/game/algebra.h"

struct cutter {
    struct algebra *algebra;
    int32_t step;     /* as in struct game */
    struct cut *cuts; /* rising */
    size_t count, capacity;
    uint32_t last_list;
    struct units box[MAX_NEW_CLOCKS]; /* of the cell that is being visited */
};

/* Gives false to stop. */
typedef bool (*cell_visitor)(void *context, zone_id cell);

void cutter_release(struct cutter *cutter);
void cutter_forget(struct cutter *cutter);
/* Adds algebra_cuts. */
void cutter_add(struct cutter *cutter, zone_id zone, uint32_t condition);
/* Adds the cuts at which this zone starts. */
void cutter_add_start(struct cutter *cutter, zone_id zone);

/* These give false if the visitor or the algebra stopped them. */
bool cutter_each_cell(struct cutter *cutter, zone_id zone, cell_visitor visit, void *context);
/* For the future of a region: visits a few of its regions around the cuts and between them, and
 * leaves `box` alone. */
bool cutter_each_sample(struct cutter *cutter, zone_id zone, cell_visitor visit, void *context);
