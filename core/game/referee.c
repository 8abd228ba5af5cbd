#include "core/game/referee.h"

void referee_open(struct referee *referee, const struct game *game, bool (*goes_on)(void *context),
                  void *context)
{
    *referee = (struct referee){.game = game, .cutter.algebra = &referee->algebra};
    algebra_open(&referee->algebra, game, goes_on, context);
    for (size_t clock = 0; clock < MAX_NEW_CLOCKS; clock++) {
        referee->ceilings[clock] = ALL_UNITS;
    }
}

void referee_close(struct referee *referee)
{
    algebra_close(&referee->algebra);
    cutter_release(&referee->cutter);
    position_release(&referee->position);
    position_release(&referee->successor);
    writing_release(&referee->writing);
    federation_release(&referee->lines);
    g_free(referee->firings);
    g_free(referee->prospects);
    g_free(referee->cursors);
}

static void add_prospect(struct referee *self, struct prospect prospect)
{
    if (self->prospect_count == self->prospect_capacity) {
        self->prospect_capacity = 2 * self->prospect_capacity + 1;
        self->prospects = g_renew(struct prospect, self->prospects, self->prospect_capacity);
        self->firings = g_renew(struct firing, self->firings, self->prospect_capacity);
    }
    self->prospects[self->prospect_count++] = prospect;
}

/* Gives whether some edge surely fires. */
static bool fire(struct referee *self, zone_id cell)
{
    struct algebra *algebra = &self->algebra;
    bool is_any_sure = false;
    self->cell = cell;
    self->firing_count = 0;
    for (size_t i = 0; i < self->prospect_count; i++) {
        const struct prospect *prospect = &self->prospects[i];
        const struct configuration *source = prospect->source;
        zone_id here = algebra_meet(algebra, cell, source->zone);
        zone_id taken = algebra_meet(algebra, here, prospect->guard);
        if (taken) {
            bool is_sure =
                source->is_sure && taken == here &&
                (source->birth == self->future || algebra_includes(algebra, source->birth, cell));
            self->firings[self->firing_count++] = (struct firing){prospect->edge, taken, is_sure};
            is_any_sure |= is_sure;
        }
    }
    return is_any_sure;
}

/* Only silent edges ask when exactly a state was entered. */
static void write_landing(struct referee *self, uint32_t skeleton_location, clock_set resets)
{
    struct algebra *algebra = &self->algebra;
    struct position *successor = &self->successor;
    bool has_silent_edges = false;
    successor->count = 0;
    for (size_t i = 0; i < self->firing_count; i++) {
        const struct firing *firing = &self->firings[i];
        const struct board_location *target = &self->game->board->locations[firing->edge->target];
        *position_add(successor) = (struct configuration){
            firing->edge->target, algebra_land(algebra, firing->zone, firing->edge->effect, resets),
            NO_ZONE, firing->is_sure};
        has_silent_edges |= target->silent != target->visible;
    }
    bool forgets_entry = !has_silent_edges && self->game->detail <= DETAIL_PINS;
    zone_id entry = algebra_enter(algebra, self->cell, forgets_entry ? 0 : resets);
    successor->entry = has_silent_edges ? entry : algebra_future(algebra, entry);
    successor->skeleton_location = skeleton_location;
    position_write(algebra, successor, &self->writing);
}

void referee_write_start(struct referee *referee)
{
    const struct board *board = referee->game->board;
    struct algebra *algebra = &referee->algebra;
    referee->future = algebra_zero(algebra);
    struct configuration origin = {0, referee->future, referee->future, true};
    referee->prospect_count = 0;
    for (size_t i = 0; i < board->start_count; i++) {
        const struct board_edge *edge = &board->starts[i];
        add_prospect(referee,
                     (struct prospect){&origin, edge, algebra_condition(algebra, edge->guard)});
    }
    fire(referee, origin.zone);
    write_landing(referee, 0, (clock_set)((UINT64_C(1) << referee->game->clock_count) - 1));
}

bool referee_load(struct referee *referee, const void *bytes, size_t size)
{
    const struct game *game = referee->game;
    struct algebra *algebra = &referee->algebra;
    struct position *position = &referee->position;
    bool is_stepped = !game->stepped || catalogue_find(game->stepped, bytes, size) != NOT_LISTED;
    referee->cutter.step = is_stepped ? game->step : 0;
    algebra_tidy(algebra);
    position_read(algebra, position, bytes, size, &referee->writing);
    referee->future = algebra_future(algebra, position->entry);
    for (size_t i = 0; i < position->count; i++) {
        struct configuration *each = &position->configurations[i];
        each->zone = algebra_meet(algebra, each->zone, each->birth);
    }
    return algebra_goes_on(algebra) && referee_assess(referee);
}

/* Whether the input is possible whichever configuration is the real one. */
static bool is_taken_by_all(struct referee *self)
{
    struct algebra *algebra = &self->algebra;
    const struct prospect *prospect = self->prospects;
    for (size_t i = 0; i < self->position.count; i++) {
        const struct configuration *each = &self->position.configurations[i];
        uint32_t invariant = self->game->board->locations[each->location].invariant;
        zone_id alive = algebra_meet(algebra, algebra_meet(algebra, self->cell, each->zone),
                                     algebra_condition(algebra, invariant));
        bool takes = !alive;
        for (; prospect < self->prospects + self->prospect_count && prospect->source == each;
             prospect++) {
            takes = takes || algebra_includes(algebra, prospect->guard, alive);
        }
        if (!takes) {
            return false;
        }
    }
    return true;
}

static bool offer(void *context, zone_id cell)
{
    struct referee *self = context;
    bool is_sure = fire(self, cell);
    if (self->firing_count == 0) {
        return true;
    }
    if (!is_sure && self->game->is_directed &&
        self->game->board->automaton->letters[self->letter].kind == LETTER_INPUT) {
        self->culprit = self->flaw ? self->culprit : self->firings->edge->target;
        self->flaw = self->flaw ? self->flaw : FLAW_INPUT;
        if (!is_taken_by_all(self)) {
            return true;
        }
    }
    return self->handler(self->context, self);
}

/* Lists the prospects and the cuts of `letter`, and gives the next letter. */
static uint32_t survey_letter(struct referee *self)
{
    struct algebra *algebra = &self->algebra;
    uint32_t next = NO_LETTER;
    self->prospect_count = 0;
    cutter_forget(&self->cutter);
    for (size_t i = 0; i < self->position.count; i++) {
        const struct configuration *source = &self->position.configurations[i];
        const struct board_edge *end = self->game->board->locations[source->location].end;
        const struct board_edge *edge = self->cursors[i];
        size_t before = self->prospect_count;
        for (; edge < end && edge->letter == self->letter; edge++) {
            zone_id guard = algebra_condition(algebra, edge->guard);
            if (algebra_meet(algebra, source->zone, guard)) {
                add_prospect(self, (struct prospect){source, edge, guard});
                cutter_add(&self->cutter, source->zone, edge->hints);
            }
        }
        if (self->prospect_count > before && source->birth != self->future) {
            cutter_add_start(&self->cutter, source->birth);
        }
        self->cursors[i] = edge;
        next = edge < end ? MIN(next, edge->letter) : next;
    }
    return next;
}

bool referee_each_move(struct referee *referee, move_handler handler, void *context)
{
    const struct position *position = &referee->position;
    if (position->count > referee->cursor_capacity) {
        referee->cursor_capacity = position->capacity;
        referee->cursors = g_renew(const struct board_edge *, referee->cursors, position->capacity);
    }
    for (size_t i = 0; i < position->count; i++) {
        referee->cursors[i] =
            referee->game->board->locations[position->configurations[i].location].visible;
    }
    referee->handler = handler;
    referee->context = context;
    for (uint32_t next = 0; next != NO_LETTER;) {
        referee->letter = next;
        next = survey_letter(referee);
        if (referee->prospect_count &&
            !(referee->game->is_sampled ? cutter_each_sample : cutter_each_cell)(
                &referee->cutter, referee->future, offer, referee)) {
            return false;
        }
    }
    return algebra_goes_on(&referee->algebra);
}

bool referee_move_is_fatal(const struct referee *referee)
{
    const struct board *board = referee->game->board;
    bool is_any_sure = false;
    bool accepts = false;
    for (size_t i = 0; i < referee->firing_count; i++) {
        const struct firing *firing = &referee->firings[i];
        const struct board_location *target = &board->locations[firing->edge->target];
        if (firing->is_sure && (target->is_accepting || target->silent != target->visible)) {
            return false;
        }
        is_any_sure |= firing->is_sure;
        accepts |= target->is_accepting;
    }
    return accepts || (referee->game->is_directed && !is_any_sure);
}

static struct skeleton_step skeleton_step_of(const struct referee *self)
{
    const struct skeleton *skeleton = self->game->skeleton;
    return self->game->method == METHOD_SKELETON
               ? skeleton->steps[self->position.skeleton_location * skeleton->letter_count +
                                 self->letter]
               : (struct skeleton_step){0};
}

void referee_write_successor(struct referee *referee, clock_set answer)
{
    write_landing(referee, skeleton_step_of(referee).target, answer);
}

struct loss_of_track {
    uint64_t unpinned, unequal, strayed;
};

static struct loss_of_track weigh(struct referee *self, clock_set answer)
{
    struct algebra *algebra = &self->algebra;
    struct loss_of_track sum = {0};
    struct tracking tracking = {0};
    for (size_t number = 0; number < self->firing_count; number++) {
        const struct firing *firing = &self->firings[number];
        uint32_t effect = firing->edge->effect;
        if (firing == self->firings || firing[-1].zone != firing->zone ||
            firing[-1].edge->effect != effect) {
            tracking = algebra_tracking(
                algebra, algebra_land(algebra, firing->zone, effect, answer), effect);
        }
        sum.unpinned += tracking.unpinned;
        sum.unequal += tracking.unequal;
        sum.strayed += tracking.strayed;
    }
    return sum;
}

/* A second reset would only make two clocks equal. Whatever follows can be done as well with the
 * old value in one of them, so it never helps. */
static size_t rank_answers(struct referee *self, clock_set *answers)
{
    __uint128_t costs[MAX_NEW_CLOCKS + 1];
    size_t count = self->game->clock_count + 1;
    for (size_t i = 0; i < count; i++) {
        clock_set answer = i ? (clock_set)1 << (i - 1) : 0;
        struct loss_of_track loss = weigh(self, answer);
        __uint128_t cost = (__uint128_t)(loss.unpinned << 32 | loss.unequal) << 64 |
                           (uint64_t)(answer != 0) << 32 | loss.strayed;
        size_t at = i;
        for (; at > 0 && costs[at - 1] > cost; at--) {
            costs[at] = costs[at - 1];
            answers[at] = answers[at - 1];
        }
        costs[at] = cost;
        answers[at] = answer;
    }
    return count;
}

/* The first clock whose value no clock of the model needs, or else the oldest. */
static clock_set answer_by_unfolding(struct referee *self)
{
    const struct algebra *algebra = &self->algebra;
    uint32_t oldest = 0;
    for (uint32_t clock = 0; clock < self->game->clock_count; clock++) {
        if (weigh(self, (clock_set)1 << clock).unequal == 0) {
            return (clock_set)1 << clock;
        }
        const struct zone *cell = algebra_zone(algebra, self->cell);
        size_t own = algebra->first_new + clock;
        size_t other = algebra->first_new + oldest;
        if (zone_get(algebra->space, cell, own, other) >
            zone_get(algebra->space, cell, other, own)) {
            oldest = clock;
        }
    }
    return self->game->clock_count ? (clock_set)1 << oldest : 0;
}

size_t referee_answers(struct referee *referee, clock_set answers[MAX_NEW_CLOCKS + 1])
{
    if (referee->game->method == METHOD_GAME) {
        return rank_answers(referee, answers);
    }
    answers[0] = referee->game->method == METHOD_UNFOLD ? answer_by_unfolding(referee)
                                                        : skeleton_step_of(referee).resets;
    return 1;
}
