#include "core/game/cells.h"

#include <string.h>

void cutter_release(struct cutter *cutter)
{
    g_free(cutter->cuts);
}

void cutter_forget(struct cutter *cutter)
{
    cutter->count = 0;
    cutter->last_list = NOT_LISTED;
}

/* The position of the first cut after this one. */
static size_t position_after(const struct cutter *self, struct cut cut)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        size_t middle = (low + high) / 2;
        struct cut other = self->cuts[middle];
        if (other.clock < cut.clock || (other.clock == cut.clock && other.unit <= cut.unit)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void insert(struct cutter *self, struct cut cut)
{
    size_t at = position_after(self, cut);
    if (at > 0 && self->cuts[at - 1].clock == cut.clock && self->cuts[at - 1].unit == cut.unit) {
        return;
    }
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 1;
        self->cuts = g_renew(struct cut, self->cuts, self->capacity);
    }
    memmove(self->cuts + at + 1, self->cuts + at, (self->count++ - at) * sizeof cut);
    self->cuts[at] = cut;
}

void cutter_add(struct cutter *cutter, zone_id zone, uint32_t condition)
{
    uint32_t list = algebra_cuts(cutter->algebra, zone, condition);
    if (list != cutter->last_list) {
        const struct cut *cuts = catalogue_item(&cutter->algebra->cut_lists, list);
        for (size_t i = catalogue_size(&cutter->algebra->cut_lists, list) / sizeof *cuts; i > 0;) {
            insert(cutter, cuts[--i]);
        }
        cutter->last_list = list;
    }
}

void cutter_add_start(struct cutter *cutter, zone_id zone)
{
    for (uint32_t clock = 0; clock < cutter->algebra->game->clock_count; clock++) {
        insert(cutter, (struct cut){clock, algebra_span(cutter->algebra, zone, clock).from});
    }
}

static int32_t listed_cut_after(const struct cutter *self, uint32_t clock, int32_t unit)
{
    size_t at = position_after(self, (struct cut){clock, unit});
    return at < self->count && self->cuts[at].clock == clock ? self->cuts[at].unit : ALL_UNITS;
}

/* Each multiple of the step is a cell of its own. */
static int32_t stepped_cut_after(const struct cutter *self, int32_t step, int32_t unit)
{
    if (step == 0) {
        return ALL_UNITS;
    }
    int64_t period = 2 * (int64_t)step;
    int64_t next = unit % period == 0 ? unit + 1 : (unit / period + 1) * period;
    return next > dbm_weak(self->algebra->game->max_constant) ? ALL_UNITS : (int32_t)next;
}

static bool cut_from(struct cutter *self, zone_id zone, uint32_t clock, cell_visitor visit,
                     void *context)
{
    if (clock == self->algebra->game->clock_count) {
        return algebra_goes_on(self->algebra) && visit(context, zone);
    }
    struct units span = algebra_span(self->algebra, zone, clock);
    struct units *piece = &self->box[clock];
    *piece = (struct units){0, 0};
    for (int32_t unit = span.from; piece->to != ALL_UNITS; unit = piece->to) {
        int32_t next =
            MIN(listed_cut_after(self, clock, unit), stepped_cut_after(self, self->step, unit));
        *piece = (struct units){piece->to, next < span.to ? next : ALL_UNITS};
        zone_id part = algebra_clip(self->algebra, zone, clock, *piece);
        if (!part || !cut_from(self, part, clock + 1, visit, context)) {
            return false;
        }
    }
    return true;
}

bool cutter_each_cell(struct cutter *cutter, zone_id zone, cell_visitor visit, void *context)
{
    return cut_from(cutter, zone, 0, visit, context);
}

static zone_id clip_to_unit(struct cutter *self, zone_id zone, uint32_t clock, int32_t unit)
{
    return algebra_clip(self->algebra, zone, clock,
                        (struct units){unit, stepped_cut_after(self, 1, unit)});
}

/* Visits the first region in which the clock is in this unit. */
static bool visit_sample(struct cutter *self, zone_id zone, struct cut at, cell_visitor visit,
                         void *context)
{
    zone = clip_to_unit(self, zone, at.clock, at.unit);
    for (uint32_t clock = 0; zone && clock < self->algebra->game->clock_count; clock++) {
        zone = clip_to_unit(self, zone, clock, algebra_span(self->algebra, zone, clock).from);
    }
    return algebra_goes_on(self->algebra) && visit(context, zone);
}

bool cutter_each_sample(struct cutter *cutter, zone_id zone, cell_visitor visit, void *context)
{
    int32_t end = (int32_t)dbm_weak(cutter->algebra->game->max_constant) + 1;
    bool goes_on = true;
    for (uint32_t clock = 0; goes_on && clock < cutter->algebra->game->clock_count; clock++) {
        for (int32_t from = algebra_span(cutter->algebra, zone, clock).from;
             goes_on && from < end;) {
            int32_t to = MIN(listed_cut_after(cutter, clock, from), end);
            int32_t units[] = {from, from | 1, (from + (to - from) / 2) | 1, to - 1};
            for (size_t i = 0; goes_on && i < G_N_ELEMENTS(units); i++) {
                if (units[i] < to && (i == 0 || units[i] != units[i - 1])) {
                    goes_on =
                        visit_sample(cutter, zone, (struct cut){clock, units[i]}, visit, context);
                }
            }
            from = to;
        }
    }
    return goes_on;
}
