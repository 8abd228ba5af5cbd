/* What a state allows before the next letter: silent edges, acceptance and delays. */
#include "core/game/referee.h"

static bool stands_for(struct algebra *algebra, const struct configuration *old,
                       const struct configuration *new)
{
    if (old->location != new->location) {
        return false;
    }
    if (!new->is_sure) {
        return algebra_includes(algebra, old->zone, new->zone);
    }
    return old->is_sure && algebra_includes(algebra, old->birth, new->birth) &&
           algebra_includes(algebra, old->zone, new->zone) &&
           (game_is_frugal(algebra->game) ||
            algebra_meet(algebra, old->zone, new->birth) == new->zone);
}

struct silent_step {
    struct referee *referee;
    struct configuration source;
    const struct board_edge *edge;
    zone_id guard;
};

/* Whether no run enters the state when its time to pass through the cell is already over. */
static bool is_ahead(struct referee *self, zone_id cell)
{
    struct algebra *algebra = &self->algebra;
    zone_id not_before = algebra_meet(algebra, self->position.entry, algebra_future(algebra, cell));
    return !not_before || algebra_includes(algebra, cell, not_before);
}

static void add_milestone(struct referee *self, uint32_t mark, const struct configuration *after)
{
    if (self->milestones) {
        g_array_append_vals(self->milestones,
                            &(struct milestone){mark, after->birth, after->is_sure}, 1);
    }
}

static bool take_silently(void *context, zone_id cell)
{
    const struct silent_step *step = context;
    struct referee *self = step->referee;
    struct algebra *algebra = &self->algebra;
    zone_id here = algebra_meet(algebra, cell, step->source.zone);
    zone_id taken = algebra_meet(algebra, here, step->guard);
    if (!taken) {
        return true;
    }
    zone_id birth = algebra_future(algebra, cell);
    struct configuration new = {
        step->edge->target,
        algebra_meet(algebra, algebra_land(algebra, taken, step->edge->effect, 0), birth), birth,
        step->source.is_sure && taken == here && is_ahead(self, cell)};
    if (step->edge->mark != NO_MARK) {
        add_milestone(self, step->edge->mark, &new);
    }
    for (size_t i = self->position.count; i-- > 0;) {
        if (stands_for(algebra, &self->position.configurations[i], &new)) {
            return true;
        }
    }
    algebra->work += self->position.count / 4;
    *position_add(&self->position) = new;
    return true;
}

/* Nobody answers a silent edge, so each gets cells of its own. */
static bool close_under_silent_edges(struct referee *self)
{
    const struct board *board = self->game->board;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < self->position.count; i++) {
        struct silent_step step = {self, self->position.configurations[i], NULL, NO_ZONE};
        const struct board_location *location = &board->locations[step.source.location];
        for (step.edge = location->silent; goes_on && step.edge < location->visible; step.edge++) {
            step.guard = algebra_condition(&self->algebra, step.edge->guard);
            if (algebra_meet(&self->algebra, step.source.zone, step.guard)) {
                cutter_forget(&self->cutter);
                cutter_add(&self->cutter, step.source.zone, step.edge->hints);
                goes_on = cutter_each_cell(&self->cutter, step.source.birth, take_silently, &step);
            }
        }
    }
    return goes_on;
}

static void find_flaw(struct referee *self, enum flaw flaw, uint32_t culprit)
{
    if (!self->flaw) {
        self->flaw = flaw;
        self->culprit = culprit;
    }
}

/* Wherever the state is entered, time must lead into the birth of a sure, accepting one. */
static void judge_acceptance(struct referee *self)
{
    struct algebra *algebra = &self->algebra;
    const struct position *position = &self->position;
    uint32_t culprit = 0;
    federation_clear(&self->lines);
    for (size_t i = 0; i < position->count; i++) {
        const struct configuration *each = &position->configurations[i];
        if (!self->game->board->locations[each->location].is_accepting) {
            continue;
        }
        self->is_accepting = true;
        culprit = each->location;
        if (each->is_sure && each->birth == self->future) {
            return;
        }
        if (each->is_sure) {
            algebra_add_lines(algebra, &self->lines, each->birth);
        }
    }
    if (self->is_accepting && !federation_includes_zone(algebra->space, &self->lines,
                                                        algebra_zone(algebra, position->entry))) {
        find_flaw(self, FLAW_ACCEPTANCE, culprit);
    }
}

static zone_id invariant_of(struct referee *self, const struct configuration *configuration)
{
    return algebra_condition(&self->algebra,
                             self->game->board->locations[configuration->location].invariant);
}

static bool judge_delay(void *context, zone_id cell)
{
    struct referee *self = context;
    struct algebra *algebra = &self->algebra;
    uint32_t culprit = 0;
    for (size_t i = 0; i < self->position.count; i++) {
        const struct configuration *each = &self->position.configurations[i];
        zone_id here = algebra_meet(algebra, cell, each->zone);
        zone_id alive = algebra_meet(algebra, here, invariant_of(self, each));
        culprit = alive ? each->location : culprit;
        if (each->is_sure && alive == here && algebra_includes(algebra, each->birth, cell)) {
            return true;
        }
    }
    find_flaw(self, FLAW_DELAY, culprit);
    return false;
}

static zone_id below_ceilings(struct referee *self)
{
    zone_id zone = self->future;
    for (uint32_t clock = 0; zone && clock < self->game->clock_count; clock++) {
        zone = algebra_clip(&self->algebra, zone, clock, (struct units){0, self->ceilings[clock]});
    }
    return zone;
}

static void drop_implied_ceilings(struct referee *self, zone_id allowed)
{
    for (uint32_t clock = self->game->clock_count; clock-- > 0;) {
        int32_t ceiling = self->ceilings[clock];
        self->ceilings[clock] = ALL_UNITS;
        self->ceilings[clock] = below_ceilings(self) == allowed ? ALL_UNITS : ceiling;
    }
}

/* The invariant lets time pass while some configuration may; a sure one must, all the while. */
static void judge_delays(struct referee *self)
{
    struct algebra *algebra = &self->algebra;
    cutter_forget(&self->cutter);
    for (uint32_t clock = 0; clock < self->game->clock_count; clock++) {
        self->ceilings[clock] = DBM_ZERO;
    }
    for (size_t i = 0; i < self->position.count; i++) {
        const struct configuration *each = &self->position.configurations[i];
        zone_id alive = algebra_meet(algebra, each->zone, invariant_of(self, each));
        for (uint32_t clock = 0; alive && clock < self->game->clock_count; clock++) {
            self->ceilings[clock] =
                MAX(self->ceilings[clock], algebra_span(algebra, alive, clock).to);
        }
        cutter_add(&self->cutter, each->zone,
                   self->game->board->locations[each->location].invariant);
        cutter_add_start(&self->cutter, each->birth);
    }
    zone_id allowed = below_ceilings(self);
    drop_implied_ceilings(self, allowed);
    if (allowed) {
        cutter_each_cell(&self->cutter, allowed, judge_delay, self);
    }
}

static bool has_sure_one(const struct position *position)
{
    for (size_t i = 0; i < position->count; i++) {
        if (position->configurations[i].is_sure) {
            return true;
        }
    }
    return false;
}

/* Past a flaw that leaves nothing sure, play goes on as if all were, to add as little as it can. */
static void start_afresh(struct position *position)
{
    for (size_t i = 0; i < position->count; i++) {
        position->configurations[i].is_sure = true;
    }
}

bool referee_assess(struct referee *referee)
{
    struct position *position = &referee->position;
    bool is_unsure = !has_sure_one(position);
    referee->flaw = FLAW_NONE;
    referee->is_accepting = false;
    if (referee->game->board->has_silent_edges && !close_under_silent_edges(referee)) {
        return false;
    }
    if (referee->game->is_directed && is_unsure && position->count) {
        find_flaw(referee, FLAW_TRACE, position->configurations->location);
    }
    for (size_t i = 0; referee->milestones && i < position->count; i++) {
        if (referee->game->board->locations[position->configurations[i].location].is_accepting) {
            add_milestone(referee, NO_MARK, &position->configurations[i]);
        }
    }
    judge_acceptance(referee);
    if (referee->game->is_directed) {
        judge_delays(referee);
    } else if (referee->flaw && is_unsure) {
        start_afresh(position);
    }
    return algebra_goes_on(&referee->algebra);
}
